//! f32 and f64 arithmetic under x86's MXCSR, which has the four roundings, both flushes and the
//! flags, and judges tininess as GPUs do. Rust code must not run under a changed MXCSR, so the
//! whole loop is one `asm!` block.

use super::Lanes;
use crate::{
    Flags, Rounding, Simd,
    format::Word,
    simd::DEFAULT_CONTROL,
    unit::{Arithmetic, Operation, Unit},
};

/// Two vectors go round the loop at a time.
const STRIDE: usize = 64;

fn control(unit: &Arithmetic) -> u32 {
    let rounding = match unit.rounder.rounding {
        Rounding::Down => 1,
        Rounding::Up => 2,
        Rounding::TowardZero => 3,
        _ => 0,
    };
    let (denormals_are_zero, flush_to_zero) = (unit.flush, unit.rounder.flush);
    DEFAULT_CONTROL
        | u32::from(denormals_are_zero) << 6
        | rounding << 13
        | u32::from(flush_to_zero) << 15
}

/// Gives the flags, and whether any of the host's NaNs is left in the output; or nothing, if it cannot serve.
/// The lanes that do not fill a stride go to `definition`.
pub(in crate::fast) fn run<W: Word, const SATURATES: bool>(
    unit: &Arithmetic,
    definition: &impl Unit,
    lanes: &mut Lanes<W>,
) -> Option<(Flags, bool)> {
    let has_avx2 = lanes.settings.simd.min(Simd::best()) >= Simd::Avx2;
    // The clamp would take a subnormal result for zero wherever operands are flushed.
    let flushes_alike = if unit.rounder.flush {
        !unit.rounder.tininess_before_rounding
    } else {
        !(SATURATES && unit.flush)
    };
    // SAFETY: AVX2 and FMA were detected.
    (has_avx2 && flushes_alike)
        .then(|| unsafe { with_avx2::<W, SATURATES>(unit, definition, lanes) })
}

#[target_feature(enable = "avx2,fma")]
fn with_avx2<W: Word, const SATURATES: bool>(
    unit: &Arithmetic,
    definition: &impl Unit,
    lanes: &mut Lanes<W>,
) -> (Flags, bool) {
    let bytes = size_of_val(lanes.output) / STRIDE * STRIDE;
    let whole = bytes / size_of::<W>();
    let [a, b, c, _] = lanes.inputs.map(|input| input[..whole].as_ptr());
    let mut mxcsr = [control(unit), 0];
    // Slice calls run under the default, and swapping it would be much of a short one.
    let swaps = u32::from(mxcsr[0] != DEFAULT_CONTROL || lanes.settings.wants_flags);
    let mut nans = std::arch::x86_64::_mm256_setzero_si256();
    let one: std::arch::x86_64::__m256i = bytemuck::pod_read_unaligned(
        &bytemuck::cast_slice(&[W::cut(W::HOST.power_of_two(0)); 8])[..32],
    );
    macro_rules! vector_loop {
        ($($operation:literal),+) => {
            match W::BITS {
                32 => vector_loop!("ps": $($operation),+),
                _ => vector_loop!("pd": $($operation),+),
            }
        };
        ($width:literal: $mnemonic:literal, $sources0:literal, $sources1:literal) => {
            // SAFETY: every pointer is good for `bytes` bytes, and MXCSR is put back.
            unsafe {
                std::arch::asm!(
                    "test {swaps:e}, {swaps:e}",
                    "jz 3f",
                    "vstmxcsr [{mxcsr} + 4]",
                    "vldmxcsr [{mxcsr}]",
                    "jmp 3f",
                    ".p2align 6",
                    "2: vmovups {x0}, [{a} + {i}]",
                    "vmovups {y}, [{b} + {i}] /* {c} */",
                    concat!($mnemonic, $width, " {x0}, ", $sources0),
                    "vmovups {x1}, [{a} + {i} + 32]",
                    "vmovups {y}, [{b} + {i} + 32]",
                    concat!($mnemonic, $width, " {x1}, ", $sources1),
                    // With a NaN or two zeros, max gives its second operand: `nans`, which stays +0.
                    ".if {saturates}",
                    concat!("vmax", $width, " {x0}, {x0}, {nans}"),
                    concat!("vmax", $width, " {x1}, {x1}, {nans}"),
                    concat!("vmin", $width, " {x0}, {x0}, {one}"),
                    concat!("vmin", $width, " {x1}, {x1}, {one}"),
                    ".else",
                    concat!("vcmpunord", $width, " {y}, {x0}, {x1}"),
                    "vpor {nans}, {nans}, {y}",
                    ".endif",
                    "vmovups [{output} + {i}], {x0}",
                    "vmovups [{output} + {i} + 32], {x1}",
                    "add {i}, 64",
                    "3: cmp {i}, {bytes}",
                    "jb 2b",
                    "test {swaps:e}, {swaps:e}",
                    "jz 4f",
                    "vstmxcsr [{mxcsr}]",
                    "vldmxcsr [{mxcsr} + 4]",
                    "4:",
                    swaps = in(reg) swaps,
                    mxcsr = in(reg) mxcsr.as_mut_ptr(),
                    saturates = const SATURATES as u8,
                    one = in(ymm_reg) one,
                    a = in(reg) a,
                    b = in(reg) b,
                    c = in(reg) c,
                    output = in(reg) lanes.output.as_mut_ptr(),
                    bytes = in(reg) bytes,
                    i = inout(reg) 0usize => _,
                    x0 = out(ymm_reg) _,
                    x1 = out(ymm_reg) _,
                    y = out(ymm_reg) _,
                    nans = inout(ymm_reg) nans,
                    options(nostack),
                )
            }
        };
    }
    match unit.operation {
        Operation::Add => vector_loop!("vadd", "{x0}, {y}", "{x1}, {y}"),
        Operation::Sub => vector_loop!("vsub", "{x0}, {y}", "{x1}, {y}"),
        Operation::Mul => vector_loop!("vmul", "{x0}, {y}", "{x1}, {y}"),
        Operation::Div => vector_loop!("vdiv", "{x0}, {y}", "{x1}, {y}"),
        Operation::Sqrt => vector_loop!("vsqrt", "{x0}", "{x1}"),
        Operation::Fma => {
            vector_loop!("vfmadd213", "{y}, [{c} + {i}]", "{y}, [{c} + {i} + 32]")
        }
    }
    let mut tail = lanes
        .settings
        .lanes(&lanes.inputs.map(|input| &input[whole..]), &mut lanes.output[whole..]);
    // The flags lie in AMD's order. Invalid is left to the chip's NaN rule.
    let numeric = Flags::DIVIDE_BY_ZERO | Flags::OVERFLOW | Flags::UNDERFLOW | Flags::INEXACT;
    let flags = Flags::from_bits(mxcsr[0] as u8) & numeric | tail.by_definition(definition);
    (flags, std::arch::x86_64::_mm256_movemask_epi8(nans) != 0)
}
