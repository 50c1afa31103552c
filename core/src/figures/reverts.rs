//! The revert share of each cohort, and reverts as a table.

use std::io::{self, Write};

use serde::Serialize;

use crate::figures::stats::median;
use crate::model::{Cohort, Row, share};
use crate::model::{Evidence, Revert, RevertReason};
use crate::repo::typed_file::inert_cell;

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
        let (mut commits, mut reverted, mut unclassified, mut business) = (0, 0, 0, 0);
        for row in rows
            .into_iter()
            .filter(|row| row.cohort() == cohort && row.is_window_over())
        {
            commits += 1;
            let has = |reason| {
                row.reverts
                    .iter()
                    .any(|revert| revert.reason == reason && revert.seconds <= row.window())
            };
            match RevertReason::gravest(has) {
                Some(RevertReason::Correctness | RevertReason::Operational) => reverted += 1,
                Some(RevertReason::Unclassified) => unclassified += 1,
                Some(RevertReason::Business) => business += 1,
                None => {}
            }
        }
        let (share, upper_bound) = (
            share(reverted, commits),
            share(reverted + unclassified, commits),
        );
        Self {
            cohort,
            commits,
            reverted,
            unclassified,
            business,
            share,
            upper_bound,
        }
    }
}

pub fn write_csv(reverts: &[Revert], out: impl Write) -> io::Result<()> {
    const COLUMNS: &str = "repository commit reverts evidence partial reason reland before_landing landed_at \
        days_to_revert subject reverted_subject reverted_role";
    let mut table = csv::WriterBuilder::new()
        .has_headers(false)
        .from_writer(out);
    table.write_record(COLUMNS.split_whitespace())?;
    for revert in reverts {
        let (subject, reverted_subject) = (
            inert_cell(&revert.subject),
            inert_cell(&revert.reverted_subject),
        );
        let repository = inert_cell(&revert.repository).as_str().into();
        table.serialize(Revert {
            repository,
            subject,
            reverted_subject,
            ..revert.clone()
        })?;
    }
    table.flush()
}
