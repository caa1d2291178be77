//! What the same work costs elsewhere.

use gpufloat::float8::F8E4M3;
use softfloat_wrapper::{F16, F32, F64, Float, RoundingMode};

use crate::Columns;

type Loop<T, R> = Box<dyn Fn(&Columns<T>, &mut [R])>;
pub type Peers<T, R> = Vec<Peer<T, R>>;

pub struct Peer<T, R> {
    pub name: &'static str,
    pub run: Loop<T, R>,
}

#[inline(always)]
pub fn each<T: Copy, R>([a, b, c]: &Columns<T>, results: &mut [R], work: impl Fn(T, T, T) -> R) {
    for (((result, a), b), c) in results.iter_mut().zip(a).zip(b).zip(c) {
        *result = work(*a, *b, *c);
    }
}

fn peer<T: Copy, R>(name: &'static str, work: impl Fn(T, T, T) -> R + 'static) -> Peer<T, R> {
    Peer { name, run: Box::new(move |columns, results| each(columns, results, &work)) }
}

macro_rules! softfloat {
    ($name:ident, $float:ty, $bits:ty) => {
        pub fn $name(operation: &str, rounding: &str) -> Peer<$bits, $bits> {
            let mode = match rounding {
                "rz" => RoundingMode::TowardZero,
                "rm" => RoundingMode::TowardNegative,
                "rp" => RoundingMode::TowardPositive,
                _ => RoundingMode::TiesToEven,
            };
            let (name, f) = ("softfloat-wrapper", <$float>::from_bits);
            match operation {
                "add" => peer(name, move |a, b, _| f(a).add(f(b), mode).to_bits()),
                "mul" => peer(name, move |a, b, _| f(a).mul(f(b), mode).to_bits()),
                "div" => peer(name, move |a, b, _| f(a).div(f(b), mode).to_bits()),
                "sqrt" => peer(name, move |a, _, _| f(a).sqrt(mode).to_bits()),
                _ => peer(name, move |a, b, c| f(a).fused_mul_add(f(b), f(c), mode).to_bits()),
            }
        }
    };
}

softfloat!(softfloat16, F16, u16);
softfloat!(softfloat32, F32, u32);
softfloat!(softfloat64, F64, u64);

/// A plain loop, compiled for AVX2 with FMA so that it is vectorised and `mul_add` is no call.
pub fn native(operation: &'static str) -> Peer<u32, u32> {
    #[target_feature(enable = "avx2,fma")]
    fn run(operation: &str, columns: &Columns<u32>, results: &mut [u32]) {
        let f = f32::from_bits;
        match operation {
            "add" => each(columns, results, |a, b, _| (f(a) + f(b)).to_bits()),
            "mul" => each(columns, results, |a, b, _| (f(a) * f(b)).to_bits()),
            _ => each(columns, results, |a, b, c| f(a).mul_add(f(b), f(c)).to_bits()),
        }
    }
    assert!(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"));
    Peer {
        name: "native",
        // SAFETY: both features were just detected.
        run: Box::new(move |columns, results| unsafe { run(operation, columns, results) }),
    }
}

pub fn float8() -> Peer<f32, u8> {
    peer("float8", |a, _, _| F8E4M3::from_f32(a).to_bits())
}

pub fn exp2f() -> Peer<f32, f32> {
    peer("exp2f", |a: f32, _, _| a.exp2())
}
