//! The trials of a card. JavaScript runs their shaders.

use gpufloat::{
    Cpu,
    query::{Survey, Trial},
};
use wasm_bindgen::prelude::*;

use crate::{Result, to_json};

const SEED: u64 = 0;

#[wasm_bindgen]
pub struct Trials(Vec<Trial>);

#[wasm_bindgen]
impl Trials {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Result<Self> {
        Ok(Self(Trial::all()?))
    }

    pub fn workgroup() -> usize {
        Trial::WORKGROUP
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn shader(&self, index: usize) -> String {
        self.0[index].shader()
    }

    /// Three words for each case.
    pub fn cases(&self, index: usize) -> Vec<u32> {
        self.0[index].cases(SEED).into_flattened()
    }

    pub fn record(&mut self, index: usize, cases: &[u32], results: &[u32]) -> Result<()> {
        Ok(self.0[index].record(Cpu::detect()?, cases.as_chunks().0, results)?)
    }

    pub fn survey(&self, card: String, driver: String) -> Result<String> {
        to_json(Survey::new(card, driver, &self.0))
    }
}
