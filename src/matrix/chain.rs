//! Runs one instruction after another along K, for every element of a product.

use std::ops::Range;

use super::{factors::Factors, ordinary::Ordinary};
use crate::{
    Cpu, DotShape, Instruction, Result, Simd,
    bulk::in_parallel,
    dot::{DotUnit, Factor, LANES, Number, Term, Wide},
    simd::DefaultEnvironment,
};

/// The rows that share one reading of b.
const TILE_ROWS: usize = 128;
/// The columns that share one reading of a.
const TILE_COLUMNS: usize = 1024;
/// The products that are read ahead.
const TILE_DEPTH: usize = 256;

pub(super) struct Chain<'a> {
    instruction: &'a Instruction,
    shape: DotShape,
    factors: [Factors; 2],
    /// The vector paths, from the general to the quickest.
    unit: Option<&'a DotUnit>,
    ordinary: Option<Ordinary>,
    cpu: Cpu,
}

impl<'a> Chain<'a> {
    pub fn new(
        instruction: &'a Instruction,
        shape: DotShape,
        factors: [Factors; 2],
        cpu: Cpu,
    ) -> Self {
        let is_vector = cpu.simd() != Simd::Scalar && factors[0].depth > 0;
        let unit = instruction.circuit().dot_unit().filter(|_| is_vector);
        let ordinary = unit.and_then(|unit| Ordinary::new(unit, &factors, cpu));
        Self { instruction, shape, factors, unit, ordinary, cpu }
    }

    /// Adds all the products to `sums`, which lie row by row.
    pub fn run(&self, sums: &mut [u64]) -> Result<()> {
        let [rows, columns] = self.factors.each_ref().map(|side| side.width);
        let depth = 0..self.factors[0].depth;
        // Each thread gets a strip of rows, even where there are few.
        let height = rows.div_ceil(self.cpu.threads()).min(TILE_ROWS);
        let strips = sums.chunks_mut(height * columns).zip((0..rows).step_by(height));
        let outcomes = in_parallel(self.cpu.threads(), strips, |(sums, first)| {
            self.strip(first, depth.clone(), sums)
        });
        outcomes.into_iter().collect()
    }

    /// The rows in `sums`, by the quickest way that serves.
    fn strip(&self, first: usize, depth: Range<usize>, sums: &mut [u64]) -> Result<()> {
        let (columns, _environment) = (self.factors[1].width, DefaultEnvironment::enter());
        if let Some(ordinary) = &self.ordinary
            && ordinary.accumulate(first, depth.clone(), sums, self.cpu.simd())
        {
            return Ok(());
        }
        let Some(unit) = self.unit else {
            let mut rows = sums.chunks_mut(columns).zip(first..);
            return rows.try_for_each(|(sums, row)| self.by_slices(row, 0, depth.clone(), sums));
        };
        (0..columns).step_by(TILE_COLUMNS).try_for_each(|start| {
            self.tile(unit, first, start..columns.min(start + TILE_COLUMNS), depth.clone(), sums)
        })
    }

    /// Some neighbours in one row, by the instruction's own slice call.
    fn by_slices(
        &self,
        row: usize,
        column: usize,
        depth: Range<usize>,
        sums: &mut [u64],
    ) -> Result<()> {
        let ([a, b], width, cpu) = (&self.factors, sums.len(), self.cpu.with_threads(1));
        for first in depth.step_by(self.shape.length) {
            let ks = first..first + self.shape.length;
            let blocks = ks.clone().step_by(a.block).take(self.shape.blocks());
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
            let results = cpu.map_bits(self.instruction, &Vec::from_iter(operands))?;
            sums.copy_from_slice(&results[0]);
        }
        Ok(())
    }

    /// Some columns of the rows in `sums`, which begin at `first_row`. A lane is a column.
    fn tile(
        &self,
        unit: &DotUnit,
        first_row: usize,
        columns: Range<usize>,
        depth: Range<usize>,
        sums: &mut [u64],
    ) -> Result<()> {
        let ([_, b], length, simd) = (&self.factors, self.shape.length, self.cpu.simd());
        let height = sums.len() / b.width;
        let places = || {
            columns
                .clone()
                .step_by(LANES)
                .flat_map(|column| (0..height).map(move |row| (row, column)))
        };
        let width = |column: usize| LANES.min(columns.end - column);
        let read = |(row, column): (usize, usize)| {
            let mut lanes = [0; LANES];
            lanes[..width(column)]
                .copy_from_slice(&sums[row * b.width + column..][..width(column)]);
            unit.read_sums(&lanes, simd)
        };
        let mut wide: Vec<_> = places().map(read).collect();
        let (mut a, mut terms) =
            (Vec::new(), vec![Term { value: Wide::ZERO, exponent: Wide::ZERO.leading() }; length]);
        for start in depth.clone().step_by(TILE_DEPTH) {
            let ks = start..depth.end.min(start + TILE_DEPTH);
            self.read_rows(unit, first_row..first_row + height, ks.clone(), &mut a);
            for (sums, column) in wide.chunks_mut(height).zip(columns.clone().step_by(LANES)) {
                for (a, first) in a.chunks(height * length).zip(ks.clone().step_by(length)) {
                    for (term, k) in terms.iter_mut().zip(first..) {
                        *term = unit.read_lanes(1, b.line(k, column), b.scales(k, column), simd);
                    }
                    unit.accumulate(a, &terms, sums, simd);
                }
            }
        }
        for ((row, column), wide) in places().zip(&wide) {
            let old = sums[row * b.width + column..][..width(column)].chunks_mut(1);
            for ((sum, bits), column) in old.zip(unit.write_sums(wide, simd)).zip(column..) {
                match bits {
                    DotUnit::UNSETTLED => {
                        self.by_slices(first_row + row, column, depth.clone(), sum)?
                    }
                    _ => sum[0] = bits,
                }
            }
        }
        Ok(())
    }

    /// Lays out factors of a as they are used: by instruction, then by row, then by k.
    fn read_rows(
        &self,
        unit: &DotUnit,
        rows: Range<usize>,
        ks: Range<usize>,
        factors: &mut Vec<Factor>,
    ) {
        let ([a, _], length) = (&self.factors, self.shape.length);
        factors.resize(rows.len() * ks.len(), Factor::default());
        for (i, k) in ks.enumerate() {
            let of_instruction =
                &mut factors[i / length * length * rows.len()..][..length * rows.len()];
            for (lines, row) in
                of_instruction.chunks_mut(length * LANES).zip(rows.clone().step_by(LANES))
            {
                let term = unit.read_lanes(0, a.line(k, row), a.scales(k, row), self.cpu.simd());
                for (lane, line) in lines.chunks_mut(length).enumerate() {
                    line[i % length] = Factor::in_lane(&term, lane);
                }
            }
        }
    }
}
