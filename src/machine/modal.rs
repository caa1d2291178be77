//! Floating point in a kernel that changes its MODE register, or that looks at its sticky flags.

use std::{
    collections::HashMap,
    sync::{PoisonError, RwLock},
};

use super::{Machine, Stop, WARP, mask::word_of, registers::Active};
use crate::{Flags, Instruction, Result, isa::Columns};

/// An instruction keeps so many of its forms.
const MOST_MODES: usize = 256;

/// After its operands, its inputs are MODE and perhaps the flags so far, which are then its last output too.
pub(crate) struct Modal {
    /// As it is under the MODE that the kernel starts with.
    pub at_start: Instruction,
    resolve: Box<dyn Fn(u32) -> Result<Instruction> + Send + Sync>,
    resolved: RwLock<HashMap<u32, Instruction>>,
}

impl Modal {
    pub fn new(
        at_start: Instruction,
        resolve: impl Fn(u32) -> Result<Instruction> + Send + Sync + 'static,
    ) -> Self {
        Self { at_start, resolve: Box::new(resolve), resolved: RwLock::default() }
    }

    pub(super) fn under(&self, mode: u32) -> Result<Instruction> {
        if let Some(known) = self.resolved.read().unwrap_or_else(PoisonError::into_inner).get(&mode)
        {
            return Ok(known.clone());
        }
        let (instruction, mut resolved) =
            ((self.resolve)(mode)?, self.resolved.write().unwrap_or_else(PoisonError::into_inner));
        if resolved.len() == MOST_MODES {
            resolved.clear();
        }
        Ok(resolved.entry(mode).or_insert(instruction).clone())
    }
}

impl Machine<'_, '_> {
    pub(super) fn compute_under_mode(
        &mut self,
        at: usize,
        modal: &Modal,
        active: &Active,
    ) -> Result<(), Stop> {
        let (operation, mut rest) = (&self.setup.code.operations[at], active.lanes);
        let (operands, state) = operation.inputs.split_at(modal.at_start.operands().len());
        while let Some(first) = rest.first() {
            let (modes, mut alike) = (self.registers.lanes::<u32>(state[0]), rest);
            for (warp, _) in rest.warps() {
                alike.0[warp] &= word_of(|lane| modes[warp * WARP + lane] == modes[first]);
            }
            let instruction =
                modal.under(modes[first]).map_err(|error| Stop::fault(first, error.to_string()))?;
            let (active, circuit) = (self.active(alike), instruction.circuit());
            if state.len() > 1 || !circuit.trapping.is_empty() {
                for lane in alike.lanes() {
                    let case = Columns::from_iter(
                        operands.iter().map(|it| self.registers.lane(*it, lane)),
                    );
                    let mut raised = Flags::NONE;
                    instruction
                        .first_result(&case, &mut raised)
                        .expect("the reader checked the types");
                    let (recorded, traps) =
                        (raised & !circuit.hidden, raised & !circuit.hidden & circuit.trapping);
                    if !traps.is_empty() {
                        return Err(Stop::fault(
                            lane,
                            format!("`{instruction}` raises {traps}, on which MODE traps"),
                        ));
                    }
                    let before = state.get(1).map_or(0, |flags| self.registers.lane(*flags, lane));
                    self.staged[lane] = before | u64::from(recorded.bits());
                }
                if let Some(flags) = operation.outputs.get(instruction.results().len()) {
                    self.registers.write_each(*flags, &active, |lane| self.staged[lane]);
                }
            }
            self.compute(at, &instruction, &active);
            rest = rest - alike;
        }
        Ok(())
    }
}
