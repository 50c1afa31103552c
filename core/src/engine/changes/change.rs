//! The record of what happened to each line between two trees.

use std::ops::Range;

use bstr::BString;
use serde::{Deserialize, Serialize};

use crate::engine::diff::Hunk;
use crate::engine::rewrite::{LineSort, Refactoring, Rewrap};
use crate::model::{LossKind, ObjectId};
use crate::repo::git::Unreadable;

/// All that differs between two trees.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Change {
    pub files: Vec<FileChange>,
    /// Why nothing at all is known, not even which files changed.
    pub unknown: Option<UnknownChange>,
}

/// Why a change could not be computed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnknownChange {
    why: String,
    is_past_limit: bool,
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
    /// Lines inside the hunks that were only wrapped anew, and keep their writer.
    pub rewrapped: Vec<Rewrap>,
    /// Counted lines that this change wrote, in order.
    pub written: Vec<Written>,
    /// Lines that this change dropped, in order. Of an uncounted file, only if it was diffed.
    pub removed: Vec<Removed>,
}

/// A file before or after a change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    pub path: BString,
    pub blob: ObjectId,
    pub content: Content,
    /// Its length, if it was diffed.
    pub lines: u32,
}

/// Whether a side's lines count, or why they do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    Counted,
    SkippedByPath,
    Generated,
    Binary,
    /// It stands in for content that Git LFS keeps elsewhere.
    LfsPointer,
    TooLarge,
    Missing,
}

/// A run of lines that changed place.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Move {
    /// The position in [`Change::files`] of the file whose old side the lines come from.
    pub file: u32,
    pub from: u32,
    pub to: u32,
    pub length: u32,
}

/// The same for lines that differ only in white space. Too short to compare many commits by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(#[serde(with = "postcard::fixint::le")] u32);

/// A line of the new side that the change wrote.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Written {
    pub line: u32,
    pub fingerprint: Fingerprint,
    pub sort: LineSort,
    /// Whether it only edits or adapts a line that stood before.
    pub is_heir: bool,
}

/// A line of the old side that the change dropped.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Removed {
    pub line: u32,
    pub fingerprint: Fingerprint,
    pub sort: LineSort,
    /// `None` when the commit's edits are forgiven, so that the line ends without being lost.
    pub kind: Option<LossKind>,
    /// Whether the line in its place differs only in digits or a hash.
    pub is_bump: bool,
    /// How it lives on with its meaning, if it does.
    pub refactoring: Option<Refactoring>,
}

pub fn fingerprint(hash: u64) -> Fingerprint {
    Fingerprint(hash as u32)
}

impl Change {
    pub fn unknown(why: impl ToString) -> Self {
        Self::nothing_known(why.to_string(), false)
    }

    pub(super) fn unreadable(why: Unreadable) -> Self {
        Self::nothing_known(why.to_string(), why.is_past_limit())
    }

    fn nothing_known(why: String, is_past_limit: bool) -> Self {
        Self {
            files: Vec::new(),
            unknown: Some(UnknownChange { why, is_past_limit }),
        }
    }

    /// Keeps only what is needed to carry lines through it.
    pub(super) fn without_written(mut self) -> Self {
        for file in &mut self.files {
            file.written = Vec::new();
            file.touched = Vec::new();
        }
        self
    }

    /// Whether it is unknown only because it is too large.
    pub fn is_past_limit(&self) -> bool {
        self.unknown
            .as_ref()
            .is_some_and(|unknown| unknown.is_past_limit)
    }

    /// Why some of its lines are unknown.
    pub fn gap(&self) -> Option<String> {
        if let Some(unknown) = &self.unknown {
            return Some(unknown.why.clone());
        }
        let missing = self.sides().find(|side| side.content == Content::Missing)?;
        Some(format!("a version of {} is missing", missing.path))
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        self.files
            .iter()
            .flat_map(|file| file.old.iter().chain(&file.new))
    }

    pub fn lines_written(&self) -> usize {
        self.files.iter().map(|file| file.written.len()).sum()
    }

    /// How many lines it dropped from counted files.
    pub fn lines_removed(&self) -> usize {
        let counted = self
            .files
            .iter()
            .filter(|file| is(&file.old, Content::Counted));
        counted.map(|file| file.removed.len()).sum()
    }

    /// Why the fate of some file's lines is unknown, though the change has no gap.
    pub fn why_track_is_lost(&self) -> Option<String> {
        let file = self.files.iter().find(|file| file.loses_track())?;
        Some(if is(&file.new, Content::LfsPointer) {
            format!("{} moved into Git LFS", file.path())
        } else {
            "a file of it grew past the size limit".to_owned()
        })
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
        let moves_into_lfs = is(&self.new, Content::LfsPointer)
            && self
                .old
                .as_ref()
                .is_some_and(|old| old.content != Content::LfsPointer);
        is(&self.old, Content::Missing)
            || is(&self.new, Content::Missing)
            || is(&self.new, Content::TooLarge)
            || moves_into_lfs
    }

    /// Whether it was diffed though its new side does not count, so that it may hold counted lines.
    pub(super) fn carries_lines_out(&self) -> bool {
        self.new
            .as_ref()
            .is_some_and(|new| new.content != Content::Counted && new.lines > 0)
    }

    /// Whether it is diffed only if one of its paths is followed.
    pub(super) fn has_no_counted_side(&self) -> bool {
        !is(&self.old, Content::Counted) && !is(&self.new, Content::Counted)
    }

    /// The hunk that an old line belongs to.
    pub fn hunk_of(&self, old_line: u32) -> Option<&Hunk> {
        let hunk = self
            .hunks
            .get(self.hunks.partition_point(|hunk| hunk.old.end <= old_line));
        hunk.filter(|hunk| hunk.old.contains(&old_line))
    }

    pub fn written_in(&self, hunk: &Hunk) -> &[Written] {
        within(&self.written, &hunk.new, |written| written.line)
    }

    pub fn removed_in(&self, hunk: &Hunk) -> &[Removed] {
        within(&self.removed, &hunk.old, |removed| removed.line)
    }
}

/// Those of `sorted` whose line is in `range`.
fn within<'a, T>(sorted: &'a [T], range: &Range<u32>, line: fn(&T) -> u32) -> &'a [T] {
    let start = sorted.partition_point(|item| line(item) < range.start);
    let end = sorted.partition_point(|item| line(item) < range.end);
    &sorted[start..end]
}

fn is(side: &Option<Side>, content: Content) -> bool {
    side.as_ref().is_some_and(|side| side.content == content)
}
