//! Sources that name a file.

use super::read_text;
use crate::{Result, program::Source, ptx::MAX_PTX_BYTES};

impl Source {
    /// Reads `FILE[:ENTRY]` from its file if that ends in `.ptx`, `.cu` or `.cuh`, and parses anything else.
    pub fn open(text: &str) -> Result<Self> {
        let Some((path, entry)) = file_and_entry(text) else { return text.parse() };
        let read = |text: String| match path.to_ascii_lowercase().ends_with(".ptx") {
            #[cfg(feature = "kernel")]
            false => Self::cuda_from(&text, Some(path.as_ref()), entry),
            _ => Self::ptx(&text, entry),
        };
        read_text(path.as_ref(), MAX_PTX_BYTES + 1).and_then(read).map_err(|error| error.at(path))
    }
}

/// Nothing, if the text names no file.
pub(crate) fn file_and_entry(text: &str) -> Option<(&str, Option<&str>)> {
    let endings: &[&str] =
        if cfg!(feature = "kernel") { &[".ptx", ".cu", ".cuh"] } else { &[".ptx"] };
    let is_file =
        |path: &str| endings.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending));
    // Both a path and a name in C++ can hold colons.
    match text.rmatch_indices(':').map(|(colon, _)| colon).find(|colon| is_file(&text[..*colon])) {
        Some(colon) => Some((&text[..colon], Some(&text[colon + 1..]))),
        None => is_file(text).then_some((text, None)),
    }
}
