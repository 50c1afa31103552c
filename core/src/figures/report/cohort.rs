//! One cohort's plain counts.

use serde::Serialize;
use strum::VariantArray;

use crate::figures::reverts::RevertShare;
use crate::figures::stats::median;
use crate::figures::stats::proportions::Fraction;
use crate::model::time::DAY;
use crate::model::{Cause, Cohort, LineCount, Loss, LossKind, Row, Rule, hours};

/// A named part of some whole.
#[derive(Clone, Debug, Serialize)]
pub struct Part<K> {
    pub name: K,
    #[serde(flatten)]
    pub fraction: Fraction,
}

#[derive(Clone, Debug, Serialize)]
pub struct CohortSummary {
    pub cohort: Cohort,
    #[serde(flatten)]
    pub lines: LineCount,
    /// Of added lines.
    pub to_fixes_and_reverts: Fraction,
    /// The age by which half of the lost lines had gone.
    pub hours_to_half_of_losses: Option<f64>,
    pub median_hours_to_first_rework: Option<f64>,
    /// This and the next three are of lost lines.
    pub lost_within_a_day: Fraction,
    pub lost_to_next_commit: Fraction,
    pub causes: Vec<Part<Cause>>,
    pub kinds: Vec<Part<LossKind>>,
    /// Of measured commits.
    pub rules: Vec<Part<Rule>>,
    pub reverts: RevertShare,
}

struct Lost {
    seconds: i64,
    lines: u32,
    kind: LossKind,
    cause: Cause,
    next_landing: bool,
}

impl Lost {
    fn of(
        &Loss {
            seconds,
            lines,
            kind,
            cause,
            next_landing,
            ..
        }: &Loss,
    ) -> Self {
        Self {
            seconds,
            lines,
            kind,
            cause,
            next_landing,
        }
    }
}

impl CohortSummary {
    pub(super) fn of(cohort: Cohort, rows: &[&Row]) -> Self {
        let members: Vec<_> = rows
            .iter()
            .copied()
            .filter(|row| row.cohort() == cohort && row.is_measured())
            .collect();
        let lines = LineCount::of(members.iter().copied());
        // Copies lie side by side, which makes the many passes below quick over millions of rows.
        let mut losses: Vec<_> = members
            .iter()
            .flat_map(|row| row.losses_in_window())
            .map(Lost::of)
            .collect();
        losses.sort_unstable_by_key(|loss| loss.seconds);
        let sum = |counts: &dyn Fn(&Lost) -> bool| {
            losses
                .iter()
                .filter(|loss| counts(loss))
                .map(|loss| u64::from(loss.lines))
                .sum()
        };
        let of_lost = |counts: &dyn Fn(&Lost) -> bool| Fraction::new(sum(counts), lines.lost);
        let mut gone = 0;
        let halfway = losses.iter().find(|loss| {
            gone += u64::from(loss.lines);
            2 * gone >= lines.lost
        });
        let kinds = [LossKind::Edited, LossKind::Rewritten, LossKind::Deleted];
        Self {
            cohort,
            lines,
            to_fixes_and_reverts: Fraction::new(
                sum(&|loss| loss.cause.is_corrective()),
                lines.added,
            ),
            hours_to_half_of_losses: halfway.map(|loss| hours(loss.seconds)),
            median_hours_to_first_rework: median(
                members
                    .iter()
                    .filter_map(|row| row.hours_to_first_rework())
                    .collect(),
            ),
            lost_within_a_day: of_lost(&|loss| loss.seconds <= DAY),
            lost_to_next_commit: of_lost(&|loss| loss.next_landing),
            causes: Cause::VARIANTS
                .iter()
                .map(|&name| Part {
                    name,
                    fraction: of_lost(&|loss| loss.cause == name),
                })
                .collect(),
            kinds: kinds
                .map(|name| Part {
                    name,
                    fraction: of_lost(&|loss| loss.kind == name),
                })
                .into(),
            rules: Rule::VARIANTS
                .iter()
                .map(|&name| Part {
                    name,
                    fraction: Fraction::of(members.iter().filter_map(|row| row.meets(name))),
                })
                .collect(),
            reverts: RevertShare::of(cohort, rows.iter().copied()),
        }
    }
}
