//! Which NaN a result becomes: the part of IEEE 754 that each chip fills in differently.

use crate::{
    Flags, Float, Format,
    arith::{Event, Observer},
    format::{Bits, Layout, Word},
};

/// Whose NaN survives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prefer {
    /// No operand's: every NaN result is the default one.
    Default,
    /// The first of a, b, c. In an fma, 0 x inf gives the default NaN before c is looked at.
    A,
    /// The first of b, c, a.
    B,
    /// x86's: the first of a, b, c. In an fma, 0 x inf is not invalid if c is a quiet NaN.
    InOrder,
    /// Arm's: the first of c, a, b, and a signalling one before any quiet one. In an fma, 0 x inf
    /// gives the default NaN unless c signals.
    Signalling,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Nans {
    /// The result of an invalid operation.
    pub default: u64,
    pub prefer: Prefer,
    /// Whether a signalling NaN that survives is made quiet.
    pub quiet: bool,
}

impl Nans {
    pub const fn always(default: u64) -> Self {
        Self { default, prefer: Prefer::Default, quiet: true }
    }

    /// What IEEE 754 recommends. A format without NaN gives its largest value.
    pub fn propagating(format: Format) -> Self {
        let layout = format.layout();
        if layout.has_nan() {
            Self { default: layout.nan, prefer: Prefer::A, quiet: true }
        } else {
            Self::always(layout.max_finite)
        }
    }

    /// The result of an operation that has no numeric one.
    #[inline(always)]
    pub fn choose<W: Word>(
        &self,
        from: &Layout,
        to: &Layout,
        [a, b, c]: [W; 3],
        observer: &mut (impl Observer + ?Sized),
    ) -> W {
        let [first, second, third] = match self.prefer {
            Prefer::B => [b, c, a],
            Prefer::Signalling => [c, a, b],
            _ => [a, b, c],
        };
        let signalling = from.is_signalling(a) | from.is_signalling(b) | from.is_signalling(c);
        let quiet_counts = !signalling | (self.prefer != Prefer::Signalling);
        let counts = |x: W| if quiet_counts { from.is_nan(x) } else { from.is_signalling(x) };
        let rest = if counts(second) { second } else { third };
        let winner = if counts(first) { first } else { rest };
        observer.raise_if(signalling | !from.is_nan(winner) | !to.has_nan(), Flags::INVALID);
        let survives = from.is_nan(winner) & (self.prefer != Prefer::Default);
        let operand = from.is_nan(winner).then_some(Float::new(from.format, winner.into()));
        observer.sees(Event::Nan(operand, survives));
        if survives { self.carry(from, to, winner) } else { W::cut(self.default) }
    }

    /// What [`Self::choose`] gives, within one format, once this NaN has won.
    #[inline(always)]
    pub fn pass_on<W: Bits>(&self, layout: &Layout, nan: W) -> W {
        let survives = self.prefer != Prefer::Default;
        let kept = (layout.sign | layout.magnitude).when(survives);
        let set = if survives { layout.quiet.when(self.quiet) } else { self.default };
        nan & W::cut(kept) | W::cut(set)
    }

    /// Keeps the sign and the leading bits of the payload.
    #[inline(always)]
    fn carry<W: Word>(&self, from: &Layout, to: &Layout, nan: W) -> W {
        if from.format == to.format {
            return self.pass_on(to, nan);
        }
        let fraction = from.magnitude_of(nan) & W::cut((!from.largest).when(from.has_infinity()));
        let aligned = fraction << (W::BITS - from.exponent_shift()).min(W::BITS - 1);
        let payload = aligned >> (W::BITS - to.exponent_shift()).min(W::BITS - 1);
        let payload = to.magnitude_of(payload).when(to.has_infinity());
        // With no payload left, a signalling NaN would be infinity.
        let signals = !self.quiet & (payload != W::ZERO);
        W::cut(to.sign).when(from.is_negative(nan))
            | W::cut(to.nan) ^ W::cut(to.quiet).when(signals)
            | payload
    }
}
