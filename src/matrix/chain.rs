//! Runs one instruction after another along K, for every element of a block of a product.

use std::ops::Range;

use super::{
    Matmul,
    factors::{Factors, WIDTH},
    fused, ordinary,
    progress::Progress,
    view::transpose,
};
use crate::{
    Cpu, Result, Simd,
    dot::{DotUnit, Factor, LANES, Number, Term, Wide},
    simd::DefaultEnvironment,
};

pub(super) struct Chain<'a> {
    pub matmul: &'a Matmul,
    pub factors: [Factors; 2],
    pub cpu: Cpu,
    pub progress: &'a Progress<'a>,
}

impl Chain<'_> {
    /// Adds all the products to `sums`, which lie row by row, by the quickest way that serves.
    pub fn run(&self, sums: &mut Vec<u64>) -> Result<()> {
        let ([a, b], _environment) = (&self.factors, DefaultEnvironment::enter());
        let is_vector = self.cpu.simd() != Simd::Scalar && a.depth > 0;
        let transposed = |sums: &[u64], width: usize| {
            let mut result = vec![0; sums.len()];
            transpose(sums, width, &mut result, sums.len() / width);
            result
        };
        // A lane is a column, or where those are few, a row. The factors commute, as no NaN is met.
        let quick = match is_vector {
            true if b.width < a.width.min(WIDTH) => self
                .in_host_floats([b, a], &transposed(sums, b.width))
                .map(|sums| transposed(&sums, a.width)),
            true => self.in_host_floats([a, b], sums),
            false => None,
        };
        match (quick, self.matmul.instruction.circuit().dot_unit().filter(|_| is_vector)) {
            (Some(results), _) => *sums = results,
            (None, Some(unit)) => self.in_wide_lanes(unit, sums)?,
            (None, None) => {
                for (row, sums) in sums.chunks_mut(b.width).enumerate() {
                    self.by_slices(row, 0, sums)?;
                }
            }
        }
        Ok(())
    }

    fn in_host_floats(&self, factors: [&Factors; 2], sums: &[u64]) -> Option<Vec<u64>> {
        let simd = self.cpu.simd();
        if self.matmul.fma.is_some_and(|fma| fused::is_the_hosts(&fma, simd)) {
            return fused::accumulate(factors, sums, simd);
        }
        let cutting = self.matmul.instruction.circuit().dot_unit()?.cutting_in_f32()?;
        ordinary::accumulate(cutting, factors, sums, simd)
    }

    /// Some neighbours in one row, by the instruction's own slice call.
    fn by_slices(&self, row: usize, column: usize, sums: &mut [u64]) -> Result<()> {
        let (Matmul { instruction, shape, .. }, [a, b]) = (self.matmul, &self.factors);
        let width = sums.len();
        // This is the slow way, and must not keep an interruption waiting.
        self.progress.advance(0)?;
        for first in (0..a.depth).step_by(shape.length) {
            let ks = first..first + shape.length;
            let blocks = ks.clone().step_by(a.block).take(shape.blocks());
            let spread: Vec<_> = (ks
                .clone()
                .map(|k| a.line(k, row))
                .chain(blocks.clone().map(|k| a.scales(k, row))))
            .map(|line| vec![line[0]; width])
            .collect();
            let (a_factors, a_scales) = spread.split_at(ks.len());
            let operands = (a_factors.iter().map(Vec::as_slice))
                .chain(ks.map(|k| &b.line(k, column)[..width]))
                .chain([&*sums])
                .chain(a_scales.iter().map(Vec::as_slice))
                .chain(blocks.map(|k| &b.scales(k, column)[..width]));
            let results = self.cpu.map_bits(instruction, &Vec::from_iter(operands))?;
            sums.copy_from_slice(&results[0]);
        }
        Ok(())
    }

    /// A lane is a column.
    fn in_wide_lanes(&self, unit: &DotUnit, sums: &mut [u64]) -> Result<()> {
        let ([a, b], length, simd) = (&self.factors, unit.shape.length, self.cpu.simd());
        let rows = self.read_rows(unit);
        let mut terms = vec![Term { value: Wide::ZERO, exponent: Wide::ZERO.leading() }; length];
        for first in (0..b.width).step_by(LANES) {
            let columns: Range<usize> = first..b.width.min(first + LANES);
            let read = |row: &[u64]| {
                let mut lanes = [0; LANES];
                lanes[..columns.len()].copy_from_slice(&row[columns.clone()]);
                unit.read_sums(&lanes, simd)
            };
            let mut wide = Vec::from_iter(sums.chunks(b.width).map(read));
            for (rows, start) in rows.chunks(a.width * length).zip((0..).step_by(length)) {
                for (term, k) in terms.iter_mut().zip(start..) {
                    *term = unit.read_lanes(1, b.line(k, first), b.scales(k, first), simd);
                }
                unit.accumulate(rows, &terms, &mut wide, simd);
            }
            for (row, (sums, wide)) in sums.chunks_mut(b.width).zip(&wide).enumerate() {
                for (column, bits) in columns.clone().zip(unit.write_sums(wide, simd)) {
                    match bits {
                        DotUnit::UNSETTLED => {
                            self.by_slices(row, column, &mut sums[column..=column])?
                        }
                        _ => sums[column] = bits,
                    }
                }
            }
        }
        Ok(())
    }

    /// Lays out factors of a as they are used: by instruction, then by row, then by k.
    fn read_rows(&self, unit: &DotUnit) -> Vec<Factor> {
        let ([a, _], length) = (&self.factors, unit.shape.length);
        let mut factors = vec![Factor::default(); a.width * a.depth];
        for k in 0..a.depth {
            let of_instruction = &mut factors[k / length * length * a.width..][..length * a.width];
            for (lines, row) in of_instruction.chunks_mut(length * LANES).zip((0..).step_by(LANES))
            {
                let term = unit.read_lanes(0, a.line(k, row), a.scales(k, row), self.cpu.simd());
                for (lane, line) in lines.chunks_mut(length).enumerate() {
                    line[k % length] = Factor::in_lane(&term, lane);
                }
            }
        }
        factors
    }
}
