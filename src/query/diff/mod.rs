//! Where two chips, instructions, modes or expressions differ.

mod cause;
mod mismatch;
mod side;
mod tally;

use std::fmt;

pub use cause::Cause;
use serde::Serialize;
pub use side::Side;
use tally::Comparison;

use super::{
    About, Operand, Progress, Search, Shown, Table, joined,
    search::{Domain, Subject, USUAL_EFFORT},
    write_notes,
};
use crate::{Cpu, Result};

/// How two sides differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DiffReport {
    /// What was compared.
    pub sides: [About; 2],
    /// How many cases were tried. A sample may hold one more than once.
    pub cases: u64,
    /// Whether those are all that there are.
    pub complete: bool,
    /// In how many the bits differ.
    pub differences: u64,
    /// The most steps from one value to the next that lie between two finite results.
    pub largest_distance: u64,
    /// A case with that distance, unless it is zero.
    pub farthest: Option<Witness>,
    /// The differences, by cause.
    pub causes: Vec<Finding>,
}

/// The differences that have one cause.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The cause.
    pub cause: Cause,
    /// How many there are. In a complete search, neighbours that look alike are given one cause if
    /// the first and the last have it; so the total is exact, and its parts may not be.
    pub count: u64,
    /// A simple one.
    pub witness: Witness,
}

/// A case in which the sides differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Witness {
    /// The operands, under the first side's names.
    pub operands: Vec<Operand>,
    /// The results of each side.
    pub results: [Vec<Shown>; 2],
}

/// Compares the bits of two sides. Operands are matched by name if both have the same names, and
/// otherwise in order, with a note. An expression with no declared types takes those of an
/// instruction or a kernel.
pub fn diff(
    sides: [&Side; 2],
    search: &Search,
    cpu: Cpu,
    mut progress: impl FnMut(Progress),
) -> Result<DiffReport> {
    let subjects = side::subjects(sides)?;
    let domain = Domain::new(&subjects[0].program, search, USUAL_EFFORT)?;
    let instruction = subjects[0].instruction();
    let is_wide =
        instruction.operands().iter().chain(instruction.results()).any(|kind| kind.bits() > 32);
    let comparison = Comparison { subjects, domain, cpu };
    let tally = if is_wide {
        comparison.tally::<u64>(&mut progress)
    } else {
        comparison.tally::<u32>(&mut progress)
    }?;
    let Comparison { subjects, domain, .. } = &comparison;
    let finding = |(&cause, (count, case)): (_, &(u64, Vec<u64>))| {
        Ok(Finding { cause, count: *count, witness: Witness::new(subjects, case)? })
    };
    let mut sides = [0, 1].map(|i| About::new(&subjects[i].program, &sides[i].options));
    sides[1].notes.extend(side::binding(subjects));
    Ok(DiffReport {
        sides,
        cases: domain.cases,
        complete: domain.is_complete,
        differences: tally.causes.values().map(|(count, _)| count).sum(),
        largest_distance: tally.farthest.as_ref().map_or(0, |(distance, _)| *distance),
        farthest: tally.farthest.map(|(_, case)| Witness::new(subjects, &case)).transpose()?,
        causes: tally.causes.iter().map(finding).collect::<Result<_>>()?,
    })
}

impl Witness {
    fn new(subjects: &[Subject; 2], case: &[u64]) -> Result<Self> {
        let results = |subject: &Subject| {
            let instruction = subject.instruction();
            instruction
                .eval_bits(&subject.arrange(case))
                .map(|outcome| Shown::each(instruction.results(), &outcome.results))
        };
        Ok(Self {
            operands: Operand::each(&subjects[0].program, case),
            results: [results(&subjects[0])?, results(&subjects[1])?],
        })
    }

    fn cells(&self) -> [String; 3] {
        [
            Operand::listed(&self.operands),
            joined(&self.results[0], ", "),
            joined(&self.results[1], ", "),
        ]
    }
}

impl fmt::Display for DiffReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sides: [a, b], cases, differences, largest_distance, .. } = self;
        writeln!(f, "A: {a}\nB: {b}\n")?;
        let reach = if self.complete {
            "The search was complete"
        } else {
            "The search was a sample, aimed at ties, thresholds and special values"
        };
        writeln!(f, "{differences} of {cases} cases differ. {reach}.")?;
        if *differences > 0 {
            let mut table = Table::new(&["cause", "cases", "example", "A", "B"]);
            for Finding { cause, count, witness } in &self.causes {
                table.row_of(
                    [cause.to_string(), count.to_string()].into_iter().chain(witness.cells()),
                );
            }
            write!(f, "\n{table}")?;
        }
        if let Some([operands, a, b]) = self.farthest.as_ref().map(Witness::cells) {
            writeln!(
                f,
                "\nThe largest distance is {largest_distance} ulp: {operands} gives {a} and {b}."
            )?;
        }
        write_notes(f, self.sides.iter().map(|side| (side.chip, &side.notes)))
    }
}
