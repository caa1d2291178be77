//! Whole products in f32 lanes, where the adder and the operands allow that.

use std::ops::Range;

use super::factors::Factors;
use crate::{
    Cpu, Simd,
    bulk::in_parallel,
    dot::{
        Cutting, DotUnit, LANES,
        cutting::{Line, REACH, is_sum_within_reach, is_within},
    },
    simd::DefaultEnvironment,
};

/// The columns that go through the adder together.
const WIDTH: usize = 2 * LANES;

pub(super) struct Ordinary {
    cutting: Cutting,
    /// By step, then by row, then by k.
    a: Vec<(f32, i16)>,
    /// By group of columns, then by k.
    b: Vec<Line<WIDTH, 2>>,
    /// The rows, K and the columns.
    size: [usize; 3],
}

impl Ordinary {
    /// Nothing, if the adder is of another kind or any factor is out of reach.
    pub fn new(unit: &DotUnit, [a, b]: &[Factors; 2], cpu: Cpu) -> Option<Self> {
        let cutting @ Cutting { step, .. } = unit.cutting_in_f32()?;
        let size @ [rows, depth, columns] = [a.width, a.depth, b.width];
        let (mut by_rows, mut lines) = (Vec::new(), Vec::new());
        let mut read_a = || {
            let _environment = DefaultEnvironment::enter();
            by_rows = vec![(0.0, 0); rows * depth];
            read(unit, 0, a, cpu.simd(), |k, row, factor| {
                by_rows[(k / step * rows + row) * step + k % step] = factor
            })
        };
        let mut read_b = || {
            let _environment = DefaultEnvironment::enter();
            lines = vec![Line::ZEROS; columns.div_ceil(WIDTH) * depth];
            read(unit, 1, b, cpu.simd(), |k, column, factor| {
                let Line { values, exponents } = &mut lines[column / WIDTH * depth + k];
                (values[column % WIDTH], exponents[column / LANES % 2].0[column % LANES]) = factor;
            })
        };
        let sides: [&mut (dyn FnMut() -> bool + Send); 2] = [&mut read_a, &mut read_b];
        let reach = in_parallel(cpu.threads(), sides.into_iter(), |read| read());
        (reach == [true; 2]).then_some(Self { cutting, a: by_rows, b: lines, size })
    }

    /// Adds these products to the rows in `sums`, and says so, unless a sum is out of reach.
    #[inline(never)]
    pub fn accumulate(
        &self,
        first_row: usize,
        ks: Range<usize>,
        sums: &mut [u64],
        simd: Simd,
    ) -> bool {
        let ([rows, depth, columns], cutting, step) = (self.size, self.cutting, self.cutting.step);
        if !sums.iter().all(|bits| is_sum_within_reach(*bits as u32)) {
            return false;
        }
        let mut lanes = vec![[0; WIDTH]; sums.len() / columns];
        for (lines, first) in self.b.chunks(depth).zip((0..columns).step_by(WIDTH)) {
            for (lanes, row) in lanes.iter_mut().zip(sums.chunks(columns)) {
                lanes.iter_mut().zip(&row[first..]).for_each(|(lane, bits)| *lane = *bits as u32);
            }
            for k in ks.clone().step_by(step) {
                let (a, b) = (&self.a[k * rows + first_row * step..], &lines[k..k + step]);
                simd.run(
                    #[inline(always)]
                    || {
                        for (sums, a) in lanes.iter_mut().zip(a.chunks_exact(step)) {
                            // SAFETY: `new` checked the factors and the count. Sums begin within
                            // reach, and no K that fits in memory takes one to infinity.
                            *sums = unsafe { cutting.add(a, b, *sums) };
                        }
                    },
                );
            }
            for (lanes, row) in lanes.iter().zip(sums.chunks_mut(columns)) {
                row[first..].iter_mut().zip(lanes).for_each(|(bits, lane)| *bits = (*lane).into());
            }
        }
        true
    }
}

/// Gives `put` each factor with its k and its row or column, and says whether all are within reach.
#[inline(never)]
fn read(
    unit: &DotUnit,
    side: usize,
    factors: &Factors,
    simd: Simd,
    mut put: impl FnMut(usize, usize, (f32, i16)),
) -> bool {
    let mut reaches = true;
    for first in (0..factors.width).step_by(LANES) {
        for k in 0..factors.depth {
            let term = unit.read_lanes(side, factors.line(k, first), &[], simd);
            for lane in 0..LANES.min(factors.width - first) {
                reaches &= is_within(term.value.0[lane], REACH);
                put(k, first + lane, (term.value.0[lane] as f32, term.exponent.0[lane]));
            }
        }
    }
    reaches
}
