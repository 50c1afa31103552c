//! Whose lines a merge brings.
//!
//! A merge is judged by its net diff against the first parent. The branch's states say who wrote
//! each line that it adds, and the branch's removals say who removed each line that it loses. The
//! rest is the merge's own doing.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::branch::BranchRemovals;
use super::entries::Ledger;
use super::site::Removal;
use super::state::{LineId, State, UNOWNED};
use crate::engine::changes::{Change, FileChange};
use crate::engine::history::NodeIndex;

/// Bounds the search through a run of equal lines.
const MOST_REALIGNMENTS: usize = 16;

/// A merge whose added lines are being given their numbers.
pub(super) struct Merge<'a> {
    pub ledger: &'a mut Ledger,
    pub branch: &'a mut BranchRemovals,
    pub node: NodeIndex,
    pub is_mainline: bool,
    pub net: &'a Change,
    /// Lines from this number on were written by commits that land together with the merge.
    pub first_waiting: LineId,
    /// The lines that the net diff removes, and that have not turned up elsewhere.
    pub displaced: FxHashSet<LineId>,
}

impl Merge<'_> {
    /// Gives the lines that the merge adds to `files` the numbers that they have in a further
    /// parent. `change` leads from that parent to the merge.
    pub fn take_from(
        &mut self,
        parent: &State<'_>,
        change: Option<&Change>,
        files: &mut [Vec<LineId>],
    ) {
        let Some(change) = change.filter(|change| change.unknown.is_none()) else {
            for lines in parent.files() {
                self.lose_track(lines);
            }
            return;
        };
        self.note_gaps(parent, change);
        self.note_dropped(parent, change);
        let paths = change.files.iter().map(FileChange::path);
        let mut carried: FxHashMap<_, _> = paths.zip(parent.carry(change)).collect();
        for (file, lines) in self.net.files.iter().zip(files) {
            let theirs = match carried.remove(file.path()) {
                Some(lines) => Cow::Owned(lines),
                None => Cow::Borrowed(parent.lines(file.path())),
            };
            if theirs.len() == lines.len() {
                self.number_written(file, lines, &theirs);
            }
        }
    }

    fn lose_track(&mut self, lines: &[LineId]) {
        self.ledger.lose_track(self.node, lines, self.first_waiting);
    }

    fn note_gaps(&mut self, parent: &State<'_>, change: &Change) {
        for file in change.files.iter().filter(|file| file.loses_track()) {
            self.lose_track(parent.old_lines(file));
        }
        for file in self.net.files.iter().filter(|file| file.loses_track()) {
            self.lose_track(parent.lines(file.path()));
        }
    }

    fn note_dropped(&mut self, parent: &State<'_>, change: &Change) {
        for removal in Removal::all(self.node, change, parent) {
            self.branch.note_dropped(self.node, removal.line);
        }
        let deleted = self.net.files.iter().filter(|file| file.new.is_none());
        for &line in deleted.flat_map(|file| parent.old_lines(file)) {
            if line != UNOWNED {
                self.branch.note_dropped(self.node, line);
            }
        }
    }

    fn number_written(&mut self, file: &FileChange, ours: &mut [LineId], theirs: &[LineId]) {
        let mut places: Option<FxHashMap<LineId, usize>> = None;
        // The pieces of a line that was wrapped follow each other, and share its number.
        let mut accepted = None;
        for place in file.written.iter().map(|written| written.line as usize) {
            if ours[place] != UNOWNED {
                continue;
            }
            // Where equal lines stand close together, two diffs may align them differently. If ours
            // kept this number somewhere else, theirs has the number that we need in that place.
            let mut line = theirs[place];
            for _ in 0..MOST_REALIGNMENTS {
                if !self.is_kept_on_mainline(line) {
                    break;
                }
                let places = places.get_or_insert_with(|| ours.iter().copied().zip(0..).collect());
                line = places.get(&line).map_or(UNOWNED, |&other| theirs[other]);
            }
            if accepted == Some(line) || self.accept(line) {
                accepted = Some(line);
                ours[place] = line;
            }
        }
    }

    fn is_kept_on_mainline(&self, line: LineId) -> bool {
        self.is_mainline && line < self.first_waiting && !self.displaced.contains(&line)
    }

    /// Whether the merge may hold this line. The mainline takes each number only once.
    fn accept(&mut self, line: LineId) -> bool {
        self.displaced.remove(&line)
            || !self.is_mainline
            || (line >= self.first_waiting && self.ledger.admit(line))
    }
}
