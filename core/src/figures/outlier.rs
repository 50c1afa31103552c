//! Names the one commit that makes a figure what it is.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::model::{Loss, Name, ObjectId, Row};

/// A commit is named when it holds this much of a cohort's lost lines.
pub(crate) const OUTLIER_SHARE: f64 = 0.25;

/// What a commit did to the lost lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Deed {
    Wrote,
    Removed,
}

/// A commit that wrote, or removed, a large part of some lost lines.
#[derive(Clone, Debug, Serialize)]
pub struct Outlier {
    pub repository: Name,
    pub commit: ObjectId,
    pub subject: Name,
    pub url: Option<String>,
    pub deed: Deed,
    pub lines: u64,
    /// Its part of the lost lines.
    pub share: f64,
}

impl Outlier {
    /// The commit that holds most of these losses, if that is at least `least_share` of them.
    pub(crate) fn among<'a>(
        losses: impl Iterator<Item = (&'a Row, &'a Loss)>,
        least_share: f64,
    ) -> Option<Self> {
        let mut removers = Ranking::default();
        let mut writers = Ranking::default();
        let mut total = 0;
        for (row, loss) in losses {
            removers.add(&loss.by, row, loss);
            writers.add(&row.commit, row, loss);
            total += u64::from(loss.lines);
        }
        let remover = removers.top()?;
        let writer = writers.top()?;
        let (deed, top, commit, subject) = if remover.lines >= writer.lines {
            (
                Deed::Removed,
                remover,
                remover.loss.by,
                &*remover.loss.subject,
            )
        } else {
            (Deed::Wrote, writer, writer.row.commit, &*writer.row.subject)
        };
        let share = top.lines as f64 / total as f64;
        (share >= least_share).then(|| Self {
            repository: top.row.repository.clone(),
            commit,
            subject: subject.into(),
            url: top.row.run.link(commit),
            deed,
            lines: top.lines,
            share,
        })
    }
}

/// A commit's lost lines, and one of the losses that they were summed from.
#[derive(Clone, Copy)]
struct Holding<'a> {
    lines: u64,
    row: &'a Row,
    loss: &'a Loss,
}

#[derive(Default)]
struct Ranking<'a>(FxHashMap<&'a ObjectId, Holding<'a>>);

impl<'a> Ranking<'a> {
    fn add(&mut self, commit: &'a ObjectId, row: &'a Row, loss: &'a Loss) {
        self.0
            .entry(commit)
            .or_insert(Holding {
                lines: 0,
                row,
                loss,
            })
            .lines += u64::from(loss.lines);
    }

    fn top(&self) -> Option<Holding<'a>> {
        let top = self
            .0
            .iter()
            .min_by_key(|&(commit, holding)| (Reverse(holding.lines), commit));
        top.map(|(_, &holding)| holding)
    }
}
