//! Counts the differences by cause, and keeps the simplest case of each.

use std::{collections::BTreeMap, ops::Range};

use super::{
    Cause,
    mismatch::{Mismatches, SAME, code, count, find, find_last},
};
use crate::{
    Cpu, Result, Type,
    bulk::Lane,
    cases::row,
    query::{
        Progress,
        search::{Axis, Batch, Domain, Subject},
    },
    sorted::sorted_by_key,
};

#[derive(Default)]
pub(super) struct Tally {
    pub causes: BTreeMap<Cause, (u64, Vec<u64>)>,
    pub farthest: Option<(u64, Vec<u64>)>,
}

pub(super) struct Comparison {
    pub subjects: [Subject; 2],
    pub domain: Domain,
    pub cpu: Cpu,
}

impl Comparison {
    pub fn tally<W: Lane>(&self, progress: &mut dyn FnMut(Progress)) -> Result<Tally> {
        let mut all = Tally::default();
        let gather = |part: Tally| {
            part.causes
                .into_iter()
                .for_each(|(cause, (count, case))| self.add(&mut all, cause, count, case));
            let rank = |(distance, case): &(u64, Vec<u64>)| {
                (*distance, std::cmp::Reverse(self.complexity(case)))
            };
            if part.farthest.as_ref().map(rank) > all.farthest.as_ref().map(rank) {
                all.farthest = part.farthest;
            }
        };
        self.domain.scan::<W, _, _>(
            self.cpu,
            &self.subjects.each_ref(),
            progress,
            |batch, mismatches| self.tally_batch(batch, mismatches),
            gather,
        )?;
        for (cause, (_, case)) in &mut all.causes {
            self.simplify(case, |trial, seen| {
                Ok(Cause::of(&self.subjects, trial, seen.mismatches[0] as u8)? == *cause)
            })?;
        }
        if let Some((distance, case)) = &mut all.farthest {
            self.simplify(case, |_, seen| Ok(seen.farthest == *distance))?;
        }
        Ok(all)
    }

    fn add(&self, tally: &mut Tally, cause: Cause, count: u64, case: Vec<u64>) {
        let (total, simplest) = tally.causes.entry(cause).or_insert_with(|| (0, case.clone()));
        *total += count;
        if self.complexity(&case) < self.complexity(simplest) {
            *simplest = case;
        }
    }

    /// Runs both sides, and fills `mismatches` unless their results are all the same.
    fn differs<W: Lane>(&self, batch: &Batch<W>, mismatches: &mut Mismatches<W>) -> Result<bool> {
        for (subject, results) in self.subjects.iter().zip(&mut mismatches.results) {
            subject.run(batch, results)?;
        }
        let [a, b] = (mismatches.results.each_ref())
            .map(|columns| columns.iter().map(|column| bytemuck::cast_slice::<W, u8>(column)));
        if a.eq(b) {
            return Ok(false);
        }
        let types = self.subjects[0].instruction().results();
        batch.cpu.simd().run(
            #[inline(always)]
            || mismatches.refresh(batch, &self.domain.axes, types),
        );
        Ok(true)
    }

    fn tally_batch<W: Lane>(
        &self,
        batch: &Batch<W>,
        mismatches: &mut Mismatches<W>,
    ) -> Result<Tally> {
        let mut tally = Tally::default();
        if !self.differs(batch, mismatches)? {
            return Ok(tally);
        }
        let &mut Mismatches { ref mismatches, ref distances, present, farthest, .. } = mismatches;
        let place = batch.cpu.simd().run(
            #[inline(always)]
            || find(distances, farthest),
        );
        tally.farthest = place
            .filter(|_| farthest != W::ZERO)
            .map(|place| (farthest.into(), row(&batch.operands, place)));
        if self.domain.is_complete {
            for mismatch in (0..16).filter(|mismatch| present >> mismatch & 1 == 1) {
                self.tally_run(&mut tally, batch, mismatches, mismatch, 0..batch.length)?;
            }
        } else {
            for (place, mismatch) in
                mismatches.iter().enumerate().filter(|(_, mismatch)| **mismatch != code(SAME))
            {
                let case = row(&batch.operands, place);
                self.add(
                    &mut tally,
                    Cause::of(&self.subjects, &case, (*mismatch).into() as u8)?,
                    1,
                    case,
                );
            }
        }
        Ok(tally)
    }

    /// Watching a case is slow. So neighbours with the same kind of mismatch are given one cause if the first and
    /// the last of them have it, and are otherwise halved.
    fn tally_run<W: Lane>(
        &self,
        tally: &mut Tally,
        batch: &Batch<W>,
        mismatches: &[W],
        mismatch: u8,
        range: Range<usize>,
    ) -> Result<()> {
        let (lanes, wanted) = (&mismatches[range.clone()], code(mismatch));
        let found = batch.cpu.simd().run(
            #[inline(always)]
            || Some(([find(lanes, wanted)?, find_last(lanes, wanted)?], count(lanes, wanted))),
        );
        let Some((ends, count)) = found else { return Ok(()) };
        let [first, last] = ends.map(|place| range.start + place);
        let cause = |place| Cause::of(&self.subjects, &row(&batch.operands, place), mismatch);
        let (early, late) = (cause(first)?, cause(last)?);
        if early != late {
            let middle = first.midpoint(last) + 1;
            self.tally_run(tally, batch, mismatches, mismatch, first..middle)?;
            return self.tally_run(tally, batch, mismatches, mismatch, middle..last + 1);
        }
        self.add(tally, early, count, row(&batch.operands, first));
        self.add(tally, late, 0, row(&batch.operands, last));
        Ok(())
    }

    fn complexity(&self, case: &[u64]) -> u32 {
        self.domain.axes.iter().zip(case).map(|(axis, bits)| complexity(axis.kind, *bits)).sum()
    }

    /// Replaces one operand after another by a simpler one, while what `stays` asks for does.
    fn simplify(
        &self,
        case: &mut [u64],
        stays: impl Fn(&[u64], &Mismatches<u64>) -> Result<bool>,
    ) -> Result<()> {
        let mut seen = Mismatches::default();
        for (place, axis) in self.domain.axes.iter().enumerate().cycle().take(2 * case.len()) {
            for bits in simpler(axis, case[place]) {
                let mut trial = case.to_vec();
                trial[place] = bits;
                let batch = Batch {
                    operands: trial.iter().map(|bits| vec![*bits]).collect(),
                    length: 1,
                    cpu: self.cpu,
                };
                // A kernel may refuse a case that the sample did not hold.
                if self.differs(&batch, &mut seen) == Ok(true) && stays(&trial, &seen)? {
                    case[place] = bits;
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Few significant bits, an exponent near zero, and no minus sign make a value simple.
fn complexity(kind: Type, bits: u64) -> u32 {
    let of_element = |(element, shift): (Type, u32)| {
        let bits = bits >> shift & element.mask();
        let Some(layout) = element.format().map(|format| format.layout()) else {
            return 2 * (128 - element.integer().value(bits).unsigned_abs().leading_zeros());
        };
        let (magnitude, shift) = (layout.magnitude_of(bits), layout.exponent_shift());
        let exponent = if magnitude == 0 { 0 } else { (magnitude >> shift) as i32 - layout.bias };
        let digits = shift.saturating_sub(magnitude.trailing_zeros());
        4 * digits
            + 2 * (32 - exponent.unsigned_abs().leading_zeros())
            + u32::from(layout.is_negative(bits))
            + u32::from(magnitude != 0)
    };
    kind.elements().map(of_element).sum()
}

/// Small whole numbers and quarters, and the value with its low bits cut; the simplest first.
fn simpler(axis: &Axis, bits: u64) -> Vec<u64> {
    let (kind, sign) = (axis.kind, axis.kind.format().map_or(0, |format| format.layout().sign));
    let numbers =
        (0..256).map(|n| n.to_string()).chain((1..16).map(|n| (f64::from(n) / 4.0).to_string()));
    let cut = (0..kind.bits())
        .flat_map(|low| [0, 1].map(|up| (bits >> low).wrapping_add(up) << low & kind.mask()));
    let mut all: Vec<_> = numbers
        .flat_map(|text| kind.parse(&text))
        .chain(cut)
        .flat_map(|bits| [bits, bits ^ sign])
        .collect();
    all.retain(|other| axis.holds(*other) && complexity(kind, *other) < complexity(kind, bits));
    all = sorted_by_key(all, |other| (complexity(kind, *other), *other));
    all.dedup();
    all
}
