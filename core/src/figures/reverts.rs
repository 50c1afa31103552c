//! The revert share of each cohort, and reverts as a table.

use std::io::{self, Write};

use serde::Serialize;

use crate::figures::stats::median;
use crate::model::{Cohort, Evidence, Revert, RevertReason, Row, share};
use crate::repo::typed_file::inert_cell;

const COLUMNS: &str = "repository commit reverts evidence partial reason reland before_landing \
    landed_at days_to_revert subject reverted_subject reverted_role said";

/// Commits reverted inside the window, of those whose window is over.
#[derive(Clone, Debug, Serialize)]
pub struct RevertShare {
    pub cohort: Cohort,
    pub commits: usize,
    #[serde(flatten)]
    pub counts: RevertCounts,
}

/// How many commits or change requests were reverted, each under its gravest reason.
#[derive(Clone, Debug, Serialize)]
pub struct RevertCounts {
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
    /// Those of them that no message owns up to.
    pub silent: usize,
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
            silent: reverts
                .iter()
                .filter(|revert| revert.counts() && !revert.said)
                .count(),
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
        Self {
            cohort,
            commits: reasons.len(),
            counts: RevertCounts::of(reasons),
        }
    }

    /// The share that was reverted, whatever the reason.
    pub fn for_any_reason(&self) -> Option<f64> {
        share(self.counts.all(), self.commits)
    }
}

impl RevertCounts {
    /// Takes the gravest reason, if any, of each thing whose window is over.
    pub fn of(reasons: impl IntoIterator<Item = Option<RevertReason>>) -> Self {
        let reasons: Vec<_> = reasons.into_iter().collect();
        let reverted =
            count(&reasons, RevertReason::Correctness) + count(&reasons, RevertReason::Operational);
        let unclassified = count(&reasons, RevertReason::Unclassified);
        Self {
            reverted,
            unclassified,
            business: count(&reasons, RevertReason::Business),
            share: share(reverted, reasons.len()),
            upper_bound: share(reverted + unclassified, reasons.len()),
        }
    }

    /// Those reverted for any reason.
    pub fn all(&self) -> usize {
        self.reverted + self.unclassified + self.business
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
    let inert = reverts.iter().map(|revert| Revert {
        repository: inert_cell(&revert.repository).as_str().into(),
        subject: inert_cell(&revert.subject),
        reverted_subject: inert_cell(&revert.reverted_subject),
        ..revert.clone()
    });
    write_table(COLUMNS, inert, out)
}

/// Writes the header also if there is no record.
pub(super) fn write_table(
    columns: &str,
    records: impl Iterator<Item: Serialize>,
    out: impl Write,
) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new()
        .has_headers(false)
        .from_writer(out);
    table.write_record(columns.split_whitespace())?;
    for record in records {
        table.serialize(record)?;
    }
    table.flush()
}
