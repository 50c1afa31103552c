//! What like work loses, and whether a cell loses more than chance would explain.

use rustc_hash::FxHashMap;
use strum::VariantArray;

use super::dimension::Dimension;
use crate::figures::compare::{HEAVIEST, LEAST_WEEKS, SIZE_NAMES, size_class};
use crate::figures::stats::{THIN_CELL, t_two_sided, tidy};
use crate::model::{Cohort, FileCount, Loss, Name, ObjectId, PathClass, Row};

/// Every cell is taken to have lost this many more lines at the usual rate, which pulls small
/// cells towards it.
const PRIOR_LOST_LINES: f64 = 25.0;

/// What makes so many lines weigh no more than a commit may.
fn cap(lines: u32) -> f64 {
    f64::from(lines.min(HEAVIEST)) / f64::from(lines.max(1))
}

/// A loss rate as plain counts give it, and with each commit's weight capped.
#[derive(Clone, Copy, Default)]
struct UsualLoss {
    added: f64,
    lost: f64,
    capped_added: f64,
    capped_lost: f64,
}

type BySizeAndClass = [[UsualLoss; PathClass::VARIANTS.len()]; SIZE_NAMES.len()];

/// The loss of each repository's lines, by commit size and path class. Bots are left out.
pub(super) struct LikeWork<'a> {
    by: Dimension,
    repositories: FxHashMap<&'a Name, BySizeAndClass>,
}

impl<'a> LikeWork<'a> {
    /// The dimension being mapped is not matched, or it would explain itself away.
    pub fn of(measured: &[&'a Row], by: Dimension) -> Self {
        let mut repositories: FxHashMap<_, BySizeAndClass> = FxHashMap::default();
        for row in measured {
            let table = repositories.entry(&row.repository).or_default();
            let scale = cap(row.added.unwrap_or(0));
            for file in row.files.iter().filter(|_| row.cohort() != Cohort::Bot) {
                let usual = &mut table[size_index(row, by)][class_index(file, by)];
                let lost = f64::from(file.lost.unwrap_or(0));
                usual.added += f64::from(file.added);
                usual.lost += lost;
                usual.capped_added += scale * f64::from(file.added);
                usual.capped_lost += scale * lost;
            }
        }
        Self { by, repositories }
    }

    pub fn count_repositories(&self) -> usize {
        self.repositories.len()
    }

    /// Adds one of its commit's files to a contribution.
    pub fn add(&self, contribution: &mut Contribution<'_>, file: &FileCount) {
        let row = contribution.row;
        let usual = &self.repositories[&row.repository][size_index(row, self.by)]
            [class_index(file, self.by)];
        contribution.added = contribution.added.saturating_add(file.added);
        contribution.lost = contribution.lost.saturating_add(file.lost.unwrap_or(0));
        if usual.added > 0.0 {
            let added = f64::from(file.added);
            contribution.expected += usual.lost / usual.added * added;
            contribution.expected_by_capped_rate += usual.capped_lost / usual.capped_added * added;
        }
    }
}

fn size_index(row: &Row, by: Dimension) -> usize {
    if by == Dimension::Size {
        0
    } else {
        size_class(row.added.unwrap_or(0))
    }
}

fn class_index(file: &FileCount, by: Dimension) -> usize {
    if by == Dimension::Class {
        0
    } else {
        file.class as usize
    }
}

/// The lines that one commit brought to one cell.
pub(super) struct Contribution<'a> {
    pub row: &'a Row,
    pub added: u32,
    pub lost: u32,
    /// What like work would have lost of them.
    pub expected: f64,
    expected_by_capped_rate: f64,
}

impl<'a> Contribution<'a> {
    pub fn new(row: &'a Row) -> Self {
        Self {
            row,
            added: 0,
            lost: 0,
            expected: 0.0,
            expected_by_capped_rate: 0.0,
        }
    }

    fn capped_excess(&self) -> f64 {
        cap(self.added) * (f64::from(self.lost) - self.expected_by_capped_rate)
    }
}

/// One cell's commits and their losses.
#[derive(Default)]
pub(super) struct CellLines<'a> {
    pub contributions: Vec<Contribution<'a>>,
    /// Each with the position of its contribution.
    pub losses: Vec<(usize, &'a Loss)>,
}

/// How a cell's loss compares with the usual.
pub(super) struct Standing {
    pub times_usual: f64,
    /// How often chance alone gives such an excess. `None` if the cell is too small to be tested.
    pub p_value: Option<f64>,
}

impl CellLines<'_> {
    fn without_bots(&self) -> impl Iterator<Item = &Contribution<'_>> {
        self.contributions
            .iter()
            .filter(|part| part.row.cohort() != Cohort::Bot)
    }

    /// An excess counts only as far as it stays without the one commit that makes most of it.
    pub fn standing(&self) -> Standing {
        let excess: f64 = self.without_bots().map(Contribution::capped_excess).sum();
        let expected: f64 = self
            .without_bots()
            .map(|part| cap(part.added) * part.expected_by_capped_rate)
            .sum();
        let steady = if excess > 0.0 {
            (excess - self.largest_part()).max(0.0)
        } else {
            excess
        };
        Standing {
            times_usual: tidy(1.0 + steady / (expected + PRIOR_LOST_LINES)),
            p_value: self.p_value(excess, tidy(steady.max(0.0))),
        }
    }

    /// The most that one commit adds to the excess, as a writer or as a remover.
    fn largest_part(&self) -> f64 {
        let mut removed: FxHashMap<&ObjectId, f64> = FxHashMap::default();
        for &(position, loss) in &self.losses {
            let part = &self.contributions[position];
            if part.row.cohort() != Cohort::Bot {
                *removed.entry(&loss.by).or_default() += cap(part.added) * f64::from(loss.lines);
            }
        }
        let written = self.without_bots().map(Contribution::capped_excess);
        written.chain(removed.into_values()).fold(0.0, f64::max)
    }

    /// A t test of the steady excess, with weeks as clusters.
    fn p_value(&self, excess: f64, steady: f64) -> Option<f64> {
        let mut weeks: FxHashMap<u32, WeekExcess> = FxHashMap::default();
        for part in self.without_bots() {
            let week = weeks.entry(part.row.landed_at.week()).or_default();
            week.weight += f64::from(part.added.min(HEAVIEST));
            week.excess += part.capped_excess();
        }
        if weeks.len() < LEAST_WEEKS.max(THIN_CELL) {
            return None;
        }
        let per_line = excess / weeks.values().map(|week| week.weight).sum::<f64>();
        let squares: f64 = weeks
            .values()
            .map(|week| (week.excess - per_line * week.weight).powi(2))
            .sum();
        let freedom = weeks.len() - 1;
        let error = (squares * weeks.len() as f64 / freedom as f64).sqrt();
        Some(t_two_sided(steady, error, freedom))
    }
}

#[derive(Default)]
struct WeekExcess {
    weight: f64,
    excess: f64,
}
