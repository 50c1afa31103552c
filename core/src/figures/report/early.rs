//! What a history too young for its window can say under a shorter one.

use serde::Serialize;

use crate::figures::compare::Comparison;
use crate::model::{Finding, LineCount, Result, Row};
use crate::pipeline::{Origin, Pool};

const EARLY_WINDOWS: [u32; 4] = [14, 7, 3, 1];

/// The verdict under a shorter window, where the chosen one has too little data.
#[derive(Clone, Debug, Serialize)]
pub struct ShorterWindow {
    pub days: u32,
    /// The commits that have finished it.
    pub overall: LineCount,
    pub comparison: Comparison,
}

impl ShorterWindow {
    /// The longest that gives a verdict.
    pub(super) fn find(pool: &dyn Pool, chosen: &Comparison) -> Result<Option<Self>> {
        if chosen.conclusion.adjusted.is_judged() {
            return Ok(None);
        }
        let mut shorter = shorter_windows(pool);
        let Some(days) = shorter.find(|&days| chosen.is_judged_within(days)) else {
            return Ok(None);
        };
        let shortened = Shortened { pool, days };
        let comparison = Comparison::of_pool(&shortened, None)?;
        let mut overall = LineCount::default();
        pool.each_repository(&mut |rows| {
            for (added, lost) in rows.iter().filter_map(|row| row.counts_within(days)) {
                overall.add(added, lost);
            }
        })?;
        Ok(comparison.conclusion.adjusted.is_judged().then_some(Self {
            days,
            overall,
            comparison,
        }))
    }
}

/// The longest first.
fn shorter_windows(pool: &dyn Pool) -> impl Iterator<Item = u32> + use<> {
    let window = pool.origins().first().map_or(0, |origin| origin.run.window);
    EARLY_WINDOWS.into_iter().filter(move |&days| days < window)
}

/// The longest short window that a third of the young commits have finished.
pub(super) fn early_window(pool: &dyn Pool) -> Result<Option<u32>> {
    let windows = Vec::from_iter(shorter_windows(pool));
    let mut young = 0;
    let mut finished = vec![0; windows.len()];
    pool.each_repository(&mut |rows| {
        for row in rows {
            young += usize::from(!row.is_window_over() && !row.files.is_empty());
            for (count, &days) in finished.iter_mut().zip(&windows) {
                *count += usize::from(row.counts_within(days).is_some());
            }
        }
    })?;
    let longest = finished.iter().position(|&count| 3 * count >= young.max(1));
    Ok(longest.map(|position| windows[position]))
}

/// The commits that have finished a shorter window, as that shows them.
pub(super) struct Shortened<'a> {
    pub pool: &'a dyn Pool,
    pub days: u32,
}

impl Pool for Shortened<'_> {
    fn origins(&self) -> &[Origin] {
        self.pool.origins()
    }

    fn findings(&self) -> &[Finding] {
        self.pool.findings()
    }

    fn most_rows(&self) -> usize {
        self.pool.most_rows()
    }

    fn each_repository(&self, visit: &mut dyn FnMut(&[&Row])) -> Result<()> {
        self.pool.each_repository(&mut |rows| {
            let rows = Vec::from_iter(rows.iter().filter_map(|row| row.within(self.days)));
            if !rows.is_empty() {
                visit(&Vec::from_iter(&rows));
            }
        })
    }
}
