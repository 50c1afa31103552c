//! How many fixes have an origin, whose work they repair, and their links as a table.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use crate::figures::stats::median;
use crate::model::{Cohort, CorrectionEvidence, FixLink, Row, share};
use crate::repo::typed_file::inert_cell;

const COLUMNS: &str = "repository commit fixes evidence hours share before_landing landed_at \
    subject fixed_subject fixed_role";

/// The fixes of landed work. Those that came with their origin are left out.
#[derive(Clone, Debug)]
pub struct FixSummary {
    /// Fixes that have an origin.
    pub fixes: usize,
    /// Origins that a message names.
    pub declared: usize,
    pub inferred: usize,
    pub median_hours_to_fix: Option<f64>,
    pub cohorts: Vec<FixShare>,
}

/// Commits fixed inside the window, of those that are measured.
#[derive(Clone, Debug)]
pub struct FixShare {
    pub cohort: Cohort,
    pub commits: usize,
    pub fixed: usize,
    pub share: Option<f64>,
}

impl FixSummary {
    pub fn of(links: &[FixLink], rows: &[Row]) -> Self {
        let landed: Vec<_> = links.iter().filter(|link| !link.before_landing).collect();
        let fixes: FxHashSet<_> = landed.iter().map(|link| link.commit).collect();
        let declared = landed
            .iter()
            .filter(|link| link.evidence == CorrectionEvidence::Declared)
            .count();
        let pairs: FxHashSet<_> = landed
            .iter()
            .map(|link| (link.commit, link.fixes))
            .collect();
        let cohorts = Cohort::ALL.map(|cohort| {
            let measured = rows
                .iter()
                .filter(|row| row.is_measured() && row.cohort() == cohort);
            let commits = measured.clone().count();
            let fixed = measured
                .filter(|row| {
                    row.corrections_in_window()
                        .any(|fix| pairs.contains(&(fix.by, row.commit)))
                })
                .count();
            FixShare {
                cohort,
                commits,
                fixed,
                share: share(fixed, commits),
            }
        });
        Self {
            fixes: fixes.len(),
            declared,
            inferred: landed.len() - declared,
            median_hours_to_fix: median(landed.iter().map(|link| link.hours).collect()),
            cohorts: cohorts.into(),
        }
    }
}

/// Writes a header, and a line for each fix and origin.
pub fn write_csv(links: &[FixLink], out: impl Write) -> io::Result<()> {
    let inert = links.iter().map(|link| FixLink {
        repository: inert_cell(&link.repository).as_str().into(),
        subject: inert_cell(&link.subject),
        fixed_subject: inert_cell(&link.fixed_subject),
        ..link.clone()
    });
    super::reverts::write_table(COLUMNS, inert, out)
}
