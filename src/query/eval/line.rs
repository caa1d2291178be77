//! Where the chips' results lie, among the values of their type.

use std::{cmp::Reverse, collections::BTreeSet};

use serde::Serialize;

use crate::{
    Chip, Type,
    arith::Kind,
    exact::{difference, to_f64},
    query::{
        Answer, EvalReport, Shown,
        formats::inspect::{at_rank, rank},
        report::measure::{last_place, value_of},
    },
    sorted::sorted_by_key,
    text::Literal,
};

/// Up to so many steps between two ticks, every value gets a tick.
const MAX_STEPS_FILLED: i128 = 3;

/// The first results of an [`EvalReport`], laid out for drawing.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct NumberLine {
    /// The results, the true value's neighbours and a value beyond each end, lowest first.
    pub ticks: Vec<Tick>,
    /// Where the true value lies: 1.25 is a quarter of the way from the second tick to the third.
    pub exact: Option<f64>,
    /// For each answer, its steps above the first, in decimal. A NaN or a packed value has none.
    pub distances: Vec<Option<String>>,
}

/// One value on a [`NumberLine`]. The two zeros have one each, if chips gave both.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tick {
    /// Its bits and value.
    #[serde(flatten)]
    pub number: Shown,
    /// The chips that gave it.
    pub chips: Vec<Chip>,
    /// If values are left out before it, the steps from the tick before, in decimal.
    pub leap: Option<String>,
}

/// In order of value, with -0 before +0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Point {
    rank: i128,
    bits: Reverse<u64>,
}

impl EvalReport {
    /// The results and the true value on one line.
    pub fn number_line(&self) -> NumberLine {
        let Some(Answer { kind, exact, .. }) = self.answers.first() else {
            return NumberLine::default();
        };
        let point = |shown: &Shown| {
            let bits = kind.parse(&shown.bits).ok().filter(|_| kind.elements().count() == 1)?;
            Some(Point { rank: rank(*kind, bits)?, bits: Reverse(bits) })
        };
        let results = Vec::from_iter(self.answers.iter().map(|answer| point(&answer.result)));
        let neighbours = exact.iter().flat_map(|exact| exact.below.iter().chain(&exact.above));
        let given = results.iter().flatten().copied();
        let points = surrounded(*kind, given, neighbours.filter_map(point));
        let tick = |(index, &own): (usize, &Point)| {
            let givers =
                self.answers.iter().zip(&results).filter(|(_, point)| **point == Some(own));
            let steps = own.rank - points[index.saturating_sub(1)].rank;
            Tick {
                number: Shown::new(*kind, own.bits.0),
                chips: givers.map(|(answer, _)| answer.chip).collect(),
                leap: (steps > 1).then(|| steps.to_string()),
            }
        };
        let distance = |own: &Option<Point>| Some(((*own)?.rank - results[0]?.rank).to_string());
        NumberLine {
            ticks: points.iter().enumerate().map(tick).collect(),
            exact: exact.as_ref().and_then(|exact| position(*kind, &points, &exact.value)),
            distances: results.iter().map(distance).collect(),
        }
    }
}

/// The results and the true value's neighbours, the values in short gaps between them, and one
/// beyond each end.
fn surrounded(
    kind: Type,
    results: impl Iterator<Item = Point>,
    neighbours: impl Iterator<Item = Point>,
) -> Vec<Point> {
    let mut points = BTreeSet::new();
    points.extend(results);
    let ranks = Vec::from_iter(points.iter().copied().chain(neighbours).map(|point| point.rank));
    let marked = sorted_by_key(ranks, Clone::clone);
    let short_gaps = marked.windows(2).filter(|pair| pair[1] - pair[0] <= MAX_STEPS_FILLED);
    let ends = [marked.first().map(|first| first - 1), marked.last().map(|last| last + 1)];
    let between = short_gaps.flat_map(|pair| pair[0]..pair[1]);
    for rank in between.chain(marked.iter().copied()).chain(ends.into_iter().flatten()) {
        if points.iter().all(|point| point.rank != rank) {
            points.extend(at_rank(kind, rank).map(|bits| Point { rank, bits: Reverse(bits) }));
        }
    }
    points.into_iter().collect()
}

/// The true value is printed with more digits than a drawing needs. Beyond the last finite tick, it
/// is put half a step out.
fn position(kind: Type, points: &[Point], printed: &str) -> Option<f64> {
    let Literal::Value(truth) = Literal::parse(printed.trim_start_matches('~')).ok()? else {
        return None;
    };
    if points.is_empty() || !matches!(truth.kind, Kind::Finite | Kind::Zero) {
        return None;
    }
    // Counted in ulps, or a distance between the smallest f64 values would vanish.
    let ulp = last_place(kind, truth.exponent);
    let above = |point: &Point| {
        let value = value_of(kind, point.bits.0);
        let infinite = if value.negative { f64::INFINITY } else { f64::NEG_INFINITY };
        difference(truth, value).map_or(infinite, |offset| to_f64(offset.times_power_of_two(-ulp)))
    };
    let offsets = Vec::from_iter(points.iter().map(above));
    let Some(index) = offsets.iter().rposition(|offset| *offset >= 0.0) else { return Some(-0.5) };
    let part = match (offsets[index], offsets.get(index + 1)) {
        (0.0, _) => 0.0,
        (past, Some(short)) if (past - short).is_finite() => past / (past - short),
        _ => 0.5,
    };
    Some(index as f64 + part)
}
