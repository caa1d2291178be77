//! Resolving an instruction, and asking about it.

use std::{
    borrow::Cow,
    ffi::{CStr, CString, c_char},
    ptr::{NonNull, null, null_mut},
};

use gpufloat::{Instruction, Mode, Type};

use crate::status::{Failure, Status, c_string, guarded};

/// One instruction of one chip, ready to run. It never changes, so any number of threads may use it
/// at once.
pub struct Handle {
    pub(crate) instruction: Instruction,
    name: CString,
    evidence: CString,
    basis: CString,
    notes: CString,
    pub(crate) operands: Vec<Port>,
    pub(crate) results: Vec<Port>,
}

/// An operand or a result.
pub(crate) struct Port {
    kind: CString,
    pub bytes: usize,
}

impl Handle {
    fn new(instruction: Instruction) -> Self {
        let port = |kind: &Type| Port { kind: c_string(kind), bytes: kind.size() };
        Self {
            name: c_string(instruction.name()),
            evidence: c_string(instruction.evidence()),
            basis: c_string(instruction.basis()),
            notes: c_string(Vec::from_iter(instruction.notes()).join(" ")),
            operands: instruction.operands().iter().map(port).collect(),
            results: instruction.results().iter().map(port).collect(),
            instruction,
        }
    }
}

/// # Safety
///
/// It must be null, or a string that outlives the call.
unsafe fn text<'a>(pointer: *const c_char) -> Result<Cow<'a, str>, Failure> {
    let pointer = NonNull::new(pointer.cast_mut())
        .ok_or_else(|| Failure::bad_argument("a string is null"))?;
    // SAFETY: as the caller promises.
    Ok(unsafe { CStr::from_ptr(pointer.as_ptr()) }.to_string_lossy())
}

/// Resolves an instruction, such as `rcp.approx.ftz.f32` on `H100`, into `*instruction`, which is
/// null after a failure. On AMD's chips it runs under the MODE of a compute kernel.
///
/// # Safety
///
/// Each pointer must be null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpufloat_resolve(
    chip: *const c_char,
    name: *const c_char,
    instruction: *mut *mut Handle,
) -> Status {
    // SAFETY: as the caller promises.
    unsafe { resolve(chip, name, None, instruction) }
}

/// As `gpufloat_resolve`, for one of AMD's instructions under these bits of the MODE register.
///
/// # Safety
///
/// Each pointer must be null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpufloat_resolve_in_mode(
    chip: *const c_char,
    name: *const c_char,
    mode: u32,
    instruction: *mut *mut Handle,
) -> Status {
    // SAFETY: as the caller promises.
    unsafe { resolve(chip, name, Some(Mode::from_bits(mode)), instruction) }
}

unsafe fn resolve(
    chip: *const c_char,
    name: *const c_char,
    mode: Option<Mode>,
    place: *mut *mut Handle,
) -> Status {
    guarded(|| {
        let place = NonNull::new(place)
            .ok_or_else(|| Failure::bad_argument("the place for the instruction is null"))?;
        // SAFETY: as the caller promises, for all the blocks here.
        let (chip, name) = unsafe {
            place.write(null_mut());
            (gpufloat::chip(&text(chip)?)?, text(name)?)
        };
        let instruction = match mode {
            Some(mode) => chip.instruction_in(&name, mode),
            None => chip.instruction(&name),
        }?;
        // SAFETY: as above.
        unsafe { place.write(Box::into_raw(Box::new(Handle::new(instruction)))) };
        Ok(())
    })
}

/// Frees an instruction, and the strings that were got from it. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_free(instruction: Option<Box<Handle>>) {
    drop(instruction);
}

/// The name, as the vendor's assembler spells it. This and the functions after it give null or 0
/// for a null instruction, or an index past the end.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_name(instruction: Option<&Handle>) -> *const c_char {
    instruction.map_or(null(), |it| it.name.as_ptr())
}

/// How well the model is known to match the chip: `exhaustive`, `sampled`, `inferred`, `documented`
/// or `bounded`. With `bounded`, the real bits are unknown.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_evidence(instruction: Option<&Handle>) -> *const c_char {
    instruction.map_or(null(), |it| it.evidence.as_ptr())
}

/// What the evidence consists of, in a phrase.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_basis(instruction: Option<&Handle>) -> *const c_char {
    instruction.map_or(null(), |it| it.basis.as_ptr())
}

/// What would surprise a reader of its results. For most instructions it is empty.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_notes(instruction: Option<&Handle>) -> *const c_char {
    instruction.map_or(null(), |it| it.notes.as_ptr())
}

/// How many operands it has.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_operand_count(instruction: Option<&Handle>) -> usize {
    instruction.map_or(0, |it| it.operands.len())
}

/// The type of an operand, such as `f32`, `bf16x2`, `s32` or `pred`.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_operand_type(
    instruction: Option<&Handle>,
    index: usize,
) -> *const c_char {
    instruction.and_then(|it| it.operands.get(index)).map_or(null(), |port| port.kind.as_ptr())
}

/// The bytes of each element in an operand's column: 1, 2, 4 or 8.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_operand_size(instruction: Option<&Handle>, index: usize) -> usize {
    instruction.and_then(|it| it.operands.get(index)).map_or(0, |port| port.bytes)
}

/// How many results it has.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_result_count(instruction: Option<&Handle>) -> usize {
    instruction.map_or(0, |it| it.results.len())
}

/// The type of a result, such as `f32`, `bf16x2`, `s32` or `pred`.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_result_type(
    instruction: Option<&Handle>,
    index: usize,
) -> *const c_char {
    instruction.and_then(|it| it.results.get(index)).map_or(null(), |port| port.kind.as_ptr())
}

/// The bytes of each element in a result's column: 1, 2, 4 or 8.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_result_size(instruction: Option<&Handle>, index: usize) -> usize {
    instruction.and_then(|it| it.results.get(index)).map_or(0, |port| port.bytes)
}

/// Each pair says whether an array is null, and its count.
pub(crate) fn checked(
    handle: Option<&Handle>,
    operands: (bool, usize),
    results: (bool, usize),
) -> Result<&Handle, Failure> {
    match handle {
        Some(handle)
            if (operands, results)
                == ((false, handle.operands.len()), (false, handle.results.len())) =>
        {
            Ok(handle)
        }
        _ => Err(misuse(handle, operands.1, results.1)),
    }
}

#[cold]
fn misuse(handle: Option<&Handle>, operands: usize, results: usize) -> Failure {
    let Some(handle) = handle else { return Failure::bad_argument("the instruction is null") };
    let (name, wanted) = (handle.instruction.name(), (handle.operands.len(), handle.results.len()));
    Failure::bad_argument(&match wanted == (operands, results) {
        true => "the array of operands or of results is null".into(),
        false => format!(
            "the counts of operands and results of `{name}` are {} and {}, not {operands} and {results}",
            wanted.0, wanted.1
        ),
    })
}
