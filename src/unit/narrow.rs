//! The last pass of the vector paths: from the carrier into a format.

use super::{
    Lanes, Narrower, RANDOM, Unit,
    lanes::{each, has_nans, unsure},
};
use crate::{Flags, Format::F32, Overflow, Rounding, arith::Rounder, format::Word};

/// Rounds values of the carrier into the output, by the cheapest loop that gives the right bits.
/// Gives the flags, and whether any NaN of the carrier is left.
pub(super) fn narrow_all<W: Word>(
    rounder: &Rounder,
    input: &[W],
    lanes: &mut Lanes<W>,
) -> (Flags, bool) {
    let (narrower, settings, to) = (Narrower::new(rounder), lanes.settings, &rounder.layout);
    let mut pass = settings.pass(&[input, lanes.inputs[RANDOM]], lanes.output);
    let (rounding, has_flags) = (rounder.rounding, settings.wants_flags);
    let is_plain = !has_flags && rounding == Rounding::NearestEven && !rounder.flush;
    let host_can = to.format == F32 && rounder.overflow == Overflow::Ieee && !has_flags;
    let shares_range = W::BITS == 32 && to.min_exponent == W::HOST.min_exponent && !has_flags;
    macro_rules! with_flags {
        ($method:ident) => {
            pass.each(
                #[inline(always)]
                move |[x, random, ..], _, flags| narrower.$method(x, random, flags),
            )
        };
    }
    let flags = match rounding {
        _ if to.is_scale() => with_flags!(narrow_to_scale),
        _ if shares_range => {
            each!(long pass, |[x, random, ..]| narrower.narrow_in_range(x, random))
        }
        Rounding::Stochastic => with_flags!(narrow_at_random),
        _ if is_plain && host_can => {
            each!(pass, |[x, ..]| if W::HOST.is_nan(x) { x } else { x.narrow_to_single() })
        }
        _ if host_can && rounding != Rounding::NearestAway => {
            each!(long pass, |[x, ..]| narrower.narrow_by_host(x))
        }
        _ if is_plain && narrower.can_add() => {
            each!(long pass, |[x, ..]| narrower.narrow_by_adding(x));
            let any = has_nans(input, settings);
            if any {
                each!(pass, |[x, ..], y| if W::HOST.is_nan(x) { x } else { y });
            }
            return (Flags::NONE, any);
        }
        _ => pass.each(
            #[inline(always)]
            move |[x, ..], _, flags| narrower.narrow(x, flags),
        ),
    };
    (flags, pass.has_nans())
}

/// As [`narrow_all`], for values that were rounded on their way into the carrier. Stochastic rounding
/// can depend on the digits that were lost, and then `unit`'s definition is asked.
pub(super) fn narrow_inexact<W: Word>(
    unit: &impl Unit,
    rounder: &Rounder,
    input: &mut [W],
    lanes: &mut Lanes<W>,
) -> (Flags, bool) {
    if rounder.rounding != Rounding::Stochastic {
        return narrow_all(rounder, input, lanes);
    }
    let narrower = Narrower::new(rounder);
    each!(lanes.settings.pass(&[lanes.inputs[RANDOM]], input), |[random, ..], x| {
        if narrower.is_close(x, random) { unsure() } else { x }
    });
    match narrow_all(rounder, input, lanes) {
        (flags, true) => (flags | lanes.settle(unit), lanes.has_nans()),
        sure => sure,
    }
}
