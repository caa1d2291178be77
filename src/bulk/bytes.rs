//! Slice calls for a caller that learns the types only at run time, such as another language.

use super::Cpu;
use crate::{
    Flags, Instruction, Result, Type,
    isa::{Column, ColumnMut, Columns, Holder},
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
        self.map_lanes(instruction, None, operands, results, None)
    }

    /// As [`Self::map_bytes`], with what an emulator needs.
    ///
    /// With `exec`, the columns are a wave of at most 64 lanes, and a lane whose bit is clear keeps
    /// its results and raises nothing. If `flags` is given, those that were raised and recorded are
    /// added to it; otherwise none is worked out.
    pub fn map_lanes(
        self,
        instruction: &Instruction,
        exec: Option<u64>,
        operands: &[&[u8]],
        results: &mut [&mut [u8]],
        flags: Option<&mut Flags>,
    ) -> Result<()> {
        instruction.check_count(operands.len())?;
        instruction.check_result_count(results.len())?;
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
            .collect::<Result<Columns<_>>>()?;
        let mut results = (instruction.results().iter().zip(results))
            .map(|(kind, bytes)| Ok(ColumnMut { holder: holder(kind, bytes)?, bytes }))
            .collect::<Result<Columns<_>>>()?;
        if results.iter().any(|column| column.len() != results[0].len()) {
            return Err(instruction.misused("needs columns of one length for its results"));
        }
        let raised = match exec {
            Some(exec) => {
                self.run_wave(instruction, exec, &operands, &mut results, flags.is_some())
            }
            None => self.run(instruction, &operands, &mut results, flags.is_some()),
        }?;
        if let Some(flags) = flags {
            *flags |= raised;
        }
        Ok(())
    }
}
