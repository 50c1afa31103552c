//! The commit graph as `git rev-list` orders it, and the questions that a window asks of it.
//!
//! A node is a *waist* if it descends from every node before it, as the mainline's do. Searches
//! stop at a waist, so they cost the length of a branch and not that of the window.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::engine::history::{History, NodeIndex};
use crate::model::Time;

/// A node's place in the queue of `git rev-list`: by date, and then by arrival.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Queued {
    date: Time,
    arrival: Reverse<usize>,
    node: NodeIndex,
}

impl Queued {
    fn new(history: &History, node: NodeIndex, arrival: usize) -> Self {
        Self {
            date: history.nodes[node].commit.date,
            arrival: Reverse(arrival),
            node,
        }
    }
}

/// The commits in the order of `git rev-list`, which this preset's samples and window ends follow.
pub(super) fn newest_first(history: &History) -> Vec<NodeIndex> {
    let mut order = Vec::new();
    let mut is_seen = vec![false; history.nodes.len()];
    let mut queue = BinaryHeap::new();
    if let Some(tip) = history.nodes.len().checked_sub(1) {
        queue.push(Queued::new(history, tip, 0));
    }
    while let Some(Queued { node, .. }) = queue.pop() {
        order.push(node);
        for &parent in history.nodes[node].parents.iter().flatten() {
            if !std::mem::replace(&mut is_seen[parent], true) {
                queue.push(Queued::new(history, parent, order.len() + queue.len()));
            }
        }
    }
    order
}

/// A node as its parent sees it.
#[derive(Clone, Copy)]
pub(super) struct Child {
    pub node: NodeIndex,
    /// The parent's position among this node's parents.
    pub seat: usize,
}

pub(super) struct WindowGraph<'a> {
    pub history: &'a History,
    /// By node, oldest first.
    pub children: Vec<Vec<Child>>,
    newest_first: Vec<NodeIndex>,
    /// By node: its position in `newest_first`.
    rank: Vec<usize>,
    /// By rank: the earliest date up to there.
    earliest_dates: Vec<Time>,
    is_waist: Vec<bool>,
}

/// How far one commit is followed.
#[derive(Clone, Copy)]
pub(super) struct CommitWindow {
    node: NodeIndex,
    deadline: Time,
    /// The first node after `node` that is dated past the deadline.
    first_late: NodeIndex,
}

impl<'a> WindowGraph<'a> {
    pub fn of(history: &'a History) -> Self {
        let newest_first = newest_first(history);
        let mut rank = vec![0; history.nodes.len()];
        let mut children = vec![Vec::new(); history.nodes.len()];
        for (position, &node) in newest_first.iter().enumerate().rev() {
            rank[node] = position;
            for (seat, &parent) in history.nodes[node].parents.iter().enumerate() {
                if let Some(parent) = parent {
                    children[parent].push(Child { node, seat });
                }
            }
        }
        let mut earliest_dates: Vec<Time> = Vec::with_capacity(newest_first.len());
        for &node in &newest_first {
            let date = history.nodes[node].commit.date;
            earliest_dates.push(earliest_dates.last().map_or(date, |&last| last.min(date)));
        }
        Self {
            history,
            children,
            newest_first,
            rank,
            earliest_dates,
            is_waist: waists(history),
        }
    }

    /// By node, its window of `days`.
    pub fn windows(&self, days: u32) -> Vec<CommitWindow> {
        let count = self.history.nodes.len();
        let mut windows = Vec::with_capacity(count);
        // The later nodes that are dated past all between, the nearest last.
        let mut peaks: Vec<NodeIndex> = Vec::new();
        for node in (0..count).rev() {
            let deadline = self.date(node).plus_days(days);
            let late = &peaks[..peaks.partition_point(|&peak| self.date(peak) > deadline)];
            windows.push(CommitWindow {
                node,
                deadline,
                first_late: late.last().copied().unwrap_or(count),
            });
            while peaks
                .pop_if(|peak| self.date(*peak) <= self.date(node))
                .is_some()
            {}
            peaks.push(node);
        }
        windows.reverse();
        windows
    }

    /// The newest descendant that is dated by the deadline, as are the commits between.
    pub fn end_of(&self, window: CommitWindow) -> Option<NodeIndex> {
        let mut waiting = vec![window.node];
        let mut descendants = FxHashSet::default();
        while let Some(node) = waiting.pop() {
            for child in &self.children[node] {
                if self.is_waist_inside(child.node, window) {
                    return self.newest_that_descends(window);
                }
                if self.date(child.node) <= window.deadline && descendants.insert(child.node) {
                    waiting.push(child.node);
                }
            }
        }
        descendants.into_iter().min_by_key(|&node| self.rank[node])
    }

    /// Searches from the deadline backwards, which ends soon once the commit has landed.
    fn newest_that_descends(&self, window: CommitWindow) -> Option<NodeIndex> {
        let first = self
            .earliest_dates
            .partition_point(|&date| date > window.deadline);
        let mut ruled_out = FxHashSet::default();
        let mut candidates = self.newest_first[first..].iter().copied();
        candidates.find(|&node| node != window.node && self.descends(node, window, &mut ruled_out))
    }

    /// Whether a path inside the window leads to `candidate`. If none does, `seen` gains the nodes
    /// that were tried.
    fn descends(
        &self,
        candidate: NodeIndex,
        window: CommitWindow,
        seen: &mut FxHashSet<NodeIndex>,
    ) -> bool {
        let mut waiting = vec![candidate];
        while let Some(node) = waiting.pop() {
            if node == window.node || self.is_waist_inside(node, window) {
                return true;
            }
            if node > window.node && self.date(node) <= window.deadline && seen.insert(node) {
                waiting.extend(self.history.nodes[node].parents.iter().flatten());
            }
        }
        false
    }

    /// Whether `node` is a waist, and all nodes from the window's start to it are in time.
    fn is_waist_inside(&self, node: NodeIndex, window: CommitWindow) -> bool {
        self.is_waist[node] && window.node < node && node < window.first_late
    }

    /// The nodes from `first` on that lead to `end`.
    pub fn ancestry(&self, first: NodeIndex, end: NodeIndex) -> Ancestry {
        let mut ancestry = Ancestry::default();
        let mut waiting = BinaryHeap::from([end]);
        while let Some(node) = waiting.pop().filter(|&node| node >= first) {
            if self.is_waist[node] {
                ancestry.all_before = node + 1;
                break;
            }
            if ancestry.others.insert(node) {
                waiting.extend(self.history.nodes[node].parents.iter().flatten());
            }
        }
        ancestry
    }

    fn date(&self, node: NodeIndex) -> Time {
        self.history.nodes[node].commit.date
    }
}

/// A commit and its ancestors.
#[derive(Default)]
pub(super) struct Ancestry {
    all_before: NodeIndex,
    others: FxHashSet<NodeIndex>,
}

impl Ancestry {
    pub fn contains(&self, node: NodeIndex) -> bool {
        node < self.all_before || self.others.contains(&node)
    }
}

/// By node, whether it is the only one so far without a child.
fn waists(history: &History) -> Vec<bool> {
    let mut has_child = vec![false; history.nodes.len()];
    let mut childless = 0;
    let mut waists = Vec::with_capacity(history.nodes.len());
    for node in &history.nodes {
        for &parent in node.parents.iter().flatten() {
            if !std::mem::replace(&mut has_child[parent], true) {
                childless -= 1;
            }
        }
        childless += 1;
        waists.push(childless == 1);
    }
    waists
}
