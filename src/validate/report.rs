//! What a run found.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;

use crate::{
    Chip, Instruction, Sweep, Type,
    error::Visible,
    gpu::Card,
    query::{Shown, Table},
};

/// The mismatches that a report spells out for each instruction. The rest are only counted.
pub(super) const EXAMPLES_PER_FORM: usize = 3;

/// What a run checked, and what differed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The model that was checked.
    pub chip: Chip,
    /// What it was compared with.
    pub source: String,
    /// The card, if it was at hand.
    pub card: Option<Card>,
    /// The number of instructions.
    pub forms: usize,
    /// The number of results, those inside digests included.
    pub cases: u64,
    /// The number of digest blocks.
    pub blocks: u64,
    /// Of those, the number that an earlier run checked, going by the journal.
    pub resumed_blocks: u64,
    /// The number of results and digest blocks that differ.
    pub mismatches: u64,
    /// The first few of them for each instruction.
    pub examples: Vec<Mismatch>,
    /// What was not checked.
    pub passed_over: Vec<PassedOver>,
    #[serde(skip)]
    names: BTreeSet<String>,
}

/// One result, or one digest block, on which the model and the card differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// The instruction.
    pub instruction: String,
    /// The operands' bits, unless only the block is known.
    pub operands: Vec<String>,
    /// The digest block, if the operands are not known.
    pub block: Option<u32>,
    /// The card's bits or digest.
    pub card: String,
    /// The model's bits or digest.
    pub model: String,
    /// A command that shows the model's side. With `--backend cuda`, it shows the card's.
    pub command: String,
}

/// A file or an instruction that was not checked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PassedOver {
    /// Its name.
    pub name: String,
    /// Why not.
    pub reason: String,
}

impl Report {
    pub(super) fn new(chip: Chip, source: String) -> Self {
        let (examples, passed_over, names) = Default::default();
        Self {
            chip,
            source,
            card: None,
            forms: 0,
            cases: 0,
            blocks: 0,
            resumed_blocks: 0,
            mismatches: 0,
            examples,
            passed_over,
            names,
        }
    }

    pub(super) fn count(&mut self, instruction: &Instruction, cases: u64) {
        if cases > 0 {
            self.names.insert(instruction.name().into());
        }
        self.forms = self.names.len();
        self.cases += cases;
    }

    pub(super) fn count_blocks(&mut self, instruction: &Instruction, sweep: Sweep, blocks: usize) {
        self.count(instruction, blocks as u64 * u64::from(sweep.block_length()));
        self.blocks += blocks as u64;
    }

    pub(super) fn pass_over(&mut self, name: impl fmt::Display, reason: impl fmt::Display) {
        let name = name.to_string();
        if self.passed_over.iter().all(|earlier| earlier.name != name) {
            self.passed_over.push(PassedOver { name, reason: reason.to_string() });
        }
    }

    /// Compares the card's results with the model's, case by case.
    pub(super) fn compare(
        &mut self,
        instruction: &Instruction,
        operands: &[Vec<u64>],
        card: &[u64],
        model: &[u64],
    ) {
        let bits = |kind: &Type, bits: u64| Shown::new(*kind, bits).bits;
        let chip = self.chip;
        for case in (0..card.len()).filter(|case| card[*case] != model[*case]) {
            self.add(instruction, || {
                let columns = instruction.operands().iter().zip(operands);
                let operands: Vec<_> =
                    columns.map(|(kind, column)| bits(kind, column[case])).collect();
                Mismatch {
                    instruction: instruction.name().into(),
                    command: format!(
                        "gpufloat eval {instruction} {} --chip {chip}",
                        operands.join(" ")
                    ),
                    operands,
                    block: None,
                    card: bits(&instruction.results()[0], card[case]),
                    model: bits(&instruction.results()[0], model[case]),
                }
            });
        }
    }

    pub(super) fn block_differs(
        &mut self,
        instruction: &Instruction,
        block: u32,
        card: u64,
        model: u64,
    ) {
        let chip = self.chip;
        self.add(instruction, || Mismatch {
            instruction: instruction.name().into(),
            operands: Vec::new(),
            block: Some(block),
            card: format!("{card:016x}"),
            model: format!("{model:016x}"),
            command: format!("gpufloat digest {instruction} --chip {chip} --blocks {block}"),
        });
    }

    fn add(&mut self, instruction: &Instruction, example: impl FnOnce() -> Mismatch) {
        self.mismatches += 1;
        let recent = self
            .examples
            .iter()
            .rev()
            .take_while(|earlier| earlier.instruction == instruction.name());
        if recent.count() < EXAMPLES_PER_FORM {
            self.examples.push(example());
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for PassedOver { name, reason } in &self.passed_over {
            writeln!(f, "passed over {}: {reason}", Visible(name))?;
        }
        for Mismatch { card, model, command, .. } in &self.examples {
            writeln!(f, "mismatch: card {card}, model {model}: {command}")?;
        }
        if !self.passed_over.is_empty() || !self.examples.is_empty() {
            writeln!(f)?;
        }
        let mut table = Table::default();
        let nearest = self.card.as_ref().is_some_and(|card| !card.known);
        let caveat = if nearest { " (the nearest: this card has no model of its own)" } else { "" };
        table.row(&[&"model", &format_args!("{}{caveat}", self.chip)]);
        match &self.card {
            Some(card) => {
                table.row(&[&"card", &card.name]);
                table.row(&[&"driver", &card.driver]);
            }
            None => table.row(&[&"captures", &Visible(&self.source)]),
        }
        table.row(&[&"forms", &self.forms]);
        table.row(&[&"cases", &self.cases]);
        table.row(&[&"digest blocks", &self.blocks]);
        if self.resumed_blocks > 0 {
            table.row(&[&"from the journal", &self.resumed_blocks]);
        }
        table.row(&[&"mismatches", &self.mismatches]);
        table.fmt(f)
    }
}
