//! A number in an explanation is true, and a constant is rounded only once.

use std::{fs, process::Command};

use gpufloat::{program::Options, query};
use serde_json::Value;

use crate::{
    command::{json, output, refuses},
    common::in_repository,
};

/// The value that each rounding of the last step is said to have rounded.
fn rounded(question: &str) -> Vec<String> {
    let answer = &json(&format!("explain {question}"))[0];
    let decisions = answer["steps"].as_array().unwrap().last().unwrap()["decisions"].as_array();
    let values = decisions.unwrap().iter().filter_map(|one| one["rounded"]["value"].as_str());
    values.map(String::from).collect()
}

#[test]
fn a_tiny_value_is_shown_as_itself() {
    for question in ["v_fract_f32", "floor --chip h100", "int --chip x86", "half --chip h100"] {
        assert_eq!(
            rounded(&format!("{question} -1e-30"))[0],
            "~-1.0000000031711e-30",
            "{question}"
        );
    }
    assert_eq!(rounded("mul.f32 2^-100 2^-100 --chip ieee"), ["~6.2230152778611e-61"]);
    assert_eq!(
        rounded("mma.m16n8k16.f16.f16 a0=2^-20 b0=2^-20 --chip h100"),
        ["~9.0949470177293e-13"]
    );
}

#[test]
fn what_one_rounding_rounded_is_the_true_value() {
    for instruction in ["mul.f32", "div.rz.f16", "add.rp.e4m3", "div.f64", "mul.bf16"] {
        for operands in ["1e-2 7e1", "0x01 0x03", "0x01 7", "0.3 0x05", "-3 0x01"] {
            let question = format!("{instruction} {operands} --chip ieee");
            let exact = json(&format!("eval {question}"))[0]["exact"]["value"].clone();
            assert!(rounded(&question).iter().all(|value| *value == exact), "{question}");
        }
    }
}

#[test]
fn a_device_of_the_model_is_never_shown_as_a_value() {
    assert_eq!(rounded("v_cvt_pknorm_u16_f32 0.3 0.3"), [""; 0]);
    assert_eq!(rounded("v_div_fixup_f32 1 1e30 1e-30"), [""; 0]);
    assert_eq!(rounded("v_ldexp_f32 1 -20000"), ["<2^-8192"]);
}

#[test]
fn a_true_value_is_true_or_a_bound_or_absent() {
    for (question, exact) in [
        ("exp 1e30", Value::from(">2^8192")),
        ("'-exp(x)' 1e30", "<-2^8192".into()),
        ("exp -1e30", "<2^-8192".into()),
        ("'1 / (1 + exp(-x))' -1e30", "<2^-8192".into()),
        ("'1 / (1 + exp(-x))' 1e3", "~1.0".into()),
        ("'log(exp(x))' 1e30", Value::Null),
        ("'exp(2 * x) / exp(x)' 1e30", Value::Null),
        ("cos 1e-30", "~1.0".into()),
        ("erf 40", "~1.0".into()),
        ("erfc 40", "~1.8969610599663e-697".into()),
        ("exp2 3", "8.0".into()),
        ("'x * 0.1 - 1' 10", "0.0".into()),
    ] {
        assert_eq!(
            json(&format!("eval {question} --chip x86"))[0]["exact"]["value"],
            exact,
            "{question}"
        );
    }
    let cosine = &json("eval cos 1e-30 --chip x86")[0];
    assert!(cosine["exact"]["ulps"].is_null() && cosine["flags"][0] == "inexact");
}

#[test]
fn a_constant_keeps_all_its_digits_or_is_refused() {
    let value = |constant: &str| {
        json(&format!("eval cvt.f64.f64 '{constant}' --chip ieee"))[0]["value"].clone()
    };
    // The sines are mpmath's.
    for (constant, expected) in [
        ("sin(1e100)", "-0.3723761236612767"),
        ("sin(1e999)", "0.3758933775522271"),
        ("sin(pi)", "0.0"),
        ("0.1 * 10 - 1", "0.0"),
        ("exp(1e9999)", "inf"),
        ("floor(0.1 + 0.2 - 0.3)", "0.0"),
        ("ceil(0.3 - 0.2 - 0.1)", "0.0"),
        ("sqrt(0.1 + 0.2 - 0.3)", "0.0"),
        ("1 / (0.1 + 0.2 - 0.3)", "inf"),
        ("floor(1 / 3 * 3)", "1.0"),
        ("floor(1 - 1e-100)", "0.0"),
        ("rint(0.45 * 10)", "4.0"),
        ("fract(1e40 / 3)", "0.3333333333333333"),
        ("(sin(1 + 1e-110) - sin(1)) * 1e110", "0.5403023058681398"),
        ("1e400 / inf", "0.0"),
        ("pow(0, 1e-400)", "0.0"),
        ("min(1e400, inf) / 1e399", "10.0"),
        ("sqrt(-1e-400)", "nan"),
    ] {
        assert_eq!(value(constant), expected, "{constant}");
    }
    for constant in ["sin(1e9999)", "tan(-1e9999)", "cos(exp(11000))", "(1e9999 + 1) - 1e9999"] {
        refuses(&format!("eval abs.f64 '{constant}'"), "", &["cannot be worked out"]);
    }
}

#[test]
fn fractions_and_ptxs_floats_are_numbers_everywhere() {
    assert!(output("cast f16 1/3", "").contains("0.333251953125 (0x3555)  0.33349609375 (0x3556)"));
    assert_eq!(json("decode 1/3 --format f16")[0]["bits"], "0x3555");
    assert_eq!(json("cast f16 0f3F800000")[0]["bits"], "0x3c00");
    for (question, bits) in [
        ("cvt.f32.f32 0f3F800000", "0x3f800000"),
        ("cvt.f32.f32 -0F7F800001", "0xff800001"),
        ("cvt.f32.f32 0d3FF8000000000000", "0x3fc00000"),
        ("abs.f16 0f3F800000", "0x3c00"),
        ("'0f3F80000E-x' 1", "0x35e00000"),
        ("cvt.rn.f32.s32 6/3", "0x40000000"),
    ] {
        assert_eq!(json(&format!("eval {question} --chip h100"))[0]["bits"], bits, "{question}");
    }
}

#[test]
fn a_binding_that_is_not_by_name_is_shown() {
    let error =
        |reference: &str| output(&format!("error sub.f16 1..2 3 --reference '{reference}'"), "");
    assert!(error("y - x").contains("bound in order: y = a, x = b."));
    assert!(!error("a - b").contains("bound in order"));
    let diff = |other: &str| output(&format!("diff sub.f16 '{other}' a=1 --chip h100"), "");
    assert!(
        diff("y - x").contains("Side B has other names, which are bound in order: y = a, x = b.")
    );
    assert!(!diff("-b + a").contains("bound in order"));
}

#[test]
fn an_overflow_on_the_way_does_not_hide_a_true_value() {
    for (question, is_in_range) in [
        ("'exp(x) / (1 + exp(x))' 800..800.01", true),
        ("'log(1 + exp(x))' 800..800.01", true),
        ("'log(exp(-x))' 800..800.01", true),
        ("exp 800..800.01", false),
    ] {
        let report = output(&format!("error {question} --chip h100"), "");
        assert_eq!(report.contains("true value is not a number"), !is_in_range, "{report}");
    }
}

const SPECIAL_FUNCTIONS: &str = "asin acos sinh cosh asinh acosh atanh exp10 log10 logb rcbrt erfc erfcx erfinv erfcinv normcdf \
    normcdfinv lgamma tgamma j0 j1 y0 y1 cyl_bessel_i0 cyl_bessel_i1";

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_math_librarys_true_values_are_mpmaths() {
    let points = "1e-30 0.001 0.3 0.5 0.999 1.5 2.404825557695773 -0.7 -2.4570247382208006 7.25 -19.5 40.1 170.3 700.7 1e10";
    let mut cases = Vec::new();
    for (name, x) in SPECIAL_FUNCTIONS
        .split_whitespace()
        .flat_map(|name| points.split(' ').map(move |x| (name, x)))
    {
        let size = x.parse::<f64>().unwrap();
        let is_beyond = name.contains("inv") && !(0.0..1.0).contains(&size)
            || size > 50.0 && (name.starts_with('e') || name == "normcdf")
            || size > 1e3 && name.contains(['h', 'y', 'm']) && name != "y0";
        cases.extend((!is_beyond).then(|| (name, vec![x])));
    }
    for name in ["atan2", "hypot", "fmod", "remainder", "fdim"] {
        cases.extend(
            [["5.5", "3"], ["-1e20", "0.1"], ["0.3", "-7"], ["-7.5", "-3"]]
                .map(|operands| (name, operands.into())),
        );
    }
    let mut options = Options::default();
    options.types = Some("f64".into());
    let line = |(name, operands): &(&str, Vec<&str>)| {
        let report =
            query::eval(&name.parse().unwrap(), operands, &"ieee".parse().unwrap(), &options)
                .unwrap();
        format!(
            "{name} {} {}\n",
            operands.join(" "),
            report.answers[0].exact.as_ref().map_or("unknown", |exact| &exact.value)
        )
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, String::from_iter(cases.iter().map(line))).unwrap();
    let judged = Command::new("python3")
        .arg(in_repository("tests/true_values.py"))
        .stdin(file.reopen().unwrap())
        .output()
        .unwrap();
    assert!(
        judged.status.success() && judged.stdout.is_empty(),
        "{}",
        String::from_utf8_lossy(&[judged.stdout, judged.stderr].concat())
    );
}

/// A search trusts the quick estimate, and a stand-in is rounded from it. The worst case is then worked out in full.
#[test]
fn a_stand_in_is_correctly_rounded() {
    for name in SPECIAL_FUNCTIONS.split_whitespace() {
        for range in ["", "-30..30", "0.01..2"] {
            let found = json(&format!("error {name} {range} --chip ieee --samples 600"))[0].take();
            assert!(
                found["ulp"]["error"].as_f64().unwrap() <= 0.5 && found["not_finite"] == 0,
                "{name}: {}",
                found["ulp"]
            );
        }
    }
}

#[test]
fn a_true_value_outlasts_cancellation_or_is_left_out() {
    for (question, exact) in [
        ("'erfcinv(erfc(x))' 40", "40.0"),
        ("'erfinv(erf(x))' 30", "30.0"),
        ("'lgamma(1 + x)' 2^-900", "~-6.8288e-272"),
        ("'j0(x) - 1' 2^-400", "~-3.7492e-242"),
        ("'1 / cospi(x)' 0.5", "inf"),
        ("'1 / sinpi(x)' -2", "-inf"),
    ] {
        let answer = json(&format!("eval {question} --type f64 --chip ieee"))[0].take();
        let [ours, right] = [answer["exact"]["value"].as_str().unwrap(), exact]
            .map(|text| text.trim_start_matches('~').parse::<f64>().unwrap());
        assert_eq!(format!("{ours:.3e}"), format!("{right:.3e}"), "{question}");
    }
    assert!(json("eval 'j0(exp(x))' 5000 --chip ieee")[0]["exact"].is_null());
}
