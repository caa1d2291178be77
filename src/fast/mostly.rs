//! A unit whose rare cases cost much, and so are gathered and worked out apart from the rest.

use super::{Accelerated, vector::Lanes};
use crate::{
    Flags, SPECIALISES,
    arith::Log,
    format::Word,
    unit::{Inputs, Unit},
};

/// What `common` gives in the lanes that it leaves to `any`.
pub(crate) const RARE: u32 = !0;

/// `any` is the definition. Both have one input of 32 bits, raise no flag and need no scratch.
pub(crate) struct Mostly<Common, Any> {
    pub common: Common,
    pub any: Any,
}

impl<Common: Unit, Any: Unit> Unit for Mostly<Common, Any> {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.any.eval(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.any.observe(inputs, log)
    }
}

impl<Common: Accelerated, Any: Accelerated> Accelerated for Mostly<Common, Any> {
    fn map<W: Word>(&self, lanes: Lanes<W>) -> Flags {
        if !SPECIALISES {
            return self.any.map(lanes);
        }
        lanes.in_32_bit_lanes(&|mut lanes| {
            let [places, operands, results] = [(); 3].map(|()| lanes.take_spare());
            let (input, settings) = (lanes.inputs[0], lanes.settings);
            self.common.map(settings.lanes(&[input], lanes.output));
            let mut count = 0;
            for (block, first) in lanes.output.chunks(32).zip((0..).step_by(32)) {
                let mut rare = settings.simd.run(
                    #[inline(always)]
                    || {
                        block
                            .iter()
                            .zip(0..)
                            .fold(0, |rare, (y, i)| rare | u32::from(*y == RARE) << i)
                    },
                );
                while rare != 0 {
                    let place = first + rare.trailing_zeros();
                    (places[count], operands[count]) = (place, input[place as usize]);
                    (count, rare) = (count + 1, rare & (rare - 1));
                }
            }
            self.any.map(settings.lanes(&[&operands[..count]], &mut results[..count]));
            for (place, result) in places[..count].iter().zip(results) {
                lanes.output[*place as usize] = *result;
            }
            Flags::NONE
        })
    }
}
