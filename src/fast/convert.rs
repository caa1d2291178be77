//! Conversions between formats, through a host float.

use super::{
    Accelerated,
    vector::{
        Lanes,
        host_float::{integral, widen_all, widened},
        narrow::narrow_all,
        narrower::keeps_host_float,
    },
};
use crate::{
    Flags,
    Format::{F32, F64},
    Rounding,
    format::Word,
    unit::{Convert, Nans, Prefer},
};

impl Accelerated for Convert {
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
