//! The size of a grid, and how its blocks lie in a batch of lanes.

use std::ops::Range;

use super::{Code, MOST_LANES, Mask, Scope, WARP};

/// A batch is made no larger than keeps its registers and memory in the host's cache.
const BATCH_BYTES: usize = 1 << 18;
/// Nor so large that a small grid leaves the host's threads nothing to share.
const LEAST_BATCHES: u64 = 16;

/// It depends on the kernel and the launch alone, so results never depend on the host.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// How many blocks make a batch.
    pub side_by_side: usize,
    /// As [`Code::wave`].
    pub wave: Option<usize>,
}

impl Shape {
    pub fn new(code: &Code, grid: [u32; 3], block: [u32; 3]) -> Self {
        let mut shape = Self { grid, block, side_by_side: 1, wave: code.wave };
        let lanes = shape.block_lanes();
        let footprint = lanes * code.bytes_of_thread() + code.bytes_in(Scope::Block);
        let most = (MOST_LANES / lanes).min(BATCH_BYTES / footprint.max(1));
        shape.side_by_side = (shape.blocks() / LEAST_BATCHES).min(most as u64).max(1) as usize;
        shape
    }

    pub fn blocks(&self) -> u64 {
        self.grid.iter().map(|size| u64::from(*size)).product()
    }

    pub fn batches(&self) -> u64 {
        self.blocks().div_ceil(self.side_by_side as u64)
    }

    pub fn threads(&self) -> usize {
        self.block.iter().map(|size| *size as usize).product()
    }

    /// A block takes whole warps, or waves.
    pub fn block_lanes(&self) -> usize {
        self.threads().next_multiple_of(self.wave.unwrap_or(WARP))
    }

    pub fn lanes(&self) -> usize {
        self.side_by_side * self.block_lanes()
    }

    /// The warps of the block that has this place in its batch.
    pub fn warps_of(&self, place: usize) -> Range<usize> {
        let warps = self.block_lanes() / WARP;
        place * warps..(place + 1) * warps
    }

    /// The lanes that run.
    pub fn occupied(&self, batch: u64) -> Mask {
        let blocks =
            (self.blocks() - batch * self.side_by_side as u64).min(self.side_by_side as u64);
        let mut mask = Mask::default();
        for warps in (0..blocks as usize).map(|place| self.warps_of(place)) {
            mask.0[warps.clone()].fill(u32::MAX);
            if self.wave.is_none() {
                mask.0[warps.end - 1] >>= self.block_lanes() - self.threads();
            }
        }
        mask
    }

    /// The index of a lane's block in the grid, and of its thread in the block.
    pub fn indices(&self, batch: u64, lane: usize) -> [[u32; 3]; 2] {
        let split = |rank: u64, size: [u32; 3]| {
            let [width, height, _] = size.map(u64::from);
            [rank % width, rank / width % height, rank / width / height].map(|index| index as u32)
        };
        let block = batch * self.side_by_side as u64 + (lane / self.block_lanes()) as u64;
        [split(block, self.grid), split((lane % self.block_lanes()) as u64, self.block)]
    }
}

impl Code {
    /// Its registers, and its own memory.
    pub fn bytes_of_thread(&self) -> usize {
        self.registers.iter().map(|register| register.bytes).sum::<usize>()
            + self.bytes_in(Scope::Thread)
    }

    fn bytes_in(&self, scope: Scope) -> usize {
        self.regions.iter().filter(|region| region.scope == scope).map(|region| region.size).sum()
    }
}
