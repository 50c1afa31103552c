//! The four measures of one cohort. They are never blended.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::defects::Defect;
use super::load::Audit;
use super::record::Record;
use git_rework_core::model::{RevertReason, Status, Time, share};

/// A cell with fewer changes or defects than this is thin.
pub const THIN: usize = git_rework_core::figures::stats::gap::THIN_CELL;

/// Each `changes` or `issues` lists what stands behind the numerator, the weightiest first.
#[derive(Debug, Serialize)]
pub struct Measures {
    pub merged_changes: usize,
    pub rewriting: Rewriting,
    pub reverts: Reverts,
    pub rounds: Rounds,
    pub reopens: Reopens,
}

#[derive(Debug, Default, Serialize)]
pub struct Rewriting {
    pub measured_changes: usize,
    pub meaningful_lines: u64,
    pub rewritten_lines: u64,
    pub doubtful_lines: u64,
    /// Over the changes for which it is known.
    pub added_later_and_dropped: Option<u64>,
    pub share: Option<f64>,
    pub thin: bool,
    pub changes: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Reverts {
    pub window_over: usize,
    /// For a correctness or operational reason.
    pub reverted: usize,
    pub unclassified: usize,
    pub business: usize,
    pub share: Option<f64>,
    /// The share if every unclassified revert counted too.
    pub upper_bound: Option<f64>,
    pub thin: bool,
    /// Those with an unclassified revert too.
    pub changes: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Rounds {
    pub measured_changes: usize,
    pub rounds: u64,
    pub per_change: Option<f64>,
    pub causes: BTreeMap<String, usize>,
    pub thin: bool,
    pub changes: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Reopens {
    pub window_over: usize,
    pub reopened: usize,
    pub share: Option<f64>,
    pub thin: bool,
    pub issues: Vec<String>,
}

impl Measures {
    pub(super) fn of(audit: &Audit, records: &[&Record], defects: &[&Defect]) -> Self {
        let measured: Vec<_> = records
            .iter()
            .copied()
            .filter(|record| record.status == Status::Measured)
            .collect();
        let sum = |count: fn(&Record) -> Option<u32>| {
            measured
                .iter()
                .filter_map(|record| count(record))
                .map(u64::from)
                .sum()
        };
        let behind = |count: fn(&Record) -> Option<u32>| {
            let mut behind: Vec<_> = measured
                .iter()
                .filter(|record| count(record) > Some(0))
                .collect();
            behind.sort_by_key(|record| std::cmp::Reverse(count(record)));
            behind
                .into_iter()
                .map(|record| record.change_id.clone())
                .collect()
        };
        let (measured_changes, thin) = (measured.len(), measured.len() < THIN);
        let (meaningful_lines, rewritten_lines) = (
            sum(|record| record.meaningful_lines),
            sum(|record| record.rewritten_lines),
        );
        let is_dropped_known = measured
            .iter()
            .any(|record| record.added_later_and_dropped.is_some());
        let rewriting = Rewriting {
            measured_changes,
            meaningful_lines,
            rewritten_lines,
            doubtful_lines: sum(|record| record.doubtful_lines),
            added_later_and_dropped: is_dropped_known
                .then(|| sum(|record| record.added_later_and_dropped)),
            share: share(rewritten_lines, meaningful_lines),
            thin,
            changes: behind(|record| record.rewritten_lines),
        };
        let mut causes = BTreeMap::new();
        measured
            .iter()
            .flat_map(|record| &record.round_causes)
            .for_each(|cause| *causes.entry(cause.clone()).or_default() += 1);
        let rounds = sum(|record| record.review_rounds);
        let (per_change, changes) = (
            share(rounds, measured_changes),
            behind(|record| record.review_rounds),
        );
        Self {
            merged_changes: records.len(),
            rewriting,
            reverts: Reverts::of(audit, records),
            rounds: Rounds {
                measured_changes,
                rounds,
                per_change,
                causes,
                thin,
                changes,
            },
            reopens: Reopens::of(audit, defects),
        }
    }
}

/// The end of the window that starts at `start`, if it is over.
fn window_end(audit: &Audit, start: Time) -> Option<Time> {
    Some(start.plus_days(audit.window)).filter(|&end| end <= audit.as_of)
}

impl Reverts {
    fn of(audit: &Audit, records: &[&Record]) -> Self {
        let (mut window_over, mut business, mut faulty, mut unclassified) =
            (0, 0, Vec::new(), Vec::new());
        for record in records {
            let Some(end) = window_end(audit, record.merged_at) else {
                continue;
            };
            window_over += 1;
            let has = |reason| {
                let mut reversals = record.details.reversals.iter();
                reversals.any(|reversal| {
                    reversal.counts() && reversal.reason == reason && reversal.landed_at <= end
                })
            };
            match RevertReason::gravest(has) {
                Some(RevertReason::Correctness | RevertReason::Operational) => {
                    faulty.push(record.change_id.clone())
                }
                Some(RevertReason::Unclassified) => unclassified.push(record.change_id.clone()),
                Some(RevertReason::Business) => business += 1,
                None => {}
            }
        }
        Self {
            window_over,
            reverted: faulty.len(),
            unclassified: unclassified.len(),
            business,
            share: share(faulty.len(), window_over),
            upper_bound: share(faulty.len() + unclassified.len(), window_over),
            thin: window_over < THIN,
            changes: [faulty, unclassified].concat(),
        }
    }
}

impl Reopens {
    /// A defect that was resolved twice counts once.
    fn of(audit: &Audit, defects: &[&Defect]) -> Self {
        let (mut resolved, mut reopened) = (BTreeSet::new(), BTreeSet::new());
        for defect in defects {
            let Some(end) = window_end(audit, defect.resolved_at) else {
                continue;
            };
            resolved.insert(&defect.issue_id);
            reopened.extend(
                defect
                    .came_back_at()
                    .filter(|&at| at <= end)
                    .map(|_| defect.issue_id.clone()),
            );
        }
        Self {
            window_over: resolved.len(),
            reopened: reopened.len(),
            share: share(reopened.len(), resolved.len()),
            thin: resolved.len() < THIN,
            issues: reopened.into_iter().collect(),
        }
    }
}
