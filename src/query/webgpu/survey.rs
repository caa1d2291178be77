//! Which of the models a card resembles, seen through a shader compiler.

use std::{cmp::Reverse, fmt};

use serde::Serialize;

use crate::{
    Chip,
    query::{Resemblance, Table, Trial},
    sorted::sorted_by_key,
};

/// How often a card gave each model's bits. A compiler stands in between, so this is no evidence
/// about the models.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Survey {
    /// What its driver calls the card.
    pub card: String,
    /// The driver.
    pub driver: String,
    /// Which model it matches, or is closest to, in a sentence.
    pub verdict: String,
    /// Each model; the closest first.
    pub models: Vec<Likeness>,
    /// For each operation, each model; the closest first.
    pub resemblances: Vec<Resemblance>,
}

/// All the operations of the card, beside one model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Likeness {
    /// The model's chip.
    pub chip: Chip,
    /// Its MODE, if it has one.
    pub mode: Option<&'static str>,
    /// How many of the operations it has an instruction for.
    pub operations: usize,
    /// In how many of those, one instruction gave the card's bits in every ordinary case.
    pub ordinary_matches: usize,
    /// In how many, one gave them in every case.
    pub matches: usize,
}

impl Survey {
    /// Sums up the trials of one card.
    pub fn new(card: String, driver: String, trials: &[Trial]) -> Self {
        let mut resemblances = Vec::from_iter(trials.iter().flat_map(Trial::resemblances));
        resemblances.retain(|row| row.cases > 0);
        let mut models: Vec<Likeness> = Vec::new();
        for row in &resemblances {
            if !models.iter().any(|model| (model.chip, model.mode) == (row.chip, row.mode)) {
                models.push(Likeness::new(row.chip, row.mode, &resemblances));
            }
        }
        // Shares come first, since `ieee` has no approximate operations.
        models = sorted_by_key(models, |model| {
            let share = 1000 * model.ordinary_matches / model.operations;
            Reverse((share, model.operations, model.matches))
        });
        let verdict = models.first().map_or("Nothing was run.".into(), Likeness::verdict);
        Self { card, driver, verdict, models, resemblances }
    }
}

impl Likeness {
    fn new(chip: Chip, mode: Option<&'static str>, all: &[Resemblance]) -> Self {
        let count = |holds: fn(&Resemblance) -> bool| {
            let is_met = |row: &Resemblance| (row.chip, row.mode) == (chip, mode) && holds(row);
            let operations = all.chunk_by(|a, b| a.operation == b.operation);
            operations.filter(|rows| rows.iter().any(is_met)).count()
        };
        Self {
            chip,
            mode,
            operations: count(|_| true),
            ordinary_matches: count(|row| row.ordinary_matches == row.ordinary_cases),
            matches: count(|row| row.matches == row.cases),
        }
    }

    fn verdict(&self) -> String {
        let Self { chip, operations, ordinary_matches, .. } = self;
        if *ordinary_matches == 0 {
            return "The card resembles no model: on normal values, no operation gives the same bits as any.".into();
        }
        let mode = self.mode.map(|mode| format!(" with MODE {mode}")).unwrap_or_default();
        let opening = if ordinary_matches == operations {
            "The card matches"
        } else {
            "The card matches no model. The closest is"
        };
        format!(
            "{opening} {chip}{mode}: on normal values, {ordinary_matches} of {operations} operations give the same bits."
        )
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&[
            "operation",
            "chip",
            "mode",
            "instruction",
            "same bits",
            "on normal values",
        ]);
        // Rounded down, so that only a full match shows as 100%.
        let share = |part: u64, whole: u64| {
            format!("{:.2}% of {whole}", (part * 10_000 / whole.max(1)) as f64 / 100.0)
        };
        for row in &self.resemblances {
            let (all, ordinary) =
                (share(row.matches, row.cases), share(row.ordinary_matches, row.ordinary_cases));
            table.row(&[
                &row.operation,
                &row.chip,
                &row.mode.unwrap_or_default(),
                &row.instruction,
                &all,
                &ordinary,
            ]);
        }
        writeln!(f, "{table}\ncard    {}\ndriver  {}\n\n{}", self.card, self.driver, self.verdict)?;
        writeln!(
            f,
            "\nA shader compiler stands in between, so this is no evidence for or against a model."
        )
    }
}
