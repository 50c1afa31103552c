//! The four measures of one cohort. They are never blended.
//!
//! Each figure leads to what stands behind it. `changes` or `issues` lists the numerator, the
//! weightiest first, and `among` the denominator.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use git_rework_core::figures::reverts::RevertCounts;
use git_rework_core::figures::stats::THIN_CELL;
use git_rework_core::model::{RevertReason, Status, Time, share};
use serde::Serialize;

use crate::records::{Audit, ChangeRecord, Defect};
use crate::workspace::ChangeSource;

/// A rate that rests on fewer changes or defects than this is thin.
pub const THIN: usize = THIN_CELL;

#[derive(Debug, Serialize)]
pub struct Measures {
    pub merged_changes: usize,
    /// Newest first.
    #[serde(skip)]
    pub among: Vec<String>,
    pub rewriting: RewriteMeasure,
    pub reverts: RevertMeasure,
    /// Pull refs tell nothing of reviews.
    pub rounds: Option<RoundMeasure>,
    /// Nor of issues.
    pub reopens: Option<ReopenMeasure>,
}

#[derive(Debug, Serialize)]
pub struct RewriteMeasure {
    pub measured_changes: usize,
    pub meaningful_lines: u64,
    pub rewritten_lines: u64,
    pub doubtful_lines: u64,
    /// Over the changes for which it is known.
    pub added_later_and_dropped: Option<u64>,
    /// Of the measured changes. Only from pull refs, where it may hide earlier drafts.
    pub amended_or_rebased: Option<usize>,
    pub share: Option<f64>,
    pub thin: bool,
    pub changes: Vec<String>,
    #[serde(skip)]
    pub with_doubts: Vec<String>,
    #[serde(skip)]
    pub amended: Vec<String>,
    /// The part of the rewritten lines that the first of `changes` holds.
    #[serde(skip)]
    pub share_of_largest: Option<f64>,
    #[serde(skip)]
    pub with_later_lines: Vec<String>,
    #[serde(skip)]
    pub among: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct RevertMeasure {
    pub window_over: usize,
    #[serde(flatten)]
    pub counts: RevertCounts,
    pub thin: bool,
    /// First the `reverted` ones, and then the `unclassified` ones.
    pub changes: Vec<String>,
    #[serde(skip)]
    pub for_business: Vec<String>,
    #[serde(skip)]
    pub among: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct RoundMeasure {
    pub measured_changes: usize,
    pub rounds: u64,
    pub per_change: Option<f64>,
    pub causes: BTreeMap<String, usize>,
    pub thin: bool,
    pub changes: Vec<String>,
    #[serde(skip)]
    pub among: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ReopenMeasure {
    pub window_over: usize,
    pub reopened: usize,
    pub share: Option<f64>,
    pub thin: bool,
    pub issues: Vec<String>,
    #[serde(skip)]
    pub among: Vec<String>,
}

impl Measures {
    pub(super) fn of(audit: &Audit, records: &[&ChangeRecord], defects: &[&Defect]) -> Self {
        let mut measured = records.to_vec();
        measured.retain(|record| record.status == Status::Measured);
        let is_synced = audit.source == ChangeSource::Store;
        Self {
            merged_changes: records.len(),
            among: ids(records),
            rewriting: RewriteMeasure::of(&measured, audit.source),
            reverts: RevertMeasure::of(audit, records),
            rounds: is_synced.then(|| RoundMeasure::of(&measured)),
            reopens: is_synced.then(|| ReopenMeasure::of(audit, defects)),
        }
    }
}

/// One count of a record.
type CountOf = fn(&ChangeRecord) -> Option<u32>;

fn total(records: &[&ChangeRecord], count_of: CountOf) -> u64 {
    records
        .iter()
        .filter_map(|record| count_of(record))
        .map(u64::from)
        .sum()
}

/// The changes that add to a total, the weightiest first.
fn behind(records: &[&ChangeRecord], count_of: CountOf) -> Vec<String> {
    let mut records = records.to_vec();
    records.retain(|record| count_of(record) > Some(0));
    records.sort_by_key(|record| Reverse(count_of(record)));
    ids(&records)
}

fn ids(records: &[&ChangeRecord]) -> Vec<String> {
    records
        .iter()
        .map(|record| record.change_id.clone())
        .collect()
}

impl RewriteMeasure {
    fn of(measured: &[&ChangeRecord], source: ChangeSource) -> Self {
        let amended = behind(measured, |record| record.amended_or_rebased.map(u32::from));
        let counts = measured.iter().filter_map(|record| record.rewritten_lines);
        let meaningful_lines = total(measured, |record| record.meaningful_lines);
        let rewritten_lines = total(measured, |record| record.rewritten_lines);
        let are_later_lines_known = measured
            .iter()
            .any(|record| record.added_later_and_dropped.is_some());
        Self {
            measured_changes: measured.len(),
            meaningful_lines,
            rewritten_lines,
            doubtful_lines: total(measured, |record| record.doubtful_lines),
            added_later_and_dropped: are_later_lines_known
                .then(|| total(measured, |record| record.added_later_and_dropped)),
            amended_or_rebased: (source == ChangeSource::Pulls).then_some(amended.len()),
            amended,
            share_of_largest: counts.max().and_then(|most| share(most, rewritten_lines)),
            share: share(rewritten_lines, meaningful_lines),
            thin: measured.len() < THIN,
            changes: behind(measured, |record| record.rewritten_lines),
            with_doubts: behind(measured, |record| record.doubtful_lines),
            with_later_lines: behind(measured, |record| record.added_later_and_dropped),
            among: ids(measured),
        }
    }
}

impl RevertMeasure {
    pub fn faulty(&self) -> &[String] {
        &self.changes[..self.counts.reverted]
    }

    pub fn unclassified(&self) -> &[String] {
        &self.changes[self.counts.reverted..]
    }

    fn of(audit: &Audit, records: &[&ChangeRecord]) -> Self {
        let mut reasons = Vec::new();
        let mut among = Vec::new();
        let mut faulty = Vec::new();
        let mut unclassified = Vec::new();
        let mut for_business = Vec::new();
        for record in records {
            let Some(end) = audit.window_end(record.merged_at) else {
                continue;
            };
            let reason = gravest_revert(record, end);
            let id = record.change_id.clone();
            reasons.push(reason);
            among.push(id.clone());
            match reason {
                Some(RevertReason::Correctness | RevertReason::Operational) => faulty.push(id),
                Some(RevertReason::Unclassified) => unclassified.push(id),
                Some(RevertReason::Business) => for_business.push(id),
                None => {}
            }
        }
        Self {
            window_over: among.len(),
            counts: RevertCounts::of(reasons),
            thin: among.len() < THIN,
            changes: [faulty, unclassified].concat(),
            for_business,
            among,
        }
    }
}

/// The reason under which a change counts as reverted by `end`, if it does.
pub(super) fn gravest_revert(record: &ChangeRecord, end: Time) -> Option<RevertReason> {
    RevertReason::gravest(|reason| {
        let mut reverts = record.details.reverts.iter();
        reverts.any(|revert| revert.counts() && revert.reason == reason && revert.landed_at <= end)
    })
}

impl RoundMeasure {
    fn of(measured: &[&ChangeRecord]) -> Self {
        let mut causes = BTreeMap::new();
        for cause in measured.iter().flat_map(|record| &record.round_causes) {
            *causes.entry(cause.clone()).or_default() += 1;
        }
        let rounds = total(measured, |record| record.review_rounds);
        Self {
            measured_changes: measured.len(),
            rounds,
            per_change: share(rounds, measured.len()),
            causes,
            thin: measured.len() < THIN,
            changes: behind(measured, |record| record.review_rounds),
            among: ids(measured),
        }
    }
}

impl ReopenMeasure {
    /// A defect that was resolved twice counts once.
    fn of(audit: &Audit, defects: &[&Defect]) -> Self {
        let mut resolved = BTreeSet::new();
        let mut reopened = BTreeSet::new();
        for defect in defects {
            let Some(end) = audit.window_end(defect.resolved_at) else {
                continue;
            };
            resolved.insert(defect.issue_id.clone());
            if defect.came_back_at().is_some_and(|at| at <= end) {
                reopened.insert(defect.issue_id.clone());
            }
        }
        Self {
            window_over: resolved.len(),
            reopened: reopened.len(),
            share: share(reopened.len(), resolved.len()),
            thin: resolved.len() < THIN,
            issues: reopened.into_iter().collect(),
            among: resolved.into_iter().collect(),
        }
    }
}
