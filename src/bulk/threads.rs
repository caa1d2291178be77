//! Spreads work over a pool of threads, which is started by the first call that can use it.

use std::{
    num::NonZero,
    sync::{
        Mutex,
        atomic::{AtomicPtr, AtomicUsize, Ordering::*},
    },
};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// `work` of each item, in order. The calling thread takes part, so all is done even where no
/// other thread is free or can be started.
pub(crate) fn in_parallel<T, R: Send>(
    threads: usize,
    items: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let wanted = threads.min(items.len()).saturating_sub(1);
    let Some(helpers) = (wanted > 0).then(|| Pool::of_this_process()?.reserve(wanted)).flatten()
    else {
        return items.map(work).collect();
    };
    let (queue, done) = (Mutex::new(items.enumerate()), Mutex::new(Vec::new()));
    let drain = || {
        let next = || queue.lock().ok()?.next();
        let own = Vec::from_iter(std::iter::from_fn(next).map(|(index, item)| (index, work(item))));
        done.lock().expect("no work runs under the lock").extend(own);
    };
    helpers.pool.threads.in_place_scope(|scope| {
        (0..helpers.count).for_each(|_| scope.spawn(|_| drain()));
        drain();
    });
    let mut done = done.into_inner().expect("no work runs under the lock");
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

struct Pool {
    threads: ThreadPool,
    idle: AtomicUsize,
    process: u32,
}

/// Threads that one call has to itself, so that it never waits behind another call's work.
struct Helpers {
    pool: &'static Pool,
    count: usize,
}

impl Pool {
    /// A forked child inherits the pool's memory but none of its threads, so it starts one of its
    /// own. No lock is taken here, since the fork may have come while another thread held it.
    fn of_this_process() -> Option<&'static Self> {
        static CURRENT: AtomicPtr<Pool> = AtomicPtr::new(std::ptr::null_mut());
        let (found, process) = (CURRENT.load(Acquire), std::process::id());
        // SAFETY: a pool that has been stored is never freed.
        if let Some(pool) = unsafe { found.as_ref() }.filter(|pool| pool.process == process) {
            return Some(pool);
        }
        let count = std::thread::available_parallelism().map_or(1, NonZero::get).max(2) - 1;
        let builder =
            ThreadPoolBuilder::new().num_threads(count).thread_name(|_| "gpufloat".into());
        let pool = Self { threads: builder.build().ok()?, idle: count.into(), process };
        let pool = Box::into_raw(Box::new(pool));
        if CURRENT.compare_exchange(found, pool, AcqRel, Acquire).is_err() {
            // SAFETY: another thread stored its own first, so nothing else has seen this one.
            drop(unsafe { Box::from_raw(pool) });
        }
        Self::of_this_process()
    }

    fn reserve(&'static self, most: usize) -> Option<Helpers> {
        let left = |idle: usize| (idle > 0).then(|| idle.saturating_sub(most));
        let idle = self.idle.fetch_update(Relaxed, Relaxed, left).ok()?;
        Some(Helpers { pool: self, count: idle.min(most) })
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.pool.idle.fetch_add(self.count, Relaxed);
    }
}
