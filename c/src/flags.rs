//! Exception flags, in the bit order of AMD's status register.

use gpufloat::Flags;

use crate::status::Failure;

/// The operation has no meaningful result, or met a signalling NaN.
pub const GPUFLOAT_INVALID: u32 = 1;
/// An operand was subnormal, and was not flushed. Only AMD's chips raise this.
pub const GPUFLOAT_DENORMAL: u32 = 2;
/// Finite operands gave an exact infinity.
pub const GPUFLOAT_DIVIDE_BY_ZERO: u32 = 4;
/// The rounded result was too large for its format.
pub const GPUFLOAT_OVERFLOW: u32 = 8;
/// The result was tiny and inexact.
pub const GPUFLOAT_UNDERFLOW: u32 = 16;
/// The result differs from the exact one.
pub const GPUFLOAT_INEXACT: u32 = 32;
/// An integer division met a zero divisor. Only AMD's chips raise this.
pub const GPUFLOAT_INTEGER_DIVIDE_BY_ZERO: u32 = 64;

/// Adds what `call` raises to the caller's word, if there is one.
///
/// # Safety
///
/// `flags` must be null or valid.
#[inline(always)]
pub(crate) unsafe fn with_flags(
    flags: *mut u32,
    call: impl FnOnce(Option<&mut Flags>) -> gpufloat::Result<()>,
) -> Result<(), Failure> {
    if flags.is_null() {
        return Ok(call(None)?);
    }
    let mut raised = Flags::NONE;
    call(Some(&mut raised))?;
    // SAFETY: as the caller promises.
    unsafe { *flags |= u32::from(raised.bits()) };
    Ok(())
}
