//! The approximate unit, bit for bit: reduce the operand, interpolate, and assemble the result.
//! `docs/approximate.md` explains it.
//!
//! The tool that fits the coefficients mounts this file too, so of the crate it uses only `f32_bits`.

use crate::models::f32_bits::*;

const NAN: u32 = 0x7fff_ffff;

/// tanh's binades, in runs: the first exponent, the fraction bits that choose a row, the first row.
const TANH_RUNS: [(i32, u32, u32); 6] =
    [(-8, 0, 0), (-5, 1, 3), (-3, 2, 7), (0, 3, 19), (1, 4, 27), (2, 3, 43)];

/// From 8 on, tanh is 1.
const TANH_END: u32 = 0x4100_0000;

/// The bits of a reduced argument below its row.
pub const OFFSET_BITS: u32 = 17;
/// The bits of a [`Sum`]'s low part.
pub const LOW_BITS: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Rcp,
    Rsqrt,
    Sqrt,
    Ex2,
    Lg2,
    /// Of an angle in turns.
    Sin,
    Cos,
    Tanh,
}

/// How a row's integers enter the sum: `(c0 << shift) + bias + c1 k + (c2 << square_shift) Q(k)`.
#[derive(Clone, Copy)]
pub struct Weights {
    pub shift: u32,
    pub bias: i32,
    pub square_shift: u32,
    /// Whether c2 is so large that Q must be taken in two parts.
    splits_square: bool,
}

/// A sum of up to 41 bits, in two parts so that it fits 32-bit lanes.
#[derive(Clone, Copy)]
pub struct Sum {
    pub high: u32,
    pub low: u32,
}

/// An argument's offset k, and Q(k): k squared, less its partial products under 2^19, over 2^19.
#[inline(always)]
pub fn powers(argument: u32) -> [u32; 2] {
    let k = argument % (1 << OFFSET_BITS);
    let (high, low) = (k >> 10, k >> 2 & 0xff);
    // The high bits' products with each other all count, and the low bits' never do. Each high bit's
    // product with the low ones loses what lies below 64; a word holds two of those at a time.
    let cross = |bits: u32| (((high << 16 | high) & bits) * low) & 0xffc0_ffc0;
    let both = cross(0x01_0002) + cross(0x04_0008) + cross(0x10_0060);
    let crosses = (both + (both << 16)) >> 22;
    [k, 2 * high * high + crosses]
}

impl Weights {
    #[inline(always)]
    pub fn sum(self, [c0, c1, c2]: [i32; 3], [k, square]: [u32; 2]) -> Sum {
        let split = |x: u32| ((x >> LOW_BITS) as i32, (x % (1 << LOW_BITS)) as i32);
        let ((k_high, k_low), c2) = (split(k), c2 << self.square_shift);
        let (q_high, q_low) = if self.splits_square { split(square) } else { (0, square as i32) };
        let low = self.bias + c1 * k_low + c2 * q_low;
        let high = (c0 << (self.shift - LOW_BITS)) + c1 * k_high + c2 * q_high + (low >> LOW_BITS);
        Sum { high: high as u32, low: low as u32 % (1 << LOW_BITS) }
    }
}

impl Function {
    /// The shifts and biases are the hardware's, as envytools and ptxv report them; tanh's are fitted.
    #[inline(always)]
    pub fn weights(self) -> Weights {
        let (shift, bias, square_shift) = match self {
            // Its offset has 16 bits. Here it is doubled to 17, and the sum with it.
            Self::Rcp => (14, 2 * 0x47e7, 1),
            Self::Rsqrt => (14, 0x7fff, 2),
            Self::Sqrt => (15, 0x7fff, 1),
            Self::Ex2 => (13, 0x77e2, 0),
            Self::Lg2 => (12, 0x3345, 1),
            Self::Sin | Self::Cos => (11, 0, 0),
            Self::Tanh => (15, 0, 0),
        };
        Weights { shift, bias, square_shift, splits_square: self == Self::Tanh }
    }

    /// The row, above an offset of [`OFFSET_BITS`] bits.
    #[inline(always)]
    pub fn reduce(self, x: u32) -> u32 {
        match self {
            Self::Rcp => (x & FRACTION) << 1,
            Self::Rsqrt | Self::Sqrt => (x ^ ONE) & (FRACTION << 1 | 1),
            Self::Ex2 => ex2_argument(x) & FRACTION,
            Self::Lg2 => x & FRACTION,
            Self::Sin | Self::Cos => {
                let turns = self.turns(x);
                (if turns >> 23 & 1 == 1 { !turns } else { turns }) & FRACTION
            }
            Self::Tanh => {
                let mut argument = 0;
                for (exponent, row_bits, first_row) in TANH_RUNS {
                    let past = (x & !SIGN).min(TANH_END - 1) as i32 - ((exponent + 127) << 23);
                    let within = (first_row << OFFSET_BITS) + (past as u32 >> (6 - row_bits));
                    argument = select(past >= 0, within, argument);
                }
                argument
            }
        }
    }

    /// The result for `x`, given the sum that its argument led to.
    #[inline(always)]
    pub fn assemble(self, x: u32, sum: Sum) -> u32 {
        let (sign, magnitude, e) = (x & SIGN, x & !SIGN, exponent(x));
        let (zero, infinite) = (e == -127, e == 128);
        let negative = (sign != 0) & !zero;
        let or_special = |of_zero, of_infinity, ordinary| {
            select(zero, of_zero, select(infinite, of_infinity, ordinary))
        };
        let below_one = select(self.reduce(x) == 0, 1 << 24, sum.high >> 6);
        let result = match self {
            Self::Rcp => sign | or_special(INFINITY, 0, compose(-e - 1, below_one)),
            Self::Rsqrt => select(
                negative,
                NAN,
                or_special(sign | INFINITY, 0, compose(-(e >> 1) - 1, below_one)),
            ),
            Self::Sqrt => {
                select(negative, NAN, or_special(sign, INFINITY, compose(e >> 1, sum.high >> 7)))
            }
            Self::Ex2 => {
                let power = compose(ex2_argument(x) as i32 >> 23, sum.high >> 5);
                select(e >= 7, select(negative, 0, INFINITY), power)
            }
            Self::Lg2 => {
                // The exponent joins the sum less its two lowest bits; the sign is a complement.
                let whole = (e << 24).wrapping_add((sum.high >> 4) as i32);
                let (rest, flip) = (sum.high << 28 | sum.low >> 2 << 20, (whole >> 31) as u32);
                let logarithm = flip & SIGN | truncate(whole as u32 ^ flip, rest ^ flip << 20, -24);
                select(
                    negative,
                    NAN,
                    or_special(SIGN | INFINITY, INFINITY, select(x == ONE, 0, logarithm)),
                )
            }
            Self::Sin | Self::Cos => {
                let sign = self.turns(x) >> 24 << 31 ^ select(self == Self::Sin, sign, 0);
                select(infinite, NAN, sign | truncate(sum.high, sum.low << 22, -27))
            }
            Self::Tanh => select(
                e < -8,
                x,
                sign | select(e >= 3, ONE, truncate(sum.high, sum.low << 22, -29)),
            ),
        };
        select(magnitude > INFINITY, NAN, result)
    }

    /// The angle as two bits of quadrant above 23 of fraction. The cosine is a quadrant ahead.
    #[inline(always)]
    fn turns(self, x: u32) -> u32 {
        fixed_point(x, 25).wrapping_add(u32::from(self == Self::Cos) << 23)
    }
}

/// x with 23 fraction bits. A negative one is complemented, unless it is whole.
#[inline(always)]
fn ex2_argument(x: u32) -> u32 {
    let magnitude = fixed_point(x, 23);
    select(
        x & SIGN == 0,
        magnitude,
        (!magnitude).wrapping_add(u32::from(magnitude & FRACTION == 0)),
    )
}
