//! The revert share of each cohort, and reverts as a table.

use std::io::{self, Write};

use serde::Serialize;

use crate::figures::stats::median;
use crate::model::{Cohort, Evidence, Revert, RevertReason, Row, share};
use crate::repo::typed_file::inert_cell;

const COLUMNS: &str = "repository commit reverts evidence partial reason reland before_landing \
    landed_at days_to_revert subject reverted_subject reverted_role";

/// Commits reverted inside the window, of those whose window is over.
#[derive(Clone, Debug, Serialize)]
pub struct RevertShare {
    pub cohort: Cohort,
    pub commits: usize,
    /// For a correctness or operational reason.
    pub reverted: usize,
    pub unclassified: usize,
    pub business: usize,
    pub share: Option<f64>,
    /// The share if every unclassified revert counted too.
    pub upper_bound: Option<f64>,
}

/// How many reverts there are, how soon they came, and whose work they undid.
#[derive(Clone, Debug, Serialize)]
pub struct RevertSummary {
    pub reverts: usize,
    pub relands: usize,
    pub candidates: usize,
    pub median_days_to_revert: Option<f64>,
    pub cohorts: Vec<RevertShare>,
}

impl RevertSummary {
    pub fn of(reverts: &[Revert], rows: &[Row]) -> Self {
        let days = reverts
            .iter()
            .filter(|revert| revert.counts())
            .map(|revert| revert.days_to_revert);
        let candidates = reverts
            .iter()
            .filter(|revert| revert.evidence == Evidence::Candidate && !revert.counts())
            .count();
        let relands = reverts.iter().filter(|revert| revert.reland).count();
        Self {
            reverts: reverts.len() - relands - candidates,
            relands,
            candidates,
            median_days_to_revert: median(days.collect()),
            cohorts: Cohort::ALL
                .map(|cohort| RevertShare::of(cohort, rows))
                .into(),
        }
    }
}

impl RevertShare {
    pub fn of<'a>(cohort: Cohort, rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let reasons: Vec<_> = rows
            .into_iter()
            .filter(|row| row.cohort() == cohort && row.is_window_over())
            .map(gravest_reason)
            .collect();
        let commits = reasons.len();
        let reverted =
            count(&reasons, RevertReason::Correctness) + count(&reasons, RevertReason::Operational);
        let unclassified = count(&reasons, RevertReason::Unclassified);
        Self {
            cohort,
            commits,
            reverted,
            unclassified,
            business: count(&reasons, RevertReason::Business),
            share: share(reverted, commits),
            upper_bound: share(reverted + unclassified, commits),
        }
    }
}

/// Why a commit was reverted inside its window, if it was.
fn gravest_reason(row: &Row) -> Option<RevertReason> {
    RevertReason::gravest(|reason| {
        let mut in_window = row
            .reverts
            .iter()
            .filter(|revert| revert.seconds <= row.window());
        in_window.any(|revert| revert.reason == reason)
    })
}

fn count(reasons: &[Option<RevertReason>], wanted: RevertReason) -> usize {
    reasons
        .iter()
        .filter(|&&reason| reason == Some(wanted))
        .count()
}

/// Writes a header, and a line for each revert.
pub fn write_csv(reverts: &[Revert], out: impl Write) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new()
        .has_headers(false)
        .from_writer(out);
    table.write_record(COLUMNS.split_whitespace())?;
    for revert in reverts {
        table.serialize(Revert {
            repository: inert_cell(&revert.repository).as_str().into(),
            subject: inert_cell(&revert.subject),
            reverted_subject: inert_cell(&revert.reverted_subject),
            ..revert.clone()
        })?;
    }
    table.flush()
}
