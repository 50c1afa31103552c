//! Counters that another thread can read to show how far a run has come.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Units of work found and finished so far. The total grows as work is found.
#[derive(Debug, Default)]
pub struct Progress {
    total: AtomicU64,
    done: AtomicU64,
}

impl Progress {
    pub fn expect(&self, units: usize) {
        self.total.fetch_add(units as u64, Relaxed);
    }

    pub fn advance(&self, units: usize) {
        self.done.fetch_add(units as u64, Relaxed);
    }

    /// Units finished, and units known.
    pub fn position(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }
}
