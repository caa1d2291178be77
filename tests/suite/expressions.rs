//! Expressions, and explanations.

use gpufloat::{
    Chip, Evidence, Rule,
    program::{Options, Program},
    query::{self, Chips},
};

use crate::{
    command::{json, output, refuses},
    common::{case, columns, cpus},
};

fn program(chip: &str, text: &str) -> Program {
    Program::new(chip.parse().unwrap(), &text.parse().unwrap(), &Options::default()).unwrap()
}

#[test]
fn without_contraction_an_expression_is_what_rust_computes() {
    let whole = program("x86", "-(a*b + c) / sqrt(abs(a) + 1.5) - f32(f64(b) * 0.1) * floor(c)");
    let inputs = columns(whole.instruction(), 5000);
    for cpu in cpus() {
        let results = cpu.map_bits(whole.instruction(), &inputs).unwrap().remove(0);
        for (index, ours) in results.into_iter().map(|bits| f32::from_bits(bits as u32)).enumerate()
        {
            let [a, b, c] = [0, 1, 2].map(|i| f32::from_bits(inputs[i][index] as u32));
            let host =
                -(a * b + c) / (a.abs() + 1.5).sqrt() - (f64::from(b) * 0.1) as f32 * c.floor();
            // Rust leaves the bits of a NaN open.
            assert!(
                ours.to_bits() == host.to_bits() || ours.is_nan() && host.is_nan(),
                "{a} {b} {c}"
            );
        }
    }
}

#[test]
fn options_choose_instructions_as_the_compilers_do() {
    for (question, listing) in [
        ("'a*b + c' --chip h100", "fma.rn.f32"),
        ("'a*b + c' --chip h100 --contract off --ftz", "mul.rn.ftz.f32; add.rn.ftz.f32"),
        ("'a*b + c' --chip x86", "mulss; addss"),
        ("'a*b + c' --chip x86 --contract on", "vfmadd213ss"),
        ("'a/b * c' --chip h100 --division approximate", "div.approx.f32; mul.rn.f32"),
        ("'a/b + c' --chip mi300x", "seq_div_f32; v_add_f32"),
        ("'fma.rz.f16(a, b, c)' --chip ieee", "fma.rz.f16"),
    ] {
        assert_eq!(json(&format!("eval {question} 1 2 3"))[0]["instruction"], listing);
    }
}

#[test]
fn a_stand_in_never_passes_for_the_chip() {
    assert_eq!(program("x86", "exp(x)").instruction().evidence(), Evidence::Bounded);
    assert!(output("eval 'exp(x)' 1 --chip x86", "").contains("The real bits are unknown"));
}

#[test]
fn an_explanation_observes_the_very_computation() {
    let mut silent = Vec::new();
    for chip in ["ieee", "sm_100a", "gfx600", "gfx950", "gfx1201", "x86", "arm"]
        .map(|name| name.parse::<Chip>().unwrap())
    {
        for name in chip.instruction_names() {
            let (instruction, source) = (chip.instruction(&name).unwrap(), name.parse().unwrap());
            let cases = columns(&instruction, 6);
            for operands in (0..6).map(|index| case(&cases, index)) {
                let texts: Vec<_> = operands.iter().map(|bits| format!("{bits:#x}")).collect();
                let report =
                    query::eval(&source, &texts, &Chips::Named(vec![chip]), &Options::default())
                        .unwrap();
                let (answer, outcome) =
                    (&report.answers[0], instruction.eval_bits(&operands).unwrap());
                let step = answer.steps.last().unwrap();
                let flags = answer.steps.iter().fold(step.flags, |flags, step| flags | step.flags);
                assert_eq!(
                    (&step.result, flags),
                    (&answer.result, outcome.flags | outcome.suppressed_flags),
                    "{name} of {texts:?} on {chip}"
                );
                silent.extend(
                    step.decisions.is_empty().then(|| format!("{name} of {texts:?} on {chip}")),
                );
            }
        }
    }
    assert!(silent.is_empty(), "{silent:#?}");
}

#[test]
fn an_explanation_names_the_rule_that_decided() {
    for (question, rule) in [
        ("add.f32 1 2", Rule::Exact),
        ("add.f32 1 2^-24", Rule::Tie),
        ("add.f32 1 2^-25", Rule::Rounding),
        ("mul.ftz.f32 1e-30 1e-10", Rule::Flush),
        ("mul.f32 1e30 1e30", Rule::Overflow),
        ("mul.rz.f32 1e30 1e30", Rule::Saturation),
        ("add.f32 nan 1", Rule::Nan),
        ("add.sat.f32 1 1", Rule::Clamp),
        ("ex2.approx.ftz.f32 0.3", Rule::Approximation),
        ("v_fract_f32 -1e-30 --chip gfx600", Rule::Bug),
    ] {
        let chip = if question.contains("--chip") { "" } else { "--chip h100" };
        let decisions = &json(&format!("explain {question} {chip}"))[0]["steps"][0]["decisions"];
        assert_eq!(
            decisions.as_array().unwrap().last().unwrap()["rule"],
            rule.to_string(),
            "{question}"
        );
    }
    let step = &json("explain add.f32 1 0x1.6p-23 --chip h100")[0]["steps"][0];
    assert_eq!(
        [
            &step["exact"]["below"]["bits"],
            &step["exact"]["above"]["bits"],
            &step["decisions"][0]["rounded"]["dropped"]
        ],
        ["0x3f800001", "0x3f800002", "011"]
    );
    assert_eq!(step["exact"]["ulps"], -0.375);
}

#[test]
fn an_expression_of_constants_needs_no_operands() {
    assert_eq!(json("eval '0.1 + 0.2' --chip h100")[0]["bits"], "0x3e99999a");
    assert!(output("vectors '0.1 + 0.2'", "").ends_with("\n3e99999a\n"));
    assert_eq!(json("diff '1/3' '2/6'")["cases"], 1);
    assert_eq!(json("error '1/3'")[0]["measured"], 1);
    refuses("batch '1/3' --chip h100", "1\n", &["line 1", "takes 0 operands"]);
}

#[test]
fn a_bad_expression_names_its_cause() {
    refuses("eval 'sqr(x)' 1", "", &["`sqrt`"]);
    refuses("eval 'x + y' x=1 z=2", "", &["unknown operand `z`"]);
    refuses("eval 'x + y' x=1 x=2", "", &["given twice"]);
    refuses("eval 'min(x)' 1", "", &["min", "2"]);
    refuses(&format!("eval '{}x' 1", "(".repeat(33)), "", &["32"]);
    refuses(&format!("eval '{}x' 1", "x+".repeat(129)), "", &["128"]);
    refuses(&format!("eval 'x+{}x' 1", " ".repeat(5000)), "", &["4096 bytes"]);
}

#[test]
fn names_stay_names_and_near_misses_get_a_hint() {
    assert_eq!(program("ieee", "in_f + _1").operand_names(), ["in_f", "_1"]);
    assert_eq!(json("eval x 3 --chip h100")[0]["value"], "3.0");
    refuses("eval x^2 3", "", &["pow(x, y)"]);
    refuses("eval fma.f32 1 2 3 --chip h100", "", &["has `fma.rn.f32`"]);
    assert!("f64x2".parse::<gpufloat::Type>().is_err());
}

#[test]
fn a_functions_flags_are_those_of_its_true_value() {
    for (question, flags) in [
        ("exp(x) 1e30 --chip x86", "overflow inexact"),
        ("exp(x) -1e30 --chip x86", "underflow inexact"),
        ("exp(x) -inf --chip x86", ""),
        ("sin.approx.f32 1e10 --chip h100", "inexact"),
        ("sin.approx.f32 1e-40 --chip h100", "underflow inexact"),
    ] {
        let expected = serde_json::json!(Vec::from_iter(flags.split_whitespace()));
        assert_eq!(json(&format!("eval {question}"))[0]["flags"], expected, "{question}");
    }
}

#[test]
fn a_note_outlives_the_fusing_of_its_product() {
    for chip in ["h100", "mi300x"] {
        let [alone, fused] = ["log(x)", "log(x) + y"].map(|text| {
            let source = text.parse().unwrap();
            gpufloat::program::Program::new(chip.parse().unwrap(), &source, &Default::default())
                .unwrap()
        });
        assert!(alone.notes().iter().any(|note| fused.notes().contains(note)), "{chip}");
    }
}
