//! The last pass of the vector paths: from the carrier into a format.

use super::{
    Settings,
    carrier::computes,
    lanes::{each, has_nans},
    scale::scale_all,
};
use crate::{
    Flags,
    Format::F32,
    Overflow, Rounding,
    arith::Rounder,
    format::{Layout, Word},
};

/// Rounds values of the carrier into `output`, by the cheapest loop that gives the right bits.
/// Gives the flags, and whether any NaN of the carrier is left.
pub(super) fn narrow_all<W: Word>(
    rounder: &Rounder,
    [input, random]: [&[W]; 2],
    output: &mut [W],
    settings: Settings,
) -> (Flags, bool) {
    let zeros = super::zeros(output.len());
    let mut lanes = settings.pass(&[input, zeros, zeros, random], output);
    let Some(narrower) = Narrower::new(rounder) else {
        return (scale_all(rounder, &mut lanes), lanes.has_nans());
    };
    let is_plain =
        !settings.wants_flags && rounder.rounding == Rounding::NearestEven && !rounder.flush;
    let flags = if is_plain && rounder.layout.format == F32 && rounder.overflow == Overflow::Ieee {
        each!(lanes, |[x, ..]| if W::HOST.is_nan(x) { x } else { x.narrow_to_single() })
    } else if is_plain && narrower.can_add() {
        each!(lanes, |[x, ..]| narrower.narrow_by_adding(x));
        if !has_nans(input, settings) {
            return (Flags::NONE, false);
        }
        each!(lanes, |[x, ..], y| if W::HOST.is_nan(x) { x } else { y })
    } else if W::BITS == 32 && rounder.layout.bias == W::HOST.bias && !settings.wants_flags {
        each!(lanes, |[x, ..]| narrower.narrow_from(W::ONE, W::ONE, x, &mut Flags::default()))
    } else {
        lanes.each(
            #[inline(always)]
            move |[x, ..], _, flags| narrower.narrow(x, flags),
        )
    };
    (flags, lanes.has_nans())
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
    /// Nothing, if this rounding needs an [`super::scale::AnyRounder`].
    pub fn new(rounder: &Rounder) -> Option<Self> {
        let (host, to) = (W::HOST, rounder.layout);
        if to.is_scale()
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
        let lowest_binade = W::cut((self.to.min_exponent + W::HOST.bias) as u64);
        let binade = (W::HOST.magnitude_of(x) >> W::HOST.fraction_bits).max(W::ONE);
        self.narrow_from(binade.min(lowest_binade), lowest_binade, x, flags)
    }

    /// The binades are exponent fields of the carrier: the format's lowest, and x's if it is lower.
    #[inline(always)]
    fn narrow_from(&self, binade: W, lowest_binade: W, x: W, flags: &mut Flags) -> W {
        let (host, to) = (W::HOST, &self.to);
        let (negative, magnitude) = (host.is_negative(x), host.magnitude_of(x));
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
        let result = to.signed(negative, if finite { bounded } else { self.infinity });
        if host.is_nan(x) { x } else { result }
    }

    fn can_add(&self) -> bool {
        let to = &self.to;
        computes::<W>(to)
            && to.padding == 0
            && to.zero_sign() != 0
            && self.infinity == self.overflowed[0]
    }

    /// A third of the work, to nearest even and with no flags, flushing or NaNs. A sum with a large
    /// power of two has the last place of the result, so the host's adder does the rounding. The
    /// exponent field rides along in the low bits.
    #[inline(always)]
    fn narrow_by_adding(&self, x: W) -> W {
        let (host, to) = (W::HOST, &self.to);
        let surplus = host.fraction_bits - to.fraction_bits;
        let smallest = W::cut(host.power_of_two(to.min_exponent));
        let magnitude = host.magnitude_of(x).min(W::cut(host.power_of_two(2 * to.bias + 2)));
        let binade = (magnitude & W::cut(host.largest)).max(smallest);
        let offset = W::cut(u64::from(surplus) << host.fraction_bits).minus(smallest >> surplus);
        let large = binade.plus(binade >> surplus).plus(offset);
        let code =
            W::from_host(magnitude.to_host() + large.to_host()) & W::cut(host.min_normal - 1);
        // What an overflow becomes is the largest value, or the pattern after it.
        code.min(self.infinity) | x >> (W::BITS - to.bits) & W::cut(to.sign)
    }

    /// The magnitude for rounded exponent and fraction fields, which may have overflowed.
    #[inline(always)]
    pub fn bound(&self, negative: bool, code: W, flags: &mut Flags) -> W {
        let magnitude = code << self.to.padding;
        let overflows = magnitude > W::cut(self.to.max_finite);
        flags.raise_if(overflows, Flags::OVERFLOW | Flags::INEXACT);
        if overflows { by_sign(negative, self.overflowed) } else { magnitude }
    }
}
