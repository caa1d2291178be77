//! Cases with their results, for testing another implementation.

use std::fmt::Write;

use crate::{
    Result,
    cases::{columns, row},
    program::Program,
    query::joined,
};

/// The most random cases that [`vectors`] adds.
const MAX_RANDOM_VECTORS: usize = 1 << 20;

/// What [`vectors`] writes.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct VectorOptions {
    /// How many random cases follow the corners.
    pub random: usize,
    /// Chooses them.
    pub seed: u64,
    /// Whether each line ends in the flags, as two hexadecimal digits.
    pub flags: bool,
}

/// Two lines of `#` comments, then a line for each case: what `batch` reads, and then what it prints.
pub fn vectors(program: &Program, options: VectorOptions) -> Result<String> {
    let instruction = program.instruction();
    if options.random > MAX_RANDOM_VECTORS {
        return Err(
            instruction.misused(format_args!("gets at most {MAX_RANDOM_VECTORS} random cases"))
        );
    }
    let names = program
        .operand_names()
        .iter()
        .map(String::as_str)
        .chain(instruction.results().iter().map(|_| "result"));
    let types = || instruction.operands().iter().chain(instruction.results());
    let headings = names
        .zip(types())
        .map(|(name, kind)| format!("{name}:{kind}"))
        .chain(options.flags.then(|| "flags".into()));
    let option = |(name, value): (_, Option<String>)| {
        format!(" --{name}{}", value.map(|value| format!(" {value}")).unwrap_or_default())
    };
    let given = String::from_iter(program.options().given().map(option));
    let mut text = format!(
        "# {instruction} on {}{}{given} ({})\n# {}\n",
        program.chip(),
        if given.is_empty() { "" } else { " with" },
        instruction.evidence(),
        joined(headings, " ")
    );
    let columns = columns(instruction.operands(), options.random, options.seed);
    for operands in (0..columns.first().map_or(1, Vec::len)).map(|index| row(&columns, index)) {
        let outcome = instruction.eval_bits(&operands)?;
        text += &joined(
            types()
                .zip(operands.iter().chain(&outcome.results))
                .map(|(kind, bits)| kind.hex(*bits)),
            " ",
        );
        if options.flags {
            _ = write!(text, " {:02x}", outcome.flags.bits());
        }
        text.push('\n');
    }
    Ok(text)
}
