//! One instruction on one set of operands, chip by chip.

use std::fmt;

use serde::Serialize;

use super::{Chips, Shown, Table};
use crate::{Chip, Evidence, Flags, Result, Type, Vendor};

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
    /// The instruction, as the chip spells it.
    pub instruction: String,
    /// The operands, as they were read.
    pub operands: Vec<Shown>,
    /// The first result.
    #[serde(flatten)]
    pub result: Shown,
    /// Any further results.
    pub further_results: Vec<Shown>,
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
    /// The real card that gave the result, if one did. Flags and evidence are still the model's.
    pub card: Option<String>,
    /// What else a reader should know, a sentence each.
    pub notes: Vec<String>,
}

/// Runs an instruction on each chip. Operands are read as by [`Type::parse`], and `mode` as by
/// [`crate::Mode::parse`].
pub fn eval(
    instruction: &str,
    operands: &[impl AsRef<str>],
    chips: &Chips,
    mode: Option<&str>,
) -> Result<EvalReport> {
    let shown = |types: &[Type], bits: &[u64]| -> Vec<_> {
        types.iter().zip(bits).map(|(kind, bits)| Shown::new(*kind, *bits)).collect()
    };
    let mut answers = Vec::new();
    for (chip, instruction) in chips.resolve(instruction, mode)? {
        let operands = instruction.parse_operands(operands)?;
        let outcome = instruction.eval_bits(&operands)?;
        let mut results = shown(instruction.results(), &outcome.results);
        let mut notes: Vec<_> = instruction.notes().map(String::from).collect();
        if chip.vendor() == Vendor::Nvidia && !outcome.flags.is_empty() {
            notes.push(
                "NVIDIA has no flags in hardware: these are what IEEE 754 would raise.".into(),
            );
        }
        if !outcome.suppressed.is_empty() {
            let flags = outcome.suppressed;
            notes.push(format!("DX10_CLAMP suppressed these flags: {flags}. To record them, add --mode dx10_clamp=0."));
        }
        if !outcome.traps.is_empty() {
            notes.push(format!("The wave would trap, since MODE enables: {}.", outcome.traps));
        }
        if instruction.evidence() == Evidence::Bounded {
            notes.push(format!("The real bits are unknown: {}.", instruction.basis()));
        }
        answers.push(Answer {
            chip,
            instruction: instruction.name().into(),
            operands: shown(instruction.operands(), &operands),
            result: results.remove(0),
            further_results: results,
            flags: outcome.flags,
            suppressed_flags: outcome.suppressed,
            traps: outcome.traps,
            flags_in_hardware: chip.vendor() == Vendor::Amd,
            evidence: instruction.evidence(),
            basis: instruction.basis().into(),
            card: None,
            notes,
        });
    }
    Ok(EvalReport { answers })
}

/// As [`eval`] on the card's model, but the result is the one that `device` gives.
#[cfg(feature = "files")]
pub fn eval_on(
    card: &crate::gpu::Card,
    device: &dyn crate::Evaluator,
    instruction: &str,
    operands: &[impl AsRef<str>],
) -> Result<EvalReport> {
    let mut report = eval(instruction, operands, &Chips::Named(vec![card.chip]), None)?;
    let instruction = card.chip.instruction(instruction)?;
    let results = device
        .map_bits(&instruction, &Vec::from_iter(instruction.parse_operands(operands)?.chunks(1)))?;
    let answer = &mut report.answers[0];
    let modelled =
        std::mem::replace(&mut answer.result, Shown::new(instruction.results()[0], results[0][0]));
    let verdict =
        if modelled == answer.result { "agrees".into() } else { format!("gives {modelled}") };
    answer.notes.push(format!(
        "This result is from {} with {}. The model {verdict}.",
        card.name, card.driver
    ));
    answer.card = Some(card.name.clone());
    Ok(report)
}

impl fmt::Display for EvalReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["chip", "bits", "value", "flags", "evidence"]);
        let (mut questions, mut notes) = (Vec::new(), Vec::new());
        for answer in &self.answers {
            let operands: Vec<_> = answer.operands.iter().map(Shown::to_string).collect();
            let question = format!("{} of {}", answer.instruction, operands.join(", "));
            questions.extend((!questions.contains(&question)).then_some(question));
            for note in &answer.notes {
                match notes.iter_mut().find(|(_, known)| *known == note) {
                    Some((chips, _)) => *chips = format!("{chips}, {}", answer.chip),
                    None => notes.push((answer.chip.to_string(), note)),
                }
            }
            let results = || [&answer.result].into_iter().chain(&answer.further_results);
            let joined =
                |part: fn(&Shown) -> &str| results().map(part).collect::<Vec<_>>().join(" ");
            let (bits, value) = (joined(|shown| &shown.bits), joined(|shown| &shown.value));
            table.row(&[&answer.chip, &bits, &value, &answer.flags, &answer.evidence]);
        }
        write!(f, "{}\n\n{table}", questions.join("\n"))?;
        notes.iter().try_for_each(|(chips, note)| write!(f, "\n{chips}: {note}\n"))
    }
}
