//! The one place where a value is rounded into a format.

use std::fmt;

use super::{Event, Flags, Kind, Observer, Rounded, Rule, Value, value::shift_right_sticky};
use crate::format::{Bits, Format, Layout};

/// Which neighbour an inexact value becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// The nearer one; on a tie, the one whose significand is even.
    #[default]
    NearestEven,
    /// The nearer one; on a tie, the one further from zero.
    NearestAway,
    /// The one nearer to zero.
    TowardZero,
    /// The one toward +infinity.
    Up,
    /// The one toward -infinity.
    Down,
    /// The one further from zero if the dropped fraction, plus 32 random bits read as a fraction,
    /// reaches one.
    Stochastic,
}

/// What a result beyond the largest finite value becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Overflow {
    /// Infinity, or the largest value when rounding points back toward zero. A format without
    /// infinity gives NaN in its place, and one without either gives its largest value.
    #[default]
    Ieee,
    /// The largest value. An exact infinity is treated as under `Ieee`.
    Saturate,
    /// The largest value, even for an exact infinity.
    SaturateInfinity,
}

impl Rounding {
    /// Whether to step away from zero, given the kept bits and the dropped ones as a fraction.
    #[inline(always)]
    pub(crate) fn steps_away(self, negative: bool, kept: u64, dropped: u64, random: u32) -> bool {
        const HALF: u64 = 1 << 63;
        if self == Self::NearestEven {
            return dropped > HALF - (kept & 1);
        }
        let increment = match self {
            Self::NearestEven | Self::NearestAway => HALF,
            Self::TowardZero => 0,
            Self::Up => u64::from(!negative).wrapping_neg(),
            Self::Down => u64::from(negative).wrapping_neg(),
            Self::Stochastic => u64::from(random) << 32,
        };
        dropped.overflowing_add(increment).1
    }

    /// Whether a value of this sign never moves away from zero.
    pub(crate) fn truncates(self, negative: bool) -> bool {
        !self.steps_away(negative, 0, u64::MAX, u32::MAX)
    }
}

/// A destination format, with the choices that rounding into it involves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounder {
    pub layout: Layout,
    pub rounding: Rounding,
    /// Whether a tiny result becomes zero.
    pub flush: bool,
    /// Arm's way. With it, flushing a result is not inexact either.
    pub tininess_before_rounding: bool,
    pub overflow: Overflow,
}

impl Rounder {
    pub const fn new(format: Format, rounding: Rounding) -> Self {
        let (layout, overflow) = (*format.layout(), Overflow::Ieee);
        Self { layout, rounding, flush: false, tininess_before_rounding: false, overflow }
    }

    /// How many leading bits of a value decide its rounding.
    #[inline(always)]
    pub fn digits(&self) -> u32 {
        self.layout.fraction_bits + if self.rounding == Rounding::Stochastic { 33 } else { 2 }
    }

    /// The bits of `value`, or nothing if it is not a number of this format.
    #[inline(always)]
    pub fn round(
        &self,
        value: Value,
        random: u32,
        observer: &mut (impl Observer + ?Sized),
    ) -> Option<u64> {
        self.round_as(&self.layout, value, random, observer)
    }

    /// As [`Self::round`], for a caller that has this rounder's layout as a constant.
    #[inline(always)]
    pub fn round_as(
        &self,
        layout: &Layout,
        value: Value,
        random: u32,
        observer: &mut (impl Observer + ?Sized),
    ) -> Option<u64> {
        if value.kind != Kind::Finite || value.exponent <= layout.min_exponent {
            let Value { kind, negative, exponent, significand } = value;
            return self.round_special_or_small(
                (kind, negative),
                exponent,
                significand,
                random,
                observer,
            );
        }
        if value.negative && layout.is_scale() {
            return None;
        }
        let (magnitude, inexact) = self.round_magnitude(layout, value, 0, random, observer);
        observer.raise_if(inexact, Flags::INEXACT);
        let sign = layout.sign * u64::from(value.negative);
        if magnitude > layout.max_finite {
            return Some(sign | self.report_overflow(self.overflowed(value.negative), observer));
        }
        Some(sign | magnitude)
    }

    /// The value comes in pieces, so that the common path never has to put it in memory.
    #[cold]
    fn round_special_or_small(
        &self,
        (kind, negative): (Kind, bool),
        exponent: i32,
        significand: u128,
        random: u32,
        observer: &mut (impl Observer + ?Sized),
    ) -> Option<u64> {
        let value = Value { kind, negative, exponent, significand };
        let layout = &self.layout;
        let magnitude = match value.kind {
            Kind::Nan => return None,
            Kind::Zero => {
                observer.raise_if(layout.is_scale(), Flags::UNDERFLOW | Flags::INEXACT);
                0
            }
            _ if value.negative && layout.is_scale() => return None,
            Kind::Infinite if layout.is_infinite(self.infinity()) => layout.largest,
            Kind::Infinite => self.report_overflow(self.infinity(), observer),
            Kind::Finite => self.round_small(value, random, observer),
        };
        let sign = if magnitude == 0 { layout.zero_sign } else { layout.sign };
        Some(sign.when(value.negative) | magnitude)
    }

    fn round_small(
        &self,
        value: Value,
        random: u32,
        observer: &mut (impl Observer + ?Sized),
    ) -> u64 {
        let exponent = self.layout.min_exponent;
        let shortfall = exponent.abs_diff(value.exponent);
        // Tininess is judged after rounding to full precision, as if the exponent were unbounded.
        let carries = || {
            let (raised, unobserved) = (Value { exponent, ..value }, &mut Flags::default());
            self.round_magnitude(&self.layout, raised, 0, random, unobserved).0
                == self.layout.power_of_two(exponent + 1)
        };
        let tiny = shortfall > 1 || shortfall == 1 && (self.tininess_before_rounding || !carries());
        let (magnitude, inexact) =
            self.round_magnitude(&self.layout, value, shortfall, random, observer);
        let flushed = tiny && self.flush;
        observer.decided_if(
            flushed,
            Rule::Flush,
            "The result is below the smallest normal value, so it becomes zero.",
        );
        observer.raise_if(
            if flushed { !self.tininess_before_rounding } else { inexact },
            Flags::INEXACT,
        );
        observer.raise_if(tiny && (inexact || flushed), Flags::UNDERFLOW);
        magnitude.when(!flushed)
    }

    /// `shortfall` is how far the value's exponent lies below the format's least. Adding the
    /// significand to the exponent field lets a carry step into the next binade.
    #[inline(always)]
    fn round_magnitude(
        &self,
        layout: &Layout,
        value: Value,
        shortfall: u32,
        random: u32,
        observer: &mut (impl Observer + ?Sized),
    ) -> (u64, bool) {
        let exponent = value.exponent + shortfall as i32;
        let significand = shift_right_sticky(value.significand, shortfall);
        let (high, low) = ((significand >> 64) as u64, significand as u64);
        let precision = layout.fraction_bits + 1;
        let kept = high >> (64 - precision);
        let dropped =
            high << precision | low >> (64 - precision) | u64::from(low << precision != 0);
        let (negative, rounding) = (value.negative, self.rounding);
        let away = rounding.steps_away(negative, kept, dropped, random);
        let last_place = exponent - layout.fraction_bits as i32;
        observer.sees(Event::Rounded(Rounded { value, kept, dropped, last_place, rounding, away }));
        let binade = (exponent - layout.min_exponent).min(2 * layout.bias + 2) as u64;
        let code = (binade << layout.fraction_bits) + kept + u64::from(away);
        // A scale has no subnormals, so its patterns begin at the smallest power of two.
        (code.saturating_sub(layout.is_scale().into()) << layout.padding, dropped != 0)
    }

    #[inline(always)]
    fn report_overflow(&self, magnitude: u64, observer: &mut (impl Observer + ?Sized)) -> u64 {
        observer.raise_if(true, Flags::OVERFLOW | Flags::INEXACT);
        let (rule, text) = if magnitude == self.layout.max_finite {
            (Rule::Saturation, "The value is beyond the format, and stops at its largest.")
        } else if self.layout.has_infinity() {
            (Rule::Overflow, "The value is beyond the format, and becomes infinity.")
        } else {
            (Rule::Overflow, "The value is beyond the format, which has only NaN for that.")
        };
        observer.sees(Event::Decided(rule, text));
        magnitude
    }

    /// The magnitude that a finite value beyond the format becomes.
    pub fn overflowed(&self, negative: bool) -> u64 {
        let stops = self.overflow != Overflow::Ieee || self.rounding.truncates(negative);
        if stops { self.layout.max_finite } else { self.infinity() }
    }

    /// The magnitude that an exact infinity becomes.
    pub fn infinity(&self) -> u64 {
        let stops = self.overflow == Overflow::SaturateInfinity || !self.layout.has_nan();
        // The next pattern is infinity where there is one, and otherwise NaN.
        self.layout.max_finite + (u64::from(!stops) << self.layout.padding)
    }
}

impl std::str::FromStr for Rounding {
    type Err = crate::Error;

    fn from_str(name: &str) -> crate::Result<Self> {
        let all = [
            Self::NearestEven,
            Self::NearestAway,
            Self::TowardZero,
            Self::Up,
            Self::Down,
            Self::Stochastic,
        ];
        let found =
            all.into_iter().find(|rounding| rounding.to_string().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            crate::Error::unknown("rounding", name, all.map(|rounding| rounding.to_string()))
        })
    }
}

impl fmt::Display for Rounding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NearestEven => "nearest-even",
            Self::NearestAway => "nearest-away",
            Self::TowardZero => "toward-zero",
            Self::Up => "up",
            Self::Down => "down",
            Self::Stochastic => "stochastic",
        })
    }
}

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ieee => "ieee",
            Self::Saturate => "saturate",
            Self::SaturateInfinity => "satfinite",
        })
    }
}
