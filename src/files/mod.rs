//! Reads cases, matrices and captures as people really save them, and writes files safely.

mod array;
mod batch;
mod lines;
mod npy;
mod npy_header;
mod replace;
mod source;

use std::{fmt::Display, fs::File, io::Read, path::Path};

pub use array::Array;
pub use batch::{Batch, BatchOptions};
pub(crate) use lines::{Lines, decoded};
pub use npy::Npy;
pub use replace::replace;
pub(crate) use source::file_and_entry;

use crate::{Error, ErrorKind, Result};

/// The most that one capture file may hold once decompressed, in bytes.
const MAX_CAPTURE_BYTES: u64 = 256 << 20;

pub(crate) fn bad_file(cause: impl Display) -> Error {
    Error::new(ErrorKind::BadFile, cause.to_string())
}

/// It is an error, which names the cause, if a file that begins so has to be unpacked first.
fn refuse_archive(start: &[u8]) -> Result<()> {
    let archives: [(&[u8], &str); 5] = [
        (
            b"PK\x03\x04",
            "a zip archive, as .npz, .xlsx and .pt files are: save the one array or sheet alone",
        ),
        (b"\x1f\x8b", "compressed with gzip: decompress it first"),
        (b"\xfd7zXZ", "compressed with xz: decompress it first"),
        (b"\x28\xb5\x2f\xfd", "compressed with zstd: decompress it first"),
        (b"BZh", "compressed with bzip2: decompress it first"),
    ];
    let found = archives.iter().find(|(signature, _)| start.starts_with(signature));
    found.map_or(Ok(()), |(_, what)| Err(bad_file(format_args!("it is {what}"))))
}

/// The text of a file, or its first `limit` bytes.
fn read_text(path: &Path, limit: usize) -> Result<String> {
    let (file, mut bytes) = (File::open(path).map_err(bad_file)?, Vec::new());
    decoded(file).take(limit as u64).read_to_end(&mut bytes).map_err(bad_file)?;
    refuse_archive(&bytes)?;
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
