//! Fills a buffer from a pattern or a seed, with the same bits in every browser.

use std::f64::consts::TAU;

use gpufloat::Type;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, Thrown, from_json};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Pattern {
    /// These values, over and over.
    Repeat(Vec<String>),
    /// The first value, and the step.
    Ramp(f64, f64),
    /// Both ends.
    Uniform(f64, f64),
    /// The mean, and the standard deviation.
    Normal(f64, f64),
}

/// SplitMix64.
struct Random(u64);

impl Random {
    /// At least 0, and below 1.
    fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((z ^ z >> 31) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// By Box and Muller's method.
    fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.fraction()).ln()).sqrt() * (TAU * self.fraction()).cos()
    }
}

#[wasm_bindgen]
pub fn fill(kind: &str, count: usize, pattern: &str, seed: u64) -> Result<Vec<u8>> {
    let (kind, mut random): (Type, _) = (kind.parse()?, Random(seed));
    match from_json(pattern)? {
        Pattern::Repeat(texts) => {
            let values = texts.iter().map(|text| kind.parse(text));
            let values = values.collect::<gpufloat::Result<Vec<_>>>()?;
            if values.is_empty() {
                return Err(Thrown::new("BadSettings", "there is no value to repeat"));
            }
            bytes_of(kind, count, |place| Ok(values[place % values.len()]))
        }
        Pattern::Ramp(first, step) => rounded(kind, count, |place| first + step * place as f64),
        Pattern::Uniform(from, to) => {
            rounded(kind, count, |_| from + (to - from) * random.fraction())
        }
        Pattern::Normal(mean, deviation) => {
            rounded(kind, count, |_| mean + deviation * random.normal())
        }
    }
}

/// To the nearest float, or down to an integer, which must fit.
fn rounded(kind: Type, count: usize, mut value_at: impl FnMut(usize) -> f64) -> Result<Vec<u8>> {
    match kind {
        Type::Float(_) => {
            let narrow = gpufloat::chip("ieee")?.instruction(&format!("cvt.rn.{kind}.f64"))?;
            bytes_of(kind, count, |place| Ok(narrow.eval::<_, u64>(value_at(place))?))
        }
        Type::Integer { .. } => {
            bytes_of(kind, count, |place| Ok(kind.parse(&value_at(place).floor().to_string())?))
        }
        _ => Err(Thrown::new("BadSettings", &format!("{kind} can only repeat values"))),
    }
}

fn bytes_of(
    kind: Type,
    count: usize,
    mut bits_at: impl FnMut(usize) -> Result<u64>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count * kind.size());
    for place in 0..count {
        bytes.extend_from_slice(&bits_at(place)?.to_le_bytes()[..kind.size()]);
    }
    Ok(bytes)
}
