//! Reverts that name their original in their message.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::engine::history::{History, NodeIndex};
use crate::model::ObjectId;
use crate::repo::git::{Commit, Repository};

/// How a message names what it reverts.
#[derive(Debug, PartialEq, Eq)]
pub enum Claim<'a> {
    Id(&'a str),
    Subject(&'a str),
    PullRequest(u32),
}

/// Groups of claims, the most exact first. Only the first group that names a known commit counts.
pub fn claims(message: &str) -> Vec<Vec<Claim<'_>>> {
    let body = || {
        message
            .lines()
            .skip(1)
            .map(|line| line.trim_start().trim_start_matches("* "))
    };
    let ids = message
        .lines()
        .map(str::trim_start)
        .filter_map(|line| after(line, "this reverts commit"));
    let ids =
        ids.flat_map(|rest| hexadecimal_words(rest.split("reversing").next().unwrap_or(rest)));
    let mut groups = vec![ids.map(Claim::Id).collect::<Vec<_>>()];

    let subject = without_own_number(message.lines().next().unwrap_or_default());
    if let Some(rest) = after_revert_word(subject) {
        let linked = body()
            .filter_map(|line| after(line, "reverts "))
            .filter_map(|rest| rest.split_whitespace().next());
        groups.push(linked.flat_map(numbers).map(Claim::PullRequest).collect());
        match quoted(rest) {
            Some(original) => {
                groups.push(vec![Claim::Subject(original)]);
                groups.push(
                    pull_request(original)
                        .map(Claim::PullRequest)
                        .into_iter()
                        .collect(),
                );
            }
            None => {
                groups.push(hexadecimal_words(rest).map(Claim::Id).collect());
                groups.push(numbers(rest).map(Claim::PullRequest).collect());
                groups.push(vec![Claim::Subject(rest)]);
            }
        }
        // In `Revert (#12)` or `Revert the cache (#12)` the number may be the revert's own, which names no earlier commit.
        groups.push(
            message
                .lines()
                .next()
                .and_then(pull_request)
                .map(Claim::PullRequest)
                .into_iter()
                .collect(),
        );
    }
    groups.retain(|group| !group.is_empty());
    groups
}

fn after<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    text.split_at_checked(start.len())
        .filter(|(head, _)| head.eq_ignore_ascii_case(start))
        .map(|(_, rest)| rest)
}

/// What follows the word that makes this a revert's subject. It comes first, or after a prefix such as `fix(ui):`.
fn after_revert_word(subject: &str) -> Option<&str> {
    let prefixed = subject
        .split_once(": ")
        .or(subject.split_once("] "))
        .filter(|(prefix, _)| !prefix.contains([' ', '"']));
    [Some(subject), prefixed.map(|(_, rest)| rest)]
        .into_iter()
        .flatten()
        .find_map(|text| {
            let text = after(text, "partially ")
                .or(after(text, "partial "))
                .unwrap_or(text);
            let rest = ["reverting", "reverted", "reverts", "revert"]
                .iter()
                .find_map(|word| after(text, word))?;
            let scoped = rest
                .strip_prefix('(')
                .and_then(|scope| scope.split_once("):"))
                .map(|(_, rest)| rest);
            scoped.or(rest.strip_prefix([':', ' '])).map(str::trim)
        })
}

fn quoted(text: &str) -> Option<&str> {
    text.strip_prefix('"')?
        .rsplit_once('"')
        .map(|(inside, _)| inside)
}

/// How many times a subject is wrapped in `Revert "…"`.
pub(super) fn quoted_depth(subject: &str) -> usize {
    std::iter::successors(Some(subject), |subject| after(subject, "revert \"")).count() - 1
}

fn hexadecimal_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| {
        (ObjectId::LEAST_DIGITS..=64).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

/// The numbers written as `#12` or, as on GitLab, `!12`.
fn numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split(['#', '!']).skip(1).filter_map(|rest| {
        rest.split(|c: char| !c.is_ascii_alphanumeric())
            .next()?
            .parse()
            .ok()
    })
}

fn without_own_number(subject: &str) -> &str {
    let subject = subject.trim_end();
    let number = subject
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once(" (#").or(rest.rsplit_once(" (!")));
    number
        .filter(|(_, digits)| digits.parse::<u32>().is_ok())
        .map_or(subject, |(rest, _)| rest)
}

/// The pull request that a squash's subject ends in, or that a merge's subject names.
pub fn pull_request(subject: &str) -> Option<u32> {
    let squashed = &subject[without_own_number(subject).len()..];
    numbers(squashed)
        .next()
        .or_else(|| numbers(after(subject, "merge pull request ")?).next())
}

/// The pull or merge request that a commit landed.
pub fn landed_request(commit: &Commit) -> Option<u32> {
    let on_gitlab = || {
        commit
            .message
            .lines()
            .find_map(|line| numbers(line.strip_prefix("See merge request ")?).next())
    };
    pull_request(commit.subject()).or_else(on_gitlab)
}

/// Whether `later` names `earlier`, or both name the same issue or pull request.
pub(super) fn share_a_reference(later: &Commit, earlier: &Commit) -> bool {
    let (id, theirs) = (
        earlier.id.to_string(),
        numbers(&earlier.message).collect::<rustc_hash::FxHashSet<_>>(),
    );
    numbers(&later.message).any(|number| theirs.contains(&number))
        || hexadecimal_words(&later.message).any(|word| id.starts_with(word))
}

/// Finds the commits that claims name.
pub(super) struct Originals<'a> {
    repo: &'a Repository,
    history: &'a History,
    index: OnceCell<Index<'a>>,
}

/// Commits, oldest first, each with its node unless it is older than the lookback.
type Found<'a> = Vec<(Option<NodeIndex>, &'a Commit)>;

#[derive(Default)]
struct Index<'a> {
    by_subject: FxHashMap<&'a str, Found<'a>>,
    by_number: FxHashMap<u32, Found<'a>>,
}

impl<'a> Originals<'a> {
    pub fn new(repo: &'a Repository, history: &'a History) -> Self {
        Self {
            repo,
            history,
            index: OnceCell::new(),
        }
    }

    pub fn of(&mut self, node: NodeIndex, revert: &Commit) -> Vec<Commit> {
        let named = claims(&revert.message).into_iter().map(|group| {
            let mut commits: Vec<_> = group
                .iter()
                .filter_map(|claim| self.resolve(node, claim))
                .collect();
            commits.sort_by_key(|commit| commit.id);
            commits.dedup_by_key(|commit| commit.id);
            commits
        });
        { named }
            .find(|commits| !commits.is_empty())
            .unwrap_or_default()
    }

    fn resolve(&self, node: NodeIndex, claim: &Claim<'_>) -> Option<Commit> {
        let latest_before = |found: &Found<'a>| {
            found[..found.partition_point(|&(known, _)| known < Some(node))]
                .last()
                .map(|&(_, commit)| commit.clone())
        };
        match *claim {
            Claim::Subject(subject) => latest_before(self.index().by_subject.get(subject)?),
            Claim::PullRequest(number) => latest_before(self.index().by_number.get(&number)?),
            Claim::Id(digits) => {
                let [id] = self
                    .repo
                    .commits_starting_with(&digits.to_ascii_lowercase())[..]
                else {
                    return None;
                };
                let commit = self.repo.read(|reader| reader.commit(id)).ok()?;
                (self.history.find(id) < Some(node) && self.history.contains(self.repo, &commit))
                    .then_some(commit)
            }
        }
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let older = self.history.older.iter().rev().map(|commit| (None, commit));
            let inside = self
                .history
                .nodes
                .iter()
                .enumerate()
                .map(|(index, node)| (Some(index), &node.commit));
            let mut index = Index::default();
            for entry @ (_, commit) in older.chain(inside) {
                // A forge quotes the pull request's title, which lacks the number that the squash added.
                for subject in [commit.subject(), without_own_number(commit.subject())] {
                    index.by_subject.entry(subject).or_default().push(entry);
                }
                if let Some(number) = landed_request(commit) {
                    index.by_number.entry(number).or_default().push(entry);
                }
            }
            index
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Claim::{Id, PullRequest, Subject};
    use super::*;

    #[test]
    fn the_most_exact_claim_comes_first() {
        for (message, first) in [
            (
                "Go back\n\nThis reverts commit abcdef12, reversing\nchanges made to 12345678.",
                Id("abcdef12"),
            ),
            (
                "Revert \"Add a \"b\" (#3)\" (#9)",
                Subject("Add a \"b\" (#3)"),
            ),
            ("Revert \"Add\" (#9)\n\nReverts shop/api#3", PullRequest(3)),
            ("fix(ui): revert 0a1b2c3", Id("0a1b2c3")),
            ("revert: the cache from #3 (#9)", PullRequest(3)),
            ("revert(ui): Add a cache", Subject("Add a cache")),
        ] {
            assert_eq!(claims(message)[0], [first], "{message}");
        }
    }

    #[test]
    fn merely_using_the_word_claims_nothing() {
        for message in [
            "Add a revert button (#3)",
            "Revertible jobs #3",
            "Doc\n\n> This reverts commit abcdef12.",
        ] {
            assert!(claims(message).is_empty(), "{message}");
        }
    }
}
