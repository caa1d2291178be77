//! Scratch memory for lanes.

use std::cell::Cell;

use crate::{format::Bits, simd::CACHE_LINE};

thread_local! {
    /// What the thread's last [`Scratch`] held. Clearing new memory would be most of a short call.
    static KEPT: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
}

/// Memory that begins on a cache line, and holds anything.
pub(super) struct Scratch(Vec<u64>);

impl Scratch {
    pub fn new() -> Self {
        Self(KEPT.try_with(Cell::take).unwrap_or_default())
    }

    pub fn lanes<W: Bits>(&mut self, length: usize) -> &mut [W] {
        let words = (length * size_of::<W>() + CACHE_LINE).div_ceil(8);
        self.0.resize(self.0.len().max(words), 0);
        let start = self.0.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE / 8);
        &mut bytemuck::cast_slice_mut(&mut self.0[start..])[..length]
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = KEPT.try_with(|kept| kept.set(std::mem::take(&mut self.0)));
    }
}
