//! f32 and f64 arithmetic, done by the host's own instructions where they give the very result.

use super::{Arithmetic, Clamp, Inputs, Lanes, Operation, Settings, Unit, lanes::each};
use crate::{Flags, Overflow, Rounding, Simd, arith::Log, format::Word};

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

/// Gives the flags, and whether any of the host's NaNs is left in the output.
pub(super) fn run<W: Word>(unit: &Arithmetic, lanes: &mut Lanes<W>) -> (Flags, bool) {
    #[cfg(target_arch = "x86_64")]
    if lanes.settings.simd.min(Simd::best()) >= Simd::Avx2 {
        // SAFETY: AVX2 and FMA were detected.
        return unsafe { avx::run::<W, false>(unit, lanes) };
    }
    macro_rules! on_host {
        (|$inputs:pat_param| $result:expr) => {
            each!(lanes, |inputs| {
                let $inputs = inputs.map(W::to_host);
                W::from_host($result)
            })
        };
    }
    let flags = match unit.operation {
        Operation::Add => on_host!(|[a, b, ..]| a + b),
        Operation::Sub => on_host!(|[a, b, ..]| a - b),
        Operation::Mul => on_host!(|[a, b, ..]| a * b),
        Operation::Div => on_host!(|[a, b, ..]| a / b),
        Operation::Fma => on_host!(|[a, b, c, _]| W::host_fma(a, b, c)),
        Operation::Sqrt => on_host!(|[a, ..]| W::host_sqrt(a)),
    };
    (flags, lanes.has_nans())
}

/// An operation, and then a clamp to the range from +0 to 1. One loop of the host does both.
pub(crate) struct Saturating(pub Arithmetic);

impl Saturating {
    fn clamp(&self) -> Clamp {
        let layout = self.0.rounder.layout;
        Clamp { layout, upper: layout.power_of_two(0), keeps_nan: false }
    }
}

impl Unit for Saturating {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.clamp().eval([self.0.eval(inputs, flags), 0, 0, 0], flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.clamp().observe([self.0.observe(inputs, log), 0, 0, 0], log)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let settings = lanes.settings;
        #[cfg(target_arch = "x86_64")]
        if settings.simd.min(Simd::best()) >= Simd::Avx2
            && serves::<W>(&self.0, settings)
            && !settings.wants_flags
        {
            // SAFETY: AVX2 and FMA were detected.
            return unsafe { avx::run::<W, true>(&self.0, &mut lanes).0 };
        }
        let unclamped = lanes.take_spare();
        let flags = self.0.map(Lanes { output: unclamped, ..lanes });
        flags | self.clamp().map(settings.pass(&[unclamped], lanes.output))
    }

    fn needs_wide_lanes(&self, settings: Settings) -> bool {
        self.0.needs_wide_lanes(settings)
    }

    fn is_native(&self, settings: Settings) -> bool {
        self.0.is_native(settings)
    }
}

/// MXCSR has the four roundings, both flushes and the flags, and judges tininess as GPUs do. Rust
/// code must not run under a changed MXCSR, so the whole loop is one `asm!` block.
#[cfg(target_arch = "x86_64")]
mod avx {
    use super::*;
    use crate::simd::DEFAULT_CONTROL;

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
    pub fn run<W: Word, const SATURATES: bool>(
        unit: &Arithmetic,
        lanes: &mut Lanes<W>,
    ) -> (Flags, bool) {
        let bytes = size_of_val(lanes.output) / STRIDE * STRIDE;
        let whole = bytes / size_of::<W>();
        let [a, b, c, _] = lanes.inputs.map(|input| input[..whole].as_ptr());
        let mut mxcsr = [control(unit), 0];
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
                        "vstmxcsr [{mxcsr}]",
                        "vldmxcsr [{mxcsr} + 4]",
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
            .pass(&lanes.inputs.map(|input| &input[whole..]), &mut lanes.output[whole..]);
        // The flags lie in AMD's order. Invalid is left to the chip's NaN rule.
        let numeric = Flags::DIVIDE_BY_ZERO | Flags::OVERFLOW | Flags::UNDERFLOW | Flags::INEXACT;
        let of_tail = if SATURATES {
            tail.by_definition(&Saturating(*unit))
        } else {
            tail.by_definition(unit)
        };
        let flags = Flags::from_bits(mxcsr[0] as u8) & numeric | of_tail;
        (flags, std::arch::x86_64::_mm256_movemask_epi8(nans) != 0)
    }
}
