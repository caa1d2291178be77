//! Makes a code object of AMD's assembly, with ROCm's LLVM.

use std::{fs, path::Path, process::Command};

use super::no_device;
use crate::{Error, ErrorKind, Result, compiler::llvm_tool};

/// Every HIP from ROCm 6 loads version 5. Without `real-true16`, a half is named by its whole register,
/// as it is in older versions of LLVM.
const OPTIONS: [&str; 4] = [
    "-triple=amdgcn-amd-amdhsa",
    "-filetype=obj",
    "--amdhsa-code-object-version=5",
    "-mattr=-real-true16",
];

/// What a tool refuses is [`ErrorKind::Unsupported`].
pub(super) fn code_object(assembly: &str, target: &str) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().map_err(no_device)?;
    let (folder, cpu) = (folder.path(), format!("-mcpu={target}"));
    fs::write(folder.join("kernel.s"), assembly).map_err(no_device)?;
    run(folder, "llvm-mc", &[&OPTIONS[..], &[&cpu, "kernel.s", "-o", "kernel.o"]].concat())?;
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
