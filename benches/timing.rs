//! The stopwatch.

use std::time::{Duration, Instant};

/// Work that is bound by its arithmetic costs the same for each element past so many.
pub const ENOUGH: usize = 1 << 15;
const BUDGET: Duration = Duration::from_micros(500);

/// In nanoseconds for each element: the best of as many runs as fit the budget. Short ones are timed in batches.
pub fn time(elements: usize, mut work: impl FnMut()) -> f64 {
    let (batch, start, mut best) = (ENOUGH.div_ceil(elements), Instant::now(), Duration::MAX);
    let least_runs = if elements > 1 << 20 { 2 } else { 3 };
    for _ in (0..).take_while(|runs| *runs < least_runs || start.elapsed() < BUDGET) {
        let start = Instant::now();
        (0..batch).for_each(|_| work());
        best = best.min(start.elapsed());
    }
    best.as_secs_f64() * 1e9 / (batch * elements) as f64
}
