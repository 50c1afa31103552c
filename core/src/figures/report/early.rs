//! What a history too young for its window can say under a shorter one.

use serde::Serialize;

use crate::figures::compare::Comparison;
use crate::model::{LineCount, Row};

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
    pub(super) fn find(rows: &[Row], chosen: &Comparison) -> Option<Self> {
        if chosen.conclusion.adjusted.is_judged() {
            return None;
        }
        let window = rows.first()?.run.window;
        let mut shorter = EARLY_WINDOWS.into_iter().filter(|&days| days < window);
        let days = shorter.find(|&days| chosen.is_judged_within(days))?;
        let rows: Vec<_> = rows.iter().filter_map(|row| row.within(days)).collect();
        let comparison = Comparison::of(&rows, None);
        let overall = LineCount::of(&rows);
        comparison.conclusion.adjusted.is_judged().then_some(Self {
            days,
            overall,
            comparison,
        })
    }
}

/// Young commits as a short window shows them.
pub(super) struct EarlyRows {
    pub days: u32,
    pub rows: Vec<Row>,
}

impl EarlyRows {
    /// Under the longest short window that a third of the young commits have finished.
    pub fn of(rows: &[&Row]) -> Option<Self> {
        let young: Vec<_> = rows
            .iter()
            .filter(|row| !row.is_window_over() && !row.files.is_empty())
            .collect();
        let days = EARLY_WINDOWS.into_iter().find(|&days| {
            let finished = young.iter().filter(|row| row.counts_within(days).is_some());
            3 * finished.count() >= young.len().max(1)
        })?;
        Some(Self {
            days,
            rows: young.iter().filter_map(|row| row.within(days)).collect(),
        })
    }
}
