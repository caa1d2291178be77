//! AMD's chips.

mod captures;
mod environment;
mod instructions;
mod llvm;

use gpufloat::{Chip, Instruction, Vendor, query};

fn chips() -> impl Iterator<Item = Chip> {
    Chip::all().filter(|chip| chip.vendor() == Vendor::Amd)
}

fn resolve_in(chip: &str, mode: &str, name: &str) -> Instruction {
    query::resolve(chip.parse().unwrap(), name, Some(mode)).unwrap()
}
