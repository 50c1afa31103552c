//! The commits that landed inside the lookback, as a graph.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::branches::BranchCommits;
use super::graph::{RecentAncestors, SKEW_DAYS};
use super::mainline::{Mainline, Span, Timing};
use super::series::Arrival;
use crate::model::{Landing, ObjectId, Time};
use crate::repo::cache::Cache;
use crate::repo::git::{Commit, Repository, Unreadable};
use crate::repo::project::Project;

/// A branch that merges in fewer landings than this is never far behind.
const FAR_BEHIND: usize = 32;

/// A position in [`History::nodes`].
pub type NodeIndex = usize;

/// A commit that landed inside the lookback.
pub struct Node {
    /// A `git pull` on the mainline has its parents swapped, so that the shared branch is first.
    pub commit: Commit,
    /// For each of the commit's parents, its node if it landed inside the lookback.
    pub parents: Vec<Option<NodeIndex>>,
    /// The position of the parent that its change is taken against. That is the first, unless it
    /// brings a branch that is far behind up to date: then it differs far less from the mainline.
    pub base: usize,
    /// Itself, the merge that brought it in, or the last commit of its series.
    pub landing: NodeIndex,
    pub landed_by: Landing,
    pub landed_at: Time,
    /// Why `landed_at` cannot be trusted.
    pub undated: Option<Undated>,
    /// How many landings inside the lookback came before this one.
    pub turn: usize,
    /// Whether a shallow clone lacks its parents.
    pub is_cut: bool,
}

/// Why the time at which a commit landed is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Undated {
    #[strum(to_string = "it was replayed under a later committer date")]
    Replayed,
    #[strum(to_string = "it may have landed before a commit that cannot be read")]
    BeforeGap,
}

/// The commits that landed inside the lookback.
pub struct History {
    pub as_of: Time,
    /// Parents come before children, and each landing straight after the commits that it brings in.
    pub nodes: Vec<Node>,
    /// The last mainline commits before the lookback, newest first.
    pub older: Vec<Commit>,
    /// Mainline commits inside the lookback whose date went backwards or leapt ahead.
    pub repaired_dates: usize,
    /// A commit that cannot be read, and so hides those before it inside the lookback.
    pub gap: Option<Unreadable>,
    index: FxHashMap<ObjectId, NodeIndex>,
}

impl History {
    /// The commits inside a project's lookback.
    pub fn of(project: &Project) -> Self {
        let _stage = tracing::info_span!("history").entered();
        let span = Span {
            as_of: project.as_of,
            lookback_days: project.lookback,
            preset: project.preset,
        };
        Self::load_with(&project.repo, &project.tip, span, &project.cache)
    }

    /// The commits that landed on the mainline of `tip` inside `span`.
    pub fn load(repo: &Repository, tip: &Commit, span: Span) -> Self {
        Self::load_with(repo, tip, span, &Cache::default())
    }

    fn load_with(repo: &Repository, tip: &Commit, span: Span, cache: &Cache) -> Self {
        let mainline = repo.read(|reader| Mainline::read(repo, reader, tip, span));
        // What a merge seems to bring in depends on the commits that a clone lacks.
        let is_whole = !repo.is_shallow() && mainline.gap.is_none();
        let cache = if is_whole { cache } else { &Cache::default() };
        let mut branches = BranchCommits::find(repo, &mainline, cache);
        let mut history = Self {
            as_of: mainline.as_of,
            nodes: Vec::new(),
            older: mainline.older,
            repaired_dates: 0,
            gap: mainline.gap.or(branches.gap),
            index: FxHashMap::default(),
        };
        let mut together = Vec::new();
        for (commit, timing) in mainline.inside.into_iter().zip(mainline.timings) {
            history.repaired_dates += usize::from(timing.is_repaired);
            together.extend(branches.take_with(commit, cache));
            if !matches!(timing.arrival, Arrival::InSeries { to_come: 1.. }) {
                history.push_landing(repo, std::mem::take(&mut together), timing);
            }
        }
        if mainline.gap.is_some() {
            history.doubt_what_precedes_the_mainline();
        }
        history.choose_bases();
        history
    }

    /// Adds the commits that land together, parents first.
    fn push_landing(&mut self, repo: &Repository, commits: Vec<Commit>, timing: Timing) {
        let landing = self.nodes.len() + commits.len() - 1;
        let turn = self.nodes.last().map_or(0, |previous| previous.turn + 1);
        for commit in commits {
            let is_cut = repo.is_cut_at(commit.id) && !commit.parents.is_empty();
            let parents = commit
                .parents
                .iter()
                .map(|&id| self.find(id).filter(|_| !is_cut))
                .collect();
            let landed_by = match timing.arrival {
                Arrival::InSeries { .. } => Landing::Series,
                _ if self.nodes.len() == landing => Landing::Direct,
                _ => Landing::Merge,
            };
            self.index.insert(commit.id, self.nodes.len());
            self.nodes.push(Node {
                commit,
                parents,
                base: 0,
                landing,
                landed_by,
                landed_at: timing.landed_at,
                undated: (timing.arrival == Arrival::Replayed).then_some(Undated::Replayed),
                turn,
                is_cut,
            });
        }
    }

    /// Past a gap, a branch leads into the mainline's own past, which then seems to land with it.
    fn doubt_what_precedes_the_mainline(&mut self) {
        let Some(start) = self.nodes.first().map(|first| first.landed_at) else {
            return;
        };
        for node in &mut self.nodes {
            if node.landed_by == Landing::Merge && node.commit.date < start {
                node.undated = Some(Undated::BeforeGap);
            }
        }
    }

    /// Without this, each of many branches that stay open would cost all that landed meanwhile.
    fn choose_bases(&mut self) {
        // By node: how many landings it descends from.
        let mut seen: Vec<usize> = Vec::with_capacity(self.nodes.len());
        let mut first_of_landing = 0;
        for (index, node) in self.nodes.iter_mut().enumerate() {
            let by_parent: Vec<_> = node
                .parents
                .iter()
                .map(|parent| parent.map_or(0, |parent| seen[parent]))
                .collect();
            if node.landing == index {
                seen.push(node.turn + 1);
                first_of_landing = index + 1;
                continue;
            }
            if let [ours, theirs] = by_parent[..] {
                let own_commits = index - first_of_landing;
                node.base = usize::from(theirs > ours + FAR_BEHIND.max(own_commits));
            }
            seen.push(by_parent.into_iter().max().unwrap_or(0));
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

    /// Whether a commit is its own landing. Of a series, only the last is.
    pub fn is_mainline(&self, node: NodeIndex) -> bool {
        self.nodes[node].landing == node
    }

    /// The commits that one landing brings in, itself last.
    pub fn brought_in_by(&self, landing: NodeIndex) -> RangeInclusive<NodeIndex> {
        self.nodes.partition_point(|node| node.landing < landing)..=landing
    }

    /// The first commit of the series that `node` ends, if it ends one.
    pub fn series_ended_by(&self, node: NodeIndex) -> Option<NodeIndex> {
        let ends_one = self.nodes[node].landed_by == Landing::Series && self.is_mainline(node);
        ends_one.then(|| *self.brought_in_by(node).start())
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
