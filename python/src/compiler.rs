//! Source in any language, the compilers, and the command.

use std::{ffi::OsString, path::PathBuf};

use gpufloat::{compiler::Compiler, program::Source};
use pyo3::prelude::*;

use crate::{Result, program::Report};

/// The text, its language (`ptx`, `amdgcn`, `opencl`, `cuda` or none), and the name of its entry.
#[derive(FromPyObject)]
pub struct Text(String, Option<String>, Option<String>);

impl Text {
    pub fn source(&self) -> gpufloat::Result<Source> {
        let Self(text, language, entry) = self;
        match language.as_deref() {
            Some("ptx") => Source::ptx(text, entry.as_deref()),
            Some("amdgcn") => Source::amdgcn(text, entry.as_deref()),
            Some("opencl") => Source::opencl(text, entry.as_deref()),
            Some(_) => Source::cuda(text, entry.as_deref()),
            None => text.parse(),
        }
    }
}

#[pyfunction]
pub fn look_in(folders: Vec<PathBuf>) {
    Compiler::look_in(folders);
}

#[pyfunction]
pub fn compilers(py: Python) -> Result<Report> {
    let found = py.detach(Compiler::all);
    Ok((found.to_string(), serde_json::to_string(&found)?))
}

#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| gpufloat::cli::main(arguments.into_iter()))
}
