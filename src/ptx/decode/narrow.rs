//! Conversions between pairs of bf16 and pairs of 8 bits or fewer, which PTX gained after ptxas 13.0. Each
//! is an older conversion, and a step through a format that holds every value exactly.

use super::Opcode;
use crate::{
    Result,
    machine::{Action, Register},
    ptx::{link::Linker, operands::U32, routine::Operand},
};

const NARROW: &str = "e4m3x2 e5m2x2 e2m1x2 e2m3x2 e3m2x2";

impl Opcode<'_> {
    pub fn joins_bf16_and_narrow(&self) -> bool {
        self.has("bf16x2") && self.has(NARROW)
    }
}

impl<'a> Linker<'a> {
    pub(super) fn convert_narrow(
        &mut self,
        opcode: &mut Opcode,
        operands: &[Operand<'a>],
    ) -> Result<()> {
        let [to, from] = operands else { return Err(opcode.misused()) };
        let (widens, narrow) = (!opcode.text.ends_with(".bf16x2"), opcode.needs(NARROW)?);
        opcode.needs("rn").and(opcode.needs("bf16x2"))?;
        let relu = if opcode.takes("relu") { ".relu" } else { "" };
        if !widens {
            opcode.needs("satfinite")?;
            let pair = self.source(from, U32)?;
            let [low, high] = self.convert_halves("cvt.f32.bf16", pair)?;
            let instruction = self.float(&format!("cvt.rn{relu}.satfinite.{narrow}.f32"))?;
            let kind = instruction.results()[0];
            return self.emit_to(
                Action::Float(instruction),
                std::slice::from_ref(to),
                kind,
                &[high, low],
            );
        }
        let instruction = self.float(&format!("cvt.rn{relu}.f16x2.{narrow}"))?;
        let (from, pair) = (self.source(from, instruction.operands()[0])?, self.temporary(U32));
        self.emit(Action::Float(instruction), &[pair], &[from]);
        let halves = self.convert_halves("cvt.rn.bf16.f16", pair)?;
        self.assign(to, "pack", U32, &halves)
    }

    fn convert_halves(&mut self, name: &str, pair: Register) -> Result<[Register; 2]> {
        let instruction = self.float(name)?;
        Ok(self.halves(pair)?.map(|half| {
            let converted = self.temporary(instruction.results()[0]);
            self.emit(Action::Float(instruction.clone()), &[converted], &[half]);
            converted
        }))
    }
}
