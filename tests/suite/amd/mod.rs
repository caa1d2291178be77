//! AMD's chips.

mod captures;
mod environment;
mod instructions;
mod llvm;

use gpufloat::{Chip, Instruction, Vendor};

fn chips() -> impl Iterator<Item = Chip> {
    Chip::all().filter(|chip| chip.vendor() == Vendor::Amd)
}

fn resolve_in(chip: &str, mode: &str, name: &str) -> Instruction {
    {
        let chip: gpufloat::Chip = chip.parse().unwrap();
        chip.instruction_in(name, gpufloat::Mode::parse(chip, mode).unwrap()).unwrap()
    }
}
