//! One cohort's plain counts.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::VariantArray;

use crate::figures::outlier::{OUTLIER_SHARE, Outlier, OutlierSearch};
use crate::figures::reverts::RevertShare;
use crate::figures::stats::median;
use crate::figures::stats::proportions::Fraction;
use crate::model::time::DAY;
use crate::model::{Cause, Cohort, LineCount, Loss, LossKind, Row, Rule, hours, share};

const KINDS: [LossKind; 3] = [LossKind::Edited, LossKind::Rewritten, LossKind::Deleted];
/// In seconds. Ages are printed to a hundredth of an hour.
const AGE_STEP: i64 = 36;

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

/// Gathers a [`CohortSummary`], a repository at a time.
pub(super) struct CohortTally {
    cohort: Cohort,
    lines: LineCount,
    needed_correction: Fraction,
    rules: [Fraction; Rule::VARIANTS.len()],
    losses: LostLines,
    outlier: OutlierSearch,
    hours_to_first_rework: Vec<f64>,
    reverts: RevertShare,
}

impl CohortTally {
    pub fn new(cohort: Cohort) -> Self {
        Self {
            cohort,
            lines: LineCount::default(),
            needed_correction: Fraction::default(),
            rules: Default::default(),
            losses: LostLines::default(),
            outlier: OutlierSearch::default(),
            hours_to_first_rework: Vec::new(),
            reverts: RevertShare::of(cohort, []),
        }
    }

    /// Takes its own of one repository's rows.
    pub fn add(&mut self, rows: &[&Row]) {
        let mut own = rows.to_vec();
        own.retain(|row| row.cohort() == self.cohort && row.is_window_over());
        for row in &own {
            self.add_row(row);
        }
        self.outlier.add(
            own.iter()
                .flat_map(|&row| row.losses_in_window().map(move |loss| (row, loss))),
        );
        self.add_reverts(&RevertShare::of(self.cohort, own));
    }

    fn add_row(&mut self, row: &Row) {
        let Some((added, lost)) = row.counts() else {
            return;
        };
        self.lines.add(added, lost);
        self.needed_correction += Fraction::of(row.needed_correction());
        for (met, &rule) in self.rules.iter_mut().zip(Rule::VARIANTS) {
            *met += Fraction::of(row.meets(rule));
        }
        self.hours_to_first_rework
            .extend(row.hours_to_first_rework());
        for loss in row.losses_in_window() {
            self.losses.add(loss);
        }
    }

    fn add_reverts(&mut self, more: &RevertShare) {
        let RevertShare {
            commits, counts, ..
        } = &mut self.reverts;
        *commits += more.commits;
        counts.reverted += more.counts.reverted;
        counts.unclassified += more.counts.unclassified;
        counts.business += more.counts.business;
        counts.share = share(counts.reverted, *commits);
        counts.upper_bound = share(counts.reverted + counts.unclassified, *commits);
    }

    pub fn finish(self) -> CohortSummary {
        let Self { lines, losses, .. } = self;
        CohortSummary {
            cohort: self.cohort,
            lines,
            to_fixes_and_reverts: Fraction::new(losses.to_corrections, lines.added),
            needed_correction: self.needed_correction,
            outlier: self.outlier.finish(OUTLIER_SHARE),
            hours_to_half_of_losses: losses.hours_to_half(lines.lost),
            median_hours_to_first_rework: median(self.hours_to_first_rework),
            lost_within_a_day: Fraction::new(losses.within_a_day, lines.lost),
            lost_to_next_commit: Fraction::new(losses.to_next_landing, lines.lost),
            causes: parts(Cause::VARIANTS, |cause| {
                Fraction::new(losses.by_cause[cause as usize], lines.lost)
            }),
            kinds: parts(&KINDS, |kind| {
                Fraction::new(losses.by_kind[kind as usize], lines.lost)
            }),
            rules: parts(Rule::VARIANTS, |rule| self.rules[rule as usize]),
            reverts: self.reverts,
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

/// A cohort's lost lines, by when and why they went.
#[derive(Default)]
struct LostLines {
    /// By age, in steps of [`AGE_STEP`].
    by_age: BTreeMap<i64, u64>,
    by_cause: [u64; Cause::VARIANTS.len()],
    by_kind: [u64; KINDS.len()],
    to_corrections: u64,
    within_a_day: u64,
    to_next_landing: u64,
}

impl LostLines {
    fn add(&mut self, loss: &Loss) {
        let lines = u64::from(loss.lines);
        let step = (loss.seconds.max(0) + AGE_STEP / 2) / AGE_STEP;
        *self.by_age.entry(step).or_default() += lines;
        self.by_cause[loss.cause as usize] += lines;
        self.by_kind[loss.kind as usize] += lines;
        if loss.cause.is_corrective() {
            self.to_corrections += lines;
        }
        if loss.seconds <= DAY {
            self.within_a_day += lines;
        }
        if loss.next_landing {
            self.to_next_landing += lines;
        }
    }

    fn hours_to_half(&self, total: u64) -> Option<f64> {
        let mut gone = 0;
        for (&step, &lines) in &self.by_age {
            gone += lines;
            if 2 * gone >= total {
                return Some(hours(step * AGE_STEP));
            }
        }
        None
    }
}
