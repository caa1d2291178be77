//! WebAssembly has one thread.

/// `work` of each item, in order.
pub(crate) fn in_parallel<T, R>(
    _: usize,
    items: impl Iterator<Item = T>,
    work: impl Fn(T) -> R,
) -> Vec<R> {
    items.map(work).collect()
}
