//! Which issues belong to which changes, and which name an earlier one as a recurrence.

use std::collections::BTreeSet;

use git_rework_core::repo::config::audit::AuditRules;
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::changes::MergedChanges;
use crate::facts::{ChangeRequest, Issue};

/// Issues and changes are known by their positions.
pub(super) struct LinkedIssues<'a> {
    pub issues: &'a [Issue],
    changes: &'a MergedChanges,
    /// Former ids too.
    by_id: FxHashMap<&'a str, usize>,
    changes_by_issue: Vec<BTreeSet<usize>>,
    /// Also ids of issues that were not read, such as another project's.
    ids_by_change: Vec<BTreeSet<String>>,
}

impl<'a> LinkedIssues<'a> {
    pub fn new(issues: &'a [Issue], changes: &'a MergedChanges, rules: &AuditRules) -> Self {
        let mut by_id = FxHashMap::default();
        for (position, issue) in issues.iter().enumerate() {
            for id in issue.former_ids.iter().chain([&issue.id]) {
                by_id.insert(&**id, position);
            }
        }
        let mut linked = Self {
            issues,
            changes,
            by_id,
            changes_by_issue: vec![BTreeSet::new(); issues.len()],
            ids_by_change: vec![BTreeSet::new(); changes.all.len()],
        };
        linked.link_what_changes_name(rules);
        linked.link_what_issues_name();
        linked
    }

    pub fn ids_of_change(&self, change: usize) -> Vec<String> {
        self.ids_by_change[change].iter().cloned().collect()
    }

    /// Oldest first.
    pub fn changes_of(&self, issue: usize) -> impl Iterator<Item = &'a ChangeRequest> {
        self.changes_by_issue[issue]
            .iter()
            .map(|&change| &self.changes.all[change].request)
    }

    fn link_what_changes_name(&mut self, rules: &AuditRules) {
        for (position, change) in self.changes.all.iter().enumerate() {
            for id in &change.request.closes {
                self.link(position, id);
            }
            // A number in a commit message may be a pull request's, so it must be a known issue's.
            for id in change
                .extraction
                .closes
                .iter()
                .chain(&change.extraction.keys)
            {
                if self.by_id.contains_key(&**id) || is_jira_key(id, rules) {
                    self.link(position, id);
                }
            }
        }
    }

    fn link_what_issues_name(&mut self) {
        let mut by_number = FxHashMap::default();
        let mut by_commit = FxHashMap::default();
        for (position, change) in self.changes.all.iter().enumerate() {
            by_number.insert(&change.request.id, position);
            for commit in change
                .extraction
                .commits
                .iter()
                .chain(&change.extraction.landed)
            {
                by_commit.insert(commit, position);
            }
        }
        for issue in self.issues {
            let closers = issue.closers.iter().filter_map(|id| by_number.get(id));
            let commits = issue.transitions.iter().filter_map(|close| close.commit);
            for &change in closers.chain(commits.filter_map(|commit| by_commit.get(&commit))) {
                self.link(change, &issue.id);
            }
        }
    }

    fn link(&mut self, change: usize, id: &str) {
        let mut present_id = id;
        if let Some(&issue) = self.by_id.get(id) {
            self.changes_by_issue[issue].insert(change);
            present_id = &self.issues[issue].id;
        }
        self.ids_by_change[change].insert(present_id.to_owned());
    }

    /// For each issue, the newer ones that name it as a recurrence.
    pub fn recurrences(&self, rules: &AuditRules) -> FxHashMap<usize, Vec<usize>> {
        let pattern = recurrence_pattern(rules);
        let mut recurrences: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (position, issue) in self.issues.iter().enumerate() {
            let links = issue
                .links
                .iter()
                .filter(|link| rules.recurrence_links.has(&link.name));
            let mut named: Vec<_> = links.map(|link| link.issue.clone()).collect();
            if let Some(pattern) = &pattern {
                named.extend(ids_named_in(&issue.title, pattern));
                named.extend(ids_named_in(&issue.body, pattern));
            }
            for &earlier in named.iter().filter_map(|id| self.by_id.get(&**id)) {
                if self.issues[earlier].created_at < issue.created_at {
                    recurrences.entry(earlier).or_default().push(position);
                }
            }
        }
        recurrences
    }
}

fn is_jira_key(id: &str, rules: &AuditRules) -> bool {
    let project = id.rsplit_once('-').map(|(project, _)| project);
    rules
        .jira_projects
        .iter()
        .any(|known| Some(&**known) == project)
}

/// One of the configured phrases, and then a reference to an issue.
fn recurrence_pattern(rules: &AuditRules) -> Option<Regex> {
    let words = rules.recurrence_words.iter();
    let phrases: Vec<_> = words
        .map(|words| regex::escape(words).replace("\\-", r"\W+"))
        .collect();
    if phrases.is_empty() {
        return None;
    }
    let phrase = phrases.join("|");
    let mark = r"(?<mark>#|https?://\S+/(?:issues|browse)/)?";
    let id = r"(?<id>(?<project>[a-z][a-z0-9_]*-)?[0-9]+)";
    Regex::new(&format!(
        r"(?i)(?:^|\W)(?:{phrase})[:\s]+(?:(?:issue|bug)\s+)?{mark}{id}"
    ))
    .ok()
}

fn ids_named_in(text: &str, pattern: &Regex) -> impl Iterator<Item = String> {
    pattern
        .captures_iter(text)
        // In "a regression of 12 percent" the number is no issue's.
        .filter(|found| found.name("mark").or(found.name("project")).is_some())
        .map(|found| found["id"].to_uppercase())
}
