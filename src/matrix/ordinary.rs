//! Whole products in f32 lanes, where the adder and the operands allow that.

use super::factors::{Factors, WIDTH};
use crate::{
    Format, Simd,
    dot::{
        Cutting,
        cutting::{self, is_sum_within_reach},
    },
};

type Line = cutting::Line<WIDTH, 2>;

/// `sums` with all the products added, unless a factor or a sum is out of reach.
#[inline(never)]
pub(super) fn accumulate(
    cutting: Cutting,
    [a, b]: [&Factors; 2],
    sums: &[u64],
    simd: Simd,
) -> Option<Vec<u64>> {
    let (step, by_steps) = (cutting.step, read_rows(a, cutting.step, simd)?);
    let (mut results, mut lanes) = (sums.to_vec(), vec![[0; WIDTH]; a.width]);
    let mut lines = vec![Line::ZEROS; step];
    for first in (0..b.width).step_by(WIDTH) {
        for (lanes, row) in lanes.iter_mut().zip(sums.chunks(b.width)) {
            lanes.iter_mut().zip(&row[first..]).for_each(|(lane, bits)| *lane = *bits as u32);
        }
        lanes
            .as_flattened()
            .iter()
            .fold(true, |all, x| all & is_sum_within_reach(*x))
            .then_some(())?;
        for (rows, k) in by_steps.chunks(a.width * step).zip((0..).step_by(step)) {
            read(b.format, (k..).map(|k| b.line(k, first)), &mut lines, simd)?;
            simd.run(
                #[inline(always)]
                || {
                    for (sums, row) in lanes.iter_mut().zip(rows.chunks_exact(step)) {
                        // SAFETY: the adder is of this kind, and the factors are within reach. So
                        // were the sums, and no K that fits in memory takes one to infinity.
                        *sums = unsafe { cutting.add(row, &lines, *sums) };
                    }
                },
            );
        }
        for (lanes, row) in lanes.iter().zip(results.chunks_mut(b.width)) {
            row[first..].iter_mut().zip(lanes).for_each(|(bits, lane)| *bits = (*lane).into());
        }
    }
    Some(results)
}

/// Each factor with its exponent: by step, then by row, then by k.
fn read_rows(a: &Factors, step: usize, simd: Simd) -> Option<Vec<(f32, i16)>> {
    let mut by_steps = vec![(0.0, 0); a.depth * a.width];
    // A step's factors are read as one run, so that few rows leave few lanes idle.
    let mut lines = vec![Line::ZEROS; (step * a.width).div_ceil(WIDTH)];
    for (rows, first) in by_steps.chunks_mut(step * a.width).zip((0..).step_by(step)) {
        read(a.format, a.line(first, 0).chunks(WIDTH), &mut lines, simd)?;
        for (row, factors) in rows.chunks_mut(step).enumerate() {
            for (k, factor) in factors.iter_mut().enumerate() {
                let place = k * a.width + row;
                *factor = lines[place / WIDTH].factor(place % WIDTH);
            }
        }
    }
    Some(by_steps)
}

/// Fills each line from the start of a run of bits, unless a factor is out of reach.
#[inline(always)]
fn read<'a>(
    format: Format,
    runs: impl Iterator<Item = &'a [u64]>,
    lines: &mut [Line],
    simd: Simd,
) -> Option<()> {
    let layout = *format.layout();
    simd.run(
        #[inline(always)]
        move || {
            for (line, bits) in lines.iter_mut().zip(runs) {
                let (words, is_within) = Line::packed(&layout, bits.first_chunk()?);
                *line = Line::unpacked(words);
                is_within.then_some(())?;
            }
            Some(())
        },
    )
}
