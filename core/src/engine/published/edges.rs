//! What changes between each commit and its parents, computed when it is first asked for.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use bstr::BString;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::blame_diff::{BlameDiff, BlameLine, diff_chain};
use super::graph::Child;
use super::rules;
use crate::engine::changes::by_path;
use crate::engine::changes::commits::parent_tree;
use crate::engine::changes::renames::{self, Pair};
use crate::engine::diff::{self, Essence};
use crate::engine::history::{History, NodeIndex};
use crate::model::{ObjectId, Progress};
use crate::repo::git::{Reader, Repository, Unreadable};
use crate::repo::paths::skip::PathStanding;

const REMEMBERED_LINES: usize = 4_000_000;
/// Neighbouring commits go to one thread, which then has their trees at hand.
pub(super) const EDGES_PER_TASK: usize = 32;

/// The files that differ between a commit and one of its parents.
pub(super) struct Edge {
    pub pairs: Vec<Pair>,
    by_old_path: FxHashMap<BString, usize>,
    diffs: Vec<OnceLock<Result<BlameDiff, Unreadable>>>,
}

impl Edge {
    fn new(pairs: Vec<Pair>) -> Self {
        let mut by_old_path = FxHashMap::default();
        for (position, pair) in pairs.iter().enumerate() {
            if let Some(old) = &pair.old {
                by_old_path.insert(old.path.clone(), position);
            }
        }
        Self {
            by_old_path,
            diffs: pairs.iter().map(|_| OnceLock::new()).collect(),
            pairs,
        }
    }

    /// The position of the pair that changes a file of the parent.
    pub fn find(&self, old_path: &BString) -> Option<usize> {
        self.by_old_path.get(old_path).copied()
    }

    /// The parent's files that change.
    pub fn old_paths(&self) -> impl Iterator<Item = &BString> {
        self.by_old_path.keys()
    }
}

/// The lines of recent blobs.
#[derive(Default)]
struct Remembered {
    blobs: FxHashMap<ObjectId, Arc<[BlameLine]>>,
    line_count: usize,
}

impl Remembered {
    fn insert(&mut self, blob: ObjectId, lines: Arc<[BlameLine]>) {
        if self.line_count + lines.len() > REMEMBERED_LINES {
            *self = Self::default();
        }
        self.line_count += lines.len();
        self.blobs.insert(blob, lines);
    }
}

/// Ordinary commits are diffed at once, by path. A merge's many files are diffed only when a line
/// gets there.
pub(super) struct Edges<'a> {
    repo: &'a Repository,
    history: &'a History,
    /// By child, then by the parent's position.
    edges: Vec<Vec<OnceLock<Result<Edge, Unreadable>>>>,
    remembered: Mutex<Remembered>,
    is_complete: AtomicBool,
}

impl<'a> Edges<'a> {
    pub fn new(
        repo: &'a Repository,
        history: &'a History,
        needed: Range<NodeIndex>,
        progress: &Progress,
    ) -> Self {
        let seats = history
            .nodes
            .iter()
            .map(|node| 0..node.parents.len().max(1));
        let edges = Self {
            repo,
            history,
            edges: seats
                .map(|seats| seats.map(|_| OnceLock::new()).collect())
                .collect(),
            remembered: Mutex::default(),
            is_complete: true.into(),
        };
        edges.diff_ordinary_commits(needed, progress);
        edges
    }

    fn diff_ordinary_commits(&self, nodes: Range<NodeIndex>, progress: &Progress) {
        let edges: Vec<_> = nodes
            .into_par_iter()
            .with_min_len(EDGES_PER_TASK)
            .filter(|&node| !self.history.nodes[node].commit.is_merge)
            .filter_map(|node| self.edge(Child { node, seat: 0 }).ok())
            .collect();
        let pairs: Vec<_> = edges.iter().flat_map(|edge| &edge.pairs).collect();
        let diffs = by_path::visit(self.repo, &pairs, |pair| pair, progress, diff_chain);
        for (slot, diff) in edges.iter().flat_map(|edge| &edge.diffs).zip(diffs) {
            slot.get_or_init(|| diff);
        }
    }

    pub fn edge(&self, child: Child) -> Result<&Edge, Unreadable> {
        let edge = self.edges[child.node][child.seat]
            .get_or_init(|| self.repo.read(|reader| self.read_edge(reader, child)));
        edge.as_ref().map_err(|&why| why)
    }

    fn read_edge(&self, reader: &mut Reader, child: Child) -> Result<Edge, Unreadable> {
        let parent = parent_tree(reader, self.history, child.node, child.seat)?;
        let pairs = reader
            .deltas(parent, self.history.nodes[child.node].commit.tree)?
            .into_iter()
            .filter_map(|delta| {
                Pair::new(
                    PathStanding::skipped_if(rules::is_skipped(&delta.path)),
                    delta,
                )
            })
            .collect();
        let pairs = renames::join(pairs, |version| {
            reader.blob(version.blob).unwrap_or_default()
        });
        Ok(Edge::new(pairs))
    }

    /// The diff of the pair at `position`.
    pub fn diff<'e>(&self, edge: &'e Edge, position: usize) -> Result<&'e BlameDiff, Unreadable> {
        let pair = &edge.pairs[position];
        let diff = edge.diffs[position].get_or_init(|| {
            self.repo
                .read(|reader| diff_chain(reader, &[pair]).remove(0))
        });
        if diff.is_err() {
            self.is_complete.store(false, Relaxed);
        }
        diff.as_ref().map_err(|&why| why)
    }

    /// Whether every file asked for so far could be read.
    pub fn is_complete(&self) -> bool {
        self.is_complete.load(Relaxed)
    }

    pub fn lines(&self, blob: ObjectId) -> Result<Arc<[BlameLine]>, Unreadable> {
        if let Some(known) = self.remembered().blobs.get(&blob) {
            return Ok(known.clone());
        }
        let bytes = self.repo.read(|reader| reader.blob(blob))?;
        let mut scratch = Vec::new();
        let lines: Arc<[BlameLine]> = diff::lines(&bytes)
            .map(|line| BlameLine::of(line, Essence::of(line, &mut scratch)))
            .collect();
        self.remembered().insert(blob, lines.clone());
        Ok(lines)
    }

    fn remembered(&self) -> MutexGuard<'_, Remembered> {
        self.remembered
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}
