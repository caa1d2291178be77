//! Running an instruction on columns.

use std::{ffi::c_void, ops::Range, slice};

use gpufloat::Cpu;
use smallvec::{SmallVec, smallvec};

use crate::{
    flags::with_flags,
    handle::{Handle, Port, checked},
    status::{Failure, Status, guarded},
};

/// Runs `length` cases. There is a column for each operand and each result, with elements of the
/// size that `gpufloat_operand_size` or `gpufloat_result_size` gives. `flags` is as in
/// `gpufloat_eval1`. With `threads` above 1, long columns are shared among at most so many.
///
/// # Safety
///
/// Each array and column must be null, or as long as is said. Results may overlap operands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpufloat_map(
    instruction: Option<&Handle>,
    operands: *const *const c_void,
    operand_count: usize,
    results: *const *mut c_void,
    result_count: usize,
    length: usize,
    threads: usize,
    flags: *mut u32,
) -> Status {
    let call = Columns { operands, operand_count, results, result_count, length };
    // SAFETY: as the caller promises.
    guarded(|| unsafe { call.run(instruction, None, threads, flags) })
}

/// As `gpufloat_map`, for a wave or warp of at most 64 lanes. A lane whose bit in `exec` is clear
/// keeps its results, and raises nothing.
///
/// # Safety
///
/// As for `gpufloat_map`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpufloat_wave(
    instruction: Option<&Handle>,
    operands: *const *const c_void,
    operand_count: usize,
    results: *const *mut c_void,
    result_count: usize,
    lanes: usize,
    exec: u64,
    flags: *mut u32,
) -> Status {
    let call = Columns { operands, operand_count, results, result_count, length: lanes };
    // SAFETY: as the caller promises.
    guarded(|| unsafe { call.run(instruction, Some(exec), 1, flags) })
}

struct Columns {
    operands: *const *const c_void,
    operand_count: usize,
    results: *const *mut c_void,
    result_count: usize,
    length: usize,
}

type Few<T> = SmallVec<[T; 4]>;

impl Columns {
    /// # Safety
    ///
    /// As for [`gpufloat_map`].
    unsafe fn run(
        self,
        handle: Option<&Handle>,
        exec: Option<u64>,
        threads: usize,
        flags: *mut u32,
    ) -> Result<(), Failure> {
        let Self { operands, operand_count, results, result_count, length } = self;
        let handle = checked(
            handle,
            (operands.is_null(), operand_count),
            (results.is_null(), result_count),
        )?;
        if length == 0 {
            return Ok(());
        }
        // SAFETY: both arrays are as long as was just checked.
        let (operands, results) = unsafe {
            (
                spans(operands, &handle.operands, length)?,
                spans(results.cast(), &handle.results, length)?,
            )
        };
        let overlap = |a: &Span, b: &Span| a.start < b.end && b.start < a.end;
        if results
            .iter()
            .enumerate()
            .any(|(i, one)| results[..i].iter().any(|other| overlap(one, other)))
        {
            return Err(Failure::bad_argument("two columns of results overlap"));
        }
        // An emulator's destination is often one of its sources. Such an operand is read from a copy.
        let is_overwritten = |operand: &Span| results.iter().any(|result| overlap(operand, result));
        let words = |span: &Span| size(span).div_ceil(size_of::<u64>());
        let mut copies: SmallVec<[u64; 128]> =
            smallvec![0; operands.iter().filter(|span| is_overwritten(span)).map(words).sum()];
        let (mut next_copy, mut sources, mut destinations) =
            (copies.as_mut_ptr(), Few::new(), Few::new());
        // SAFETY: the spans are the caller's columns, and the copies have just enough words. After
        // copying, no source overlaps a destination.
        unsafe {
            for span in &operands {
                let mut start = span.start;
                if is_overwritten(span) {
                    start = next_copy.cast();
                    start.copy_from_nonoverlapping(span.start, size(span));
                    next_copy = next_copy.add(words(span));
                }
                sources.push(slice::from_raw_parts(start, size(span)));
            }
            destinations.extend(
                results.iter().map(|span| slice::from_raw_parts_mut(span.start, size(span))),
            );
            let cpu = Cpu::detect()?.with_threads(threads);
            with_flags(flags, |flags| {
                cpu.map_lanes(&handle.instruction, exec, &sources, &mut destinations, flags)
            })
        }
    }
}

/// The bytes of a column.
type Span = Range<*mut u8>;

fn size(span: &Span) -> usize {
    span.end.addr() - span.start.addr()
}

/// # Safety
///
/// There must be a pointer for each port.
unsafe fn spans(
    columns: *const *const c_void,
    ports: &[Port],
    length: usize,
) -> Result<Few<Span>, Failure> {
    let mut spans = Few::new();
    for (index, port) in ports.iter().enumerate() {
        // SAFETY: as the caller promises.
        let start = unsafe { columns.add(index).read() }.cast::<u8>().cast_mut();
        let bytes = length.checked_mul(port.bytes).filter(|bytes| isize::try_from(*bytes).is_ok());
        match bytes {
            _ if start.is_null() => return Err(Failure::bad_argument("a column is null")),
            None => return Err(Failure::bad_argument("the length is more than memory holds")),
            Some(bytes) => spans.push(start..start.wrapping_add(bytes)),
        }
    }
    Ok(spans)
}
