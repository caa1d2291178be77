//! What a run found.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use super::{bound, check::DifferingBlock, column::Part};
use crate::{
    Chip, Error, Evidence, Instruction, Sweep, Type, cases,
    error::Visible,
    gpu::Card,
    query::{Shown, Table, joined},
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
    /// The number of instructions, each counted once for every MODE.
    pub forms: usize,
    /// Of those, the number whose real bits are unknown. They are held to their bounds, and not bit for bit.
    pub bounded_forms: usize,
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
    /// By the name that a capture gives each form.
    #[serde(skip)]
    standings: BTreeMap<String, Standing>,
}

/// How one form has fared under one MODE.
#[derive(Clone, Debug, Default)]
struct Standing {
    has_cases: bool,
    has_sweep: bool,
    is_exhaustive: bool,
    is_bounded: bool,
    differs: bool,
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
    /// A command that shows the model's side. With `--backend`, it shows the card's.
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
        let (examples, passed_over, standings) = Default::default();
        Self {
            chip,
            source,
            card: None,
            forms: 0,
            bounded_forms: 0,
            cases: 0,
            blocks: 0,
            resumed_blocks: 0,
            mismatches: 0,
            examples,
            passed_over,
            standings,
        }
    }

    fn standing(&mut self, instruction: &Instruction) -> &mut Standing {
        let is_bounded = instruction.evidence() == Evidence::Bounded;
        self.standings.entry(self.chip.form_of(instruction)).or_insert_with(|| {
            self.forms += 1;
            self.bounded_forms += usize::from(is_bounded);
            Standing { is_bounded, ..Standing::default() }
        })
    }

    pub(super) fn has_cases(&self, form: &str) -> bool {
        self.standings.get(form).is_some_and(|standing| standing.has_cases)
    }

    pub(super) fn has_sweep(&self, form: &str) -> bool {
        self.standings.get(form).is_some_and(|standing| standing.has_sweep)
    }

    pub(super) fn count_cases(&mut self, instruction: &Instruction, cases: usize) {
        if cases > 0 {
            self.standing(instruction).has_cases = true;
        }
        self.cases += cases as u64;
    }

    pub(super) fn count_blocks(&mut self, instruction: &Instruction, sweep: Sweep, blocks: usize) {
        let bits: u32 = instruction.operands().iter().map(|kind| kind.bits()).sum();
        let standing = self.standing(instruction);
        standing.has_sweep = true;
        standing.is_exhaustive |= bits <= 32 && blocks == sweep.blocks() as usize;
        self.cases += blocks as u64 * u64::from(sweep.block_length());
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
        part: Part,
        operands: &[Vec<u64>],
        card: &[u64],
        model: &[u64],
    ) {
        let (place, is_bounded) =
            (self.place(instruction), instruction.evidence() == Evidence::Bounded);
        for case in (0..card.len()).filter(|case| card[*case] != model[*case]) {
            let own = || cases::row(operands, case);
            if is_bounded
                && (part != Part::Result
                    || bound::holds(instruction, &own(), card[case], model[case]))
            {
                continue;
            }
            self.add(instruction, || {
                let shown = |(kind, bits): (&Type, u64)| Shown::new(*kind, bits).bits;
                let operands = Vec::from_iter(instruction.operands().iter().zip(own()).map(shown));
                Mismatch {
                    instruction: instruction.name().into(),
                    command: format!("gpufloat eval {instruction} {} {place}", operands.join(" ")),
                    operands,
                    block: None,
                    card: part.show(instruction, card[case]),
                    model: part.show(instruction, model[case]),
                }
            });
        }
    }

    /// The options of a command that choose the instruction's chip and MODE.
    fn place(&self, instruction: &Instruction) -> String {
        let mode = self.chip.unusual_mode(instruction).map(|bits| format!(" --mode {bits:#x}"));
        format!("--chip {}{}", self.chip, mode.unwrap_or_default())
    }

    pub(super) fn block_differs(
        &mut self,
        instruction: &Instruction,
        (block, card, model): DifferingBlock,
    ) {
        let place = self.place(instruction);
        self.add(instruction, || Mismatch {
            instruction: instruction.name().into(),
            operands: Vec::new(),
            block: Some(block),
            card: format!("{card:016x}"),
            model: format!("{model:016x}"),
            command: format!("gpufloat digest {instruction} {place} --blocks {block}"),
        });
    }

    fn add(&mut self, instruction: &Instruction, example: impl FnOnce() -> Mismatch) {
        self.mismatches += 1;
        self.standing(instruction).differs = true;
        let recent = self
            .examples
            .iter()
            .rev()
            .take_while(|earlier| earlier.instruction == instruction.name());
        if recent.count() < EXAMPLES_PER_FORM {
            self.examples.push(example());
        }
    }

    /// The text of a capture's `matched.tsv`. A card with no model of its own is no evidence for another's.
    pub(super) fn matched(&self) -> String {
        let is_own = self.card.as_ref().is_none_or(|card| card.known);
        let matching =
            self.standings.iter().filter(|(_, it)| is_own && !it.differs && !it.is_bounded);
        String::from_iter(matching.map(|(form, standing)| {
            let level =
                if standing.is_exhaustive { Evidence::Exhaustive } else { Evidence::Sampled };
            format!("{}\t{form}\t{level}\n", self.chip)
        }))
    }

    /// The error that ended a run, with how far that had come. `kept` says more of those forms.
    pub(super) fn cut_short(&self, error: &Error, kept: &str) -> Error {
        let Self { forms, mismatches, .. } = self;
        match forms {
            0 => error.clone(),
            _ => Error::new(
                error.kind(),
                format!(
                    "{error}\nForms checked until then: {forms}. Mismatches: {mismatches}.{kept}"
                ),
            ),
        }
    }

    /// Each reason is given once, after the first few of the names that it holds for.
    pub(super) fn passed_over_by_reason(&self) -> Vec<String> {
        const MOST_NAMED: usize = 8;
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for PassedOver { name, reason } in &self.passed_over {
            names.entry(reason).or_default().push(name);
        }
        let line = |(reason, names): (&String, Vec<&String>)| {
            let named = joined(names.iter().take(MOST_NAMED).map(|name| Visible(name)), ", ");
            match names.len().saturating_sub(MOST_NAMED) {
                0 => format!("{named}: {reason}"),
                more => format!("{named} and {more} more: {reason}"),
            }
        };
        names.into_iter().map(line).collect()
    }

    pub(super) fn totals(&self) -> Table {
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
        if self.bounded_forms > 0 {
            table.row(&[&"held to a bound", &self.bounded_forms]);
        }
        table.row(&[&"cases", &self.cases]);
        table.row(&[&"digest blocks", &self.blocks]);
        if self.resumed_blocks > 0 {
            table.row(&[&"from the journal", &self.resumed_blocks]);
        }
        if !self.passed_over.is_empty() {
            table.row(&[&"passed over", &self.passed_over.len()]);
        }
        table.row(&[&"mismatches", &self.mismatches]);
        table
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in self.passed_over_by_reason() {
            writeln!(f, "passed over {line}")?;
        }
        for Mismatch { card, model, command, .. } in &self.examples {
            writeln!(f, "mismatch: card {card}, model {model}: {command}")?;
        }
        if !self.passed_over.is_empty() || !self.examples.is_empty() {
            writeln!(f)?;
        }
        self.totals().fmt(f)
    }
}
