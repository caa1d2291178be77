//! Where two runs part on their way to one element.
//!
//! Their instructions differ, so operations are matched by their values. Each side is followed back from the
//! element through values that the other never has. What is reached first there has inputs that both have,
//! and a result that only one has; and unlike a difference that heals, it matters.

use std::{
    collections::{HashMap, HashSet},
    fmt,
};

use serde::Serialize;

use super::{History, Step, history::Record, reduction::Role};
use crate::{
    Rule, Type,
    machine::{Made, Term},
    query::{Shown, f64_of},
};

/// The most steps of a sequence, such as a division, that are shown after the first.
const MOST_FOLLOWING: usize = 15;
/// The most steps that are tried as the first, and for each value as its counterpart.
const MOST_TRIED: usize = 256;

/// The first operation at which two runs part, among those that made one element.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Parting {
    /// Such as `y[3]`.
    pub element: String,
    /// What it holds on each side.
    pub values: [Shown; 2],
    /// Why they part.
    pub cause: Cause,
    /// On each side, the operation, and any that go on with the same work.
    pub steps: [Vec<Step>; 2],
    /// Whether both histories are whole. If not, the runs may have parted earlier.
    pub is_first: bool,
}

/// Why two runs part. It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// One fuses a product into a sum, and the other rounds it first.
    Fusion,
    /// An approximate unit meets another, or a result that is rounded correctly.
    Approximation,
    /// One flushes a subnormal to zero.
    Flushing,
    /// They add in another order.
    Order,
    /// A matrix unit meets another, or none.
    MatrixUnit,
    /// The same operation rounds in another way, or to another format.
    Rounding,
    /// They differ over a NaN, the sign of a zero, or an overflow.
    SpecialValue,
    /// One chip is faulty here.
    Bug,
    /// They take other steps, as two math libraries do.
    Algorithm,
    /// No operation of one matches any of the other: they read other values, or one computes nothing.
    Unmatched,
}

/// A value without its format or its sign, which compilers move about freely.
fn key(kind: Type, bits: u64) -> u64 {
    match kind.format().map(|format| format.layout()) {
        Some(layout) if layout.is_nan(bits) => 1 << 63 | layout.magnitude_of(bits),
        _ => f64_of(kind, bits).abs().to_bits(),
    }
}

fn keys(terms: &[Term]) -> Vec<u64> {
    let mut all = Vec::from_iter(terms.iter().map(|term| key(term.kind, term.bits)));
    all.sort_unstable();
    all
}

/// Each value of a side, with the line of source that it never leaves, if there is one.
type Values = HashMap<u64, Option<String>>;

struct Side<'a> {
    record: &'a Record,
    steps: &'a [Made],
    values: Values,
    /// The first steps that take each value, unless as a constant.
    takers: HashMap<u64, Vec<usize>>,
    users: Vec<Vec<usize>>,
    /// The steps that are reached through values of its own, and have no such operand.
    frontier: Vec<usize>,
}

fn variables(made: &Made) -> impl Iterator<Item = u64> {
    let is_variable = |term: &&Term| {
        (!term.makers.is_empty() || term.input.is_some()) && term.kind != Type::Predicate
    };
    let has_none = !made.operands.iter().any(|term| is_variable(&term));
    made.operands
        .iter()
        .filter(move |term| has_none || is_variable(term))
        .map(|term| key(term.kind, term.bits))
}

impl<'a> Side<'a> {
    fn new(record: &'a Record) -> Self {
        let steps = &record.lineage.steps[..];
        let (values, takers, frontier) = Default::default();
        let mut side =
            Self { record, steps, values, takers, users: vec![Vec::new(); steps.len()], frontier };
        for (index, made) in steps.iter().enumerate() {
            let source = side.source(index);
            for value in keys(&made.operands).into_iter().chain([key(made.result.0, made.result.1)])
            {
                let home = side.values.entry(value).or_insert_with(|| source.clone());
                home.take_if(|home| Some(&*home) != source.as_ref());
            }
            made.operands
                .iter()
                .flat_map(|term| &term.makers)
                .for_each(|maker| side.users[*maker].push(index));
            for value in variables(made) {
                let takers = side.takers.entry(value).or_default();
                takers.extend((takers.len() < MOST_TRIED).then_some(index));
            }
        }
        side
    }

    fn source(&self, step: usize) -> Option<String> {
        self.record.code.operations[self.steps[step].at].source()
    }

    /// Whether the other side has an operand of a step too. What a line yields here does not count if that
    /// line only passes through it there, as an exact division passes through an approximate quotient.
    fn is_shared(&self, step: usize, term: &Term, other: &Values) -> bool {
        let is_yielded_by = |home: &Option<String>| {
            *home != self.source(step) && term.makers.iter().all(|it| self.source(*it) == *home)
        };
        other
            .get(&key(term.kind, term.bits))
            .is_some_and(|home| home.is_none() || !is_yielded_by(home))
    }

    fn find_frontier(&mut self, other: &Values) {
        let mut is_reached = vec![false; self.steps.len()];
        self.record.lineage.element.makers.iter().for_each(|maker| is_reached[*maker] = true);
        for (index, made) in self.steps.iter().enumerate().rev() {
            let is_own =
                |term: &&Term| !term.makers.is_empty() && !self.is_shared(index, term, other);
            let own =
                Vec::from_iter(made.operands.iter().filter(is_own).flat_map(|term| &term.makers));
            if is_reached[index] {
                self.frontier.extend(own.is_empty().then_some(index));
                own.into_iter().for_each(|maker| is_reached[*maker] = true);
            }
        }
        self.frontier.reverse();
    }

    /// The step that has most in common with one of the other side's, and whether it surely does the same work.
    fn counterpart(&self, theirs: &Made) -> Option<(bool, usize)> {
        let (wanted, all) = (HashSet::<u64>::from_iter(variables(theirs)), keys(&theirs.operands));
        let rank = |index: usize| {
            let own = &self.steps[index];
            let is_twin = keys(&own.operands) == all && own.role() == theirs.role();
            let is_sure = is_twin || self.frontier.binary_search(&index).is_ok();
            let shared = variables(own).filter(|value| wanted.contains(value)).count();
            (
                (is_sure, is_twin, shared, own.role() == theirs.role(), std::cmp::Reverse(index)),
                index,
            )
        };
        let candidates =
            wanted.iter().filter_map(|value| self.takers.get(value)).flatten().copied();
        let differing = candidates.filter(|index| self.steps[*index].result != theirs.result);
        differing.map(rank).max().map(|((is_sure, ..), index)| (is_sure, index))
    }

    /// The sum that its product goes into, if the other side's step fuses that same product.
    fn unfused_sum(&self, index: usize, fused: &Made) -> Option<usize> {
        let (own, users) = (&self.steps[index], &self.users[index]);
        let multiplies = |made: &Made| {
            made.role() == Role::MultiplyAdd && keys(&made.operands[..2]) == keys(&own.operands)
        };
        let adds = |user: &usize| {
            let addends = self.steps[*user].addends().map_or(&[][..], |(addends, _)| addends);
            addends.iter().any(|addend| addend.makers.contains(&index))
                && !multiplies(&self.steps[*user])
        };
        (own.role() == Role::Product && multiplies(fused) && users.iter().all(adds))
            .then(|| users.first().copied())?
    }

    /// The step, and those that go on from it in its thread and on its line.
    fn sequence(&self, first: usize) -> Vec<usize> {
        let (mut found, place) = (vec![first], self.record.place(&self.steps[first]));
        let goes_on = |step: &usize| {
            self.steps[*step].thread == self.steps[first].thread
                && self.record.place(&self.steps[*step]) == place
        };
        for done in 0..=MOST_FOLLOWING {
            let Some(step) = found.get(done) else { break };
            found.extend(self.users[*step].iter().copied().filter(goes_on));
            found.sort_unstable();
            found.dedup();
        }
        found.truncate(1 + MOST_FOLLOWING);
        found
    }
}

/// The rules that an instruction applied.
fn rules(made: &Made) -> Vec<Rule> {
    made.instruction
        .circuit()
        .observe(&made.case)
        .1
        .events
        .iter()
        .map(|event| event.rule())
        .collect()
}

/// With the steps to show on each side.
fn cause(sides: &[Side; 2], pair: [usize; 2]) -> (Cause, [Vec<usize>; 2]) {
    let [a, b] = [0, 1].map(|side| &sides[side].steps[pair[side]]);
    let (applied, alone) = ([a, b].map(rules), pair.map(|step| vec![step]));
    let one = |rule| applied[0].contains(&rule) != applied[1].contains(&rule);
    let has_operands_alike = keys(&a.operands) == keys(&b.operands);
    let sums = [sides[0].unfused_sum(pair[0], b), sides[1].unfused_sum(pair[1], a)];
    let rounds_twice = |made: &Made| {
        made.instruction.name().starts_with("v_ma") && made.role() == Role::MultiplyAdd
    };
    let is_nan = |made: &Made| f64_of(made.result.0, made.result.1).is_nan();
    let is_special = is_nan(a)
        || is_nan(b)
        || key(a.result.0, a.result.1) == 0 && key(b.result.0, b.result.1) == 0;
    let cause = match () {
        () if a.role() == Role::Matrix || b.role() == Role::Matrix => Cause::MatrixUnit,
        () if one(Rule::Bug) => Cause::Bug,
        () if one(Rule::Flush) => Cause::Flushing,
        () if sums != [None; 2] => {
            return (
                Cause::Fusion,
                [0, 1].map(|side| alone[side].iter().copied().chain(sums[side]).collect()),
            );
        }
        () if has_operands_alike && (is_special || one(Rule::Saturation)) => Cause::SpecialValue,
        () if has_operands_alike && rounds_twice(a) != rounds_twice(b) => Cause::Fusion,
        () if applied.iter().all(|rules| rules.contains(&Rule::Approximation))
            && has_operands_alike =>
        {
            Cause::Approximation
        }
        () if has_operands_alike && a.role() == b.role() && !one(Rule::Approximation) => {
            Cause::Rounding
        }
        // A function's own steps have constants, as the terms of a sum seldom do.
        () if [a, b].iter().all(|it| it.addends().is_some() && variables(it).count() >= 2) => {
            Cause::Order
        }
        () => {
            let cause = if applied.iter().any(|rules| rules.contains(&Rule::Approximation)) {
                Cause::Approximation
            } else {
                Cause::Algorithm
            };
            return (cause, [0, 1].map(|side| sides[side].sequence(pair[side])));
        }
    };
    (cause, alone)
}

impl Parting {
    pub(super) fn between(histories: [&History; 2]) -> Self {
        let [mut first, mut second] = histories.map(|history| Side::new(&history.record));
        first.find_frontier(&second.values);
        second.find_frontier(&first.values);
        let sides = [first, second];
        let ranks = (0..MOST_TRIED).flat_map(|rank| [(0, rank), (1, rank)]);
        let pairs = ranks.filter_map(|(side, rank)| {
            let own = *sides[side].frontier.get(rank)?;
            let (is_sure, other) = sides[1 - side].counterpart(&sides[side].steps[own])?;
            Some((!is_sure, if side == 0 { [own, other] } else { [other, own] }))
        });
        let (cause, steps) = match pairs.min_by_key(|(is_unsure, _)| *is_unsure) {
            Some((_, pair)) => cause(&sides, pair),
            None => (
                Cause::Unmatched,
                sides.each_ref().map(|side| Vec::from_iter(side.frontier.first().copied())),
            ),
        };
        Self {
            element: histories[0].element.clone(),
            values: histories.map(|history| history.value.clone()),
            cause,
            steps: [0, 1].map(|side| {
                steps[side]
                    .iter()
                    .map(|step| sides[side].record.step(&sides[side].steps[*step]))
                    .collect()
            }),
            is_first: histories.iter().all(|history| history.is_whole),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Fusion => {
                "fused or not: one rounds the product before it adds, and the other does not"
            }
            Self::Approximation => "another approximate unit, or none on one side",
            Self::Flushing => "flushing: one turns a subnormal into zero",
            Self::Order => "another order of summation",
            Self::MatrixUnit => {
                "another matrix unit: each aligns, cuts and rounds its terms in its own way"
            }
            Self::Rounding => "another rounding of the same operation",
            Self::SpecialValue => "another rule for NaNs, zeros or overflow",
            Self::Bug => "a bug in one of the chips",
            Self::Algorithm => "other steps for the same work, as two math libraries take",
            Self::Unmatched => {
                "unknown: no operation on one side takes the values of one on the other"
            }
        })
    }
}
