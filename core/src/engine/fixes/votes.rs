//! Counts whose lines a fix changes, and whose lines it adds to.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::repeats::Repeats;
use crate::engine::changes::commits::CommitChange;
use crate::engine::changes::{LineSort, Removed};
use crate::engine::history::{History, NodeIndex};
use crate::engine::ledger::{Ledger, LineId, Place, UNOWNED};
use crate::model::{LossKind, PathClass};
use crate::repo::project::Project;

/// Each hunk has one vote to share among the lines that it removes, and each has this much more.
const LINE_VOTE: f64 = 0.03;
/// The votes of an insertion: for the writer on both sides of it, for the one on each side, and
/// for each line near it.
const ENCLOSING_VOTE: f64 = 0.25;
const NEIGHBOUR_VOTE: f64 = 0.1;
const NEARBY_VOTE: f64 = 0.01;
/// A neighbour is sought among this many lines, as some are blank.
const NEIGHBOUR_LINES: usize = 3;
/// A writer that only edited a line answers for this much of it.
const HEIR_WEIGHT: f64 = 0.25;
/// Goes to nobody, so that a fix with next to no evidence has no origin.
const DOUBT_VOTE: f64 = 0.02;

/// The evidence against one writer.
#[derive(Clone, Copy, Default)]
pub(super) struct Votes {
    /// From the lines that the fix changes.
    pub lines: f64,
    /// From the lines around what it only adds.
    pub context: f64,
}

/// The votes of one fix.
pub(super) struct Ballot {
    pub writers: BTreeMap<NodeIndex, Votes>,
    /// For lines that no commit inside the lookback wrote.
    pub unknown: f64,
}

/// Counts the votes of fixes.
pub(super) struct Teller<'a> {
    project: &'a Project,
    ledger: &'a Ledger,
    /// Whether any commit is older than the lookback. If none is, a line without a writer is blank.
    has_older_commits: bool,
    /// By line: whether its writer only edited or adapted one that stood before.
    is_heir: Vec<bool>,
}

impl<'a> Teller<'a> {
    pub fn new(
        project: &'a Project,
        history: &History,
        changes: &[CommitChange],
        ledger: &'a Ledger,
    ) -> Self {
        let mut is_heir = vec![false; ledger.line_count()];
        for (node, change) in changes.iter().enumerate() {
            let written = change.net.files.iter().flat_map(|file| &file.written);
            for (id, line) in ledger.lines_of(node).zip(written) {
                is_heir[id as usize] = line.is_heir;
            }
        }
        let is_cut = history.nodes.first().is_some_and(|first| first.is_cut);
        Self {
            project,
            ledger,
            has_older_commits: is_cut || !history.older.is_empty(),
            is_heir,
        }
    }

    pub fn count<'p>(&self, places: impl Iterator<Item = Place<'p>>, repeats: Repeats) -> Ballot {
        let mut ballot = Ballot {
            writers: BTreeMap::new(),
            unknown: DOUBT_VOTE,
        };
        let paths = &self.project.config.paths;
        for place in places {
            let class = paths.class(&place.file.old_path().to_str_lossy());
            if place.removed.is_empty() {
                self.count_insertion(&mut ballot, class, &place);
            } else {
                self.count_removal(&mut ballot, class, &place, repeats);
            }
        }
        ballot
    }

    fn count_removal(
        &self,
        ballot: &mut Ballot,
        class: PathClass,
        place: &Place<'_>,
        repeats: Repeats,
    ) {
        let removed = place.file.removed_in(place.hunk);
        let vote = class_weight(class) * (1.0 / removed.len() as f64 + LINE_VOTE);
        for (line, &id) in removed.iter().zip(place.removed) {
            let mut vote = vote * line_weight(line, repeats);
            let Some(writer) = self.writer(id) else {
                ballot.unknown += vote;
                continue;
            };
            if self.is_heir[id as usize] {
                vote *= HEIR_WEIGHT;
            }
            ballot.writers.entry(writer).or_default().lines += vote;
        }
    }

    fn count_insertion(&self, ballot: &mut Ballot, class: PathClass, place: &Place<'_>) {
        let above = self.neighbour(place.above);
        let below = self.neighbour(place.below);
        // A test or a paragraph is put wherever there is room, unless it goes inside another.
        if matches!(class, PathClass::Tests | PathClass::Docs) && above != below {
            return;
        }
        let written = place.file.written_in(place.hunk).iter();
        let sorts = written.map(|line| sort_weight(line.sort));
        let weight = class_weight(class) * sorts.fold(0.0, f64::max);
        if above == below {
            self.vote_for_context(ballot, above, weight * ENCLOSING_VOTE);
        }
        for (neighbour, side) in [(above, place.above), (below, place.below)] {
            if !side.is_empty() {
                self.vote_for_context(ballot, neighbour, weight * NEIGHBOUR_VOTE);
            }
            for &id in side {
                self.vote_for_context(ballot, self.writer(id), weight * NEARBY_VOTE);
            }
        }
    }

    fn vote_for_context(&self, ballot: &mut Ballot, writer: Option<NodeIndex>, vote: f64) {
        match writer {
            Some(writer) => ballot.writers.entry(writer).or_default().context += vote,
            None if self.has_older_commits => ballot.unknown += vote,
            None => {}
        }
    }

    fn neighbour(&self, side: &[LineId]) -> Option<NodeIndex> {
        let mut nearest = side.iter().take(NEIGHBOUR_LINES);
        nearest.find_map(|&id| self.writer(id))
    }

    fn writer(&self, line: LineId) -> Option<NodeIndex> {
        (line != UNOWNED).then(|| self.ledger.writer_of(line))
    }
}

/// Tests and docs mostly follow a fix, and are seldom what it repairs.
fn class_weight(class: PathClass) -> f64 {
    match class {
        PathClass::Src => 1.0,
        PathClass::Tests => 0.1,
        PathClass::Docs => 0.05,
        _ => 0.15,
    }
}

/// A line that is only renamed or moved is seldom at fault, and one that just goes often is.
fn line_weight(line: &Removed, repeats: Repeats) -> f64 {
    let by_fate = if repeats.is_refactored(line) {
        0.3
    } else if line.kind == Some(LossKind::Deleted) {
        1.5
    } else {
        1.0
    };
    by_fate * sort_weight(line.sort)
}

fn sort_weight(sort: LineSort) -> f64 {
    match sort {
        LineSort::Code => 1.0,
        LineSort::Comment => 0.1,
        LineSort::Import | LineSort::Punctuation => 0.2,
    }
}
