//! The command, as a script meets it.

use std::{
    fs,
    io::Write,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::common::{decompress, in_repository};

pub fn gpufloat(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gpufloat"));
    command.args(shlex::split(arguments).unwrap()).current_dir(in_repository(""));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The exit status, standard output and standard error.
pub fn run(arguments: &str, input: &[u8]) -> (i32, String, String) {
    let mut child = gpufloat(arguments).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

pub fn output(arguments: &str, input: &str) -> String {
    let (status, output, errors) = run(arguments, input.as_bytes());
    assert_eq!((status, errors.as_str()), (0, ""), "{arguments}");
    output
}

pub fn json(arguments: &str) -> Value {
    serde_json::from_str(&output(&format!("{arguments} --json"), "")).unwrap()
}

/// The report of a comparison that must find differences.
pub fn differences(arguments: &str) -> Value {
    let (status, report, errors) = run(&format!("{arguments} --json"), b"");
    assert_eq!((status, errors.as_str()), (1, ""), "{arguments}");
    serde_json::from_str(&report).unwrap()
}

pub fn refuses(arguments: &str, input: &str, causes: &[&str]) {
    let (status, _, errors) = run(arguments, input.as_bytes());
    assert!(
        status == 2 && causes.iter().all(|cause| errors.contains(cause)),
        "{arguments}: {status}, {errors}"
    );
}

#[test]
fn eval_prints_the_contracts_json() {
    let answer = &json("eval div.full.f32 4.6875 0.9375 --chip h100")[0];
    let fields = ["chip", "instruction", "bits", "value", "flags", "evidence"]
        .map(|field| answer[field].clone());
    assert_eq!(
        json!(fields),
        json!(["sm_90a", "div.full.f32", "0x40a00001", "5.0000005", [], "sampled"])
    );
}

#[test]
fn eval_chooses_chips_that_have_the_instruction() {
    let chips = |arguments| {
        json(arguments)
            .as_array()
            .unwrap()
            .iter()
            .map(|answer| answer["chip"].clone())
            .collect::<Value>()
    };
    assert_eq!(chips("eval add.bf16 1 2"), json!(["ieee", "sm_90a", "sm_100a"]));
    assert_eq!(
        chips("eval cvt.rn.f16x2.e2m1x2 1:2 --chip ALL"),
        json!(["sm_100a", "sm_103a", "sm_110a", "sm_120a", "sm_121a"])
    );
}

#[test]
fn a_negative_operand_is_never_an_option() {
    for (operand, bits) in [
        ("-1e-30", "0x8da24260"),
        ("-inf", "0xff800000"),
        ("-0x1p3", "0xc1000000"),
        ("-.5", "0xbf000000"),
        ("-NaN", "0xffc00000"),
    ] {
        assert_eq!(json(&format!("eval --chip sm_90 cvt.f32.f32 {operand}"))[0]["bits"], bits);
    }
}

#[test]
fn bad_input_names_its_cause() {
    refuses("eval add.rn.f23 1 2 --chip h100", "", &["add.rn.f23", "`add.rn.f32`"]);
    refuses("eval add.rz.ftzz.e4m3 1 2", "", &["`add.rz.ftz.e4m3`"]);
    refuses("eval add.f32 1 2 --chip h1000", "", &["unknown chip", "`H100`"]);
    refuses("eval add.bf16 1 2 --chip a100", "", &["sm_80 lacks", "sm_90, sm_90a"]);
    refuses("eval add.f32 1", "", &["takes 2 operands"]);
    refuses("eval add.f32 1 1e999999999", "", &["operand b", "exponent"]);
    refuses("eval cvt.rn.f32.u8 256", "", &["not a value of u8"]);
    refuses("decode 1 --format e4m4", "", &["`e4m3`"]);
    refuses("cast f16 0x3c00", "", &["which format"]);
    refuses("digest fma.rn.f32 --chip h100", "", &["no sweep"]);
    refuses("digest abs.f32 --chip h100 --blocks 0,512", "", &["no block 512"]);
    refuses("eval abs.f32 -0x1", "", &["`-0x1`"]);
    refuses("list --chip all", "", &["one chip"]);
    refuses("batch add.f16 --chip h100", "1,,2\n", &["line 1", "cell 2 is empty"]);
    refuses("batch abs.f32 --chip h100 missing.txt", "", &["missing.txt"]);
    refuses("batch abs.f16 --chip h100", "1\n\n10000\n", &["line 3", "16 bits"]);
    refuses("batch abs.f16 --chip h100", &"0".repeat(70_000), &["line 1", "longer than"]);
    let output = gpufloat("list").env("GPUFLOAT_SIMD", "avx3").output().unwrap();
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("`avx2`")
    );
}

#[test]
fn digest_prints_the_check_value_at_every_level() {
    for simd in ["scalar", "neon", "avx2", "avx512"] {
        let output = gpufloat("digest cvt.rzi.f32.f32 --chip sm_90 --blocks 127 --threads 1")
            .env("GPUFLOAT_SIMD", simd)
            .output();
        assert_eq!(output.unwrap().stdout, b"1792a2781fae3430\n");
    }
}

#[test]
fn decode_and_cast_print_json() {
    let decoded = &json("decode 0x7e --format fp8")[0];
    assert_eq!(
        (&decoded["value"], &decoded["fields"], &decoded["above"]),
        (&json!("448.0"), &json!("0 1111 110"), &Value::Null)
    );
    let casts = json("cast e5m2 -1e6");
    assert_eq!([0, 2, 5].map(|i| casts[i]["bits"].clone()), ["0xfc", "0xfb", "0xfb"]);
}

#[test]
fn replay_finds_one_changed_digit_and_refuses_a_damaged_file() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = format!("validate --chip sm_90 --replay '{}'", folder.path().display());
    refuses(&arguments, "", &["nothing was checked"]);

    let capture = in_repository("tests/captures/sm90/vectors/s8.tsv.xz");
    let (text, copy) = (decompress(&capture), folder.path().join("s8.tsv"));
    fs::write(folder.path().join("notes.txt"), "").unwrap();
    fs::write(&copy, &text).unwrap();
    assert!(output(&arguments, "").contains("passed over notes.txt"));

    fs::write(&copy, text.replacen("3f800000", "3f800001", 1)).unwrap();
    let (status, report, _) = run(&arguments, b"");
    assert!(
        status == 1 && report.contains("card 0x3f800001, model 0x3f800000: gpufloat eval cvt.r"),
        "{report}"
    );

    fs::write(&copy, &text[..text.len() - 3]).unwrap();
    refuses(&arguments, "", &["s8.tsv", "line 257"]);
    fs::remove_file(copy).unwrap();
    fs::write(folder.path().join("s8.tsv.xz"), &fs::read(capture).unwrap()[..900]).unwrap();
    refuses(&arguments, "", &["s8.tsv.xz", "line", "truncated"]);
}

#[test]
fn replay_resumes_from_its_journal() {
    let folder = tempfile::tempdir().unwrap();
    let journal = folder.path().join("journal");
    let arguments = format!(
        "validate --chip sm_90 --replay tests/captures/sm90 --only abs.f32 --resume '{}'",
        journal.display()
    );
    assert_eq!([(); 2].map(|()| json(&arguments)["resumed_blocks"].clone()), [0, 2]);
    assert_eq!(json(&format!("{arguments} --seed 1"))["resumed_blocks"], 0);
    fs::write(journal, "my notes").unwrap();
    refuses(&arguments, "", &["not a journal"]);
}
