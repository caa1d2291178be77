//! nvcc, which takes any file but needs the host's C++ compiler.
//!
//! It runs its own steps through a shell. So none of the user's text is on its command line: the source
//! and the macros are in a file of a fixed name, and the folders of headers are in the environment.

use std::{
    env, fs,
    path::Path,
    process::{Command, Stdio},
};

use super::{Compiler, Flags, NVCC, failure, version_in};
use crate::Result;

/// Where the host's compiler looks for headers.
pub(super) const HEADER_PATH: &str = if cfg!(windows) { "INCLUDE" } else { "CPATH" };

pub(super) fn probe(path: &Path) -> Option<Compiler> {
    let ask = |flag| Command::new(path).arg(flag).stdin(Stdio::null()).output().ok();
    let [version, targets] = [ask("--version")?, ask("--list-gpu-arch")?].map(|it| it.stdout);
    let (version, targets) = (String::from_utf8_lossy(&version), String::from_utf8_lossy(&targets));
    let targets =
        targets.lines().filter_map(|line| line.trim().strip_prefix("compute_")?.parse().ok());
    Some(Compiler {
        name: NVCC,
        version: version_in(&version)?,
        path: path.into(),
        targets: targets.collect(),
        chips: Vec::new(),
        libraries: None,
    })
}

pub(super) fn compile(nvcc: &Compiler, text: &str, target: &str, flags: &Flags) -> Result<String> {
    let folder = tempfile::tempdir().map_err(failure)?;
    fs::write(folder.path().join("unit.cu"), [&flags.macros, text].concat()).map_err(failure)?;
    let output = Command::new(&nvcc.path)
        .args(["-ptx", "unit.cu", "-o", "unit.ptx", &format!("-arch={target}")])
        .args(&flags.others)
        .current_dir(&folder)
        .env(HEADER_PATH, env::join_paths(flags.with_inherited_folders()).map_err(failure)?)
        // These would change the bits unseen.
        .env_remove("NVCC_PREPEND_FLAGS")
        .env_remove("NVCC_APPEND_FLAGS")
        .stdin(Stdio::null())
        .output()
        .map_err(failure)?;
    if !output.status.success() {
        return Err(failure(String::from_utf8_lossy(&[output.stdout, output.stderr].concat())));
    }
    let ptx = fs::read(folder.path().join("unit.ptx"))
        .map_err(|_| failure("with these flags it makes no PTX"))?;
    Ok(String::from_utf8_lossy(&ptx).into())
}
