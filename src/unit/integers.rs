//! Conversions to and from integers.

use super::{
    Inputs, Lanes, RANDOM, Unit,
    carrier::{integral, widened},
    direction::{Direction, by_sign},
    each,
    narrow::{narrow_all, narrow_inexact},
};
use crate::{
    Flags,
    Format::F32,
    Rounding,
    arith::{Integer, Log, Observer, Rounder, Rule},
    format::{Layout, Word},
};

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
        let (Self { from, flush, to, nan, rounding }, settings) = (*self, lanes.settings);
        let a = widened((from, flush), lanes.inputs[0], lanes.take_spare(), settings);
        integral(rounding, [a, lanes.inputs[RANDOM]], lanes.output, settings);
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
                let whole = significand.shr_by(top.minus(binade));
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

    /// Whether so many bits hold every lane's magnitude.
    fn all_fit<W: Word>(&self, lanes: &Lanes<W>, bits: u32) -> bool {
        let from = self.from;
        from.bits <= bits || lanes.greatest(move |[a, _]| from.split(a).1) >> bits == W::ZERO
    }

    /// By the host's instruction, which rounds to nearest: to f32 if `TO_F32`, or else to the carrier.
    fn nearest<W: Word, const TO_F32: bool>(&self, mut lanes: Lanes<W>) -> Flags {
        let (from, sign) = (self.from, if TO_F32 { F32.layout() } else { W::HOST }.sign);
        each!(lanes, |[a, ..]| {
            let (negative, magnitude) = from.split(a);
            let rounded =
                if TO_F32 { magnitude.unsigned_to_f32() } else { magnitude.unsigned_to_host() };
            rounded | W::cut(sign).when(negative)
        })
    }

    /// Rounds into the carrier as asked, or to odd if `rounding` is `None`.
    fn rounded<W: Word>(&self, rounding: Option<Rounding>, mut lanes: Lanes<W>) -> Flags {
        let (from, precision) = (self.from, W::HOST.fraction_bits + 1);
        let direction = Direction::new(rounding.unwrap_or(Rounding::TowardZero));
        let odd = W::from(rounding.is_none());
        lanes.each(
            #[inline(always)]
            move |[a, .., random], _, flags| {
                let (negative, magnitude) = from.split(a);
                let zeros = magnitude.leading_zeros();
                let dropped = magnitude.shl_by(zeros) << precision;
                let kept = (magnitude & !(!W::ZERO >> precision).shr_by(zeros)).unsigned_to_host();
                flags.raise_if(dropped != W::ZERO, Flags::INEXACT);
                let rounded = direction.round(negative, [kept, dropped], random);
                rounded | odd.when(dropped != W::ZERO) | W::cut(W::HOST.sign).when(negative)
            },
        )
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
        let (rounder, settings) = (self.rounder, lanes.settings);
        let (to, inputs) = (rounder.layout, lanes.inputs);
        let is_plain = rounder.rounding == Rounding::NearestEven && !settings.wants_flags;
        if to.format == F32 && (is_plain || self.all_fit(&lanes, to.fraction_bits + 1)) {
            return self.nearest::<W, true>(lanes);
        }
        let fits = |lanes: &Lanes<W>| self.all_fit(lanes, W::HOST.fraction_bits + 1);
        if to.format == W::HOST.format {
            let is_free = is_plain || fits(&lanes);
            return if is_free {
                self.nearest::<W, false>(lanes)
            } else {
                self.rounded(Some(rounder.rounding), lanes)
            };
        }
        let carried = lanes.take_spare();
        let (flags, has_nans) = if fits(&lanes) {
            self.nearest::<W, false>(settings.pass(&inputs, carried));
            narrow_all(&rounder, carried, &mut lanes)
        } else {
            self.rounded(None, settings.pass(&inputs, carried));
            narrow_inexact(self, &rounder, carried, &mut lanes)
        };
        if !has_nans {
            return flags;
        }
        flags
            | lanes.patch_nans(
                #[inline(always)]
                move |_, flags| {
                    *flags = Flags::INVALID;
                    W::cut(to.nan)
                },
            )
    }
}
