//! Replays history once, oldest first, and records the fate of every line written inside the lookback.
//!
//! Each written line gets a number. A commit's *state* says which number stands on each line of each file. Lines
//! older than the lookback have none, so the cost follows the lookback and not the age of the repository.

mod merge;
mod state;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub use self::state::{LineId, State, UNOWNED};
use crate::engine::changes::commits::CommitChange;
use crate::engine::changes::{Change, FileChange, Removed};
use crate::engine::history::{History, NodeIndex};

/// A line's entry in some commit's [`FileChange::removed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub node: u32,
    pub file: u32,
    pub index: u32,
}

impl Site {
    /// Every removal by those of `nodes` that are no merges.
    pub fn all<'a>(
        history: &History,
        changes: &'a [CommitChange],
        nodes: Range<NodeIndex>,
    ) -> impl Iterator<Item = (&'a FileChange, &'a Removed, Self)> {
        nodes
            .filter(|&node| !history.nodes[node].commit.is_merge)
            .flat_map(move |node| {
                changes[node]
                    .net
                    .files
                    .iter()
                    .zip(0..)
                    .flat_map(move |(change, file)| {
                        change.removed.iter().zip(0..).map(move |(removed, index)| {
                            (
                                change,
                                removed,
                                Self {
                                    node: node as u32,
                                    file,
                                    index,
                                },
                            )
                        })
                    })
            })
    }

    pub fn resolve(self, changes: &[CommitChange]) -> (&FileChange, &Removed) {
        let file = &changes[self.node as usize].net.files[self.file as usize];
        (file, &file.removed[self.index as usize])
    }
}

/// A line that left the mainline.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    pub line: LineId,
    /// The commit that really removed it, which may be on a branch.
    pub remover: u32,
    pub site: Site,
}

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
    pub fn has_landed(self) -> bool {
        !matches!(self, Self::NotLanded | Self::LostBeforeLanding)
    }
}

pub struct Ledger {
    /// By node: the number of its first line. Its lines are numbered in the order of its files' `written`.
    first_lines: Vec<LineId>,
    /// By line.
    pub fates: Vec<Fate>,
    /// In the order of their lines.
    losses: Vec<Loss>,
    /// For a writer, the first commit after which the fate of some line of it is unknown.
    pub lost_track: FxHashMap<NodeIndex, NodeIndex>,
}

impl Ledger {
    pub fn replay(history: &History, changes: &[CommitChange]) -> Self {
        let mut first_lines = vec![0];
        for (node, change) in history.nodes.iter().zip(changes) {
            // A merge's own lines belong to no row.
            let count = if node.commit.is_merge {
                0
            } else {
                change.net.lines_written() as LineId
            };
            first_lines.push(first_lines[first_lines.len() - 1] + count);
        }
        let fates = vec![Fate::NotLanded; first_lines[changes.len()] as usize];
        let ledger = Self {
            first_lines,
            fates,
            losses: Vec::new(),
            lost_track: FxHashMap::default(),
        };
        let mut replay = Replay {
            history,
            changes,
            ledger,
            branch: merge::Branch::default(),
        };

        let mut readers = vec![0u32; changes.len()];
        history
            .nodes
            .iter()
            .flat_map(|node| node.parents.iter().flatten())
            .for_each(|&parent| readers[parent] += 1);
        let mut states: Vec<Option<State<'_>>> = vec![None; changes.len()];
        for (index, node) in history.nodes.iter().enumerate() {
            let mut take = |parent: NodeIndex| {
                readers[parent] -= 1;
                if readers[parent] == 0 {
                    states[parent].take()
                } else {
                    states[parent].clone()
                }
            };
            let parents = node
                .parents
                .iter()
                .map(|parent| parent.and_then(&mut take).unwrap_or_default())
                .collect();
            states[index] = Some(replay.step(index, parents)).filter(|_| readers[index] > 0);
        }
        replay.ledger.losses.sort_unstable_by_key(|loss| loss.line);
        replay.ledger
    }

    pub fn lines_of(&self, node: NodeIndex) -> Range<LineId> {
        self.first_lines[node]..self.first_lines[node + 1]
    }

    pub fn writer_of(&self, line: LineId) -> NodeIndex {
        self.first_lines.partition_point(|&first| first <= line) - 1
    }

    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    pub fn losses_of(&self, node: NodeIndex) -> &[Loss] {
        let position = |line| self.losses.partition_point(|loss| loss.line < line);
        let lines = self.lines_of(node);
        &self.losses[position(lines.start)..position(lines.end)]
    }
}

struct Replay<'a> {
    history: &'a History,
    changes: &'a [CommitChange],
    ledger: Ledger,
    branch: merge::Branch,
}

/// A numbered line that a change removed.
type Removal = (LineId, Site);

impl<'a> Replay<'a> {
    fn step(&mut self, node: NodeIndex, mut parents: Vec<State<'a>>) -> State<'a> {
        let change = &self.changes[node].net;
        let is_mainline = self.history.is_mainline(node);
        let mut state = if parents.is_empty() {
            State::default()
        } else {
            parents.remove(0)
        };
        self.note_gaps(node, change, &state);
        if is_mainline {
            self.note_touches(node, change, &state);
        }
        let mut removals = removals(node, change, &state);
        let mut files = state.carry(change);

        if self.history.nodes[node].commit.is_merge {
            self.merge(node, &parents, &mut files, &mut removals);
        } else {
            let mut numbers = self.ledger.lines_of(node);
            if is_mainline {
                self.ledger.fates[numbers.start as usize..numbers.end as usize]
                    .fill(Fate::Untouched);
            }
            for (file, lines) in change.files.iter().zip(&mut files) {
                file.written
                    .iter()
                    .zip(&mut numbers)
                    .for_each(|(written, id)| lines[written.line as usize] = id);
            }
        }
        if is_mainline {
            self.land(node, removals);
        } else {
            self.branch.note_removals(self.history, node, removals);
        }
        state.install(change, files);
        for (path, parent) in &self.changes[node].adopted {
            state.adopt(path, &parents[parent - 1]);
        }
        state
    }

    fn note_touches(&mut self, node: NodeIndex, change: &Change, before: &State<'_>) {
        let moves = change.files.iter().flat_map(|file| &file.moved_in);
        for moved in moves {
            let lines = before.old_lines(&change.files[moved.file as usize]);
            self.touch(
                node,
                lines
                    .iter()
                    .skip(moved.from as usize)
                    .take(moved.length as usize),
                true,
            );
        }
        for file in &change.files {
            let lines = before.old_lines(file);
            for range in &file.touched {
                self.touch(
                    node,
                    lines.iter().skip(range.start as usize).take(range.len()),
                    false,
                );
            }
        }
    }

    fn touch<'b>(
        &mut self,
        landing: NodeIndex,
        lines: impl Iterator<Item = &'b LineId>,
        was_moved: bool,
    ) {
        for &line in lines {
            if let Some(fate @ Fate::Untouched) = self.ledger.fates.get_mut(line as usize) {
                *fate = Fate::Touched {
                    landing: landing as u32,
                    was_moved,
                };
            }
        }
    }

    /// Marks the writers whose lines pass through something that cannot be read.
    fn note_gaps(&mut self, node: NodeIndex, change: &Change, before: &State<'_>) {
        // The mainline's lines are judged by the merge's own diff, whatever is missing on the branch.
        let first = if self.history.is_mainline(node) {
            0
        } else {
            self.first_waiting_line(node)
        };
        let everything = change.unknown.iter().flat_map(|_| before.files());
        let lost = change
            .files
            .iter()
            .filter(|file| file.loses_track())
            .map(|file| before.old_lines(file));
        self.lose_track(node, everything.chain(lost), first);
    }

    fn lose_track<'b>(
        &mut self,
        node: NodeIndex,
        files: impl Iterator<Item = &'b [LineId]>,
        first: LineId,
    ) {
        for &line in files
            .flatten()
            .filter(|&&line| (first..UNOWNED).contains(&line))
        {
            self.ledger
                .lost_track
                .entry(self.ledger.writer_of(line))
                .or_insert(node);
        }
    }

    /// Lines from this number on were written by commits that land together with `node`.
    fn first_waiting_line(&self, node: NodeIndex) -> LineId {
        self.ledger.first_lines[*self
            .history
            .brought_in_by(self.history.nodes[node].landing)
            .start()]
    }
}

fn removals(node: NodeIndex, change: &Change, before: &State<'_>) -> Vec<Removal> {
    let mut found = Vec::new();
    for (position, file) in change.files.iter().enumerate() {
        let lines = before.old_lines(file);
        for (index, removed) in file.removed.iter().enumerate() {
            let site = Site {
                node: node as u32,
                file: position as u32,
                index: index as u32,
            };
            found.extend(
                lines
                    .get(removed.line as usize)
                    .filter(|&&line| line != UNOWNED)
                    .map(|&line| (line, site)),
            );
        }
    }
    found
}
