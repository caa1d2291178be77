//! How `redux` and `tcgen05.ld.red` fold many values of 32 bits into one, by an instruction on two.

use super::{Opcode, function};
use crate::{
    Format, Result, Type,
    machine::{Action, Reduction, Register},
    ptx::{link::Linker, operands::U32, routine::Operand},
};

pub(super) struct Choice {
    pub rule: Reduction,
    kind: Type,
    drops_signs: bool,
}

impl<'a> Linker<'a> {
    /// Takes the type, and the modifiers that a minimum or a maximum of floats may have.
    pub(super) fn take_choice(&mut self, opcode: &mut Opcode, name: &str) -> Result<Choice> {
        let kind = opcode.take_type()?;
        let (rule, drops_signs) = match (name, kind) {
            (_, Type::Integer { bits: 32, .. }) => {
                (Reduction::Integer(function(name, kind)?), false)
            }
            ("min" | "max", Type::Float(Format::F32)) => {
                let modifiers =
                    [".ftz", ".NaN"].into_iter().filter(|word| opcode.takes(&word[1..]));
                let instruction =
                    self.float(&format!("{name}{}.f32", String::from_iter(modifiers)))?;
                (Reduction::Float(instruction), opcode.takes("abs"))
            }
            _ => return Err(opcode.refusal()),
        };
        Ok(Choice { rule, kind, drops_signs })
    }

    pub(super) fn candidate(&mut self, choice: &Choice, operand: &Operand<'a>) -> Result<Register> {
        let value = self.source(operand, choice.kind)?;
        if choice.drops_signs {
            self.compute_with("and", U32, value, i32::MAX as u64)
        } else {
            Ok(value)
        }
    }

    /// Among one thread's own values.
    pub(super) fn choose(
        &mut self,
        opcode: &Opcode,
        choice: Choice,
        to: &Operand<'a>,
        from: &[Operand<'a>],
    ) -> Result<()> {
        let [first, rest @ ..] = from else { return Err(opcode.misused()) };
        let action = match &choice.rule {
            Reduction::Integer(function) => Action::Integer(*function),
            Reduction::Float(instruction) => Action::Float(instruction.clone()),
        };
        let mut best = self.candidate(&choice, first)?;
        for operand in rest {
            let inputs = [best, self.candidate(&choice, operand)?];
            best = self.temporary(U32);
            self.emit(action.clone(), &[best], &inputs);
        }
        self.assign(to, "mov", U32, &[best])
    }
}
