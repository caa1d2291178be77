//! The names that questions and answers are made of.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{Chip, Evidence, Flags, Format, Vendor, exact::FUNCTIONS};

/// What a front end offers for completion, and in its menus.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Vocabulary {
    /// The vendor-neutral operations, which are also the functions of expressions.
    pub operations: Vec<&'static str>,
    /// The instructions of all chips, and who has each.
    pub instructions: BTreeMap<String, Vec<Vendor>>,
    /// The formats, widest first.
    pub formats: Vec<FormatEntry>,
    /// The flags, in AMD's bit order.
    pub flags: Flags,
    /// The levels of evidence, strongest first.
    pub evidence: Vec<EvidenceEntry>,
}

/// One format.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FormatEntry {
    /// The format.
    pub format: Format,
    /// The names that it goes by.
    pub names: &'static [&'static str],
    /// The width of a bit pattern.
    pub bits: u32,
    /// The exponent field of 1.0.
    pub bias: i32,
}

/// One level of evidence.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EvidenceEntry {
    /// The level.
    pub level: Evidence,
    /// What it says of a model, in a sentence.
    pub meaning: &'static str,
}

/// Lists every name.
pub fn vocabulary() -> Vocabulary {
    let mut instructions = BTreeMap::<_, Vec<_>>::new();
    for chip in Chip::all().filter(|chip| chip.is_fullest_target()) {
        for name in chip.instruction_names() {
            let vendors = instructions.entry(name).or_default();
            vendors.extend((!vendors.contains(&chip.vendor())).then_some(chip.vendor()));
        }
    }
    let format = |&format: &Format| FormatEntry {
        format,
        names: format.names(),
        bits: format.bits(),
        bias: format.bias(),
    };
    let level = |&level: &Evidence| EvidenceEntry { level, meaning: meaning(level) };
    Vocabulary {
        operations: FUNCTIONS.iter().map(|function| function.name).collect(),
        instructions,
        formats: Format::ALL.iter().map(format).collect(),
        flags: Flags::ALL,
        evidence: Evidence::ALL.iter().map(level).collect(),
    }
}

fn meaning(level: Evidence) -> &'static str {
    match level {
        Evidence::Exhaustive => {
            "The model equals this chip's hardware on every input, or on a complete reduced range."
        }
        Evidence::Sampled => "The model equals every result that was captured from this chip.",
        Evidence::Documented => {
            "The model follows a standard, or the vendor's manual, headers or compiler."
        }
        Evidence::Inferred => "The model is carried over from a sibling chip, or deduced.",
        Evidence::Bounded => {
            "The real bits are unknown. The answer is a stand-in, within the stated error bound."
        }
    }
}
