//! Arithmetic on normal values, in one 64-bit word. Whatever else comes up gives `None`: a zero, a
//! subnormal, an infinity, a NaN or an overflow. So no rule of any chip's is needed here.

use std::hint::select_unpredictable;

use crate::{
    Flags,
    arith::{Kind, Value},
    fast::vector::direction::{Direction, cut_at},
    format::{Bits, Layout},
};

/// `significand * 2^(exponent - 63)`, with the top bit set. An inexact one is rounded to odd.
#[derive(Clone, Copy)]
pub(in crate::fast) struct Normal {
    pub negative: bool,
    pub exponent: i32,
    pub significand: u64,
}

impl Normal {
    /// After any operation, at least so many leading bits are right.
    pub const DIGITS: u32 = 58;

    #[inline(always)]
    pub fn read(layout: &Layout, bits: u64) -> Option<Self> {
        let (magnitude, shift) = (layout.magnitude_of(bits), layout.exponent_shift());
        let is_normal = magnitude.minus(layout.min_normal) <= layout.max_finite - layout.min_normal;
        is_normal.then(|| Self {
            negative: layout.is_negative(bits),
            exponent: (magnitude >> shift) as i32 - layout.bias,
            significand: magnitude << (63 - shift) | 1 << 63,
        })
    }

    /// `magnitude * 2^scale`.
    #[inline(always)]
    pub fn scaled(negative: bool, magnitude: u64, scale: i32) -> Option<Self> {
        let top = magnitude.checked_ilog2()?;
        Some(Self { negative, exponent: scale + top as i32, significand: magnitude << (63 - top) })
    }

    /// For the operations that are as quick in the definition.
    #[inline(always)]
    pub fn value(self) -> Value {
        let Self { negative, exponent, significand } = self;
        Value { kind: Kind::Finite, negative, exponent, significand: u128::from(significand) << 64 }
    }

    #[inline(always)]
    pub fn of(value: Value) -> Option<Self> {
        let significand = value.high() | u64::from(value.significand as u64 != 0);
        let Value { negative, exponent, .. } = value;
        (value.kind == Kind::Finite).then_some(Self { negative, exponent, significand })
    }

    /// The last three bits of both significands must be zero.
    #[inline(always)]
    pub fn add(self, other: Self) -> Option<Self> {
        let swap = other.exponent > self.exponent;
        let large = select_unpredictable(swap, other.significand, self.significand);
        let small = select_unpredictable(swap, self.significand, other.significand);
        // Two bits of headroom hold the carry and the sign.
        let gap = (self.exponent.abs_diff(other.exponent) + 2).min(63);
        let small = (small >> gap | u64::from(small >> gap << gap != small)) as i64;
        let opposed = self.negative != other.negative;
        let sum = (large >> 2) as i64 + select_unpredictable(opposed, -small, small);
        let negative = self.negative ^ (swap & opposed) ^ (sum < 0);
        Self::scaled(negative, sum.unsigned_abs(), self.exponent.max(other.exponent) - 61)
    }

    #[inline(always)]
    pub fn mul(self, other: Self) -> Self {
        let product = u128::from(self.significand) * u128::from(other.significand);
        let high = (product >> 64) as u64 | u64::from(product as u64 != 0);
        let carried = high >> 63 == 1;
        Self {
            negative: self.negative != other.negative,
            exponent: self.exponent + other.exponent + i32::from(carried),
            significand: select_unpredictable(carried, high, high << 1),
        }
    }

    /// The magnitude's whole part, and its fraction.
    #[inline(always)]
    pub fn whole_and_fraction(self) -> Option<[u64; 2]> {
        let places = u64::try_from(63 - self.exponent).ok()?;
        let [whole, fraction] = cut_at(places, self.significand);
        Some([whole, fraction | u64::from(places > 64)])
    }

    /// The format must have a sign.
    #[inline(always)]
    pub fn round(
        self,
        to: &Layout,
        direction: &Direction<u64>,
        random: u64,
    ) -> Option<(u64, Flags)> {
        let precision = to.fraction_bits + 1;
        let parts = [self.significand >> (64 - precision), self.significand << precision];
        // A binade below the least wraps round, and so is too large as well.
        let binade = (self.exponent - to.min_exponent) as u32;
        if binade > 2 * to.bias as u32 {
            return None;
        }
        let code =
            (u64::from(binade) << to.fraction_bits) + direction.round(self.negative, parts, random);
        let magnitude = code << to.padding;
        let flags = if parts[1] == 0 { Flags::NONE } else { Flags::INEXACT };
        (magnitude <= to.max_finite)
            .then_some((magnitude | (to.sign * u64::from(self.negative)), flags))
    }
}
