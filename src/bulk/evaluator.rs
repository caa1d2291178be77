//! What can run an instruction over slices: the host's processor, or a real GPU.

use bytemuck::Pod;

use super::{Cpu, Sweep, sweep::hash};
use crate::{
    Element, Error, ErrorKind, Flags, Instruction, OperandSlices, Result, Simd, isa::ColumnMut,
};

/// Something that runs instructions on many operands at once. Checking a model is comparing two.
///
/// Any method that is added will have a default.
pub trait Evaluator {
    /// A column of raw bits in for each operand, and one out for each result.
    fn map_bits(&self, instruction: &Instruction, operands: &[&[u64]]) -> Result<Vec<Vec<u64>>>;

    /// The digest of each of these blocks of the instruction's [`Sweep`].
    fn digests(&self, instruction: &Instruction, blocks: &[u32]) -> Result<Vec<u64>> {
        let sweep = Sweep::with_blocks(instruction, blocks)?;
        blocks.iter().map(|block| digest_by_slices(self, instruction, sweep, *block)).collect()
    }

    /// The flags that each case leaves in the hardware. Nothing, if they cannot be read there.
    fn flags(&self, instruction: &Instruction, operands: &[&[u64]]) -> Result<Option<Vec<Flags>>> {
        _ = (instruction, operands);
        Ok(None)
    }

    /// As [`Instruction::map`].
    fn map<'a, R: Element + Pod>(
        &self,
        instruction: &Instruction,
        operands: impl OperandSlices<'a>,
        results: &mut [R],
    ) -> Result<()>
    where
        Self: Sized,
    {
        let (operands, results) = (operands.columns(), ColumnMut::of(results));
        let length =
            instruction.check_columns(&operands, std::slice::from_ref(&results), Simd::Portable)?;
        let mut columns = vec![vec![0; length]; operands.len()];
        operands
            .iter()
            .zip(&mut columns)
            .for_each(|(operand, column)| operand.load(column, Simd::Portable));
        let bits =
            results_of(self, instruction, &Vec::from_iter(columns.iter().map(Vec::as_slice)))?;
        results.store(&bits[0], Simd::Portable);
        Ok(())
    }
}

/// What the evaluator gives, if that is a result for every case.
pub(crate) fn results_of(
    evaluator: &(impl Evaluator + ?Sized),
    instruction: &Instruction,
    operands: &[&[u64]],
) -> Result<Vec<Vec<u64>>> {
    let results = evaluator.map_bits(instruction, operands)?;
    let cases = operands.first().map_or(0, |column| column.len());
    if results.len() != instruction.results().len()
        || results.iter().any(|column| column.len() != cases)
    {
        let message = format!(
            "the evaluator did not give each result of `{instruction}` for all {cases} cases"
        );
        return Err(Error::new(ErrorKind::Device, message));
    }
    Ok(results)
}

fn digest_by_slices(
    evaluator: &(impl Evaluator + ?Sized),
    instruction: &Instruction,
    sweep: Sweep,
    block: u32,
) -> Result<u64> {
    sweep.pieces(block).try_fold(0u64, |sum, indices| {
        let operands = sweep.columns(indices.clone());
        let results = results_of(
            evaluator,
            instruction,
            &Vec::from_iter(operands.iter().map(Vec::as_slice)),
        )?;
        Ok(indices
            .zip(&results[0])
            .fold(sum, |sum, (i, result)| sum.wrapping_add(hash(i.into(), *result))))
    })
}

impl Evaluator for Cpu {
    fn map_bits(&self, instruction: &Instruction, operands: &[&[u64]]) -> Result<Vec<Vec<u64>>> {
        Cpu::map_bits(*self, instruction, operands)
    }

    fn digests(&self, instruction: &Instruction, blocks: &[u32]) -> Result<Vec<u64>> {
        Cpu::digests(*self, instruction, blocks)
    }

    fn map<'a, R: Element + Pod>(
        &self,
        instruction: &Instruction,
        operands: impl OperandSlices<'a>,
        results: &mut [R],
    ) -> Result<()> {
        Cpu::map(*self, instruction, operands, results)
    }
}
