//! The last pass of the vector paths: from the host float into a format.

use super::{
    Case, Lanes, Narrower,
    host_float::has_digits_for,
    lanes::{each, has_nans, unsure},
};
use crate::{
    Flags,
    Format::F32,
    Overflow,
    Rounding::{NearestAway, NearestEven, Stochastic},
    arith::Rounder,
    format::Word,
    unit::{RANDOM, Unit},
};

/// Rounds host floats into the output, by the cheapest loop that gives the right bits.
/// Gives the flags, and whether any NaN of the host float is left.
pub(in crate::fast) fn narrow_all<W: Word>(
    rounder: &Rounder,
    input: &[W],
    lanes: &mut Lanes<W>,
) -> (Flags, bool) {
    let (narrower, settings, to) = (Narrower::new(rounder), lanes.settings, &rounder.layout);
    if rounder.flush && !to.is_scale() {
        // A pass of its own leaves the rounding to the cheap loops.
        let flushed = lanes.take_spare();
        let lost = settings.lanes(&[input, lanes.inputs[RANDOM]], flushed).each(
            #[inline(always)]
            move |[x, random, ..], _, flags| narrower.flushed(x, random, flags),
        );
        let (flags, has_nans) = narrow_all(&Rounder { flush: false, ..*rounder }, flushed, lanes);
        return (lost | flags, has_nans);
    }
    #[cfg(target_arch = "x86_64")]
    if !settings.wants_flags
        && let Some(has_nans) = super::f16c::narrow(rounder, input, lanes.output, settings.simd)
    {
        return (Flags::NONE, has_nans);
    }
    let mut pass = settings.lanes(&[input, lanes.inputs[RANDOM]], lanes.output);
    let (rounding, has_flags) = (rounder.rounding, settings.wants_flags);
    let is_simple = !has_flags && narrower.is_simple();
    let host_can = to.format == F32 && rounder.overflow == Overflow::Ieee && !has_flags;
    let shares_range = W::BITS == 32 && to.min_exponent == W::HOST.min_exponent && !has_flags;
    macro_rules! with_flags {
        (|$x:ident, $random:pat_param, $flags:ident| $result:expr) => {
            pass.each(
                #[inline(always)]
                move |[$x, $random, ..], _, $flags| $result,
            )
        };
    }
    // These loops lose the NaNs, which are put back if there are any.
    macro_rules! simply {
        (|$inputs:pat_param| $result:expr) => {{
            each!(long pass, |$inputs| $result);
            let any = has_nans(input, settings);
            if any {
                each!(pass, |[x, ..], y| if W::HOST.is_nan(x) { x } else { y });
            }
            return (Flags::NONE, any);
        }};
    }
    let flags = match rounding {
        _ if to.is_scale() => {
            with_flags!(|x, random, flags| narrower.narrow_to_scale(x, random, flags))
        }
        _ if shares_range && rounder.overflow != Overflow::Saturate => {
            simply!(|[x, random, ..]| narrower.narrow_by_carrying(x, random))
        }
        _ if shares_range => {
            each!(long pass, |[x, random, ..]| narrower.narrow(Case::SameRange, x, random, &mut Flags::default()))
        }
        Stochastic if is_simple => {
            simply!(|[x, random, ..]| narrower.narrow(
                Case::SimpleStochastic,
                x,
                random,
                &mut Flags::default()
            ))
        }
        Stochastic => {
            with_flags!(|x, random, flags| narrower.narrow(Case::Stochastic, x, random, flags))
        }
        NearestEven if host_can => {
            each!(pass, |[x, ..]| if W::HOST.is_nan(x) { x } else { x.narrow_to_f32() })
        }
        NearestEven if is_simple && has_digits_for::<W>(to) => {
            simply!(|[x, ..]| narrower.narrow_by_adding(x))
        }
        _ if host_can && rounding != NearestAway => {
            each!(long pass, |[x, ..]| narrower.narrow_by_host(x))
        }
        _ => with_flags!(|x, _, flags| narrower.narrow(Case::Deterministic, x, W::ZERO, flags)),
    };
    (flags, pass.has_nans())
}

/// As [`narrow_all`], for values that were rounded on their way into the host float. Stochastic rounding
/// can depend on the digits that were lost, and then `unit`'s definition is asked.
pub(in crate::fast) fn narrow_inexact<W: Word>(
    unit: &impl Unit,
    rounder: &Rounder,
    input: &mut [W],
    lanes: &mut Lanes<W>,
) -> (Flags, bool) {
    if rounder.rounding != Stochastic {
        return narrow_all(rounder, input, lanes);
    }
    let narrower = Narrower::new(rounder);
    each!(lanes.settings.lanes(&[lanes.inputs[RANDOM]], input), |[random, ..], x| {
        if narrower.is_close(x, random) { unsure() } else { x }
    });
    match narrow_all(rounder, input, lanes) {
        (flags, true) => (flags | lanes.settle(unit), lanes.has_nans()),
        sure => sure,
    }
}
