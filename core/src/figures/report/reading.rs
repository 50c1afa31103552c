//! What to read: the commits behind the rates.
//!
//! Each entry should bear being forwarded unchecked, so the lists pass over weak evidence even if
//! that leaves them short.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::lead::{Lead, total};
use crate::engine::explain::excerpt::Excerpt;
use crate::model::{
    Cause, Cohort, CommitKind, Correction, CorrectionEvidence, CorrectionKind, Loss, Name,
    ObjectId, PathClass, Row, hours,
};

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

/// A commit worth reading. If its window is not over, its counts are those so far.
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

/// A fix or a revert worth reading, with the commit that it corrects.
#[derive(Clone, Debug, Serialize)]
pub struct CorrectionPick {
    pub repository: Name,
    /// The fix or the revert.
    pub commit: ObjectId,
    pub subject: Name,
    pub url: Option<String>,
    pub kind: CorrectionKind,
    pub evidence: CorrectionEvidence,
    pub said: bool,
    pub partial: bool,
    /// From the origin's landing.
    pub hours: f64,
    /// How many of the origin's lines it removed.
    pub lines: u32,
    pub origin: Pick,
    /// How many more rows it corrects.
    pub other_origins: usize,
}

/// Short lists, best first. No bot's commit, revert, re-land or import is in any as an original.
///
/// A commit is in only the first list that it makes, but for `most_lost_to_fixes`, which stands apart.
#[derive(Clone, Debug, Serialize)]
pub struct Reading {
    /// Work that a later commit took back without saying so, at any age.
    pub silently_undone: Vec<CorrectionPick>,
    pub agent_corrections: Vec<CorrectionPick>,
    pub other_corrections: Vec<CorrectionPick>,
    pub most_lost_to_fixes: Vec<Pick>,
    /// Refactorings and bumps aside.
    pub lowest_survival: Vec<Pick>,
    /// Large commits that nobody has touched since, which may only mean that nobody looked.
    pub untouched: Vec<Pick>,
}

impl Reading {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let rows: Vec<_> = rows.into_iter().filter(|row| is_listable(row)).collect();
        let mut leads: Vec<_> = rows.iter().flat_map(|row| Lead::all_of(row)).collect();
        leads.sort_by(Lead::best_first);
        let mut listed = Listed::default();
        Self {
            silently_undone: listed.corrections(&leads, |lead| !lead.correction.said),
            agent_corrections: listed.corrections(&leads, |lead| lead.is_said_of(Cohort::Agent)),
            other_corrections: listed.corrections(&leads, |lead| lead.is_said_of(Cohort::Human)),
            most_lost_to_fixes: Listed::default().picks(&rows, lost_to_corrections),
            lowest_survival: listed.picks(&rows, share_redone),
            untouched: listed.picks(&rows, size_if_untouched),
        }
    }

    /// The commits that were redone.
    pub fn redone_mut(&mut self) -> impl Iterator<Item = &mut Pick> {
        let corrections = self.silently_undone.iter_mut();
        let corrections = corrections
            .chain(&mut self.agent_corrections)
            .chain(&mut self.other_corrections);
        let origins = corrections.map(|correction| &mut correction.origin);
        origins
            .chain(&mut self.most_lost_to_fixes)
            .chain(&mut self.lowest_survival)
    }
}

fn is_listable(row: &Row) -> bool {
    row.cohort() != Cohort::Bot && row.kind.is_none_or(CommitKind::is_original_work)
}

fn lost_to_corrections(row: &Row) -> Option<u64> {
    let lost = row.lost_where(|loss| loss.cause.is_corrective());
    (lost > 0).then_some(lost.into())
}

/// In units of 2⁻³², if it is over half.
fn share_redone(row: &Row) -> Option<u64> {
    let added = row.added.filter(|&added| added >= LEAST_FOR_SURVIVAL)?;
    let redone = row.lost_where(|loss| {
        loss.seconds >= Correction::TOGETHER_SECONDS
            && !matches!(loss.cause, Cause::Bump | Cause::Refactor)
    });
    (redone > added / 2).then(|| (u64::from(redone) << 32) / u64::from(added))
}

/// Plans and notes are left alone whether or not they are right, so only source code counts.
fn size_if_untouched(row: &Row) -> Option<u64> {
    let added = row.added.filter(|&added| added >= LEAST_FOR_LARGE)?;
    let is_corrected = row.corrections.as_ref().is_some_and(|all| !all.is_empty());
    let is_untouched = row.losses.is_empty() && row.lost_exact <= Some(0) && !is_corrected;
    (is_untouched && row.path_class == Some(PathClass::Src)).then_some(added.into())
}

/// Fills lists so that no original and no remover is in them twice.
#[derive(Default)]
struct Listed {
    originals: FxHashSet<ObjectId>,
    removers: FxHashSet<ObjectId>,
}

impl Listed {
    /// Takes a place for both, unless either has one.
    fn admit(&mut self, original: ObjectId, remover: Option<ObjectId>) -> bool {
        let is_new = !self.originals.contains(&original)
            && remover.is_none_or(|remover| !self.removers.contains(&remover));
        if is_new {
            self.originals.insert(original);
            self.removers.extend(remover);
        }
        is_new
    }

    /// The first of `leads` that fit.
    fn corrections(
        &mut self,
        leads: &[Lead<'_>],
        fits: impl Fn(&Lead<'_>) -> bool,
    ) -> Vec<CorrectionPick> {
        leads
            .iter()
            .filter(|lead| fits(lead) && self.admit(lead.origin.commit, Some(lead.correction.by)))
            .take(LIST_LENGTH)
            .map(|lead| CorrectionPick::of(lead, leads))
            .collect()
    }

    /// The measured rows that score highest, and of equals the largest.
    fn picks(&mut self, rows: &[&Row], score: fn(&Row) -> Option<u64>) -> Vec<Pick> {
        let measured = rows.iter().filter(|row| row.is_measured());
        let mut scored: Vec<_> = measured
            .filter_map(|row| Some((score(row)?, row)))
            .collect();
        scored.sort_by_key(|(score, row)| Reverse((*score, row.added)));
        scored
            .into_iter()
            .map(|(_, row)| Pick::of(row))
            .filter(|pick| {
                self.admit(
                    pick.commit,
                    pick.main_remover().map(|remover| remover.commit),
                )
            })
            .take(LIST_LENGTH)
            .collect()
    }
}

impl CorrectionPick {
    fn of(lead: &Lead<'_>, leads: &[Lead<'_>]) -> Self {
        let Lead {
            origin, correction, ..
        } = lead;
        let origins = leads
            .iter()
            .filter(|other| other.correction.by == correction.by)
            .count();
        Self {
            repository: origin.repository.clone(),
            commit: correction.by,
            subject: correction.subject.clone(),
            url: origin.run.link(correction.by),
            kind: correction.kind,
            evidence: correction.evidence,
            said: correction.said,
            partial: correction.partial,
            hours: hours(correction.seconds),
            lines: lead.lines,
            origin: Pick::of(origin),
            other_origins: origins - 1,
        }
    }

    /// What happened to the origin, to be followed by "by" and the correction.
    pub fn verb(&self) -> &'static str {
        self.kind.verb(self.said, self.partial)
    }
}

impl Pick {
    fn of(row: &Row) -> Self {
        let losses = row.losses_so_far();
        let by_remover = losses.chunk_by(|a, b| a.by == b.by);
        let mut removers: Vec<_> = by_remover.map(|losses| Remover::of(row, losses)).collect();
        removers.sort_by_key(|remover| Reverse((remover.cause.is_corrective(), remover.lines)));
        let (added, lost) = row.counts().unwrap_or((row.lines(), total(losses.iter())));
        Self {
            repository: row.repository.clone(),
            commit: row.commit,
            subject: row.subject.to_string(),
            url: row.run.link(row.commit),
            cohort: row.cohort(),
            added,
            lost,
            lost_to_fixes_and_reverts: total(
                losses.iter().filter(|loss| loss.cause.is_corrective()),
            ),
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

impl Remover {
    /// `losses` are all to one commit, and there is at least one.
    fn of(row: &Row, losses: &[Loss]) -> Self {
        let mut by_cause: BTreeMap<Cause, u32> = BTreeMap::new();
        for loss in losses {
            let lines = by_cause.entry(loss.cause).or_default();
            *lines = lines.saturating_add(loss.lines);
        }
        let main_cause = by_cause
            .into_iter()
            .min_by_key(|&(_, lines)| Reverse(lines));
        Self {
            commit: losses[0].by,
            subject: losses[0].subject.clone(),
            url: row.run.link(losses[0].by),
            lines: total(losses.iter()),
            hours: hours(losses[0].seconds),
            cause: main_cause.map_or(Cause::Other, |(cause, _)| cause),
        }
    }
}
