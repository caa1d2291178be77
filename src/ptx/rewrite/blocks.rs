//! How far a product can reach: the blocks that ptxas has when it fuses.

use super::{Form, Values, values::Role};
use crate::ptx::routine::{Operand, Step};

impl Values<'_, '_> {
    /// For each step, the number of its block.
    pub fn blocks(&self) -> Vec<usize> {
        let (mut block_of, mut blocks) = (vec![0; self.routine.steps.len()], 0);
        for stretch in &self.stretches.all {
            blocks += 1;
            for index in &stretch.steps {
                blocks += usize::from(self.ends_block(*index));
                block_of[*index] = blocks;
            }
        }
        block_of
    }

    /// Whether its machine code branches, as round a slow path.
    fn ends_block(&self, index: usize) -> bool {
        let step = &self.routine.steps[index];
        match (step.mnemonic(), self.forms[index]) {
            _ if self.roles[index] != Role::Maker => false,
            ("div" | "sqrt" | "rcp", Some(form)) => !matches!(form.manner, Some("approx" | "full")),
            ("rsqrt", Some(form)) => !form.is_f32() && !form.flushes,
            ("div" | "rem", None) => step.opcode.ends_with("64"),
            (mnemonic, _) => {
                matches!(mnemonic, "call" | "membar" | "fence") && !step.opcode.contains("proxy")
            }
        }
    }

    /// The same, once what a loop never changes has moved to the block before it. In a loop
    /// that may be unrolled, or in 16 bits, that comes too late to count.
    pub fn after_hoisting(&self, mut block_of: Vec<usize>) -> Vec<usize> {
        let moves = |form: Form| form.kind.format().is_some_and(|format| format.bits() > 16);
        let (steps, stretches) = (&self.routine.steps, self.stretches);
        for (number, stretch) in stretches
            .all
            .iter()
            .enumerate()
            .filter(|(_, stretch)| stretch.is_loop && !stretch.may_unroll)
        {
            let Some(before) = stretch.steps.first().map(|first| block_of[*first] - 1) else {
                continue;
            };
            for index in stretch.steps.iter().filter(|index| {
                self.forms[**index].is_some_and(moves) || steps[**index].mnemonic() == "mov"
            }) {
                let is_outside = |writer: &usize| {
                    stretches.of_step[*writer] != Some(number) || block_of[*writer] == before
                };
                let is_single =
                    steps[*index].writes().iter().all(|register| stretches.is_single[*register]);
                if is_single
                    && steps[*index]
                        .reads()
                        .iter()
                        .all(|register| stretches.writers[*register].iter().all(is_outside))
                {
                    block_of[*index] = before;
                }
            }
        }
        block_of
    }

    /// Whether a factor of a product lies in the instruction itself, or in constant memory.
    pub fn has_fixed_factor(&self, product: usize) -> bool {
        let is_loaded = |operand| {
            self.id_in(product, operand)
                .and_then(|id| self.routine.steps.get(id))
                .is_some_and(|step| self.reads_bank(step))
        };
        let is_fixed = |operand| self.constant(product, operand).is_some() || is_loaded(operand);
        match self.routine.steps[product].mnemonic() {
            "mul" => is_fixed(1) || is_fixed(2),
            _ => self.constant(product, 2).is_some(),
        }
    }

    /// Whether it loads a constant or a kernel's parameter, from a place that it names.
    fn reads_bank(&self, step: &Step) -> bool {
        let [_, Operand::Offset { base, .. }] = &step.operands[..] else { return false };
        match **base {
            Operand::Variable(variable) => {
                step.opcode.starts_with("ld.param")
                    && self.routine.function.is_kernel
                    && variable < self.routine.interface.len()
            }
            Operand::Name(_) => step.opcode.starts_with("ld.const"),
            _ => false,
        }
    }
}
