//! Measures a run of neighbouring f32 operands at once. Over so short a stretch a smooth function is a
//! parabola, so three estimates serve for all, and a fourth shows whether they do.

use super::scan::{Meter, TOLERANCE, Verdict};
use crate::query::report::measure::f64_of;

pub(super) const RUN: usize = 128;
/// The places of the three points, and then of the check.
const PLACES: [usize; 4] = [0, RUN / 2, RUN - 1, RUN / 5];

pub(super) enum Run {
    /// No true value is a number within the format's range.
    Outside,
    /// Each kind of error at its worst, with its first place.
    Measured([(f64, usize); 3]),
}

impl Meter {
    /// Nothing, if the cases have to be taken one by one.
    pub(super) fn run(&self, operands: &[u64; RUN], results: &[u64; RUN]) -> Option<Run> {
        let (first, last) = (operands[0], operands[RUN - 1]);
        if first.abs_diff(last) != RUN as u64 - 1 || first >> 23 != last >> 23 {
            return None;
        }
        let estimates =
            PLACES.map(|place| self.formula.estimate(&[f64_of(self.kind, operands[place])]));
        let verdicts =
            [0, 1, 2, 3].map(|point| self.estimated(estimates[point], results[PLACES[point]]));
        if verdicts.iter().all(|verdict| matches!(verdict, Verdict::Outside)) {
            return Some(Run::Outside);
        }
        let ([a, b, c, check], [_, middle, end, place]) =
            (estimates.map(|it| it.centre), PLACES.map(|it| it as f64));
        let slope = (b - a) / middle;
        let bend = ((c - b) / (end - middle) - slope) / end;
        let (truth, per_ulp) =
            (|place: f64| a + place * (slope + (place - middle) * bend), self.per_ulp(a));
        let is_alike = |x: f64| {
            self.per_ulp(x) == per_ulp
                && self.normal.contains(&x.abs()) == self.normal.contains(&a.abs())
        };
        let is_parabola = (truth(place) - check).abs() * per_ulp <= TOLERANCE / 4.0;
        if !is_parabola
            || ![b, c].into_iter().all(is_alike)
            || !verdicts.iter().all(|it| matches!(it, Verdict::Measured(_)))
        {
            return None;
        }
        let (mut errors, mut relative) = ([0.0; RUN], [0.0; RUN]);
        for (place, result) in results.iter().enumerate() {
            let truth = truth(f64::from(place as i32));
            errors[place] = (f64::from(f32::from_bits(*result as u32)) - truth).abs();
            relative[place] = errors[place] / truth.abs();
        }
        let (absolute, place) = worst(&errors);
        let relative = if self.normal.contains(&a.abs()) { worst(&relative) } else { (-1.0, 0) };
        absolute.is_finite().then_some(Run::Measured([
            (absolute * per_ulp, place),
            (absolute, place),
            relative,
        ]))
    }
}

/// By their bits, so that a NaN is the worst of all.
fn worst(errors: &[f64; RUN]) -> (f64, usize) {
    let most = errors.iter().fold(0, |most, error| most.max(error.to_bits()));
    (f64::from_bits(most), errors.iter().position(|error| error.to_bits() == most).unwrap_or(0))
}
