//! Conversions between formats, and to and from integers.

use super::{
    Inputs, Lanes, Nans, RANDOM, Unit,
    carrier::{integral, widen_all, widened},
    lanes::each,
    narrow::{Narrower, by_sign, narrow_all},
    scale::{AnyRounder, OFFSET},
};
use crate::{
    Flags, Overflow, Rounding,
    arith::{Integer, Log, Observer, Rounder, Rule},
    format::{Layout, Word},
};

/// From one format to another, or to an integral value of the same one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convert {
    pub from: Layout,
    /// Whether a subnormal operand counts as zero.
    pub flush: bool,
    /// Whether to round to an integral value. As in IEEE 754, that is never inexact.
    pub integral: bool,
    pub rounder: Rounder,
    pub nans: Nans,
}

impl Convert {
    fn define(&self, inputs: Inputs, observer: &mut impl Observer) -> u64 {
        let (a, random) = (observer.read(&self.from, self.flush, inputs[0]), inputs[RANDOM] as u32);
        let exact =
            if self.integral { a.integral(self.rounder.rounding, random, observer) } else { a };
        self.rounder.round(exact, random, observer).unwrap_or_else(|| self.nan(inputs[0], observer))
    }

    #[inline(always)]
    pub(super) fn nan<W: Word>(&self, a: W, observer: &mut (impl Observer + ?Sized)) -> W {
        self.nans.choose(&self.from, &self.rounder.layout, [a, W::ZERO, W::ZERO], observer)
    }

    /// Gives the flags, and whether any NaN of the carrier is left.
    fn in_carrier<W: Word>(&self, lanes: &mut Lanes<W>) -> (Flags, bool) {
        let (source, mut rounder, settings) =
            ((self.from, self.flush), self.rounder, lanes.settings);
        let ([a, .., random], to) = (lanes.inputs, rounder.layout);
        let ends_in_carrier =
            to.format == W::HOST.format && rounder.overflow != Overflow::SaturateInfinity;
        if ends_in_carrier && !self.integral && !rounder.flush {
            widen_all(source, a, lanes.output, settings);
            return (Flags::NONE, lanes.has_nans());
        }
        let mut exact = widened(source, a, lanes.take_spare(), settings);
        if self.integral && ends_in_carrier {
            integral(rounder.rounding, exact, lanes.output, settings);
            return (Flags::NONE, lanes.has_nans());
        } else if self.integral {
            let whole = lanes.take_spare();
            integral(rounder.rounding, exact, whole, settings);
            exact = whole;
            // Where the largest value is whole, nothing is left to round, so the cheapest will do.
            if to.bias >= to.fraction_bits as i32 && !to.is_scale() {
                rounder.rounding = Rounding::NearestEven;
            }
        }
        narrow_all(&rounder, [exact, random], lanes.output, settings)
    }

    pub(super) fn patch_nans<W: Word>(self, lanes: &mut Lanes<W>) -> Flags {
        if self.nans.patch_if_default(lanes) {
            return Flags::NONE;
        }
        lanes.patch_nans(
            #[inline(always)]
            move |[a, ..], flags| self.nan(a, flags),
        )
    }
}

impl Unit for Convert {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.define(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(inputs, log)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        if self.integral && self.rounder.rounding == Rounding::Stochastic {
            return lanes.by_definition(self);
        }
        let (flags, has_nans) = self.in_carrier(&mut lanes);
        if has_nans { flags | self.patch_nans(&mut lanes) } else { flags }
    }
}

/// From a format to an integer, saturating.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ToInteger {
    pub from: Layout,
    /// Whether a subnormal operand counts as zero.
    pub flush: bool,
    pub to: Integer,
    pub rounding: Rounding,
    /// What a NaN becomes.
    pub nan: u64,
}

impl ToInteger {
    fn define(&self, inputs: Inputs, observer: &mut impl Observer) -> u64 {
        let a = observer.read(&self.from, self.flush, inputs[0]);
        let result = self.to.round(a, self.rounding, inputs[RANDOM] as u32, observer);
        observer.raise_if(result.is_none(), Flags::INVALID);
        let text = "A NaN has no integer value, so the chip gives a fixed one.";
        observer.decided_if(result.is_none(), Rule::Nan, text);
        result.unwrap_or(self.nan)
    }
}

impl Unit for ToInteger {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.define(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(inputs, log)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        if self.rounding == Rounding::Stochastic {
            return lanes.by_definition(self);
        }
        let (Self { from, flush, to, nan, rounding }, settings) = (*self, lanes.settings);
        let a = widened((from, flush), lanes.inputs[0], lanes.take_spare(), settings);
        integral(rounding, a, lanes.output, settings);
        let limits = [false, true].map(|negative| W::cut(to.limit(negative)));
        settings.pass(&[a], lanes.output).each(
            #[inline(always)]
            move |[a, ..], rounded, flags| {
                let host = W::HOST;
                let (negative, magnitude) = (host.is_negative(a), host.magnitude_of(rounded));
                let top = W::cut(host.bias as u64 + u64::from(W::BITS - 1));
                let binade = magnitude >> host.fraction_bits;
                let significand =
                    magnitude << (W::BITS - 1 - host.fraction_bits) | W::cut(host.sign);
                let whole = significand.shr_or_zero(top.minus(binade));
                let limit = by_sign(negative, limits);
                let saturates = (binade > top) | (whole > limit);
                flags.raise_if(saturates, Flags::INVALID);
                flags.raise_if(!saturates & (rounded != a), Flags::INEXACT);
                let whole = if saturates { limit } else { whole };
                let signed = by_sign(negative, [whole, W::ZERO.minus(whole)]) & W::cut(to.mask());
                if host.is_nan(a) { W::cut(nan) } else { signed }
            },
        )
    }
}

/// From an integer to a format.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FromInteger {
    pub from: Integer,
    pub rounder: Rounder,
}

impl FromInteger {
    fn define(&self, inputs: Inputs, observer: &mut impl Observer) -> u64 {
        // Only a scale has no result for an integer: a negative one.
        let result =
            self.rounder.round(self.from.decode(inputs[0]), inputs[RANDOM] as u32, observer);
        observer.raise_if(result.is_none(), Flags::INVALID);
        result.unwrap_or(self.rounder.layout.nan)
    }
}

impl Unit for FromInteger {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.define(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(inputs, log)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let Self { from, rounder } = *self;
        let is_exact = from.bits <= W::HOST.fraction_bits;
        let is_plain = rounder.rounding == Rounding::NearestEven && !lanes.settings.wants_flags;
        if rounder.layout.format == W::HOST.format && (is_exact || is_plain) {
            return each!(lanes, |[a, ..]| {
                let (negative, magnitude) = from.split(a);
                magnitude.unsigned_to_host() | W::cut(W::HOST.sign).when(negative)
            });
        }
        let Some(narrower) = Narrower::new(&rounder) else {
            let any = AnyRounder::new(&rounder);
            return lanes.each(
                #[inline(always)]
                move |[a, .., random], _, flags| {
                    let ((negative, magnitude), mut raised) = (from.split(a), Flags::NONE);
                    let unit = W::cut(OFFSET as u64);
                    let rounded = any.round(negative, magnitude, unit, random, &mut raised);
                    let is_nan = any.refuses(negative, magnitude);
                    *flags = if is_nan { Flags::INVALID } else { raised };
                    if is_nan { W::cut(any.to.nan) } else { any.to.signed(negative, rounded) }
                },
            );
        };
        lanes.each(
            #[inline(always)]
            move |[a, ..], _, flags| {
                let to = &narrower.to;
                let (negative, magnitude) = from.split(a);
                let zeros = magnitude.leading_zeros();
                let normalised = magnitude.shl_by(zeros);
                // One bit of headroom takes the carry of rounding.
                let significand = normalised >> 1 | normalised & W::ONE;
                let count = W::cut((W::BITS - 2 - to.fraction_bits).into());
                let (kept, inexact) = narrower.direction.shift(negative, significand, count);
                flags.raise_if(inexact, Flags::INEXACT);
                let binade = W::cut((W::BITS as i32 - 1 - to.min_exponent) as u64).minus(zeros);
                let code = (binade << to.fraction_bits).plus(kept).when(magnitude != W::ZERO);
                to.signed(negative, narrower.bound(negative, code, flags))
            },
        )
    }
}
