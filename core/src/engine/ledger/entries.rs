//! What the replay records.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::fate::{Fate, LineRecord};
use super::joins::Joins;
use super::losses::{Loss, LossRun};
use super::site::Site;
use super::state::{LineId, UNOWNED};
use super::surroundings::Surroundings;
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, NodeIndex};

/// A line that a commit removed before it could land.
#[derive(Clone, Copy, Debug)]
pub struct Discard {
    pub line: LineId,
    pub remover: u32,
    /// `None` if a merge dropped it.
    pub site: Option<Site>,
}

/// The fate of every line that a history's commits wrote.
pub struct Ledger {
    /// By node: the number of its first line. Its lines are numbered in the order of its files'
    /// `written`.
    first_lines: Vec<LineId>,
    /// By line.
    records: Vec<LineRecord>,
    pub(super) joins: Joins,
    /// In the order of their lines. No run reaches past the lines that one commit wrote to one file.
    pub(super) losses: Vec<LossRun>,
    /// In the order of their lines.
    pub(super) discards: Vec<Discard>,
    /// By node. A merge has none.
    pub(super) surroundings: Vec<Surroundings>,
    /// For a writer, the first commit after which the fate of some line of it is unknown.
    pub lost_track: FxHashMap<NodeIndex, NodeIndex>,
}

impl Ledger {
    /// Numbers the written lines. None has landed yet.
    pub(super) fn blank(history: &History, changes: &[CommitChange]) -> Self {
        let mut first_lines = vec![0];
        let written = history
            .ordinary()
            .map(|node| changes[node].net.lines_written());
        let mut records = Vec::with_capacity(written.sum());
        for (node, change) in history.nodes.iter().zip(changes) {
            // A merge's own lines belong to no row.
            if !node.commit.is_merge {
                for file in &change.net.files {
                    records.extend((0..file.written.len()).map(|line| LineRecord::new(line == 0)));
                }
            }
            first_lines.push(records.len() as LineId);
        }
        Self {
            first_lines,
            records,
            joins: Joins::default(),
            losses: Vec::new(),
            surroundings: changes.iter().map(|_| Surroundings::default()).collect(),
            discards: Vec::new(),
            lost_track: FxHashMap::default(),
        }
    }

    /// The numbers of the lines that a commit wrote.
    pub fn lines_of(&self, node: NodeIndex) -> Range<LineId> {
        self.first_lines[node]..self.first_lines[node + 1]
    }

    /// How many lines all commits wrote.
    pub fn line_count(&self) -> usize {
        self.records.len()
    }

    pub fn fate(&self, line: LineId) -> Fate {
        self.records[line as usize].fate()
    }

    /// Whose lines a commit found at its hunks.
    pub fn surroundings(&self, node: NodeIndex) -> &Surroundings {
        &self.surroundings[node]
    }

    /// The commit that wrote a line.
    pub fn writer_of(&self, line: LineId) -> NodeIndex {
        self.first_lines.partition_point(|&first| first <= line) - 1
    }

    /// Every line that left the mainline, in the order of their numbers.
    pub fn losses(&self) -> impl Iterator<Item = Loss> {
        self.losses.iter().flat_map(|run| run.iter())
    }

    /// The lines of one commit that left the mainline.
    pub fn losses_of(&self, node: NodeIndex) -> impl Iterator<Item = Loss> {
        self.loss_runs_of(node).iter().flat_map(|run| run.iter())
    }

    /// The same in runs, each of which was written to one file.
    pub fn loss_runs_of(&self, node: NodeIndex) -> &[LossRun] {
        among(&self.losses, self.lines_of(node), |run| run.first.line)
    }

    /// The lines of one commit that were removed before they could land.
    pub fn discards_of(&self, node: NodeIndex) -> &[Discard] {
        among(&self.discards, self.lines_of(node), |discard| discard.line)
    }

    /// Notes that a line was removed on its branch, unless it landed all the same.
    pub(super) fn discard(&mut self, discard: Discard) {
        self.joins.spread(discard.line, |line| {
            let is_new = advance(
                &mut self.records,
                line,
                Fate::NotLanded,
                Fate::LostBeforeLanding,
            );
            self.discards
                .extend(is_new.then_some(Discard { line, ..discard }));
            is_new
        });
    }

    /// Lets a waiting line onto the mainline. False if it is not waiting.
    pub(super) fn admit(&mut self, line: LineId) -> bool {
        self.joins.spread(line, |line| {
            advance(&mut self.records, line, Fate::NotLanded, Fate::Untouched)
        })
    }

    /// Lets all lines of a commit onto the mainline.
    pub(super) fn admit_all(&mut self, node: NodeIndex) {
        for line in self.lines_of(node) {
            self.records[line as usize].set_fate(Fate::Untouched);
        }
    }

    /// Notes that a landing changes a line, unless an earlier one did.
    pub(super) fn touch(&mut self, line: LineId, landing: NodeIndex, was_moved: bool) {
        let landing = landing as u32;
        let touched = Fate::Touched { landing, was_moved };
        self.joins.spread(line, |line| {
            advance(&mut self.records, line, Fate::Untouched, touched)
        });
    }

    /// Notes that a line left the mainline. One that was wrapped goes with its first piece.
    pub(super) fn lose(&mut self, loss: Loss) {
        self.joins.spread(loss.line, |line| {
            let record = &mut self.records[line as usize];
            let is_new = record.fate().has_landed() && record.leave();
            let first = Loss { line, ..loss };
            let last = self.losses.last_mut().filter(|_| !record.opens_file());
            if is_new && !last.is_some_and(|run| run.extend(first)) {
                self.losses.push(LossRun { first, length: 1 });
            }
            is_new
        });
    }

    /// Notes that those of `lines` numbered from `first` on cannot be followed through `node`.
    pub(super) fn lose_track(&mut self, node: NodeIndex, lines: &[LineId], first: LineId) {
        for &line in lines {
            if (first..UNOWNED).contains(&line) {
                self.lost_track.entry(self.writer_of(line)).or_insert(node);
            }
        }
    }
}

/// Gives a line the fate `to`, if it has the fate `from`.
fn advance(records: &mut [LineRecord], line: LineId, from: Fate, to: Fate) -> bool {
    match records.get_mut(line as usize) {
        Some(record) if record.fate() == from => {
            record.set_fate(to);
            true
        }
        _ => false,
    }
}

fn among<T>(entries: &[T], lines: Range<LineId>, line: impl Fn(&T) -> LineId) -> &[T] {
    let start = entries.partition_point(|entry| line(entry) < lines.start);
    let end = entries.partition_point(|entry| line(entry) < lines.end);
    &entries[start..end]
}
