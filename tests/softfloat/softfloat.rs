//! Values and flags against Berkeley SoftFloat, in f16, f32 and f64.

#[path = "../suite/patterns.rs"]
mod patterns;

use gpufloat::{Class, Flags, Format, Instruction, Mode, Type};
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

/// SoftFloat's answer with AMD's flushing and denormal flag put around it. x86 and AMD choose the
/// same NaNs.
fn as_amd(
    operation: &str,
    format: Format,
    mode: Mode,
    quiets: bool,
    operands: &[u64],
) -> (u64, Flags) {
    let float = |bits| gpufloat::Float::from_bits(format, bits).unwrap();
    let zero_like = |bits| float(0).copysign(float(bits)).bits();
    let is_subnormal = |bits| float(bits).class() == Class::Subnormal;
    let (rounding, denormals) = match format {
        Format::F32 => (mode.bits() % 4, mode.denorm32()),
        _ => (mode.bits() / 4 % 4, mode.denorm64()),
    };
    let read =
        |x: u64| if denormals.flushes_inputs() && is_subnormal(x) { zero_like(x) } else { x };
    let inputs = [0, 1, 2].map(|i| operands.get(i).copied().map_or(0, read));
    let (mut bits, mut flags) =
        softfloat(operation, format, ["rn", "rp", "rm", "rz"][rounding as usize], inputs);
    if denormals.flushes_results() && (is_subnormal(bits) || flags.contains(Flags::UNDERFLOW)) {
        (bits, flags) = (zero_like(bits), flags | Flags::UNDERFLOW | Flags::INEXACT);
    }
    if inputs.into_iter().any(is_subnormal) && !float(bits).is_nan() {
        flags |= Flags::DENORMAL;
    }
    if mode.fp16_ovfl() && format == Format::F16 && flags.contains(Flags::OVERFLOW) {
        bits = format.max_finite().copysign(float(bits)).bits();
    }
    let classes = [0, 1].map(|i| float(inputs[i]).class());
    let bad_product =
        operation == "fma" && classes.contains(&Class::Zero) && classes.contains(&Class::Infinite);
    let first_nan =
        inputs.into_iter().find(|x| float(*x).is_nan()).filter(|_| !quiets && !bad_product);
    (first_nan.unwrap_or(bits), flags)
}

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn amd_agrees_in_every_mode(
        operation in select(&["add", "sub", "mul", "fma"][..]),
        (ieee, saturates, gfx12) in any::<(bool, bool, bool)>(),
        (format, cases) in cases(),
    ) {
        // There is no v_sub_f64.
        let operation = if (operation, format) == ("sub", Format::F64) { "add" } else { operation };
        let chip = gpufloat::chip(if gfx12 { "gfx1201" } else { "gfx1100" }).unwrap();
        for (bits, operands) in (0..256).zip(cases.iter().cycle()) {
            let mode = Mode::from_bits(bits).with_ieee(ieee && !gfx12).with_fp16_ovfl(saturates);
            let instruction = chip.instruction_in(&format!("v_{operation}_{format}"), mode).unwrap();
            let theirs = as_amd(operation, format, mode, ieee || gfx12, &operands[..instruction.operands().len()]);
            prop_assert_eq!(run(&instruction, *operands), theirs, "{} of {:x?} under {}", instruction, operands, mode);
        }
    }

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
