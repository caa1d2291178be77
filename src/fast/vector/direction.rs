//! A rounding, without branches.

use crate::{Rounding, format::Word};

/// [`Rounding::steps_away`] as masks, so that one loop serves every rounding. Fractions fill a lane.
#[derive(Clone, Copy)]
pub(in crate::fast) struct Direction<W> {
    /// By sign, what is added to the dropped fraction.
    increments: [W; 2],
    parity: W,
    random: W,
}

impl<W: Word> Direction<W> {
    pub fn new(rounding: Rounding) -> Self {
        let all = !W::ZERO;
        let increment = |negative| match rounding {
            Rounding::NearestEven => all >> 1,
            Rounding::NearestAway => !(all >> 1),
            Rounding::Stochastic => W::ZERO,
            _ => all.when(!rounding.truncates(negative)),
        };
        Self {
            increments: [false, true].map(increment),
            parity: W::from(rounding == Rounding::NearestEven),
            random: all.when(rounding == Rounding::Stochastic),
        }
    }

    /// Rounding to nearest even as constants.
    #[inline(always)]
    pub fn nearest_even() -> Self {
        Self { increments: [!W::ZERO >> 1; 2], parity: W::ONE, random: W::ZERO }
    }

    /// Stochastic rounding as constants, for a loop of its own.
    #[inline(always)]
    pub fn stochastic() -> Self {
        Self { increments: [W::ZERO; 2], parity: W::ZERO, random: !W::ZERO }
    }

    /// The result steps away from zero if this and the dropped fraction reach one.
    #[inline(always)]
    pub fn increment(&self, negative: bool, kept: W, random: W) -> W {
        let fixed = by_sign(negative, self.increments).plus(kept & self.parity);
        fixed | random << (W::BITS - 32) & self.random
    }

    /// `kept`, or the pattern after it.
    #[inline(always)]
    pub fn round(&self, negative: bool, [kept, dropped]: [W; 2], random: W) -> W {
        kept.plus(W::from(dropped > !self.increment(negative, kept, random)))
    }

    /// Whether an error of `margin` in the dropped fraction could change the result.
    #[inline(always)]
    pub fn is_close(&self, negative: bool, [kept, dropped]: [W; 2], random: W, margin: W) -> bool {
        dropped.plus(self.increment(negative, kept, random)).plus(margin) <= margin << 1
    }
}

/// The magnitude of a host float, cut `count` bits above its last: what is kept, and the
/// leading bits of what is dropped.
#[inline(always)]
pub(in crate::fast) fn cut_at<W: Word>(count: W, magnitude: W) -> [W; 2] {
    let width = W::cut(W::BITS.into());
    let dropped = magnitude.shl_by(width.minus(count)) | magnitude.shr_by(count.minus(width));
    [magnitude.shr_by(count), dropped]
}

#[inline(always)]
pub(crate) fn by_sign<W: Word>(negative: bool, [if_positive, if_negative]: [W; 2]) -> W {
    std::hint::select_unpredictable(negative, if_negative, if_positive)
}
