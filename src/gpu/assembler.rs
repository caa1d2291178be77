//! Makes a code object of AMD's assembly, with ROCm's LLVM.

use std::{fs, path::Path, process::Command};

use super::no_device;
use crate::{Error, ErrorKind, Result, compiler::llvm_tool};

/// Every HIP from ROCm 6 loads version 5.
const OPTIONS: [&str; 3] =
    ["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "--amdhsa-code-object-version=5"];

/// Newer versions of LLVM write a half as `v0.l`, and older ones as `v0`. The assembler takes one way at a time.
fn way_with_halves(assembly: &str) -> &'static str {
    let is_half = |word: &str| {
        let register = word.strip_suffix(".l").or(word.strip_suffix(".h"));
        register
            .and_then(|it| it.strip_prefix('v'))
            .is_some_and(|number| number.parse::<u16>().is_ok())
    };
    let mut words = assembly.split(|it: char| !it.is_ascii_alphanumeric() && it != '.');
    if words.any(is_half) { "-mattr=+real-true16" } else { "-mattr=-real-true16" }
}

/// What a tool refuses is [`ErrorKind::Unsupported`].
pub(super) fn code_object(assembly: &str, target: &str) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().map_err(no_device)?;
    let (folder, cpu) = (folder.path(), format!("-mcpu={target}"));
    fs::write(folder.join("kernel.s"), assembly).map_err(no_device)?;
    let own = [&cpu, way_with_halves(assembly), "kernel.s", "-o", "kernel.o"];
    run(folder, "llvm-mc", &[&OPTIONS[..], &own].concat())?;
    run(folder, "ld.lld", &["-shared", "kernel.o", "-o", "kernel.hsaco"])?;
    fs::read(folder.join("kernel.hsaco")).map_err(no_device)
}

fn run(folder: &Path, tool: &str, arguments: &[&str]) -> Result<()> {
    let output = Command::new(llvm_tool(tool)).args(arguments).current_dir(folder).output();
    let output = output.map_err(|error| {
        no_device(format_args!(
            "code for an AMD card is made by `{tool}`, which is neither in ROCm (set ROCM_PATH) nor on the PATH: {error}"
        ))
    })?;
    if output.status.success() {
        return Ok(());
    }
    let log = String::from_utf8_lossy(&output.stderr);
    let log = Vec::from_iter(log.lines().take(12)).join("\n");
    Err(Error::new(ErrorKind::Unsupported, format!("`{tool}` refuses the code: {log}")))
}
