//! Running an instruction on one case.

use std::slice;

use gpufloat::Operands;
use smallvec::SmallVec;

use crate::{
    flags::with_flags,
    handle::{Handle, checked},
    status::{Failure, Status, guarded},
};

/// Runs an instruction of one operand, and writes its first result. Both are bit patterns, in the low
/// bits of a word. The flags that the chip records are added to `*flags`; if that is null, none is
/// worked out.
///
/// # Safety
///
/// Each pointer must be null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpufloat_eval1(
    instruction: Option<&Handle>,
    a: u64,
    result: *mut u64,
    flags: *mut u32,
) -> Status {
    // SAFETY: as the caller promises.
    unsafe { eval(instruction, a, result, flags) }
}

/// As `gpufloat_eval1`, for two operands.
///
/// # Safety
///
/// Each pointer must be null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpufloat_eval2(
    instruction: Option<&Handle>,
    a: u64,
    b: u64,
    result: *mut u64,
    flags: *mut u32,
) -> Status {
    // SAFETY: as the caller promises.
    unsafe { eval(instruction, (a, b), result, flags) }
}

/// As `gpufloat_eval1`, for three operands.
///
/// # Safety
///
/// Each pointer must be null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpufloat_eval3(
    instruction: Option<&Handle>,
    a: u64,
    b: u64,
    c: u64,
    result: *mut u64,
    flags: *mut u32,
) -> Status {
    // SAFETY: as the caller promises.
    unsafe { eval(instruction, (a, b, c), result, flags) }
}

#[inline(always)]
unsafe fn eval(
    handle: Option<&Handle>,
    operands: impl Operands,
    result: *mut u64,
    flags: *mut u32,
) -> Status {
    match handle {
        Some(handle) if !result.is_null() && flags.is_null() => guarded(|| {
            let bits = handle.instruction.eval(operands)?;
            // SAFETY: it is not null, so the caller promises that it is valid.
            unsafe { result.write(bits) };
            Ok(())
        }),
        // SAFETY: as the caller promises.
        _ => unsafe { eval_with_flags(handle, operands, result, flags) },
    }
}

/// Kept apart, so that a call without flags has few registers to save.
#[inline(never)]
unsafe fn eval_with_flags(
    handle: Option<&Handle>,
    operands: impl Operands,
    result: *mut u64,
    flags: *mut u32,
) -> Status {
    guarded(|| {
        let missing =
            || Failure::bad_argument("the instruction or the place for the result is null");
        let handle = handle.filter(|_| !result.is_null()).ok_or_else(missing)?;
        let (bits, raised) = handle.instruction.eval_with_flags(operands)?;
        // SAFETY: `eval` comes here with a null `flags` only if another pointer is null too.
        unsafe { (*result, *flags) = (bits, *flags | u32::from(raised.bits())) };
        Ok(())
    })
}

/// As `gpufloat_eval1`, for any number of operands and all the results.
///
/// # Safety
///
/// Each array must be null, or have as many words as its count says. They may overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpufloat_eval(
    instruction: Option<&Handle>,
    operands: *const u64,
    operand_count: usize,
    results: *mut u64,
    result_count: usize,
    flags: *mut u32,
) -> Status {
    guarded(|| {
        let handle = checked(
            instruction,
            (operands.is_null(), operand_count),
            (results.is_null(), result_count),
        )?;
        let mut words = SmallVec::<[u64; 2]>::from_elem(0, result_count);
        // SAFETY: as the caller promises. Results are stored only once the operands have been read.
        unsafe {
            let operands = slice::from_raw_parts(operands, operand_count);
            with_flags(flags, |flags| handle.instruction.eval_into(operands, &mut words, flags))?;
            results.copy_from_nonoverlapping(words.as_ptr(), result_count);
        }
        Ok(())
    })
}
