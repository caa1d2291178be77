//! Branches, calls and barriers, and the hints that change no value.

use std::sync::Arc;

use super::Opcode;
use crate::{
    Result, Type,
    error::Quoted,
    machine::{Action, Register, Shuffle},
    ptx::{
        link::Linker,
        operands::{U32, U64},
        routine::Operand,
        syntax::{Function, Statement},
        tokens::Tokens,
        unsupported,
    },
};

/// For each hint, all the words that its name may have.
const HINTS: [(&str, &str); 9] = [
    ("membar", "cta gl sys proxy alias"),
    (
        "fence",
        "sc acq_rel acquire release cta cluster gpu sys proxy alias async global shared::cta shared::cluster \
        tensormap::generic mbarrier_init",
    ),
    (
        "prefetch prefetchu",
        "global local const param tensormap L1 L2 L2::evict_last L2::evict_normal",
    ),
    (
        "createpolicy",
        "fractional range global cvt L2 L2::evict_last L2::evict_normal L2::evict_first L2::evict_unchanged b64",
    ),
    ("applypriority", "global L2::evict_normal"),
    ("nanosleep", "u32"),
    ("griddepcontrol", "launch_dependents wait"),
    ("setmaxnreg", "inc dec sync aligned u32"),
    ("pmevent", "mask"),
];

impl<'a> Linker<'a> {
    pub(super) fn hint(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let words = HINTS
            .iter()
            .find(|(mnemonics, _)| mnemonics.split(' ').any(|own| own == opcode.mnemonic));
        while words.is_some_and(|(_, words)| opcode.takes(words)) {}
        if let ("createpolicy", [policy, ..]) = (opcode.mnemonic, operands) {
            let zero = self.constant(U64, 0);
            self.assign(policy, "mov", U64, &[zero])?;
        }
        Ok(())
    }

    pub(super) fn transfer(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        opcode.takes("uni");
        let first_label = self.frame_now().first_label;
        match (opcode.mnemonic, operands) {
            ("bra", [Operand::Label(label)]) => {
                self.emit(Action::Branch(first_label + label), &[], &[])
            }
            ("bra", [Operand::Name(name)]) => {
                return Err(unsupported(format!("{} is not a label", Quoted(name))));
            }
            ("ret", []) if self.frames.len() > 1 => {
                self.emit(Action::Branch(self.frame_now().end), &[], &[])
            }
            ("ret" | "exit", []) => self.emit(Action::Exit, &[], &[]),
            ("trap", []) => self.emit(Action::Trap("the kernel traps"), &[], &[]),
            ("brx", [index, Operand::List(targets)]) if opcode.takes("idx") => {
                let index = self.source(index, U32)?;
                self.count(targets.len())?;
                for (target, place) in targets.iter().zip(0..) {
                    let Operand::Label(label) = target else { return Err(opcode.misused()) };
                    let is_chosen = self.compute_with("setp.eq", U32, index, place)?;
                    self.emit_if(is_chosen, Action::Branch(first_label + label))?;
                }
                self.emit(
                    Action::Trap("the index of a branch lies beyond its list of targets"),
                    &[],
                    &[],
                );
            }
            ("call", _) => {
                let after = self.branch_on_guard()?;
                self.choose_callee(opcode, operands, after)?;
                self.code.place(after);
            }
            _ => return Err(opcode.misused()),
        }
        Ok(())
    }

    /// Turns any guard into a branch round what follows. It gives the label to place after that.
    pub(super) fn branch_on_guard(&mut self) -> Result<usize> {
        let after = self.code.label();
        if let Some(guard) = self.guard.take() {
            let fails = self.compute("not", Type::Predicate, &[guard])?;
            self.emit_if(fails, Action::Branch(after))?;
        }
        Ok(after)
    }

    fn choose_callee(
        &mut self,
        opcode: &Opcode,
        operands: &[Operand<'a>],
        after: usize,
    ) -> Result<()> {
        let (returns, rest) = match operands {
            [Operand::List(returns), rest @ ..] => (&returns[..], rest),
            rest => (&[][..], rest),
        };
        let arguments =
            if let Some(Operand::List(arguments)) = rest.get(1) { &arguments[..] } else { &[] };
        match rest.first() {
            Some(Operand::Name(name)) => match (self.module.function(name), *name) {
                (Some(function), _) => self.call(function, returns, arguments)?,
                (None, "__assertfail") => self.emit(Action::Trap("an assertion fails"), &[], &[]),
                (None, "vprintf") => self.emit(
                    Action::Caution("`printf` is called, and prints nothing here"),
                    &[],
                    &[],
                ),
                (None, _) => {
                    return Err(unsupported(format!(
                        "{} is called, but is not defined here",
                        Quoted(name)
                    )));
                }
            },
            Some(pointer @ Operand::Register(_)) => {
                let pointer = self.source(pointer, U64)?;
                let mut sizes = Vec::new();
                for operand in returns.iter().chain(arguments) {
                    sizes.push(self.variable(operand)?.map(|placed| placed.bytes as u64));
                }
                let fits = |function: &&Function| {
                    let own = function.returns.iter().chain(&function.parameters);
                    function.returns.len() == returns.len()
                        && own
                            .map(|it| {
                                it.kind.map(|kind| {
                                    it.count.unwrap_or(1).saturating_mul(kind.size() as u64)
                                })
                            })
                            .eq(sizes.iter().copied())
                };
                self.count(self.module.functions.len())?;
                let module = self.module;
                let taken = self.taken_addresses.get_or_insert_with(|| {
                    let mut names = Vec::from_iter(
                        module.variables.iter().flat_map(|it| Tokens::new(it.initial, 0)),
                    );
                    module
                        .functions
                        .iter()
                        .for_each(|function| moved_names(&function.body, &mut names));
                    names.into_iter().collect()
                });
                let callees = Vec::from_iter(
                    module
                        .functions
                        .iter()
                        .filter(fits)
                        .filter(|it| !it.is_kernel && taken.contains(it.name)),
                );
                for function in callees {
                    let (next, address) =
                        (self.code.label(), self.function_address(function.name).unwrap_or(0));
                    let is_another = self.compute_with("setp.ne", U64, pointer, address)?;
                    self.emit_if(is_another, Action::Branch(next))?;
                    self.call(function, returns, arguments)?;
                    self.emit(Action::Branch(after), &[], &[]);
                    self.code.place(next);
                }
                self.emit(
                    Action::Trap("a call goes through a pointer to no function of this module"),
                    &[],
                    &[],
                );
            }
            _ => return Err(opcode.misused()),
        }
        Ok(())
    }

    pub(super) fn wait_for_warp(&mut self, members: Register) {
        let meeting =
            self.collectives.entry("bar.warp.sync").or_insert_with(|| Arc::new(Shuffle)).clone();
        self.emit(Action::Collective(meeting), &[], &[members]);
    }

    /// What `emit` emits is done by the first thread of each warp, once all have come and before any goes on.
    pub(super) fn once_for_warp(
        &mut self,
        emit: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (everyone, lane) = (self.constant(U32, u64::MAX), self.lane()?);
        let is_first = self.compute_with("setp.eq", U32, lane, 0)?;
        self.wait_for_warp(everyone);
        self.only_if(is_first, emit)?;
        self.wait_for_warp(everyone);
        Ok(())
    }

    pub(super) fn barrier(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        if let (true, [members]) = (opcode.takes("warp") && opcode.takes("sync"), operands) {
            let members = self.source(members, U32)?;
            self.wait_for_warp(members);
            return Ok(());
        }
        while opcode.takes("cta aligned") {}
        let (kind, all) = (opcode.needs("sync arrive red")?, self.constant(U32, 0));
        let (numbers, reduction) = match (kind, operands) {
            ("red", [to, numbers @ .., predicate]) => (numbers, Some((to, predicate))),
            ("red", _) => return Err(opcode.misused()),
            _ => (operands, None),
        };
        let mut inputs = match self.sources(numbers, U32)?[..] {
            [barrier] if kind != "arrive" => vec![barrier, all],
            [barrier, threads] => vec![barrier, threads],
            _ => return Err(opcode.misused()),
        };
        let action = Action::Barrier { waits: kind != "arrive" };
        let Some((to, predicate)) = reduction else {
            self.emit(action, &[], &inputs);
            return Ok(());
        };
        inputs.push(self.source(predicate, Type::Predicate)?);
        let [agreeing, threads] = [U32; 2].map(|kind| self.temporary(kind));
        self.emit(action, &[agreeing, threads], &inputs);
        match (opcode.needs("popc and or")?, opcode.needs("u32 pred")?) {
            ("popc", "u32") => self.assign(to, "mov", U32, &[agreeing]),
            ("and", "pred") => self.assign(to, "setp.eq", U32, &[agreeing, threads]),
            ("or", "pred") => self.assign(to, "setp.ne", U32, &[agreeing, all]),
            _ => Err(opcode.refusal()),
        }
    }
}

/// Adds the names that a `mov` mentions, which are all the functions whose address it takes.
fn moved_names<'a>(body: &[Statement<'a>], names: &mut Vec<&'a str>) {
    for statement in body {
        match statement {
            Statement::Block(inner) => moved_names(inner, names),
            Statement::Instruction { text, .. } if text.contains("mov.") => {
                names.extend(Tokens::new(text, 0))
            }
            _ => {}
        }
    }
}
