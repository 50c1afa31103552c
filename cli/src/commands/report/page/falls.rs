//! Why a survival curve falls: for each day of age, the commit that took most lines.

use std::collections::BTreeMap;

use git_rework_core::figures::survival::Curve;
use git_rework_core::model::time::DAY;
use git_rework_core::model::{Cohort, Name, ObjectId, Row};
use serde::Serialize;

use super::commit::Shared;
use super::links::cohort_id;
use crate::render::chart::drawn_curves;

#[derive(Serialize)]
pub struct ListedCurve {
    cohort: &'static str,
    days: Vec<ListedDay>,
}

#[derive(Serialize)]
struct ListedDay {
    share: f64,
    fall: Option<ListedFall>,
}

#[derive(Serialize)]
struct ListedFall {
    lines: u64,
    repository: usize,
    by: usize,
    taken: u64,
    from: ObjectId,
}

/// The step of a cohort's curve that ends on a day.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    cohort: Cohort,
    day: usize,
}

/// What one commit took in one step.
struct Taking {
    repository: usize,
    by: ObjectId,
    subject: Name,
    lines: u64,
    /// The commit that lost most of them, and how many.
    from: ObjectId,
    lines_from: u64,
}

/// Gathers losses, a repository at a time.
#[derive(Default)]
pub struct Falls {
    lines: BTreeMap<Step, u64>,
    largest: BTreeMap<Step, Taking>,
}

impl Falls {
    pub fn add(&mut self, repository: usize, rows: &[&Row]) {
        let mut takings = BTreeMap::new();
        for row in rows {
            for losses in row.losses.chunk_by(|a, b| a.by == b.by) {
                let first = &losses[0];
                let lines = losses.iter().map(|loss| u64::from(loss.lines)).sum();
                let step = Step {
                    cohort: row.cohort(),
                    day: first.seconds.max(0).unsigned_abs().div_ceil(DAY as u64) as usize,
                };
                let taking = takings.entry((step, first.by)).or_insert_with(|| Taking {
                    repository,
                    by: first.by,
                    subject: first.subject.clone(),
                    lines: 0,
                    from: row.commit,
                    lines_from: 0,
                });
                taking.lines += lines;
                if lines > taking.lines_from {
                    taking.from = row.commit;
                    taking.lines_from = lines;
                }
            }
        }
        for ((step, _), taking) in takings {
            *self.lines.entry(step).or_default() += taking.lines;
            let largest = self.largest.get(&step).map_or(0, |largest| largest.lines);
            if taking.lines > largest {
                self.largest.insert(step, taking);
            }
        }
    }

    /// The curves that the chart draws, each day with its fall.
    pub fn along(&self, curves: &[Curve], shared: &mut Shared) -> Vec<ListedCurve> {
        let mut listed = Vec::new();
        for curve in drawn_curves(curves) {
            let cohort = curve.cohort;
            let days = curve.points.iter().map(|point| ListedDay {
                share: point.survival,
                fall: self.fall(
                    Step {
                        cohort,
                        day: point.day,
                    },
                    shared,
                ),
            });
            listed.push(ListedCurve {
                cohort: cohort_id(cohort),
                days: days.collect(),
            });
        }
        listed
    }

    fn fall(&self, step: Step, shared: &mut Shared) -> Option<ListedFall> {
        let taking = self.largest.get(&step)?;
        Some(ListedFall {
            lines: self.lines[&step],
            repository: taking.repository,
            by: shared.other(taking.by, &taking.subject),
            taken: taking.lines,
            from: taking.from,
        })
    }
}
