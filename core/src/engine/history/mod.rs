//! The commits that landed inside the lookback, and when.
//!
//! The *mainline* is the tip's first-parent chain. A commit's *landing* is the mainline commit that brought it in.

mod branches;
mod clock;

use rustc_hash::FxHashMap;

use crate::model::{ObjectId, Time};
use crate::repo::git::{Commit, Reader, Repository};
use crate::repo::project::Project;

/// Mainline commits read beyond the lookback, so that a run of wrong dates cannot cut the history short.
const MARGIN: usize = 1000;

/// A position in [`History::nodes`].
pub type NodeIndex = usize;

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

/// The stretch of time to load.
#[derive(Clone, Copy)]
pub struct Span {
    /// Defaults to the tip's landing time.
    pub as_of: Option<Time>,
    pub lookback_days: u32,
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

    pub fn load(repo: &Repository, tip: &Commit, span: Span) -> Self {
        repo.read(|reader| {
            let (mut mainline, times) = read_mainline(repo, reader, tip.clone(), span);
            let as_of = span.as_of.or(times.last().copied()).unwrap_or_default();
            let first = times.partition_point(|&time| time < as_of.minus_days(span.lookback_days));
            mainline.truncate(times.partition_point(|&time| time <= as_of).max(first));
            let inside = mainline.split_off(first);
            mainline.reverse();

            let mut branch_commits = branches::not_yet_landed(repo, reader, &inside, &mainline);
            let (nodes, index) = Default::default();
            let mut history = Self {
                as_of,
                nodes,
                older: mainline,
                repaired_dates: 0,
                index,
            };
            for (turn, (commit, &landed_at)) in inside.into_iter().zip(&times[first..]).enumerate()
            {
                history.repaired_dates += usize::from(commit.date != landed_at);
                let group = branches::parents_first(commit, &mut branch_commits);
                let landing = history.nodes.len() + group.len() - 1;
                for commit in group {
                    let is_cut = repo.is_cut_at(commit.id) && !commit.parents.is_empty();
                    let parents = commit
                        .parents
                        .iter()
                        .map(|&id| history.find(id).filter(|_| !is_cut))
                        .collect();
                    history.index.insert(commit.id, history.nodes.len());
                    history.nodes.push(Node {
                        commit,
                        parents,
                        landing,
                        landed_at,
                        turn,
                        is_cut,
                    });
                }
            }
            history
        })
    }

    pub fn find(&self, id: ObjectId) -> Option<NodeIndex> {
        self.index.get(&id).copied()
    }

    /// The commits that are no merges, newest first.
    pub fn ordinary(&self) -> impl Iterator<Item = NodeIndex> {
        (0..self.nodes.len())
            .rev()
            .filter(|&node| !self.nodes[node].commit.is_merge)
    }

    pub fn is_mainline(&self, node: NodeIndex) -> bool {
        self.nodes[node].landing == node
    }

    /// The commits that one landing brings in, itself last.
    pub fn brought_in_by(&self, landing: NodeIndex) -> std::ops::RangeInclusive<NodeIndex> {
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
            || repo.read(|reader| branches::reaches(repo, reader, &self.older, commit))
    }
}

/// The mainline, oldest first, back to the margin before the lookback, with each commit's landing time.
fn read_mainline(
    repo: &Repository,
    reader: &mut Reader,
    tip: Commit,
    span: Span,
) -> (Vec<Commit>, Vec<Time>) {
    let (mut commits, mut next, now) = (Vec::new(), Some(tip), Time::now());
    let mut wanted = MARGIN;
    loop {
        while commits.len() < wanted
            && let Some(commit) = next.take()
        {
            next = visible_parents(repo, &commit)
                .first()
                .and_then(|&parent| reader.commit(parent).ok());
            commits.push(commit);
        }
        let dates: Vec<_> = commits.iter().rev().map(|commit| commit.date).collect();
        let times = clock::landing_times(&dates, now);
        let start = span
            .as_of
            .or(times.last().copied())
            .unwrap_or_default()
            .minus_days(span.lookback_days);
        let before = times.partition_point(|&time| time < start);
        if next.is_none() || before >= MARGIN {
            commits.reverse();
            return (commits, times);
        }
        wanted += if before == 0 {
            MARGIN.max(wanted / 4)
        } else {
            MARGIN - before
        };
    }
}

fn visible_parents<'a>(repo: &Repository, commit: &'a Commit) -> &'a [ObjectId] {
    if repo.is_cut_at(commit.id) {
        &[]
    } else {
        &commit.parents
    }
}
