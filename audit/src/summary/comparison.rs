//! Compares two cohorts as `compare` does: over like work, and with an interval.
//!
//! Like work is of one month, path class and size, by its first revision's meaningful lines. So
//! only measured changes take part.

use git_rework_core::figures::compare::{Estimate, Item, ItemMatching, Verdict};
use git_rework_core::model::{RevertReason, share};
use rustc_hash::FxHashMap;
use serde::Serialize;
use strum::Display;

use super::measures::gravest_revert;
use crate::records::{Audit, ChangeRecord};
use crate::workspace::ChangeSource;

/// One cohort against another, in each measure.
#[derive(Debug, Serialize)]
pub struct CohortComparison {
    pub cohort: String,
    pub against: String,
    /// The share of a change's lines that was rewritten. A large change weighs as in `compare`.
    pub rewriting: MeasureGap,
    /// The same without changes that were amended or rebased. Only pull refs need that control.
    pub rewriting_unamended: Option<MeasureGap>,
    /// The share of changes that were reverted inside the window, unless for a business reason.
    pub reverts: MeasureGap,
    /// The share of changes that needed a review round.
    pub rounds: Option<MeasureGap>,
    /// The share of changes that fixed a defect which came back inside the window.
    pub reopens: Option<MeasureGap>,
}

/// What a gap shows of the first cohort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
pub enum GapVerdict {
    #[strum(to_string = "higher")]
    Higher,
    #[strum(to_string = "lower")]
    Lower,
    #[strum(to_string = "no clear difference")]
    NoClearDifference,
    #[strum(to_string = "too little data")]
    TooLittleData,
}

/// Rates are over the mix of work that both cohorts share. All are fractions.
#[derive(Debug, Serialize)]
pub struct MeasureGap {
    pub verdict: GapVerdict,
    pub rate: Option<f64>,
    pub other_rate: Option<f64>,
    pub gap: Option<f64>,
    /// The ends of the gap's 95% interval.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub ratio: Option<f64>,
    /// The smallest true gap that this data would find four times in five.
    pub detectable_gap: Option<f64>,
    /// The changes of each cohort that found a match.
    pub matched: usize,
    pub other_matched: usize,
    #[serde(skip)]
    pub sides: [GapSide; 2],
}

/// The changes of one cohort that stand behind a gap.
#[derive(Debug, Default)]
pub struct GapSide {
    /// Whether or not they found a match.
    pub compared: Vec<String>,
    /// Those whose outcome is not zero.
    pub affected: Vec<String>,
}

impl MeasureGap {
    fn new(estimate: &Estimate, sides: [GapSide; 2]) -> Self {
        Self {
            verdict: match estimate.verdict {
                Verdict::AgentHigher => GapVerdict::Higher,
                Verdict::AgentLower => GapVerdict::Lower,
                Verdict::NoClearDifference => GapVerdict::NoClearDifference,
                Verdict::TooLittleData => GapVerdict::TooLittleData,
            },
            rate: estimate.agent_loss,
            other_rate: estimate.human_loss,
            gap: estimate.gap,
            low: estimate.low,
            high: estimate.high,
            ratio: estimate.ratio,
            detectable_gap: estimate.detectable_gap,
            matched: estimate.agent_commits,
            other_matched: estimate.human_commits,
            sides,
        }
    }
}

/// One of the two cohorts of a comparison.
pub(super) struct NamedChanges<'a> {
    pub name: String,
    pub records: Vec<&'a ChangeRecord>,
}

/// How much a change weighs in a gap.
#[derive(Clone, Copy, PartialEq)]
enum Weighing {
    ByLines,
    Equally,
}

pub(super) struct Comparer<'a> {
    audit: &'a Audit,
    matching: ItemMatching,
    /// For each change that fixed defects whose window is over, whether one came back inside it.
    came_back: FxHashMap<&'a str, bool>,
}

impl<'a> Comparer<'a> {
    pub fn new(audit: &'a Audit, matching: ItemMatching) -> Self {
        let mut came_back: FxHashMap<_, bool> = FxHashMap::default();
        for defect in &audit.defects {
            let Some(end) = audit.window_end(defect.resolved_at) else {
                continue;
            };
            for change in &defect.fixing_changes {
                *came_back.entry(&**change).or_default() |=
                    defect.came_back_at().is_some_and(|at| at <= end);
            }
        }
        Self {
            audit,
            matching,
            came_back,
        }
    }

    pub fn compare(&self, sides: [NamedChanges<'_>; 2]) -> CohortComparison {
        let is_synced = self.audit.source == ChangeSource::Store;
        let rewriting = self.gap(&sides, Weighing::ByLines, rewritten_share);
        let rewriting_unamended = (!is_synced).then(|| {
            self.gap(&sides, Weighing::ByLines, |record| {
                rewritten_share(record).filter(|_| record.amended_or_rebased == Some(false))
            })
        });
        let reverts = self.gap_in_share(&sides, |record| {
            let reason = gravest_revert(record, self.audit.window_end(record.merged_at)?);
            Some(reason.is_some_and(|reason| reason != RevertReason::Business))
        });
        let rounds =
            is_synced.then(|| self.gap_in_share(&sides, |record| Some(record.review_rounds? > 0)));
        let reopens = is_synced.then(|| {
            self.gap_in_share(&sides, |record| {
                self.came_back.get(&*record.change_id).copied()
            })
        });
        let [cohort, against] = sides.map(|side| side.name);
        CohortComparison {
            cohort,
            against,
            rewriting,
            rewriting_unamended,
            reverts,
            rounds,
            reopens,
        }
    }

    /// The gap in the share of changes for which something holds, of those for which it is known.
    fn gap_in_share(
        &self,
        sides: &[NamedChanges<'_>; 2],
        holds: impl Fn(&ChangeRecord) -> Option<bool>,
    ) -> MeasureGap {
        self.gap(sides, Weighing::Equally, |record| {
            holds(record).map(f64::from)
        })
    }

    fn gap(
        &self,
        sides: &[NamedChanges<'_>; 2],
        weighing: Weighing,
        outcome_of: impl Fn(&ChangeRecord) -> Option<f64>,
    ) -> MeasureGap {
        let mut items = Vec::new();
        let mut behind = <[GapSide; 2]>::default();
        for (position, side) in sides.iter().enumerate() {
            for record in &side.records {
                let Some((lines, outcome)) = record.meaningful_lines.zip(outcome_of(record)) else {
                    continue;
                };
                behind[position].compared.push(record.change_id.clone());
                if outcome > 0.0 {
                    behind[position].affected.push(record.change_id.clone());
                }
                items.push(Item {
                    is_first: position == 0,
                    author: record.details.author,
                    is_agent_identity: record.details.is_opened_by_agent,
                    at: record.merged_at,
                    class: record.path_class,
                    lines,
                    is_weighted_by_lines: weighing == Weighing::ByLines,
                    outcome,
                });
            }
        }
        MeasureGap::new(&Estimate::of_items(&items, self.matching), behind)
    }
}

fn rewritten_share(record: &ChangeRecord) -> Option<f64> {
    share(record.rewritten_lines?, record.meaningful_lines?)
}
