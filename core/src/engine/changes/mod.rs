//! What happened to each line between two trees: kept, moved, written or removed.
//!
//! A [`Change`] depends on its two trees and on which paths are skipped, and on nothing else, so it can be cached.

mod assemble;
pub mod by_path;
pub mod commits;
mod file;
mod moves;
pub mod renames;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bstr::BString;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::renames::Pair;
use crate::engine::diff::Hunk;
use crate::model::{LossKind, ObjectId, Progress, limits};
use crate::repo::git::{Delta, Repository, Unreadable};
use crate::repo::paths::skip::SkippedPaths;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Change {
    pub files: Vec<FileChange>,
    /// Why nothing at all is known, not even which files changed.
    pub unknown: Option<String>,
}

/// One file's part of a change. Lines count from 0.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileChange {
    pub old: Option<Side>,
    pub new: Option<Side>,
    /// What differs once white space is forgiven.
    pub hunks: Vec<Hunk>,
    /// Old lines that differ when nothing is forgiven.
    pub touched: Vec<Range<u32>>,
    /// Lines inside the hunks that came from elsewhere, and keep their writer.
    pub moved_in: Vec<Move>,
    /// Counted lines that this change wrote, in order.
    pub written: Vec<Written>,
    /// Counted lines that this change dropped, in order.
    pub removed: Vec<Removed>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    pub path: BString,
    pub blob: ObjectId,
    pub content: Content,
    /// Its length, if it was diffed.
    pub lines: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    Counted,
    SkippedByPath,
    Generated,
    Binary,
    TooLarge,
    Missing,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Move {
    /// The position in [`Change::files`] of the file whose old side the lines come from.
    pub file: u32,
    pub from: u32,
    pub to: u32,
    pub length: u32,
}

/// The same for lines that differ only in white space. Short, so only for comparing the lines of a few commits.
pub type Fingerprint = [u8; 4];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Written {
    pub line: u32,
    pub fingerprint: Fingerprint,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Removed {
    pub line: u32,
    pub fingerprint: Fingerprint,
    /// `None` when the commit's edits are forgiven, so that the line ends without being lost.
    pub kind: Option<LossKind>,
    /// Whether the line in its place differs only in digits or a hash.
    pub is_bump: bool,
}

pub fn fingerprint(hash: u64) -> Fingerprint {
    (hash as u32).to_le_bytes()
}

impl Change {
    pub fn unknown(why: impl ToString) -> Self {
        Self {
            files: Vec::new(),
            unknown: Some(why.to_string()),
        }
    }

    /// Why some of its lines are unknown.
    pub fn gap(&self) -> Option<String> {
        let missing = || self.sides().find(|side| side.content == Content::Missing);
        self.unknown
            .clone()
            .or_else(|| missing().map(|side| format!("a version of {} is missing", side.path)))
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        self.files
            .iter()
            .flat_map(|file| file.old.iter().chain(&file.new))
    }

    pub fn lines_written(&self) -> usize {
        self.files.iter().map(|file| file.written.len()).sum()
    }

    pub fn lines_removed(&self) -> usize {
        self.files.iter().map(|file| file.removed.len()).sum()
    }
}

impl FileChange {
    /// The new path, or the old one of a deleted file.
    pub fn path(&self) -> &BString {
        &self
            .new
            .as_ref()
            .or(self.old.as_ref())
            .expect("a changed file has a side")
            .path
    }

    /// The old path, or the new one of an added file.
    pub fn old_path(&self) -> &BString {
        self.old.as_ref().map_or(self.path(), |old| &old.path)
    }

    /// Whether the fate of its old lines cannot be known.
    pub fn loses_track(&self) -> bool {
        let is = |side: &Option<Side>, content| {
            side.as_ref().is_some_and(|side| side.content == content)
        };
        is(&self.old, Content::Missing)
            || is(&self.new, Content::Missing)
            || is(&self.new, Content::TooLarge)
    }

    /// The hunk that an old line belongs to.
    pub fn hunk_of(&self, old_line: u32) -> Option<&Hunk> {
        let hunk = self
            .hunks
            .get(self.hunks.partition_point(|hunk| hunk.old.end <= old_line));
        hunk.filter(|hunk| hunk.old.contains(&old_line))
    }

    pub fn written_in(&self, hunk: &Hunk) -> &[Written] {
        let position = |line| self.written.partition_point(|written| written.line < line);
        &self.written[position(hunk.new.start)..position(hunk.new.end)]
    }

    pub fn removed_in(&self, hunk: &Hunk) -> &[Removed] {
        let position = |line| self.removed.partition_point(|removed| removed.line < line);
        &self.removed[position(hunk.old.start)..position(hunk.old.end)]
    }
}

/// Two trees' differences, to be turned into a [`Change`].
pub struct Request {
    pub deltas: Result<Vec<Delta>, Unreadable>,
    /// Set for a commit listed in `.git-blame-ignore-revs`.
    pub forgive_edits: bool,
}

/// Computes changes on all cores. Requests from one stretch of history, oldest first, share the most work.
pub fn compute(
    repo: &Repository,
    skipped: &mut SkippedPaths<'_>,
    requests: Vec<Request>,
    progress: &Progress,
) -> Vec<Change> {
    let is_skipped = skipped.among(
        requests
            .iter()
            .flat_map(|request| request.deltas.iter().flatten())
            .map(|delta| &delta.path),
    );
    let join =
        |deltas| repo.read(|reader| renames::join(reader, regular_files(deltas, is_skipped)));
    let plans: Vec<_> = requests
        .into_par_iter()
        .with_max_len(1)
        .map(|request| (request.deltas.map(join), request.forgive_edits))
        .collect();
    let sizes: Vec<_> = plans.iter().map(|_| AtomicUsize::new(0)).collect();
    let tasks = plans
        .iter()
        .zip(&sizes)
        .flat_map(|((pairs, _), size)| pairs.iter().flatten().map(move |pair| (pair, size)));
    let mut diffs = by_path::visit(
        repo,
        &Vec::from_iter(tasks),
        |task| task.0,
        progress,
        file::diff_chain,
    )
    .into_iter();
    let parts: Vec<_> = plans
        .into_iter()
        .map(|(pairs, forgive)| {
            (
                pairs.map(|pairs| pairs.into_iter().zip(&mut diffs).collect::<Vec<_>>()),
                forgive,
            )
        })
        .collect();
    parts
        .into_par_iter()
        .zip(sizes)
        .with_max_len(1)
        .map(|((files, forgive_edits), size)| match files {
            Err(why) => Change::unknown(why),
            Ok(_) if size.load(Relaxed) > limits::LINES_PER_COMMIT => Change::unknown(format!(
                "it changes over {} lines",
                limits::LINES_PER_COMMIT
            )),
            Ok(files) => assemble::change(files, forgive_edits),
        })
        .collect()
}

fn regular_files(deltas: Vec<Delta>, is_skipped: &FxHashMap<BString, bool>) -> Vec<Pair> {
    let regular = deltas.into_iter().map(|delta| Delta {
        old: delta.old.filter(|blob| !blob.is_link),
        new: delta.new.filter(|blob| !blob.is_link),
        ..delta
    });
    regular
        .filter_map(|delta| Pair::new(is_skipped[&delta.path], delta))
        .collect()
}
