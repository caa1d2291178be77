//! Reads cases and captures from text, as people really save it.

mod batch;
mod lines;
mod npy;
mod source;

use std::{fmt::Display, fs::File, io::Read, path::Path};

pub use batch::{Batch, BatchOptions};
pub(crate) use lines::{Lines, decoded};
pub use npy::Npy;

use crate::{Error, ErrorKind, Result};

/// The most that one capture file may hold once decompressed, in bytes.
pub(crate) const MAX_CAPTURE_BYTES: u64 = 256 << 20;

pub(crate) fn bad_file(cause: impl Display) -> Error {
    Error::new(ErrorKind::BadFile, cause.to_string())
}

/// The text of a file, or its first `limit` bytes.
fn read_text(path: &Path, limit: usize) -> Result<String> {
    let (file, mut bytes) = (File::open(path).map_err(bad_file)?, Vec::new());
    decoded(file).take(limit as u64).read_to_end(&mut bytes).map_err(bad_file)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// The whole of a capture file, decompressed if its name ends in `.xz`.
pub(crate) fn read_capture(path: &Path) -> Result<Vec<u8>> {
    let file = std::io::BufReader::new(File::open(path).map_err(bad_file)?);
    let reader: Box<dyn Read> = match path.extension() {
        Some(extension) if extension == "xz" => Box::new(lzma_rust2::XzReader::new(file, true)),
        _ => Box::new(file),
    };
    let mut bytes = Vec::new();
    if let Err(error) = reader.take(MAX_CAPTURE_BYTES + 1).read_to_end(&mut bytes) {
        let line = bytes.iter().filter(|byte| **byte == b'\n').count() + 1;
        return Err(bad_file(format_args!("line {line}: truncated or damaged: {error}")));
    }
    if bytes.len() as u64 > MAX_CAPTURE_BYTES {
        return Err(bad_file(format_args!("holds more than {} MiB", MAX_CAPTURE_BYTES >> 20)));
    }
    Ok(bytes)
}
