//! Questions about chips, formats and numbers.

use gpufloat::query;
use wasm_bindgen::prelude::*;

use crate::{Result, to_json};

#[wasm_bindgen]
pub fn list_chips() -> Result<String> {
    to_json(query::list_chips())
}

#[wasm_bindgen]
pub fn list_instructions(chip: &str) -> Result<String> {
    to_json(query::list_instructions(chip.parse()?)?)
}

#[wasm_bindgen]
pub fn vocabulary() -> Result<String> {
    to_json(query::vocabulary())
}

#[wasm_bindgen]
pub fn mode(chip: &str, text: &str) -> Result<String> {
    to_json(query::mode(chip.parse()?, text)?)
}

#[wasm_bindgen]
pub fn inspect(kind: &str, text: &str) -> Result<String> {
    to_json(query::inspect(kind.parse()?, text)?)
}

#[wasm_bindgen]
pub fn values(format: &str) -> Result<String> {
    to_json(query::values(format.parse()?)?)
}

#[wasm_bindgen]
pub fn decode(number: &str, formats: Vec<String>) -> Result<String> {
    let formats: gpufloat::Result<Vec<_>> = formats.iter().map(|name| name.parse()).collect();
    to_json(query::decode(number, &formats?)?)
}

#[wasm_bindgen]
pub fn cast(to: &str, values: Vec<String>, from: Option<String>) -> Result<String> {
    to_json(query::cast(to.parse()?, &values, from.as_deref().map(str::parse).transpose()?)?)
}
