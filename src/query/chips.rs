//! Which chips a question is put to.

use std::str::FromStr;

use crate::{Chip, Error, Instruction, Mode, Result};

const HANDFUL: &[&str] = &[
    "ieee", "sm_70", "sm_80", "sm_90a", "sm_100a", "gfx600", "gfx900", "gfx942", "gfx1100",
    "gfx1201",
];

/// A choice of chips. It parses from `all`, or from names joined by commas.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Chips {
    /// A few well-known chips, of those that have the instruction.
    #[default]
    Handful,
    /// The fullest target of every chip that has the instruction.
    All,
    /// These chips. It is an error if one lacks the instruction.
    Named(Vec<Chip>),
}

/// Resolves an instruction, under the MODE that `mode` spells for that chip if one is given.
pub fn resolve(chip: Chip, instruction: &str, mode: Option<&str>) -> Result<Instruction> {
    match mode {
        Some(mode) => chip.instruction_in(instruction, Mode::parse(chip, mode)?),
        None => chip.instruction(instruction),
    }
}

impl Chips {
    pub(crate) fn resolve(
        &self,
        text: &str,
        mode: Option<&str>,
    ) -> Result<Vec<(Chip, Instruction)>> {
        if let Self::Named(chips) = self {
            return chips.iter().map(|chip| Ok((*chip, resolve(*chip, text, mode)?))).collect();
        }
        let fullest = || Chip::all().filter(|chip| chip.is_fullest_target());
        let (mut found, mut refusal) = (Vec::new(), None);
        for chip in fullest() {
            if matches!(chip.find(text, None), Ok(None)) {
                continue;
            }
            match resolve(chip, text, mode) {
                Ok(instruction) => found.push((chip, instruction)),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        if found.is_empty() {
            return Err(refusal.unwrap_or_else(|| Chip::unknown_instruction(text, fullest())));
        }
        let well_known = |(chip, _): &(Chip, Instruction)| HANDFUL.contains(&chip.name());
        if *self == Self::Handful && found.iter().any(well_known) {
            found.retain(well_known);
        }
        Ok(found)
    }
}

impl FromStr for Chips {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(Self::All);
        }
        text.split(',').map(str::parse).collect::<Result<_>>().map(Self::Named)
    }
}
