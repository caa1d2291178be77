//! A format's masks and thresholds, and the branch-free questions that they answer.

use super::{Bits, Format};

/// How a format spends patterns on things other than finite numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Specials {
    /// The top exponent holds infinities and NaNs.
    Ieee,
    /// The largest magnitude is NaN.
    NanOnly,
    /// The pattern of -0 is NaN.
    NanForMinusZero,
    FiniteOnly,
    /// As `NanOnly`, and without sign, zero or subnormals.
    Scale,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub format: Format,
    pub specials: Specials,
    pub bits: u32,
    pub fraction_bits: u32,
    /// Ignored bits below the fraction.
    pub padding: u32,
    pub bias: i32,
    /// The exponent of the smallest normal value.
    pub min_exponent: i32,
    pub sign: u64,
    /// The sign bit of a negative zero: nothing where that pattern is NaN.
    pub zero_sign: u64,
    /// The exponent and fraction fields.
    pub magnitude: u64,
    pub min_normal: u64,
    pub max_finite: u64,
    /// The largest magnitude that is not NaN.
    pub largest: u64,
    /// The plain quiet NaN, or a pattern outside the format if it has none.
    pub nan: u64,
    /// The bit that tells quiet NaNs from signalling ones, or zero.
    pub quiet: u64,
}

impl Layout {
    pub(super) const fn new(
        format: Format,
        exponent_bits: u32,
        fraction_bits: u32,
        bias: i32,
        specials: Specials,
    ) -> Self {
        let scale = matches!(specials, Specials::Scale);
        let magnitude = (1 << (exponent_bits + fraction_bits)) - 1;
        let sign = if scale { 0 } else { magnitude + 1 };
        let binade = 1 << fraction_bits;
        let top = magnitude + 1 - binade;
        let (max_finite, largest, nan, quiet) = match specials {
            Specials::Ieee => (top - 1, top, top + binade / 2, binade / 2),
            Specials::NanOnly | Specials::Scale => (magnitude - 1, magnitude - 1, magnitude, 0),
            Specials::NanForMinusZero => (magnitude, magnitude, magnitude + 1, 0),
            Specials::FiniteOnly => (magnitude, magnitude, u64::MAX, 0),
        };
        Self {
            format,
            specials,
            bits: !scale as u32 + exponent_bits + fraction_bits,
            fraction_bits,
            padding: 0,
            bias,
            min_exponent: !scale as i32 - bias,
            sign,
            zero_sign: if sign == nan { 0 } else { sign },
            magnitude,
            min_normal: if scale { 0 } else { binade },
            max_finite,
            largest,
            nan,
            quiet,
        }
    }

    pub(super) const fn padded(self, padding: u32) -> Self {
        Self {
            bits: self.bits + padding,
            padding,
            sign: self.sign << padding,
            zero_sign: self.zero_sign << padding,
            magnitude: self.magnitude << padding,
            min_normal: self.min_normal << padding,
            max_finite: self.max_finite << padding,
            largest: self.largest << padding,
            nan: self.nan << padding,
            quiet: self.quiet << padding,
            ..self
        }
    }

    pub const fn has_infinity(&self) -> bool {
        matches!(self.specials, Specials::Ieee)
    }

    pub const fn has_nan(&self) -> bool {
        !matches!(self.specials, Specials::FiniteOnly)
    }

    pub const fn is_scale(&self) -> bool {
        matches!(self.specials, Specials::Scale)
    }

    /// The exponent of the smallest value.
    pub const fn least_exponent(&self) -> i32 {
        self.min_exponent - self.fraction_bits as i32
    }

    /// The position of the exponent field.
    #[inline(always)]
    pub const fn exponent_shift(&self) -> u32 {
        self.fraction_bits + self.padding
    }

    /// The pattern of a normal power of two.
    #[inline(always)]
    pub const fn power_of_two(&self, exponent: i32) -> u64 {
        ((exponent + self.bias) as u64) << self.exponent_shift()
    }

    #[inline(always)]
    pub fn magnitude_of<W: Bits>(&self, x: W) -> W {
        x & W::cut(self.magnitude)
    }

    #[inline(always)]
    pub fn sign_of<W: Bits>(&self, x: W) -> W {
        x & W::cut(self.sign)
    }

    #[inline(always)]
    pub fn is_negative<W: Bits>(&self, x: W) -> bool {
        self.sign_of(x) != W::ZERO
    }

    /// The sign bit, if the pattern of -0 is NaN.
    #[inline(always)]
    fn nan_sign(&self) -> u64 {
        self.sign ^ self.zero_sign
    }

    /// One comparison serves: with its magnitude complemented, -0 is the largest pattern.
    #[inline(always)]
    pub fn is_nan<W: Bits>(&self, x: W) -> bool {
        let (sign, flip) = (self.nan_sign(), self.magnitude.when(self.nan_sign() != 0));
        let largest = (sign | self.largest) - u64::from(sign != 0);
        W::cut(largest).is_below(x & W::cut(sign | self.magnitude) ^ W::cut(flip))
    }

    /// A lane whose top bit says whether x is a NaN, in a format that has an infinity.
    #[inline(always)]
    pub fn nan_in_top_bit<W: Bits>(&self, x: W) -> W {
        W::cut(self.largest).minus(self.magnitude_of(x))
    }

    #[inline(always)]
    pub fn is_signalling<W: Bits>(&self, x: W) -> bool {
        self.magnitude_of(x).minus(W::cut(self.largest + 1)) < W::cut(self.quiet.saturating_sub(1))
    }

    #[inline(always)]
    pub fn is_infinite<W: Bits>(&self, x: W) -> bool {
        self.magnitude_of(x) == W::cut(if self.has_infinity() { self.largest } else { !0 })
    }

    #[inline(always)]
    pub fn is_zero<W: Bits>(&self, x: W) -> bool {
        x & W::cut(self.nan_sign() | self.magnitude) | W::from(self.is_scale()) == W::ZERO
    }

    #[inline(always)]
    pub fn is_subnormal<W: Bits>(&self, x: W) -> bool {
        self.magnitude_of(x).minus(W::ONE) < W::cut(self.min_normal.saturating_sub(1))
    }

    /// The sign bit that this magnitude can have.
    #[inline(always)]
    fn sign_for<W: Bits>(&self, magnitude: W) -> W {
        let signs = [W::cut(self.zero_sign), W::cut(self.sign)];
        if magnitude == W::ZERO { signs[0] } else { signs[1] }
    }

    /// Gives a magnitude this sign, where it can have one.
    #[inline(always)]
    pub fn signed<W: Bits>(&self, negative: bool, magnitude: W) -> W {
        magnitude | self.sign_for(magnitude).when(negative)
    }

    /// Sets or clears the sign bit, where the pattern has one.
    #[inline(always)]
    pub fn with_sign<W: Bits>(&self, negative: bool, x: W) -> W {
        let sign = self.sign_for(self.magnitude_of(x));
        x & !sign | sign.when(negative)
    }

    /// Whether its magnitude is zero, or with `flush` counts as zero.
    #[inline(always)]
    pub fn vanishes<W: Bits>(&self, flush: bool, x: W) -> bool {
        self.magnitude_of(x).is_below(W::cut(if flush { self.min_normal } else { 1 }))
    }

    /// With `flush`, turns a subnormal into the zero of its sign.
    #[inline(always)]
    pub fn flush_if<W: Bits>(&self, flush: bool, x: W) -> W {
        // Were it a choice, the compiler would test `flush` in every lane.
        let flushed = W::cut(self.min_normal.saturating_sub(1) >> (63 * u32::from(!flush)));
        if self.magnitude_of(x).minus(W::ONE) < flushed { x & W::cut(self.zero_sign) } else { x }
    }

    /// A key that sorts numbers by value, with -0 just below +0.
    #[inline(always)]
    pub fn rank<W: Bits>(&self, x: W) -> W {
        let magnitude = self.magnitude_of(x);
        (magnitude ^ (!W::ZERO).when(self.is_negative(x))) ^ (W::ONE << (W::BITS - 1))
    }
}
