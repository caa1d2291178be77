//! Fetches the next chunk of a slice call while this one is worked on. Otherwise memory would lie
//! idle during the long loops, and the arithmetic units during the loads.

use std::cell::Cell;

pub(crate) const CACHE_LINE: usize = 64;

thread_local! {
    static PENDING: Cell<Option<Prefetch>> = const { Cell::new(None) };
}

/// Of a few columns, the address of the next element to fetch, and an element's size.
#[derive(Clone, Copy)]
pub(crate) struct Prefetch([(usize, usize); 4]);

impl Prefetch {
    /// Leaves these columns to the next long loop on this thread.
    pub fn ask(mut columns: impl Iterator<Item = (usize, usize)>) {
        if cfg!(target_arch = "x86_64") {
            PENDING.set(Some(Self(std::array::from_fn(|_| columns.next().unwrap_or_default()))));
        }
    }

    pub fn take() -> Option<Self> {
        if cfg!(target_arch = "x86_64") { PENDING.take() } else { None }
    }

    /// Fetches so many elements of each column.
    #[inline(always)]
    pub fn advance(&mut self, elements: usize) {
        for (next, size) in &mut self.0 {
            let end = *next + elements * *size;
            while *next < end {
                #[cfg(target_arch = "x86_64")]
                // SAFETY: a prefetch reads nothing, and any address will do.
                unsafe {
                    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
                    _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(*next));
                }
                *next += CACHE_LINE;
            }
        }
    }
}
