//! Lines that were written on a branch, and removed before it landed.

use serde::Serialize;

use crate::figures::stats::proportions::Fraction;
use crate::model::{Cohort, Landing, Row};

/// Of the lines written in commits that landed with others, by a merge or as a series, those that
/// never landed. A squash or a direct commit shows no draft, so it is in neither count.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ThrownAway {
    pub agent: Fraction,
    pub human: Fraction,
}

impl ThrownAway {
    pub(super) fn add(&mut self, row: &Row) {
        // Rows of format 1 know it only if they are measured.
        let lines = row.thrown_away.or(row.lost_before_landing);
        let Some(lines) = lines.filter(|_| row.landing != Landing::Direct) else {
            return;
        };
        let own = Fraction::new(lines.into(), u64::from(lines) + u64::from(row.lines()));
        match row.cohort() {
            Cohort::Agent => self.agent += own,
            Cohort::Human => self.human += own,
            Cohort::Bot => {}
        }
    }
}
