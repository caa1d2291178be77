//! Lanes of f64. No factor has more than 15 significant bits and no sum of aligned terms more than
//! 50, and all lie far inside the range, so the host rounds nothing that matters.

use super::{Exponents, Number, exponents::NONE};
use crate::{
    Rounding,
    arith::{Observer, Value},
    fast::vector::widen,
    format::Layout,
};

/// Several vectors' worth, so that their chains of additions overlap. In a browser, size counts more.
pub(crate) const LANES: usize = if cfg!(target_family = "wasm") { 2 } else { 32 };

#[derive(Clone, Copy)]
#[cfg_attr(not(target_family = "wasm"), repr(align(64)))]
pub(crate) struct Wide(pub [f64; LANES]);

impl Wide {
    #[inline(always)]
    fn each(rule: impl Fn(usize) -> f64) -> Self {
        let mut wide = Self::ZERO;
        for lane in 0..LANES {
            wide.0[lane] = rule(lane);
        }
        wide
    }
}

macro_rules! each {
    (|$lane:ident| $result:expr) => {
        Wide::each(
            #[inline(always)]
            |$lane| $result,
        )
    };
}

impl Number for Wide {
    const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    fn decode(
        layout: &Layout,
        flush: bool,
        bits: impl Fn(usize) -> u64,
        _: &mut impl Observer,
    ) -> Self {
        each!(|i| f64::from_bits(widen(layout, flush, bits(i))))
    }

    #[inline(always)]
    fn power_of_two(exponent: Exponents) -> Self {
        each!(|i| f64::from_bits((exponent.0[i].wrapping_add(1023) as u64) << 52))
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        each!(|i| self.0[i] + other.0[i])
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        each!(|i| self.0[i] * other.0[i])
    }

    #[inline(always)]
    fn half_signed(self, opposite: bool) -> Self {
        each!(|i| 0.5f64.copysign(if opposite { -self.0[i] } else { self.0[i] }))
    }

    #[inline(always)]
    fn leading(self) -> Exponents {
        let mut exponents = Exponents::NONE;
        for (exponent, value) in exponents.0.iter_mut().zip(self.0) {
            let field = (value.to_bits() >> 52) as i16 & 0x7ff;
            *exponent = if field == 0 { NONE } else { field - 1023 };
        }
        exponents
    }

    #[inline(always)]
    fn whole(self, rounding: Rounding, _: &mut impl Observer) -> Self {
        match rounding {
            Rounding::TowardZero => each!(|i| self.0[i].trunc()),
            Rounding::Down => each!(|i| self.0[i].floor()),
            _ => each!(|i| self.0[i].round_ties_even()),
        }
    }

    #[inline(always)]
    fn zero_below(self, margin: Exponents) -> Self {
        each!(|i| if margin.0[i] < 0 { 0.0 } else { self.0[i] })
    }

    #[inline(always)]
    fn infinite_above(self, highest: i32) -> Self {
        let limit = f64::from_bits(((highest + 1024) as u64) << 52);
        each!(|i| if self.0[i].abs() >= limit { self.0[i] * f64::INFINITY } else { self.0[i] })
    }

    #[inline(always)]
    fn scalar_value(self) -> Option<Value> {
        None
    }
}
