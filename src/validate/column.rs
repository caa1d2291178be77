//! What a column of a capture holds, and its heading: `v_div_scale_f32@0x2f0/flags`.

use std::fmt;

use crate::{
    Chip, Cpu, Flags, Instruction, Mode, Result, Type, cases, error::Quoted, files::bad_file,
    query::Shown,
};

/// Which of the things that an instruction gives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Result,
    /// VCC of `v_div_scale`, or the high half's outcome of a `setp` on pairs.
    SecondResult,
    Flags,
}

impl Part {
    /// With the form that comes before it in a heading.
    pub fn of_heading(heading: &str) -> Result<(&str, Self)> {
        match heading.split_once('/') {
            None => Ok((heading, Self::Result)),
            Some((form, "2")) => Ok((form, Self::SecondResult)),
            Some((form, "flags")) => Ok((form, Self::Flags)),
            Some(_) => Err(bad_file(format_args!("{} names no result", Quoted(heading)))),
        }
    }

    pub fn kind(self, instruction: &Instruction) -> Result<Type> {
        let lacking = || bad_file(format_args!("`{instruction}` has no second result"));
        match self {
            Self::Result => Ok(instruction.results()[0]),
            Self::SecondResult => instruction.results().get(1).copied().ok_or_else(lacking),
            Self::Flags => Ok(Type::Integer { signed: false, bits: 8 }),
        }
    }

    pub fn of_model(
        self,
        cpu: Cpu,
        instruction: &Instruction,
        operands: &[Vec<u64>],
    ) -> Result<Vec<u64>> {
        if self != Self::Flags {
            let place = usize::from(self == Self::SecondResult);
            return Ok(cpu.map_bits(instruction, operands)?.swap_remove(place));
        }
        let flags =
            |case| Ok(instruction.eval_bits(&cases::row(operands, case))?.flags.bits().into());
        (0..operands[0].len()).map(flags).collect()
    }

    pub fn show(self, instruction: &Instruction, bits: u64) -> String {
        match self {
            Self::Result => Shown::new(instruction.results()[0], bits).bits,
            Self::SecondResult if instruction.name().starts_with("v_") => format!("vcc {bits}"),
            Self::SecondResult => format!("second result {bits}"),
            Self::Flags => format!("flags {}", Flags::from_bits(bits as u8)),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Result => "",
            Self::SecondResult => "/2",
            Self::Flags => "/flags",
        })
    }
}

/// The inverse of [`Chip::form_of`]. Nothing, if the chip lacks it.
pub(super) fn instruction_of(chip: Chip, form: &str) -> Result<Option<Instruction>> {
    match form.split_once('@') {
        Some((name, mode)) => chip.find(name, Some(Mode::parse(chip, mode)?)),
        None => chip.find(form, None),
    }
}
