//! The measured commits, as the page lists them.

use std::cmp::Reverse;

use serde::Serialize;

use crate::model::{Cohort, LineCount, Name, ObjectId, PathClass, Row, Time};

/// Keeps the page under 5 MB.
const MOST_ROWS: usize = 5000;

/// One measured commit.
#[derive(Clone, Debug, Serialize)]
pub struct TableRow {
    pub repository: Name,
    pub commit: ObjectId,
    pub subject: String,
    pub url: Option<String>,
    pub landed_at: Time,
    pub cohort: Cohort,
    pub agents: Box<[Name]>,
    pub path_class: Option<PathClass>,
    pub added: u64,
    pub lost: u64,
    pub loss: Option<f64>,
    pub hours_to_first_rework: Option<f64>,
}

impl TableRow {
    fn of(row: &Row) -> Self {
        let lines = LineCount::of([row]);
        Self {
            repository: row.repository.clone(),
            commit: row.commit,
            subject: row.subject.to_string(),
            url: row.run.link(row.commit),
            landed_at: row.landed_at,
            cohort: row.cohort(),
            agents: row.agents.clone(),
            path_class: row.path_class,
            added: lines.added,
            lost: lines.lost,
            loss: lines.loss,
            hours_to_first_rework: row.hours_to_first_rework(),
        }
    }
}

/// Gathers the table, a repository at a time. Of very many commits it keeps those that lost most.
#[derive(Default)]
pub(super) struct TableTally {
    rows: Vec<TableRow>,
    /// Once the table is full, a commit must have lost this many lines to get in.
    least_lost: u64,
}

impl TableTally {
    pub fn add(&mut self, rows: &[&Row]) {
        for row in rows.iter().filter(|row| row.is_measured()) {
            if u64::from(row.lost.unwrap_or(0)) >= self.least_lost {
                self.rows.push(TableRow::of(row));
            }
            if self.rows.len() == 2 * MOST_ROWS {
                self.trim();
            }
        }
    }

    /// Keeps the order.
    fn trim(&mut self) {
        if self.rows.len() <= MOST_ROWS {
            return;
        }
        let mut lost: Vec<_> = self.rows.iter().map(|row| row.lost).collect();
        lost.sort_unstable_by_key(|&lines| Reverse(lines));
        let least = lost[MOST_ROWS - 1];
        let mut room_for_ties = MOST_ROWS - lost.partition_point(|&lines| lines > least);
        self.rows.retain(|row| {
            let is_tie_kept = row.lost == least && room_for_ties > 0;
            room_for_ties -= usize::from(is_tie_kept);
            row.lost > least || is_tie_kept
        });
        self.least_lost = least + 1;
    }

    /// Newest first.
    pub fn finish(mut self) -> Vec<TableRow> {
        self.trim();
        self.rows.sort_by_key(|row| Reverse(row.landed_at));
        self.rows
    }
}
