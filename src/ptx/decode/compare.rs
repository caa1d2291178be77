//! `setp`, `set` and `slct`, on integers and floats.

use super::Opcode;
use crate::{
    Result, Type,
    machine::{Action, Register},
    ptx::{link::Linker, operands::U32, routine::Operand},
};

const RELATIONS: &str = "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan";

impl<'a> Linker<'a> {
    /// `setp` gives a predicate, and perhaps its opposite; `set` gives 1.0, or all ones. For packed
    /// operands, each gives an outcome for either half.
    pub(super) fn compare(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let [to, a, b, rest @ ..] = operands else { return Err(opcode.misused()) };
        let result =
            if opcode.mnemonic == "setp" { Type::Predicate } else { opcode.take_type()? };
        let kind = opcode.take_type()?;
        let flush = kind.format().is_some() && opcode.takes("ftz");
        if let ("slct", [chooser]) = (opcode.mnemonic, rest) {
            let sides = [self.source(chooser, kind)?, self.constant(kind, 0)];
            let inputs = [
                self.source(a, result)?,
                self.source(b, result)?,
                self.relation("ge", flush, kind, sides)?,
            ];
            return self.assign(to, "selp", result, &inputs);
        }
        let (relation, joiner) = (opcode.needs(RELATIONS)?, opcode.take_one("and or xor"));
        let [a, b] = [self.source(a, kind)?, self.source(b, kind)?];
        let mut outcomes = match kind {
            Type::Packed { format, .. } => {
                let ([a0, a1], [b0, b1], each) =
                    (self.halves(a)?, self.halves(b)?, Type::Float(format));
                vec![
                    self.relation(relation, flush, each, [a0, b0])?,
                    self.relation(relation, flush, each, [a1, b1])?,
                ]
            }
            _ => vec![self.relation(relation, flush, kind, [a, b])?],
        };
        if (to.items().len(), outcomes.len()) == (2, 1) {
            outcomes.push(self.compute("not", Type::Predicate, &outcomes)?);
        }
        match (joiner, rest) {
            (Some(joiner), [other]) => {
                let other = self.source(other, Type::Predicate)?;
                for outcome in &mut outcomes {
                    *outcome = self.compute(joiner, Type::Predicate, &[*outcome, other])?;
                }
            }
            (None, []) => {}
            _ => return Err(opcode.misused()),
        }
        if result == Type::Predicate && to.items().len() == outcomes.len() {
            return to
                .items()
                .iter()
                .zip(outcomes)
                .try_for_each(|(to, outcome)| self.assign(to, "mov", result, &[outcome]));
        }
        let each =
            Type::Integer { signed: false, bits: (result.bits() / outcomes.len() as u32).max(8) };
        let truth = result.format().map_or(u64::MAX, |format| format.layout().power_of_two(0));
        let [truth, zero] = [truth, 0].map(|bits| self.constant(each, bits));
        let parts =
            outcomes.iter().map(|outcome| self.compute("selp", each, &[truth, zero, *outcome]));
        match parts.collect::<Result<Vec<_>>>()?[..] {
            [whole] => self.assign(to, "mov", result, &[whole]),
            [low, high] if result.size() == 4 => self.assign(to, "pack", U32, &[low, high]),
            _ => Err(opcode.refusal()),
        }
    }

    fn relation(
        &mut self,
        relation: &str,
        flush: bool,
        kind: Type,
        [a, b]: [Register; 2],
    ) -> Result<Register> {
        if kind.format().is_some() {
            let test =
                self.float(&format!("setp.{relation}{}.{kind}", if flush { ".ftz" } else { "" }))?;
            let holds = self.temporary(Type::Predicate);
            self.emit(Action::Float(test), &[holds], &[a, b]);
            return Ok(holds);
        }
        match relation {
            "lo" => self.compute("setp.lt", kind, &[a, b]),
            "ls" => self.compute("setp.le", kind, &[a, b]),
            "gt" | "hi" => self.compute("setp.lt", kind, &[b, a]),
            "ge" | "hs" => self.compute("setp.le", kind, &[b, a]),
            _ => self.compute(&format!("setp.{relation}"), kind, &[a, b]),
        }
    }
}
