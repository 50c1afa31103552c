//! What to read: the commits behind the rates.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::engine::explain::excerpt::Excerpt;
use crate::model::Loss;
use crate::model::{Cause, Cohort, Name, ObjectId, Row, hours};

const LIST_LENGTH: usize = 3;
/// Below this, one line decides a commit's survival.
const LEAST_FOR_SURVIVAL: u32 = 10;
const LEAST_FOR_LARGE: u32 = 64;

/// A commit that removed lines of another.
#[derive(Clone, Debug, Serialize)]
pub struct Remover {
    pub commit: ObjectId,
    pub subject: Name,
    pub url: Option<String>,
    pub lines: u32,
    pub hours: f64,
    /// The cause of most of those lines.
    pub cause: Cause,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pick {
    pub repository: Name,
    pub commit: ObjectId,
    pub subject: String,
    pub url: Option<String>,
    pub cohort: Cohort,
    pub added: u32,
    pub lost: u32,
    pub lost_to_fixes_and_reverts: u32,
    /// Fixes and reverts first, then by lines.
    pub removers: Vec<Remover>,
    /// What a person who read it recorded.
    pub redone_because: Option<Name>,
    /// `None` unless excerpts were asked for and the repository is at hand.
    pub excerpts: Option<Vec<Excerpt>>,
}

/// Three short lists. A commit is in only the first that it makes, and no bot's is in any.
#[derive(Clone, Debug, Serialize)]
pub struct Reading {
    pub most_lost_to_fixes: Vec<Pick>,
    pub lowest_survival: Vec<Pick>,
    /// Large commits that nobody has touched since, which may only mean that nobody looked.
    pub untouched: Vec<Pick>,
}

impl Reading {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let rows: Vec<_> = rows
            .into_iter()
            .filter(|row| row.is_measured() && row.cohort() != Cohort::Bot)
            .collect();
        let mut taken = Vec::new();
        let mut top = |score: &dyn Fn(&Row, u32, u32) -> Option<u64>| {
            let fresh = rows
                .iter()
                .copied()
                .filter(|row| !taken.contains(&row.commit));
            let mut scored: Vec<_> = fresh
                .filter_map(|row| Some(((score(row, row.added?, row.lost?)?, row.added), row)))
                .collect();
            scored.sort_by_key(|&(score, _)| Reverse(score));
            scored.truncate(LIST_LENGTH);
            taken.extend(scored.iter().map(|(_, row)| row.commit));
            scored.into_iter().map(|(_, row)| Pick::of(row)).collect()
        };
        Self {
            most_lost_to_fixes: top(&|row, _, _| {
                Some(row.lost_where(|loss| loss.cause.is_corrective()).into())
                    .filter(|&lost| lost > 0)
            }),
            lowest_survival: top(&|_, added, lost| {
                (added >= LEAST_FOR_SURVIVAL && lost > 0)
                    .then(|| (u64::from(lost) << 32) / u64::from(added))
            }),
            untouched: top(&|row, added, _| {
                (added >= LEAST_FOR_LARGE && row.losses.is_empty() && row.lost_exact <= Some(0))
                    .then_some(added.into())
            }),
        }
    }

    /// The commits that were redone.
    pub fn redone_mut(&mut self) -> impl Iterator<Item = &mut Pick> {
        self.most_lost_to_fixes
            .iter_mut()
            .chain(&mut self.lowest_survival)
    }
}

impl Pick {
    fn of(row: &Row) -> Self {
        let losses: Vec<_> = row.losses_in_window().collect();
        let remover = |losses: &[&Loss]| {
            let mut by_cause: BTreeMap<Cause, u32> = BTreeMap::new();
            losses
                .iter()
                .for_each(|loss| *by_cause.entry(loss.cause).or_default() += loss.lines);
            Remover {
                commit: losses[0].by,
                subject: losses[0].subject.clone(),
                url: row.run.link(losses[0].by),
                lines: by_cause.values().sum(),
                hours: hours(losses[0].seconds),
                cause: by_cause
                    .iter()
                    .min_by_key(|&(_, &lines)| Reverse(lines))
                    .map_or(Cause::Other, |(&cause, _)| cause),
            }
        };
        let mut removers: Vec<_> = losses.chunk_by(|a, b| a.by == b.by).map(remover).collect();
        removers.sort_by_key(|remover| Reverse((remover.cause.is_corrective(), remover.lines)));
        let (added, lost) = row.counts().unwrap_or_default();
        Self {
            repository: row.repository.clone(),
            commit: row.commit,
            subject: row.subject.to_string(),
            url: row.run.link(row.commit),
            cohort: row.cohort(),
            added,
            lost,
            lost_to_fixes_and_reverts: row.lost_where(|loss| loss.cause.is_corrective()),
            removers,
            redone_because: row.redone_because.clone(),
            excerpts: None,
        }
    }

    /// The commit that took most of its lines.
    pub fn main_remover(&self) -> Option<&Remover> {
        self.removers
            .iter()
            .min_by_key(|remover| Reverse(remover.lines))
    }
}
