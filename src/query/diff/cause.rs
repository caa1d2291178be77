//! Why two results differ, from how they look and from what each side reported as it ran.

use std::fmt;

use super::look::*;
use crate::{Result, Rule, query::search::Subject};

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
    /// Neither rounded: they compute different things.
    Other,
}

impl Cause {
    pub(super) fn of(subjects: &[Subject; 2], case: &[u64], look: u8) -> Result<Self> {
        let look = look & !TINY;
        match look {
            BOTH_NAN => return Ok(Self::NanBits),
            BOTH_ZERO => return Ok(Self::SignedZero),
            _ => {}
        }
        let (a, b) = (rules(&subjects[0], case)?, rules(&subjects[1], case)?);
        let one = |rule: Rule| (a ^ b) >> rule as u8 & 1 == 1;
        let any = |rule: Rule| (a | b) >> rule as u8 & 1 == 1;
        Ok(match look {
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
            _ => Self::Rounding,
        })
    }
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
