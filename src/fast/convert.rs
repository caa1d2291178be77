//! Conversions between formats: one case in a 64-bit word, or many through a host float.

use super::{
    Accelerated,
    scalar::{Normal, Ready, shortcut},
    vector::{
        Lanes,
        direction::Direction,
        host_float::{integral, widen_all, widened},
        narrow::narrow_all,
        narrower::keeps_host_float,
    },
};
use crate::{
    Flags,
    Format::{F16, F32, F64},
    Rounding,
    format::{Bits, Layout, Word},
    unit::{Convert, Nans, Prefer},
};

impl Accelerated for Convert {
    fn specialised(&self, wants_flags: bool) -> Option<Ready> {
        let (unit, direction) = (*self, Direction::new(self.rounder.rounding));
        let (from, to) = (&self.from, &self.rounder.layout);
        let is_widening = to.fraction_bits >= from.fraction_bits
            && to.min_exponent <= from.min_exponent
            && to.bias > from.bias;
        // The same rules each time. In the copies, the commonest formats are constants.
        macro_rules! copy {
            ($rule:ident, $from:expr, $to:expr) => {
                shortcut!(unit, wants_flags, |[a, .., random]| $rule(
                    [$from, $to],
                    &direction,
                    a,
                    random
                ))
            };
        }
        Some(match (from.format, to.format) {
            _ if to.is_scale() || unit.integral && from.format != to.format => return None,
            (F32, _) if unit.integral => copy!(to_integral, F32.layout(), F32.layout()),
            _ if unit.integral => copy!(to_integral, &unit.from, &unit.from),
            (F16, F32) => copy!(widen, F16.layout(), F32.layout()),
            (F32, F64) => copy!(widen, F32.layout(), F64.layout()),
            _ if is_widening && to.has_infinity() => copy!(widen, &unit.from, &unit.rounder.layout),
            (F32, _) => copy!(round, F32.layout(), &unit.rounder.layout),
            _ => copy!(round, &unit.from, &unit.rounder.layout),
        })
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let (flags, has_nans) = self.in_host_float(&mut lanes);
        if has_nans { flags | self.patch_nans(&mut lanes) } else { flags }
    }
}

impl Convert {
    /// Gives the flags, and whether any NaN of the host float is left.
    fn in_host_float<W: Word>(&self, lanes: &mut Lanes<W>) -> (Flags, bool) {
        let (source, mut rounder, settings) =
            ((self.from, self.flush), self.rounder, lanes.settings);
        let ([a, .., random], to) = (lanes.inputs, rounder.layout);
        let keeps_host_float = keeps_host_float::<W>(&rounder);
        if keeps_host_float && !self.integral && !rounder.flush {
            widen_all(source, a, lanes.output, settings);
            return (Flags::NONE, lanes.has_nans());
        }
        let mut exact = widened(source, a, lanes.take_spare(), settings);
        if self.integral && keeps_host_float {
            integral(rounder.rounding, [exact, random], lanes.output, settings);
            return (Flags::NONE, lanes.has_nans());
        } else if self.integral {
            let whole = lanes.take_spare();
            integral(rounder.rounding, [exact, random], whole, settings);
            exact = whole;
            // Where the largest value is whole, nothing is left to round, so the cheapest will do.
            if to.bias >= to.fraction_bits as i32 && !to.is_scale() {
                rounder.rounding = Rounding::NearestEven;
            }
        }
        let keeps_digits = to.fraction_bits >= self.from.fraction_bits
            && to.least_exponent() <= self.from.least_exponent();
        if keeps_digits && rounder.rounding == Rounding::Stochastic {
            rounder.rounding = Rounding::NearestEven;
        }
        narrow_all(&rounder, exact, lanes)
    }

    pub(super) fn patch_nans<W: Word>(self, lanes: &mut Lanes<W>) -> Flags {
        if lanes.patch_default_nans(self.nans) {
            return Flags::NONE;
        }
        // The same rule each time. In the copies, what the host does fast is patched fast too.
        macro_rules! patch {
            ($prefer:ident, $from:expr, $to:expr) => {
                lanes.patch_nans(
                    #[inline(always)]
                    move |[a, ..], flags| {
                        Nans { prefer: Prefer::$prefer, ..self.nans }.choose(
                            $from,
                            $to,
                            [a, W::ZERO, W::ZERO],
                            flags,
                        )
                    },
                )
            };
        }
        match (self.from.format, self.rounder.layout.format) {
            _ if self.nans.prefer == Prefer::Default => {
                patch!(Default, &self.from, &self.rounder.layout)
            }
            (from, to) if from == to && to == W::HOST.format => patch!(A, W::HOST, W::HOST),
            (F32, F64) if W::BITS == 64 => patch!(A, F32.layout(), F64.layout()),
            (F64, F32) if W::BITS == 64 => patch!(A, F64.layout(), F32.layout()),
            _ => patch!(A, &self.from, &self.rounder.layout),
        }
    }
}

type Outcome = Option<(u64, Flags)>;

#[inline(always)]
fn round([from, to]: [&Layout; 2], direction: &Direction<u64>, a: u64, random: u64) -> Outcome {
    Normal::read(from, a)?.round(to, direction, random)
}

/// Into a format that holds every normal value of the source as a normal one.
#[inline(always)]
fn widen([from, to]: [&Layout; 2], _: &Direction<u64>, a: u64, _: u64) -> Outcome {
    let negative = Normal::read(from, a)?.negative;
    let moved = from.magnitude_of(a) >> from.padding << (to.exponent_shift() - from.fraction_bits);
    Some(((moved + to.power_of_two(-from.bias)) | to.sign.when(negative), Flags::NONE))
}

/// Within one format.
#[inline(always)]
fn to_integral(
    [layout, _]: [&Layout; 2],
    direction: &Direction<u64>,
    a: u64,
    random: u64,
) -> Outcome {
    let x = Normal::read(layout, a)?;
    let parts = x.whole_and_fraction()?;
    let away = direction.round(x.negative, parts, random) - parts[0];
    let places = (layout.exponent_shift() as i32 - x.exponent).clamp(0, 63);
    let magnitude = std::hint::select_unpredictable(
        x.exponent < 0,
        layout.power_of_two(0) * away,
        ((layout.magnitude_of(a) >> places) + away) << places,
    );
    (magnitude <= layout.max_finite).then(|| (layout.signed(x.negative, magnitude), Flags::NONE))
}
