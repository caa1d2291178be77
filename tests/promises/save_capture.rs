//! Has the release save a capture of each kind into a folder, with its own model as the card.

use gpufloat::{Cpu, gpu::Card, validate};

fn main() -> gpufloat::Result<()> {
    let (card, cpu) = (Card::nvidia("a stand-in for a card", "none", 90)?, Cpu::detect()?);
    let mut options = validate::Options::default();
    options.save = std::env::args_os().nth(1).map(Into::into);
    // Matrix instructions, and scalar ones with two and three operands.
    options.only = Some("m*n*bf16".into());
    validate::live(&card, &cpu, cpu, &options, |_| ()).map(drop)
}
