//! Arithmetic on normal values, in one 64-bit word. Whatever else comes up gives `None`: a zero, a
//! subnormal, an infinity, a NaN or an overflow. So no rule of any chip's is needed here.

use std::hint::select_unpredictable;

use crate::{
    Flags,
    arith::{Kind, Value},
    fast::vector::direction::Direction,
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

    /// The sum of two patterns. They are put in order first, which is cheaper than after reading.
    #[inline(always)]
    pub fn sum(layout: &Layout, a: u64, b: u64) -> Option<Self> {
        let swap = layout.magnitude_of(b) > layout.magnitude_of(a);
        let (large, small) = (select_unpredictable(swap, b, a), select_unpredictable(swap, a, b));
        Self::read(layout, large)?.add_smaller(Self::read(layout, small)?)
    }

    #[inline(always)]
    pub fn add(self, other: Self) -> Option<Self> {
        let key = |x: Self| i128::from(x.exponent) << 64 | i128::from(x.significand);
        let swap = key(other) > key(self);
        let pick = |a: Self, b: Self| Self {
            negative: select_unpredictable(swap, b.negative, a.negative),
            exponent: select_unpredictable(swap, b.exponent, a.exponent),
            significand: select_unpredictable(swap, b.significand, a.significand),
        };
        pick(self, other).add_smaller(pick(other, self))
    }

    /// The last two bits of both significands must be zero.
    #[inline(always)]
    fn add_smaller(self, small: Self) -> Option<Self> {
        // One bit of headroom holds the carry.
        let gap = (self.exponent - small.exponent + 1).min(63) as u32;
        let addend = small.significand >> gap | u64::from(small.significand.trailing_zeros() < gap);
        let addend =
            select_unpredictable(self.negative == small.negative, addend, addend.wrapping_neg());
        Self::scaled(
            self.negative,
            (self.significand >> 1).wrapping_add(addend),
            self.exponent - 62,
        )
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
        Some(self.cut(u64::try_from(63 - self.exponent).ok()?))
    }

    /// The significand without so many of its last places, and those as a fraction.
    #[inline(always)]
    fn cut(self, places: u64) -> [u64; 2] {
        let fixed_point = u128::from(self.significand) << 64 >> places.min(127);
        [(fixed_point >> 64) as u64, fixed_point as u64 | u64::from(places > 64)]
    }

    /// Its pattern, in a format that holds it as a normal value.
    #[inline(always)]
    pub fn exactly(self, to: &Layout) -> u64 {
        let significand = self.significand >> (63 - to.exponent_shift());
        (to.power_of_two(self.exponent - 1) + significand) | to.sign.when(self.negative)
    }

    /// The format must have a sign. A result below the normal values is given only if `gradual`, and
    /// then without its flag for underflow.
    #[inline(always)]
    pub fn round(
        self,
        to: &Layout,
        direction: &Direction<u64>,
        random: u64,
        gradual: bool,
    ) -> Option<(u64, Flags)> {
        let (precision, binade) = (to.fraction_bits + 1, self.exponent - to.min_exponent);
        let (parts, binade) = if gradual {
            let places = 64 - precision + (-binade).max(0) as u32;
            (self.cut(places.into()), binade.max(0))
        } else {
            ([self.significand >> (64 - precision), self.significand << precision], binade)
        };
        // A binade below the least wraps round, and so is too large as well.
        if binade as u32 > 2 * to.bias as u32 {
            return None;
        }
        let code =
            ((binade as u64) << to.fraction_bits) + direction.round(self.negative, parts, random);
        let magnitude = code << to.padding;
        let flags = if parts[1] == 0 { Flags::NONE } else { Flags::INEXACT };
        (magnitude <= to.max_finite).then(|| (to.signed(self.negative, magnitude), flags))
    }
}
