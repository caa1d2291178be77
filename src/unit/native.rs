//! f32 and f64 arithmetic, done by the host's own instructions where they give the very result.

use super::{Arithmetic, Lanes, Operation, Settings};
use crate::{Flags, Overflow, Rounding, Simd, format::Word};

/// Whether [`run`] can stand in for `unit` in lanes of `W`.
pub(super) fn serves<W: Word>(unit: &Arithmetic, settings: Settings) -> bool {
    let rounder = &unit.rounder;
    let same_format = unit.from.format == W::HOST.format && rounder.layout.format == W::HOST.format;
    let controllable = settings.simd >= Simd::Avx2
        && !matches!(rounder.rounding, Rounding::NearestAway | Rounding::Stochastic)
        && !(rounder.judges_early && (rounder.flush || settings.wants_flags));
    let default_mode = rounder.rounding == Rounding::NearestEven
        && !(unit.flush || rounder.flush || settings.wants_flags)
        && (unit.operation != Operation::Fma || cfg!(target_arch = "aarch64"));
    same_format && rounder.overflow == Overflow::Ieee && (controllable || default_mode)
}

/// Gives the flags, and whether the host's NaNs may be left in the output.
pub(super) fn run<W: Word>(unit: &Arithmetic, lanes: &mut Lanes<W>) -> (Flags, bool) {
    #[cfg(target_arch = "x86_64")]
    if lanes.settings.simd.min(Simd::best()) >= Simd::Avx2 {
        // SAFETY: AVX2 and FMA were detected.
        return unsafe { avx::run(unit, lanes) };
    }
    macro_rules! each {
        (|$inputs:pat_param| $result:expr) => {
            lanes.each(
                #[inline(always)]
                |inputs, _, _| {
                    let $inputs = inputs.map(W::to_host);
                    W::from_host($result)
                },
            )
        };
    }
    let flags = match unit.operation {
        Operation::Add => each!(|[a, b, ..]| a + b),
        Operation::Sub => each!(|[a, b, ..]| a - b),
        Operation::Mul => each!(|[a, b, ..]| a * b),
        Operation::Div => each!(|[a, b, ..]| a / b),
        Operation::Fma => each!(|[a, b, c, _]| W::host_fma(a, b, c)),
        Operation::Sqrt => each!(|[a, ..]| W::host_sqrt(a)),
    };
    (flags, true)
}

/// MXCSR has the four roundings, both flushes and the flags, and judges tininess as GPUs do. Rust
/// code must not run under a changed MXCSR, so the whole loop is one `asm!` block.
#[cfg(target_arch = "x86_64")]
mod avx {
    use super::*;
    use crate::simd::host::DEFAULT_CONTROL;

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

    #[target_feature(enable = "avx2,fma")]
    pub fn run<W: Word>(unit: &Arithmetic, lanes: &mut Lanes<W>) -> (Flags, bool) {
        let bytes = size_of_val(lanes.output) / STRIDE * STRIDE;
        let whole = bytes / size_of::<W>();
        let [a, b, c, _] = lanes.inputs.map(|input| input[..whole].as_ptr());
        let mut mxcsr = [control(unit), 0];
        let mut nans = std::arch::x86_64::_mm256_setzero_si256();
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
                        "vmovups [{output} + {i}], {x0}",
                        "vmovups [{output} + {i} + 32], {x1}",
                        concat!("vcmpunord", $width, " {y}, {x0}, {x1}"),
                        "vpor {nans}, {nans}, {y}",
                        "add {i}, 64",
                        "3: cmp {i}, {bytes}",
                        "jb 2b",
                        "vstmxcsr [{mxcsr}]",
                        "vldmxcsr [{mxcsr} + 4]",
                        mxcsr = in(reg) mxcsr.as_mut_ptr(),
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
        let mut tail = Lanes {
            inputs: lanes.inputs.map(|input| &input[whole..]),
            output: &mut lanes.output[whole..],
            settings: lanes.settings,
        };
        // The flags lie in AMD's order. Invalid is left to the chip's NaN rule.
        let numeric = Flags::DIVIDE_BY_ZERO | Flags::OVERFLOW | Flags::UNDERFLOW | Flags::INEXACT;
        let flags = Flags::from_bits(mxcsr[0] as u8) & numeric | tail.by_definition(unit);
        (flags, std::arch::x86_64::_mm256_movemask_epi8(nans) != 0)
    }
}
