//! How well a model is known to match its chip.

use std::fmt;

/// Why an instruction's model on a chip can be believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Evidence {
    /// It equals that chip's hardware on every input, or on a complete reduced range that is stated.
    Exhaustive,
    /// It equals every result captured from that chip.
    Sampled,
    /// It follows a standard, or the vendor's manual, headers or compiler.
    Documented,
    /// It is carried over from a sibling chip, or deduced.
    Inferred,
    /// The real bits are unknown: the answer is a stand-in, within the stated error bound.
    Bounded,
}

impl Evidence {
    /// Every level, strongest first.
    pub const ALL: &[Self] =
        &[Self::Exhaustive, Self::Sampled, Self::Documented, Self::Inferred, Self::Bounded];
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Exhaustive => "exhaustive",
            Self::Sampled => "sampled",
            Self::Documented => "documented",
            Self::Inferred => "inferred",
            Self::Bounded => "bounded",
        })
    }
}
