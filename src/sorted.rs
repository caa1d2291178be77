//! Sorting, with one copy of the algorithm. Each type that is sorted directly adds its own to what a
//! browser downloads.

use std::cmp::Ordering;

/// It is stable, and asks for each key once.
pub(crate) fn sorted_by_key<T, K: Ord>(items: Vec<T>, key: impl FnMut(&T) -> K) -> Vec<T> {
    let keys = Vec::from_iter(items.iter().map(key));
    let mut items = Vec::from_iter(items.into_iter().map(Some));
    let places = order(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
    places.into_iter().filter_map(|place| items[place].take()).collect()
}

#[inline(never)]
fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places = Vec::from_iter(0..count);
    places.sort_unstable_by(|a, b| compare(*a, *b).then(a.cmp(b)));
    places
}
