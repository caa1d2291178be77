//! Branches, calls and barriers. A call is a jump, and the kernel keeps its own stack.

use crate::{
    Result,
    amdgcn::{
        data::address_of_statement,
        link::Linker,
        operand::{Cell, Opcode, Place},
        syntax::Symbol,
        unsupported,
        values::{BOOL, U32, U64},
    },
    error::Quoted,
    machine::{Action, Register},
};

/// Whether the next statement may follow it.
pub(in crate::amdgcn) fn falls_through(mnemonic: &str) -> bool {
    !["s_branch", "s_endpgm", "s_setpc_b64", "s_trap"].contains(&mnemonic)
}

impl<'a> Linker<'a> {
    pub(super) fn control(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let next = address_of_statement(self.at + 1);
        let places = opcode.places();
        match (&*opcode.name, &places[..]) {
            ("s_endpgm", _) => self.values.emit(Action::Exit, None, &[], &[]),
            ("s_trap", _) => self.values.emit(
                Action::Trap("the kernel traps, as a failed `assert` does"),
                None,
                &[],
                &[],
            ),
            ("s_barrier", []) | ("s_barrier_wait", [Place::Constant("-1" | "0xffff")]) => {
                let inputs = [
                    self.values.constant(U32, 0),
                    self.values.constant(U32, 0),
                    self.values.constant(BOOL, 0),
                ];
                self.values.emit(Action::Barrier { waits: true }, None, &[], &inputs);
            }
            ("s_getpc_b64", &[to]) => {
                self.program_counter = next;
                let address = self.values.constant(U64, next);
                self.write(to, address)?;
            }
            ("s_setpc_b64", &[from]) => self.read(from, U64).map(|target| self.jump_to(target))?,
            ("s_swappc_b64" | "s_call_b64", &[to, from]) => {
                let (target, back) = (self.read(from, U64)?, self.values.constant(U64, next));
                self.write(to, back)?;
                self.jump_to(target);
            }
            ("s_branch", &[Place::Constant(label)]) => self.branch(label, None)?,
            (name, &[Place::Constant(label)]) => {
                let condition = self
                    .condition(name.trim_start_matches("s_cbranch_"))?
                    .ok_or_else(|| opcode.refusal())?;
                self.branch(label, Some(condition))?;
            }
            _ => return Err(opcode.refusal()),
        }
        Ok(())
    }

    fn condition(&mut self, name: &str) -> Result<Option<Register>> {
        let holds = match name {
            "scc0" | "scc1" => self.get(Cell::Scc),
            "vccz" | "vccnz" | "execz" | "execnz" => {
                let place = if name.starts_with("vcc") { self.vcc() } else { self.exec_mask() };
                self.read(place, self.values.mask_type())
                    .map(|mask| self.values.is_not_zero(mask))?
            }
            _ => return Ok(None),
        };
        Ok(Some(if name.ends_with("nz") || name.ends_with('1') {
            holds
        } else {
            self.values.not(holds)
        }))
    }

    fn branch(&mut self, name: &str, guard: Option<Register>) -> Result<()> {
        let label = match self.module.symbols.get(name) {
            Some(Symbol::Label(target)) => self.labels.get(target).copied(),
            _ => None,
        };
        let label = label
            .ok_or_else(|| unsupported(format!("{} is no label of this file", Quoted(name))))?;
        self.settle(|_| true);
        self.values.emit(Action::Branch(label), guard, &[], &[]);
        Ok(())
    }

    /// It tries each place whose address the code takes, and each that a call returns to.
    fn jump_to(&mut self, address: Register) {
        self.settle(|_| true);
        for target in self.indirect.clone() {
            let is_there =
                self.values.compute_with("setp.eq", U64, address, &[address_of_statement(target)]);
            match self.values.code.constant_in(is_there) {
                Some(0) => {}
                known => self.values.emit(
                    Action::Branch(self.labels[&target]),
                    known.is_none().then_some(is_there),
                    &[],
                    &[],
                ),
            }
        }
        self.values.emit(
            Action::Trap("this jump leads to no function, and to no place that called one"),
            None,
            &[],
            &[],
        );
    }
}
