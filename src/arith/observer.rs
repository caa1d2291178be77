//! What the shared steps report to. In normal use that is only a set of flags, and all else that
//! they report is compiled away.

use super::{Flags, Kind, Rounding, Value};
use crate::format::{Float, Layout};

/// A kind of rule that decides a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// Nothing had to be dropped.
    Exact,
    /// Bits were dropped, and the rounding chose a neighbour.
    Rounding,
    /// The value lay halfway between its neighbours.
    Tie,
    /// A subnormal operand or result became zero.
    Flush,
    /// A result was too large, and became infinity or NaN.
    Overflow,
    /// A result was too large, and stopped at the largest value.
    Saturation,
    /// A NaN was made, chosen or passed over.
    Nan,
    /// The sign of a zero decided.
    SignedZero,
    /// A result was limited to a range.
    Clamp,
    /// An approximate unit gave the result.
    Approximation,
    /// The chip is faulty here.
    Bug,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    Rounded(Rounded),
    Aligned(Aligned),
    /// This operand counted as zero.
    FlushedOperand(Float),
    /// The NaN operand that was looked at, if there was one, and whether its bits were kept.
    Nan(Option<Float>, bool),
    /// This row of a table of coefficients was read.
    Row(usize),
    Decided(Rule, &'static str),
}

/// `value` held `kept` whole units of `2^last_place`, and a fraction of one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounded {
    pub value: Value,
    pub kept: u64,
    /// The fraction's first 64 bits. The last is also set if any later one is.
    pub dropped: u64,
    pub last_place: i32,
    pub rounding: Rounding,
    pub away: bool,
}

/// A matrix unit took `value` as `kept`, a multiple of `2^last_place`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aligned {
    pub name: TermName,
    pub value: Value,
    pub kept: Value,
    pub last_place: i32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TermName {
    C,
    /// What the step before gave.
    SumSoFar,
    /// One product, or the sum of some.
    Products {
        first: usize,
        count: usize,
        stride: usize,
    },
}

impl TermName {
    #[inline(always)]
    pub fn accumulator(step: usize) -> Self {
        if step == 0 { Self::C } else { Self::SumSoFar }
    }

    #[inline(always)]
    pub fn product(k: usize) -> Self {
        Self::Products { first: k, count: 1, stride: 1 }
    }
}

pub(crate) trait Observer {
    fn raise_if(&mut self, condition: bool, flags: Flags);

    #[inline(always)]
    fn sees(&mut self, _: Event) {}

    #[inline(always)]
    fn decided_if(&mut self, condition: bool, rule: Rule, text: &'static str) {
        if condition {
            self.sees(Event::Decided(rule, text));
        }
    }

    /// How many digits of a quotient or a root to work out, when rounding needs so many.
    #[inline(always)]
    fn digits(&self, needed: u32) -> u32 {
        needed
    }

    /// As [`Value::read`].
    #[inline(always)]
    fn read(&mut self, layout: &Layout, flush: bool, bits: u64) -> Value {
        if flush & layout.is_subnormal(bits) {
            self.sees(Event::FlushedOperand(Float::new(layout.format, bits)));
        }
        Value::read(layout, flush, bits)
    }
}

impl Observer for Flags {
    #[inline(always)]
    fn raise_if(&mut self, condition: bool, flags: Flags) {
        Flags::raise_if(self, condition, flags);
    }
}

/// The observer that keeps everything.
#[derive(Default)]
pub(crate) struct Log {
    pub flags: Flags,
    pub events: Vec<Event>,
}

impl Observer for Log {
    fn raise_if(&mut self, condition: bool, flags: Flags) {
        self.flags.raise_if(condition, flags);
    }

    fn sees(&mut self, event: Event) {
        self.events.push(event);
    }

    fn digits(&self, _: u32) -> u32 {
        120
    }
}

impl Event {
    pub fn rule(&self) -> Rule {
        match *self {
            Self::Rounded(Rounded { dropped: 0, .. }) => Rule::Exact,
            Self::Rounded(Rounded { dropped, rounding, .. })
                if dropped == 1 << 63
                    && matches!(rounding, Rounding::NearestEven | Rounding::NearestAway) =>
            {
                Rule::Tie
            }
            Self::Rounded(_) => Rule::Rounding,
            Self::Aligned(Aligned { value, kept, .. })
                if value == kept || value.kind != Kind::Finite =>
            {
                Rule::Exact
            }
            Self::Aligned(_) => Rule::Rounding,
            Self::FlushedOperand(_) => Rule::Flush,
            Self::Nan(..) => Rule::Nan,
            Self::Row(_) => Rule::Approximation,
            Self::Decided(rule, _) => rule,
        }
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Exact => "exact",
            Self::Rounding => "rounding",
            Self::Tie => "tie",
            Self::Flush => "flush",
            Self::Overflow => "overflow",
            Self::Saturation => "saturation",
            Self::Nan => "nan",
            Self::SignedZero => "signed-zero",
            Self::Clamp => "clamp",
            Self::Approximation => "approximation",
            Self::Bug => "bug",
        })
    }
}
