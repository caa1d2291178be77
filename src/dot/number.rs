//! What an adder computes with, and its definition in integers.

use super::{
    Exponents,
    exponents::{BEYOND, NONE},
};
use crate::{
    Rounding,
    arith::{Kind, Observer, Value},
    format::Layout,
};

/// Exact values, one or a lane each. Infinity and NaN propagate as in IEEE 754.
pub(crate) trait Number: Copy {
    const ZERO: Self;

    /// `bits` is asked for each lane.
    fn decode(
        layout: &Layout,
        flush: bool,
        bits: impl Fn(usize) -> u64,
        observer: &mut impl Observer,
    ) -> Self;
    fn power_of_two(exponent: Exponents) -> Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// A half, with the sign of `self`, or with the opposite one.
    fn half_signed(self, opposite: bool) -> Self;
    /// The place of the leading bit.
    fn leading(self) -> Exponents;
    /// To nearest even, toward zero, or down.
    fn whole(self, rounding: Rounding, observer: &mut impl Observer) -> Self;
    /// +0 where `margin` is negative.
    fn zero_below(self, margin: Exponents) -> Self;
    /// Infinity where a finite value's leading bit is above `highest`.
    fn infinite_above(self, highest: i32) -> Self;
    /// The value, if this is the definition. Only that is observed.
    fn scalar_value(self) -> Option<Value>;
}

/// A factor or a product, with the exponent by which the hardware aligns it.
#[derive(Clone, Copy)]
pub(crate) struct Term<X> {
    pub value: X,
    pub exponent: Exponents,
}

impl<X: Number> Term<X> {
    /// The exponent of a product is not renormalised.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { value: self.value.times(other.value), exponent: self.exponent + other.exponent }
    }
}

impl Number for Value {
    const ZERO: Self = Self::special(Kind::Zero, false);

    fn decode(
        layout: &Layout,
        flush: bool,
        bits: impl Fn(usize) -> u64,
        observer: &mut impl Observer,
    ) -> Self {
        observer.read(layout, flush, bits(0))
    }

    fn power_of_two(exponent: Exponents) -> Self {
        Self::scaled(false, 1, exponent.first())
    }

    fn plus(self, other: Self) -> Self {
        self.add(other, Rounding::NearestEven)
    }

    fn times(self, other: Self) -> Self {
        self.mul(other)
    }

    fn half_signed(self, opposite: bool) -> Self {
        Self::scaled(self.negative != opposite, 1, -1)
    }

    fn leading(self) -> Exponents {
        Exponents::all(match self.kind {
            Kind::Zero => NONE.into(),
            Kind::Finite => self.exponent,
            Kind::Infinite | Kind::Nan => BEYOND.into(),
        })
    }

    fn whole(self, rounding: Rounding, observer: &mut impl Observer) -> Self {
        self.integral(rounding, 0, observer)
    }

    fn zero_below(self, margin: Exponents) -> Self {
        if margin.first() < 0 { Self::ZERO } else { self }
    }

    fn infinite_above(self, highest: i32) -> Self {
        let overflows = self.kind == Kind::Finite && self.exponent > highest;
        if overflows { Self::special(Kind::Infinite, self.negative) } else { self }
    }

    fn scalar_value(self) -> Option<Value> {
        Some(self)
    }
}
