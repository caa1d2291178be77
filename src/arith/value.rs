//! A number that belongs to no format.

use crate::format::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Zero,
    /// Finite and not zero.
    Finite,
    Infinite,
    Nan,
}

/// When finite, `significand * 2^(exponent - 127)`, with the significand's top bit set.
///
/// An operation that drops nonzero bits sets a bit below all that rounding looks at, so an
/// inexact value rounds as the exact one would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub kind: Kind,
    pub negative: bool,
    pub exponent: i32,
    pub significand: u128,
}

impl Value {
    pub const NAN: Self = Self::special(Kind::Nan, false);
    /// Beyond two to this power, or its inverse, a value may only stand for one still further out.
    pub const REACH: i32 = 8192;

    #[inline(always)]
    pub const fn special(kind: Kind, negative: bool) -> Self {
        Self { kind, negative, exponent: 0, significand: 0 }
    }

    /// `magnitude * 2^scale`.
    #[inline(always)]
    pub fn scaled(negative: bool, magnitude: u128, scale: i32) -> Self {
        if magnitude == 0 {
            return Self::special(Kind::Zero, negative);
        }
        let zeros = magnitude.leading_zeros();
        let exponent = scale + 127 - zeros as i32;
        Self { kind: Kind::Finite, negative, exponent, significand: magnitude << zeros }
    }

    #[inline(always)]
    pub fn decode(layout: &Layout, bits: u64) -> Self {
        Self::read(layout, false, bits)
    }

    /// Decodes an operand. With `flush`, a subnormal counts as the zero of its sign.
    #[inline(always)]
    pub fn read(layout: &Layout, flush: bool, bits: u64) -> Self {
        let (negative, magnitude) = (layout.is_negative(bits), layout.magnitude_of(bits));
        let shift = layout.exponent_shift();
        if (layout.min_normal..=layout.max_finite).contains(&magnitude) {
            Self {
                kind: Kind::Finite,
                negative,
                exponent: (magnitude >> shift) as i32 - layout.bias,
                significand: u128::from(magnitude << (63 - shift) | 1 << 63) << 64,
            }
        } else if layout.is_nan(bits) {
            Self::NAN
        } else if magnitude > layout.max_finite {
            Self::special(Kind::Infinite, negative)
        } else if flush {
            Self::special(Kind::Zero, negative)
        } else {
            Self::scaled(negative, magnitude.into(), layout.min_exponent - shift as i32)
        }
    }

    /// The significand of a decoded value, which fits 64 bits.
    #[inline(always)]
    pub fn high(self) -> u64 {
        (self.significand >> 64) as u64
    }

    pub fn is_out_of_reach(self) -> bool {
        self.kind == Kind::Finite && self.exponent.abs() > Self::REACH
    }

    /// Far beyond every format's range, how far no longer matters.
    pub fn times_power_of_two(self, exponent: i32) -> Self {
        let exponent = if self.kind == Kind::Finite { exponent.clamp(-9999, 9999) } else { 0 };
        Self { exponent: self.exponent + exponent, ..self }
    }

    #[inline(always)]
    pub fn negated(self) -> Self {
        Self { negative: !self.negative, ..self }
    }
}

/// Shifts right, and sets the lowest bit if a nonzero bit falls off.
#[inline(always)]
pub(super) fn shift_right_sticky(x: u128, count: u32) -> u128 {
    let count = count.min(127);
    let kept = x >> count;
    kept | u128::from(kept << count != x)
}
