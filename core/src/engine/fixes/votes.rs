//! Counts whose lines a fix changes, and whose lines it adds to.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use crate::engine::changes::{Change, LineSort, Removed};
use crate::engine::history::NodeIndex;
use crate::engine::ledger::{Ledger, LineId, Place, Surroundings, UNOWNED};
use crate::model::PathClass;
use crate::repo::project::Project;

/// Each hunk has one vote to share among its lines, and each line has this much more.
const LINE_VOTE: f64 = 0.1;
/// The vote of the line next to an insertion. Those beyond it have a third of that.
const NEIGHBOUR_VOTE: f64 = 0.25;

/// The evidence against one writer.
#[derive(Clone, Copy, Default)]
pub(super) struct Votes {
    /// From the lines that the fix changes.
    pub lines: f64,
    /// From the lines around what it only adds.
    pub context: f64,
}

/// The votes of one fix.
#[derive(Default)]
pub(super) struct Ballot {
    pub writers: BTreeMap<NodeIndex, Votes>,
    /// For lines that no commit inside the lookback wrote.
    pub unknown: f64,
}

/// Counts the votes of fixes.
pub(super) struct Teller<'a> {
    pub project: &'a Project,
    pub ledger: &'a Ledger,
    /// Whether any commit is older than the lookback. If none is, a line without a writer is blank.
    pub has_older_commits: bool,
}

impl Teller<'_> {
    pub fn count(&self, change: &Change, surroundings: &Surroundings) -> Ballot {
        let mut ballot = Ballot::default();
        for place in surroundings.places(change) {
            let class = self
                .project
                .config
                .paths
                .class(&place.file.old_path().to_str_lossy());
            if place.removed.is_empty() {
                self.count_insertion(&mut ballot, class, &place);
            } else {
                self.count_removal(&mut ballot, class, &place);
            }
        }
        ballot
    }

    fn count_removal(&self, ballot: &mut Ballot, class: PathClass, place: &Place<'_>) {
        let removed = place.file.removed_in(place.hunk);
        let vote = class_weight(class) * (1.0 / removed.len() as f64 + LINE_VOTE);
        for (line, &id) in removed.iter().zip(place.removed) {
            let vote = vote * line_weight(line);
            match self.writer(id) {
                Some(writer) => ballot.writers.entry(writer).or_default().lines += vote,
                None => ballot.unknown += vote,
            }
        }
    }

    fn count_insertion(&self, ballot: &mut Ballot, class: PathClass, place: &Place<'_>) {
        // A test or a paragraph is put wherever there is room, unless it goes inside another.
        let is_enclosed = self.nearest_writer(place.above) == self.nearest_writer(place.below);
        if matches!(class, PathClass::Tests | PathClass::Docs) && !is_enclosed {
            return;
        }
        let written = place.file.written_in(place.hunk);
        let adds_code = written.iter().any(|line| line.sort == LineSort::Code);
        let weight = class_weight(class)
            * if adds_code {
                1.0
            } else {
                sort_weight(LineSort::Import)
            };
        for side in [place.above, place.below] {
            let mut vote = weight * NEIGHBOUR_VOTE;
            for &id in side {
                match self.writer(id) {
                    Some(writer) => ballot.writers.entry(writer).or_default().context += vote,
                    None if self.has_older_commits => ballot.unknown += vote,
                    None => continue,
                }
                vote = weight * NEIGHBOUR_VOTE / 3.0;
            }
        }
    }

    fn nearest_writer(&self, side: &[LineId]) -> Option<NodeIndex> {
        side.iter().find_map(|&id| self.writer(id))
    }

    fn writer(&self, line: LineId) -> Option<NodeIndex> {
        (line != UNOWNED).then(|| self.ledger.writer_of(line))
    }
}

/// Tests and docs mostly follow a fix, and are seldom what it repairs.
fn class_weight(class: PathClass) -> f64 {
    match class {
        PathClass::Src => 1.0,
        PathClass::Tests => 0.15,
        PathClass::Docs => 0.1,
        _ => 0.3,
    }
}

/// A line that is only renamed or moved is seldom the one at fault.
fn line_weight(line: &Removed) -> f64 {
    sort_weight(line.sort) * if line.refactoring.is_some() { 0.3 } else { 1.0 }
}

fn sort_weight(sort: LineSort) -> f64 {
    match sort {
        LineSort::Code => 1.0,
        LineSort::Comment => 0.3,
        LineSort::Import | LineSort::Punctuation => 0.2,
    }
}
