//! What like work loses.

use rustc_hash::FxHashMap;

use super::dimension::Dimension;
use crate::figures::compare::{HEAVIEST, size_class};
use crate::model::{Cause, Cohort, FileCount, Loss, PathClass, Row};

/// What makes so many lines weigh no more than a commit may.
pub(super) fn cap(lines: u32) -> f64 {
    f64::from(lines.min(HEAVIEST)) / f64::from(lines.max(1))
}

/// A row's losses inside its window, by file.
pub(super) struct FileLosses<'a>(Vec<&'a Loss>);

impl<'a> FileLosses<'a> {
    pub fn of(row: &'a Row) -> Self {
        let mut losses: Vec<_> = row.losses_in_window().collect();
        losses.sort_by_key(|loss| &loss.path);
        Self(losses)
    }

    pub fn in_file(&self, file: &FileCount) -> &[&'a Loss] {
        let start = self.0.partition_point(|loss| loss.path < file.path);
        let end = self.0.partition_point(|loss| loss.path <= file.path);
        &self.0[start..end]
    }

    fn count_ranked(&self, file: &FileCount) -> f64 {
        let ranked = self.in_file(file).iter().filter(|loss| is_ranked(loss));
        ranked.map(|loss| f64::from(loss.lines)).sum()
    }
}

/// Every release replaces the last one's version number, which must not make a hot spot.
pub(super) fn is_ranked(loss: &Loss) -> bool {
    loss.cause != Cause::Bump
}

/// A loss rate as plain counts give it, and as cells are ranked: with commits capped, and no bumps.
#[derive(Clone, Copy, Default)]
struct UsualLoss {
    added: f64,
    lost: f64,
    capped_added: f64,
    capped_lost: f64,
}

/// What makes lines of one repository like work.
#[derive(PartialEq, Eq, Hash)]
struct WorkKind {
    size: Option<usize>,
    class: Option<PathClass>,
    month: Option<u32>,
}

impl WorkKind {
    /// The dimension being mapped is not matched, or it would explain itself away. Agents and
    /// models come and go, so theirs is the work of the same month.
    fn of(row: &Row, file: &FileCount, by: Dimension) -> Self {
        let is_by_tool = matches!(by, Dimension::Agent | Dimension::Model);
        Self {
            size: (by != Dimension::Size).then(|| size_class(row.added.unwrap_or(0))),
            class: (by != Dimension::Class).then_some(file.class),
            month: is_by_tool.then(|| row.landed_at.month()),
        }
    }
}

/// The loss of each kind of work in one repository. Bots are left out.
pub(super) struct LikeWork {
    by: Dimension,
    kinds: FxHashMap<WorkKind, UsualLoss>,
}

impl LikeWork {
    pub fn of(measured: &[&Row], by: Dimension) -> Self {
        let mut kinds: FxHashMap<_, UsualLoss> = FxHashMap::default();
        for row in measured.iter().filter(|row| row.cohort() != Cohort::Bot) {
            let scale = cap(row.added.unwrap_or(0));
            let losses = FileLosses::of(row);
            for file in &row.files {
                let usual = kinds.entry(WorkKind::of(row, file, by)).or_default();
                usual.added += f64::from(file.added);
                usual.lost += f64::from(file.lost.unwrap_or(0));
                usual.capped_added += scale * f64::from(file.added);
                usual.capped_lost += scale * losses.count_ranked(file);
            }
        }
        Self { by, kinds }
    }

    /// Adds one of its commit's files to a contribution.
    pub fn add(
        &self,
        contribution: &mut Contribution<'_>,
        file: &FileCount,
        losses: &FileLosses<'_>,
    ) {
        contribution.ranked_lost += losses.count_ranked(file);
        contribution.added = contribution.added.saturating_add(file.added);
        contribution.lost = contribution.lost.saturating_add(file.lost.unwrap_or(0));
        let kind = WorkKind::of(contribution.row, file, self.by);
        if let Some(usual) = self.kinds.get(&kind).filter(|usual| usual.added > 0.0) {
            let added = f64::from(file.added);
            contribution.expected += usual.lost / usual.added * added;
            contribution.expected_by_capped_rate += usual.capped_lost / usual.capped_added * added;
        }
    }
}

/// The lines that one commit brought to one cell.
pub(super) struct Contribution<'a> {
    pub row: &'a Row,
    pub added: u32,
    pub lost: u32,
    /// What like work would have lost of them.
    pub expected: f64,
    ranked_lost: f64,
    expected_by_capped_rate: f64,
}

impl<'a> Contribution<'a> {
    pub fn new(row: &'a Row) -> Self {
        Self {
            row,
            added: 0,
            lost: 0,
            expected: 0.0,
            ranked_lost: 0.0,
            expected_by_capped_rate: 0.0,
        }
    }

    pub fn capped_expected(&self) -> f64 {
        cap(self.added) * self.expected_by_capped_rate
    }

    pub fn capped_excess(&self) -> f64 {
        cap(self.added) * self.ranked_lost - self.capped_expected()
    }
}
