//! Matrix and dot instructions, and whole products.

mod captures;
pub mod command;
mod products;

use gpufloat::{Chip, Instruction};

fn instructions(chip: Chip) -> impl Iterator<Item = Instruction> {
    let all =
        chip.instruction_names().into_iter().map(move |name| chip.instruction(&name).unwrap());
    all.filter(|instruction| instruction.dot_shape().is_some())
}
