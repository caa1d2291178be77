//! What ptxas does to floating point, written out as PTX that leaves it no choice.
//!
//! It folds constants and sees through copies ([`values`]), and then fuses products into sums
//! ([`fuse`]). The rules were read off the machine code of ptxas 13.0, and a test holds them to it.

mod blocks;
mod edits;
mod form;
mod fuse;
mod pairs;
mod stretches;
mod values;

use std::{borrow::Cow, collections::BTreeSet};

use edits::{Change, Edits};
use form::Form;
use stretches::Stretches;
use values::Values;

use super::{routine::Routine, syntax::Module};
use crate::{Chip, Result, sorted::sorted_by_key};

/// The most lines that one note names.
const MOST_NAMED: usize = 12;

pub(crate) struct Rewritten {
    /// Each instruction is on the line that it came from.
    pub text: String,
    pub guesses: Guesses,
}

#[derive(Default)]
pub(crate) struct Guesses {
    /// The lines of each product and of a sum that it went into.
    fused: BTreeSet<(usize, usize)>,
    /// The lines that were worked out beforehand, wholly or in part.
    simplified: BTreeSet<usize>,
    /// What the rules cannot be sure of, and where.
    doubts: BTreeSet<(usize, &'static str)>,
    /// Whether ptxas had any choice at all.
    pub are_needed: bool,
    /// Whether some versions of ptxas ignore a choice that is written out, so that none can confirm it.
    pub hang_on_version: bool,
}

impl Guesses {
    fn doubt(&mut self, why: &'static str, line: usize) {
        self.doubts.insert((line, why));
    }

    /// What was done, a sentence each.
    pub fn decisions(&self) -> Vec<String> {
        let fused = listed(self.fused.iter().map(|(product, sum)| format!("{product} into {sum}")));
        let fused = fused.map(|pairs| format!("As ptxas would, these lines were fused: {pairs}."));
        let simplified = listed(self.simplified.iter().map(usize::to_string));
        fused
            .into_iter()
            .chain(
                simplified
                    .map(|lines| format!("As ptxas would, these lines were simplified: {lines}.")),
            )
            .collect()
    }

    /// Each line that is unsure, and why.
    pub fn doubted(&self) -> impl Iterator<Item = (usize, &'static str)> {
        self.doubts.iter().copied()
    }

    /// What is unsure, a sentence each.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        by_reason(self.doubted())
            .into_iter()
            .map(|(lines, why)| format!("Unsure of {lines}: {why}."))
    }
}

/// Each reason once, after its lines as a note names them.
pub(crate) fn by_reason(
    lines_and_reasons: impl Iterator<Item = (usize, &'static str)>,
) -> Vec<(String, &'static str)> {
    let mut all = sorted_by_key(lines_and_reasons.collect(), |(line, why)| (*why, *line));
    all.dedup();
    all.chunk_by(|a, b| a.1 == b.1)
        .map(|alike| (lines(alike.iter().map(|(line, _)| *line)), alike[0].1))
        .collect()
}

/// Whether ptxas may change an instruction of this name, or its neighbours because of it. No expression
/// has arithmetic on pairs of f32, so one of those is a lone line of assembly.
pub(crate) fn may_change(opcode: &str) -> bool {
    Form::named(opcode).is_some_and(|form| form.kind != pairs::PAIR)
}

/// As a note names them.
pub(crate) fn lines(lines: impl ExactSizeIterator<Item = usize>) -> String {
    let noun = if lines.len() == 1 { "line" } else { "lines" };
    format!("{noun} {}", listed(lines.map(|line| line.to_string())).unwrap_or_default())
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let (count, named) = (items.len(), Vec::from_iter(items.take(MOST_NAMED)).join(", "));
    (count > 0).then(|| {
        if count > MOST_NAMED { format!("{named} and {} more", count - MOST_NAMED) } else { named }
    })
}

/// Rewrites these functions. Without `contracts`, it is as under `--fmad=false`.
pub(super) fn rewrite(
    chip: Chip,
    text: &str,
    functions: &[String],
    contracts: bool,
) -> Result<Rewritten> {
    let (mut guesses, mut text) = (Guesses::default(), Cow::from(text));
    if text.contains(".f32x2") {
        text = edited(&text, functions, |module, routine, stretches, prefix| {
            if module.version < pairs::FIRST_SOUND_VERSION {
                pairs::doubt_roundings(routine, contracts, &mut guesses);
            }
            let untouched = vec![None; routine.steps.len()];
            let mut edits = Edits::new(routine, &untouched, stretches, prefix);
            if pairs::splits_pairs(chip) {
                pairs::split(routine, stretches, &mut edits);
            }
            edits.finish()
        })?
        .into();
    }
    let text = edited(&text, functions, |module, routine, stretches, prefix| {
        let forms = Vec::from_iter(routine.steps.iter().map(Form::of));
        let mut edits = Edits::new(routine, &forms, stretches, prefix);
        if !module.target.contains(&"debug") {
            let mut values = Values::new(chip, routine, &forms, stretches, contracts);
            values.trace();
            if contracts {
                fuse::fuse(&values, &mut edits, &mut guesses);
            }
            values.simplify(&mut edits, &mut guesses);
        }
        guesses.are_needed |= forms.iter().flatten().any(|form| form.leaves_a_choice());
        edits.finish()
    })?;
    guesses.are_needed |= !guesses.simplified.is_empty();
    Ok(Rewritten { text, guesses })
}

/// The text with what `edit` changes in each function. That is told how the names of new registers may begin.
fn edited(
    text: &str,
    functions: &[String],
    mut edit: impl for<'a> FnMut(&Module, &Routine<'a>, &Stretches, &str) -> Vec<Change<'a>>,
) -> Result<String> {
    let (module, mut changes) = (Module::parse(text)?, Vec::new());
    let prefix = (0..)
        .map(|count| format!("%gf{}", "_".repeat(count)))
        .take(8)
        .find(|prefix| !text.contains(prefix));
    let prefix = prefix
        .ok_or_else(|| super::unsupported("names that begin with `%gf_______` are reserved"))?;
    for function in functions.iter().filter_map(|name| module.function(name)) {
        let routine = Routine::of(function)?;
        changes.extend(edit(&module, &routine, &Stretches::of(&routine)?, &prefix));
    }
    Ok(edits::applied(text, changes))
}
