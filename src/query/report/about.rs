//! What every report says of the program that it is about.

use std::fmt;

use serde::Serialize;

use crate::{
    Chip, Evidence, Vendor,
    program::{Options, Program},
    query::joined,
};

/// The program that a report is about.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct About {
    /// The chip.
    pub chip: Chip,
    /// What was asked for.
    pub source: String,
    /// As [`crate::query::Answer::instruction`].
    pub instruction: String,
    /// AMD's MODE, as it was given.
    pub mode: Option<String>,
    /// As [`crate::query::Answer::compiler`].
    pub compiler: Option<String>,
    /// How well its results are known.
    pub evidence: Evidence,
    /// What else a reader should know, a sentence each.
    pub notes: Vec<String>,
    /// The options that were given, as they are written after `@`.
    #[serde(skip)]
    settings: Vec<String>,
}

impl About {
    pub(in crate::query) fn new(program: &Program, options: &Options) -> Self {
        let has_mode = program.chip().vendor() == Vendor::Amd;
        let setting = |(name, value): (&str, Option<String>)| match (name, value) {
            ("mode", mode) => mode.filter(|_| has_mode),
            ("compiler-flag", flag) => flag,
            (name, Some(value)) => Some(format!("{name}={value}")),
            (name, None) => Some(name.into()),
        };
        Self {
            settings: options.given().filter_map(setting).collect(),
            chip: program.chip(),
            source: program.instruction().name().into(),
            instruction: program.summary(),
            mode: options.mode.clone().filter(|_| has_mode),
            compiler: program.compiler().map(String::from),
            evidence: program.instruction().evidence(),
            notes: caveats(program),
        }
    }
}

impl fmt::Display for About {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.source, self.chip)?;
        if !self.settings.is_empty() {
            write!(f, " with {}", self.settings.join(","))?;
        }
        if self.instruction != self.source && !self.instruction.is_empty() {
            write!(f, ", as {}", self.instruction)?;
        }
        write!(f, " ({})", self.evidence)
    }
}

/// The notes that hold for any operands.
pub(in crate::query) fn caveats(program: &Program) -> Vec<String> {
    let (instruction, mut notes) = (program.instruction(), program.notes().to_vec());
    if instruction.evidence() == Evidence::Bounded {
        notes.push(format!("The real bits are unknown: {}.", instruction.basis()));
    }
    notes
}

/// Each text once, after the names of the chips that it is for.
pub(in crate::query) fn shared_by_chips<T: PartialEq>(
    texts: impl Iterator<Item = (Chip, T)>,
) -> Vec<(String, T)> {
    let mut groups: Vec<(Vec<Chip>, T)> = Vec::new();
    for (chip, text) in texts {
        match groups.iter_mut().find(|(_, known)| *known == text) {
            Some((chips, _)) => chips.extend((!chips.contains(&chip)).then_some(chip)),
            None => groups.push((vec![chip], text)),
        }
    }
    groups.into_iter().map(|(chips, text)| (joined(chips, ", "), text)).collect()
}

pub(in crate::query) fn write_notes<'a>(
    f: &mut fmt::Formatter<'_>,
    notes: impl Iterator<Item = (Chip, &'a Vec<String>)>,
) -> fmt::Result {
    let notes = notes.flat_map(|(chip, notes)| notes.iter().map(move |note| (chip, note)));
    shared_by_chips(notes).iter().try_for_each(|(chips, note)| write!(f, "\n{chips}: {note}\n"))
}
