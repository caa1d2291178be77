//! CUDA's math API in expressions, against a card's results and against the compiler's own code.

use std::fmt::Write;

use gpufloat::{
    Type,
    program::{Options, Program, Source},
};

use super::{compiled, first_difference, of_type, results};
use crate::{
    command::{differences, json, output, refuses, run},
    common::{columns, decompress, in_repository, tool},
};

#[test]
#[ignore = "needs tests/tools.sh"]
fn every_captured_function_matches_the_card_as_it_is_typed() {
    let capture = decompress(&in_repository("tests/captures/sm90/libm.tsv.xz"));
    let rows = Vec::from_iter(capture.lines().map(|line| Vec::from_iter(line.split('\t'))));
    let column = |place: usize| {
        Vec::from_iter(rows[1..].iter().map(|row| u64::from_str_radix(row[place], 16).unwrap()))
    };
    assert_eq!((rows[0].len() - 1, rows.len() - 1), (25, 2048));
    for (place, name) in rows[0].iter().enumerate().skip(1) {
        let text = match *name {
            "sigmoid" => "1.0f/(1.0f+expf(-x))".into(),
            "silu_fast" => "__fdividef(x,1.0f+__expf(-x))".into(),
            "gelu" => "0.5f*x*(1.0f+erff(x*0.70710678f))".into(),
            "pow25" => "powf(x,2.5f)".into(),
            name => format!("{name}(x)"),
        };
        let ours =
            results(compiled("sm_90", &text, &Options::default()).instruction(), &[column(0)]);
        let wrong = ours.iter().zip(column(place)).position(|(ours, card)| *ours != card);
        assert_eq!(wrong.map(|row| rows[row + 1][0]), None, "{text}");
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split_whitespace()
}

/// Each name of the one list with each of the other.
fn joined(first: &str, second: &str) -> Vec<String> {
    words(first)
        .flat_map(|first| words(second).map(move |second| format!("{first}{second}")))
        .collect()
}

fn in_c(kind: Type) -> &'static str {
    let names = "f32:float f64:double f16:__half bf16:__nv_bfloat16 f16x2:__half2 bf16x2:__nv_bfloat162 pred:bool \
        s16:short u16:u16 s32:int u32:u32 s64:s64 u64:u64";
    words(names).find_map(|pair| pair.strip_prefix(&format!("{kind}:"))).unwrap()
}

/// Each function as an expression, against a kernel that calls it. This gives those that needed a compiler.
fn check(chip: &str, names: &[String], options: &Options) -> Vec<String> {
    let programs = Vec::from_iter(names.iter().map(|name| compiled(chip, name, options)));
    let mut source = String::from(
        "#include <cuda_fp16.h>\n#include <cuda_bf16.h>
        typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef long long s64; typedef unsigned long long u64;
        template <class To, class From> __device__ To as(From x) { To y; memcpy(&y, &x, sizeof y); return y; }\n",
    );
    for (index, (name, program)) in names.iter().zip(&programs).enumerate() {
        let (operands, result) = (
            program.instruction().operands().iter().enumerate(),
            program.instruction().results()[0],
        );
        let parameters = String::from_iter(
            operands.clone().map(|(place, kind)| format!("volatile u{}* x{place}, ", kind.bits())),
        );
        let arguments =
            Vec::from_iter(operands.map(|(place, kind)| format!("as<{}>(*x{place})", in_c(*kind))))
                .join(", ");
        let (bits, call) = (8 * result.size(), format!("{}({name}({arguments}))", in_c(result)));
        _ = writeln!(
            source,
            "extern \"C\" __global__ void k{index}({parameters}volatile u{bits}* y) {{ *y = as<u{bits}>({call}); }}"
        );
    }
    let (mut untyped, mut wrong) = (options.clone(), Vec::new());
    untyped.types = None;
    for (index, program) in programs.iter().enumerate() {
        let source = Source::cuda(&source, Some(&format!("k{index}"))).unwrap();
        let theirs = Program::new(chip.parse().unwrap(), &source, &untyped)
            .unwrap_or_else(|error| panic!("{program:?}: {error}"));
        let mut inputs = columns(program.instruction(), 3000);
        if ["jn", "yn"].iter().any(|name| names[index].starts_with(name)) {
            inputs[0].iter_mut().for_each(|order| *order %= 9);
        }
        wrong.extend(first_difference(program.instruction(), theirs.instruction(), &inputs));
    }
    assert!(wrong.is_empty(), "{chip}, {options:?}: {wrong:#?}");
    names
        .iter()
        .zip(programs)
        .filter(|(_, program)| program.compiler().is_some())
        .map(|(name, _)| name.clone())
        .collect()
}

const LIBRARY: &str = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh cospi cyl_bessel_i0 cyl_bessel_i1 erf erfc erfcinv \
    erfcx erfinv exp10 expm1 fdim fmod hypot ilogb j0 j1 jn ldexp lgamma llround log10 log1p logb lround nextafter norm3d norm4d \
    normcdf normcdfinv pow rcbrt remainder rhypot rnorm3d rnorm4d scalbln scalbn sinh sinpi tan tgamma y0 y1 yn exp log log2 sin tanh";
const SHORT: &str =
    "ceil copysign fabs floor fma fmax fmin llrint lrint nearbyint rint round rsqrt sqrt trunc";
const ROUNDINGS: &str = "_rn _rz _ru _rd";

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_librarys_functions_are_the_compilers_own() {
    assert_eq!(check("sm_90", &joined(LIBRARY, "f"), &Options::default()), joined(LIBRARY, "f"));
    let in_f64 = Vec::from_iter(words(LIBRARY).chain(["exp2"]).map(String::from));
    assert_eq!(check("sm_90", &in_f64, &of_type("f64")), in_f64);
    let for_halves = joined("h h2", "exp exp2 exp10 log log2 log10 sin cos tanh");
    for half in ["f16", "bf16"] {
        assert_eq!(check("sm_90", &for_halves, &of_type(half)), for_halves);
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn intrinsics_are_the_compilers_own_and_need_none() {
    let typed = [
        joined("__", "expf exp10f logf log2f log10f powf sinf cosf tanf tanhf fdividef saturatef frsqrt_rn"),
        joined(SHORT, "f"),
        joined("exp2 fdivide", "f"),
        joined("__fadd __fsub __fmul __fdiv __frcp __fsqrt __fmaf __fmaf_ieee __dadd __dsub __dmul __ddiv __drcp __dsqrt __fma", ROUNDINGS),
        joined(&joined("__float2 __double2", "int uint ll ull").join(" "), ROUNDINGS),
        joined(&joined("__half2 __bfloat162", "short ushort int uint ll ull").join(" "), ROUNDINGS),
        joined(&joined("__float2 __short2 __ushort2 __int2 __uint2 __ll2 __ull2", "half bfloat16").join(" "), ROUNDINGS),
        joined("__double2float __int2float __uint2float __ll2float __ull2float __ll2double __ull2double", ROUNDINGS),
        joined("__", "int2double_rn uint2double_rn float2half double2half half2float float2bfloat16 double2bfloat16 bfloat162float \
            float_as_int int_as_float float_as_uint uint_as_float double_as_longlong longlong_as_double half_as_short ushort_as_half \
            bfloat16_as_ushort short_as_bfloat16 low2half high2half low2bfloat16 high2bfloat16 low2float high2float lowhigh2highlow \
            half2half2 bfloat162bfloat162 halves2half2 halves2bfloat162 float2half2_rn float2bfloat162_rn floats2half2_rn floats2bfloat162_rn"),
    ].concat();
    let mut fast = Options::default();
    fast.fast_math = true;
    assert_eq!(check("sm_90", &typed, &Options::default()), [""; 0]);
    let made_fast = joined("sin cos tan log log2 log10 exp exp10 pow tanh", "f");
    assert_eq!(check("sm_90", &[typed, made_fast].concat(), &fast), [""; 0]);
    assert_eq!(
        check("sm_90", &Vec::from_iter(words(SHORT).map(String::from)), &of_type("f64")),
        [""; 0]
    );

    let of_halves = [
        joined(&joined("__hadd __hsub __hmul", "- 2").join(" ").replace('-', ""), "- _rn _sat"),
        joined("__hfma __hfma2", "- _sat _relu"),
        joined("__hmax __hmin __hmax2 __hmin2", "- _nan"),
        joined(
            "__hneg __habs __heq __hne __hlt __hle __hgt __hge __hequ __hneu __hltu __hleu __hgtu __hgeu __hisnan",
            "- 2",
        ),
        joined("h h2", "ceil floor trunc rint rcp sqrt rsqrt tanh_approx"),
        joined("__h __h2", "div"),
    ];
    let of_halves = Vec::from_iter(of_halves.concat().iter().map(|name| name.replace('-', "")));
    assert_eq!(check("sm_90", &of_halves, &of_type("f16")), [""; 0]);
    // No chip saturates bf16, so the library does.
    assert!(check("sm_90", &of_halves, &of_type("bf16")).iter().all(|name| name.ends_with("_sat")));
    check("sm_80", &of_halves, &of_type("bf16"));
}

#[test]
fn without_a_compiler_a_function_is_a_stand_in_that_says_how_to_get_one() {
    for question in [
        "'expf(x)' 1",
        "'tan(x)' 1",
        "'hexp(x)' 1",
        "'norm4df(a, b, c, d)' 1 2 3 4",
        "'ldexp(x, n)' 1 2",
    ] {
        let answer = &json(&format!("eval {question} --chip h100 --compiler none"))[0];
        assert!(answer["evidence"] == "bounded" && answer["compiler"].is_null(), "{question}");
        assert!(answer["notes"].to_string().contains("gpufloat[cuda]"), "{question}");
    }
    assert_eq!(json("eval 'sinf(100000)' --chip h100 --compiler none")[0]["value"], "0.0357488");
    refuses(
        "eval 'nextafterf(x, y)' 1 2 --chip h100 --compiler none",
        "",
        &["needs a CUDA compiler"],
    );
    refuses("eval 'expf(x)' 1 --compiler 7.5", "", &["no CUDA compiler that answers to `7.5`"]);
    refuses("eval 'sincosf(x)' 1", "", &["pointer"]);
    refuses("eval '__expf(x)' 1 --chip mi300x", "", &["CUDA's"]);
    assert_eq!(json("eval 'expf(x)' 1 --chip mi300x --compiler none")[0]["evidence"], "bounded");
}

#[test]
fn the_released_names_stay_the_fast_forms_and_say_so() {
    for name in words("exp log log2 sin cos tanh") {
        let [released, intrinsic] =
            [name, &format!("__{name}f")].map(|name| compiled("h100", name, &Options::default()));
        assert_eq!(released.listing(), intrinsic.listing());
        assert!(released.notes()[0].contains("fast form"), "{name}");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn an_answer_names_its_compiler_and_its_parts() {
    let answer = &json("eval 'e4m3(tan(x)) + sinf(100000)' 1 --chip a100")[0];
    assert_eq!([&answer["compiler"], &answer["evidence"]], ["NVRTC 13.0.88", "inferred"]);
    assert_eq!(answer["steps"][0]["place"], "tan(x)");
    assert!(output("error 'expf(x)' 1..1.01", "").contains("NVRTC 13.0.88"));
    assert_eq!(
        run("batch 'expf(x)' --chip h100", b"3f800000\n"),
        (0, "402df854\n".into(), "note: compiled by NVRTC 13.0.88\n".into())
    );
}

/// NVIDIA/CUDALibrarySamples 201.
#[test]
#[ignore = "needs tests/tools.sh"]
fn two_versions_of_the_library_are_set_against_each_other() {
    let old = tool("OLD_CUDA");
    let question = |name| {
        format!(
            "diff '{name}(x)@compiler={}' @compiler=13.0 --chip a100 --samples 20000",
            old.display()
        )
    };
    for name in ["acosf", "asinhf", "atanf", "cbrtf"] {
        let report = differences(&question(name)).to_string();
        assert!(report.contains("NVRTC 11.8.89") && report.contains("NVRTC 13.0.88"), "{report}");
    }
    assert_eq!(json(&question("expf"))["differences"], 0);
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn operators_and_intrinsics_are_typed_as_in_the_source() {
    for (question, value) in [
        ("'x % y' -5.5 3", "0.5"),
        ("'x % y' 1e10 0.1", "0.08839028"),
        ("'fmodf(x, y)' -5.5 3", "-2.5"),
        ("'ldexp(x, n)' 1 -149", "1e-45"),
        ("'h2rcp(x)' 3:7", "0.333251953125:0.142822265625"),
        ("'__float2half_rz(x)' 70000", "65504.0"),
    ] {
        assert_eq!(json(&format!("eval {question} --chip h100"))[0]["value"], value, "{question}");
    }
}
