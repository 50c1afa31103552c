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
    /// In the order of `rows`. Of very many, those that lost most.
    pub(super) fn all(rows: &[&Row]) -> Vec<Self> {
        let mut measured: Vec<_> = rows
            .iter()
            .filter(|row| row.is_measured())
            .enumerate()
            .collect();
        if measured.len() > MOST_ROWS {
            measured.select_nth_unstable_by_key(MOST_ROWS, |&(position, row)| {
                (Reverse(row.lost), position)
            });
            measured.truncate(MOST_ROWS);
            measured.sort_unstable_by_key(|&(position, _)| position);
        }
        measured.into_iter().map(|(_, row)| Self::of(row)).collect()
    }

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
