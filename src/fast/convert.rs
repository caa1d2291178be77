//! Conversions between formats: one case in a 64-bit word, or many through a host float.

use super::{
    Accelerated,
    scalar::{Normal, Ready, shortcut, tabulated, with_layout},
    vector::{
        Lanes,
        direction::Direction,
        each,
        host_float::{integral, widen_all, widened},
        narrow::narrow_all,
        narrower::keeps_host_float,
    },
};
use crate::{
    Flags,
    Format::{F32, F64},
    Rounding,
    format::{Layout, Word},
    unit::{Convert, Nans, Prefer},
};

impl Accelerated for Convert {
    fn specialised(&self, wants_flags: bool) -> Option<Ready> {
        let (unit, direction) = (*self, Direction::new(self.rounder.rounding));
        let (from, to) = (&self.from, &self.rounder.layout);
        let ignores_random =
            self.rounder.rounding != Rounding::Stochastic || self.keeps_digits() && !self.integral;
        if from.bits <= 8 && ignores_random {
            return Some(tabulated(unit));
        } else if to.is_scale() || unit.integral && from.format != to.format {
            return None;
        } else if unit.integral {
            return with_layout!(from.format, LAYOUT => shortcut!(unit, wants_flags, |[a, .., random]| {
                to_integral(LAYOUT, &direction, a, random)
            }));
        }
        // In the formats of fewest bits, everyday results are subnormal.
        let gradual = to.bits <= 8 && !wants_flags && !self.rounder.flush;
        macro_rules! from {
            ($from:expr) => {
                with_layout!(to.format, TO => shortcut!(unit, wants_flags, |[a, .., random]| {
                    Normal::read($from, a).and_then(|x| x.round(TO, &direction, random, TO.bits <= 8 && gradual))
                }))
            };
        }
        with_layout!(from.format, FROM => from!(FROM); F64 F32 F16 Bf16; _ => from!(&unit.from))
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let (flags, has_nans) = self.in_host_float(&mut lanes);
        if has_nans { flags | self.patch_nans(&mut lanes) } else { flags }
    }
}

impl Convert {
    /// Whether no value of the source has a digit that the destination lacks.
    fn keeps_digits(&self) -> bool {
        let (from, to) = (&self.from, &self.rounder.layout);
        to.fraction_bits >= from.fraction_bits && to.least_exponent() <= from.least_exponent()
    }

    /// Gives the flags, and whether any NaN of the host float is left.
    fn in_host_float<W: Word>(&self, lanes: &mut Lanes<W>) -> (Flags, bool) {
        let (source, mut rounder, settings) =
            ((self.from, self.flush), self.rounder, lanes.settings);
        let ([a, .., random], to) = (lanes.inputs, rounder.layout);
        let keeps_host_float = keeps_host_float::<W>(&rounder);
        if keeps_host_float && !self.integral && !(rounder.flush && settings.wants_flags) {
            widen_all(source, a, lanes.output, settings);
            if rounder.flush {
                each!(lanes, |_, x| W::HOST.flush_if(true, x));
            }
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
        if self.keeps_digits() && rounder.rounding == Rounding::Stochastic {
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

/// Within one format.
#[inline(always)]
fn to_integral(
    layout: &Layout,
    direction: &Direction<u64>,
    a: u64,
    random: u64,
) -> Option<(u64, Flags)> {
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
