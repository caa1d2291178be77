//! AMD's vector ALU, from Southern Islands to RDNA4.

mod alu;
mod arithmetic;
mod chips;
mod compare;
mod convert;
mod cube;
mod denormal;
mod division;
mod evidence;
mod exponent;
mod fast_fmas;
mod interpolation;
mod language;
mod matrix;
mod microscaling;
mod mode;
mod mode_register;
mod modifiers;
mod rows;
mod sequences;
mod transcendental;
pub(super) mod unmodelled;
mod valu;

pub use alu::Alu;
pub(crate) use mode_register::FIELDS as MODE_FIELDS;
pub use mode_register::{Denormals, Mode};

use std::sync::LazyLock;

pub(super) use chips::{CHIPS, Generation, NAMING};
pub(super) use language::LANGUAGE;
use modifiers::Modifiers;
use rows::{ROWS, Row};
use valu::Valu;

use super::name_patterns::expand;
use crate::{Chip, Format, Instruction, Result, isa::Circuit};

/// Every mnemonic, with its row.
static MNEMONICS: LazyLock<Vec<(String, &Row)>> = LazyLock::new(|| {
    ROWS.iter().flat_map(|row| expand(row.names).into_iter().map(move |name| (name, row))).collect()
});

/// The mnemonic and the modifiers. A disassembler adds the encoding, which changes no result.
fn split_mnemonic(text: &str) -> (&str, &str) {
    let (mnemonic, modifiers) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (mnemonic.trim_end_matches("_e32").trim_end_matches("_e64"), modifiers)
}

impl Generation {
    fn mnemonics(self) -> impl Iterator<Item = &'static (String, &'static Row)> {
        MNEMONICS.iter().filter(move |(_, row)| row.chips.iter().any(|chips| chips.contains(&self)))
    }

    pub(super) fn names(self) -> Vec<String> {
        self.mnemonics().map(|(name, _)| name.clone()).collect()
    }

    pub(super) fn dot_names(self, [_, b]: [Format; 2]) -> impl Iterator<Item = &'static str> {
        let word = match b {
            Format::Tf32 => "xf32",
            _ if b == self.eight_bit_formats()[0] => "fp8",
            _ if b == self.eight_bit_formats()[1] => "bf8",
            _ => b.names()[0],
        };
        // The operands' format comes last, but for a suffix that chooses a variant.
        let takes_b = move |name: &&str| {
            let stem = name.split('.').next().unwrap_or(name).trim_end_matches("_1k");
            stem.strip_suffix(word).is_some_and(|rest| !rest.ends_with(['b', 'x']))
                && ["v_dot", "v_mfma", "v_wmma"].iter().any(|kind| name.starts_with(kind))
        };
        self.mnemonics().map(|(name, _)| name.as_str()).filter(takes_b)
    }

    pub(super) fn find(self, chip: Chip, text: &str, mode: Mode) -> Result<Option<Instruction>> {
        let text = text.trim().to_ascii_lowercase();
        let (mnemonic, modifiers) = split_mnemonic(&text);
        let may_be_older =
            matches!(self, Generation::Gfx942 | Generation::Gfx950) && mnemonic.contains("mfma");
        let is_meant =
            |name: &str| name == mnemonic || may_be_older && matrix::is_older_name(mnemonic, name);
        let Some((name, row)) = self.mnemonics().find(|(name, _)| is_meant(name)) else {
            return Ok(None);
        };
        let place = || format!("`{name}` on {chip}");
        let modifiers =
            Modifiers::parse(modifiers, row.takes, self).map_err(|error| error.at(place()))?;
        let mut valu = Valu::new(self, mode, name, modifiers.clone());
        (row.build)(&mut valu);
        let meaning = language::meaning_of(&valu.words).filter(|_| !modifiers.changes_value());
        let circuit = Circuit { meaning, mode: Some(mode.bits()), ..valu.circuit };
        modifiers.check(&circuit.operands).map_err(|error| error.at(place()))?;
        Ok(Some(Instruction::new(
            format!("{name}{modifiers}"),
            circuit,
            evidence::of(chip.name(), name, row.basis),
        )))
    }
}
