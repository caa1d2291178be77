//! An exponent for each lane.

use std::ops::{Add, Sub};

use super::LANES;

/// In the definition, every lane holds the same.
#[derive(Clone, Copy)]
pub(crate) struct Exponents(pub [i16; LANES]);

/// Zero's exponent. It stays below all others when they are added to it.
pub(super) const NONE: i16 = -4000;
/// The exponent of infinity and NaN.
pub(super) const BEYOND: i16 = 1024;

impl Exponents {
    pub const NONE: Self = Self([NONE; LANES]);

    #[inline(always)]
    pub const fn all(exponent: i32) -> Self {
        Self([exponent as i16; LANES])
    }

    pub fn first(self) -> i32 {
        self.0[0].into()
    }

    #[inline(always)]
    fn zip(mut self, other: Self, rule: impl Fn(i16, i16) -> i16) -> Self {
        for lane in 0..LANES {
            self.0[lane] = rule(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, i16::max)
    }

    #[inline(always)]
    pub fn at_least(self, least: i32) -> Self {
        self.max(Self::all(least))
    }

    /// Brings all but zero's within these limits.
    #[inline(always)]
    pub fn nominal(self, least: i32, most: i32) -> Self {
        let limited = self.at_least(least).zip(Self::all(most), i16::min);
        self.zip(limited, |own, limited| if own == NONE { own } else { limited })
    }
}

impl Add for Exponents {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, i16::wrapping_add)
    }
}

impl Sub for Exponents {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, i16::wrapping_sub)
    }
}

impl Sub<i32> for Exponents {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: i32) -> Self {
        self - Self::all(other)
    }
}
