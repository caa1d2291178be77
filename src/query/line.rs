//! Where the chips' results lie, among the values of their type.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    Answer, EvalReport, Shown,
    inspect::{at_rank, rank},
    measure::{last_place, value_of},
};
use crate::{
    Chip, Type,
    arith::Kind,
    exact::{difference, to_f64},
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

/// One value on a [`NumberLine`]. Both zeros share one.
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

impl EvalReport {
    /// The results and the true value on one line.
    pub fn number_line(&self) -> NumberLine {
        let Some(Answer { kind, exact, .. }) = self.answers.first() else {
            return NumberLine::default();
        };
        let rank_of = |shown: &Shown| match kind {
            Type::Packed { .. } => None,
            _ => rank(*kind, kind.parse(&shown.bits).ok()?),
        };
        let results = Vec::from_iter(self.answers.iter().map(|answer| rank_of(&answer.result)));
        let neighbours = exact.iter().flat_map(|exact| exact.below.iter().chain(&exact.above));
        let marked = results.iter().copied().chain(neighbours.map(rank_of)).flatten().collect();
        let values = surrounded(*kind, marked);
        let tick = |(index, &(own, bits)): (usize, &(i128, u64))| {
            let givers = self.answers.iter().zip(&results).filter(|(_, rank)| **rank == Some(own));
            let steps = own - values[index.saturating_sub(1)].0;
            Tick {
                number: Shown::new(*kind, bits),
                chips: givers.map(|(answer, _)| answer.chip).collect(),
                leap: (steps > 1).then(|| steps.to_string()),
            }
        };
        let distance = |own: &Option<i128>| Some(((*own)? - results[0]?).to_string());
        NumberLine {
            ticks: values.iter().enumerate().map(tick).collect(),
            exact: exact.as_ref().and_then(|exact| position(*kind, &values, &exact.value)),
            distances: results.iter().map(distance).collect(),
        }
    }
}

/// The ranks and bits of the marked values, of those in short gaps, and of one beyond each end.
fn surrounded(kind: Type, mut ranks: BTreeSet<i128>) -> Vec<(i128, u64)> {
    let marked = Vec::from_iter(ranks.iter().copied());
    let short_gaps = marked.windows(2).filter(|pair| pair[1] - pair[0] <= MAX_STEPS_FILLED);
    ranks.extend(short_gaps.flat_map(|pair| pair[0]..pair[1]));
    ranks.extend(marked.first().map(|first| first - 1));
    ranks.extend(marked.last().map(|last| last + 1));
    ranks.into_iter().filter_map(|own| Some((own, at_rank(kind, own)?))).collect()
}

/// The true value is printed with more digits than a drawing needs. Beyond the last finite tick, it
/// is put half a step out.
fn position(kind: Type, values: &[(i128, u64)], printed: &str) -> Option<f64> {
    let Literal::Value(truth) = Literal::parse(printed.trim_start_matches('~')).ok()? else {
        return None;
    };
    if values.is_empty() || !matches!(truth.kind, Kind::Finite | Kind::Zero) {
        return None;
    }
    // Counted in ulps, or a distance between the smallest f64 values would vanish.
    let ulp = last_place(kind, truth.exponent);
    let above = |&(_, bits): &(i128, u64)| {
        let value = value_of(kind, bits);
        let infinite = if value.negative { f64::INFINITY } else { f64::NEG_INFINITY };
        difference(truth, value).map_or(infinite, |offset| to_f64(offset.times_power_of_two(-ulp)))
    };
    let offsets = Vec::from_iter(values.iter().map(above));
    let Some(index) = offsets.iter().rposition(|offset| *offset >= 0.0) else { return Some(-0.5) };
    let part = match (offsets[index], offsets.get(index + 1)) {
        (0.0, _) => 0.0,
        (past, Some(short)) if (past - short).is_finite() => past / (past - short),
        _ => 0.5,
    };
    Some(index as f64 + part)
}
