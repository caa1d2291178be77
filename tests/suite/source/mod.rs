//! Source as people write it. `tests/run` installs the compilers, and sets `CUDA_HOME` and the like.

mod assembly;
mod dialects;
mod files;
mod library;
mod lowering;

use gpufloat::{
    Cpu, Instruction,
    program::{Options, Program},
};

fn compiled(chip: &str, text: &str, options: &Options) -> Program {
    let program = text.parse().and_then(|source| Program::new(chip.parse()?, &source, options));
    program.unwrap_or_else(|error| panic!("`{text}` on {chip}: {error}"))
}

fn of_type(types: &str) -> Options {
    let mut options = Options::default();
    options.types = Some(types.into());
    options
}

fn results(instruction: &Instruction, columns: &[Vec<u64>]) -> Vec<u64> {
    Cpu::detect().unwrap().map_bits(instruction, columns).unwrap().remove(0)
}

/// The first case in which two differ, with both results.
fn first_difference(a: &Instruction, b: &Instruction, columns: &[Vec<u64>]) -> Option<String> {
    let [of_a, of_b] = [a, b].map(|instruction| results(instruction, columns));
    let case = (0..of_a.len()).find(|case| of_a[*case] != of_b[*case])?;
    Some(format!(
        "`{a}` of {:x?} gives {:x}, and not {:x}",
        crate::common::case(columns, case),
        of_a[case],
        of_b[case]
    ))
}
