//! The one error type, and the pieces that its messages share.

use std::fmt;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request was refused. It prints as a message that names the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No chip, format, instruction or setting has this name.
    UnknownName,
    /// The thing exists, but not on this chip or for this instruction.
    Unsupported,
    /// A number is malformed, too long, or does not fit its type.
    BadNumber,
    /// Operands or results differ from the instruction's in number, type or length.
    BadOperands,
    /// An expression or a kernel is malformed, or goes beyond a limit.
    BadProgram,
    /// A file cannot be read or written, or is malformed.
    BadFile,
    /// There is no GPU, driver or compiler to run on, or it failed.
    Device,
    /// A kernel went wrong as it ran, or was interrupted.
    Fault,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into().into() }
    }

    /// An unknown name, with the nearest of the valid spellings if one is near, or with all if they are few.
    pub(crate) fn unknown<S: AsRef<str>>(
        what: &str,
        name: &str,
        valid: impl IntoIterator<Item = S>,
    ) -> Self {
        Self::unknown_among(
            what,
            name,
            valid.into_iter().map(|valid| valid.as_ref().into()).collect(),
        )
    }

    fn unknown_among(what: &str, name: &str, valid: Vec<String>) -> Self {
        let typed: String = name.to_ascii_lowercase().chars().take(QUOTED_CHARS).collect();
        let distance = |valid: &&String| strsim::osa_distance(&typed, &valid.to_ascii_lowercase());
        let is_near = |valid: &&String| {
            *valid != name
                && distance(valid) <= ((typed.len().max(valid.len()) + 2) / 4).clamp(1, MOST_EDITS)
        };
        let hint = match valid.iter().min_by_key(distance).filter(is_near) {
            Some(nearest) => format!("; the nearest valid spelling is `{nearest}`"),
            None if (1..=MOST_LISTED).contains(&valid.len()) => {
                format!("; the choices are `{}`", valid.join("`, `"))
            }
            None => String::new(),
        };
        Self::new(
            ErrorKind::UnknownName,
            format!("unknown {what} {}{}", Quoted(name), Visible(&hint)),
        )
    }

    /// Says where the error arose.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{}: {self}", Visible(&place.to_string())))
    }

    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Text whose control characters are spelled out, so that none reaches a terminal.
pub(crate) struct Visible<'a>(pub &'a str);

impl fmt::Display for Visible<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character.is_control() {
            true => character.escape_debug().fmt(f),
            false => character.fmt(f),
        })
    }
}

const QUOTED_CHARS: usize = 80;
/// A name is near another if about a quarter of its letters differ, and at most this many.
const MOST_EDITS: usize = 5;
/// The most valid names that a message lists.
const MOST_LISTED: usize = 12;

/// A user's text inside a message: cut short, and with control characters made visible.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: String = self.0.chars().take(QUOTED_CHARS).collect();
        let rest = if shown.len() < self.0.len() { "..." } else { "" };
        write!(f, "`{}{rest}`", shown.escape_debug())
    }
}
