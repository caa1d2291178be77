//! `diff`, `error`, `table` and `vectors`.

use std::fs;

use serde_json::{Value, json};

use crate::{
    command::{differences, json, output, refuses},
    common::resolve,
};

fn causes(report: &Value) -> Value {
    report["causes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| json!([finding["cause"], finding["count"]]))
        .collect()
}

#[test]
fn a_complete_diff_counts_every_difference_on_any_number_of_threads() {
    let question = "diff rcp.approx.f32 rcp.rn.f32 a=1..2";
    let report = differences(question);
    assert_eq!(
        [&report["cases"], &report["differences"], &report["largest_distance"]],
        [8_388_608, 1_108_522, 1]
    );
    assert_eq!(report["complete"], true);
    assert_eq!(report, differences(&format!("{question} --threads 1")));
}

#[test]
fn differences_are_grouped_by_cause() {
    assert_eq!(causes(&differences("diff abs.f16 --chip ieee,h100")), json!([["nan-bits", 2044]]));
    assert_eq!(
        causes(&differences("diff v_mul_f16 @denorm16=flush b=1")),
        json!([["flush", 2046]])
    );
    assert_eq!(
        causes(&differences("diff max --chip h100,x86 a=0 b=-1..=0 --type f16")),
        json!([["signed-zero", 1]])
    );
    assert_eq!(
        differences("diff v_fract_f32 --chip gfx600,gfx700 a=-2^-26..-2^-27")["causes"][0]["cause"],
        "bug"
    );
}

#[test]
fn a_witness_is_real_and_a_seed_repeats() {
    let question = "diff div.full.f32 div.rn.f32 --samples 20000 --seed 7";
    let report = differences(question);
    assert_eq!(report, differences(question));
    let bits =
        |shown: &Value| u64::from_str_radix(&shown["bits"].as_str().unwrap()[2..], 16).unwrap();
    for witness in report["causes"].as_array().unwrap().iter().map(|finding| &finding["witness"]) {
        let operands = [0, 1].map(|i| bits(&witness["operands"][i]));
        let results = ["div.full.f32", "div.rn.f32"]
            .map(|name| resolve("h100", name).eval_bits(&operands).unwrap().results[0]);
        assert_eq!(results, [0, 1].map(|side| bits(&witness["results"][side][0])));
        assert_ne!(results[0], results[1]);
    }
}

#[test]
fn bad_searches_name_their_cause() {
    refuses("diff rcp", "", &["two sides"]);
    refuses("diff add.f32 add.f16", "", &["different types"]);
    refuses("diff rcp --chip h100,x86 a=2..1", "", &["holds no value"]);
    refuses("error add.f16x2", "", &["scalar form"]);
    refuses("table f32", "", &["16 bits"]);
}

#[test]
fn the_worst_error_is_what_a_plain_loop_finds() {
    let exp2 = resolve("h100", "ex2.approx.f32");
    let error = |bits: u32| {
        let x = f32::from_bits(bits);
        (f64::from(exp2.eval::<_, f32>(x).unwrap()) - f64::from(x).exp2()).abs()
            * f64::from(1 << 22)
    };
    let worst = (1f32.to_bits()..1.0625f32.to_bits())
        .max_by(|a, b| error(*a).total_cmp(&error(*b)))
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let plot = folder.path().join("plot.svg");
    let report = &json(&format!("error ex2.approx.f32 1..1.0625 --plot '{}'", plot.display()))[0];
    assert_eq!(report["ulp"]["operands"][0]["bits"], format!("{worst:#010x}"));
    assert_eq!(
        format!("{:.6}", report["ulp"]["error"].as_f64().unwrap()),
        format!("{:.6}", error(worst))
    );
    let svg = fs::read_to_string(plot).unwrap();
    assert!(
        svg.starts_with("<svg")
            && svg.contains("ex2.approx.f32")
            && svg.trim_end().ends_with("</svg>")
    );
}

#[test]
fn a_sample_of_a_range_is_spread_by_value_too() {
    let report = &json("error tanh.approx.f32 -10..=10 --samples 16384")[0];
    let bands = report["linear_bands"].as_array().unwrap();
    let starts = [0, 128, 256, 384].map(|band| &bands[band]["from"]["value"]);
    assert_eq!(starts, ["-10.0", "-5.0", "0.0", "5.0"]);
    let measured = bands.iter().filter(|band| !band["ulps"].is_null()).count();
    assert!(measured > 490, "{measured}");
}

#[test]
fn linear_bands_hold_every_value_and_its_error() {
    let ranges = [
        ("f16", "-3..=1000"),
        ("f16", "1000..=1010"),
        ("bf16", "0..=1e-38"),
        ("f64", "1..=1.0000000000001"),
    ];
    for (kind, range) in ranges {
        let report = &json(&format!("error x/3 {range} --type {kind} --chip ieee"))[0];
        let [patterns, linear] = ["bands", "linear_bands"].map(|it| report[it].as_array().unwrap());
        let outline = |bands: &[Value]| {
            let worst = bands.iter().map(|band| band["ulps"].as_f64().unwrap()).fold(0.0, f64::max);
            (bands[0]["from"].clone(), bands[bands.len() - 1]["to"].clone(), worst)
        };
        assert_eq!(outline(linear), outline(patterns), "{kind} {range}");
    }
}

#[test]
fn a_plot_is_linear_where_that_suits_or_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let plot = folder.path().join("plot.svg");
    let question = |rest| format!("error x*x {rest} --type f16 --plot '{}'", plot.display());
    let is_linear = |rest, middle| {
        output(&question(rest), "");
        fs::read_to_string(&plot).unwrap().contains(&format!(">{middle}<"))
    };
    assert!(is_linear("0..=16", "8.0") && !is_linear("0..=16 --axis patterns", "8.0"));
    assert!(!is_linear("0..=2048", "1024.0") && is_linear("0..=2048 --axis linear", "1024.0"));
    assert!(
        !crate::command::gpufloat(&question("--axis linear")).output().unwrap().status.success()
    );
}

#[test]
fn a_correctly_rounded_instruction_is_within_half_an_ulp() {
    for question in ["sqrt.rn.f64 --samples 500", "fma.rn.f16 --samples 5000", "cvt.rn.bf16.f16"] {
        let error = json(&format!("error {question}"))[0]["ulp"]["error"].as_f64().unwrap();
        assert!((0.49..=0.5).contains(&error), "{question}: {error}");
    }
}

#[test]
fn table_shows_special_values_and_a_formats_boundaries() {
    let report = json("table min --chip h100,x86");
    let is_wanted = |case: &&Value| {
        case["operands"][0]["value"] == "1.0" && case["operands"][1]["value"] == "nan"
    };
    let results = &report["cases"].as_array().unwrap().iter().find(is_wanted).unwrap()["results"];
    assert_eq!([&results[0]["value"], &results[1]["value"]], ["1.0", "nan"]);
    let text = output("table fp4", "");
    assert!(
        ["0.25", "0.75", "1.25", "1.75", "2.5", "3.5", "5.0"]
            .iter()
            .all(|boundary| text.contains(boundary)),
        "{text}"
    );
}

#[test]
fn vectors_are_what_batch_reads_and_prints() {
    let vectors = output("vectors fma.rz.f16 --chip ieee --flags --random 100", "");
    let cases = vectors.lines().filter(|line| !line.starts_with('#')).map(|line| line.split_at(15));
    let (operands, results): (String, String) =
        cases.map(|(x, y)| (format!("{x}\n"), format!("{y}\n"))).unzip();
    assert!(results.lines().count() > 1000);
    assert_eq!(output("batch fma.rz.f16 --chip ieee --flags", &operands), results);
}

#[test]
fn different_functions_do_not_differ_by_rounding() {
    for (question, cause) in [("sin(x) cos(x)", "other"), ("x/3 x*(1/3)", "rounding")] {
        let report = differences(&format!("diff {question} 0.5..0.5001"));
        assert_eq!(report["causes"].as_array().unwrap().len(), 1, "{report}");
        assert_eq!(report["causes"][0]["cause"], cause, "{question}");
    }
}

/// A formula of two functions is measured case by case, and one of a single function run by run.
#[test]
fn measuring_whole_runs_changes_no_finding() {
    for (instruction, function, range) in [
        ("ex2.approx.f32", "exp2", "-127..-125.9"),
        ("ex2.approx.ftz.f32", "exp2", "127..129"),
        ("lg2.approx.f32", "log2", "0.99..1.01"),
        ("sin.approx.f32", "sin", "3.1..3.2"),
        ("sin.approx.f32", "sin", "1e6..1.01e6"),
        ("rsqrt.approx.f32", "rsqrt", "-1e-41..1e-40"),
    ] {
        let [by_runs, by_cases] = ["x", "min(x, x)"].map(|operand| {
            let found = json(&format!(
                "error {instruction} {range} --chip h100 --reference '{function}({operand})'"
            ))[0]
                .take();
            let errors = ["ulp", "absolute", "relative"]
                .map(|kind| format!("{:.5e}", found[kind]["error"].as_f64().unwrap_or(-1.0)));
            (errors, ["measured", "not_finite", "unsettled"].map(|count| found[count].clone()))
        });
        assert_eq!(by_runs, by_cases, "{instruction} {range}");
    }
}
