//! The earlier studies' method: each commit's added lines, followed as `git blame --reverse` follows them.
//!
//! Blame lets several lines take refuge in one look-alike and sends each line down one path of the graph, so one
//! owner per line cannot reproduce it. These quirks stay in this module. Trees, renames and diffs are the engine's.

mod edges;
mod method;
pub mod rules;
mod trace;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bstr::BString;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::edges::Edges;
pub use self::method::Published;
use crate::engine::history::{History, NodeIndex};
use crate::model::{ObjectId, Progress, Time};
use crate::repo::cache::{Cache, Key};
use crate::repo::git::Repository;

/// What became of one commit's lines by the end of its window.
#[derive(Default, Serialize, Deserialize)]
pub struct Traced {
    /// Its largest files, with the lines added to each.
    pub files: Vec<(BString, u32)>,
    pub lost_exact: Vec<u32>,
    pub lost: Vec<LostLine>,
}

#[derive(Serialize, Deserialize)]
pub struct LostLine {
    /// A position in [`Traced::files`].
    pub file: u32,
    /// The commit after the last one that had the line.
    pub gone_in: ObjectId,
    /// Where the line last stood.
    pub path: BString,
    pub line: u32,
    pub hash: u64,
}

/// The commits in the order of `git rev-list`, which the studies' sampling and window ends follow.
pub fn newest_first(history: &History) -> Vec<NodeIndex> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; history.nodes.len()]);
    let entry =
        |node: NodeIndex, arrival: usize| (history.nodes[node].commit.date, Reverse(arrival), node);
    let mut queue: BinaryHeap<_> = history
        .nodes
        .len()
        .checked_sub(1)
        .map(|tip| entry(tip, 0))
        .into_iter()
        .collect();
    while let Some((.., node)) = queue.pop() {
        order.push(node);
        for &parent in history.nodes[node].parents.iter().flatten() {
            if !std::mem::replace(&mut is_seen[parent], true) {
                queue.push(entry(parent, order.len() + queue.len()));
            }
        }
    }
    order
}

struct Graph<'a> {
    history: &'a History,
    rank: Vec<usize>,
    /// Each node's children, oldest first, with its position among their parents.
    children: Vec<Vec<(NodeIndex, usize)>>,
}

impl<'a> Graph<'a> {
    fn of(history: &'a History) -> Self {
        let (mut rank, mut children) = (
            vec![0; history.nodes.len()],
            vec![Vec::new(); history.nodes.len()],
        );
        for (position, node) in newest_first(history).into_iter().enumerate().rev() {
            rank[node] = position;
            for (seat, parent) in history.nodes[node].parents.iter().enumerate() {
                parent
                    .iter()
                    .for_each(|&parent| children[parent].push((node, seat)));
            }
        }
        Self {
            history,
            rank,
            children,
        }
    }

    /// The newest descendant that is dated by `deadline`, as are the commits between.
    fn window_end(&self, node: NodeIndex, deadline: Time) -> Option<NodeIndex> {
        let (mut waiting, mut is_seen, mut newest) =
            (vec![node], vec![false; self.rank.len()], None);
        while let Some(next) = waiting.pop() {
            for &(child, _) in &self.children[next] {
                if self.history.nodes[child].commit.date <= deadline
                    && !std::mem::replace(&mut is_seen[child], true)
                {
                    waiting.push(child);
                    newest = newest
                        .filter(|&best: &NodeIndex| self.rank[best] < self.rank[child])
                        .or(Some(child));
                }
            }
        }
        newest
    }
}

/// Follows each of `commits` for `window` days. An error says why that one cannot be measured.
pub fn trace(
    repo: &Repository,
    history: &History,
    commits: &[NodeIndex],
    window: u32,
    cache: &Cache,
    progress: &Progress,
) -> Vec<Result<Traced, String>> {
    let graph = Graph::of(history);
    let id = |node: NodeIndex| history.nodes[node].commit.id;
    let key = |node, end| Key::of(&("published", id(node), id(end)));
    let plans: Vec<_> = commits
        .par_iter()
        .map(|&node| {
            let end = graph.window_end(node, history.nodes[node].commit.date.plus_days(window));
            (
                node,
                end,
                end.filter(|_| !history.nodes[node].is_cut)
                    .and_then(|end| cache.get::<Traced>(key(node, end))),
            )
        })
        .collect();
    let pending = || {
        plans
            .iter()
            .filter(|(.., cached)| cached.is_none())
            .filter_map(|&(node, end, _)| Some((node, end?)))
    };
    let first = pending().map(|(node, _)| node).min().unwrap_or_default();
    let edges = Edges::new(
        repo,
        history,
        first..pending().map(|(_, end)| end + 1).max().unwrap_or_default(),
        progress,
    );
    plans
        .into_par_iter()
        .map(|(node, end, cached)| match (cached, end) {
            (Some(traced), _) => Ok(traced),
            (None, Some(end)) => trace::follow(&graph, &edges, node, end).inspect(|traced| {
                if edges.is_complete() {
                    cache.put(key(node, end), traced);
                }
            }),
            (None, None) => Err("no later commit descends from it inside the window".to_owned()),
        })
        .collect()
}
