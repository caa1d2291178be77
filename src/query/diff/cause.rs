//! Why two results differ, from how they look and from what each side reported as it ran.

use std::fmt;

use super::mismatch::*;
use crate::{
    Result, Rule,
    query::{report::measure::f64_of, search::Subject},
};

/// Why two results differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// Both are NaN, with another sign or payload.
    NanBits,
    /// One is NaN and the other is not, or a NaN operand was treated differently.
    Nan,
    /// Both are zero, of opposite signs.
    SignedZero,
    /// One side flushed a subnormal.
    Flush,
    /// One side overflowed or saturated.
    Overflow,
    /// One side limited its result to a range.
    Clamp,
    /// One chip is faulty here.
    Bug,
    /// They rounded or approximated differently.
    Rounding,
    /// They compute different things: neither rounded, or their true values differ as much.
    Other,
}

impl Cause {
    pub(super) fn of(subjects: &[Subject; 2], case: &[u64], mismatch: u8) -> Result<Self> {
        let mismatch = mismatch & !TINY;
        match mismatch {
            BOTH_NAN => return Ok(Self::NanBits),
            BOTH_ZERO => return Ok(Self::SignedZero),
            _ => {}
        }
        let (a, b) = (rules(&subjects[0], case)?, rules(&subjects[1], case)?);
        let one = |rule: Rule| (a ^ b) >> rule as u8 & 1 == 1;
        let any = |rule: Rule| (a | b) >> rule as u8 & 1 == 1;
        Ok(match mismatch {
            _ if one(Rule::Bug) => Self::Bug,
            _ if one(Rule::Flush) => Self::Flush,
            _ if one(Rule::Overflow) || one(Rule::Saturation) => Self::Overflow,
            _ if one(Rule::Clamp) => Self::Clamp,
            ONE_NAN => Self::Nan,
            _ if any(Rule::Nan) => Self::Nan,
            _ if ![Rule::Rounding, Rule::Tie, Rule::Approximation].into_iter().any(any) => {
                Self::Other
            }
            ONE_INFINITE => Self::Overflow,
            _ if differ_in_truth(subjects, case) == Some(true) => Self::Other,
            _ => Self::Rounding,
        })
    }
}

/// Whether the true values lie at least half as far apart as the results do, if that is known.
fn differ_in_truth(subjects: &[Subject; 2], case: &[u64]) -> Option<bool> {
    let [a, b] = subjects.each_ref().map(|subject| {
        let (formula, instruction) = (subject.program.formula()?, subject.instruction());
        let (bits, kind) = (subject.arrange(case), instruction.results()[0]);
        let operands =
            instruction.operands().iter().zip(&bits).map(|(kind, bits)| f64_of(*kind, *bits));
        let result = instruction.first_result(&bits, &mut Default::default()).ok()?;
        Some((formula.estimate(&Vec::from_iter(operands)), f64_of(kind, result)))
    });
    let ((truth_a, a), (truth_b, b)) = (a?, b?);
    Some(
        (truth_a.centre - truth_b.centre).abs() - truth_a.radius - truth_b.radius
            > (a - b).abs() / 2.0,
    )
}

/// A bit for each rule that was applied.
fn rules(subject: &Subject, case: &[u64]) -> Result<u32> {
    let mut rules = 0;
    subject.program.trace(&subject.arrange(case), |traced| {
        traced.log.events.iter().for_each(|event| rules |= 1 << event.rule() as u8);
    })?;
    Ok(rules)
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NanBits => "nan-bits",
            Self::Nan => "nan",
            Self::SignedZero => "signed-zero",
            Self::Flush => "flush",
            Self::Overflow => "overflow",
            Self::Clamp => "clamp",
            Self::Bug => "bug",
            Self::Rounding => "rounding",
            Self::Other => "other",
        })
    }
}
