//! Issues: which changes they are linked to, and which resolved defects came back.

use std::collections::BTreeSet;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::facts::{Issue, Transition};
use super::judgments::{self, DIFFERENT_BEHAVIOUR, Verdicts};
use super::reversals::Landings;
use super::workspace::merged_at;
use git_rework_core::model::{ObjectId, Time};
use git_rework_core::repo::config::audit::AuditRules;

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
    /// What a person said: whether the same behaviour was wrong again, and why.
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

pub(super) struct Issues<'a> {
    issues: &'a [Issue],
    by_id: FxHashMap<&'a str, usize>,
    /// For each issue, its changes, oldest first.
    changes: Vec<BTreeSet<usize>>,
    /// For each change, the ids of its issues.
    pub linked: Vec<BTreeSet<String>>,
}

impl<'a> Issues<'a> {
    pub fn link(issues: &'a [Issue], landings: &Landings<'_>, rules: &AuditRules) -> Self {
        let mut by_id = FxHashMap::default();
        for (index, issue) in issues.iter().enumerate() {
            by_id.extend(
                issue
                    .former_ids
                    .iter()
                    .chain([&issue.id])
                    .map(|id| (&**id, index)),
            );
        }
        let (changes, linked) = (
            vec![BTreeSet::new(); issues.len()],
            vec![BTreeSet::new(); landings.changes.len()],
        );
        let mut all = Self {
            issues,
            by_id,
            changes,
            linked,
        };
        let (mut by_number, mut by_commit) = (FxHashMap::default(), FxHashMap::default());
        for (index, (change, found)) in landings.changes.iter().enumerate() {
            by_number.insert(&*change.id, index);
            by_commit.extend(
                found
                    .commits
                    .iter()
                    .chain(&found.landed)
                    .map(|&commit| (commit, index)),
            );
            let is_jira = |key: &&String| {
                rules.jira_projects.iter().any(|project| {
                    key.rsplit_once('-')
                        .is_some_and(|(start, _)| start == project)
                })
            };
            let named = change
                .closes
                .iter()
                .chain(found.keys.iter().filter(is_jira));
            // A number in a commit message may be a pull request's, so it must be a known issue's.
            let known = found
                .closes
                .iter()
                .chain(&found.keys)
                .filter(|id| all.by_id.contains_key(&***id));
            named
                .chain(known)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| all.add(index, id));
        }
        for issue in issues {
            let announced = issue.closers.iter().filter_map(|id| by_number.get(&**id));
            let by_a_commit = issue
                .transitions
                .iter()
                .filter_map(|transition| by_commit.get(&transition.commit?));
            announced
                .chain(by_a_commit)
                .for_each(|&change| all.add(change, &issue.id));
        }
        all
    }

    fn add(&mut self, change: usize, id: &str) {
        let issue = self.by_id.get(id).copied();
        self.linked[change].insert(issue.map_or(id, |issue| &self.issues[issue].id).to_owned());
        issue.inspect(|&issue| _ = self.changes[issue].insert(change));
    }

    /// Every resolution of a defect up to `as_of`.
    pub fn defects(
        &self,
        landings: &Landings<'_>,
        rules: &AuditRules,
        verdicts: &Verdicts,
        as_of: Time,
    ) -> Vec<Defect> {
        let recurrences = self.recurrences(rules);
        let merges = |issue: usize| {
            let changes = self.changes[issue]
                .iter()
                .map(|&change| landings.changes[change].0);
            changes
                .map(|change| (merged_at(change), &change.id))
                .filter(|&(at, _)| at <= as_of)
        };
        let mut defects = Vec::new();
        for (index, issue) in self
            .issues
            .iter()
            .enumerate()
            .filter(|(_, issue)| is_defect(issue, rules))
        {
            let transitions =
                &issue.transitions[..issue.transitions.partition_point(|event| event.at <= as_of)];
            let (mut active_since, mut runs) = (
                None,
                transitions
                    .chunk_by(|a, b| a.is_close == b.is_close)
                    .peekable(),
            );
            runs.next_if(|run| !run[0].is_close);
            while let Some(closes) = runs.next() {
                let (close, reopened) = (&closes[0], runs.next().map(|reopens| reopens[0].at));
                let since = std::mem::replace(&mut active_since, reopened);
                let later = recurrences
                    .get(&index)
                    .into_iter()
                    .flatten()
                    .map(|&new| (self.issues[new].created_at, new));
                let is_next =
                    |&(at, _): &(Time, usize)| close.at <= at && at <= reopened.unwrap_or(as_of);
                let recurrence = later.filter(is_next).min();
                let back_at = recurrence.map(|(at, _)| at).or(reopened);
                let fixing = merges(index)
                    .filter(|&(at, _)| Some(at) > since && back_at.is_none_or(|back| at <= back));
                let fixing: Vec<_> = fixing.map(|(_, id)| id.clone()).collect();
                // A label says how the issue ended, and nothing of an earlier fix.
                let is_waved_off = fixing.is_empty()
                    && reopened.is_none()
                    && rules.not_fixes.has_any(&issue.labels);
                if is_waved_off || !is_fix(&closes[closes.len() - 1], rules) {
                    continue;
                }
                let corrections =
                    merges(index).chain(recurrence.into_iter().flat_map(|(_, new)| merges(new)));
                let correcting = corrections
                    .filter(|&(at, _)| back_at.is_some_and(|back| at > back))
                    .min();
                let item = judgments::defect_item(&issue.id, close.at);
                let judgment = verdicts.get(&item);
                defects.push(Defect {
                    issue_id: issue.id.clone(),
                    title: issue.title.clone(),
                    resolved_at: close.at,
                    fixing_commit: close
                        .commit
                        .or(close.nearby_commit)
                        .filter(|_| fixing.is_empty()),
                    fixing_changes: fixing,
                    reopened_at: back_at,
                    recurrence: recurrence.map(|(_, new)| self.issues[new].id.clone()),
                    correcting_change: correcting.map(|(_, id)| id.clone()),
                    same_behaviour: judgment.map(|judgment| judgment.answer != DIFFERENT_BEHAVIOUR),
                    reason: judgment
                        .map(|judgment| judgment.note.clone())
                        .filter(|note| !note.is_empty()),
                    item,
                });
            }
        }
        defects.sort_by(|a, b| (b.resolved_at, &b.issue_id).cmp(&(a.resolved_at, &a.issue_id)));
        defects
    }

    /// For each issue, the newer ones that name it as a recurrence.
    fn recurrences(&self, rules: &AuditRules) -> FxHashMap<usize, Vec<usize>> {
        let phrases: Vec<_> = rules
            .recurrence_words
            .iter()
            .map(|words| regex::escape(words).replace("\\-", r"\W+"))
            .collect();
        let reference = r"(?:#|https?://\S+/(?:issues|browse)/)?((?:[a-z][a-z0-9_]*-)?[0-9]+)";
        let pattern = format!(
            r"(?i)(?:^|\W)(?:{})[:\s]+(?:(?:issue|bug)\s+)?({reference})",
            phrases.join("|")
        );
        let pattern = Regex::new(&pattern).ok().filter(|_| !phrases.is_empty());
        let mut recurrences: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (index, issue) in self.issues.iter().enumerate() {
            let texts = pattern.iter().flat_map(|pattern| {
                [&issue.title, &issue.body].map(|text| pattern.captures_iter(text))
            });
            // In "a regression of 12 percent" the number is no issue's.
            let named = texts
                .flatten()
                .filter(|found| found[1].parse::<u64>().is_err())
                .map(|found| found[2].to_uppercase());
            let links = issue
                .links
                .iter()
                .filter(|link| rules.recurrence_links.has(&link.name));
            for other in named
                .chain(links.map(|link| link.issue.clone()))
                .filter_map(|id| self.by_id.get(&*id))
            {
                if self.issues[*other].created_at < issue.created_at {
                    recurrences.entry(*other).or_default().push(index);
                }
            }
        }
        recurrences
    }
}

fn is_defect(issue: &Issue, rules: &AuditRules) -> bool {
    rules.defect_labels.has_any(&issue.labels)
        || issue
            .kind
            .as_ref()
            .is_some_and(|kind| rules.defect_types.has(kind))
}

fn is_fix(close: &Transition, rules: &AuditRules) -> bool {
    !close
        .resolution
        .as_ref()
        .is_some_and(|resolution| rules.not_fixes.has(resolution))
}
