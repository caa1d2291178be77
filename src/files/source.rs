//! Sources that name a file.

use super::read_text;
use crate::{Result, program::Source, ptx::MAX_PTX_BYTES};

impl Source {
    /// Reads `FILE.ptx` or `FILE.ptx:ENTRY` from its file, and parses anything else.
    pub fn open(text: &str) -> Result<Self> {
        let is_ptx = |path: &str| path.to_ascii_lowercase().ends_with(".ptx");
        // Both a path and a name in C++ can hold colons.
        let colon =
            text.rmatch_indices(':').map(|(colon, _)| colon).find(|colon| is_ptx(&text[..*colon]));
        let (path, entry) = match colon {
            Some(colon) => (&text[..colon], Some(&text[colon + 1..])),
            _ if is_ptx(text) => (text, None),
            _ => return text.parse(),
        };
        let ptx = read_text(path.as_ref(), MAX_PTX_BYTES + 1);
        ptx.and_then(|ptx| Self::ptx(&ptx, entry)).map_err(|error| error.at(path))
    }
}
