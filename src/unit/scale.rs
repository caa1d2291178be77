//! Conversion with a power of two on the way, and the vector path that can round in every way.

use super::{Convert, Inputs, Lanes, RANDOM, Unit, carrier::widened, narrow::by_sign};
use crate::{
    Flags, Rounding,
    arith::{Log, Observer, Rounder, Value},
    format::{Layout, Word},
};

/// Exponents are kept this far above their values, so that they compare as unsigned lanes.
pub(super) const OFFSET: i32 = 1 << 14;

/// Converts a times 2^b, where b is an `i32`. Where c is not zero, the result is a NaN.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale(pub Convert);

impl Scale {
    fn define(&self, [a, b, c, random]: Inputs, observer: &mut impl Observer) -> u64 {
        let Self(unit) = self;
        let scaled = observer.read(&unit.from, unit.flush, a).times_power_of_two(b as i32);
        let result =
            unit.rounder.round(if c == 0 { scaled } else { Value::NAN }, random as u32, observer);
        result.unwrap_or_else(|| unit.nan(a, observer))
    }
}

impl Unit for Scale {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.define(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(inputs, log)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let (Self(unit), [a, b, c, random], settings) = (self, lanes.inputs, lanes.settings);
        let a = widened((unit.from, unit.flush), a, lanes.take_spare(), settings);
        let flags = scale_all(&unit.rounder, &mut settings.pass(&[a, b, c, random], lanes.output));
        if lanes.has_nans() { flags | unit.patch_nans(&mut lanes) } else { flags }
    }
}

/// As [`Scale`], from the carrier. A result that is NaN is left as one of the carrier.
pub(super) fn scale_all<W: Word>(rounder: &Rounder, lanes: &mut Lanes<W>) -> Flags {
    let (host, any) = (W::HOST, AnyRounder::new(rounder));
    lanes.each(
        #[inline(always)]
        move |inputs @ [x, scale, void, _], _, flags| {
            let magnitude = host.magnitude_of(x);
            let field = (magnitude >> host.fraction_bits).max(W::ONE);
            let significand = magnitude.minus(field.minus(W::ONE) << host.fraction_bits);
            let scale = (scale.into() as i32).clamp(-9999, 9999) + OFFSET - host.bias;
            let unit = field.plus(W::cut((scale as u32 - host.fraction_bits).into()));
            let (negative, mut raised) = (host.is_negative(x), Flags::NONE);
            let finite = any.round(negative, significand, unit, inputs[RANDOM], &mut raised);
            let infinite = magnitude == W::cut(host.largest);
            let overflow =
                if any.loses_infinity { Flags::OVERFLOW | Flags::INEXACT } else { Flags::NONE };
            let is_nan = host.is_nan(x) | (void != W::ZERO) | any.refuses(negative, magnitude);
            flags.raise_if(!is_nan, if infinite { overflow } else { raised });
            let result = any.to.signed(negative, if infinite { any.infinity } else { finite });
            if is_nan { W::cut(host.nan) } else { result }
        },
    )
}

/// A [`Rounder`] without branches. It takes twice the time of a [`super::Narrower`].
#[derive(Clone, Copy)]
pub(super) struct AnyRounder<W> {
    pub to: Layout,
    rounding: Rounding,
    flush: bool,
    judges_early: bool,
    /// By sign, what is added to the dropped bits, if that is always the same.
    increment: [W; 2],
    overflowed: [W; 2],
    infinity: W,
    loses_infinity: bool,
}

impl<W: Word> AnyRounder<W> {
    pub fn new(rounder: &Rounder) -> Self {
        let Rounder { layout: to, rounding, flush, judges_early, .. } = *rounder;
        let increment = |negative| match rounding {
            Rounding::NearestEven => !W::ZERO >> 1,
            Rounding::NearestAway => !(!W::ZERO >> 1),
            Rounding::Stochastic => W::ZERO,
            _ => (!W::ZERO).when(!rounding.truncates(negative)),
        };
        Self {
            to,
            rounding,
            flush,
            judges_early,
            increment: [false, true].map(increment),
            overflowed: [false, true].map(|negative| W::cut(rounder.overflowed(negative))),
            infinity: W::cut(rounder.infinity()),
            loses_infinity: !to.is_infinite(rounder.infinity()),
        }
    }

    /// A scale cannot be negative.
    #[inline(always)]
    pub fn refuses(&self, negative: bool, magnitude: W) -> bool {
        self.to.is_scale() & negative & (magnitude != W::ZERO)
    }

    /// The magnitude that `significand * 2^(unit - OFFSET)` rounds to.
    #[inline(always)]
    pub fn round(
        &self,
        negative: bool,
        significand: W,
        unit: W,
        random: W,
        flags: &mut Flags,
    ) -> W {
        let (to, width) = (&self.to, W::cut(W::BITS.into()));
        let (is_zero, zeros) = (significand == W::ZERO, significand.leading_zeros());
        let (normalised, exponent) = (significand.shl_by(zeros), unit.plus(width).minus(zeros));
        let lowest = W::cut((OFFSET + 1 + to.min_exponent) as u64);
        let (shortfall, binade) =
            (lowest.minus(exponent.min(lowest)), exponent.max(lowest).minus(lowest));

        let is_stochastic = self.rounding == Rounding::Stochastic;
        let increment =
            by_sign(negative, self.increment) | (random << (W::BITS - 32)).when(is_stochastic);
        let parity = W::from(self.rounding == Rounding::NearestEven);
        let rounded =
            |kept: W, dropped: W| kept.plus(W::from(dropped > !increment.plus(kept & parity)));

        let (precision, surplus) = (to.fraction_bits + 1, W::BITS - to.fraction_bits - 1);
        let count = shortfall.plus(W::cut(surplus.into()));
        let is_far = count > width;
        let beyond = normalised.shr_or_zero(count.minus(width)) | W::from(!is_stochastic);
        let dropped = if is_far { beyond } else { normalised.shl_by(width.minus(count)) };
        let binade = binade.min(W::cut((2 * to.bias + 2) as u64));
        let code =
            (binade << to.fraction_bits).plus(rounded(normalised.shr_or_zero(count), dropped));
        let is_scale = W::from(to.is_scale());
        let code = code.max(is_scale).minus(is_scale);

        let carries =
            rounded(normalised >> surplus, normalised << precision) >> precision != W::ZERO;
        let tiny = shortfall > W::from(carries & !self.judges_early);
        let (flushed, inexact) = (tiny & self.flush, is_far | (dropped != W::ZERO));
        let overflows = code > W::cut(to.max_finite >> to.padding);
        let mut raised = Flags::NONE;
        raised.raise_if(if flushed { !self.judges_early } else { inexact }, Flags::INEXACT);
        raised.raise_if(tiny & (inexact | flushed), Flags::UNDERFLOW);
        raised.raise_if(overflows, Flags::OVERFLOW | Flags::INEXACT);
        flags.raise_if(!is_zero, raised);
        flags.raise_if(is_zero & to.is_scale(), Flags::UNDERFLOW | Flags::INEXACT);
        let magnitude =
            if overflows { by_sign(negative, self.overflowed) } else { code << to.padding };
        magnitude.when(!flushed & !is_zero)
    }
}
