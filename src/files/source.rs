//! Sources that name a file.

use std::path::Path;

use super::read_text;
use crate::{Chip, Result, program::Source, ptx::MAX_PTX_BYTES};

/// How the names of such files end.
const ENDINGS: &[&str] = match cfg!(feature = "compiler") {
    true => &["ptx", "cu", "cuh", "hip", "cl", "s", "amdgcn", "hsaco", "co"],
    false => &["ptx"],
};

fn ending(path: &str) -> Option<&'static str> {
    let (_, own) = path.rsplit_once('.')?;
    ENDINGS.iter().copied().find(|ending| ending.eq_ignore_ascii_case(own))
}

impl Source {
    /// Reads `FILE[:ENTRY]` from its file if that ends in `.ptx`; in `.s`, `.amdgcn`, `.hsaco` or `.co`; or in
    /// `.cu`, `.cuh`, `.hip` or `.cl`. It parses anything else, and Arm's `fadd.s` and its like.
    pub fn open(text: &str) -> Result<Self> {
        let Some((path, entry)) = file_and_entry(text) else { return text.parse() };
        Self::read(path.as_ref(), ending(path), entry).map_err(|error| error.at(path))
    }

    fn read(path: &Path, ending: Option<&str>, entry: Option<&str>) -> Result<Self> {
        let text = || read_text(path, MAX_PTX_BYTES + 1);
        #[cfg(feature = "compiler")]
        use crate::compiler::Language;
        match ending {
            #[cfg(feature = "compiler")]
            Some("cu" | "cuh" | "hip") => Self::code(Language::Cuda, &text()?, Some(path), entry),
            #[cfg(feature = "compiler")]
            Some("cl") => Self::code(Language::OpenCl, &text()?, Some(path), entry),
            #[cfg(feature = "compiler")]
            Some("s" | "amdgcn") => Self::amdgcn(&text()?, entry),
            #[cfg(feature = "compiler")]
            Some("hsaco" | "co") => Self::amdgcn(&crate::amdgcn::disassembled(path)?, entry),
            _ => Self::ptx(&text()?, entry),
        }
    }
}

/// Nothing, if the text names no file.
pub(crate) fn file_and_entry(text: &str) -> Option<(&str, Option<&str>)> {
    // Arm's instructions on singles end as AMD's assembly does.
    let is_on = |chip: Chip| matches!(chip.find(text, None), Ok(Some(_)));
    if ending(text) == Some("s") && crate::chip("arm").is_ok_and(is_on) {
        return None;
    }
    // Both a path and a name in C++ can hold colons.
    match text
        .rmatch_indices(':')
        .map(|(colon, _)| colon)
        .find(|colon| ending(&text[..*colon]).is_some())
    {
        Some(colon) => Some((&text[..colon], Some(&text[colon + 1..]))),
        None => ending(text).map(|_| (text, None)),
    }
}
