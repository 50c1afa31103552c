//! Works on several repositories at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use git_rework_core::model::{Error, Result};

/// Sets how many threads do the work. Without a call, each core has one.
pub fn use_threads(jobs: usize) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs)
        .build_global();
    pool.map_err(|error| {
        Error::input(
            format!("cannot start {jobs} threads: {error}"),
            "Give a smaller --jobs.",
        )
    })
}

/// Maps `items` in order, with no more in progress than there are threads, which bounds memory.
/// Rayon alone would start another item whenever one waits.
pub(super) fn map<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let threads = rayon::current_num_threads().min(items.len());
    let mut results = thread::scope(|scope| {
        let others: Vec<_> = (1..threads)
            .map(|_| scope.spawn(|| take_turns(items, &next, &work)))
            .collect();
        let mut results = take_turns(items, &next, &work);
        for other in others {
            results.extend(
                other
                    .join()
                    .unwrap_or_else(|cause| panic::resume_unwind(cause)),
            );
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Takes the next item until none is left. Each result comes with its item's index.
fn take_turns<I, T>(items: &[I], next: &AtomicUsize, work: impl Fn(&I) -> T) -> Vec<(usize, T)> {
    let mut results = Vec::new();
    loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(item) = items.get(index) else {
            return results;
        };
        results.push((index, work(item)));
    }
}
