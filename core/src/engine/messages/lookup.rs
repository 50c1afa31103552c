//! Finds the commit that a message names.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::text::{title, without_own_number};
use crate::engine::history::{History, NodeIndex, landed_request};
use crate::repo::git::{Commit, Repository};

/// How a message names another commit.
#[derive(Debug, PartialEq, Eq)]
pub enum Claim<'a> {
    Id(&'a str),
    Subject(&'a str),
    PullRequest(u32),
}

/// Looks commits up by id, title or pull request. They may be older than the lookback.
pub struct Lookup<'a> {
    repo: &'a Repository,
    history: &'a History,
    index: OnceLock<Index<'a>>,
}

#[derive(Clone, Copy)]
struct Indexed<'a> {
    /// `None` if the commit is older than the lookback.
    node: Option<NodeIndex>,
    commit: &'a Commit,
}

/// Each list is oldest first.
#[derive(Default)]
struct Index<'a> {
    by_subject: FxHashMap<&'a str, Vec<Indexed<'a>>>,
    by_number: FxHashMap<u32, Vec<Indexed<'a>>>,
}

impl<'a> Lookup<'a> {
    pub fn new(repo: &'a Repository, history: &'a History) -> Self {
        Self {
            repo,
            history,
            index: OnceLock::new(),
        }
    }

    /// The latest commit before `speaker` that `claim` fits.
    pub fn resolve(&self, speaker: NodeIndex, claim: &Claim<'_>) -> Option<Commit> {
        let found = match *claim {
            Claim::Id(digits) => return self.with_id(speaker, digits),
            Claim::Subject(subject) => self.index().by_subject.get(subject)?,
            Claim::PullRequest(number) => self.index().by_number.get(&number)?,
        };
        let earlier = &found[..found.partition_point(|entry| entry.node < Some(speaker))];
        earlier.last().map(|entry| entry.commit.clone())
    }

    fn with_id(&self, speaker: NodeIndex, digits: &str) -> Option<Commit> {
        let [id] = self
            .repo
            .commits_starting_with(&digits.to_ascii_lowercase())[..]
        else {
            return None;
        };
        if let Some(node) = self.history.find(id) {
            return (node < speaker).then(|| self.history.nodes[node].commit.clone());
        }
        let commit = self.repo.read(|reader| reader.commit(id)).ok()?;
        self.history.contains(self.repo, &commit).then_some(commit)
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for commit in self.history.older.iter().rev() {
                index.add(Indexed { node: None, commit });
            }
            for (position, node) in self.history.nodes.iter().enumerate() {
                index.add(Indexed {
                    node: Some(position),
                    commit: &node.commit,
                });
            }
            index
        })
    }
}

impl<'a> Index<'a> {
    fn add(&mut self, entry: Indexed<'a>) {
        // A forge quotes the request's title, which lacks what landing it added.
        let bare_title = without_own_number(title(&entry.commit.message));
        for subject in [entry.commit.subject(), bare_title] {
            self.by_subject.entry(subject).or_default().push(entry);
        }
        if let Some(number) = landed_request(entry.commit) {
            self.by_number.entry(number).or_default().push(entry);
        }
    }
}
