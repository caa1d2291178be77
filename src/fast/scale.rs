//! Conversion with a power of two on the way.

use super::{
    Accelerated,
    scalar::{Normal, Ready, shortcut},
    vector::{
        Lanes, direction::Direction, each, host_float::widened, narrow::narrow_all,
        narrower::keeps_host_float, unsure,
    },
};
use crate::{Flags, Overflow, Rounding, format::Word, unit::Scale};

impl Accelerated for Scale {
    fn specialised(&self, wants_flags: bool) -> Option<Ready> {
        let (unit, direction) = (*self, Direction::new(self.0.rounder.rounding));
        (!unit.0.rounder.layout.is_scale()).then(|| {
            shortcut!(unit, wants_flags, |[a, power, void, random]| {
                Normal::read(&unit.0.from, a).filter(|_| void == 0).and_then(|x| {
                    let exponent = x.exponent + (power as i32).clamp(-9999, 9999);
                    Normal { exponent, ..x }.round(
                        &unit.0.rounder.layout,
                        &direction,
                        random,
                        false,
                    )
                })
            })
        })?
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let (Self(unit), [a, b, c, _], settings) = (self, lanes.inputs, lanes.settings);
        let (rounder, to, host) = (&unit.rounder, &unit.rounder.layout, W::HOST);
        let keeps_host_float = keeps_host_float::<W>(rounder);
        let host_may_round = rounder.rounding == Rounding::NearestEven
            && rounder.overflow == Overflow::Ieee
            && !(rounder.flush || settings.wants_flags)
            // What underflows in the host float must then be nothing to the format, or exact.
            && (keeps_host_float || host.least_exponent() + (unit.from.fraction_bits as i32) < to.least_exponent() - 1);
        let beyond = match () {
            _ if 2 * to.bias < host.bias => Beyond::Stops,
            _ if host_may_round => Beyond::Rounds,
            _ => Beyond::Unsure,
        };
        let a = widened((unit.from, unit.flush), a, lanes.take_spare(), settings);
        let (flags, has_nans) = if keeps_host_float {
            scale_all(beyond, settings.lanes(&[a, b, c], lanes.output));
            (Flags::NONE, lanes.has_nans())
        } else {
            let scaled = lanes.take_spare();
            scale_all(beyond, settings.lanes(&[a, b, c], scaled));
            narrow_all(rounder, scaled, &mut lanes)
        };
        match has_nans {
            false => flags,
            true if beyond != Beyond::Unsure => flags | unit.patch_nans(&mut lanes),
            true => flags | lanes.settle(self) | unit.patch_nans(&mut lanes),
        }
    }
}

/// What becomes of a value that is scaled beyond the host float's normal range.
#[derive(Clone, Copy, PartialEq)]
enum Beyond {
    /// It stays in the last binade, which is as far beyond a narrow format.
    Stops,
    /// The host's multiplier rounds it.
    Rounds,
    /// It is left to the definition.
    Unsure,
}

/// As [`Scale`], within the host float.
fn scale_all<W: Word>(beyond: Beyond, mut lanes: Lanes<W>) {
    /// Exponent fields are kept this far above their values, so that they compare as unsigned lanes.
    const OFFSET: i32 = 1 << 14;
    let field = |value: i32| W::cut((OFFSET + value) as u64);
    let (lowest, highest) = (field(1), field(2 * W::HOST.bias));
    let reach = match beyond {
        Beyond::Stops => [lowest, highest],
        _ => [field(-1 - W::HOST.fraction_bits as i32), highest.plus(W::ONE)],
    };
    let doubt = unsure::<W>().when(beyond == Beyond::Unsure);
    each!(long lanes, |[x, power, void, _]| {
        let (host, one) = (W::HOST, W::cut(W::HOST.power_of_two(0)));
        let magnitude = host.magnitude_of(x);
        let is_subnormal = magnitude < W::cut(host.min_normal);
        let lifted = W::from_host((magnitude | one).to_host() - one.to_host());
        let normal = if is_subnormal { lifted } else { magnitude };
        let power = field((power.into() as i32).clamp(-9999, 9999));
        let wanted = (normal >> host.fraction_bits)
            .plus(power)
            .minus(W::cut(host.bias as u64 - 1).when(is_subnormal));
        let held = wanted.max(lowest).min(highest);
        let near =
            held.minus(field(0)) << host.fraction_bits | normal & W::cut(host.min_normal - 1);
        let rest = one.plus(wanted.max(reach[0]).min(reach[1]).minus(held) << host.fraction_bits);
        let scaled = W::from_host(near.to_host() * rest.to_host())
            | host.sign_of(x)
            | doubt.when(held != wanted);
        let is_special = magnitude.minus(W::ONE) >= W::cut(host.max_finite);
        if void != W::ZERO {
            W::cut(host.nan)
        } else if is_special {
            x
        } else {
            scaled
        }
    });
}
