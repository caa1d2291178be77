//! Sources that name a file.

use super::read_text;
use crate::{
    Result,
    program::{MAX_PTX_BYTES, Source},
};

impl Source {
    /// Reads `FILE.ptx` or `FILE.ptx:ENTRY` from its file, and parses anything else.
    pub fn open(text: &str) -> Result<Self> {
        let is_ptx = |path: &str| path.to_ascii_lowercase().ends_with(".ptx");
        let (path, entry) = match text.rsplit_once(':') {
            Some((path, entry)) if is_ptx(path) => (path, Some(entry)),
            _ if is_ptx(text) => (text, None),
            _ => return text.parse(),
        };
        let ptx = read_text(path.as_ref(), MAX_PTX_BYTES + 1);
        ptx.and_then(|ptx| Self::ptx(&ptx, entry)).map_err(|error| error.at(path))
    }
}
