//! Remembers which sweeps have matched, so that a long run can be resumed.

use std::{
    collections::HashSet,
    fs::File,
    io::{Read, Write},
    path::Path,
};

use crate::{Result, files::bad_file};

const HEADING: &str = "# gpufloat: sweeps that matched";

#[derive(Default)]
pub(super) struct Journal {
    file: Option<File>,
    entries: HashSet<String>,
}

impl Journal {
    pub fn open(path: &Path) -> Result<Self> {
        let mut text = String::new();
        let mut file =
            File::options().read(true).append(true).create(true).open(path).map_err(bad_file)?;
        file.read_to_string(&mut text).map_err(bad_file)?;
        if text.is_empty() {
            file.write_all(HEADING.as_bytes()).map_err(bad_file)?;
        } else if !text.starts_with(HEADING) {
            return Err(bad_file("is some other file, and not a journal of sweeps"));
        }
        Ok(Self { file: Some(file), entries: text.lines().map(String::from).collect() })
    }

    pub fn holds(&self, entry: &str) -> bool {
        self.entries.contains(entry)
    }

    /// An entry begins its own line, so one that was cut short spoils no other.
    pub fn record(&mut self, entry: &str) -> Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        file.write_all(format!("\n{entry}").as_bytes()).map_err(bad_file)
    }
}
