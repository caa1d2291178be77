//! What the same work costs elsewhere.

use bytemuck::Pod;
use gpufloat::{Format, Type, float8::F8E4M3};
use softfloat_wrapper::{F16, F32, F64, Float, RoundingMode::TiesToEven as EVEN};

use crate::{Columns, Operands, forms::Operation};

/// A loop to compare with.
#[derive(Clone, Copy)]
pub struct Peer {
    /// Whose loop it is.
    pub name: &'static str,
    /// Runs it on [`Self::columns`].
    pub run: fn(&mut Columns),
    operation: Operation,
    format: Format,
}

#[inline(always)]
fn each<T: Pod, R: Pod>(columns: &mut Columns, work: impl Fn(T, T, T) -> R) {
    let ([a, b, c], results) = columns.typed();
    for (((result, a), b), c) in results.iter_mut().zip(a).zip(b).zip(c) {
        *result = work(*a, *b, *c);
    }
}

/// As [`each`], compiled for the host's widest vectors.
#[inline(always)]
fn vectorised<T: Pod, R: Pod>(columns: &mut Columns, work: impl Fn(T, T, T) -> R) {
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
    fn avx512<T: Pod, R: Pod>(columns: &mut Columns, work: impl Fn(T, T, T) -> R) {
        each(columns, work)
    }
    #[target_feature(enable = "avx2,fma")]
    fn avx2<T: Pod, R: Pod>(columns: &mut Columns, work: impl Fn(T, T, T) -> R) {
        each(columns, work)
    }
    match gpufloat::Cpu::detect().unwrap().simd() {
        // SAFETY: the library offers a level only where it has detected these features.
        gpufloat::Simd::Avx512 => unsafe { avx512(columns, work) },
        // SAFETY: as above.
        gpufloat::Simd::Avx2 => unsafe { avx2(columns, work) },
        _ => each(columns, work),
    }
}

macro_rules! softfloat {
    ($operation:expr, $float:ident $bits:ty, $narrow:ident, $widen:ident) => {{
        macro_rules! each {
            (|$a:ident, $b:pat_param, $c:pat_param| $result:expr) => {
                |columns| {
                    each(columns, |a: $bits, b, c| {
                        let [$a, $b, $c] = [a, b, c].map($float::from_bits);
                        $result
                    })
                }
            };
        }
        match $operation {
            Operation::Add => each!(|a, b, _| a.add(b, EVEN).to_bits()),
            Operation::Mul => each!(|a, b, _| a.mul(b, EVEN).to_bits()),
            Operation::Fma => each!(|a, b, c| a.fused_mul_add(b, c, EVEN).to_bits()),
            Operation::Div => each!(|a, b, _| a.div(b, EVEN).to_bits()),
            Operation::Sqrt => each!(|a, _, _| a.sqrt(EVEN).to_bits()),
            Operation::Compare | Operation::Min | Operation::CopySign => {
                each!(|a, b, _| u8::from(a.lt(b)))
            }
            Operation::Integral => each!(|a, _, _| a.round_to_integral(EVEN).to_bits()),
            Operation::Narrow => each!(|a, _, _| a.$narrow(EVEN).to_bits()),
            Operation::Widen => each!(|a, _, _| a.$widen(EVEN).to_bits()),
            Operation::ToInteger => each!(|a, _, _| a.to_i32(EVEN, true)),
            Operation::ToLong => each!(|a, _, _| a.to_i64(EVEN, true)),
            Operation::FromLong => {
                |columns| each(columns, |a, _, _| $float::from_i64(a, EVEN).to_bits())
            }
            Operation::FromInteger => {
                |columns| each(columns, |a, _, _| $float::from_i32(a, EVEN).to_bits())
            }
        }
    }};
}

macro_rules! native {
    ($operation:expr, $float:ty) => {
        match $operation {
            Operation::Add => |columns| vectorised(columns, |a: $float, b, _| a + b),
            Operation::Mul => |columns| vectorised(columns, |a: $float, b, _| a * b),
            Operation::Fma => |columns| vectorised(columns, <$float>::mul_add),
            Operation::Div => |columns| vectorised(columns, |a: $float, b, _| a / b),
            Operation::Sqrt => |columns| vectorised(columns, |a: $float, _, _| a.sqrt()),
            Operation::Compare => |columns| vectorised(columns, |a: $float, b, _| u8::from(a < b)),
            Operation::Min => |columns| vectorised(columns, |a: $float, b, _| a.min(b)),
            Operation::CopySign => |columns| vectorised(columns, |a: $float, b, _| a.copysign(b)),
            Operation::ToLong => |columns| vectorised(columns, |a: $float, _, _| a as i64),
            Operation::FromLong => |columns| vectorised(columns, |a: i64, _, _| a as $float),
            Operation::Integral => |columns| vectorised(columns, |a: $float, _, _| a.floor()),
            Operation::Narrow => |columns| vectorised(columns, |a: $float, _, _| a as f32),
            Operation::Widen => |columns| vectorised(columns, |a: $float, _, _| a as f64),
            Operation::ToInteger => |columns| vectorised(columns, |a: $float, _, _| a as i32),
            Operation::FromInteger => |columns| vectorised(columns, |a: i32, _, _| a as $float),
        }
    };
}

impl Peer {
    /// In the narrowest of f16, f32 and f64 that has so many bits.
    pub(crate) fn softfloat(operation: Operation, bits: u32) -> Self {
        let (format, run): (_, fn(&mut Columns)) = match bits {
            ..=16 => (Format::F16, softfloat!(operation, F16 u16, to_f16, to_f32)),
            17..=32 => (Format::F32, softfloat!(operation, F32 u32, to_f16, to_f64)),
            _ => (Format::F64, softfloat!(operation, F64 u64, to_f32, to_f64)),
        };
        Self { name: "softfloat-wrapper", run, operation, format }
    }

    /// Plain Rust has only f32 and f64.
    pub(crate) fn native(operation: Operation, bits: u32) -> Option<Self> {
        let (format, run): (_, fn(&mut Columns)) = match bits {
            32 if operation != Operation::Narrow => (Format::F32, native!(operation, f32)),
            64 => (Format::F64, native!(operation, f64)),
            _ => return None,
        };
        Some(Self { name: "native", run, operation, format })
    }

    pub(crate) fn exp2f() -> Self {
        let run = |columns: &mut Columns| each(columns, |a: f32, _, _| a.exp2());
        Self { name: "exp2f", run, operation: Operation::Integral, format: Format::F32 }
    }

    /// The crate `float8`, from f32 to e4m3.
    pub fn float8() -> Self {
        let run = |columns: &mut Columns| each(columns, |a, _, _| F8E4M3::from_f32(a).to_bits());
        Self { name: "float8", run, operation: Operation::Narrow, format: Format::F32 }
    }

    /// Peers with one key are the same loop.
    pub fn key(&self) -> String {
        format!("{} {:?} {}", self.name, self.operation, self.format)
    }

    /// Its ordinary operands, and room for its results.
    pub fn columns(&self, length: usize) -> Columns {
        let float = Type::Float(self.format);
        let (operands, result) = match self.operation {
            Operation::FromInteger => (vec!["s32".parse().unwrap()], float),
            Operation::FromLong => (vec!["s64".parse().unwrap()], float),
            Operation::Fma => (vec![float; 3], float),
            Operation::Add
            | Operation::Mul
            | Operation::Div
            | Operation::Min
            | Operation::CopySign => (vec![float; 2], float),
            Operation::Compare => (vec![float; 2], Type::Predicate),
            Operation::Sqrt | Operation::Integral => (vec![float], float),
            // Room for the widest result. The loop ends with the operands.
            _ => (vec![float], Type::Float(Format::F64)),
        };
        let is_root = self.operation == Operation::Sqrt;
        let fill = if is_root { Operands::Positive } else { Operands::Ordinary };
        Columns::new(fill, [&operands, &[result]], length)
    }
}
