//! The operands of a product, laid out for the instruction.

use crate::{DotShape, Format, dot::LANES};

/// The columns that the host's floats work on together.
pub(super) const WIDTH: usize = 2 * LANES;

/// One side: for each k, a line with a factor for each row of a, or for each column of b.
pub(super) struct Factors {
    bits: Vec<u64>,
    scales: Vec<u64>,
    pub format: Format,
    pub depth: usize,
    pub width: usize,
    pub block: usize,
}

impl Factors {
    /// Pads K with zeros, and the end with lanes that can be read but mean nothing.
    pub fn new(
        shape: DotShape,
        format: Format,
        mut bits: Vec<u64>,
        mut scales: Vec<u64>,
        [depth, width]: [usize; 2],
    ) -> Self {
        let depth = depth.next_multiple_of(shape.length);
        bits.resize(depth * width + WIDTH, 0);
        if let Some((format, block)) = shape.scales {
            scales.resize(depth / block * width + LANES, format.layout().power_of_two(0));
        }
        let block = shape.scales.map_or(1, |(_, block)| block);
        Self { bits, scales, format, depth, width, block }
    }

    pub fn line(&self, k: usize, first: usize) -> &[u64] {
        &self.bits[k * self.width + first..]
    }

    pub fn scales(&self, k: usize, first: usize) -> &[u64] {
        self.scales.get(k / self.block * self.width + first..).unwrap_or_default()
    }
}
