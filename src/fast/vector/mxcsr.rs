//! f32 and f64 arithmetic under x86's MXCSR, which has the four roundings, both flushes and the
//! flags, and judges tininess as GPUs do. Rust code must not run under a changed MXCSR, so the
//! whole loop is one `asm!` block.

use std::arch::x86_64::{__m128i, __m256i, _mm256_movemask_epi8};

use bytemuck::{Pod, Zeroable};

use super::{Settings, native};
use crate::{
    Flags, Rounding, Simd,
    format::Word,
    simd::{DEFAULT_CONTROL, STICKY_FLAGS},
    unit::{Arithmetic, Operation},
};

/// So many bytes go round the loop at a time.
const STRIDE: usize = 64;

/// One of the host's instructions over columns, ready to run. It sets MXCSR itself and puts it back,
/// so it needs no [`crate::simd::DefaultEnvironment`].
#[derive(Clone, Copy)]
pub(crate) struct HostLoop {
    operation: Operation,
    control: u32,
    wants_flags: bool,
    pub lane_bytes: usize,
    run: Loop,
}

type Loop = unsafe fn(&HostLoop, *const u8, *const u8, *const u8, &mut [u8]) -> (Flags, bool);

impl HostLoop {
    /// Whether a loop can round as `unit` does, in lanes of `W` that hold its format.
    pub fn rounds_as<W: Word>(unit: &Arithmetic, settings: Settings) -> bool {
        // SSE2 has no fma. Working in f64 rounds twice, which does no harm in one direction, but can lose a flag.
        let may_round_twice = W::BITS == 32
            && unit.rounder.rounding != Rounding::NearestEven
            && !settings.wants_flags;
        match settings.simd.min(Simd::best()) {
            Simd::Scalar => false,
            Simd::Portable => unit.operation != Operation::Fma || may_round_twice,
            Simd::Avx2 | Simd::Avx512 => true,
        }
    }

    /// Nothing, if the host's instruction cannot serve. With `SATURATES`, results are clamped to the
    /// range from +0 to 1.
    pub fn new<const SATURATES: bool>(unit: &Arithmetic, settings: Settings) -> Option<Self> {
        // The clamp would take a subnormal result for zero wherever operands are flushed.
        let clamp_would_flush = SATURATES && unit.flush && !unit.rounder.flush;
        let (lane_bytes, run) = match () {
            _ if clamp_would_flush => return None,
            _ if native::has_loop::<u32>(unit, settings) => {
                (4, at::<u32, SATURATES>(settings.simd))
            }
            _ if native::has_loop::<u64>(unit, settings) => {
                (8, at::<u64, SATURATES>(settings.simd))
            }
            _ => return None,
        };
        let (operation, wants_flags) = (unit.operation, settings.wants_flags);
        Some(Self { operation, control: control(unit), wants_flags, lane_bytes, run })
    }

    /// Gives the flags, and whether any of the host's NaNs is left in the output. It does nothing
    /// unless the output fills a stride and the inputs are as long.
    #[inline]
    pub fn run(&self, inputs: [&[u8]; 3], output: &mut [u8]) -> Option<(Flags, bool)> {
        let [a, b, c] = inputs;
        let fits = output.len() >= STRIDE && a.len().min(b.len()).min(c.len()) >= output.len();
        // SAFETY: `new` chose a loop that this processor has, and the lengths were just checked.
        fits.then(|| unsafe { (self.run)(self, a.as_ptr(), b.as_ptr(), c.as_ptr(), output) })
    }
}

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

fn at<W: Word, const SATURATES: bool>(simd: Simd) -> Loop {
    match simd.min(Simd::best()) >= Simd::Avx2 {
        true => with_avx2::<W, SATURATES>,
        false => with_sse2::<W, SATURATES>,
    }
}

/// A vector with 1.0 in each lane.
#[inline(always)]
fn ones<W: Word, V: Pod>() -> V {
    let lanes = [W::cut(W::HOST.power_of_two(0)); 8];
    bytemuck::pod_read_unaligned(&bytemuck::cast_slice(&lanes)[..size_of::<V>()])
}

/// Runs the lines of one stride, at each offset `{i}`, under the loop's MXCSR. It gives the flags, and
/// `$prefix` is that of the vector instructions.
macro_rules! strides {
    ($prefix:literal, $host:ident, [$a:ident, $b:ident, $c:ident], $output:ident, [$($line:expr),+ $(,)?], $($operand:tt)+) => {{
        // The register as it was found, and as the loop left it.
        let mut mxcsr = [0_u32; 2];
        // Flags that are wanted must start clear. Others may stay, which spares a slow write.
        let compared = if $host.wants_flags { !0 } else { !STICKY_FLAGS };
        // SAFETY: no stride passes the end of the output, and MXCSR is put back.
        unsafe {
            std::arch::asm!(
                concat!($prefix, "stmxcsr [{mxcsr}]"),
                "and {i:e}, [{mxcsr}]",
                "cmp {i:e}, [{control}]",
                "mov {i:e}, 0",
                "je 2f",
                concat!($prefix, "ldmxcsr [{control}]"),
                "jmp 2f",
                ".p2align 6",
                "2: /* {c} */",
                $($line,)+
                "add {i}, 64",
                "cmp {i}, {last}",
                "jbe 2b",
                // Lanes that fill no stride get one that overlaps the one before.
                "sub {i}, 64",
                "cmp {i}, {last}",
                "mov {i}, {last}",
                "jb 2b",
                "test {wants_flags:e}, {wants_flags:e}",
                "jz 3f",
                concat!($prefix, "stmxcsr [{mxcsr} + 4]"),
                concat!("3: ", $prefix, "ldmxcsr [{mxcsr}]"),
                wants_flags = in(reg) u32::from($host.wants_flags),
                control = in(reg) &$host.control,
                mxcsr = in(reg) mxcsr.as_mut_ptr(),
                a = in(reg) $a,
                b = in(reg) $b,
                c = in(reg) $c,
                output = in(reg) $output.as_mut_ptr(),
                last = in(reg) $output.len() - STRIDE,
                i = inout(reg) u64::from(compared) => _,
                $($operand)+
                options(nostack),
            )
        }
        // The flags lie in AMD's order. Invalid is left to the chip's NaN rule.
        let numeric = Flags::DIVIDE_BY_ZERO | Flags::OVERFLOW | Flags::UNDERFLOW | Flags::INEXACT;
        Flags::from_bits(mxcsr[1] as u8) & numeric
    }};
}

/// # Safety
///
/// The output must fill a stride, and each input be good for as many bytes.
#[target_feature(enable = "avx2,fma")]
unsafe fn with_avx2<W: Word, const SATURATES: bool>(
    host: &HostLoop,
    a: *const u8,
    b: *const u8,
    c: *const u8,
    output: &mut [u8],
) -> (Flags, bool) {
    let mut nans = __m256i::zeroed();
    macro_rules! vector_loop {
        ($($operation:literal),+) => {
            match W::BITS {
                32 => vector_loop!("ps": $($operation),+),
                _ => vector_loop!("pd": $($operation),+),
            }
        };
        ($width:literal: $mnemonic:literal, $sources0:literal, $sources1:literal) => {
            strides!(
                "v", host, [a, b, c], output,
                [
                    "vmovups {x0}, [{a} + {i}]",
                    "vmovups {y}, [{b} + {i}]",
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
                ],
                saturates = const SATURATES as u8,
                one = in(ymm_reg) ones::<W, __m256i>(),
                x0 = out(ymm_reg) _,
                x1 = out(ymm_reg) _,
                y = out(ymm_reg) _,
                nans = inout(ymm_reg) nans,
            )
        };
    }
    let flags = match host.operation {
        Operation::Add => vector_loop!("vadd", "{x0}, {y}", "{x1}, {y}"),
        Operation::Sub => vector_loop!("vsub", "{x0}, {y}", "{x1}, {y}"),
        Operation::Mul => vector_loop!("vmul", "{x0}, {y}", "{x1}, {y}"),
        Operation::Div => vector_loop!("vdiv", "{x0}, {y}", "{x1}, {y}"),
        Operation::Sqrt => vector_loop!("vsqrt", "{x0}", "{x1}"),
        Operation::Fma => {
            vector_loop!("vfmadd213", "{y}, [{c} + {i}]", "{y}, [{c} + {i} + 32]")
        }
    };
    (flags, _mm256_movemask_epi8(nans) != 0)
}

/// # Safety
///
/// As for [`with_avx2`].
unsafe fn with_sse2<W: Word, const SATURATES: bool>(
    host: &HostLoop,
    a: *const u8,
    b: *const u8,
    c: *const u8,
    output: &mut [u8],
) -> (Flags, bool) {
    let mut nans = __m128i::zeroed();
    macro_rules! vector_loop {
        ($mnemonic:literal, $source:literal) => {
            match W::BITS {
                32 => vector_loop!("ps": concat!($mnemonic, "ps {x}, ", $source, " /* {z} */")),
                _ => vector_loop!("pd": concat!($mnemonic, "pd {x}, ", $source, " /* {z} */")),
            }
        };
        ($width:literal: $($line:expr),+) => {
            strides!(
                "", host, [a, b, c], output,
                [
                    ".irp at, 0, 16, 32, 48",
                    r"movups {x}, [{a} + {i} + \at]",
                    r"movups {y}, [{b} + {i} + \at]",
                    $($line,)+
                    ".if {saturates}",
                    concat!("max", $width, " {x}, {nans}"),
                    concat!("min", $width, " {x}, {one}"),
                    r"movups [{output} + {i} + \at], {x}",
                    ".else",
                    r"movups [{output} + {i} + \at], {x}",
                    concat!("cmpunord", $width, " {x}, {x}"),
                    "por {nans}, {x}",
                    ".endif",
                    ".endr",
                ],
                saturates = const SATURATES as u8,
                one = in(xmm_reg) ones::<W, __m128i>(),
                x = out(xmm_reg) _,
                y = out(xmm_reg) _,
                z = out(xmm_reg) _,
                nans = inout(xmm_reg) nans,
            )
        };
    }
    let flags = match host.operation {
        Operation::Add => vector_loop!("add", "{y}"),
        Operation::Sub => vector_loop!("sub", "{y}"),
        Operation::Mul => vector_loop!("mul", "{y}"),
        Operation::Div => vector_loop!("div", "{y}"),
        Operation::Sqrt => vector_loop!("sqrt", "{x}"),
        // The lower two lanes in x, and the upper two in z.
        Operation::Fma => vector_loop!(
            "ps": "cvtps2pd {x}, {x}",
            "cvtps2pd {y}, {y}",
            "mulpd {x}, {y}",
            r"cvtps2pd {y}, qword ptr [{c} + {i} + \at]",
            "addpd {x}, {y}",
            r"cvtps2pd {z}, qword ptr [{a} + {i} + \at + 8]",
            r"cvtps2pd {y}, qword ptr [{b} + {i} + \at + 8]",
            "mulpd {z}, {y}",
            r"cvtps2pd {y}, qword ptr [{c} + {i} + \at + 8]",
            "addpd {z}, {y}",
            "cvtpd2ps {x}, {x}",
            "cvtpd2ps {z}, {z}",
            "movlhps {x}, {z}"
        ),
    };
    (flags, bytemuck::cast::<_, u128>(nans) != 0)
}
