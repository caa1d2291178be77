//! One AMD wave's MODE and sticky flags.

use gpufloat::{
    Flags, Mode,
    program::{Options, Program},
};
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

    pub fn run(&mut self, source: &str, operands: Vec<String>) -> Result<String> {
        let mut options = Options::default();
        options.mode = Some(self.mode());
        let program = Program::new(self.0.chip(), &source.parse()?, &options)?;
        let outcome = program.instruction().eval_bits(&program.parse_operands(&operands)?)?;
        self.0.raise_flags(outcome.flags);
        Ok(outcome_json(program.instruction(), &outcome))
    }

    pub fn flags(&self) -> Result<String> {
        to_json(self.0.flags())
    }

    pub fn clear_flags(&mut self) {
        self.0.clear_flags(Flags::ALL);
    }
}
