//! The shared pieces of the vector paths.
//!
//! A value is widened into the *carrier*, the host's float as wide as a lane. Arithmetic there is
//! exact or rounded to odd, so that narrowing the result rounds as the exact one would. A lane
//! whose result is NaN stays a NaN of the carrier, for [`super::Lanes::patch_nans`] to find.

use crate::{
    Flags, Rounding,
    arith::Rounder,
    format::{Layout, Word},
};

/// Whether every value of `layout` is one of the carrier.
pub(super) fn holds<W: Word>(layout: &Layout) -> bool {
    layout.bits <= W::BITS && !layout.is_scale()
}

/// Whether the carrier has the range and precision for products and quotients of such values.
pub(super) fn computes<W: Word>(layout: &Layout) -> bool {
    holds::<W>(layout)
        && 2 * layout.fraction_bits + 4 <= W::HOST.fraction_bits + 1
        && 4 * layout.bias < W::HOST.bias
}

#[inline(always)]
pub(crate) fn widen<W: Word>(from: &Layout, flush: bool, x: W) -> W {
    let host = W::HOST;
    let magnitude = from.magnitude_of(x);
    let smallest = W::cut(host.power_of_two(from.min_exponent));
    let shifted = (magnitude << (host.fraction_bits - from.exponent_shift())).plus(smallest);
    let normal = shifted.minus(W::cut(host.min_normal.when(!from.is_scale())));
    let subnormal = W::from_host(shifted.to_host() - smallest.to_host()).when(!flush);
    let finite = if magnitude < W::cut(from.min_normal) { subnormal } else { normal };
    let widened = if magnitude > W::cut(from.max_finite) { W::cut(host.largest) } else { finite };
    widened | W::cut(host.sign).when(from.is_negative(x)) | W::cut(host.nan).when(from.is_nan(x))
}

/// `x + y`, with the lowest bit set if it is inexact. An exact zero is -0 only when rounding down.
#[inline(always)]
pub(super) fn odd_sum<W: Word>(x: W, y: W, rounding: Rounding) -> W {
    let mirror = W::cut(W::HOST.sign).when(rounding == Rounding::Down);
    let (x, y) = ((x ^ mirror).to_host(), (y ^ mirror).to_host());
    // Knuth's two-sum. The error of an infinite sum is NaN, which compares with nothing.
    let sum = x + y;
    let from_y = sum - x;
    let error = (x - (sum - from_y)) + (y - from_y);
    let inexact = W::HOST.magnitude_of(W::from_host(error)).to_host() > W::ZERO.to_host();
    let sum = W::from_host(sum);
    let overshot = (sum ^ W::from_host(error)) >> (W::BITS - 1);
    (if inexact { sum.minus(overshot) | W::ONE } else { sum }) ^ mirror
}

/// A rounding as masks, so that one loop serves them all.
#[derive(Clone, Copy)]
pub(crate) struct Direction<W> {
    nearest: W,
    ties_away: W,
    /// By sign: positive, then negative.
    away: [W; 2],
}

impl<W: Word> Direction<W> {
    pub fn new(rounding: Rounding) -> Self {
        let mask = |set| (!W::ZERO).when(set);
        Self {
            nearest: mask(matches!(rounding, Rounding::NearestEven | Rounding::NearestAway)),
            ties_away: W::from(rounding == Rounding::NearestAway),
            away: [mask(rounding == Rounding::Up), mask(rounding == Rounding::Down)],
        }
    }

    /// What to add before the bits of `dropped` are cut off.
    #[inline(always)]
    fn increment(&self, negative: bool, kept: W, dropped: W) -> W {
        let half = dropped.plus((kept | self.ties_away) & W::ONE) >> 1;
        half & self.nearest | dropped & by_sign(negative, self.away)
    }

    /// `magnitude / 2^count`, rounded, and whether that is inexact.
    #[inline(always)]
    pub fn shift(&self, negative: bool, magnitude: W, count: W) -> (W, bool) {
        let dropped = W::ONE.shl_by(count).minus(W::ONE);
        let increment = self.increment(negative, magnitude.shr_by(count), dropped);
        (magnitude.plus(increment).shr_by(count), magnitude & dropped != W::ZERO)
    }

    /// Rounds a value of the carrier to an integral one.
    #[inline(always)]
    pub fn integral(&self, x: W) -> W {
        let host = W::HOST;
        let (negative, magnitude) = (host.is_negative(x), host.magnitude_of(x));
        let whole = W::cut(host.bias as u64 + u64::from(host.fraction_bits));
        let count = whole.minus((magnitude >> host.fraction_bits).min(whole));
        let large = self.shift(negative, magnitude, count).0.shl_by(count);
        let (half, one) = (W::cut(host.power_of_two(-1)), W::cut(host.power_of_two(0)));
        let steps_away = self.nearest.when(magnitude.plus(self.ties_away) > half)
            | by_sign(negative, self.away).when(magnitude != W::ZERO);
        host.sign_of(x) | if magnitude < one { one & steps_away } else { large }
    }
}

#[inline(always)]
pub(super) fn by_sign<W: Word>(negative: bool, [if_positive, if_negative]: [W; 2]) -> W {
    if negative { if_negative } else { if_positive }
}

/// A [`Rounder`] whose source is the carrier.
#[derive(Clone, Copy)]
pub(crate) struct Narrower<W> {
    pub to: Layout,
    pub direction: Direction<W>,
    flush: bool,
    /// By sign, the smallest magnitude that is not tiny after rounding.
    not_tiny: [W; 2],
    overflowed: [W; 2],
    infinity: W,
}

impl<W: Word> Narrower<W> {
    /// Nothing, if only the definition can do this rounding.
    pub fn new(rounder: &Rounder) -> Option<Self> {
        let (host, to) = (W::HOST, rounder.layout);
        if !holds::<W>(&to)
            || rounder.rounding == Rounding::Stochastic
            || rounder.judges_early && rounder.flush
        {
            return None;
        }
        let direction = Direction::new(rounder.rounding);
        // Where the binade below is subnormal in the carrier too, it has a bit less to drop.
        let dropped = (1 << (host.fraction_bits - to.fraction_bits)) - 1;
        let dropped = W::cut(dropped >> u32::from(to.min_exponent == host.min_exponent));
        let dropped = dropped.when(!rounder.judges_early);
        let smallest = W::cut(host.power_of_two(to.min_exponent));
        let signs = [false, true];
        Some(Self {
            to,
            direction,
            flush: rounder.flush,
            not_tiny: signs.map(|sign| smallest.minus(direction.increment(sign, W::ONE, dropped))),
            overflowed: signs.map(|sign| W::cut(rounder.overflowed(sign))),
            infinity: W::cut(rounder.infinity()),
        })
    }

    #[inline(always)]
    pub fn narrow(&self, x: W, flags: &mut Flags) -> W {
        let (host, to) = (W::HOST, &self.to);
        let (negative, magnitude) = (host.is_negative(x), host.magnitude_of(x));
        let lowest_binade = W::cut((to.min_exponent + host.bias) as u64);
        let binade = (magnitude >> host.fraction_bits).max(W::ONE).min(lowest_binade);
        let rebiased = magnitude.minus(binade.minus(W::ONE) << host.fraction_bits);
        let surplus = W::cut((host.fraction_bits - to.fraction_bits).into());
        let count = surplus.plus(lowest_binade).minus(binade).min(W::cut((W::BITS - 2).into()));
        let (code, inexact) = self.direction.shift(negative, rebiased, count);

        let tiny = magnitude < by_sign(negative, self.not_tiny);
        let flushed = tiny & self.flush;
        let inexact = inexact | flushed & (magnitude != W::ZERO);
        let (finite, mut raised) = (magnitude < W::cut(host.largest), Flags::NONE);
        raised.raise_if(inexact, Flags::INEXACT);
        raised.raise_if(inexact & tiny, Flags::UNDERFLOW);
        let bounded = self.bound(negative, code.when(!flushed), &mut raised);
        flags.raise_if(finite, raised);

        let loses_infinity = host.is_infinite(x) & !to.is_infinite(self.infinity);
        flags.raise_if(loses_infinity, Flags::OVERFLOW | Flags::INEXACT);
        let result = self.signed(negative, if finite { bounded } else { self.infinity });
        if host.is_nan(x) { x } else { result }
    }

    /// Whether [`Self::narrow_by_adding`] gives the same bits as [`Self::narrow`].
    pub fn can_add(&self) -> bool {
        let Direction { nearest, ties_away, .. } = self.direction;
        nearest != W::ZERO && ties_away == W::ZERO && !self.flush && computes::<W>(&self.to)
    }

    /// A third of the work, with no flags: a sum with a large power of two has the last place of
    /// the result, so the host's adder does the rounding.
    #[inline(always)]
    pub fn narrow_by_adding(&self, x: W) -> W {
        let (host, to) = (W::HOST, &self.to);
        let surplus = host.fraction_bits - to.fraction_bits;
        let smallest = W::cut(host.power_of_two(to.min_exponent));
        let magnitude = host.magnitude_of(x).min(W::cut(host.power_of_two(2 * to.bias + 2)));
        let binade = (magnitude & W::cut(host.largest)).max(smallest);
        let large = binade.plus(W::cut(u64::from(surplus) << host.fraction_bits));
        let steps = W::from_host(magnitude.to_host() + large.to_host()).minus(large);
        // What an overflow becomes is the largest value, or the pattern after it.
        let finite = steps.plus(binade.minus(smallest) >> surplus).min(self.overflowed[0]);
        let result = if host.is_infinite(x) { self.infinity } else { finite };
        if host.is_nan(x) { x } else { self.signed(host.is_negative(x), result) }
    }

    /// The magnitude for rounded exponent and fraction fields, which may have overflowed.
    #[inline(always)]
    pub fn bound(&self, negative: bool, code: W, flags: &mut Flags) -> W {
        let magnitude = code << self.to.padding;
        let overflows = magnitude > W::cut(self.to.max_finite);
        flags.raise_if(overflows, Flags::OVERFLOW | Flags::INEXACT);
        if overflows { by_sign(negative, self.overflowed) } else { magnitude }
    }

    #[inline(always)]
    pub fn signed(&self, negative: bool, magnitude: W) -> W {
        let (zero_sign, sign) = (W::cut(self.to.zero_sign()), W::cut(self.to.sign));
        magnitude | (if magnitude == W::ZERO { zero_sign } else { sign }).when(negative)
    }
}
