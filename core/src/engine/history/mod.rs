//! The commits that landed inside the lookback, and when.
//!
//! The *mainline* is the tip's first-parent chain. A commit's *landing* is the mainline commit that
//! brought it in. [`Ancestry`] answers questions about any other commits.

mod ancestry;
mod branches;
mod clock;
mod graph;
mod mainline;

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

pub use self::ancestry::{Ancestry, Divergence};
use self::branches::BranchCommits;
use self::graph::{RecentAncestors, SKEW_DAYS};
use self::mainline::Mainline;
pub use self::mainline::Span;
use crate::model::{ObjectId, Time};
use crate::repo::git::{Commit, Repository};
use crate::repo::project::Project;

/// A position in [`History::nodes`].
pub type NodeIndex = usize;

/// A commit that landed inside the lookback.
pub struct Node {
    pub commit: Commit,
    /// For each of the commit's parents, its node if it landed inside the lookback.
    pub parents: Vec<Option<NodeIndex>>,
    pub landing: NodeIndex,
    pub landed_at: Time,
    /// How many landings inside the lookback came before this one.
    pub turn: usize,
    /// Whether a shallow clone lacks its parents.
    pub is_cut: bool,
}

/// The commits that landed inside the lookback.
pub struct History {
    pub as_of: Time,
    /// Parents come before children, and each landing straight after the commits that it brings in.
    pub nodes: Vec<Node>,
    /// The last mainline commits before the lookback, newest first.
    pub older: Vec<Commit>,
    /// Mainline commits inside the lookback whose landing time is not their date.
    pub repaired_dates: usize,
    index: FxHashMap<ObjectId, NodeIndex>,
}

impl History {
    /// The commits inside a project's lookback.
    pub fn of(project: &Project) -> Self {
        let _stage = tracing::info_span!("history").entered();
        let span = Span {
            as_of: project.as_of,
            lookback_days: project.lookback,
        };
        Self::load(&project.repo, &project.tip, span)
    }

    /// The commits that landed on the mainline of `tip` inside `span`.
    pub fn load(repo: &Repository, tip: &Commit, span: Span) -> Self {
        let mainline = repo.read(|reader| Mainline::read(repo, reader, tip, span));
        let mut branches = repo
            .read(|reader| BranchCommits::find(repo, reader, &mainline.inside, &mainline.older));
        let mut history = Self {
            as_of: mainline.as_of,
            nodes: Vec::new(),
            older: mainline.older,
            repaired_dates: 0,
            index: FxHashMap::default(),
        };
        for (commit, landed_at) in mainline.inside.into_iter().zip(mainline.times) {
            history.repaired_dates += usize::from(commit.date != landed_at);
            history.push_landing(repo, branches.take_with(commit), landed_at);
        }
        history
    }

    /// Adds the commits that land together, parents first.
    fn push_landing(&mut self, repo: &Repository, commits: Vec<Commit>, landed_at: Time) {
        let landing = self.nodes.len() + commits.len() - 1;
        let turn = self.nodes.last().map_or(0, |previous| previous.turn + 1);
        for commit in commits {
            let is_cut = repo.is_cut_at(commit.id) && !commit.parents.is_empty();
            let parents = commit
                .parents
                .iter()
                .map(|&id| self.find(id).filter(|_| !is_cut))
                .collect();
            self.index.insert(commit.id, self.nodes.len());
            self.nodes.push(Node {
                commit,
                parents,
                landing,
                landed_at,
                turn,
                is_cut,
            });
        }
    }

    /// A commit's node, if it landed inside the lookback.
    pub fn find(&self, id: ObjectId) -> Option<NodeIndex> {
        self.index.get(&id).copied()
    }

    /// The commits that are no merges, newest first.
    pub fn ordinary(&self) -> impl Iterator<Item = NodeIndex> {
        let newest_first = (0..self.nodes.len()).rev();
        newest_first.filter(|&node| !self.nodes[node].commit.is_merge)
    }

    /// Whether a commit is its own landing.
    pub fn is_mainline(&self, node: NodeIndex) -> bool {
        self.nodes[node].landing == node
    }

    /// The commits that one landing brings in, itself last.
    pub fn brought_in_by(&self, landing: NodeIndex) -> RangeInclusive<NodeIndex> {
        self.nodes.partition_point(|node| node.landing < landing)..=landing
    }

    /// Whether a shallow clone ends before the lookback does.
    pub fn is_cut_short(&self, repo: &Repository) -> bool {
        let ends_after_as_of = self.nodes.is_empty() && self.older.is_empty() && repo.is_shallow();
        ends_after_as_of || self.nodes.iter().any(|node| node.is_cut)
    }

    /// Whether the tip descends from `commit`, which may be older than the lookback.
    pub fn contains(&self, repo: &Repository, commit: &Commit) -> bool {
        self.find(commit.id).is_some()
            || repo.read(|reader| {
                RecentAncestors::of(repo, &self.older, SKEW_DAYS).contain(reader, commit)
            })
    }
}
