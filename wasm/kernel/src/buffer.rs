//! The elements of a buffer, and its `.npy` file.

use gpufloat::{Class, Float, Type, files::Array, query::Shown};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, Thrown, to_json};

fn elements(kind: Type, bytes: &[u8]) -> impl Iterator<Item = u64> {
    let little_endian =
        |element: &[u8]| element.iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte));
    bytes.chunks_exact(kind.size()).map(little_endian)
}

/// Nothing, unless it is one floating-point value.
fn class_of(kind: Type, bits: u64) -> Option<Class> {
    let Type::Float(format) = kind else { return None };
    Float::from_bits(format, bits).ok().map(Float::class)
}

#[wasm_bindgen]
pub fn size_of_type(kind: &str) -> Result<usize> {
    Ok(kind.parse::<Type>()?.size())
}

#[wasm_bindgen]
pub fn show(kind: &str, bytes: &[u8]) -> Result<String> {
    let kind = kind.parse()?;
    to_json(Vec::from_iter(elements(kind, bytes).map(|bits| Shown::new(kind, bits))))
}

/// For NaNs and for infinities, how many there are and where the first is.
#[wasm_bindgen]
pub fn census(kind: &str, bytes: &[u8]) -> Result<String> {
    let kind = kind.parse()?;
    let tally = |classes: &[Class]| {
        let is_among = |bits| class_of(kind, bits).is_some_and(|class| classes.contains(&class));
        let mut found = elements(kind, bytes).enumerate().filter(|(_, bits)| is_among(*bits));
        let first = found.next().map(|(place, _)| place);
        json!({ "first": first, "count": found.count() + usize::from(first.is_some()) })
    };
    let nans = tally(&[Class::QuietNan, Class::SignallingNan]);
    to_json(json!({ "nans": nans, "infinities": tally(&[Class::Infinite]) }))
}

#[wasm_bindgen]
pub struct Npy(Array);

#[wasm_bindgen]
impl Npy {
    #[wasm_bindgen(constructor)]
    pub fn new(file: &[u8]) -> Result<Self> {
        Ok(Self(Array::from_npy(file)?))
    }

    pub fn header(&self) -> Result<String> {
        to_json((self.0.kind(), self.0.shape(), self.0.is_by_columns()))
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        self.0.bytes_mut().into()
    }
}

#[wasm_bindgen]
pub fn write_npy(kind: &str, shape: Vec<usize>, bytes: &[u8]) -> Result<Vec<u8>> {
    let (mut array, mut file) = (Array::zeros(kind.parse()?, &shape)?, Vec::new());
    if array.bytes_mut().len() != bytes.len() {
        return Err(Thrown::new("BadOperands", "the bytes do not fit the type and the shape"));
    }
    array.bytes_mut().copy_from_slice(bytes);
    array.write_npy(&mut file).map_err(|error| Thrown::new("BadFile", &error.to_string()))?;
    Ok(file)
}
