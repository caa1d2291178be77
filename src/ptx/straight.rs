//! What ptxas does to arithmetic with no branches, such as an expression's.

use super::{
    Guesses, rewrite,
    routine::{Operand, Routine},
    syntax::{Module, number},
    unsupported,
};
use crate::{Chip, Result, Type};

/// One instruction, with each choice written out.
pub(crate) struct Assignment {
    /// That of the instruction which it came from.
    pub line: usize,
    /// A predicate's register, without which the old value stays.
    pub guard: Option<String>,
    pub opcode: String,
    /// The destination comes first.
    pub arguments: Vec<Argument>,
}

pub(crate) enum Argument {
    Register(String),
    /// The text of a number, whose type is its instruction's to know.
    Number(String),
}

impl Argument {
    pub fn bits(negated: bool, word: &str, kind: Type) -> Result<u64> {
        number(negated, word, kind)
    }
}

/// The text is that of one kernel.
pub(crate) fn rewrite_straight(
    chip: Chip,
    text: &str,
    contracts: bool,
) -> Result<(Vec<Assignment>, Guesses)> {
    let name = Module::parse(text)?.functions[0].name.to_owned();
    let rewritten = rewrite::rewrite(chip, text, &[name], contracts)?;
    let module = Module::parse(&rewritten.text)?;
    let routine = Routine::of(&module.functions[0])?;
    let register = |operand: &Operand| match operand {
        Operand::Register(index) => Ok(routine.registers[*index].name.to_owned()),
        _ => Err(unsupported("an operand is not a register")),
    };
    let argument = |operand: &Operand| match operand {
        Operand::Number { negated: false, word } => Ok(Argument::Number((*word).into())),
        _ => register(operand).map(Argument::Register),
    };
    let mut assignments = Vec::new();
    for step in &routine.steps {
        assignments.push(Assignment {
            line: step.line,
            guard: step.guard.as_ref().map(register).transpose()?,
            opcode: step.opcode.into(),
            arguments: step.operands.iter().map(argument).collect::<Result<_>>()?,
        });
    }
    Ok((assignments, rewritten.guesses))
}
