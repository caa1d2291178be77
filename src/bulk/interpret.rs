//! Runs what is no circuit over slices.

use crate::{
    Flags, Result, Simd,
    isa::{Column, ColumnMut, Interpreter},
};

/// One case at a time.
pub(super) fn interpret(
    interpreter: &Interpreter,
    operands: &[Column],
    results: &mut [ColumnMut],
) -> Result<Flags> {
    let (mut case, mut flags) = (vec![0u64; operands.len()], Flags::NONE);
    for i in 0..results[0].len() {
        for (column, operand) in operands.iter().zip(case.chunks_mut(1)) {
            column.slice(i..i + 1).load(operand, Simd::Portable);
        }
        for (column, result) in results.iter_mut().zip(interpreter(&case, &mut flags)?) {
            column.slice(i..i + 1).store(&[result], Simd::Portable);
        }
    }
    Ok(flags)
}
