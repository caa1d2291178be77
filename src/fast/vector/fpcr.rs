//! f32 and f64 arithmetic under Arm's FPCR, which has the four roundings. Its flushing and its flags
//! judge tininess before rounding, as no GPU does, so they are not used. Rust code must not run under
//! a changed FPCR, so the whole loop is one `asm!` block.

use std::arch::aarch64::{vdupq_n_u32, vminvq_u32};

use super::{Settings, native};
use crate::{
    Flags, Rounding, Simd,
    format::Word,
    unit::{Arithmetic, Operation},
};

const VECTOR_BYTES: usize = 16;

/// One of the host's instructions over columns, ready to run. It sets FPCR itself and puts it back,
/// so it needs no [`crate::simd::DefaultEnvironment`].
#[derive(Clone, Copy)]
pub(crate) struct HostLoop {
    operation: Operation,
    control: u64,
    pub lane_bytes: usize,
}

impl HostLoop {
    /// Whether a loop can round as `unit` does, in lanes of `W` that hold its format.
    pub fn rounds_as<W: Word>(_: &Arithmetic, settings: Settings) -> bool {
        settings.simd != Simd::Scalar && !settings.wants_flags
    }

    /// Nothing, if the host's instruction cannot serve. No loop `SATURATES`.
    pub fn new<const SATURATES: bool>(unit: &Arithmetic, settings: Settings) -> Option<Self> {
        let lane_bytes = match () {
            _ if SATURATES || unit.flush || unit.rounder.flush => return None,
            _ if native::has_loop::<u32>(unit, settings) => 4,
            _ if native::has_loop::<u64>(unit, settings) => 8,
            _ => return None,
        };
        let rounding = match unit.rounder.rounding {
            Rounding::Up => 1,
            Rounding::Down => 2,
            Rounding::TowardZero => 3,
            _ => 0,
        };
        Some(Self { operation: unit.operation, control: rounding << 22, lane_bytes })
    }

    /// Gives no flags, and whether any of the host's NaNs is left in the output. It does nothing
    /// unless the output fills a vector and the inputs are as long.
    pub fn run(&self, [a, b, c]: [&[u8]; 3], output: &mut [u8]) -> Option<(Flags, bool)> {
        if output.len() < VECTOR_BYTES || a.len().min(b.len()).min(c.len()) < output.len() {
            return None;
        }
        // SAFETY: every AArch64 target has NEON.
        let mut numbers = unsafe { vdupq_n_u32(!0) };
        macro_rules! vector_loop {
            ($mnemonic:literal $(, $source:literal)*) => {
                match self.lane_bytes {
                    4 => vector_loop!(".4s": $mnemonic $(, $source)*),
                    _ => vector_loop!(".2d": $mnemonic $(, $source)*),
                }
            };
            ($lanes:literal: $mnemonic:literal $(, $source:literal)*) => {
                // SAFETY: no vector passes the end of the output, and FPCR is put back.
                unsafe {
                    std::arch::asm!(
                        "mrs {found}, fpcr",
                        "msr fpcr, {control}",
                        "2: ldr {x:q}, [{a}, {i}]",
                        "ldr {y:q}, [{b}, {i}]",
                        "ldr {z:q}, [{c}, {i}]",
                        concat!($mnemonic, " {z:v}", $lanes $(, ", ", $source, $lanes)*),
                        "str {z:q}, [{output}, {i}]",
                        concat!("fcmeq {z:v}", $lanes, ", {z:v}", $lanes, ", {z:v}", $lanes),
                        "and {numbers:v}.16b, {numbers:v}.16b, {z:v}.16b",
                        "add {i}, {i}, 16",
                        "cmp {i}, {last}",
                        "b.ls 2b",
                        // Lanes that fill no vector get one that overlaps the one before.
                        "sub {i}, {i}, 16",
                        "cmp {i}, {last}",
                        "mov {i}, {last}",
                        "b.lo 2b",
                        "msr fpcr, {found}",
                        control = in(reg) self.control,
                        found = out(reg) _,
                        a = in(reg) a.as_ptr(),
                        b = in(reg) b.as_ptr(),
                        c = in(reg) c.as_ptr(),
                        output = in(reg) output.as_mut_ptr(),
                        last = in(reg) output.len() - VECTOR_BYTES,
                        i = inout(reg) 0_usize => _,
                        x = out(vreg) _,
                        y = out(vreg) _,
                        z = out(vreg) _,
                        numbers = inout(vreg) numbers,
                        options(nostack),
                    )
                }
            };
        }
        match self.operation {
            Operation::Add => vector_loop!("fadd", "{x:v}", "{y:v}"),
            Operation::Sub => vector_loop!("fsub", "{x:v}", "{y:v}"),
            Operation::Mul => vector_loop!("fmul", "{x:v}", "{y:v}"),
            Operation::Div => vector_loop!("fdiv", "{x:v}", "{y:v}"),
            Operation::Sqrt => vector_loop!("fsqrt", "{x:v}"),
            Operation::Fma => vector_loop!("fmla", "{x:v}", "{y:v}"),
        }
        // SAFETY: as above.
        Some((Flags::NONE, unsafe { vminvq_u32(numbers) } == 0))
    }
}
