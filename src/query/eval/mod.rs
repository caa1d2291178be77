//! One set of operands, chip by chip.

pub(super) mod line;
pub(super) mod specials;
mod steps;
mod terms;
mod text;
pub(super) mod vectors;

use serde::Serialize;
pub use steps::{Decision, RoundedBits, Step};
pub use terms::Term;

use super::{Chips, Exact, Operand, Shown, report::measure::truth};
use crate::{
    Chip, Evidence, Flags, Outcome, Result, Type, Vendor,
    program::{Options, Program, Source},
};

/// What each chip gave. As JSON it is the array of answers.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct EvalReport {
    /// One answer for each chip.
    pub answers: Vec<Answer>,
}

/// What one chip gave.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The chip.
    pub chip: Chip,
    /// What was asked for: an instruction, an operation, an expression or a kernel's name.
    pub source: String,
    /// The chip's instruction, or its instructions joined by semicolons, or a kernel's name.
    pub instruction: String,
    /// The operands, as they were read.
    pub operands: Vec<Operand>,
    /// The type of the first result.
    #[serde(rename = "type")]
    pub kind: Type,
    /// The first result.
    #[serde(flatten)]
    pub result: Shown,
    /// Any further results.
    pub further_results: Vec<Shown>,
    /// Whether the results differ from the first chip's.
    pub differs: bool,
    /// The true value of the first result, where it has one.
    pub exact: Option<Exact>,
    /// The flags that were raised.
    pub flags: Flags,
    /// The flags that were raised, but that DX10_CLAMP kept from being recorded.
    pub suppressed_flags: Flags,
    /// The flags whose exception is enabled, so that the wave would trap.
    pub traps: Flags,
    /// Whether the chip has these flags. If not, they are what IEEE 754 would raise.
    pub flags_in_hardware: bool,
    /// How well the answer is known.
    pub evidence: Evidence,
    /// What the evidence consists of.
    pub basis: String,
    /// The name and version of the compiler that the source went through, if any did.
    pub compiler: Option<String>,
    /// The real card that gave the result, if one did. Flags and evidence are still the model's.
    pub card: Option<String>,
    /// What else a reader should know, a sentence each.
    pub notes: Vec<String>,
    /// The floating-point instructions as they ran, and what decided each.
    pub steps: Vec<Step>,
    /// The index of the first step that flushed, overflowed or made a NaN.
    pub first_exception: Option<usize>,
}

/// Runs `source` on each chip. Operands are read as by [`Program::parse_operands`].
pub fn eval(
    source: &Source,
    operands: &[impl AsRef<str>],
    chips: &Chips,
    options: &Options,
) -> Result<EvalReport> {
    let answer = |program: &Program| Answer::new(program, &program.parse_operands(operands)?);
    let mut answers =
        chips.programs(source, options)?.iter().map(answer).collect::<Result<Vec<_>>>()?;
    if let [first, others @ ..] = &mut answers[..] {
        others.iter_mut().for_each(|other| other.differs = !other.results().eq(first.results()));
    }
    Ok(EvalReport { answers })
}

impl Answer {
    fn new(program: &Program, operands: &[u64]) -> Result<Self> {
        let (chip, instruction) = (program.chip(), program.instruction());
        let (outcome, kind) = (program.outcome(operands)?, instruction.results()[0]);
        let mut results = Shown::each(instruction.results(), &outcome.results);
        let trace = steps::trace(program, operands)?;
        Ok(Self {
            chip,
            source: program.instruction().name().into(),
            instruction: program.summary(),
            operands: Operand::each(program, operands),
            kind,
            result: results.remove(0),
            further_results: results,
            differs: false,
            exact: exact(program, operands, outcome.results[0]),
            flags: outcome.flags,
            suppressed_flags: outcome.suppressed_flags,
            traps: outcome.traps,
            flags_in_hardware: matches!(chip.vendor(), Vendor::Amd | Vendor::Cpu),
            evidence: instruction.evidence(),
            basis: instruction.basis().into(),
            compiler: program.compiler().map(String::from),
            card: None,
            notes: [notes(program, &outcome), trace.notes].concat(),
            steps: trace.steps,
            first_exception: trace.first_exception,
        })
    }

    fn results(&self) -> impl Iterator<Item = &Shown> {
        [&self.result].into_iter().chain(&self.further_results)
    }
}

/// The true value beside the first result, where there is one.
fn exact(program: &Program, operands: &[u64], result: u64) -> Option<Exact> {
    let instruction = program.instruction();
    let truth = truth(program.formula()?, instruction.operands(), operands)?;
    Some(Exact::new(truth, instruction.results()[0], result))
}

fn notes(program: &Program, outcome: &Outcome) -> Vec<String> {
    let mut notes = super::caveats(program);
    if program.chip().vendor() == Vendor::Nvidia && !outcome.flags.is_empty() {
        notes.push("NVIDIA has no flags in hardware: these are what IEEE 754 would raise.".into());
    }
    if !outcome.suppressed_flags.is_empty() {
        let flags = outcome.suppressed_flags;
        notes.push(format!(
            "DX10_CLAMP suppressed these flags: {flags}. To record them, add --mode dx10_clamp=0."
        ));
    }
    if !outcome.traps.is_empty() {
        notes.push(format!("The wave would trap, since MODE enables: {}.", outcome.traps));
    }
    notes
}

/// As [`eval`] of one instruction on the card's model, but the result is the one that `device` gives.
#[cfg(feature = "files")]
pub fn eval_on(
    card: &crate::gpu::Card,
    device: &dyn crate::Evaluator,
    instruction: &str,
    operands: &[impl AsRef<str>],
) -> Result<EvalReport> {
    let program =
        Program::new(card.chip, &Source::of_instruction(instruction), &Options::default())?;
    eval_program_on(card, device, &program, operands)
}

/// The program is one instruction of the card's model.
#[cfg(feature = "files")]
pub(crate) fn eval_program_on(
    card: &crate::gpu::Card,
    device: &dyn crate::Evaluator,
    program: &Program,
    operands: &[impl AsRef<str>],
) -> Result<EvalReport> {
    let (instruction, operands) = (program.instruction(), program.parse_operands(operands)?);
    let mut answer = Answer::new(program, &operands)?;
    let columns = Vec::from_iter(operands.chunks(1));
    let bits = crate::bulk::results_of(device, instruction, &columns)?[0][0];
    let modelled = std::mem::replace(&mut answer.result, Shown::new(answer.kind, bits));
    let verdict =
        if modelled == answer.result { "agrees".into() } else { format!("gives {modelled}") };
    answer.notes.push(format!(
        "This result is from {} with {}. The model {verdict}.",
        card.name, card.driver
    ));
    if let Some(flags) = device.flags(instruction, &columns)?.and_then(|mut flags| flags.pop()) {
        answer.notes.push(format!("The flags above are the model's. The card's are: {flags}."));
    }
    answer.exact = exact(program, &operands, bits);
    answer.card = Some(card.name.clone());
    Ok(EvalReport { answers: vec![answer] })
}
