//! Finds the cases with the worst errors. A quick estimate of the true value serves wherever it is
//! known to be close enough, and the precise one is worked out elsewhere.

use super::{
    bands::{Banding, Both, unmeasured},
    smooth::{RUN, Run},
};
use crate::{
    Format, Result, Type,
    arith::{Kind, Value},
    cases::row,
    exact::{Estimate, Formula, difference, to_f64},
    query::{
        report::measure::{f64_of, last_place, truth, value_of, values_of},
        search::{Batch, Domain, Subject},
    },
    simd::DefaultEnvironment,
};

/// An estimate serves if it is sure to within this part of an ulp.
pub(super) const TOLERANCE: f64 = 1.0 / (1 << 20) as f64;
/// In a complete search of more cases, only two in each batch can get the precise value.
pub(super) const MAX_PRECISE_CASES: u64 = 1 << 20;

/// In ulps, absolute and relative.
pub(super) type Errors = [f64; 3];

#[derive(Default)]
pub(super) struct Findings {
    pub measured: u64,
    pub unsettled: u64,
    pub not_finite: u64,
    pub first_not_finite: Option<Vec<u64>>,
    pub worst: [Option<(f64, Vec<u64>)>; 3],
    /// The worst error in ulps in each band, or a negative number.
    pub bands: Both<Vec<f64>>,
}

pub(super) enum Verdict {
    /// The true value is no number within the format's range.
    Outside,
    NotFinite,
    Unsettled,
    Measured(Errors),
}

pub(super) struct Meter {
    pub subject: Subject,
    pub formula: Formula,
    pub domain: Domain,
    pub banding: Option<Banding>,
    pub kind: Type,
    /// The magnitudes of the result's normal values.
    pub normal: std::ops::RangeInclusive<f64>,
}

impl Meter {
    pub fn new(subject: Subject, formula: Formula, domain: Domain) -> Self {
        let kind = subject.instruction().results()[0];
        let (least, most) = match kind.format() {
            Some(format) => (format.min_normal().bits(), format.max_finite().bits()),
            None => (1, kind.integer().limit(false)),
        };
        let banding = Banding::new(&domain.axes);
        Self {
            subject,
            formula,
            domain,
            banding,
            kind,
            normal: f64_of(kind, least)..=f64_of(kind, most),
        }
    }

    pub fn batch(&self, batch: &Batch<u64>, results: &mut Vec<Vec<u64>>) -> Result<Findings> {
        self.subject.run(batch, results)?;
        let _environment = DefaultEnvironment::enter();
        self.findings(batch, results)
    }

    #[inline(never)]
    fn findings(&self, batch: &Batch<u64>, results: &[Vec<u64>]) -> Result<Findings> {
        let mut findings = Findings { bands: unmeasured(), ..Findings::default() };
        let is_rationed = self.domain.is_complete && self.domain.cases > MAX_PRECISE_CASES;
        let (mut ration, mut worst) = (if is_rationed { 2 } else { usize::MAX }, [(-1.0, 0); 3]);
        let mut operands = vec![0.0; self.domain.axes.len()];
        let (mut cases, takes_runs) = (0..results[0].len(), self.takes_runs());
        let bands_of = |case: usize| {
            self.banding.as_ref().map(|it| it.bands_of(batch.operands[it.place][case]))
        };
        while let Some(case) = cases.next() {
            let is_run = takes_runs
                && case % RUN == 0
                && cases.len() >= RUN - 1
                && bands_of(case) == bands_of(case + RUN - 1);
            let run = || {
                self.run(
                    batch.operands[0][case..].first_chunk()?,
                    results[0][case..].first_chunk()?,
                )
            };
            if let Some(run) = is_run.then(run).flatten() {
                if let Run::Measured(errors) = run {
                    findings.measured += RUN as u64;
                    findings.note(
                        &mut worst,
                        errors.map(|(error, place)| (error, case + place)),
                        bands_of(case),
                    );
                }
                cases.start += RUN - 1;
                continue;
            }
            let result = results[0][case];
            for ((operand, axis), column) in
                operands.iter_mut().zip(&self.domain.axes).zip(&batch.operands)
            {
                *operand = f64_of(axis.kind, column[case]);
            }
            let mut verdict = self.estimated(self.formula.estimate(&operands), result);
            if matches!(verdict, Verdict::Unsettled) && ration > 0 {
                ration -= 1;
                let values =
                    values_of(self.subject.instruction().operands(), &row(&batch.operands, case));
                verdict =
                    self.formula.value(&values).map_or(verdict, |truth| self.judge(truth, result));
            }
            match verdict {
                Verdict::Outside => {}
                Verdict::Unsettled => findings.unsettled += 1,
                Verdict::NotFinite => {
                    findings.not_finite += 1;
                    findings.first_not_finite.get_or_insert_with(|| row(&batch.operands, case));
                }
                Verdict::Measured(errors) => {
                    findings.measured += 1;
                    findings.note(&mut worst, errors.map(|error| (error, case)), bands_of(case));
                }
            }
        }
        findings.worst =
            worst.map(|(error, case)| (error >= 0.0).then(|| (error, row(&batch.operands, case))));
        Ok(findings)
    }

    pub fn truth(&self, case: &[u64]) -> Option<Value> {
        truth(&self.formula, self.subject.instruction().operands(), case)
    }

    fn takes_runs(&self) -> bool {
        let in_f32 = Type::Float(Format::F32);
        self.domain.is_complete
            && self.formula.is_smooth()
            && self.kind == in_f32
            && self.subject.instruction().operands() == [in_f32]
    }

    /// The reciprocal of an ulp at this true value.
    pub fn per_ulp(&self, truth: f64) -> f64 {
        let exponent = (truth.abs().to_bits() >> 52) as i32 - 1023;
        f64::from_bits(((1023 - last_place(self.kind, exponent)).min(2047) as u64) << 52)
    }

    pub fn estimated(&self, estimate: Estimate, result: u64) -> Verdict {
        let (size, result) = (estimate.centre.abs(), f64_of(self.kind, result));
        let is_outside = match size.is_nan() {
            true => estimate.radius == 0.0,
            false => estimate.least > self.normal.end().min(f64::MAX.next_down()),
        };
        if is_outside || !size.is_finite() {
            return if is_outside { Verdict::Outside } else { Verdict::Unsettled };
        }
        let per_ulp = self.per_ulp(size);
        // An f64 holds neither the wider integers nor the error of another f64.
        let is_sure = estimate.radius * per_ulp <= TOLERANCE && self.is_narrow();
        match (result - estimate.centre).abs() {
            _ if !is_sure => Verdict::Unsettled,
            error if error.is_finite() => {
                Verdict::Measured([error * per_ulp, error, self.relative(error, size)])
            }
            _ => Verdict::NotFinite,
        }
    }

    #[inline]
    pub fn is_narrow(&self) -> bool {
        self.kind.bits() <= 32
    }

    /// Below the normal values a relative error says nothing, so there it is negative.
    fn relative(&self, error: f64, size: f64) -> f64 {
        if size >= *self.normal.start() { error / size } else { -1.0 }
    }

    fn judge(&self, truth: Value, result: u64) -> Verdict {
        let size = to_f64(truth).abs();
        if size.is_nan() || size > *self.normal.end() {
            return Verdict::Outside;
        }
        self.errors(truth, result).map_or(Verdict::NotFinite, Verdict::Measured)
    }

    pub fn errors(&self, truth: Value, result: u64) -> Option<Errors> {
        let error = difference(value_of(self.kind, result), truth)?;
        let exponent = if truth.kind == Kind::Finite { truth.exponent } else { i32::MIN };
        let scaled = |value: Value, by: i32| to_f64(value.times_power_of_two(by)).abs();
        let relative = match to_f64(truth).abs() >= *self.normal.start() {
            true => scaled(error, -exponent) / scaled(truth, -exponent),
            false => -1.0,
        };
        Some([scaled(error, -last_place(self.kind, exponent)), scaled(error, 0), relative])
    }
}

impl Findings {
    /// Each error comes with its case.
    fn note(
        &mut self,
        worst: &mut [(f64, usize); 3],
        errors: [(f64, usize); 3],
        bands: Option<Both<usize>>,
    ) {
        for (worst, error) in worst.iter_mut().zip(errors) {
            *worst = if error.0 > worst.0 { error } else { *worst };
        }
        for (worst, band) in self.bands.iter_mut().zip(bands.into_iter().flatten()) {
            worst[band] = worst[band].max(errors[0].0);
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.measured += other.measured;
        self.unsettled += other.unsettled;
        self.not_finite += other.not_finite;
        self.first_not_finite = self.first_not_finite.take().or(other.first_not_finite);
        // Of equal errors the later stays, so that a symmetric function shows a positive operand.
        for (own, other) in self.worst.iter_mut().zip(other.worst) {
            if other.as_ref().map(|(error, _)| error) >= own.as_ref().map(|(error, _)| error) {
                *own = other;
            }
        }
        for (own, other) in self.bands.iter_mut().zip(other.bands) {
            own.resize(other.len(), -1.0);
            own.iter_mut().zip(other).for_each(|(own, other)| *own = own.max(other));
        }
    }
}
