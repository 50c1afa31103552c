//! What a change's commit messages say: agents' markers, closed issues and Jira keys.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use git_rework_core::model::agents::distinct_agents;
use git_rework_core::model::{Name, ObjectId};
use git_rework_core::repo::config::Config;
use git_rework_core::repo::git::Commit;
use regex::Regex;

use super::branch::Branches;
use super::extraction::Extraction;
use crate::facts::ChangeRequest;

static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#([0-9]+)\b")
        .expect("the pattern is valid")
});
static KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b[A-Za-z][A-Za-z0-9_]*-[0-9]+").expect("the pattern is valid"));

/// Completes an extraction that has its revisions and its merge.
pub(super) fn read(
    change: &ChangeRequest,
    config: &Config,
    branches: &mut Branches<'_>,
    extraction: &mut Extraction,
) {
    let graph = branches.graph;
    let mut own = BTreeSet::<ObjectId>::new();
    for revision in &extraction.revisions {
        own.extend(branches.ids_of(revision.head));
    }
    extraction.commits = own.iter().copied().collect();
    let last = change
        .head
        .map(|head| graph.commits(branches.ids_of(head)))
        .unwrap_or_default();
    let landed = extraction
        .merge
        .map(|merge| branches.landed(merge, &last))
        .unwrap_or_default();
    extraction.landed = match &landed[..] {
        [] => extraction.merge.into_iter().collect(),
        landed => landed.iter().map(|commit| commit.id).collect(),
    };

    let own_agents = agents_in(&graph.commits(&extraction.commits), config);
    if let Some(first) = extraction.first {
        let first_agents = agents_in(&graph.commits(branches.ids_of(first)), config);
        extraction.is_marked_later = first_agents.is_empty() && !own_agents.is_empty();
    }
    extraction.agents = distinct_agents([own_agents, agents_in(&landed, config)].concat());
    if is_squash(&landed, &own) {
        extraction.squashed_agents = agents_in(&last, config);
    }

    let messages: Vec<&str> = last
        .iter()
        .chain(&landed)
        .map(|commit| &*commit.message)
        .collect();
    let closed = messages
        .iter()
        .flat_map(|message| CLOSING.captures_iter(message));
    extraction.closes = distinct(closed.map(|found| found[1].to_owned()));
    let texts = messages
        .into_iter()
        .chain([&*change.title, &*change.branch]);
    let keys = texts.flat_map(|text| KEY.find_iter(text));
    extraction.keys = distinct(keys.map(|key| key.as_str().to_uppercase()));
}

/// Whether one new commit landed in place of the change's own. GitLab adds a merge commit to it.
fn is_squash(landed: &[Commit], own: &BTreeSet<ObjectId>) -> bool {
    let ordinary: Vec<_> = landed.iter().filter(|commit| !commit.is_merge).collect();
    matches!(ordinary[..], [only] if !own.contains(&only.id))
}

fn agents_in(commits: &[Commit], config: &Config) -> Vec<Name> {
    let named = commits
        .iter()
        .flat_map(|commit| config.rules.attribute(commit, &[]).agents);
    distinct_agents(named.collect())
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.collect::<BTreeSet<_>>().into_iter().collect()
}
