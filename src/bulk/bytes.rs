//! Slice calls for a caller that learns the types only at run time, such as another language.

use super::Cpu;
use crate::{
    Instruction, Result, Type,
    isa::{Column, ColumnMut, Holder},
};

impl Cpu {
    /// Runs any instruction on columns that are given as bytes, one for each operand and each
    /// result, and copies none of them. An element is the smallest of `u8`, `u16`, `u32` and `u64`
    /// that holds its type, in the host's byte order and with that integer's alignment.
    ///
    /// ```
    /// let negate = gpufloat::chip("ieee")?.instruction("neg.e4m3")?;
    /// let mut negated = [0; 2];
    /// gpufloat::Cpu::detect()?.map_bytes(&negate, &[&[0x38, 0xaa]], &mut [&mut negated])?;
    /// assert_eq!(negated, [0xb8, 0x2a]);
    /// # Ok::<(), gpufloat::Error>(())
    /// ```
    pub fn map_bytes(
        self,
        instruction: &Instruction,
        operands: &[&[u8]],
        results: &mut [&mut [u8]],
    ) -> Result<()> {
        instruction.check_count(operands.len())?;
        let (wanted, given) = (instruction.results().len(), results.len());
        if given != wanted {
            let how = format_args!("needs a column for each result: {wanted}, not {given}");
            return Err(instruction.misused(how));
        }
        if operands.iter().all(|bytes| bytes.is_empty()) && results.iter().all(|r| r.is_empty()) {
            // The address of an empty slice of bytes need not suit a wider type.
            return Ok(());
        }
        let holder = |kind: &Type, bytes: &[u8]| {
            let holder = Holder::smallest(*kind);
            let is_whole = (bytes.as_ptr().addr() | bytes.len()).is_multiple_of(holder.bytes);
            is_whole.then_some(holder).ok_or_else(|| {
                instruction.misused(format_args!("needs whole, aligned elements of {kind}"))
            })
        };
        let operands = (instruction.operands().iter().zip(operands))
            .map(|(kind, bytes)| Ok(Column { holder: holder(kind, bytes)?, bytes }))
            .collect::<Result<Vec<_>>>()?;
        let mut results = (instruction.results().iter().zip(results))
            .map(|(kind, bytes)| Ok(ColumnMut { holder: holder(kind, bytes)?, bytes }))
            .collect::<Result<Vec<_>>>()?;
        if results.iter().any(|column| column.len() != results[0].len()) {
            return Err(instruction.misused("needs columns of one length for its results"));
        }
        self.run(instruction, &operands, &mut results, false).map(drop)
    }
}
