//! The chips, and a chip's instructions.

use std::fmt;

use serde::Serialize;

use crate::{
    Chip, Evidence, Result, Type, Vendor,
    query::{Table, joined},
};

/// Every chip. As JSON it is the array of entries.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct ChipList {
    /// One entry for each chip.
    pub entries: Vec<ChipEntry>,
}

/// One chip, and the names that it goes by.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChipEntry {
    /// The chip.
    pub chip: Chip,
    /// Who makes it.
    pub vendor: Vendor,
    /// Its architecture.
    pub architecture: &'static str,
    /// The products whose names select it.
    pub products: &'static [&'static str],
}

/// A chip's instructions. As JSON it is the array of entries.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct InstructionList {
    /// One entry for each instruction.
    pub entries: Vec<InstructionEntry>,
}

/// One instruction of a chip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InstructionEntry {
    /// Its name.
    pub instruction: String,
    /// The type of each operand.
    pub operands: Vec<Type>,
    /// The type of each result.
    pub results: Vec<Type>,
    /// How well it is known.
    pub evidence: Evidence,
    /// What the evidence consists of.
    pub basis: String,
}

/// Lists every chip.
pub fn list_chips() -> ChipList {
    let entry = |chip: Chip| ChipEntry {
        chip,
        vendor: chip.vendor(),
        architecture: chip.architecture(),
        products: chip.products(),
    };
    ChipList { entries: Chip::all().map(entry).collect() }
}

/// Lists a chip's instructions.
pub fn list_instructions(chip: Chip) -> Result<InstructionList> {
    let entry = |name: String| {
        let instruction = chip.instruction(&name)?;
        Ok(InstructionEntry {
            instruction: name,
            operands: instruction.operands().to_vec(),
            results: instruction.results().to_vec(),
            evidence: instruction.evidence(),
            basis: instruction.basis().into(),
        })
    };
    Ok(InstructionList {
        entries: chip.instruction_names().into_iter().map(entry).collect::<Result<_>>()?,
    })
}

impl fmt::Display for ChipList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["chip", "vendor", "architecture", "products"]);
        for entry in &self.entries {
            table.row(&[
                &entry.chip,
                &entry.vendor,
                &entry.architecture,
                &entry.products.join(", "),
            ]);
        }
        table.fmt(f)
    }
}

impl fmt::Display for InstructionList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["instruction", "operands", "results", "evidence"]);
        for entry in &self.entries {
            table.row(&[
                &entry.instruction,
                &listed(&entry.operands),
                &joined(&entry.results, " "),
                &entry.evidence,
            ]);
        }
        table.fmt(f)
    }
}

/// A long list, as a matrix instruction has, counts its repeats.
fn listed(types: &[Type]) -> String {
    let run = |run: &[Type]| {
        if run.len() > 3 { format!("{}*{}", run.len(), run[0]) } else { joined(run, " ") }
    };
    joined(types.chunk_by(Type::eq).map(run), " ")
}
