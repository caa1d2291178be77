//! Which NaN a result becomes: the part of IEEE 754 that each chip fills in differently.

use crate::{
    Flags, Format,
    format::{Layout, Word},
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
        flags: &mut Flags,
    ) -> W {
        let [first, second, third] = if self.prefer == Prefer::B { [b, c, a] } else { [a, b, c] };
        let rest = if from.is_nan(second) { second } else { third };
        let winner = if from.is_nan(first) { first } else { rest };
        let signalling = from.is_signalling(a) | from.is_signalling(b) | from.is_signalling(c);
        flags.raise_if(signalling | !from.is_nan(winner) | !to.has_nan(), Flags::INVALID);
        let survives = from.is_nan(winner) & (self.prefer != Prefer::Default);
        if survives { self.carry(from, to, winner) } else { W::cut(self.default) }
    }

    /// Keeps the sign and the leading bits of the payload.
    #[inline(always)]
    fn carry<W: Word>(&self, from: &Layout, to: &Layout, nan: W) -> W {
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
