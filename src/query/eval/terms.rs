//! What a matrix unit kept of each term.

use serde::Serialize;

use crate::{
    Rounding,
    arith::{Aligned, Event, Kind, TermName},
    text::decimal,
};

const DIGITS: usize = 14;

/// A product, a partial sum or the accumulator, as a matrix unit aligned it. Values are printed as
/// [`crate::query::Exact::value`] is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Term {
    /// Such as `c`, `a3*b3`, `k = 0..=3`, or `sum so far` for what the step before gave.
    pub name: String,
    /// Its true value.
    pub value: String,
    /// The value that took part in the sum.
    pub kept: String,
    /// The first less the second.
    pub lost: String,
    /// What was kept is a multiple of 2 to this power.
    pub grid: i32,
}

/// In the order in which they were aligned. Zeros that stayed zero are left out.
pub(super) fn terms(events: &[Event]) -> Vec<Term> {
    let mut terms = Vec::new();
    for event in events {
        let Event::Aligned(Aligned { name, value, kept, last_place }) = *event else { continue };
        let name = match name {
            TermName::C => "c".into(),
            TermName::SumSoFar => "sum so far".into(),
            TermName::Products { first, count: 1, .. } => format!("a{first}*b{first}"),
            TermName::Products { first, count, stride: 1 } => {
                format!("k = {first}..={}", first + count - 1)
            }
            TermName::Products { first, count, stride } => {
                format!("k = {first}, {}..={}", first + stride, first + (count - 1) * stride)
            }
        };
        let lost = match value.kind {
            _ if last_place < -900 || value.kind == Kind::Zero && kept.kind == Kind::Zero => {
                continue;
            }
            Kind::Infinite | Kind::Nan => "0.0".into(),
            _ => decimal(value.add(kept.negated(), Rounding::NearestEven), DIGITS),
        };
        terms.push(Term {
            name,
            value: decimal(value, DIGITS),
            kept: decimal(kept, DIGITS),
            lost,
            grid: last_place,
        });
    }
    terms
}
