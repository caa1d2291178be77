//! The worst errors of the approximate instructions, over every f32 of a range.

use std::f32::consts::PI;

use crate::Result;

const CHUNK: usize = 1 << 20;

struct Row {
    chip: &'static str,
    form: &'static str,
    /// The host's f64 function stands for the true value.
    truth: fn(f64) -> f64,
    range: [f32; 2],
    absolute: bool,
}

const fn ulps(
    chip: &'static str,
    form: &'static str,
    truth: fn(f64) -> f64,
    range: [f32; 2],
) -> Row {
    Row { chip, form, truth, range, absolute: false }
}

const fn absolute(
    chip: &'static str,
    form: &'static str,
    truth: fn(f64) -> f64,
    range: [f32; 2],
) -> Row {
    Row { chip, form, truth, range, absolute: true }
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ulps("sm_90", "rcp.approx.f32", f64::recip, [1.0, 2.0]),
    ulps("sm_90", "rsqrt.approx.f32", |x| x.sqrt().recip(), [1.0, 4.0]),
    ulps("sm_90", "sqrt.approx.f32", f64::sqrt, [1.0, 4.0]),
    ulps("sm_90", "ex2.approx.f32", f64::exp2, [-126.0, 128.0]),
    absolute("sm_90", "lg2.approx.f32", f64::log2, [0.5, 2.0]),
    ulps("sm_90", "lg2.approx.f32", f64::log2, [2.0, f32::INFINITY]),
    absolute("sm_90", "sin.approx.f32", f64::sin, [-PI, PI]),
    absolute("sm_90", "cos.approx.f32", f64::cos, [-PI, PI]),
    ulps("sm_90", "tanh.approx.f32", f64::tanh, [0.0, f32::INFINITY]),
];

/// Every f32 from `low` up to and without `high`, as ranges of bits.
fn patterns([low, high]: [f32; 2]) -> [std::ops::Range<u32>; 2] {
    let negative = if low < 0.0 { (-0f32).to_bits()..low.to_bits() + 1 } else { 0..0 };
    [negative, low.max(0.0).to_bits()..high.to_bits()]
}

pub fn print() -> Result {
    println!(
        "| instruction | range | worst error | at | not the nearest f32 |\n|---|---|---|---|---|"
    );
    for row in ROWS {
        let instruction = gpufloat::chip(row.chip)?.instruction(row.form)?;
        let (mut worst, mut misses, mut count) = ((0.0, 0.0), 0u64, 0);
        let mut inputs = patterns(row.range).into_iter().flatten().map(f32::from_bits).peekable();
        while inputs.peek().is_some() {
            let xs: Vec<_> = inputs.by_ref().take(CHUNK).collect();
            let mut ys = vec![0f32; xs.len()];
            instruction.map(&xs, &mut ys)?;
            for (x, y) in xs.into_iter().zip(ys) {
                let truth = (row.truth)(x.into());
                let binade = f64::from_bits(truth.to_bits() & f64::INFINITY.to_bits());
                let ulp = binade.max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON);
                let error = (f64::from(y) - truth).abs() / if row.absolute { 1.0 } else { ulp };
                worst = if error > worst.0 { (error, x) } else { worst };
                (misses, count) = (misses + u64::from(y != truth as f32), count + 1u64);
            }
        }
        let error = if row.absolute {
            format!("2^{:.2}", worst.0.log2())
        } else {
            format!("{:.3} ulp", worst.0)
        };
        let ([low, high], at) = (row.range, worst.1.to_bits());
        println!(
            "| `{instruction}` | [{low}, {high}) | {error} | `{at:#010x}` | {misses} of {count} |"
        );
    }
    Ok(())
}
