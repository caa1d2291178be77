//! The size of a launch, and its limits.

use super::Kernel;
use crate::{
    Error, ErrorKind, Result,
    machine::{Code, Hidden, MAX_SHARED_BYTES, MOST_LANES, Space},
};

/// CUDA's limits along x, y and z, which HIP shares.
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];

/// How a kernel is launched.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// The blocks along x, y and z.
    pub grid: [u32; 3],
    /// The threads of a block along x, y and z.
    pub block: [u32; 3],
    /// The bytes of dynamic shared memory.
    pub shared: usize,
    /// Chooses the order of the blocks, and of the threads at an atomic. Zero is ascending order.
    pub seed: u64,
    /// A loop is taken for endless once a block, with those that run beside it, has taken so many
    /// steps. An instruction counts one for each warp and eight more; memory and matrix instructions,
    /// several times that.
    pub max_steps: u64,
    /// Whether to find where NaNs, infinities and flushes are born. That is slow, and takes one thread.
    pub traces_births: bool,
}

impl Launch {
    /// With no dynamic shared memory, in ascending order, and with a limit that an endless loop meets in seconds.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, shared: 0, seed: 0, max_steps: 100_000_000, traces_births: false }
    }

    /// Refuses what a driver would, and gives the code its shared memory.
    pub(super) fn fit(&self, kernel: &Kernel, code: &mut Code) -> Result<()> {
        let refusal = |message: String| Err(Error::new(ErrorKind::BadOperands, message));
        for (what, sizes, limits) in
            [("grid", self.grid, MAX_GRID), ("block", self.block, MAX_BLOCK)]
        {
            if let Some(((size, limit), axis)) = sizes
                .iter()
                .zip(limits)
                .zip('x'..)
                .find(|((size, limit), _)| !(1..=*limit).contains(size))
            {
                return refusal(format!(
                    "the {what}'s size along {axis} must be from 1 to {limit}, not {size}"
                ));
            }
        }
        let (linked, threads) =
            (&kernel.linked, self.block.iter().map(|size| u64::from(*size)).product::<u64>());
        let most = linked.most_threads.unwrap_or(u64::MAX).min(MOST_LANES as u64);
        if threads > most {
            return refusal(format!(
                "a block of this kernel has at most {most} threads, not {threads}"
            ));
        }
        if let Some([x, y, z]) = linked.required_block.filter(|required| *required != self.block) {
            return refusal(format!(
                "this kernel needs a block of {x},{y},{z}, as its {} says",
                if code.wave.is_some() { "metadata" } else { "`.reqntid`" }
            ));
        }
        if code.wave.is_some()
            && u64::from(self.grid[0]) * u64::from(self.block[0]) > u32::MAX.into()
        {
            return refusal("on AMD's chips, a grid has fewer than 2^32 threads along x".into());
        }
        let shared = linked.static_shared.saturating_add(self.shared);
        if shared > MAX_SHARED_BYTES {
            return refusal(format!(
                "a block has at most {MAX_SHARED_BYTES} bytes of shared memory, not {shared}"
            ));
        }
        let region = &mut code.regions[Space::Shared as usize];
        region.size = shared;
        if linked.uses_dynamic_shared {
            region.name =
                format!("shared memory ({} bytes of it dynamic, as the launch says)", self.shared);
        }
        Ok(())
    }

    pub(super) fn number(&self, hidden: Hidden, static_shared: usize, code: &Code) -> u64 {
        let (threads, shared) = (
            |axis: usize| u64::from(self.grid[axis]) * u64::from(self.block[axis]),
            code.regions[Space::Shared as usize].size,
        );
        match hidden {
            Hidden::Constant(bits) => bits,
            Hidden::Blocks(axis) => self.grid[axis].into(),
            Hidden::BlockSize(axis) => self.block[axis].into(),
            Hidden::Threads(axis) => threads(axis),
            Hidden::Axes => {
                (0..3).rfind(|axis| threads(*axis) > 1).map_or(1, |axis| axis as u64 + 1)
            }
            Hidden::DynamicShared => (shared - static_shared) as u64,
            Hidden::SharedSize => shared as u64,
        }
    }
}
