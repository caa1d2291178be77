//! The evidence of the captures in `tests/captures`. The build gathers what each says has matched.

use std::{collections::HashMap, sync::LazyLock};

use crate::{Chip, Evidence, Instruction, Mode};

/// A line holds a chip, a form and a level.
const MATCHED: &str = include_str!(concat!(env!("OUT_DIR"), "/matched.tsv"));

type Levels<'a> = HashMap<(&'a str, &'a str), (Evidence, &'static str)>;

/// All the targets of one compute capability are one chip.
fn silicon(target: &str) -> &str {
    if target.starts_with("sm_") { target.trim_end_matches(['a', 'f']) } else { target }
}

fn levels(matched: &str) -> Levels<'_> {
    let mut levels = Levels::new();
    for line in matched.lines() {
        match Vec::from_iter(line.split_whitespace())[..] {
            [chip, form, "exhaustive"] => {
                let level = (Evidence::Exhaustive, "equals a card of this chip on every input");
                levels.insert((silicon(chip), form), level);
            }
            [chip, form, "sampled"] => {
                let level =
                    (Evidence::Sampled, "equals every result captured from a card of this chip");
                levels.entry((silicon(chip), form)).or_insert(level);
            }
            _ => {}
        }
    }
    levels
}

impl Chip {
    /// What a capture calls an instruction: its name, and its MODE unless that is the default.
    pub(crate) fn form_of(self, instruction: &Instruction) -> String {
        match self.unusual_mode(instruction) {
            Some(mode) => format!("{instruction}@{mode:#x}"),
            None => instruction.name().into(),
        }
    }

    pub(crate) fn unusual_mode(self, instruction: &Instruction) -> Option<u32> {
        instruction
            .circuit()
            .mode
            .filter(|bits| Mode::compute(self).map(Mode::bits).ok() != Some(*bits))
    }

    pub(super) fn with_captured_evidence(self, instruction: Instruction) -> Instruction {
        static LEVELS: LazyLock<Levels> = LazyLock::new(|| levels(MATCHED));
        match MATCHED.len() {
            0 => instruction,
            _ => self.raised(instruction, &LEVELS),
        }
    }

    /// A stand-in that kept to its bound is still a stand-in.
    fn raised(self, instruction: Instruction, levels: &Levels) -> Instruction {
        let (form, own) = (self.form_of(&instruction), instruction.evidence());
        match levels.get(&(silicon(self.name()), &form)) {
            Some(level) if (level.0 as u8) < own as u8 && own != Evidence::Bounded => {
                instruction.renamed(instruction.name().into(), Some(*level))
            }
            _ => instruction,
        }
    }
}

#[test]
fn a_capture_raises_just_its_own_chip_form_and_mode() {
    let levels = levels(
        "sm_120a\tabs.f16\texhaustive\r\nsm_120a\tabs.f16\tsampled\n\
         gfx900\tv_add_f32@0x2f0\tsampled\ngfx900\tv_rcp_f64\tsampled\n",
    );
    for (chip, name, mode, wanted) in [
        ("sm_120", "abs.f16", None, Evidence::Exhaustive),
        ("sm_121", "abs.f16", None, Evidence::Inferred),
        ("sm_120", "neg.f16", None, Evidence::Inferred),
        ("gfx900", "v_add_f32", Some(0x2f0), Evidence::Sampled),
        ("gfx900", "v_add_f32", Some(0x2f1), Evidence::Inferred),
        ("gfx900", "v_rcp_f64", None, Evidence::Bounded),
    ] {
        let chip: Chip = chip.parse().unwrap();
        let modelled = chip.modelled(name, mode.map(Mode::from_bits)).unwrap().unwrap();
        assert_eq!(chip.raised(modelled, &levels).evidence(), wanted, "{name} on {chip}");
    }
}
