//! Questions that people have asked in public, each answered by one command.

use serde_json::{Value, json};

use crate::command::{differences, json, output};

/// One field of each entry.
fn each(arguments: &str, field: &str) -> Value {
    json(arguments).as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

fn says(arguments: &str, phrases: &[&str]) {
    let text = output(arguments, "");
    assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{text}");
}

/// What `cast` gives for each value.
fn cast(arguments: &str, rounding: &str, overflow: &str) -> Value {
    let casts = json(&format!("cast {arguments}"));
    let chosen = casts
        .as_array()
        .unwrap()
        .iter()
        .filter(|cast| cast["rounding"] == rounding && cast["overflow"] == overflow);
    chosen.map(|cast| cast["value"].clone()).collect()
}

#[test]
fn does_e4m3_overflow_saturate() {
    assert_eq!(cast("float8_e4m3fn 464 465", "nearest-even", "ieee"), json!(["448.0", "nan"]));
    assert_eq!(
        cast("float8_e4m3fn 464 465", "nearest-even", "satfinite"),
        json!(["448.0", "448.0"])
    );
    says("explain e4m3 464 --chip h100", &["0x7e", "halfway", "between 448.0 and 480.0"]);
    says("explain e4m3 465 --chip h100", &["0x7e", "stops at its largest"]);
}

#[test]
fn why_does_my_e5m2_codec_differ_from_cudas() {
    assert_eq!(
        cast("e5m2 '[1.125, 1e-5, -0., 65504]'", "nearest-even", "satfinite"),
        json!(["1.0", "1.52587890625e-5", "-0.0", "57344.0"])
    );
    assert_eq!(
        output("batch e5m2 --chip 'RTX 4070'", "3f900000\n3727c5ac\n80000000\n477fe000\n"),
        "3c\n01\n80\n7b\n"
    );
}

#[test]
fn how_does_fp4_break_ties() {
    assert_eq!(
        cast("fp4 0.25 1.25 2.5 5", "nearest-even", "ieee"),
        json!(["0.0", "1.0", "2.0", "4.0"])
    );
}

#[test]
fn how_is_an_e8m0_scale_rounded() {
    let values = ["nearest-even", "toward-zero", "up"]
        .map(|rounding| cast("e8m0 3.0", rounding, "ieee")[0].clone());
    assert_eq!(values, ["4.0", "2.0", "4.0"]);
}

#[test]
fn what_is_the_byte_80() {
    let question = "decode 0x80 --format e4m3,e4m3fnuz";
    assert_eq!(each(question, "value"), json!(["-0.0", "nan"]));
    says(
        question,
        &["e4m3 is on sm_89, sm_90a", "gfx950, gfx1201, gfx1200.", "e4m3fnuz is on gfx942."],
    );
}

#[test]
fn why_is_70000_finite_in_f16_on_amd() {
    assert_eq!(
        each("eval v_cvt_pkrtz_f16_f32 70000.0f 0 --chip gfx1030", "value"),
        json!(["65504.0:0.0"])
    );
    assert_eq!(each("eval half 70000.0f --chip gfx1030", "value"), json!(["inf"]));
}

#[test]
fn is_f16_fma_through_f32_safe() {
    let report = differences(
        "diff 'fma(a,b,c)' 'f16(fma(f32(a),f32(b),f32(c)))' --type f16 --samples 50000",
    );
    assert_eq!((&report["complete"], &report["largest_distance"]), (&json!(false), &json!(1)));
}

#[test]
fn why_is_the_sign_of_an_f16_nan_lost_on_cuda() {
    says(
        "explain f32 0xfe05 --type f16 --chip h100,x86",
        &["0x7fffffff", "gives way", "0xffc0a000 *"],
    );
}

#[test]
fn what_is_int_of_nan() {
    assert_eq!(
        each("eval int nan --chip x86,arm,h100", "bits"),
        json!(["0x80000000", "0x00000000", "0x00000000"])
    );
    assert_eq!(each("eval int nan --type f64 --chip h100", "bits"), json!(["0x80000000"]));
}

#[test]
fn why_does_clamp_lose_the_sign_of_zero() {
    says(
        "explain clamp -0 0 1 --chip h100",
        &["max.f32(-0.0, 0.0) = 0.0", "-0 counts as less than +0"],
    );
}

#[test]
fn can_fract_return_one() {
    assert_eq!(
        each("eval fract 0x80800000 --chip h100,gfx600,gfx700", "value"),
        json!(["1.0", "1.0", "0.99999994"])
    );
}

#[test]
fn where_did_my_tiny_result_become_zero() {
    let text = output("eval tests/kernels/inlined.ptx 1e-20 1e30 0 --chip h100", "");
    let marked: Vec<_> = text.lines().filter(|line| line.ends_with("<- first flush")).collect();
    assert!(matches!(marked[..], [line] if line.contains("line 14  mul.rn.ftz.f32")), "{text}");
}

#[test]
fn why_is_the_f64_rsqrt_so_coarse() {
    says(
        "explain rsqrt.approx.ftz.f64 2.0000001 --chip h100",
        &["0x3fe6a09e00000000", "low 32 bits", "row 64"],
    );
}

#[test]
fn why_is_a_product_less_itself_not_zero() {
    let operands = "x=1134139801600 s=0.180336877703666687 --chip h100,mi300x,x86";
    // nvcc shares the product, while clang fuses it all the same.
    assert_eq!(
        each(&format!("eval 'x*s - x*s' {operands}"), "value"),
        json!(["0.0", "7916.0", "0.0"])
    );
    let question = format!("eval 'x*s - y*s' y=1134139801600 {operands}");
    assert_eq!(each(&question, "value"), json!(["7916.0", "7916.0", "0.0"]));
    assert_eq!(each(&format!("{question} --contract off"), "value"), json!(["0.0", "0.0", "0.0"]));
}

#[test]
fn why_is_an_exact_quotient_off_by_one() {
    says(
        "explain div 4.6875 0.9375 --division fast --chip Hopper",
        &["div.full.f32", "0x40a00001", "+1 ulp"],
    );
}

#[test]
fn why_is_180_over_180_not_one_on_amd() {
    assert_eq!(
        each("eval 'x/y' 180 180 --division fast --chip h100,gfx1100", "bits"),
        json!(["0x3f800000", "0x3f7fffff"])
    );
    assert_eq!(
        each("eval rcp 180 --chip h100,gfx1100", "bits"),
        json!(["0x3bb60b61", "0x3bb60b60"])
    );
}

#[test]
fn do_a_quotient_and_a_reciprocal_quantise_alike() {
    let report = differences("diff 'e2m1(x/s)' 'e2m1(x*(1/s))' s=7/512 x=2^-6..2^-5 --chip b200");
    let witness = &report["causes"][0]["witness"];
    assert_eq!(
        [
            &witness["operands"][0]["bits"],
            &witness["results"][0][0]["value"],
            &witness["results"][1][0]["value"]
        ],
        ["0x3cc3ffff", "1.5", "2.0"]
    );
    // Random inputs find none, so this shows that the sample is aimed.
    differences(
        "diff 'e2m1(x/s)' 'e2m1(x*(1/s))' --chip b200 --samples 20000 x=2^-9..2^9 s=2^-9..2^9",
    );
}

#[test]
fn how_bad_is_tanh() {
    says(
        "error tanh.approx.f32 0.5..2",
        &["was complete", "134.0", "0x3f9bfff8", "2^-16.93", "2^-16.46", "0x3f17040f"],
    );
}

#[test]
fn may_a_compiler_fold_an_approximate_instruction() {
    assert_eq!(
        each("eval sin.approx.f32 1 --chip sm_60,a100,h100", "evidence"),
        json!(["bounded", "inferred", "exhaustive"])
    );
}

#[test]
fn why_do_f16_gradients_vanish_on_an_mi250() {
    for mode in ["compute", "denorm32=flush,denorm16=flush"] {
        let question =
            format!("eval v_dot2_f32_f16 0x8001 0x0400 0 --chip MI250,gfx950 --mode {mode}");
        assert_eq!(each(&question, "bits"), json!(["0x00000000", "0xac800000"]));
        assert_eq!(each(&question, "evidence"), json!(["bounded", "bounded"]));
    }
}

#[test]
fn how_wide_is_hoppers_fp8_accumulator() {
    let sum = |name: &str, last_bit: i32| {
        each(&format!("eval {name}.f32.e4m3 a0=1 b0=1 c=2^{last_bit} --chip h100"), "bits")[0]
            .clone()
    };
    assert_eq!(
        [sum("wgmma.m64n8k32", -13), sum("wgmma.m64n8k32", -14), sum("mma.m16n8k32", -23)],
        ["0x3f800400", "0x3f800000", "0x3f800001"]
    );
}

#[test]
fn why_is_tf32_worse_in_triton() {
    says(
        "explain wgmma.m64n8k8.f32.tf32 a0=0x3f801fff b0=1",
        &["0x3f800000", "ignores the low 13 bits"],
    );
    assert_eq!(each("eval tf32 0x3f801fff --chip h100", "bits"), json!(["0x3f802000"]));
}

#[test]
fn why_is_a_dot_product_of_small_integers_inexact_on_rdna3() {
    says(
        "explain v_dot2_f32_f16 3:8 8:4 -1 --chip gfx1100,gfx1201",
        &["0x425c0001", "one unit of the grid too large", "0x425c0000 *"],
    );
}
