//! Conversions between formats, and to and from integers.

use super::{
    Inputs, Lanes, Nans, RANDOM, Settings, Unit,
    carrier::{self, Direction, Narrower, by_sign, widen},
};
use crate::{
    Flags, Rounding,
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
    pub fn define(&self, inputs: Inputs, observer: &mut (impl Observer + ?Sized)) -> u64 {
        let (a, random) = (observer.read(&self.from, self.flush, inputs[0]), inputs[RANDOM] as u32);
        let exact =
            if self.integral { a.integral(self.rounder.rounding, random, observer) } else { a };
        self.rounder.round(exact, random, observer).unwrap_or_else(|| self.nan(inputs[0], observer))
    }

    #[inline(always)]
    fn nan<W: Word>(&self, a: W, observer: &mut (impl Observer + ?Sized)) -> W {
        self.nans.choose(&self.from, &self.rounder.layout, [a, W::ZERO, W::ZERO], observer)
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
        let narrower = Narrower::new(&self.rounder).filter(|_| carrier::holds::<W>(&self.from));
        let Some(narrower) = narrower else { return lanes.by_definition(self) };
        let unit @ Self { from, flush, .. } = *self;
        macro_rules! each {
            (|$a:ident| $exact:expr) => {
                lanes.each(
                    #[inline(always)]
                    move |[$a, ..], _, flags| narrower.narrow($exact, flags),
                )
            };
        }
        let flags = if self.integral {
            each!(|a| narrower.direction.integral(widen(&from, flush, a)))
        } else if from.format == W::HOST.format && !lanes.settings.wants_flags && narrower.can_add()
        {
            // The carrier's subnormals round to zero here, so flushing them changes nothing.
            lanes.each(
                #[inline(always)]
                move |[a, ..], _, _| narrower.narrow_by_adding(a),
            )
        } else if from.format == W::HOST.format {
            each!(|a| W::HOST.flush_if(flush, a))
        } else {
            each!(|a| widen(&from, flush, a))
        };
        flags
            | lanes.patch_nans(
                #[inline(always)]
                move |[a, ..], flags| unit.nan(a, flags),
            )
    }

    fn needs_wide_lanes(&self, _: Settings) -> bool {
        self.from.bits.max(self.rounder.layout.bits) > 32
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
        if !carrier::holds::<W>(&self.from) || self.rounding == Rounding::Stochastic {
            return lanes.by_definition(self);
        }
        let Self { from, flush, to, nan, .. } = *self;
        let direction = Direction::new(self.rounding);
        let limits = [false, true].map(|negative| W::cut(to.limit(negative)));
        lanes.each(
            #[inline(always)]
            move |[a, ..], _, flags| {
                let host = W::HOST;
                let a = widen(&from, flush, a);
                let rounded = direction.integral(a);
                let (negative, magnitude) = (host.is_negative(a), host.magnitude_of(rounded));
                let top = W::cut(host.bias as u64 + u64::from(W::BITS - 1));
                let binade = magnitude >> host.fraction_bits;
                let significand =
                    magnitude << (W::BITS - 1 - host.fraction_bits) | W::cut(host.sign);
                let whole = significand.shr_by(top.minus(binade)).when(magnitude != W::ZERO);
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
        let Some(narrower) = Narrower::new(&self.rounder) else { return lanes.by_definition(self) };
        let (sign, mask) = (W::cut(self.from.sign()), W::cut(self.from.mask()));
        lanes.each(
            #[inline(always)]
            move |[a, ..], _, flags| {
                let to = &narrower.to;
                let negative = a & sign != W::ZERO;
                let magnitude = by_sign(negative, [a, W::ZERO.minus(a)]) & mask;
                let zeros = magnitude.leading_zeros();
                let normalised = magnitude.shl_by(zeros);
                // One bit of headroom takes the carry of rounding.
                let significand = normalised >> 1 | normalised & W::ONE;
                let count = W::cut((W::BITS - 2 - to.fraction_bits).into());
                let (kept, inexact) = narrower.direction.shift(negative, significand, count);
                flags.raise_if(inexact, Flags::INEXACT);
                let binade = W::cut((W::BITS as i32 - 1 - to.min_exponent) as u64).minus(zeros);
                let code = (binade << to.fraction_bits).plus(kept).when(magnitude != W::ZERO);
                narrower.signed(negative, narrower.bound(negative, code, flags))
            },
        )
    }
}
