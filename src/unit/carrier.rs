//! The first passes of the vector paths.
//!
//! A value is widened into the *carrier*, the host's float as wide as a lane. Arithmetic there is
//! exact or rounded to odd, so that narrowing the result rounds as the exact one would. A lane
//! whose result is NaN stays a NaN of the carrier, for [`super::Lanes::patch_nans`] to find.

use super::{Settings, lanes::each};
use crate::{
    Format::F32,
    Rounding,
    format::{Layout, Word},
};

/// Whether the carrier has the range and precision for products and quotients of such values.
pub(super) fn computes<W: Word>(layout: &Layout) -> bool {
    2 * layout.fraction_bits + 4 <= W::HOST.fraction_bits + 1 && 4 * layout.bias < W::HOST.bias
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

/// Widens every lane of `input` into `output`.
pub(super) fn widen_all<W: Word>(
    (from, flush): (Layout, bool),
    input: &[W],
    output: &mut [W],
    settings: Settings,
) {
    let (mut lanes, single) = (settings.pass(&[input], output), F32.layout());
    if from.format == W::HOST.format {
        each!(lanes, |[x, ..]| W::HOST.flush_if(flush, x));
    } else if from.is_scale() {
        // The least scale is subnormal in f32, where its pattern would be zero.
        let least = W::cut(single.min_normal / 2);
        each!(lanes, |[x, ..]| widen(&from, false, x).max(least));
    } else if from.bias == single.bias {
        let (shift, mask) = (single.bits - from.bits, W::cut(from.sign | from.magnitude));
        each!(lanes, |[x, ..]| single.flush_if(flush, (x & mask) << shift).widen_single());
    } else {
        each!(lanes, |[x, ..]| widen(&from, flush, x));
    }
}

/// The lanes of `input`, as values of the carrier. They are put in `room` unless they already are.
pub(super) fn widened<'a, W: Word>(
    (from, flush): (Layout, bool),
    input: &'a [W],
    room: &'a mut [W],
    settings: Settings,
) -> &'a [W] {
    if from.format == W::HOST.format && !flush {
        return input;
    }
    widen_all((from, flush), input, room, settings);
    room
}

/// Rounds values of the carrier to integral ones, in any way but stochastically.
pub(super) fn integral<W: Word>(
    rounding: Rounding,
    input: &[W],
    output: &mut [W],
    settings: Settings,
) {
    let mut lanes = settings.pass(&[input], output);
    match rounding {
        Rounding::NearestAway => each!(lanes, |[x, ..]| x.round_ties_away()),
        Rounding::TowardZero => each!(lanes, |[x, ..]| x.trunc()),
        Rounding::Up => each!(lanes, |[x, ..]| x.ceil()),
        Rounding::Down => each!(lanes, |[x, ..]| x.floor()),
        _ => each!(lanes, |[x, ..]| x.round_ties_even()),
    };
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
