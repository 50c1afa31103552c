//! A mainline that only takes releases, while work lands on another branch, as in git-flow.
//!
//! What is rewritten between two releases then counts as lost before landing.

use std::collections::BTreeMap;

use crate::engine::history::landed::{History, NodeIndex};
use crate::model::run::Workflow;
use crate::model::{Landing, Name};
use crate::repo::git::Repository;

const LEAST_RELEASES: usize = 2;
/// A branch that is merged after fewer commits than this hides no more than a pull request does.
const LEAST_COMMITS_PER_RELEASE: usize = 5;
const USUAL_NAMES: [&str; 6] = [
    "develop",
    "development",
    "dev",
    "next",
    "staging",
    "integration",
];

/// Merges that may come from one long-lived branch.
#[derive(Default)]
struct Releases {
    merges: usize,
    commits: usize,
}

impl Releases {
    fn add(&mut self, commits: usize) {
        self.merges += 1;
        self.commits += commits;
    }

    fn bring_most_of(&self, all_commits: usize) -> bool {
        self.merges >= LEAST_RELEASES
            && self.commits >= LEAST_COMMITS_PER_RELEASE * self.merges
            && 2 * self.commits > all_commits
    }
}

/// The branch from which most commits reach the mainline in batches, as a revision.
pub(super) fn integration_branch(repo: &Repository, history: &History) -> Option<Name> {
    let mut by_name: BTreeMap<&str, Releases> = BTreeMap::new();
    let mut continuing = Releases::default();
    for (landing, node) in history.nodes.iter().enumerate() {
        if !history.is_mainline(landing) || !node.commit.is_merge {
            continue;
        }
        let together = history.brought_in_by(landing);
        let commits = together
            .filter(|&member| !history.nodes[member].commit.is_merge)
            .count();
        if let Some(name) = merged_branch(node.commit.subject()) {
            by_name.entry(name).or_default().add(commits);
        }
        if continues_a_merged_branch(history, landing) {
            continuing.add(commits);
        }
    }
    let all_commits = history.ordinary().count();
    let named = by_name
        .into_iter()
        .find(|(_, releases)| releases.bring_most_of(all_commits));
    let name = match named {
        Some(("release", _)) => None,
        Some((name, _)) => Some(name),
        None if continuing.bring_most_of(all_commits) => None,
        None => return None,
    };
    let revision = match name {
        Some(name) => as_revision(repo, name).unwrap_or_else(|| name.to_owned()),
        None => USUAL_NAMES
            .into_iter()
            .find_map(|name| as_revision(repo, name))
            .unwrap_or_else(|| Workflow::UNNAMED.to_owned()),
    };
    Some(revision.as_str().into())
}

/// A clone has most branches only under its remote's name.
fn as_revision(repo: &Repository, branch: &str) -> Option<String> {
    [format!("origin/{branch}"), branch.to_owned()]
        .into_iter()
        .find(|revision| repo.find_commit(revision).is_some())
}

/// Whether the merged branch grew on from commits that an earlier merge brought in.
fn continues_a_merged_branch(history: &History, merge: NodeIndex) -> bool {
    let nodes = &history.nodes;
    let head = nodes[merge].parents.get(1).copied().flatten();
    std::iter::successors(head, |&node| *nodes[node].parents.first()?)
        .find(|&node| nodes[node].landing != merge)
        .is_some_and(|fork| nodes[fork].landed_by == Landing::Merge)
}

/// The branch that a merge's subject names. All release branches count as `release`.
fn merged_branch(subject: &str) -> Option<&str> {
    let name = if let Some(rest) = subject.strip_prefix("Merge pull request ") {
        let source = rest.split_once(" from ")?.1.split(' ').next()?;
        let name = source.split_once('/').map_or(source, |(_, name)| name);
        // Many forks' branches have these names.
        Some(name).filter(|name| !matches!(*name, "main" | "master" | "patch-1"))?
    } else if let Some((_, rest)) = subject.strip_prefix("Merge ")?.split_once("branch '") {
        let (name, rest) = rest.split_once('\'')?;
        let is_pull = rest.starts_with(" of ") && matches!(name, "main" | "master");
        Some(name.trim_start_matches("origin/")).filter(|_| !is_pull)?
    } else {
        let name = subject.split(' ').nth(1)?;
        Some(name).filter(|name| USUAL_NAMES.contains(name))?
    };
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte));
    let is_release = name.starts_with("release/") || name.starts_with("release-");
    is_plain.then_some(if is_release { "release" } else { name })
}
