//! Goes through many cases, a batch at a time.

mod axis;
mod sample;
mod span;

pub(super) use axis::Axis;

use crate::{
    Cpu, Instruction, Result,
    bulk::{Lane, in_parallel},
    isa::{Column, ColumnMut},
    program::Program,
};

/// How far a long run has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The steps that are done.
    pub done: usize,
    /// All the steps.
    pub total: usize,
    /// What is being worked on.
    pub current: &'a str,
}

/// Which cases to try.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Search {
    /// For any operand, `name=value`, `name=low..high` without `high`, or `name=low..=high` with
    /// it. The name may be left out, and so may either end. Other operands take every pattern.
    pub ranges: Vec<String>,
    /// Where there are more cases than this, try this many. By default every case is tried if there
    /// are at most 2^32, and otherwise 2^20 are.
    pub samples: Option<u64>,
    /// Chooses the sample.
    pub seed: u64,
}

/// The default: up to so many cases all are tried, and beyond that, a sample of so many.
pub(super) struct Effort {
    pub complete: u64,
    pub sampled: u64,
}

pub(super) const USUAL_EFFORT: Effort = Effort { complete: 1 << 32, sampled: 1 << 20 };
const MAX_SAMPLES: u64 = 1 << 40;

pub(super) struct Domain {
    pub axes: Vec<Axis>,
    pub cases: u64,
    pub is_complete: bool,
    seed: u64,
    /// For each axis, its special values, without and with the thresholds of other types.
    corners: Vec<[Vec<u64>; 2]>,
}

impl Domain {
    pub fn new(program: &Program, search: &Search, effort: Effort) -> Result<Self> {
        let axes = Axis::each(program, &search.ranges)?;
        let all = axes.iter().map(Axis::count).fold(1, u128::saturating_mul);
        let samples = search.samples.map(|samples| samples.clamp(1, MAX_SAMPLES));
        let is_complete = all <= samples.unwrap_or(effort.complete).into();
        let cases = if is_complete { all as u64 } else { samples.unwrap_or(effort.sampled) };
        Ok(Self { corners: Self::corners(&axes), axes, cases, is_complete, seed: search.seed })
    }

    fn batch_length(&self) -> u64 {
        if self.is_complete { 1 << 15 } else { 1 << 12 }
    }

    /// Gives `gather` what `work` makes of each batch, in order, so that threads change nothing.
    /// A sample is aimed at the places where the results of `targets` change.
    ///
    /// `work` keeps its buffers in `S` over a stretch of batches: fresh pages would cost more than
    /// the arithmetic.
    pub fn scan<W: Lane, S: Default, R: Send>(
        &self,
        cpu: Cpu,
        targets: &[&Subject],
        progress: &mut dyn FnMut(Progress),
        work: impl Fn(&Batch<W>, &mut S) -> Result<R> + Sync,
        mut gather: impl FnMut(R),
    ) -> Result<()> {
        let batches = self.cases.div_ceil(self.batch_length()) as usize;
        let is_slow = !self.is_complete
            || targets.iter().any(|target| {
                target.instruction().interpreter().is_some()
                    && target.instruction().dot_shape().is_none()
            });
        let stretch = if is_slow { 1 } else { 128 };
        let run = |index: usize| -> Result<Vec<R>> {
            let mut batch = Batch { operands: Vec::new(), length: 0, cpu: cpu.with_threads(1) };
            let mut buffers = S::default();
            let one = |index: usize| {
                self.fill(&mut batch, index, targets[index % targets.len()])?;
                work(&batch, &mut buffers)
            };
            (index * stretch..batches.min((index + 1) * stretch)).map(one).collect()
        };
        let (total, round) = (batches.div_ceil(stretch), 4 * cpu.threads());
        for done in (0..total).step_by(round) {
            progress(Progress { done, total, current: targets[0].instruction().name() });
            for outcomes in in_parallel(cpu.threads(), done..total.min(done + round), run) {
                outcomes?.into_iter().for_each(&mut gather);
            }
        }
        Ok(())
    }

    /// In a complete search, the last operand changes fastest.
    fn fill<W: Lane>(&self, batch: &mut Batch<W>, index: usize, target: &Subject) -> Result<()> {
        let (first, mut period) = (index as u64 * self.batch_length(), self.cases);
        batch.length = self.batch_length().min(self.cases - first) as usize;
        if !self.is_complete {
            batch.operands = self.sample(index, batch.length, target, batch.cpu)?;
            return Ok(());
        }
        reshape(&mut batch.operands, self.axes.len(), batch.length);
        for (axis, column) in self.axes.iter().zip(&mut batch.operands) {
            period /= axis.count() as u64;
            axis.fill(column, first, period, batch.cpu.simd());
        }
        Ok(())
    }
}

fn reshape<W: Lane>(columns: &mut Vec<Vec<W>>, count: usize, length: usize) {
    columns.resize(count, Vec::new());
    columns.iter_mut().for_each(|column| column.resize(length, W::ZERO));
}

/// A column for each operand.
pub(super) struct Batch<W> {
    pub operands: Vec<Vec<W>>,
    pub length: usize,
    pub cpu: Cpu,
}

/// A program, and the axis that feeds each of its operands.
pub(super) struct Subject {
    pub program: Program,
    pub order: Vec<usize>,
}

impl Subject {
    pub fn new(program: Program) -> Self {
        Self { order: (0..program.operand_names().len()).collect(), program }
    }

    pub fn instruction(&self) -> &Instruction {
        self.program.instruction()
    }

    pub fn arrange(&self, case: &[u64]) -> Vec<u64> {
        self.order.iter().map(|axis| case[*axis]).collect()
    }

    /// Fills a column for each result.
    pub fn run<W: Lane>(&self, batch: &Batch<W>, results: &mut Vec<Vec<W>>) -> Result<()> {
        let operands: Vec<_> =
            self.order.iter().map(|axis| Column::of(&batch.operands[*axis])).collect();
        reshape(results, self.instruction().results().len(), batch.length);
        let mut columns: Vec<_> = results.iter_mut().map(|column| ColumnMut::of(column)).collect();
        batch.cpu.run(self.instruction(), &operands, &mut columns, false).map(drop)
    }
}
