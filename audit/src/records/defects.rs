//! Resolved defects, and which of them came back.

use git_rework_core::model::{ObjectId, Time};
use git_rework_core::repo::config::audit::AuditRules;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::issues::LinkedIssues;
use crate::facts::judgment::{DIFFERENT_BEHAVIOUR, Rulings, defect_item};
use crate::facts::{ChangeRequest, Issue, Transition};

/// One resolution of a defect, and what came after it.
#[derive(Clone, Debug, Serialize)]
pub struct Defect {
    pub issue_id: String,
    pub title: String,
    pub resolved_at: Time,
    pub fixing_changes: Vec<String>,
    /// The commit that closed it, if no change request did.
    pub fixing_commit: Option<ObjectId>,
    pub reopened_at: Option<Time>,
    /// The new issue that names it as a recurrence, if that is how it came back.
    pub recurrence: Option<String>,
    pub correcting_change: Option<String>,
    /// What a person said: whether the same behaviour was wrong again.
    pub same_behaviour: Option<bool>,
    pub reason: Option<String>,
    /// Its name for `classify`.
    pub item: String,
}

impl Defect {
    /// When it came back, unless a person found that something else was wrong.
    pub fn came_back_at(&self) -> Option<Time> {
        self.reopened_at
            .filter(|_| self.same_behaviour != Some(false))
    }
}

/// A stretch of time in which an issue was closed.
struct ClosedSpell<'a> {
    /// When it had last been reopened before.
    active_since: Option<Time>,
    close: &'a Transition,
    /// Of several closes in a row, the last says why.
    resolution: Option<&'a str>,
    reopened_at: Option<Time>,
}

fn closed_spells(transitions: &[Transition]) -> Vec<ClosedSpell<'_>> {
    let mut spells: Vec<ClosedSpell<'_>> = Vec::new();
    for run in transitions.chunk_by(|one, next| one.is_close == next.is_close) {
        if run[0].is_close {
            spells.push(ClosedSpell {
                active_since: spells.last().and_then(|earlier| earlier.reopened_at),
                close: &run[0],
                resolution: run[run.len() - 1].resolution.as_deref(),
                reopened_at: None,
            });
        } else if let Some(spell) = spells.last_mut() {
            spell.reopened_at = Some(run[0].at);
        }
    }
    spells
}

pub(super) struct DefectFinder<'a> {
    linked: &'a LinkedIssues<'a>,
    rules: &'a AuditRules,
    rulings: &'a Rulings,
    as_of: Time,
    recurrences: FxHashMap<usize, Vec<usize>>,
}

impl<'a> DefectFinder<'a> {
    pub fn new(
        linked: &'a LinkedIssues<'a>,
        rules: &'a AuditRules,
        rulings: &'a Rulings,
        as_of: Time,
    ) -> Self {
        Self {
            linked,
            rules,
            rulings,
            as_of,
            recurrences: linked.recurrences(rules),
        }
    }

    /// Every resolution of a defect so far, newest first.
    pub fn all(&self) -> Vec<Defect> {
        let mut defects = Vec::new();
        for (position, issue) in self.linked.issues.iter().enumerate() {
            if self.is_defect(issue) {
                let known = issue
                    .transitions
                    .partition_point(|event| event.at <= self.as_of);
                let spells = closed_spells(&issue.transitions[..known]);
                defects.extend(
                    spells
                        .iter()
                        .filter_map(|spell| self.defect(position, spell)),
                );
            }
        }
        defects.sort_by(|a, b| (b.resolved_at, &b.issue_id).cmp(&(a.resolved_at, &a.issue_id)));
        defects
    }

    fn is_defect(&self, issue: &Issue) -> bool {
        self.rules.defect_labels.has_any(&issue.labels)
            || issue
                .kind
                .as_ref()
                .is_some_and(|kind| self.rules.defect_types.has(kind))
    }

    /// `None` if closing it fixed nothing.
    fn defect(&self, position: usize, spell: &ClosedSpell<'_>) -> Option<Defect> {
        let issues = self.linked.issues;
        let issue = &issues[position];
        let recurrence = self.first_recurrence(position, spell);
        let back_at = recurrence
            .map(|new| issues[new].created_at)
            .or(spell.reopened_at);
        let fixing_changes: Vec<_> = self
            .changes_of(position)
            .filter(|change| spell.active_since < Some(change.merge_time()))
            .filter(|change| back_at.is_none_or(|back| change.merge_time() <= back))
            .map(|change| change.id.clone())
            .collect();
        // A label says how the issue ended, and nothing of an earlier fix.
        let is_waved_off = fixing_changes.is_empty()
            && spell.reopened_at.is_none()
            && self.rules.not_fixes.has_any(&issue.labels);
        if is_waved_off || spell.resolution.is_some_and(|word| self.is_no_fix(word)) {
            return None;
        }
        let correcting = [position]
            .into_iter()
            .chain(recurrence)
            .flat_map(|issue| self.changes_of(issue))
            .filter(|change| back_at.is_some_and(|back| back < change.merge_time()))
            .min_by_key(|change| (change.merge_time(), &change.id));
        let close = spell.close;
        let item = defect_item(&issue.id, close.at);
        let judgment = self.rulings.get(&item);
        Some(Defect {
            issue_id: issue.id.clone(),
            title: issue.title.clone(),
            resolved_at: close.at,
            fixing_commit: close
                .commit
                .or(close.nearby_commit)
                .filter(|_| fixing_changes.is_empty()),
            fixing_changes,
            reopened_at: back_at,
            recurrence: recurrence.map(|new| issues[new].id.clone()),
            correcting_change: correcting.map(|change| change.id.clone()),
            same_behaviour: judgment.map(|judgment| judgment.answer != DIFFERENT_BEHAVIOUR),
            reason: judgment
                .map(|judgment| judgment.note.clone())
                .filter(|note| !note.is_empty()),
            item,
        })
    }

    fn is_no_fix(&self, resolution: &str) -> bool {
        resolution == Transition::MOVED || self.rules.not_fixes.has(resolution)
    }

    /// The first issue that named it as a recurrence while it was closed.
    fn first_recurrence(&self, position: usize, spell: &ClosedSpell<'_>) -> Option<usize> {
        let issues = self.linked.issues;
        let closed = spell.close.at..=spell.reopened_at.unwrap_or(self.as_of);
        let newer = self.recurrences.get(&position)?.iter().copied();
        newer
            .filter(|&new| closed.contains(&issues[new].created_at))
            .min_by_key(|&new| issues[new].created_at)
    }

    fn changes_of(&self, issue: usize) -> impl Iterator<Item = &'a ChangeRequest> {
        self.linked
            .changes_of(issue)
            .filter(|change| change.merge_time() <= self.as_of)
    }
}
