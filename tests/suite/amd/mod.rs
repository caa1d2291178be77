//! AMD's chips.

mod captures;
mod environment;
mod instructions;
mod lacking;
mod llvm;
mod matrices;
pub mod published;

use gpufloat::{Chip, Instruction, Vendor};

fn chips() -> impl Iterator<Item = Chip> {
    Chip::all().filter(|chip| chip.vendor() == Vendor::Amd)
}

fn words(text: &str) -> Vec<u64> {
    text.split(' ').map(|word| u64::from_str_radix(word, 16).unwrap()).collect()
}

fn resolve_in(chip: &str, mode: &str, name: &str) -> Instruction {
    {
        let chip: gpufloat::Chip = chip.parse().unwrap();
        chip.instruction_in(name, gpufloat::Mode::parse(chip, mode).unwrap()).unwrap()
    }
}
