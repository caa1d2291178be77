//! The vector path of `div_fmas`.

use super::division::{Fmas, scale_step};
use crate::{
    Flags,
    arith::Value,
    fast::{
        Accelerated,
        vector::{Lanes, Settings, by_sign, each, unsure},
    },
    format::Word,
    unit::Arithmetic,
};

impl Accelerated for Fmas {
    /// Only at the ends of the range is VCC set. Without it, this is a plain fma.
    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        if lanes.union(|[.., vcc]| vcc) == W::ZERO {
            return self.0.map(lanes);
        } else if lanes.settings.wants_flags {
            return lanes.by_definition(self);
        }
        self.0.map(Lanes { output: lanes.output, spare: lanes.spare, ..lanes });
        self.rescale(&mut lanes);
        lanes.settle(self)
    }

    fn needs_64_bit_lanes(&self, settings: Settings) -> bool {
        self.0.needs_64_bit_lanes(settings)
    }
}

impl Fmas {
    /// Scales rounded sums, where rounding them first can have done no harm.
    fn rescale<W: Word>(&self, lanes: &mut Lanes<W>) {
        let Arithmetic { from: layout, rounder, .. } = self.0;
        let step = scale_step(layout.format);
        let far = |scale| {
            let of = |negative| {
                rounder.round(Value::scaled(negative, 1, scale), 0, &mut Flags::default())
            };
            [false, true].map(|negative| W::cut(of(negative).unwrap_or(0)))
        };
        let (huge, tiny) = (far(9999), far(-9999));
        let exponents = [
            1,
            layout.bias + 1 - step,
            layout.min_exponent + step,
            layout.least_exponent() - 2 + step,
        ];
        let [two, overflows, stays_normal, vanishes] =
            exponents.map(|exponent| W::cut(layout.power_of_two(exponent)));
        let shift = W::cut((step as u64) << layout.fraction_bits);
        each!(lanes, |[_, _, c, vcc], sum| {
            let (magnitude, largest) = (layout.magnitude_of(sum), W::cut(layout.largest));
            let [huge, tiny] =
                [by_sign(layout.is_negative(sum), huge), by_sign(layout.is_negative(sum), tiny)];
            let up = if magnitude < overflows { sum.plus(shift) } else { huge };
            let is_sure = (magnitude > stays_normal) & (magnitude < W::cut(layout.max_finite));
            let down = if is_sure {
                sum.minus(shift)
            } else if magnitude < vanishes {
                tiny
            } else {
                unsure()
            };
            let goes_up = (two..largest).contains(&layout.magnitude_of(c));
            let stays = (vcc == W::ZERO)
                | (magnitude == W::ZERO)
                | (magnitude.plus(W::from(goes_up)) > largest);
            if stays {
                sum
            } else if goes_up {
                up
            } else {
                down
            }
        });
    }
}
