//! Conversions between formats.

use super::{
    Inputs, Lanes, Nans, Prefer, RANDOM, Unit,
    carrier::{integral, widen_all, widened},
    narrow::narrow_all,
    narrower::ends_in_carrier,
};
use crate::{
    Flags,
    Format::{F32, F64},
    Rounding,
    arith::{Log, Observer, Rounder},
    format::{Layout, Word},
};

/// From one format to another, or to an integral value of the same one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convert {
    pub from: Layout,
    /// Whether a subnormal operand counts as zero.
    pub flush: bool,
    /// Whether to round to an integral value. As in IEEE 754, that is never inexact.
    pub integral: bool,
    pub rounder: Rounder,
    pub nans: Nans,
}

impl Convert {
    fn define(&self, inputs: Inputs, observer: &mut impl Observer) -> u64 {
        let (a, random) = (observer.read(&self.from, self.flush, inputs[0]), inputs[RANDOM] as u32);
        let exact =
            if self.integral { a.integral(self.rounder.rounding, random, observer) } else { a };
        self.rounder.round(exact, random, observer).unwrap_or_else(|| self.nan(inputs[0], observer))
    }

    pub(super) fn nan(&self, a: u64, observer: &mut impl Observer) -> u64 {
        self.nans.choose(&self.from, &self.rounder.layout, [a, 0, 0], observer)
    }

    /// Gives the flags, and whether any NaN of the carrier is left.
    fn in_carrier<W: Word>(&self, lanes: &mut Lanes<W>) -> (Flags, bool) {
        let (source, mut rounder, settings) =
            ((self.from, self.flush), self.rounder, lanes.settings);
        let ([a, .., random], to) = (lanes.inputs, rounder.layout);
        let ends_in_carrier = ends_in_carrier::<W>(&rounder);
        if ends_in_carrier && !self.integral && !rounder.flush {
            widen_all(source, a, lanes.output, settings);
            return (Flags::NONE, lanes.has_nans());
        }
        let mut exact = widened(source, a, lanes.take_spare(), settings);
        if self.integral && ends_in_carrier {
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
        if self.nans.patch_if_default(lanes) {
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

impl Unit for Convert {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.define(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(inputs, log)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let (flags, has_nans) = self.in_carrier(&mut lanes);
        if has_nans { flags | self.patch_nans(&mut lanes) } else { flags }
    }
}
