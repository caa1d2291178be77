//! Writes a file whole, or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::Path,
};

use super::bad_file;
use crate::Result;

/// Writes a new file beside `path`, and renames it to that. So if writing fails or is interrupted,
/// the old file stays as it was. A device or a pipe is written in place.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let write_to = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer).and_then(|()| writer.flush())
    };
    let old = fs::metadata(path).ok();
    // A link to nothing has no old file to lose.
    let outcome = match old.as_ref().map_or(path.is_symlink(), |old| !old.is_file()) {
        true => File::create(path).and_then(|file| write_to(&file)),
        false => rename_into_place(path, old, write_to),
    };
    outcome.map_err(|error| bad_file(error).at(path.display()))
}

fn rename_into_place(
    path: &Path,
    old: Option<fs::Metadata>,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    // A link stays, and what it points to is replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let folder = path.parent().unwrap_or(&path);
    let new = tempfile::Builder::new()
        .suffix(".partial")
        .make_in(folder, |name| File::create_new(name))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    write(new.as_file())?;
    new.as_file().sync_all()?;
    Ok(new.persist(path).map(drop)?)
}
