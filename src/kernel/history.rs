//! Why an element is what it is: the floating-point operations that made it.

use std::{collections::HashMap, fmt, sync::Arc};

use serde::Serialize;

use super::{element::Layout, reduction, report::Index};
use crate::{
    machine::{Code, Lineage, Made, Shape, Term},
    query::{Shown, Table, joined},
};

/// A longer history is summed up by line, and only its last steps are listed.
const MOST_LISTED: usize = 48;
const LAST_LISTED: usize = 8;
/// Of a matrix instruction, so many factors of each side are printed.
const FACTORS_PRINTED: usize = 2;

/// How one element of a buffer came about. Addresses and branches are not followed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct History {
    /// Such as `y[3]`.
    pub element: String,
    /// What it holds after the run.
    pub value: Shown,
    /// Whether the kernel wrote it.
    pub is_written: bool,
    /// Whether all that made it was followed. A very long history loses its start.
    pub is_whole: bool,
    /// How many operations made it.
    pub operations: usize,
    /// Those, in order; or if they are many, the last few.
    pub steps: Vec<Step>,
    /// All of them by source line, in the order in which each line first took part.
    pub lines: Vec<LineSummary>,
    /// The shape of each long sum among them, a sentence each.
    pub sums: Vec<String>,
    #[serde(skip)]
    pub(super) record: Arc<Record>,
}

/// One floating-point instruction, as one thread ran it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The line of the PTX or the assembly.
    pub line: usize,
    /// The user's own file and line, such as `softmax.cu:12`, where that is known.
    pub source: Option<String>,
    /// The thread's block.
    pub block: [u32; 3],
    /// The thread.
    pub thread: [u32; 3],
    /// The instruction.
    pub instruction: String,
    /// Its operands. Of a pair, only the value that matters is here.
    pub operands: Vec<Shown>,
    /// For each operand, the element of a buffer that it was loaded from, if the launch gave that.
    pub elements: Vec<Option<String>>,
    /// Its result.
    pub result: Shown,
    #[serde(skip)]
    is_of_matrix: bool,
}

/// The part that one line has in a [`History`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LineSummary {
    /// The user's own file and line, or else that of the PTX or the assembly.
    pub place: String,
    /// Each instruction, and how often it took part.
    pub instructions: Vec<(String, usize)>,
    /// The last result.
    pub last: Shown,
}

/// A lineage, with what it takes to name its parts.
pub(super) struct Record {
    pub lineage: Lineage,
    pub code: Code,
    pub shape: Shape,
    /// For each region.
    pub layouts: Vec<Option<Layout>>,
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Record({} steps)", self.lineage.steps.len())
    }
}

impl Record {
    /// The user's own line, if that is known.
    pub fn place(&self, made: &Made) -> String {
        let operation = &self.code.operations[made.at];
        operation.source().unwrap_or_else(|| format!("line {}", operation.line))
    }

    fn element(&self, term: &Term) -> Option<String> {
        let (region, byte) = term.input.filter(|_| term.makers.is_empty())?;
        let layout = self.layouts[region].clone().unwrap_or(Layout::row_of(term.kind));
        Some(
            layout
                .name(self.code.regions[region].name.trim_matches('`'), byte / layout.kind.size()),
        )
    }

    pub fn step(&self, made: &Made) -> Step {
        let ([block, thread], operation) =
            (self.shape.indices(made.thread.0, made.thread.1), &self.code.operations[made.at]);
        Step {
            line: operation.line,
            source: operation.source(),
            block,
            thread,
            instruction: made.instruction.name().into(),
            operands: made.operands.iter().map(|term| Shown::new(term.kind, term.bits)).collect(),
            elements: made.operands.iter().map(|term| self.element(term)).collect(),
            result: Shown::new(made.result.0, made.result.1),
            is_of_matrix: made.instruction.dot_shape().is_some(),
        }
    }

    fn lines(&self) -> Vec<LineSummary> {
        let (mut lines, mut by_place, mut by_operation) =
            (Vec::<(String, Vec<(String, usize)>, &Made)>::new(), HashMap::new(), HashMap::new());
        for made in &self.lineage.steps {
            let (line, instruction) = *by_operation.entry(made.at).or_insert_with(|| {
                let line = *by_place.entry(self.place(made)).or_insert_with_key(|place| {
                    lines.push((place.clone(), Vec::new(), made));
                    lines.len() - 1
                });
                let (name, counts) = (
                    made.instruction.name().split(' ').next().unwrap_or_default(),
                    &mut lines[line].1,
                );
                let known = counts.iter().position(|(known, _)| known == name);
                counts.extend(known.is_none().then(|| (name.into(), 0)));
                (line, known.unwrap_or(counts.len() - 1))
            });
            lines[line].1[instruction].1 += 1;
            lines[line].2 = made;
        }
        let summed_up = |(place, instructions, last): (_, _, &Made)| LineSummary {
            place,
            instructions,
            last: Shown::new(last.result.0, last.result.1),
        };
        lines.into_iter().map(summed_up).collect()
    }

    pub fn history(self, element: String) -> History {
        let Lineage { steps, element: Term { kind, bits, .. }, was_written, is_partial } =
            &self.lineage;
        let listed = if steps.len() > MOST_LISTED {
            &steps[steps.len() - LAST_LISTED..]
        } else {
            &steps[..]
        };
        History {
            element,
            value: Shown::new(*kind, *bits),
            is_written: *was_written,
            is_whole: !is_partial,
            operations: steps.len(),
            steps: listed.iter().map(|made| self.step(made)).collect(),
            lines: self.lines(),
            sums: reduction::shapes(&self),
            record: Arc::new(self),
        }
    }
}

/// As a call.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = |(operand, element): (&Shown, &Option<String>)| match element {
            Some(element) => format!("{element} = {}", operand.value),
            None => operand.value.clone(),
        };
        let mut operands = Vec::from_iter(self.operands.iter().zip(&self.elements).map(named));
        if self.is_of_matrix && operands.len() > 2 * FACTORS_PRINTED + 1 {
            let (length, c) = (operands.len() / 2, operands.pop().unwrap_or_default());
            let side = |all: &[String]| {
                format!(
                    "[{}, and {} more]",
                    all[..FACTORS_PRINTED].join(", "),
                    all.len().saturating_sub(FACTORS_PRINTED)
                )
            };
            operands = vec![side(&operands[..length]), side(&operands[length..]), c];
        }
        write!(f, "{}({}) = {}", self.instruction, operands.join(", "), self.result.value)
    }
}

impl Step {
    /// Its cells in a table.
    pub(super) fn cells(&self) -> [String; 5] {
        let source = self.source.clone().unwrap_or_default();
        [
            source,
            self.line.to_string(),
            Index(self.block).to_string(),
            Index(self.thread).to_string(),
            self.to_string(),
        ]
    }

    pub(super) const HEADINGS: [&str; 5] = ["source", "line", "block", "thread", "operation"];
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.element, self.value)?;
        match (self.operations, self.is_written) {
            (0, false) if self.is_whole => {
                writeln!(f, ", as it was given: the kernel never wrote it.")?
            }
            (0, _) => writeln!(f, " was made by no floating-point operation.")?,
            (1, _) => writeln!(f, " was made by one operation.")?,
            (count, _) => writeln!(f, " was made by {count} operations.")?,
        }
        if !self.is_whole {
            writeln!(
                f,
                "This is only a part of its history: the rest is too long to keep, or passes through an instruction that is not followed."
            )?;
        }
        if self.steps.len() < self.operations {
            let mut table = Table::new(&["place", "last result", "operations"]);
            for LineSummary { place, instructions, last } in &self.lines {
                table.row(&[
                    place,
                    &last.value,
                    &joined(
                        instructions.iter().map(|(name, count)| format!("{count} {name}")),
                        ", ",
                    ),
                ]);
            }
            write!(f, "\n{table}")?;
        }
        self.sums.iter().enumerate().try_for_each(|(place, sum)| {
            writeln!(f, "{}{sum}", if place == 0 { "\n" } else { "" })
        })?;
        let mut table = Table::new(&Step::HEADINGS);
        self.steps.iter().for_each(|step| table.row_of(step.cells()));
        match self.steps.len() {
            0 => Ok(()),
            count if count < self.operations => write!(f, "\nThe last {count}:\n{table}"),
            _ => write!(f, "\n{table}"),
        }
    }
}
