//! What each PTX instruction becomes. The floating-point ones are the chip's own.

mod bulk;
mod compare;
mod control;
mod extremes;
mod integer;
mod layouts;
mod matrix;
mod mbarrier;
mod memory;
mod narrow;
mod opcode;
mod tensor_memory;
mod volta;
mod warp;
mod wmma;

use opcode::Opcode;

use super::{
    link::Linker,
    model_name,
    routine::{Operand, Step},
    unsupported,
};
use crate::{
    Result, Type,
    error::Quoted,
    machine::{Action, function},
};

/// What is made of the instructions by which threads cooperate.
#[derive(Clone, Copy)]
pub(crate) struct Cooperation(
    for<'a> fn(&mut Linker<'a>, &mut Opcode<'a>, &[Operand<'a>]) -> Result<()>,
);

pub(crate) const WHOLE_GRID: Cooperation =
    Cooperation(|linker, opcode, operands| match opcode.mnemonic {
        "mma" | "wmma" | "wgmma" | "ldmatrix" | "stmatrix" => linker.matrix(opcode, operands),
        "cp" => linker.copy_bulk(opcode, operands),
        "mbarrier" => linker.mbarrier(opcode, operands),
        "tcgen05" => linker.tensor_memory(opcode, operands),
        "tensormap" => linker.tensor_map(opcode, operands),
        _ => linker.across_warp(opcode, operands),
    });

/// They are refused, and so a program that only runs single threads holds none of their code.
pub(crate) const ONE_THREAD: Cooperation =
    Cooperation(|_, opcode, _| Err(Cooperation::refusal(Quoted(opcode.text))));

impl Cooperation {
    pub fn refusal(by: impl std::fmt::Display) -> crate::Error {
        unsupported(format!(
            "the kernel's threads cooperate, by {by}, so one alone gives no answer: launch it with `gpufloat run`"
        ))
    }
}

impl<'a> Linker<'a> {
    pub fn decode(&mut self, step: &Step<'a>) -> Result<()> {
        self.guard = None;
        self.guard =
            step.guard.as_ref().map(|guard| self.source(guard, Type::Predicate)).transpose()?;
        // An instruction may become several operations, and one of them may overwrite the guard.
        if let (Some(guard), Some(Operand::List(_))) = (self.guard, step.operands.first()) {
            self.guard = Some(self.compute("mov", Type::Predicate, &[guard])?);
        }
        let opcode = &mut Opcode::new(step.opcode);
        let operands = &step.operands[..];
        match opcode.mnemonic {
            "bra" | "brx" | "call" | "ret" | "exit" | "trap" => self.transfer(opcode, operands)?,
            "bar" | "barrier" => self.barrier(opcode, operands)?,
            "cp" if opcode.has("bulk mbarrier") => self.cooperation.0(self, opcode, operands)?,
            "ld" | "ldu" | "st" | "atom" | "red" | "cp" | "cvta" | "isspacep" => {
                self.access(opcode, operands)?
            }
            "membar" | "fence" | "prefetch" | "prefetchu" | "createpolicy" | "applypriority"
            | "nanosleep" | "griddepcontrol" | "setmaxnreg" | "pmevent" => {
                self.hint(opcode, operands)?
            }
            "shfl" | "vote" | "match" | "redux" | "activemask" | "elect" | "mma" | "wmma"
            | "wgmma" | "ldmatrix" | "stmatrix" | "mbarrier" | "tcgen05" | "tensormap" => {
                self.cooperation.0(self, opcode, operands)?
            }
            "setp" | "set" | "slct" => self.compare(opcode, operands)?,
            "mov" => self.copy(opcode, operands)?,
            "cvt" if opcode.joins_bf16_and_narrow() => self.convert_narrow(opcode, operands)?,
            "given" => self.arithmetic(opcode, operands)?,
            "selp" => self.integer(opcode, operands)?,
            "add" | "sub" | "mul" | "fma" | "mad" | "div" | "rcp" | "sqrt" | "rsqrt" | "sin"
            | "cos" | "lg2" | "ex2" | "tanh" | "abs" | "neg" | "min" | "max" | "copysign"
            | "testp" | "cvt"
                if opcode.names_a_float() =>
            {
                self.arithmetic(opcode, operands)?
            }
            _ => self.integer(opcode, operands)?,
        }
        self.guard = None;
        opcode.finish()
    }

    fn arithmetic(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let [to, from @ ..] = operands else { return Err(opcode.misused()) };
        let from = match from {
            [Operand::List(values), random] if opcode.has("rs") => {
                values.iter().chain([random]).collect()
            }
            _ => Vec::from_iter(from),
        };
        let instruction = self.float(&model_name(opcode.take_all(), from.len()))?;
        if from.len() != instruction.operands().len() {
            return Err(opcode.misused());
        }
        let inputs =
            from.iter().zip(instruction.operands()).map(|(from, kind)| self.source(from, *kind));
        let (inputs, result) = (inputs.collect::<Result<Vec<_>>>()?, instruction.results()[0]);
        self.emit_to(Action::Float(instruction), std::slice::from_ref(to), result, &inputs)
    }
}
