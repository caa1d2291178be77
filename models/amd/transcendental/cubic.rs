//! rcp, rsq, sqrt, exp and log in f32: piecewise cubics, with the roundings that reproduce the
//! hardware's digests. `docs/amd.md` gives the shape.
//!
//! The sum is c0 + L + Q. L is c1 times the offset u, and Q is an inner factor, made from c2, c3
//! and u, times a cut square of u.

use crate::{models::f32_bits::*, unit::Host};

const INVALID: u32 = 0xffc0_0000;

/// Where the row lies in an argument. Below it is u, with 24 fraction bits; it may reach 1.
pub const ROW_SHIFT: u32 = 25;

const LOG_SPLIT_ROW: u32 = 32;
const LOG_ABOVE_ONE: u32 = 33;
const LOG_BELOW_ONE: u32 = 36;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Rcp,
    Rsq,
    Sqrt,
    Exp,
    /// With an inexact result rounded to odd, so that a second rounding to f16 is correct.
    ExpToOdd,
    Log,
    /// The same with less work, for an operand that is not close to 1.
    LogAwayFromOne,
}

use Function::*;

impl Function {
    #[inline(always)]
    pub fn reduce(self, x: u32) -> u32 {
        let split = |bits: u32, below: u32| {
            bits >> below << ROW_SHIFT | (bits % (1 << below)) << (24 - below)
        };
        let with_parity = (x ^ ONE) & (FRACTION << 1 | 1);
        match self {
            Rcp => split(x & FRACTION, 18),
            Rsq => split(with_parity, 18),
            Sqrt => split(with_parity, 19),
            Exp | ExpToOdd => split(complement_if_negative(x, fixed_point(x, 29)) % (1 << 29), 24),
            Log | LogAwayFromOne => {
                let (segment, distance) = ((x & FRACTION) >> 18, ONE.wrapping_sub(x));
                let k = select(self.is_just_below_one(x), distance, x % (1 << 18));
                let (past_quarter, past_half) = (u32::from(k >= 1 << 16), u32::from(k >= 1 << 17));
                let general = select((segment == 1) & (past_half == 1), LOG_SPLIT_ROW, segment);
                let row = select(
                    self.is_just_above_one(x),
                    LOG_ABOVE_ONE + past_quarter + past_half,
                    general,
                );
                select(self.is_just_below_one(x), LOG_BELOW_ONE + past_half, row) << ROW_SHIFT
                    | k << 6
            }
        }
    }

    /// L, in the unit of [`Self::assemble`]'s sum.
    #[inline(always)]
    pub fn linear(self, argument: u32, c1: u32, host: Host) -> i32 {
        let u = argument % (1 << ROW_SHIFT);
        match self {
            Rcp => -near24(c1, u, 20, host) >> 1,
            Rsq => -near24(c1, u, 19, host) >> 2,
            Sqrt => near24(c1, u, 21, host) >> 1,
            Exp | ExpToOdd => near24(c1, u, 23, host) >> 1,
            Log | LogAwayFromOne => {
                let near_one = self.row_of_log(argument) >= LOG_ABOVE_ONE;
                (product(c1, select(near_one, u << self.extra_bits(argument), u >> 3)) >> 19) as i32
            }
        }
    }

    #[inline(always)]
    pub fn inner(self, argument: u32, c2: u32, c3: u32) -> u32 {
        let u = argument % (1 << ROW_SHIFT);
        let slope = || c3 * ((u >> 4) + 1);
        match self {
            Rcp => (c2 << 8) - nearest(slope(), 12),
            Rsq => (c2 << 9) - nearest(slope(), 11),
            Sqrt => (c2 << 8) - nearest(slope(), 11),
            Exp | ExpToOdd => nearest((c2 << 7) + c3 * (u >> 6), 7),
            Log | LogAwayFromOne => {
                let below = self.row_of_log(argument) >= LOG_BELOW_ONE;
                let slope = jammed(c3, select(below, (u >> 6).wrapping_sub(1), (u >> 5) + 1), 20);
                nearest(
                    select(below, (c2 << 2).wrapping_add(slope), (c2 << 2).wrapping_sub(slope)),
                    2,
                )
            }
        }
    }

    /// The magnitude of Q.
    #[inline(always)]
    pub fn quadratic(self, argument: u32, inner: u32, host: Host) -> i32 {
        let u = argument % (1 << ROW_SHIFT);
        match self {
            Rcp | Rsq | Sqrt => near24(inner, squared(u >> 7, 5), 23, host),
            Exp | ExpToOdd => near24(inner, squared(u >> 6, 6), 23, host),
            Log | LogAwayFromOne => {
                let square = (product(u >> 6, u >> 6 << self.extra_bits(argument)) >> 12) as u32;
                let ceiling = (jammed(inner, square, 21) + 31) >> 5;
                select(
                    self.row_of_log(argument) >= LOG_BELOW_ONE,
                    ceiling,
                    near24(inner, square, 23, host) as u32,
                ) as i32
            }
        }
    }

    /// The result for `x`. A subnormal counts as zero, and a NaN comes back with `quiet` set in it.
    #[inline(always)]
    pub fn assemble(self, x: u32, [c0, linear, quadratic]: [i32; 3], quiet: u32) -> u32 {
        let (sign, e) = (x & SIGN, exponent(x));
        let negative = (sign != 0) & (e != -127);
        let or_special = |of_zero, of_infinity, ordinary| {
            select(e == -127, of_zero, select(e == 128, of_infinity, ordinary))
        };
        // The sum, with six bits below the result's last; Q reaches `finer` bits further down.
        let sum = |c0: i32, q: i32, finer: u32| {
            ((c0 + linear + (q >> finer)) << 1) as u32 | u32::from(q << (32 - finer) != 0)
        };
        let result = match self {
            Rcp => {
                sign | or_special(
                    INFINITY,
                    0,
                    compose(-e - 1, nearest(sum(c0 << 3, quadratic, 6), 6)),
                )
            }
            Rsq => {
                let root = compose(-(e >> 1) - 1, nearest(sum(c0 << 3, quadratic, 7), 6));
                select(negative, INVALID, or_special(sign | INFINITY, 0, root))
            }
            Sqrt => {
                let root = compose(e >> 1, nearest(sum((1 << 28) + (c0 << 3), -quadratic, 7), 6));
                select(negative, INVALID, or_special(sign, INFINITY, root))
            }
            Exp | ExpToOdd => {
                let sum = sum(c0, quadratic, 8);
                let significand =
                    select(self == Exp, nearest(sum, 6), sum >> 6 | u32::from(sum << 26 != 0));
                let power =
                    compose(complement_if_negative(x, fixed_point(x, 0)) as i32, significand);
                let in_range = select(x > (-126f32).to_bits(), 0, select(e < -24, ONE, power));
                select(e >= 7, select(negative, 0, INFINITY), in_range)
            }
            Log | LogAwayFromOne => {
                let logarithm = select(x == ONE, 0, self.logarithm(x, [c0, linear, quadratic]));
                select(negative, INVALID, or_special(SIGN | INFINITY, INFINITY, logarithm))
            }
        };
        select(x & !SIGN > INFINITY, x | quiet, result)
    }

    /// The exponent joins the sum, which is rounded down; just above 1, it is cut and then stepped up.
    #[inline(always)]
    fn logarithm(self, x: u32, [c0, linear, quadratic]: [i32; 3]) -> u32 {
        let (above, below) = (self.is_just_above_one(x), self.is_just_below_one(x));
        let extra = select(above | below, extra_bits_at(x.abs_diff(ONE)), 0);
        // Close to 1 the sum fits a word, in units of 2^-(35 + extra) above and twice that below.
        let c0_scaled = c0 << extra;
        let close = select(
            below,
            ((linear + quadratic - c0_scaled) << 1) as u32,
            (c0_scaled + (linear << 2) - quadratic) as u32,
        );
        // Elsewhere it is a signed word in units of 2^-24, and 11 more bits.
        let fraction = c0 + linear + (-quadratic >> 5);
        let whole = (exponent(x) << 24).wrapping_add(fraction >> 6);
        let rest = (fraction << 26 | (-quadratic & 31) << 21) as u32;
        // Cutting the complement of a negative sum, and stepping up, rounds its magnitude up.
        let flip = select(below, !0, select(above, 0, (whole >> 31) as u32));
        let high = select(above | below, close.wrapping_add(flip), whole as u32 ^ flip);
        let scale = select(above | below, (-35 - extra as i32) as u32, -24i32 as u32) as i32;
        flip & SIGN
            | (truncate(high, select(above | below, 0, rest) ^ flip, scale)
                + u32::from(above | (flip != 0)))
    }

    #[inline(always)]
    fn is_just_above_one(self, x: u32) -> bool {
        (self == Log) & (x.wrapping_sub(ONE) < 1 << 18)
    }

    #[inline(always)]
    fn is_just_below_one(self, x: u32) -> bool {
        (self == Log) & ((ONE - 1).wrapping_sub(x) < 1 << 18)
    }

    #[inline(always)]
    pub fn is_close_to_one(x: u32) -> bool {
        Log.is_just_above_one(x) | Log.is_just_below_one(x)
    }

    /// Only to tell the rows close to 1 from the rest.
    #[inline(always)]
    fn row_of_log(self, argument: u32) -> u32 {
        select(self == Log, argument >> ROW_SHIFT, 0)
    }

    /// Close to 1, log keeps more bits the closer it gets.
    #[inline(always)]
    fn extra_bits(self, argument: u32) -> u32 {
        select(
            self.row_of_log(argument) >= LOG_ABOVE_ONE,
            extra_bits_at((argument % (1 << ROW_SHIFT)) >> 6),
            0,
        )
    }
}

#[inline(always)]
fn extra_bits_at(distance: u32) -> u32 {
    (leading_zeros(distance | 1).saturating_sub(14) & !3).min(16)
}

#[inline(always)]
fn complement_if_negative(x: u32, bits: u32) -> u32 {
    bits ^ (x as i32 >> 31) as u32
}

#[inline(always)]
fn product(a: u32, b: u32) -> u64 {
    u64::from(a) * u64::from(b)
}

/// `(x / 2^shift)^2`, cut, without a product of more than 32 bits.
#[inline(always)]
pub fn squared(x: u32, shift: u32) -> u32 {
    let (high, low) = (x >> shift, x % (1 << shift));
    high * high + ((low * (2 * x - low)) >> (2 * shift))
}

/// `a * b / 2^shift`, with the lowest bit set if that is inexact.
#[inline(always)]
pub fn jammed(a: u32, b: u32, shift: u32) -> u32 {
    (product(a, b) >> shift) as u32 | u32::from(a.wrapping_mul(b) << (32 - shift) != 0)
}

/// `x / 2^shift`, to nearest even.
#[inline(always)]
pub fn nearest(x: u32, shift: u32) -> u32 {
    x.wrapping_add((1 << (shift - 1)) - 1 + (x >> shift & 1)) >> shift
}

/// `a * b / 2^shift`, to nearest even, and to at most 24 significant bits.
#[inline(always)]
pub fn near24(a: u32, b: u32, shift: u32, host: Host) -> i32 {
    if host == Host::Fma {
        return near24_by_fma(a as i32 as f32, b as i32 as f32 / (1 << shift) as f32);
    }
    let quarters = jammed(a, b, shift - 2);
    select(quarters < 1 << 26, nearest(quarters, 2), nearest(quarters, 3) << 1) as i32
}

/// A third of the work, for factors of 24 bits and a product below 2^25. From 2^23 on, an f32 is whole.
#[inline(always)]
fn near24_by_fma(a: f32, b: f32) -> i32 {
    const WHOLE: i32 = 1 << 23;
    let is_small = a * b < WHOLE as f32;
    let sum = a.mul_add(b, if is_small { WHOLE as f32 } else { 0.0 });
    let steps = (sum.to_bits() - (WHOLE as f32).to_bits()) as i32;
    if is_small { steps } else { (steps + WHOLE).max(2 * steps) }
}
