//! Units that only raise flags.

use super::{Inputs, Logic, Unit};
use crate::{
    Flags,
    format::{Bits, Layout},
};

/// The finite, nonzero arguments at which a function's true value is a floating-point number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExactAt {
    Nowhere,
    Integers,
    QuarterTurns,
    PowersOfTwo,
    /// Those powers of two whose result is one too.
    PowersToPowers,
}

/// Raises what IEEE 754 would for an elementary function of a, given that the result was b.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exceptions {
    pub layout: Layout,
    /// Whether a subnormal argument counts as zero.
    pub flush: bool,
    pub exact_at: ExactAt,
}

impl Unit for Exceptions {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.apply(inputs, flags)
    }
}

impl Exceptions {
    #[inline(always)]
    pub fn apply<W: Bits>(self, [a, b, ..]: Inputs<W>, flags: &mut Flags) -> W {
        let layout = &self.layout;
        let min_normal = W::cut(layout.min_normal);
        let (argument, result) = (layout.magnitude_of(a), layout.magnitude_of(b));
        let largest = W::cut(layout.largest);
        let (zero, infinite, nan) =
            (layout.vanishes(self.flush, a), result == largest, result > largest);
        let is_power = |x: W| x & x.min(min_normal).minus(W::ONE) == W::ZERO;
        let last_place = if self.exact_at == ExactAt::QuarterTurns { -2 } else { 0 };
        let places =
            (argument >> layout.fraction_bits).minus(W::cut((layout.bias + last_place) as u64));
        let fraction =
            min_normal.minus(W::ONE).shr_by(places.min(W::cut(layout.fraction_bits.into())));
        let is_multiple = (argument >= W::cut(layout.power_of_two(last_place)))
            & (argument & fraction == W::ZERO);
        let in_range = (result != W::ZERO) & !infinite;
        let exact = (self.exact_at == ExactAt::Integers) & is_multiple & in_range
            | (self.exact_at == ExactAt::QuarterTurns) & is_multiple
            | (self.exact_at == ExactAt::PowersOfTwo) & is_power(argument)
            | (self.exact_at == ExactAt::PowersToPowers)
                & is_power(argument)
                & is_power(result)
                & in_range;
        let inexact = !zero & (argument < largest) & !nan & !exact;
        flags.raise_if(nan & (argument < W::cut(layout.nan)), Flags::INVALID);
        flags.raise_if(zero & infinite, Flags::DIVIDE_BY_ZERO);
        flags.raise_if(inexact, Flags::INEXACT);
        flags.raise_if(inexact & infinite, Flags::OVERFLOW);
        // A unit may give zero for the sine of any angle, but only a tiny one has a tiny sine.
        let may_be_tiny = (self.exact_at != ExactAt::Nowhere) | (argument < min_normal);
        flags.raise_if(inexact & (result < min_normal) & may_be_tiny, Flags::UNDERFLOW);
        b
    }
}

/// Raises these flags where a is not zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Raise(pub Flags);

impl Logic for Raise {
    const RAISES: bool = true;

    #[inline(always)]
    fn apply<W: Bits>(self, [a, ..]: Inputs<W>, flags: &mut Flags) -> W {
        flags.raise_if(a != W::ZERO, self.0);
        a
    }
}
