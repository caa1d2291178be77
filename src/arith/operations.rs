//! The basic operations, unrounded. A NaN operand and an invalid operation both give
//! [`Value::NAN`]: which NaN that becomes is the chip's choice.

use std::hint::select_unpredictable;

use super::{Event, Flags, Kind, Observer, Rounded, Rounding, Value, value::shift_right_sticky};
use Kind::{Finite, Infinite, Nan, Zero};

impl Value {
    /// The sum of decoded values or of their products. `rounding` only signs an exact zero.
    #[inline(always)]
    pub fn add(self, other: Self, rounding: Rounding) -> Self {
        let opposed = self.negative != other.negative;
        let cancelled = Self::special(Zero, rounding == Rounding::Down);
        if self.kind != Finite || other.kind != Finite {
            return match (self.kind, other.kind) {
                (Nan, _) | (_, Nan) => Self::NAN,
                (Infinite, Infinite) if opposed => Self::NAN,
                (Zero, Zero) if opposed => cancelled,
                (Infinite, _) | (_, Zero) => self,
                _ => other,
            };
        }
        let swap = other.exponent > self.exponent;
        let large = select_unpredictable(swap, other.significand, self.significand);
        let small = select_unpredictable(swap, self.significand, other.significand);
        // Two bits of headroom hold the carry and the sign.
        let small = shift_right_sticky(small, self.exponent.abs_diff(other.exponent) + 2) as i128;
        let sum = (large >> 2) as i128 + select_unpredictable(opposed, -small, small);
        if sum == 0 {
            return cancelled;
        }
        let negative = self.negative ^ (swap & opposed) ^ (sum < 0);
        Self::scaled(negative, sum.unsigned_abs(), self.exponent.max(other.exponent) - 125)
    }

    /// The exact product of decoded values.
    #[inline(always)]
    pub fn mul(self, other: Self) -> Self {
        let negative = self.negative != other.negative;
        if self.kind != Finite || other.kind != Finite {
            return match (self.kind, other.kind) {
                (Nan, _) | (_, Nan) | (Zero, Infinite) | (Infinite, Zero) => Self::NAN,
                (Infinite, _) | (_, Infinite) => Self::special(Infinite, negative),
                _ => Self::special(Zero, negative),
            };
        }
        let product = u128::from(self.high()) * u128::from(other.high());
        let carried = product >> 127 == 1;
        Self {
            kind: Finite,
            negative,
            exponent: self.exponent + other.exponent + i32::from(carried),
            significand: select_unpredictable(carried, product, product << 1),
        }
    }

    /// The quotient of decoded values, right in at least its first `digits` bits.
    #[inline(always)]
    pub fn div(self, other: Self, digits: u32, observer: &mut (impl Observer + ?Sized)) -> Self {
        let negative = self.negative != other.negative;
        if self.kind != Finite || other.kind != Finite {
            observer.raise_if(self.kind == Finite && other.kind == Zero, Flags::DIVIDE_BY_ZERO);
            return match (self.kind, other.kind) {
                (Nan, _) | (_, Nan) | (Zero, Zero) | (Infinite, Infinite) => Self::NAN,
                (Infinite, _) | (_, Zero) => Self::special(Infinite, negative),
                _ => Self::special(Zero, negative),
            };
        }
        let scale = self.exponent - other.exponent;
        if digits <= 32 {
            // Halving the larger dividend makes every quotient 32 bits long.
            let halved = self.high() >= other.high();
            let (dividend, divisor) = (self.high() >> u32::from(halved), other.high() >> 32);
            let quotient = (dividend / divisor) << 32 | u64::from(dividend % divisor != 0);
            let exponent = scale - i32::from(!halved);
            return Self {
                kind: Finite,
                negative,
                exponent,
                significand: u128::from(quotient) << 64,
            };
        }
        let (dividend, divisor) = (self.significand >> 1, u128::from(other.high()));
        let (high, rest) = (dividend / divisor, (dividend % divisor) << 64);
        let low = if digits <= 63 { 0 } else { rest / divisor };
        Self::scaled(negative, high << 64 | low | u128::from(low * divisor != rest), scale - 127)
    }

    /// The square root of a decoded value, right in at least its first `digits` bits.
    #[inline(always)]
    pub fn sqrt(self, digits: u32) -> Self {
        if self.kind != Finite || self.negative {
            return if self.negative && self.kind != Zero { Self::NAN } else { self };
        }
        let (halved, exponent) = (!self.exponent & 1, self.exponent >> 1);
        if digits <= 32 {
            let radicand = self.high() >> halved;
            let root = isqrt(radicand);
            let significand = u128::from(root << 32 | u64::from(root * root != radicand)) << 64;
            return Self { exponent, significand, ..self };
        }
        let radicand = self.significand >> halved;
        let mut root = long_isqrt(radicand);
        let mut rest = radicand - root * root;
        for _ in 64..digits {
            let fits = rest > root;
            rest = (rest << 2) - if fits { root << 2 | 1 } else { 0 };
            root = root << 1 | u128::from(fits);
        }
        Self { exponent, significand: root << root.leading_zeros() | u128::from(rest != 0), ..self }
    }

    /// The neighbouring integer that `rounding` chooses. A zero keeps the sign.
    #[inline(always)]
    pub fn integral(
        self,
        rounding: Rounding,
        random: u32,
        observer: &mut (impl Observer + ?Sized),
    ) -> Self {
        if self.kind != Finite || self.exponent >= 63 {
            return self;
        }
        let fixed_point = shift_right_sticky(self.significand, (63 - self.exponent) as u32);
        let (kept, dropped) = ((fixed_point >> 64) as u64, fixed_point as u64);
        let (negative, last_place) = (self.negative, 0);
        let away = rounding.steps_away(negative, kept, dropped, random);
        observer.sees(Event::Rounded(Rounded {
            value: self,
            kept,
            dropped,
            last_place,
            rounding,
            away,
        }));
        Self::scaled(negative, (kept + u64::from(away)).into(), 0)
    }
}

/// Roots of the top byte, to eight bits.
static ROOTS: [u16; 256] = {
    let (mut roots, mut top) = ([0; 256], 0);
    while top < 256 {
        roots[top] = (((2 * top + 1) << 23) as u32).isqrt() as u16;
        top += 1;
    }
    roots
};

/// Several times faster than `u64::isqrt`, for a radicand with one of its top two bits set. Each of
/// Heron's steps doubles the right bits, and never falls below the root.
#[inline(always)]
fn isqrt(radicand: u64) -> u64 {
    let step = |guess: u64| (guess + radicand / guess) / 2;
    let guess = step(step(u64::from(ROOTS[(radicand >> 56) as usize]) << 16)).min(u32::MAX.into());
    guess - u64::from(guess * guess > radicand)
}

/// The same, in twice the bits. The low half is one step of long division by the high half.
#[inline(always)]
fn long_isqrt(radicand: u128) -> u128 {
    let (top, high) = ((radicand >> 64) as u64, isqrt((radicand >> 64) as u64));
    let low = ((top - high * high) << 31 | radicand as u64 >> 33) / high;
    let root = u128::from((high << 32).saturating_add(low));
    root - u128::from(root * root > radicand)
}

#[cfg(test)]
mod tests {
    use super::{isqrt, long_isqrt};

    #[test]
    fn roots_are_right_on_both_sides_of_squares() {
        let roots = (0..1_u64 << 20).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1 << 63);
        for root in roots.chain([1 << 63 | 1, u64::MAX]) {
            let (long, short) = (u128::from(root), root >> 32);
            for x in [(long * long - 1).max(1 << 126), long * long, long * long + 2 * long] {
                assert_eq!(long_isqrt(x), x.isqrt(), "{x:#x}");
            }
            for x in [(short * short - 1).max(1 << 62), short * short, short * short + 2 * short] {
                assert_eq!(isqrt(x), x.isqrt(), "{x:#x}");
            }
        }
    }
}
