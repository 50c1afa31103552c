//! What the replay records.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::joins::Joins;
use super::site::Site;
use super::state::{LineId, UNOWNED};
use super::surroundings::Surroundings;
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, NodeIndex};

/// A line that left the mainline.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    pub line: LineId,
    /// The commit that really removed it, which may be on a branch.
    pub remover: u32,
    pub site: Site,
}

/// A line that a commit removed before it could land.
#[derive(Clone, Copy, Debug)]
pub struct Discard {
    pub line: LineId,
    pub remover: u32,
    /// `None` if a merge dropped it.
    pub site: Option<Site>,
}

/// The first thing that happened to a written line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    /// Still on its branch, or the twin of a line that the mainline already had.
    #[default]
    NotLanded,
    LostBeforeLanding,
    Untouched,
    /// First moved, re-indented or removed at this landing.
    Touched {
        landing: u32,
        was_moved: bool,
    },
}

impl Fate {
    /// Whether the line reached the mainline.
    pub fn has_landed(self) -> bool {
        !matches!(self, Self::NotLanded | Self::LostBeforeLanding)
    }
}

/// The fate of every line that a history's commits wrote.
pub struct Ledger {
    /// By node: the number of its first line. Its lines are numbered in the order of its files'
    /// `written`.
    first_lines: Vec<LineId>,
    /// By line.
    pub fates: Vec<Fate>,
    /// By line: whether it has left the mainline. A wrapped line has several pieces that could.
    is_gone: Vec<bool>,
    pub(super) joins: Joins,
    /// In the order of their lines.
    pub(super) losses: Vec<Loss>,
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
        let mut total = 0;
        for (node, change) in history.nodes.iter().zip(changes) {
            // A merge's own lines belong to no row.
            if !node.commit.is_merge {
                total += change.net.lines_written();
            }
            first_lines.push(total as LineId);
        }
        Self {
            first_lines,
            fates: vec![Fate::NotLanded; total],
            is_gone: vec![false; total],
            joins: Joins::default(),
            // No line is lost twice. Growing would copy them, and unused room is never touched.
            losses: Vec::with_capacity(total),
            surroundings: changes.iter().map(|_| Surroundings::default()).collect(),
            discards: Vec::new(),
            lost_track: FxHashMap::default(),
        }
    }

    /// The numbers of the lines that a commit wrote.
    pub fn lines_of(&self, node: NodeIndex) -> Range<LineId> {
        self.first_lines[node]..self.first_lines[node + 1]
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
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    /// The lines of one commit that left the mainline.
    pub fn losses_of(&self, node: NodeIndex) -> &[Loss] {
        among(&self.losses, self.lines_of(node), |loss| loss.line)
    }

    /// The lines of one commit that were removed before they could land.
    pub fn discards_of(&self, node: NodeIndex) -> &[Discard] {
        among(&self.discards, self.lines_of(node), |discard| discard.line)
    }

    /// Notes that a line was removed on its branch, unless it landed all the same.
    pub(super) fn discard(&mut self, discard: Discard) {
        self.joins.spread(discard.line, |line| {
            let is_new = advance(
                &mut self.fates,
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
            advance(&mut self.fates, line, Fate::NotLanded, Fate::Untouched)
        })
    }

    /// Notes that a landing changes a line, unless an earlier one did.
    pub(super) fn touch(&mut self, line: LineId, landing: NodeIndex, was_moved: bool) {
        let landing = landing as u32;
        let touched = Fate::Touched { landing, was_moved };
        self.joins.spread(line, |line| {
            advance(&mut self.fates, line, Fate::Untouched, touched)
        });
    }

    /// Notes that a line left the mainline. One that was wrapped goes with its first piece.
    pub(super) fn lose(&mut self, loss: Loss) {
        self.joins.spread(loss.line, |line| {
            let is_new = self.fates[line as usize].has_landed()
                && !std::mem::replace(&mut self.is_gone[line as usize], true);
            self.losses.extend(is_new.then_some(Loss { line, ..loss }));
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
fn advance(fates: &mut [Fate], line: LineId, from: Fate, to: Fate) -> bool {
    match fates.get_mut(line as usize) {
        Some(fate) if *fate == from => {
            *fate = to;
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
