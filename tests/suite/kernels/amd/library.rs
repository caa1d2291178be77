//! OCML, AMD's math library, against the bounds that OpenCL sets.

use gpufloat::{
    kernel::{Argument, Kernel},
    program::{Options, Program, Source},
};

use crate::{
    command::{json, output},
    common::setting,
    kernels::{bits, launch, noise, run},
};

/// In ulps, from the tables of the OpenCL C specification. `sqrt` is held to HIP's default, which is stricter.
#[rustfmt::skip]
const BOUNDS: [(&str, f64); 32] = [
    ("acos(x)", 4.0), ("acosh(x)", 4.0), ("asin(x)", 4.0), ("asinh(x)", 4.0), ("atan(x)", 5.0), ("atanh(x)", 5.0),
    ("atan2(x, y)", 6.0), ("cbrt(x)", 2.0), ("cos(x)", 4.0), ("cosh(x)", 4.0), ("cospi(x)", 4.0), ("erf(x)", 16.0),
    ("erfc(x)", 16.0), ("exp(x)", 3.0), ("exp2(x)", 3.0), ("exp10(x)", 3.0), ("expm1(x)", 3.0), ("fmod(x, y)", 0.0),
    ("hypot(x, y)", 4.0), ("log(x)", 3.0), ("log2(x)", 3.0), ("log10(x)", 3.0), ("log1p(x)", 2.0), ("pow(x, y)", 16.0),
    ("rsqrt(x)", 2.0), ("sin(x)", 4.0), ("sinh(x)", 4.0), ("sinpi(x)", 4.0), ("sqrt(x)", 0.5), ("tan(x)", 5.0),
    ("tanh(x)", 5.0), ("remainder(x, y)", 0.0),
];

/// On samples of all bit patterns, and of the values where most happens.
fn check(chip: &str, kind: &str, samples: usize) {
    for ((call, bound), range) in
        BOUNDS.into_iter().flat_map(|row| [(row, ""), (row, "x=0.01..40")])
    {
        let call = if kind == "f32" { call.replacen('(', "f(", 1) } else { call.into() };
        let report = &json(&format!(
            "error '{call}' {range} --chip {chip} --type {kind} --samples {samples}"
        ))[0];
        let worst = report["ulp"]["error"].as_f64();
        println!("{chip} {call} {range} {worst:?}");
        assert!(
            worst.is_none_or(|worst| worst.abs() <= bound) && report["not_finite"] == 0,
            "{call} on {chip}: {report}"
        );
        assert!(
            worst.is_some() && (report["compiler"].is_string() || call == "rsqrt(x)"),
            "{call} on {chip}: {report}"
        );
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn ocml_stays_within_opencls_bounds_in_f32() {
    ["gfx942", "gfx1100"]
        .into_iter()
        .for_each(|chip| check(chip, "f32", setting("SAMPLES", 1 << 16)));
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn ocml_stays_within_opencls_bounds_in_f64() {
    check("gfx942", "f64", setting("SAMPLES", 1 << 16) / 128);
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_function_in_an_expression_is_the_one_in_a_kernel() {
    let (x, options) = (noise(200, 1), Options::default());
    let text = r#"extern "C" __global__ void k(float* x) { x[threadIdx.x] = 1 / (1 + expf(-x[threadIdx.x])) + logf(3 + x[threadIdx.x]); }"#;
    for chip in ["gfx942", "gfx1100", "gfx90a", "gfx1201", "gfx803", "gfx600"] {
        let (chip, mut wanted, mut ours) = (chip.parse().unwrap(), x.clone(), x.clone());
        let kernel = Kernel::new(chip, &Source::cuda(text, None).unwrap(), &options).unwrap();
        run(&kernel, &launch(1, 200), vec![Argument::buffer(&mut wanted)]);
        let program =
            Program::new(chip, &"1 / (1 + expf(-x)) + logf(3 + x)".parse().unwrap(), &options)
                .unwrap();
        program.instruction().map(&x[..], &mut ours).unwrap();
        assert_eq!(
            (bits(&ours), program.compiler()),
            (bits(&wanted), Some("clang 19.1.7")),
            "{chip}"
        );
    }
    // Each step is told once, though a whole wave runs.
    assert_eq!(output("explain 'expf(x)' 0.5 --chip mi300x", "").matches("v_exp_f32(").count(), 1);
}
