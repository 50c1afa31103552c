//! Names the one commit that makes a figure what it is.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::model::{Loss, Name, ObjectId, Row};

/// A commit is named when it holds this much of a cohort's lost lines.
pub(crate) const OUTLIER_SHARE: f64 = 0.25;
/// Fewer lines explain no figure that is worth explaining.
const LEAST_LINES: u64 = 20;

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

/// Looks for the commit that holds most of some losses.
#[derive(Default)]
pub(crate) struct OutlierSearch {
    lines: u64,
    top: Option<Outlier>,
}

impl OutlierSearch {
    /// Takes the losses of one repository. No commit wrote or removed lines in two.
    pub fn add<'a>(&mut self, losses: impl Iterator<Item = (&'a Row, &'a Loss)>) {
        let mut removers = Ranking::default();
        let mut writers = Ranking::default();
        for (row, loss) in losses {
            removers.add(&loss.by, row, loss);
            writers.add(&row.commit, row, loss);
            self.lines += u64::from(loss.lines);
        }
        if let Some(Holding { lines, row, loss }) = removers.top() {
            self.consider(row, loss.by, &loss.subject, Deed::Removed, lines);
        }
        if let Some(Holding { lines, row, .. }) = writers.top() {
            self.consider(row, row.commit, &row.subject, Deed::Wrote, lines);
        }
    }

    fn consider(&mut self, row: &Row, commit: ObjectId, subject: &str, deed: Deed, lines: u64) {
        if lines > self.top.as_ref().map_or(0, |top| top.lines) {
            self.top = Some(Outlier {
                repository: row.repository.clone(),
                commit,
                subject: subject.into(),
                url: row.run.link(commit),
                deed,
                lines,
                share: 0.0,
            });
        }
    }

    /// That commit, if it holds at least `least_share` of the lost lines.
    pub fn finish(self, least_share: f64) -> Option<Outlier> {
        let top = self.top?;
        let share = top.lines as f64 / self.lines as f64;
        (share >= least_share && top.lines >= LEAST_LINES).then_some(Outlier { share, ..top })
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
