//! A source on one chip, resolved once.

use gpufloat::{Cpu, program};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::{Result, outcome_json};

#[wasm_bindgen]
pub struct Program(program::Program);

pub fn signature(program: &program::Program) -> Value {
    let instruction = program.instruction();
    let operands = program.operand_names().iter().zip(instruction.operands());
    let widths = |kind: &gpufloat::Type| json!({ "type": kind, "width": kind.bits() });
    let operand = |(name, kind): (&String, _)| {
        let mut operand = widths(kind);
        operand["name"] = json!(name);
        operand
    };
    json!({
        "chip": program.chip(),
        "listing": program.listing(),
        "operands": Vec::from_iter(operands.map(operand)),
        "results": Vec::from_iter(instruction.results().iter().map(widths)),
        "evidence": instruction.evidence(),
        "basis": instruction.basis(),
        "notes": program.notes(),
    })
}

impl Program {
    pub fn new(program: program::Program) -> Self {
        Self(program)
    }
}

#[wasm_bindgen]
impl Program {
    pub fn signature(&self) -> String {
        signature(&self.0).to_string()
    }

    pub fn evaluate(&self, operands: Vec<String>) -> Result<String> {
        let instruction = self.0.instruction();
        Ok(outcome_json(instruction, &instruction.eval_bits(&self.0.parse_operands(&operands)?)?))
    }

    /// Columns of `length` words, end to end: those of the operands in, those of the results out.
    pub fn map(&self, length: usize, operands: &[u64]) -> Result<Vec<u64>> {
        let columns = Vec::from_iter(operands.chunks(length));
        Ok(Cpu::detect()?.map_bits(self.0.instruction(), &columns)?.concat())
    }
}
