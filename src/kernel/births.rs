//! Where NaNs, infinities and flushes are born.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use crate::{
    Instruction, Rule, Type,
    format::Layout,
    machine::{Code, Shape, Watcher},
    query::Shown,
};

/// What an instruction can give birth to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Exception {
    /// A NaN, though no operand is one.
    Nan,
    /// An infinity, from finite operands.
    Infinity,
    /// A subnormal operand or result became zero.
    Flush,
}

/// A line at which one kind of exception was born.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Birth {
    /// What was born.
    pub exception: Exception,
    /// The line of the PTX or the assembly.
    pub line: usize,
    /// The user's own file and line, such as `softmax.cu:12`, where that is known.
    pub source: Option<String>,
    /// How often it happened.
    pub count: u64,
    /// The block of the first thread in which it did.
    pub block: [u32; 3],
    /// That thread.
    pub thread: [u32; 3],
    /// The instruction, as it ran in that thread.
    pub instruction: String,
    /// Its operands there.
    pub operands: Vec<Shown>,
    /// Its result there.
    pub result: Shown,
}

struct First {
    count: u64,
    /// The batch and the lane.
    thread: (u64, usize),
    instruction: Instruction,
    operands: Vec<u64>,
    result: u64,
}

/// By the place of the operation.
#[derive(Default)]
pub(super) struct Births(BTreeMap<(usize, Exception), First>);

/// For each element of a value, a bit that says whether it is of some class.
fn elements_that(is: fn(&Layout, u64) -> bool, kind: Type, bits: u64) -> u32 {
    let Some(layout) = kind.format().map(|format| format.layout()) else { return 0 };
    kind.elements()
        .enumerate()
        .map(|(place, (element, shift))| {
            u32::from(is(layout, bits >> shift & element.mask())) << place
        })
        .sum()
}

fn born(instruction: &Instruction, operands: &[u64], result: u64) -> [bool; 3] {
    let (kind, typed) = (instruction.results()[0], || instruction.operands().iter().zip(operands));
    // A pair from pairs goes place by place. One from two values has the first on top, but on AMD's chips below.
    let is_amd = instruction.name().starts_with("v_");
    let in_operands = |is| {
        let of_one = |(place, (own, bits)): (usize, (&Type, &u64))| match (
            kind,
            own,
            elements_that(is, *own, *bits),
        ) {
            (Type::Packed { .. }, Type::Float(_), found) if is_amd => found << place,
            (Type::Packed { .. }, Type::Float(_), found) => found << (operands.len() - 1 - place),
            (Type::Float(_), Type::Packed { .. }, found) => found.min(1),
            (.., found) => found,
        };
        typed().enumerate().map(of_one).fold(0, |all, found| all | found)
    };
    let is_new = |is, from: fn(&Layout, u64) -> bool| {
        let found = elements_that(is, kind, result);
        found != 0 && found & !in_operands(from) != 0
    };
    let may_flush = in_operands(Layout::is_subnormal) != 0
        || is_new(Layout::is_zero, Layout::is_zero)
        || ["fma", "mad", "mac"].iter().any(|word| instruction.name().contains(word))
            && elements_that(Layout::is_zero, kind, result) != 0;
    [
        is_new(Layout::is_nan, Layout::is_nan),
        is_new(Layout::is_infinite, |layout, x| layout.is_nan(x) | layout.is_infinite(x)),
        may_flush
            && instruction.dot_shape().is_none()
            && instruction
                .circuit()
                .observe(operands)
                .1
                .events
                .iter()
                .any(|event| event.rule() == Rule::Flush),
    ]
}

impl Watcher for Births {
    fn sees(
        &mut self,
        at: usize,
        thread: (u64, usize),
        instruction: &Instruction,
        operands: &[u64],
        result: u64,
    ) {
        let exceptions = [Exception::Nan, Exception::Infinity, Exception::Flush]
            .into_iter()
            .zip(born(instruction, operands, result));
        for (exception, _) in exceptions.filter(|(_, is_born)| *is_born) {
            let this = |count| First {
                count,
                thread,
                instruction: instruction.clone(),
                operands: operands.into(),
                result,
            };
            let first = self.0.entry((at, exception)).or_insert_with(|| this(0));
            if thread < first.thread {
                *first = this(first.count);
            }
            first.count += 1;
        }
    }
}

impl Births {
    /// By line. A function that is called twice has each of its lines twice in the code.
    pub fn listed(self, code: &Code, shape: Shape) -> Vec<Birth> {
        let mut all = Vec::from_iter(self.0);
        all.sort_by_key(|((at, exception), first)| {
            (code.operations[*at].line, *exception, first.thread)
        });
        let of_line = |alike: &[((usize, Exception), First)]| {
            let (
                (at, exception),
                First { thread: (batch, lane), instruction, operands, result, .. },
            ) = &alike[0];
            let ([block, thread], operation) =
                (shape.indices(*batch, *lane), &code.operations[*at]);
            Birth {
                exception: *exception,
                line: operation.line,
                source: operation.source(),
                count: alike.iter().map(|(_, first)| first.count).sum(),
                block,
                thread,
                instruction: instruction.name().into(),
                operands: Shown::each(instruction.operands(), operands),
                result: Shown::new(instruction.results()[0], *result),
            }
        };
        let key = |(at, exception): (usize, Exception)| (code.operations[at].line, exception);
        all.chunk_by(|a, b| key(a.0) == key(b.0)).map(of_line).collect()
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Nan => "NaN",
            Self::Infinity => "infinity",
            Self::Flush => "flush",
        })
    }
}
