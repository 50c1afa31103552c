//! What to read in many repositories, chosen without holding all their rows.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::reading::Reading;
use crate::model::Row;

/// A longer shortlist is cut down to its own best.
const MOST_ROWS: usize = 2000;

/// The rows behind each repository's own lists. The best of all are among them.
#[derive(Default)]
pub(super) struct Shortlist(Vec<Row>);

impl Shortlist {
    pub fn add(&mut self, rows: &[&Row]) {
        self.0.extend(best(rows));
        if self.0.len() > MOST_ROWS {
            self.0 = best(&Vec::from_iter(&self.0));
        }
    }

    pub fn finish(mut self) -> Reading {
        self.0.sort_by_key(|row| Reverse(row.landed_at));
        Reading::of(&self.0)
    }
}

/// The rows that are listed, and the other origins of the corrections that are.
fn best(rows: &[&Row]) -> Vec<Row> {
    let mut reading = Reading::of(rows.iter().copied());
    let mut listed: FxHashSet<_> = reading.redone_mut().map(|pick| pick.commit).collect();
    listed.extend(reading.untouched.iter().map(|pick| pick.commit));
    let lists = [
        &reading.silently_undone,
        &reading.agent_corrections,
        &reading.other_corrections,
    ];
    let correctors: FxHashSet<_> = lists
        .into_iter()
        .flatten()
        .map(|pick| pick.commit)
        .collect();
    let mut best = Vec::new();
    for &row in rows {
        let mut corrections = row.corrections.iter().flatten();
        if listed.contains(&row.commit)
            || corrections.any(|correction| correctors.contains(&correction.by))
        {
            best.push(row.clone());
        }
    }
    best
}
