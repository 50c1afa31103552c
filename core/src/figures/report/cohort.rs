//! One cohort's plain counts.

use serde::Serialize;
use strum::VariantArray;

use crate::figures::outlier::{OUTLIER_SHARE, Outlier};
use crate::figures::reverts::RevertShare;
use crate::figures::stats::median;
use crate::figures::stats::proportions::Fraction;
use crate::model::time::DAY;
use crate::model::{Cause, Cohort, LineCount, Loss, LossKind, Row, Rule, hours};

const KINDS: [LossKind; 3] = [LossKind::Edited, LossKind::Rewritten, LossKind::Deleted];

/// A named part of some whole.
#[derive(Clone, Debug, Serialize)]
pub struct Part<K> {
    pub name: K,
    #[serde(flatten)]
    pub fraction: Fraction,
}

/// What became of one cohort's measured commits, with nothing matched or capped.
#[derive(Clone, Debug, Serialize)]
pub struct CohortSummary {
    pub cohort: Cohort,
    #[serde(flatten)]
    pub lines: LineCount,
    /// Of added lines.
    pub to_fixes_and_reverts: Fraction,
    /// Of measured commits.
    pub needed_correction: Fraction,
    /// Of the lines written, which are these and the added ones.
    pub lost_before_landing: Fraction,
    /// The commit that wrote or removed a quarter of the lost lines or more.
    pub outlier: Option<Outlier>,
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

impl CohortSummary {
    pub(super) fn of(cohort: Cohort, rows: &[&Row]) -> Self {
        let own = rows.iter().copied().filter(|row| row.cohort() == cohort);
        let measured: Vec<_> = own.clone().filter(|row| row.is_measured()).collect();
        let lines = LineCount::of(measured.iter().copied());
        let losses = LostLines::of(&measured, lines.lost);
        let before_landing: u64 = own
            .filter(|row| row.is_window_over())
            .filter_map(|row| row.lost_before_landing)
            .map(u64::from)
            .sum();
        let row_losses = measured
            .iter()
            .flat_map(|&row| row.losses_in_window().map(move |loss| (row, loss)));
        Self {
            cohort,
            lines,
            to_fixes_and_reverts: Fraction::new(
                losses.part(|loss| loss.cause.is_corrective()).count,
                lines.added,
            ),
            needed_correction: Fraction::of(
                measured.iter().filter_map(|row| row.needed_correction()),
            ),
            lost_before_landing: Fraction::new(before_landing, before_landing + lines.added),
            outlier: Outlier::among(row_losses, OUTLIER_SHARE),
            hours_to_half_of_losses: losses.seconds_to_half().map(hours),
            median_hours_to_first_rework: median(
                measured
                    .iter()
                    .filter_map(|row| row.hours_to_first_rework())
                    .collect(),
            ),
            lost_within_a_day: losses.part(|loss| loss.seconds <= DAY),
            lost_to_next_commit: losses.part(|loss| loss.next_landing),
            causes: parts(Cause::VARIANTS, |cause| {
                losses.part(|loss| loss.cause == cause)
            }),
            kinds: parts(&KINDS, |kind| losses.part(|loss| loss.kind == kind)),
            rules: parts(Rule::VARIANTS, |rule| {
                Fraction::of(measured.iter().filter_map(|row| row.meets(rule)))
            }),
            reverts: RevertShare::of(cohort, rows.iter().copied()),
        }
    }
}

fn parts<K: Copy>(names: &[K], fraction_of: impl Fn(K) -> Fraction) -> Vec<Part<K>> {
    names
        .iter()
        .map(|&name| Part {
            name,
            fraction: fraction_of(name),
        })
        .collect()
}

/// What is counted of a [`Loss`]. Copies lie side by side, so passes over millions are quick.
struct LossFacts {
    seconds: i64,
    lines: u32,
    kind: LossKind,
    cause: Cause,
    next_landing: bool,
}

impl LossFacts {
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

/// A cohort's losses, the earliest first.
struct LostLines {
    losses: Vec<LossFacts>,
    total: u64,
}

impl LostLines {
    fn of(rows: &[&Row], total: u64) -> Self {
        let mut losses: Vec<_> = rows
            .iter()
            .flat_map(|row| row.losses_in_window())
            .map(LossFacts::of)
            .collect();
        losses.sort_unstable_by_key(|loss| loss.seconds);
        Self { losses, total }
    }

    fn part(&self, counts: impl Fn(&LossFacts) -> bool) -> Fraction {
        let counted = self.losses.iter().filter(|loss| counts(loss));
        Fraction::new(counted.map(|loss| u64::from(loss.lines)).sum(), self.total)
    }

    fn seconds_to_half(&self) -> Option<i64> {
        let mut gone = 0;
        for loss in &self.losses {
            gone += u64::from(loss.lines);
            if 2 * gone >= self.total {
                return Some(loss.seconds);
            }
        }
        None
    }
}
