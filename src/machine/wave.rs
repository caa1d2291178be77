//! What the lanes of a wave tell each other. They never part, so none has to wait.

use bytemuck::cast_slice_mut;

use super::{Machine, Operation, WARP, mask::word_of, registers::Active};
use crate::bulk::with_raw;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum AcrossWave {
    /// Each lane gets the set of lanes in which a predicate holds.
    Ballot,
    /// Each lane gets the first input of the lane that its second names, modulo the wave's size.
    Gather,
    /// Each lane gets the number of the last lane whose input names it, or else all ones.
    Invert,
}

impl Machine<'_, '_> {
    pub(super) fn across_wave(&mut self, kind: AcrossWave, operation: &Operation, active: &Active) {
        let (wave, simd) = (self.setup.code.wave.unwrap_or(WARP), self.setup.cpu.simd());
        let (inputs, span) = (&operation.inputs, &active.span);
        self.registers.write(operation.outputs[0], active, |registers, output| {
            with_raw!(output.holder.bytes, Raw => {
                let waves = cast_slice_mut::<_, Raw>(output.bytes).chunks_exact_mut(wave);
                let numbers = |input: usize| registers.lanes::<u32>(inputs[input])[span.clone()].chunks_exact(wave);
                match kind {
                    AcrossWave::Ballot => simd.run(
                        #[inline(always)]
                        || {
                            let predicates = registers.lanes::<u8>(inputs[0])[span.clone()].chunks_exact(wave);
                            for (results, predicates) in waves.zip(predicates) {
                                let mut set = 0;
                                for (half, holds) in predicates.as_chunks::<WARP>().0.iter().enumerate() {
                                    set |= u64::from(word_of(|lane| holds[lane] != 0)) << (half * WARP);
                                }
                                results.fill(set as Raw);
                            }
                        },
                    ),
                    AcrossWave::Gather => {
                        let offered = registers.lanes::<Raw>(inputs[0])[span.clone()].chunks_exact(wave);
                        for ((results, offered), sources) in waves.zip(offered).zip(numbers(1)) {
                            for (result, source) in results.iter_mut().zip(sources) {
                                *result = offered[*source as usize & (wave - 1)];
                            }
                        }
                    }
                    AcrossWave::Invert => {
                        for (results, targets) in waves.zip(numbers(0)) {
                            results.fill(Raw::MAX);
                            for (lane, target) in targets.iter().enumerate() {
                                if let Some(result) = results.get_mut(*target as usize) {
                                    *result = lane as Raw;
                                }
                            }
                        }
                    }
                }
            })
        });
    }
}
