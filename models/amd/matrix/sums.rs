//! How a step of RDNA's dot unit ends, for each format that its sums can have.

use super::F32_PRECISION;
use crate::{
    Flags,
    Format::{self, Bf16, F16},
    Rounding::{NearestEven, TowardZero},
    arith::{Kind, Observer, Rule, Value},
    dot::{Exponents, Number, Precision},
};

const F16_PRECISION: Precision = Precision::of(F16, NearestEven);
const BF16_PRECISION: Precision = Precision::of(Bf16, TowardZero);
/// No finite sum comes near two to this power, or to its opposite.
const UNBOUNDED: i32 = 1000;

#[derive(Clone, Copy)]
pub(super) struct Sums {
    pub format: Format,
    /// Whether an f32 or bf16 below the normal range becomes zero.
    pub flush: bool,
    /// Whether an f16 stops at its largest value, as under MODE's `fp16_ovfl`.
    pub saturate: bool,
}

impl Sums {
    /// The exponent by which a zero or subnormal accumulator is aligned.
    #[inline(always)]
    pub fn lowest(self) -> i32 {
        if self.format == F16 { F16_PRECISION.lowest } else { F32_PRECISION.lowest }
    }

    /// An f16 is rounded once. A bf16 is the upper half of the f32, and so can be -0.
    #[inline(always)]
    pub fn round<X: Number>(self, sum: X, observer: &mut impl Observer) -> X {
        if self.format == F16 {
            let highest = if self.saturate { UNBOUNDED } else { F16_PRECISION.highest };
            let rounded = Precision { highest, ..F16_PRECISION }.round(sum, observer).plus(X::ZERO);
            return if self.saturate { saturated(rounded, observer) } else { rounded };
        }
        let lowest = if self.flush { -UNBOUNDED } else { F32_PRECISION.lowest };
        let rounded = Precision { lowest, ..F32_PRECISION }.round(sum, observer);
        let text = "The sum is below the smallest normal value, so it becomes zero.";
        let single =
            if self.flush { flushed(rounded, text, observer) } else { rounded.plus(X::ZERO) };
        if self.format == Bf16 { BF16_PRECISION.round(single, observer) } else { single }
    }
}

#[inline(always)]
pub(super) fn flushed<X: Number>(x: X, text: &'static str, observer: &mut impl Observer) -> X {
    // What zeros alone add up to lies far below any product.
    let is_lost = |value: Value| {
        value.kind == Kind::Finite && (-500..F32_PRECISION.lowest).contains(&value.exponent)
    };
    observer.decided_if(x.scalar_value().is_some_and(is_lost), Rule::Flush, text);
    x.zero_below(x.leading() - F32_PRECISION.lowest)
}

/// Infinity and NaN stay as they are.
#[inline(always)]
fn saturated<X: Number>(x: X, observer: &mut impl Observer) -> X {
    let (leading, highest) = (x.leading(), F16_PRECISION.highest);
    observer.decided_if(
        x.scalar_value()
            .is_some_and(|value| value.kind == Kind::Finite && value.exponent > highest),
        Rule::Saturation,
        "The sum is beyond f16, and under fp16_ovfl it stops at the largest value.",
    );
    let largest =
        X::decode(F16.layout(), false, |_| F16.layout().max_finite, &mut Flags::default());
    let limit = x.half_signed(false).times(largest.plus(largest));
    let within = x.zero_below(Exponents::all(highest) - leading);
    within.plus(limit.zero_below(leading - (highest + 1))).plus(x.zero_below(leading - UNBOUNDED))
}
