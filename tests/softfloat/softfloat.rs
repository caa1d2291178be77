//! Values and flags against Berkeley SoftFloat, in f16, f32 and f64.

#[path = "../suite/patterns.rs"]
mod patterns;

use gpufloat::{Flags, Format, Instruction, Type};
use patterns::{pattern, seeded};
use proptest::{prelude::*, sample::select};
use softfloat_wrapper::{ExceptionFlags, F16, F32, F64, Float, RoundingMode};

const ROUNDINGS: [&str; 5] = ["rn", "rz", "rp", "rm", "rna"];

/// SoftFloat's result and flags. Its BF16 misrounds, and is not used.
fn softfloat(operation: &str, format: Format, rounding: &str, [a, b, c]: [u64; 3]) -> (u64, Flags) {
    let mode = match rounding {
        "rz" => RoundingMode::TowardZero,
        "rp" => RoundingMode::TowardPositive,
        "rm" => RoundingMode::TowardNegative,
        "rna" => RoundingMode::TiesToAway,
        _ => RoundingMode::TiesToEven,
    };
    macro_rules! run {
        ($float:ty) => {{
            let [x, y, z] = [a, b, c].map(|bits| <$float>::from_bits(bits as _));
            let bits = |result: $float| Into::<u64>::into(result.to_bits());
            match operation {
                "add" => bits(x.add(y, mode)),
                "sub" => bits(x.sub(y, mode)),
                "mul" => bits(x.mul(y, mode)),
                "fma" => bits(x.fused_mul_add(y, z, mode)),
                "div" => bits(x.div(y, mode)),
                "sqrt" => bits(x.sqrt(mode)),
                "integral" => bits(x.round_to_integral(mode)),
                "from s64" => bits(<$float>::from_i64(a as i64, mode)),
                "f16" => x.to_f16(mode).to_bits().into(),
                "f32" => x.to_f32(mode).to_bits().into(),
                "f64" => x.to_f64(mode).to_bits(),
                "s32" => (x.to_i32(mode, true) as u32).into(),
                "u64" => x.to_u64(mode, true),
                "lt" => x.lt(y).into(),
                "le" => x.le(y).into(),
                "eq" => x.eq(y).into(),
                _ => unreachable!("{operation}"),
            }
        }};
    }
    let mut raised = ExceptionFlags::default();
    raised.set();
    let bits = match format {
        Format::F16 => run!(F16),
        Format::F32 => run!(F32),
        _ => run!(F64),
    };
    raised.get();
    let flags = [
        (raised.is_invalid(), Flags::INVALID),
        (raised.is_infinite(), Flags::DIVIDE_BY_ZERO),
        (raised.is_overflow(), Flags::OVERFLOW),
        (raised.is_underflow(), Flags::UNDERFLOW),
        (raised.is_inexact(), Flags::INEXACT),
    ];
    (bits, flags.iter().filter(|(set, _)| *set).fold(Flags::NONE, |all, (_, flag)| all | *flag))
}

fn run(instruction: &Instruction, operands: [u64; 3]) -> (u64, Flags) {
    let outcome = instruction.eval_bits(&operands[..instruction.operands().len()]).unwrap();
    (outcome.results[0], outcome.flags)
}

/// SoftFloat follows x86, whose default NaN is negative and whose invalid integers are its own.
fn as_ieee(instruction: &Instruction, theirs: (u64, Flags), ours: u64) -> (u64, Flags) {
    let differs_by_design = theirs.1.contains(Flags::INVALID)
        && instruction.results()[0].format().is_none_or(|format| {
            let nan = format.nan().unwrap();
            (theirs.0, ours) == ((-nan).bits(), nan.bits())
        });
    (
        if differs_by_design && instruction.results()[0] != Type::Predicate {
            ours
        } else {
            theirs.0
        },
        theirs.1,
    )
}

fn cases() -> impl Strategy<Value = (Format, Vec<[u64; 3]>)> {
    select(&[Format::F16, Format::F32, Format::F64][..]).prop_flat_map(|format| {
        (
            Just(format),
            prop::collection::vec(prop::array::uniform3(pattern(Type::Float(format))), 100),
        )
    })
}

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn ieee_agrees(
        operation in select(&["add", "sub", "mul", "fma", "div", "sqrt", "integral", "from s64", "f16", "f32", "f64", "s32", "u64", "lt", "le", "eq"][..]),
        rounding in select(&ROUNDINGS[..]),
        (format, cases) in cases(),
    ) {
        let name = match operation {
            // SoftFloat copies, where IEEE 754 quiets a signalling NaN.
            _ if operation == format.to_string() => return Ok(()),
            "integral" => format!("cvt.{rounding}i.{format}.{format}"),
            "from s64" => format!("cvt.{rounding}.{format}.s64"),
            "f16" | "f32" | "f64" => format!("cvt.{rounding}.{operation}.{format}"),
            "s32" | "u64" => format!("cvt.{rounding}i.{operation}.{format}"),
            "lt" | "le" | "eq" => format!("setp.{operation}.{format}"),
            _ => format!("{operation}.{rounding}.{format}"),
        };
        let instruction = gpufloat::chip("ieee").unwrap().instruction(&name).unwrap();
        for operands in cases {
            let ours = run(&instruction, operands);
            let theirs = as_ieee(&instruction, softfloat(operation, format, rounding, operands), ours.0);
            prop_assert_eq!(ours, theirs, "{} of {:x?}", name, operands);
        }
    }
}
