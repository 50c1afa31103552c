//! Shares uneven work among the cores.

use std::cmp::Reverse;

use rayon::prelude::*;

/// The results, in the order of `items`. The largest go first, so that no core is left alone with
/// one at the end.
pub(super) fn largest_first<I: Send, T: Send>(
    items: Vec<I>,
    size: impl Fn(&I) -> usize,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().enumerate().collect();
    items.sort_by_cached_key(|(_, item)| Reverse(size(item)));
    let queue = items.into_iter().par_bridge();
    let mut results: Vec<_> = queue
        .map(|(position, item)| (position, work(item)))
        .collect();
    results.sort_by_cached_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}
