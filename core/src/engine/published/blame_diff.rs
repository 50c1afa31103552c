//! The diff of one file, in the direction that reverse blame takes it: new against old.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use gix_imara_diff::IndentLevel;
use rustc_hash::FxHashSet;

use crate::engine::changes::by_path::Versions;
use crate::engine::changes::renames::{Pair, Version};
use crate::engine::diff::{Differ, Essence, Hunk, Text, reversed};
use crate::repo::git::{Reader, Unreadable};

/// Git calls a file binary if it has a NUL this early.
const BINARY_PROBE: usize = 8000;

/// A line as blame's search for moves sees it.
#[derive(Clone, Copy)]
pub(super) struct BlameLine {
    pub hash: u64,
    pub weight: u32,
    pub indent: IndentLevel,
}

impl BlameLine {
    pub fn of(text: &[u8], essence: Essence) -> Self {
        Self {
            hash: essence.hash,
            weight: essence.ascii_weight,
            indent: IndentLevel::for_ascii_line(text.iter().copied(), 8),
        }
    }
}

/// An old line that a diff drops even when white space is ignored.
#[derive(Clone, Copy)]
pub(super) struct DroppedLine {
    /// From 0.
    pub number: u32,
    pub line: BlameLine,
    /// Whether the new version has its like.
    pub has_look_alike: bool,
}

pub(super) struct BlameDiff {
    /// What `git show` marks as added.
    pub added: Vec<Range<u32>>,
    pub exact: Vec<Hunk>,
    /// With white space ignored.
    pub loose: Vec<Hunk>,
    /// The old lines of `loose`, in order.
    dropped: Vec<DroppedLine>,
    /// Holds the hash of every line of the new version, and of its neighbours in history.
    pub may_hold: Arc<FxHashSet<u64>>,
}

impl BlameDiff {
    pub fn dropped_among(&self, lines: Range<u32>) -> &[DroppedLine] {
        let start = self
            .dropped
            .partition_point(|line| line.number < lines.start);
        let end = self.dropped.partition_point(|line| line.number < lines.end);
        &self.dropped[start..end]
    }
}

/// Diffs some pairs of versions of one path.
pub(super) fn diff_chain(
    reader: &mut Reader,
    pairs: &[&Pair],
) -> Vec<Result<BlameDiff, Unreadable>> {
    let mut versions = Versions::default();
    let mut diffs: Vec<_> = pairs
        .iter()
        .map(|pair| diff_pair(reader, &mut versions, pair))
        .collect();
    let may_hold: Arc<FxHashSet<_>> = Arc::new(versions.differ.loosened().collect());
    for diff in diffs.iter_mut().flatten() {
        diff.may_hold = may_hold.clone();
    }
    diffs
}

fn diff_pair(
    reader: &mut Reader,
    versions: &mut Versions,
    pair: &Pair,
) -> Result<BlameDiff, Unreadable> {
    let is_read = !pair.is_skipped();
    let new = load(reader, versions, pair.new.as_ref().filter(|_| is_read))?;
    let old = load(reader, versions, pair.old.as_ref().filter(|_| is_read))?;
    let differ = &mut versions.differ;

    let mut added = Vec::new();
    if pair
        .new
        .as_ref()
        .is_some_and(|new| !new.standing.is_skipped)
        && !is_binary(&old)
        && !is_binary(&new)
    {
        added.extend(differ.exact(&old, &new).into_iter().map(|hunk| hunk.new));
        added.retain(|lines| !lines.is_empty());
    }
    let exact = reversed(differ.exact(&new, &old));
    let loose = reversed(differ.ignoring_space(&new, &old));
    Ok(BlameDiff {
        dropped: dropped_lines(differ, &old, &new, &loose),
        added,
        exact,
        loose,
        may_hold: Arc::default(),
    })
}

fn load(
    reader: &mut Reader,
    versions: &mut Versions,
    version: Option<&Version>,
) -> Result<Rc<Text>, Unreadable> {
    let Some(version) = version else {
        return Ok(Rc::new(Text::empty()));
    };
    match versions.known(version.blob) {
        Some(text) => Ok(text),
        None => versions.add(version.blob, reader.blob(version.blob)?),
    }
}

fn is_binary(text: &Text) -> bool {
    let bytes = text.bytes();
    memchr::memchr(0, &bytes[..bytes.len().min(BINARY_PROBE)]).is_some()
}

fn dropped_lines(differ: &mut Differ, old: &Text, new: &Text, loose: &[Hunk]) -> Vec<DroppedLine> {
    let mut is_present = vec![false; differ.token_count()];
    for token in differ.loosen(new, 0..new.len()) {
        is_present[token.0 as usize] = true;
    }
    let mut dropped = Vec::new();
    for hunk in loose {
        for (number, token) in hunk.old.clone().zip(differ.loosen(old, hunk.old.clone())) {
            dropped.push(DroppedLine {
                number,
                line: BlameLine::of(old.line(number), differ.essence(old, number)),
                has_look_alike: is_present[token.0 as usize],
            });
        }
    }
    dropped
}
