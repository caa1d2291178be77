//! The cases that are tried where there are too many to try all: special values, random ones, and
//! those on either side of a place where a result changes, which is where ties and thresholds are.

use super::{Axis, Batch, Domain, Subject, span::Span};
use crate::{
    Cpu, Result,
    bulk::Lane,
    cases::{Random, corners, pattern},
    simd::DefaultEnvironment,
};

/// How far from the last case before a change the aimed cases lie.
const OFFSETS: [i64; 4] = [-1, 0, 1, 2];

impl Axis {
    /// Within a span, half of the random values are spread evenly by value, and half by pattern.
    fn draw(
        &self,
        span: Option<Span>,
        corners: &[u64],
        corner_odds: u64,
        random: &mut Random,
    ) -> u64 {
        let bits = match (random.next().is_multiple_of(corner_odds), span) {
            (true, _) => *random.pick(corners),
            (false, Some(span)) if random.next().is_multiple_of(2) => {
                self.bits(span.key_at(random.next() as f64 / u64::MAX as f64))
            }
            (false, _) => pattern(self.kind, random),
        };
        if self.holds(bits) {
            bits
        } else {
            self.bits(self.first + (u128::from(random.next()) % self.count()) as u64)
        }
    }
}

impl Domain {
    /// Half of the cases are aimed. Of the rest, half are made of special values alone.
    pub(super) fn sample<W: Lane>(
        &self,
        index: usize,
        length: usize,
        target: &Subject,
        cpu: Cpu,
    ) -> Result<Vec<Vec<W>>> {
        let mut random = Random::new(self.seed, &index.to_string());
        let aimed = length / 2 / OFFSETS.len();
        let plain = length - aimed * OFFSETS.len();
        let mut draw = |length, corner_odds| -> Vec<Vec<u64>> {
            let _environment = DefaultEnvironment::enter();
            let column = |(axis, corners): (&Axis, &[Vec<u64>; 2])| {
                let span = axis.span();
                (0..length)
                    .map(|i| axis.draw(span, &corners[i % 2], corner_odds, &mut random))
                    .collect()
            };
            self.axes.iter().zip(&self.corners).map(column).collect()
        };
        let (special, mixed) = (draw(plain / 2, 1), draw(plain - plain / 2, 8));
        let edges = self.edges(draw(aimed, 8), &draw(aimed, 8), target, cpu)?;
        let column = |axis: usize| {
            [&special, &mixed, &edges]
                .into_iter()
                .flat_map(|part| &part[axis])
                .map(|bits| W::cut(*bits))
                .collect()
        };
        Ok((0..self.axes.len()).map(column).collect())
    }

    pub(super) fn corners(axes: &[Axis]) -> Vec<[Vec<u64>; 2]> {
        axes.iter()
            .map(|axis| [false, true].map(|thresholds| corners(axis.kind, thresholds)))
            .collect()
    }

    /// Moves one operand of each case toward its value in `others`, by halving, until the result is
    /// about to change.
    fn edges(
        &self,
        cases: Vec<Vec<u64>>,
        others: &[Vec<u64>],
        target: &Subject,
        cpu: Cpu,
    ) -> Result<Vec<Vec<u64>>> {
        let free: Vec<_> =
            (0..self.axes.len()).filter(|axis| self.axes[*axis].count() > 1).collect();
        let mut batch = Batch { length: cases[0].len(), operands: cases, cpu };
        let moving = |case: usize| free[case % free.len()];
        let key =
            |columns: &[Vec<u64>], case| self.axes[moving(case)].key(columns[moving(case)][case]);
        let mut ends: Vec<_> =
            (0..batch.length).map(|case| (key(&batch.operands, case), key(others, case))).collect();
        let (mut original, mut results) = (Vec::new(), Vec::new());
        target.run(&batch, &mut original)?;
        while ends.iter().any(|(near, far)| near.abs_diff(*far) > 1) {
            for (case, (near, far)) in ends.iter().enumerate() {
                batch.operands[moving(case)][case] =
                    self.axes[moving(case)].bits(near.midpoint(*far));
            }
            target.run(&batch, &mut results)?;
            for (case, (near, far)) in ends.iter_mut().enumerate() {
                let middle = near.midpoint(*far);
                *if results[0][case] == original[0][case] { near } else { far } = middle;
            }
        }
        let around = |(place, axis): (usize, &Axis)| {
            let cases = ends.iter().enumerate().flat_map(|(case, (near, far))| {
                OFFSETS.map(|offset| (case, near.min(far).saturating_add_signed(offset)))
            });
            let bits = |(case, key): (usize, u64)| {
                if moving(case) == place {
                    axis.bits(key.clamp(axis.first, axis.last))
                } else {
                    batch.operands[place][case]
                }
            };
            cases.map(bits).collect()
        };
        Ok(self.axes.iter().enumerate().map(around).collect())
    }
}
