//! Integers, as the other side of a conversion.

use std::hint::select_unpredictable;

use super::{Flags, Kind, Observer, Rounding, Rule, Value};
use crate::format::Bits;

/// A two's-complement or unsigned integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Integer {
    pub signed: bool,
    pub bits: u32,
}

impl Integer {
    #[inline(always)]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// The sign bit, or zero if there is none.
    #[inline(always)]
    pub const fn sign(self) -> u64 {
        (self.signed as u64) << (self.bits - 1)
    }

    /// The largest magnitude that a value of this sign can have.
    #[inline(always)]
    pub const fn limit(self, negative: bool) -> u64 {
        if negative { self.sign() } else { self.mask() ^ self.sign() }
    }

    #[inline(always)]
    pub fn value(self, bits: u64) -> i128 {
        i128::from(bits & self.mask()) - 2 * i128::from(bits & self.sign())
    }

    /// Whether it is negative, and its magnitude.
    #[inline(always)]
    pub fn split<W: Bits>(self, bits: W) -> (bool, W) {
        let negative = bits & W::cut(self.sign()) != W::ZERO;
        (negative, select_unpredictable(negative, W::ZERO.minus(bits), bits) & W::cut(self.mask()))
    }

    #[inline(always)]
    pub fn decode(self, bits: u64) -> Value {
        let (negative, magnitude) = self.split(bits);
        Value::scaled(negative, magnitude.into(), 0)
    }

    /// Rounds and saturates; a NaN gives nothing. Saturation is invalid, and then not inexact.
    #[inline(always)]
    pub fn round(
        self,
        x: Value,
        rounding: Rounding,
        random: u32,
        observer: &mut impl Observer,
    ) -> Option<u64> {
        let rounded = x.integral(rounding, random, observer);
        let magnitude = match rounded.kind {
            Kind::Nan => return None,
            Kind::Zero => 0,
            Kind::Finite if rounded.exponent < 64 => {
                rounded.significand >> (127 - rounded.exponent)
            }
            Kind::Finite | Kind::Infinite => u128::MAX,
        };
        let limit = u128::from(self.limit(x.negative));
        observer.raise_if(magnitude > limit, Flags::INVALID);
        observer.raise_if(magnitude <= limit && rounded != x, Flags::INEXACT);
        observer.decided_if(
            magnitude > limit,
            Rule::Saturation,
            "The value is beyond the integer's range.",
        );
        let magnitude = magnitude.min(limit) as u64;
        Some(if x.negative { magnitude.wrapping_neg() & self.mask() } else { magnitude })
    }
}
