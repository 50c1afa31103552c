//! The walk over a history's changes that fills the ledger.

use super::branch::{BranchRemovals, Removers};
use super::entries::{Discard, Ledger};
use super::merge::Merge;
use super::site::Removal;
use super::state::{LineId, State};
use super::surroundings::Surroundings;
use crate::engine::changes::Change;
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, Node, NodeIndex};
use crate::model::Landing;

impl Ledger {
    /// Follows every line through `changes`, which has one entry for each node.
    pub fn replay(history: &History, changes: &[CommitChange]) -> Self {
        let mut replay = Replay {
            history,
            changes,
            ledger: Self::blank(history, changes),
            branch: BranchRemovals::default(),
        };
        let mut states = States::new(history);
        let mut before_series = None;
        for (index, node) in history.nodes.iter().enumerate() {
            let parents = states.take_parents(node);
            if node.landed_by == Landing::Series && before_series.is_none() {
                before_series = Some(parents.first().cloned().unwrap_or_default());
            }
            let mut state = replay.step(index, parents);
            if let Some(net) = &changes[index].series {
                let before = before_series.take().unwrap_or_default();
                state = replay.land_series(index, net, before, &state);
            }
            states.keep(index, state);
        }
        let mut ledger = replay.ledger;
        ledger.losses.sort_unstable_by_key(|run| run.first.line);
        ledger.discards.sort_unstable_by_key(|discard| discard.line);
        ledger
    }
}

/// Each commit's state, for as long as a child of it is still to come.
struct States<'a> {
    children_left: Vec<u32>,
    kept: Vec<Option<State<'a>>>,
}

impl<'a> States<'a> {
    fn new(history: &History) -> Self {
        let mut children_left = vec![0; history.nodes.len()];
        for node in &history.nodes {
            for &parent in node.parents.iter().flatten() {
                children_left[parent] += 1;
            }
        }
        Self {
            children_left,
            kept: vec![None; history.nodes.len()],
        }
    }

    fn keep(&mut self, node: NodeIndex, state: State<'a>) {
        if self.children_left[node] > 0 {
            self.kept[node] = Some(state);
        }
    }

    /// A parent from before the lookback has an empty state.
    fn take_parents(&mut self, node: &Node) -> Vec<State<'a>> {
        let parents = node.parents.iter();
        parents
            .map(|parent| parent.and_then(|parent| self.take(parent)))
            .map(Option::unwrap_or_default)
            .collect()
    }

    fn take(&mut self, node: NodeIndex) -> Option<State<'a>> {
        self.children_left[node] -= 1;
        if self.children_left[node] == 0 {
            self.kept[node].take()
        } else {
            self.kept[node].clone()
        }
    }
}

struct Replay<'a> {
    history: &'a History,
    changes: &'a [CommitChange],
    ledger: Ledger,
    branch: BranchRemovals,
}

impl<'a> Replay<'a> {
    /// The state of a commit, given those of its parents.
    fn step(&mut self, node: NodeIndex, mut parents: Vec<State<'a>>) -> State<'a> {
        let change = &self.changes[node].net;
        // A series lands after its last commit, as if by a merge.
        let is_mainline = self.history.nodes[node].landed_by == Landing::Direct;
        let mut state = if parents.is_empty() {
            State::default()
        } else {
            parents.remove(self.history.nodes[node].base)
        };
        self.note_gaps(node, change, &state, is_mainline);
        if is_mainline {
            self.note_touches(node, change, &state);
        }
        self.ledger.joins.note(change, &state);
        let mut removals = Removal::all(node, change, &state);
        let mut files = state.carry(change);
        if !self.history.nodes[node].commit.is_merge {
            self.ledger.surroundings[node] = Surroundings::of(change, &state);
        }
        if self.history.nodes[node].commit.is_merge {
            let others = &self.changes[node].others;
            let mut merge = self.begin_merge(node, change, &removals);
            for (position, parent) in parents.iter().enumerate() {
                merge.take_from(parent, others.get(position), &mut files);
            }
            removals.retain(|removal| merge.displaced.contains(&removal.line));
        } else {
            self.number_written(node, &mut files, is_mainline);
        }
        if is_mainline {
            self.land(node, change, &removals);
        } else {
            self.branch.note(self.history, node, &removals);
        }
        state.install(change, files);
        for (path, parent) in &self.changes[node].adopted {
            state.adopt(path, &parents[parent - 1]);
        }
        state
    }

    /// Judges a series by its `net` change, given the states before it and at its last commit.
    fn land_series(
        &mut self,
        last: NodeIndex,
        net: &'a Change,
        mut state: State<'a>,
        after: &State<'a>,
    ) -> State<'a> {
        self.note_gaps(last, net, &state, true);
        self.note_touches(last, net, &state);
        self.ledger.joins.note(net, &state);
        let mut removals = Removal::all(last, net, &state);
        let mut files = state.carry(net);
        let mut merge = self.begin_merge(last, net, &removals);
        merge.take_from(
            after,
            net.unknown.is_none().then_some(&Change::default()),
            &mut files,
        );
        removals.retain(|removal| merge.displaced.contains(&removal.line));
        self.land(last, net, &removals);
        state.install(net, files);
        state
    }

    fn begin_merge(&mut self, node: NodeIndex, net: &'a Change, lost: &[Removal]) -> Merge<'_> {
        Merge {
            node,
            is_mainline: self.history.is_mainline(node),
            net,
            first_waiting: self.first_waiting_line(node),
            displaced: lost.iter().map(|removal| removal.line).collect(),
            ledger: &mut self.ledger,
            branch: &mut self.branch,
        }
    }

    /// Puts the numbers of the lines that an ordinary commit wrote into its `files`.
    fn number_written(&mut self, node: NodeIndex, files: &mut [Vec<LineId>], lands: bool) {
        let mut numbers = self.ledger.lines_of(node);
        if lands {
            self.ledger.admit_all(node);
        }
        for (file, lines) in self.changes[node].net.files.iter().zip(files) {
            for (written, number) in file.written.iter().zip(&mut numbers) {
                lines[written.line as usize] = number;
            }
        }
    }

    fn note_touches(&mut self, landing: NodeIndex, change: &Change, before: &State<'_>) {
        for moved in change.files.iter().flat_map(|file| &file.moved_in) {
            let lines = before.old_lines(&change.files[moved.file as usize]).iter();
            for &line in lines.skip(moved.from as usize).take(moved.length as usize) {
                self.ledger.touch(line, landing, true);
            }
        }
        for file in &change.files {
            let lines = before.old_lines(file);
            for range in &file.touched {
                for &line in lines.iter().skip(range.start as usize).take(range.len()) {
                    self.ledger.touch(line, landing, false);
                }
            }
        }
    }

    /// Marks the writers whose lines pass through something that cannot be read.
    fn note_gaps(&mut self, node: NodeIndex, change: &Change, before: &State<'_>, lands: bool) {
        // The mainline's lines are judged by the landing's own diff, whatever the branch lacks.
        let first = if lands {
            0
        } else {
            self.first_waiting_line(node)
        };
        if change.unknown.is_some() {
            for lines in before.files() {
                self.ledger.lose_track(node, lines, first);
            }
        }
        for file in change.files.iter().filter(|file| file.loses_track()) {
            self.ledger.lose_track(node, before.old_lines(file), first);
        }
    }

    /// Records what the mainline loses by `net`, and closes the books of the commits that land.
    fn land(&mut self, landing: NodeIndex, net: &'a Change, lost: &[Removal]) {
        let branch = std::mem::take(&mut self.branch);
        let first_waiting = self.first_waiting_line(landing);
        for (line, remover) in branch.iter().filter(|&(line, _)| line >= first_waiting) {
            self.ledger.discard(Discard {
                line,
                remover: remover.node as u32,
                site: remover.site,
            });
        }
        let mut removers = Removers::new(self.history, self.changes, landing, net, branch);
        for &removal in lost {
            self.ledger.touch(removal.line, landing, false);
            let writer = self.ledger.writer_of(removal.line);
            if let Some(loss) = removers.loss(removal, writer) {
                let (_, removed) = loss.site.resolve(self.changes);
                if removed.kind.is_some() {
                    self.ledger.lose(loss);
                }
            } else if let Some(unread) = removers.commit_with_gap() {
                self.ledger.lose_track(unread, &[removal.line], 0);
            }
        }
    }

    /// Lines from this number on were written by commits that land together with `node`.
    fn first_waiting_line(&self, node: NodeIndex) -> LineId {
        let together = self.history.brought_in_by(self.history.nodes[node].landing);
        self.ledger.lines_of(*together.start()).start
    }
}
