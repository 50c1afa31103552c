//! What is left out of some or all of the measures.

use std::collections::BTreeSet;

use git_rework_core::model::Status;
use serde::{Serialize, Serializer};

use crate::records::{Audit, ChangeRecord};

#[derive(Debug, Serialize)]
pub struct ExcludedChange {
    pub change_id: String,
    pub reason: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Exclusions {
    /// Out of all four.
    pub excluded: Vec<ExcludedChange>,
    /// Out of rewriting and rounds.
    pub unmeasurable: Vec<ExcludedChange>,
    pub no_lines: Vec<String>,
    /// Out of the revert share.
    #[serde(serialize_with = "how_many")]
    pub window_not_over: Vec<String>,
    /// Not left out, but flagged.
    #[serde(serialize_with = "how_many")]
    pub first_review_estimated: Vec<String>,
    /// Not left out, though a revert on their own branch would be missed.
    #[serde(serialize_with = "how_many")]
    pub off_default_branch: Vec<String>,
    pub paths: BTreeSet<String>,
}

impl Exclusions {
    pub(super) fn of(audit: &Audit, records: &[&ChangeRecord]) -> Self {
        let mut all = Self::default();
        for record in records {
            let change_id = record.change_id.clone();
            if let Some(reason) = record.excluded_because.clone() {
                all.excluded.push(ExcludedChange { change_id, reason });
                continue;
            }
            if audit.window_end(record.merged_at).is_none() {
                all.window_not_over.push(change_id.clone());
            }
            if record.details.is_off_default_branch {
                all.off_default_branch.push(change_id.clone());
            }
            match record.reason.clone() {
                Some(reason) => all.unmeasurable.push(ExcludedChange { change_id, reason }),
                None if record.status == Status::NoLines => all.no_lines.push(change_id),
                None if record.first_review_estimated => all.first_review_estimated.push(change_id),
                None => {}
            }
            all.paths.extend(record.excluded_paths.iter().cloned());
        }
        all
    }
}

fn how_many<S: Serializer>(changes: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    changes.len().serialize(serializer)
}
