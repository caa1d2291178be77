//! The ways to round one host float into a format. Unless it is ruled out, a
//! NaN stays as it is.

use super::direction::{Direction, by_sign, cut_at};
use crate::{
    Flags, Overflow,
    arith::Rounder,
    format::{Layout, Word},
};

/// Whether every value of the host float that is not flushed is its own result.
pub(in crate::fast) fn keeps_host_float<W: Word>(rounder: &Rounder) -> bool {
    rounder.layout.format == W::HOST.format && rounder.overflow != Overflow::SaturateInfinity
}

/// What a loop knows of all its lanes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Case {
    /// Any rounding but the stochastic one.
    Deterministic,
    Stochastic,
    /// Stochastic, where [`Narrower::is_simple`] and no lane is a NaN.
    SimpleStochastic,
    /// Any rounding, into a format that is subnormal just where the host float is.
    SameRange,
}

/// A [`Rounder`] whose source is the host float. Only [`Self::flushed`] flushes.
#[derive(Clone, Copy)]
pub(crate) struct Narrower<W> {
    to: Layout,
    direction: Direction<W>,
    tininess_before_rounding: bool,
    /// The format's smallest normal value.
    smallest: W,
    /// The bits that rounding to full precision would drop from a value just below that.
    dropped_below: u32,
    overflowed: [W; 2],
    infinity: W,
}

impl<W: Word> Narrower<W> {
    pub fn new(rounder: &Rounder) -> Self {
        let (host, to) = (W::HOST, rounder.layout);
        // Where the host float is subnormal too, it has fewer bits to drop.
        let missing = (host.min_exponent + 1 - to.min_exponent).max(0) as u32;
        let surplus = (host.fraction_bits - to.fraction_bits).saturating_sub(missing);
        let smallest =
            if missing > 1 { host.min_normal / 2 } else { host.power_of_two(to.min_exponent) };
        Self {
            to,
            direction: Direction::new(rounder.rounding),
            tininess_before_rounding: rounder.tininess_before_rounding,
            smallest: W::cut(smallest),
            dropped_below: if rounder.tininess_before_rounding { 0 } else { surplus },
            overflowed: [false, true].map(|negative| W::cut(rounder.overflowed(negative))),
            infinity: W::cut(rounder.infinity()),
        }
    }

    /// The general rounder. Each loop passes a constant `case`, so the other cases are compiled away.
    #[inline(always)]
    pub fn narrow(&self, case: Case, x: W, random: W, flags: &mut Flags) -> W {
        let (width, (rebiased, count)) = (W::cut(W::BITS.into()), self.align(x));
        let (mut this, surplus) = (*self, W::HOST.fraction_bits - self.to.fraction_bits);
        let (parts, inexact) = if case == Case::SameRange {
            let magnitude = W::HOST.magnitude_of(x);
            let dropped = magnitude << 1 << (W::BITS - 1 - surplus);
            ([magnitude >> surplus, dropped], dropped != W::ZERO)
        } else if case != Case::Deterministic {
            this.direction = Direction::stochastic();
            let parts = cut_at(count, rebiased);
            (parts, parts[0].shl_by(count) != rebiased)
        } else {
            let count = count.min(width.minus(W::ONE));
            let dropped = rebiased.shl_by(width.minus(count));
            ([rebiased.shr_by(count), dropped], dropped != W::ZERO)
        };
        if case == Case::SimpleStochastic {
            return this.signed(x, this.direction.round(false, parts, random));
        }
        this.finish(x, parts, inexact, random, flags)
    }

    /// Whether an error of one unit in the last place of x could change a stochastic rounding. What
    /// falls on a value of the format must be exact.
    #[inline(always)]
    pub fn is_close(&self, x: W, random: W) -> bool {
        let (this, (rebiased, count)) =
            (Self { direction: Direction::stochastic(), ..*self }, self.align(x));
        let margin = W::cut(2 << (W::BITS - W::HOST.fraction_bits + self.to.fraction_bits));
        let from_tiny = W::HOST.magnitude_of(x).minus(this.not_tiny(false, random));
        let parts = cut_at(count, rebiased);
        let is_close = this.direction.is_close(false, parts, random, margin);
        (parts[1] != W::ZERO) & (is_close | (from_tiny.plus(W::ONE) <= W::cut(2)))
    }

    /// A scale has no sign and no subnormals, and its one significand is odd.
    #[inline(always)]
    pub fn narrow_to_scale(&self, x: W, random: W, flags: &mut Flags) -> W {
        let host = W::HOST;
        let x = if x > W::cut(host.sign) { x | W::cut(host.nan) } else { host.magnitude_of(x) };
        let above = x.max(self.smallest).minus(self.smallest);
        // The lowest binade is subnormal in f32.
        let rebiased = if W::BITS == 32 { x.min(above << 1) } else { above };
        let dropped = rebiased << (W::BITS - host.fraction_bits);
        let away = self.direction.round(false, [W::ONE, dropped], random).minus(W::ONE);
        let parts = [(rebiased >> host.fraction_bits).plus(away), W::ZERO];
        self.finish(x, parts, (dropped != W::ZERO) | (x < self.smallest), random, flags)
    }

    /// To f32, without flags or ties away. The host gives the nearest, which is at most a step off.
    #[inline(always)]
    pub fn narrow_by_host(&self, x: W) -> W {
        let host = W::HOST;
        let (negative, magnitude) = (host.is_negative(x), host.magnitude_of(x));
        let increments = [false, true].map(|sign| self.direction.increment(sign, W::ZERO, W::ZERO));
        let [up, down] =
            [!W::ZERO, W::ZERO].map(|end| increments.map(|increment| W::from(increment == end)));
        let nearest = magnitude.narrow_to_f32();
        let (exact, rounded) = (magnitude.to_host(), nearest.widen_f32().to_host());
        let code = nearest
            .plus(by_sign(negative, up).when(rounded < exact))
            .minus(by_sign(negative, down).when(rounded > exact));
        if host.is_nan(x) { x } else { code | x >> (W::BITS - 1) << 31 }
    }

    /// x, or the zero of its sign if its result is tiny.
    #[inline(always)]
    pub fn flushed(&self, x: W, random: W, flags: &mut Flags) -> W {
        let (negative, magnitude) = (W::HOST.is_negative(x), W::HOST.magnitude_of(x));
        let is_tiny = magnitude.is_below(self.not_tiny(negative, random));
        let mut raised = Flags::UNDERFLOW;
        raised.raise_if(!self.tininess_before_rounding, Flags::INEXACT);
        flags.raise_if(is_tiny & (magnitude != W::ZERO), raised);
        x ^ magnitude.when(is_tiny)
    }

    /// Whether [`Self::signed`] is all that follows the rounding, if nothing is flagged.
    pub fn is_simple(&self) -> bool {
        self.to.padding == 0 && self.to.zero_sign != 0 && self.overflowed == [self.infinity; 2]
    }

    /// What an overflow becomes is the largest value, or the pattern after it.
    #[inline(always)]
    fn signed(&self, x: W, code: W) -> W {
        code.min(self.infinity) | x >> (W::BITS - self.to.bits) & W::cut(self.to.sign)
    }

    /// Into a format with the host float's exponents, where an overflow is treated as an
    /// infinity is. Then a carry out of the fraction is all that can happen. x must be no NaN.
    #[inline(always)]
    pub fn narrow_by_carrying(&self, x: W, random: W) -> W {
        let (host, surplus) = (W::HOST, W::HOST.fraction_bits - self.to.fraction_bits);
        let increment = self.direction.increment(host.is_negative(x), x >> surplus, random);
        let carried = host.magnitude_of(x).plus(increment >> 1 >> (W::BITS - 1 - surplus));
        self.signed(x, carried >> surplus << self.to.padding)
    }

    /// To nearest even, in a third of the work. It needs [`Self::is_simple`], a host float that is
    /// far more precise than the format, and an x that is no NaN.
    ///
    /// It adds a power of two so large that the sum's last place is the result's last place. The
    /// host's adder then does the rounding, and the sum's low bits are the result's significand. The
    /// addend's own low bits are preset to the result's exponent field, so the sum ends in the whole
    /// pattern.
    #[inline(always)]
    pub fn narrow_by_adding(&self, x: W) -> W {
        let (host, to, smallest) = (W::HOST, &self.to, self.smallest);
        let surplus = host.fraction_bits - to.fraction_bits;
        let magnitude = host.magnitude_of(x).min(W::cut(host.power_of_two(2 * to.bias + 2)));
        let binade = (magnitude & W::cut(host.largest)).max(smallest);
        let offset = W::cut(u64::from(surplus) << host.fraction_bits).minus(smallest >> surplus);
        let large = binade.plus(binade >> surplus).plus(offset);
        let code =
            W::from_host(magnitude.to_host() + large.to_host()) & W::cut(host.min_normal - 1);
        self.signed(x, code)
    }

    /// The magnitude with the format's exponent field, and how many of its bits are to be dropped.
    #[inline(always)]
    fn align(&self, x: W) -> (W, W) {
        let (host, magnitude) = (W::HOST, W::HOST.magnitude_of(x));
        let (min_normal, lowest) = (W::cut(host.min_normal), self.smallest & W::cut(host.largest));
        let binade = (x & W::cut(host.largest)).max(min_normal).min(lowest);
        let surplus = W::cut((host.fraction_bits - self.to.fraction_bits).into());
        let count = lowest.plus(surplus << host.fraction_bits).minus(binade) >> host.fraction_bits;
        (magnitude.plus(min_normal).minus(binade), count)
    }

    /// The smallest magnitude that is not tiny after rounding.
    #[inline(always)]
    fn not_tiny(&self, negative: bool, random: W) -> W {
        let increment = self.direction.increment(negative, W::ONE, random);
        self.smallest.minus(increment >> 1 >> (W::BITS - 1 - self.dropped_below))
    }

    /// The result for x, given its exponent and fraction fields and the fraction that is dropped.
    #[inline(always)]
    fn finish(&self, x: W, parts: [W; 2], inexact: bool, random: W, flags: &mut Flags) -> W {
        let (host, to) = (W::HOST, &self.to);
        let (negative, magnitude) = (host.is_negative(x), host.magnitude_of(x));
        let rounded = self.direction.round(negative, parts, random) << to.padding;

        let mut raised = Flags::NONE;
        raised.raise_if(inexact, Flags::INEXACT);
        raised.raise_if(
            inexact & magnitude.is_below(self.not_tiny(negative, random)),
            Flags::UNDERFLOW,
        );
        raised.raise_if(rounded > W::cut(to.max_finite), Flags::OVERFLOW | Flags::INEXACT);
        let is_finite = magnitude.is_below(W::cut(host.largest));
        flags.raise_if(is_finite, raised);
        let loses_infinity = host.is_infinite(x) & !to.is_infinite(self.infinity);
        flags.raise_if(loses_infinity, Flags::OVERFLOW | Flags::INEXACT);

        let bounded = rounded.min(by_sign(negative, self.overflowed));
        let result = to.signed(negative, if is_finite { bounded } else { self.infinity });
        if host.is_nan(x) { x } else { result }
    }
}
