//! The first passes of the vector paths.
//!
//! A value is widened into the *host float*: the host's f32 or f64, whichever is as wide as a lane. Arithmetic there is
//! exact, rounded to odd, or so precise that narrowing the result rounds as the exact one would. A
//! lane whose result is NaN stays a NaN of the host float, for [`super::Lanes::patch_nans`] to find.

use super::{
    Settings,
    direction::{Direction, cut_at},
    lanes::each,
};
use crate::{
    Format::F32,
    Rounding,
    format::{Bits, Layout, Word},
};

/// Whether the host float has the range and precision for products and quotients of such values.
pub(in crate::fast) fn has_digits_for<W: Word>(layout: &Layout) -> bool {
    2 * layout.fraction_bits + 4 <= W::HOST.fraction_bits + 1 && 4 * layout.bias < W::HOST.bias
}

#[inline(always)]
pub(crate) fn widen<W: Word>(from: &Layout, flush: bool, x: W) -> W {
    widen_unless_nan(from, flush, x) | W::cut(W::HOST.nan).when(from.is_nan(x))
}

/// Where the format has an infinity, a NaN comes out right too.
#[inline(always)]
fn widen_unless_nan<W: Word>(from: &Layout, flush: bool, x: W) -> W {
    let host = W::HOST;
    let magnitude = from.magnitude_of(x);
    let smallest = W::cut(host.power_of_two(from.min_exponent));
    let shifted = (magnitude << (host.fraction_bits - from.exponent_shift())).plus(smallest);
    let normal = shifted.minus(W::cut(host.min_normal.when(!from.is_scale())));
    let subnormal = W::from_host(shifted.to_host() - smallest.to_host()).when(!flush);
    let finite = if magnitude.is_below(W::cut(from.min_normal)) { subnormal } else { normal };
    let beyond = W::cut(host.largest).when(W::cut(from.max_finite).is_below(magnitude));
    finite | beyond | x << (W::BITS - from.bits) & W::cut(host.sign.when(from.sign != 0))
}

/// Widens every lane of `input` into `output`.
pub(in crate::fast) fn widen_all<W: Word>(
    (from, flush): (Layout, bool),
    input: &[W],
    output: &mut [W],
    settings: Settings,
) {
    #[cfg(target_arch = "x86_64")]
    if from.format == crate::Format::F16 && super::f16c::widen(input, output, settings.simd) {
        let least = W::cut(W::HOST.power_of_two(from.min_exponent));
        if flush {
            each!(settings.lanes(&[], output), |_, x| if W::HOST.magnitude_of(x) < least {
                W::HOST.sign_of(x)
            } else {
                x
            });
        }
        return;
    }
    let (mut lanes, binary32) = (settings.lanes(&[input], output), F32.layout());
    if from.format == W::HOST.format {
        each!(lanes, |[x, ..]| W::HOST.flush_if(flush, x));
    } else if from.is_scale() {
        // The least scale is subnormal in f32, where its pattern would be zero.
        let least = W::cut(binary32.min_normal / 2);
        each!(lanes, |[x, ..]| widen(&from, false, x).max(least));
    } else if from.bias == binary32.bias {
        let (shift, mask) = (binary32.bits - from.bits, W::cut(from.sign | from.magnitude));
        each!(lanes, |[x, ..]| F32.layout().flush_if(flush, (x & mask) << shift).widen_f32());
    } else if from.has_infinity() && !flush {
        each!(long lanes, |[x, ..]| widen_unless_nan(&from, false, x));
    } else {
        each!(long lanes, |[x, ..]| widen(&from, flush, x));
    }
}

/// The lanes of `input`, as host floats. They are put in `scratch` unless they already are.
pub(in crate::fast) fn widened<'a, W: Word>(
    (from, flush): (Layout, bool),
    input: &'a [W],
    scratch: &'a mut [W],
    settings: Settings,
) -> &'a [W] {
    if from.format == W::HOST.format && !flush {
        return input;
    }
    widen_all((from, flush), input, scratch, settings);
    scratch
}

/// Rounds host floats to integral ones.
pub(in crate::fast) fn integral<W: Word>(
    rounding: Rounding,
    [input, random]: [&[W]; 2],
    output: &mut [W],
    settings: Settings,
) {
    let mut lanes = settings.lanes(&[input, random], output);
    match rounding {
        Rounding::Stochastic => each!(lanes, |[x, random, ..]| integral_at_random(x, random)),
        Rounding::NearestAway => each!(lanes, |[x, ..]| x.round_ties_away()),
        Rounding::TowardZero => each!(lanes, |[x, ..]| x.trunc()),
        Rounding::Up => each!(lanes, |[x, ..]| x.ceil()),
        Rounding::Down => each!(lanes, |[x, ..]| x.floor()),
        Rounding::NearestEven => each!(lanes, |[x, ..]| x.round_ties_even()),
    };
}

#[inline(always)]
fn integral_at_random<W: Word>(x: W, random: W) -> W {
    let host = W::HOST;
    let all_whole = W::cut(host.bias as u64 + u64::from(host.fraction_bits));
    let count = all_whole.minus((host.magnitude_of(x) >> host.fraction_bits).min(all_whole));
    // A subnormal gains a leading bit here, but lies far below the random bits either way.
    let [_, dropped] = cut_at(count, x & W::cut(host.min_normal - 1) | W::cut(host.min_normal));
    let away = Direction::stochastic().round(false, [W::ZERO, dropped], random);
    let step = host.sign_of(x) | W::cut(host.power_of_two(0)).when(away != W::ZERO);
    W::from_host(x.trunc().to_host() + step.to_host())
}

/// Knuth's two-sum: the nearest sum, and its error. That of an infinite sum is NaN.
#[inline(always)]
pub(in crate::fast) fn two_sum<W: Word>(x: W::Host, y: W::Host) -> [W::Host; 2] {
    let sum = x + y;
    let from_y = sum - x;
    [sum, (x - (sum - from_y)) + (y - from_y)]
}

/// `x + y`, with the lowest bit set if it is inexact. An exact zero is -0 only when rounding down.
#[inline(always)]
pub(in crate::fast) fn odd_sum<W: Word>(x: W, y: W, rounding: Rounding) -> W {
    let mirror = W::cut(W::HOST.sign).when(rounding == Rounding::Down);
    let [sum, error] = two_sum::<W>((x ^ mirror).to_host(), (y ^ mirror).to_host());
    let inexact = W::HOST.magnitude_of(W::from_host(error)).to_host() > W::ZERO.to_host();
    let sum = W::from_host(sum);
    let overshot = (sum ^ W::from_host(error)) >> (W::BITS - 1);
    (if inexact { sum.minus(overshot) | W::ONE } else { sum }) ^ mirror
}
