//! The diffs between parents and children, in the direction that reverse blame takes them: new against old.

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bstr::BString;
use gix_imara_diff::IndentLevel;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules;
use crate::engine::changes::by_path::{self, Versions};
use crate::engine::changes::commits::parent_tree;
use crate::engine::changes::renames::{self, Pair, Version};
use crate::engine::diff::{self, Essence, Hunk, Text};
use crate::engine::history::{History, NodeIndex};
use crate::model::{ObjectId, Progress};
use crate::repo::git::{Reader, Repository, Unreadable};

/// Git calls a file binary if it has a NUL this early.
const BINARY_PROBE: usize = 8000;
const REMEMBERED_LINES: usize = 4_000_000;

/// A line as blame's search for moves sees it.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub hash: u64,
    pub weight: u32,
    pub indent: IndentLevel,
}

impl Line {
    fn of(text: &[u8], essence: Essence) -> Self {
        let indent = IndentLevel::for_ascii_line(text.iter().copied(), 8);
        Self {
            hash: essence.hash,
            weight: essence.ascii_weight,
            indent,
        }
    }
}

pub(super) struct FileDiff {
    /// What `git show` marks as added.
    pub added: Vec<Range<u32>>,
    pub exact: Vec<Hunk>,
    pub loose: Vec<Hunk>,
    /// The old lines of `loose`, in order, each with its number and whether the new version has its like.
    pub removed: Vec<(u32, Line, bool)>,
    /// Holds the hash of every line of the new version, and of its neighbours in history.
    pub may_hold: Arc<FxHashSet<u64>>,
}

pub(super) struct Edge {
    pub pairs: Vec<Pair>,
    by_old_path: FxHashMap<BString, usize>,
    diffs: Vec<OnceLock<Result<FileDiff, Unreadable>>>,
}

impl Edge {
    /// The position of the pair that changes a file of the parent.
    pub fn find(&self, old_path: &BString) -> Option<usize> {
        self.by_old_path.get(old_path).copied()
    }
}

/// The lines of recent blobs, and how many those are in all.
type Contents = (FxHashMap<ObjectId, Arc<[Line]>>, usize);

/// Ordinary commits are diffed at once, by path. A merge's many files are diffed only when a line gets there.
pub(super) struct Edges<'a> {
    repo: &'a Repository,
    history: &'a History,
    /// By child, then by the parent's position.
    edges: Vec<Vec<OnceLock<Result<Edge, Unreadable>>>>,
    contents: Mutex<Contents>,
    is_complete: AtomicBool,
}

impl<'a> Edges<'a> {
    pub fn new(
        repo: &'a Repository,
        history: &'a History,
        needed: Range<NodeIndex>,
        progress: &Progress,
    ) -> Self {
        let slots = history.nodes.iter().map(|node| {
            (0..node.parents.len().max(1))
                .map(|_| OnceLock::new())
                .collect()
        });
        let edges = Self {
            repo,
            history,
            edges: slots.collect(),
            contents: Mutex::default(),
            is_complete: true.into(),
        };
        let ordinary: Vec<_> = needed
            .filter(|&node| !history.nodes[node].commit.is_merge)
            .collect();
        let eager: Vec<_> = ordinary
            .par_iter()
            .with_min_len(32)
            .filter_map(|&node| edges.edge(node, 0).ok())
            .collect();
        let pairs: Vec<_> = eager.iter().flat_map(|edge| &edge.pairs).collect();
        let slots = eager.iter().flat_map(|edge| &edge.diffs);
        for (slot, diff) in slots.zip(by_path::visit(
            repo,
            &pairs,
            |pair| pair,
            progress,
            diff_chain,
        )) {
            slot.get_or_init(|| diff);
        }
        edges
    }

    pub fn edge(&self, child: NodeIndex, seat: usize) -> Result<&Edge, Unreadable> {
        let read = |reader: &mut Reader| {
            let parent = parent_tree(reader, self.history, child, seat)?;
            let deltas = reader
                .deltas(parent, self.history.nodes[child].commit.tree)?
                .into_iter();
            let pairs = renames::join(
                reader,
                deltas
                    .filter_map(|delta| Pair::new(rules::is_skipped(&delta.path), delta))
                    .collect(),
            );
            let old_paths = pairs
                .iter()
                .enumerate()
                .filter_map(|(position, pair)| Some((pair.old.clone()?.path, position)));
            Ok(Edge {
                by_old_path: old_paths.collect(),
                diffs: pairs.iter().map(|_| OnceLock::new()).collect(),
                pairs,
            })
        };
        self.edges[child][seat]
            .get_or_init(|| self.repo.read(read))
            .as_ref()
            .map_err(|&why| why)
    }

    pub fn diff<'e>(&self, edge: &'e Edge, position: usize) -> Result<&'e FileDiff, Unreadable> {
        let compute = || {
            self.repo
                .read(|reader| diff_chain(reader, &[&edge.pairs[position]]).remove(0))
        };
        let diff = edge.diffs[position]
            .get_or_init(compute)
            .as_ref()
            .map_err(|&why| why);
        diff.inspect_err(|_| self.is_complete.store(false, Relaxed))
    }

    /// Whether every file asked for so far could be read.
    pub fn is_complete(&self) -> bool {
        self.is_complete.load(Relaxed)
    }

    pub fn lines(&self, blob: ObjectId) -> Result<Arc<[Line]>, Unreadable> {
        let contents = || self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = contents().0.get(&blob) {
            return Ok(known.clone());
        }
        let mut scratch = Vec::new();
        let lines: Arc<[Line]> = self.repo.read(|reader| {
            Ok(diff::lines(&reader.blob(blob)?)
                .map(|line| Line::of(line, Essence::of(line, &mut scratch)))
                .collect())
        })?;
        let (known, total) = &mut *contents();
        *total += lines.len();
        if *total > REMEMBERED_LINES {
            (*known, *total) = (FxHashMap::default(), lines.len());
        }
        known.insert(blob, lines.clone());
        Ok(lines)
    }
}

fn diff_chain(reader: &mut Reader, pairs: &[&Pair]) -> Vec<Result<FileDiff, Unreadable>> {
    let mut versions = Versions::default();
    let mut diffs: Vec<_> = pairs
        .iter()
        .map(|pair| diff_pair(reader, &mut versions, pair))
        .collect();
    let may_hold = Arc::new(versions.differ.loosened().collect::<FxHashSet<_>>());
    diffs
        .iter_mut()
        .flatten()
        .for_each(|diff| diff.may_hold = may_hold.clone());
    diffs
}

fn diff_pair(
    reader: &mut Reader,
    versions: &mut Versions,
    pair: &Pair,
) -> Result<FileDiff, Unreadable> {
    let mut load = |version: &Option<Version>| -> Result<Rc<Text>, Unreadable> {
        Ok(match version.as_ref().filter(|_| !pair.is_skipped()) {
            None => Rc::new(Text::empty()),
            Some(version) => match versions.known(version.blob) {
                Some(text) => text,
                None => versions.add(version.blob, reader.blob(version.blob)?)?,
            },
        })
    };
    let (new, old) = (load(&pair.new)?, load(&pair.old)?);
    let differ = &mut versions.differ;
    let is_binary = |text: &Text| {
        memchr::memchr(0, &text.bytes()[..text.bytes().len().min(BINARY_PROBE)]).is_some()
    };
    let is_counted = pair.new.as_ref().is_some_and(|new| !new.is_skipped)
        && !is_binary(&old)
        && !is_binary(&new);
    let forward = if is_counted {
        differ.exact(&old, &new)
    } else {
        Vec::new()
    };
    let turned = |hunks: Vec<Hunk>| {
        hunks
            .into_iter()
            .map(|hunk| Hunk {
                old: hunk.new,
                new: hunk.old,
            })
            .collect::<Vec<_>>()
    };
    let (exact, loose) = (
        turned(differ.exact(&new, &old)),
        turned(differ.ignoring_space(&new, &old)),
    );

    let present = differ.loosen(&new, 0..new.len());
    let mut is_present = vec![false; differ.token_count()];
    present
        .iter()
        .for_each(|token| is_present[token.0 as usize] = true);
    let mut removed = Vec::new();
    for hunk in &loose {
        for (number, token) in hunk.old.clone().zip(differ.loosen(&old, hunk.old.clone())) {
            removed.push((
                number,
                Line::of(old.line(number), differ.essence(&old, number)),
                is_present[token.0 as usize],
            ));
        }
    }
    let added = forward
        .into_iter()
        .map(|hunk| hunk.new)
        .filter(|lines| !lines.is_empty())
        .collect();
    Ok(FileDiff {
        added,
        exact,
        loose,
        removed,
        may_hold: Arc::default(),
    })
}
