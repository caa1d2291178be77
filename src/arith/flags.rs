//! Exception flags.

use std::{
    fmt,
    ops::{BitAnd, BitOr, BitOrAssign, Not},
};

/// A set of exception flags, in AMD's bit order.
// As wide as a lane, so that vector loops gather flags without repacking them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flags(u32);

const NAMES: [&str; 7] = [
    "invalid",
    "denormal",
    "divide-by-zero",
    "overflow",
    "underflow",
    "inexact",
    "integer-divide-by-zero",
];

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// The operation has no meaningful result, or met a signalling NaN.
    pub const INVALID: Self = Self(1);
    /// An operand was subnormal, and was not flushed. Only AMD chips raise this.
    pub const DENORMAL: Self = Self(2);
    /// Finite operands gave an exact infinity.
    pub const DIVIDE_BY_ZERO: Self = Self(4);
    /// The rounded result was too large for its format.
    pub const OVERFLOW: Self = Self(8);
    /// The result was inexact, and tiny after rounding with an unbounded exponent.
    pub const UNDERFLOW: Self = Self(16);
    /// The result differs from the exact one.
    pub const INEXACT: Self = Self(32);
    /// An integer division met a zero divisor. Only AMD chips raise this.
    pub const INTEGER_DIVIDE_BY_ZERO: Self = Self(64);
    /// Every flag.
    pub const ALL: Self = Self(127);

    /// The flags in the low seven bits.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits as u32 & Self::ALL.0)
    }

    /// The flags as bits, with invalid at bit 0.
    pub const fn bits(self) -> u8 {
        self.0 as u8
    }

    /// Whether no flag is set.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether every flag of `other` is set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The name of each flag that is set, from bit 0 upward.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        (0..).zip(NAMES).filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, name)| name)
    }

    #[inline(always)]
    pub(crate) fn raise_if(&mut self, condition: bool, flags: Self) {
        self.0 |= if condition { flags.0 } else { 0 };
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Flags {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ Self::ALL.0)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.names().collect::<Vec<_>>().join(", ");
        f.pad(if self.is_empty() { "none" } else { &names })
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Flags({self})")
    }
}
