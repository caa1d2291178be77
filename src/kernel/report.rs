//! What is said of a run.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;

use super::{Birth, Form, History, Kernel, Launch};
use crate::{
    Chip, Evidence, Instruction,
    compiler::Provenance,
    machine::{Action, Operation, Record, Update},
    program::notes_of,
    ptx::Guesses,
    query::Table,
};

/// How well a run is known, and what it noticed. The numbers themselves are in the buffers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The chip.
    pub chip: Chip,
    /// The kernel's name in the PTX or the assembly.
    pub kernel: String,
    /// The name and version of the compiler, if the kernel came as source.
    pub compiler: Option<String>,
    /// The blocks along x, y and z.
    pub grid: [u32; 3],
    /// The threads of each.
    pub block: [u32; 3],
    /// How each argument was read, and then each pointer that was left out.
    pub arguments: Vec<Reading>,
    /// That of its weakest link: an instruction that ran, or a guess at what ptxas does.
    pub evidence: Evidence,
    /// What that link is.
    pub basis: String,
    /// Whether floating-point atomics ran, so that a card may give other bits from run to run.
    pub depends_on_order: bool,
    /// What else a reader should know, a sentence each.
    pub notes: Vec<String>,
    /// Each line where an exception was born, if the launch asked for them.
    pub births: Option<Vec<Birth>>,
    /// How the watched element came about, if an argument has one.
    pub history: Option<History>,
}

/// An argument, as the kernel got it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// Its label.
    pub name: String,
    /// A number and its type, or what else it was.
    pub value: String,
    /// Whether the kernel wrote to it.
    pub is_written: bool,
}

impl Kernel {
    pub(super) fn report(
        &self,
        launch: &Launch,
        record: &Record,
        arguments: Vec<Reading>,
        on_arguments: Vec<String>,
    ) -> Report {
        let (operations, none) = (&self.linked.code.operations, Guesses::default());
        let (guesses, confirmation, language) = match &self.form {
            Form::Ptx(ptx) => (&ptx.rewritten.guesses, ptx.confirmation.as_ref(), "PTX"),
            Form::Assembly { .. } => (&none, None, "AMD"),
        };
        let ran = || {
            operations
                .iter()
                .zip(&record.ran)
                .filter_map(|(operation, ran)| ran.then_some(operation))
        };
        let instructions =
            || ran().filter_map(|operation| Some((operation.instruction()?, operation.line)));
        let is_confirmed = confirmation.is_some_and(|confirmation| confirmation.holds);
        let own = |(instruction, line): (&Instruction, usize)| {
            (
                instruction.evidence(),
                format!("`{instruction}`, on line {line}: {}", instruction.basis()),
            )
        };
        let weakest = instructions()
            .min_by_key(|(instruction, _)| std::cmp::Reverse(instruction.evidence() as u8));
        let links = [
            Some(weakest.map_or(
                (
                    Evidence::Documented,
                    format!("the {language} manual; no floating-point instruction ran"),
                ),
                own,
            )),
            (guesses.are_needed && !is_confirmed).then(|| {
                (
                    Evidence::Inferred,
                    "rules for what ptxas does to instructions that name no rounding".into(),
                )
            }),
            (!record.cautions.is_empty()).then(|| {
                (
                    Evidence::Inferred,
                    "the kernel does what the manual leaves open, as the notes say".into(),
                )
            }),
        ];
        let (evidence, basis) = links
            .into_iter()
            .flatten()
            .max_by_key(|(evidence, _)| *evidence as u8)
            .expect("there is always a link");

        let mut notes = notes_of(instructions().map(|(instruction, _)| instruction));
        notes.extend(
            guesses.decisions().into_iter().chain(guesses.doubts().filter(|_| !is_confirmed)),
        );
        notes.extend(confirmation.iter().map(|confirmation| confirmation.note.clone()));
        let cautions = record.cautions.iter().map(|(at, caution)| (operations[*at].line, *caution));
        notes.extend(
            crate::ptx::by_reason(cautions)
                .iter()
                .map(|(lines, caution)| format!("On {lines}, {caution}.")),
        );
        let atomics = BTreeSet::from_iter(
            (0..operations.len())
                .filter(|at| record.ran[*at] && adds_floats_atomically(operations, *at))
                .map(|at| operations[at].line),
        );
        let depends_on_order = !atomics.is_empty();
        if depends_on_order {
            let order = if launch.seed == 0 {
                "ascending".into()
            } else {
                format!("that of seed {}", launch.seed)
            };
            notes.push(format!(
                "The floating-point atomics on {} make the result depend on their order, which a card does not fix. Here it is {order}; other seeds show the spread.",
                crate::ptx::lines(atomics.into_iter())
            ));
        }
        let (compiler, on_compiler) =
            self.provenance.as_ref().map(Provenance::name_and_note).unzip();
        notes.extend(self.linked.notes.iter().cloned().chain(on_arguments).chain(on_compiler));
        let Launch { grid, block, .. } = *launch;
        Report {
            chip: self.chip,
            kernel: self.name().into(),
            compiler,
            grid,
            block,
            arguments,
            evidence,
            basis,
            depends_on_order,
            notes,
            births: None,
            history: None,
        }
    }
}

/// As an instruction of its own, or as a compare-and-swap of what floating point has just made.
fn adds_floats_atomically(operations: &[Operation], at: usize) -> bool {
    const MOST_BETWEEN: usize = 64;
    let mut wanted = match &operations[at].action {
        Action::Atomic(_, Update::Integer(function)) if function.name == "atom.cas" => {
            vec![operations[at].inputs[2]]
        }
        action => return matches!(action, Action::Atomic(_, Update::Float { .. })),
    };
    operations[..at].iter().rev().take(MOST_BETWEEN).any(|before| {
        let is_source =
            wanted.extract_if(.., |register| before.outputs.contains(register)).count() > 0;
        if is_source && matches!(before.action, Action::Integer(_)) {
            wanted.extend(&before.inputs);
        }
        is_source && before.instruction().is_some()
    })
}

/// An index or a size.
pub(super) struct Index(pub [u32; 3]);

impl fmt::Display for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(f, "({x},{y},{z})")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, chip, evidence, basis, .. } = self;
        writeln!(
            f,
            "{kernel} on {chip}, with a grid of {} and blocks of {}",
            Index(self.grid),
            Index(self.block)
        )?;
        for Reading { name, value, is_written } in &self.arguments {
            writeln!(f, "  {name} = {value}{}", if *is_written { ", written" } else { "" })?;
        }
        writeln!(f, "\nThe evidence is {evidence}: {basis}.")?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        match self.births.as_deref() {
            None => {}
            Some([]) => writeln!(f, "\nNo NaN, infinity or flush was born.")?,
            Some(births) => write!(f, "\n{}", table_of(births))?,
        }
        self.history.iter().try_for_each(|history| write!(f, "\n{history}"))
    }
}

fn table_of(births: &[Birth]) -> Table {
    let mut table =
        Table::new(&["born", "line", "source", "times", "first in block", "thread", "as"]);
    for Birth { exception, line, source, count, block, thread, instruction, operands, result } in
        births
    {
        let operands =
            Vec::from_iter(operands.iter().map(|operand| operand.value.as_str())).join(", ");
        let source = source.as_deref().unwrap_or_default();
        table.row(&[
            exception,
            line,
            &source,
            count,
            &Index(*block),
            &Index(*thread),
            &format_args!("{instruction}({operands}) = {}", result.value),
        ]);
    }
    table
}
