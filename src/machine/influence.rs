//! Which parts of its operands a result hangs on. It is found by trial, so no operation needs a rule for it.

use super::Function;
use crate::{Instruction, Simd, Type, format::little_endian};

impl Function {
    /// The bits of an operand on which these bits of the result hang, in this case. Each is flipped in a lane of its own.
    pub(super) fn bits_behind(&self, case: &[u64], operand: usize, bits: u64) -> u64 {
        let (count, size) = (self.operands[operand].bits() as usize, self.result.size());
        let mut columns = [[0_u64; 64]; 5];
        let [inputs @ .., results] = &mut columns;
        for (index, (column, kind)) in inputs.iter_mut().zip(self.operands).enumerate() {
            let lanes = bytemuck::cast_slice_mut::<_, u8>(column).chunks_mut(kind.size());
            for (bit, lane) in lanes.take(count).enumerate() {
                let flipped = case[index] ^ u64::from(index == operand) << bit;
                lane.copy_from_slice(&flipped.to_le_bytes()[..kind.size()]);
            }
        }
        let results = &mut bytemuck::cast_slice_mut(results)[..count * size];
        (self.run)(
            Simd::Portable,
            inputs.each_ref().map(|column| bytemuck::cast_slice(column)),
            results,
        );
        let own = self.apply(case);
        let changes = results.chunks(size).map(|lane| (little_endian(lane) ^ own) & bits != 0);
        changes.enumerate().map(|(bit, changes)| u64::from(changes) << bit).sum()
    }
}

/// The values among an instruction's operands that these bits of its result are made from. Where pairs
/// are involved, it is tried on ones, with each value moved in turn.
pub(super) fn parts_behind(instruction: &Instruction, bits: u64) -> Vec<(usize, Type, u32)> {
    let (operands, result) = (instruction.operands(), instruction.results()[0]);
    let parts = operands
        .iter()
        .enumerate()
        .flat_map(|(operand, kind)| kind.elements().map(move |(own, shift)| (operand, own, shift)));
    let parts = Vec::from_iter(parts);
    if !operands.iter().chain([&result]).any(|kind| matches!(kind, Type::Packed { .. })) {
        return parts;
    }
    let power = |kind: Type, exponent| {
        kind.format().map_or(0, |format| format.layout().power_of_two(exponent))
    };
    let result_with = |moved, exponent| {
        let mut case = vec![0; operands.len()];
        for part @ (operand, kind, shift) in parts.iter().copied() {
            case[operand] |= power(kind, if part == moved { exponent } else { 0 }) << shift;
        }
        instruction.first_result(&case, &mut Default::default()).map_or(0, |result| result & bits)
    };
    let matters = |part: &(usize, Type, u32)| {
        let values = [0, 1].into_iter().chain((part.1.bits() > 6).then_some(-1));
        let results = Vec::from_iter(values.map(|exponent| result_with(*part, exponent)));
        part.1.format().is_none() || results.iter().any(|result| *result != results[0])
    };
    let found = Vec::from_iter(parts.iter().copied().filter(matters));
    // A result that is clamped may not move at all.
    if found.is_empty() { parts } else { found }
}
