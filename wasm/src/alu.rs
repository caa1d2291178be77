//! One AMD wave's MODE and sticky flags.

use gpufloat::{Flags, Mode};
use wasm_bindgen::prelude::*;

use crate::{Result, outcome_json, to_json};

#[wasm_bindgen]
pub struct Alu(gpufloat::Alu);

#[wasm_bindgen]
impl Alu {
    #[wasm_bindgen(constructor)]
    pub fn new(chip: &str) -> Result<Self> {
        Ok(Self(gpufloat::Alu::new(chip.parse()?)?))
    }

    pub fn mode(&self) -> String {
        self.0.mode().to_string()
    }

    pub fn set_mode(&mut self, mode: &str) -> Result<()> {
        Ok(self.0.set_mode(Mode::parse(self.0.chip(), mode)?)?)
    }

    pub fn run(&mut self, name: &str, operands: Vec<String>) -> Result<String> {
        let instruction = self.0.chip().instruction_in(name, self.0.mode())?;
        let outcome = self.0.run_bits(name, &instruction.parse_operands(&operands)?)?;
        Ok(outcome_json(&instruction, &outcome))
    }

    pub fn flags(&self) -> Result<String> {
        to_json(self.0.flags())
    }

    pub fn clear_flags(&mut self) {
        self.0.clear_flags(Flags::ALL);
    }
}
