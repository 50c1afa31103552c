//! Joins the diffs of a change's files: finds moves, and has the judge say what became of the rest.

use std::sync::Arc;

use super::change::{Change, Content, FileChange, Move, Removed, Side, Written, fingerprint};
use super::file::{FileDiff, SideDiff};
use super::moves::{self, Lines};
use super::renames::{Pair, Version};
use crate::engine::rewrite::{ChangedLine, Judgement, LIGHT_EDIT, Places, Successor, Thresholds};
use crate::model::{Hunk, LossKind};

/// A refactoring hides a fix from its readers, so it takes firm evidence.
const THRESHOLDS: Thresholds = Thresholds {
    alike: LIGHT_EDIT,
    renames: 3,
    repeats: 3,
    lone_move: None,
    allows_additions: false,
};

/// What is made of the lines that a change removes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edits {
    Judged,
    /// A line's successor keeps its writer and no line is lost, as `.git-blame-ignore-revs` asks.
    Forgiven,
    /// All are taken as deleted. This is for a change that only repeats what other commits did.
    Unjudged,
}

pub(super) fn change(files: Vec<(Pair, Arc<FileDiff>)>, edits: Edits) -> Change {
    let diffs: Vec<_> = files.iter().map(|(_, diff)| &**diff).collect();
    let mut removed = Lines::of(diffs.iter().map(|diff| &diff.old.changed[..]));
    let mut added = Lines::of(diffs.iter().map(|diff| &diff.new.changed[..]));
    moves::find(&mut removed, &mut added);
    let places = (edits != Edits::Unjudged).then(|| places(&diffs, &removed, &added));
    let assembly = Assembly {
        judgement: places
            .as_ref()
            .map(|places| Judgement::of(places, THRESHOLDS)),
        removed: &removed,
        added: &added,
        forgive_edits: edits == Edits::Forgiven,
    };
    let changes: Vec<_> = (0..diffs.len())
        .map(|file| assembly.file_change(file, diffs[file]))
        .collect();

    let files = files.into_iter().zip(changes);
    let files = files.map(|((pair, diff), change)| FileChange {
        old: pair.old.map(|version| side(version, &diff.old)),
        new: pair.new.map(|version| side(version, &diff.new)),
        hunks: diff.hunks.clone(),
        touched: diff.touched.clone(),
        rewrapped: diff.rewrapped.clone(),
        ..change
    });
    Change {
        files: files.collect(),
        unknown: None,
    }
}

fn side(version: Version, diff: &SideDiff) -> Side {
    Side {
        path: version.path,
        blob: version.blob,
        content: diff.content,
        lines: diff.length,
    }
}

/// Each hunk is a place. Its lines have the positions that they have in `removed` and `added`.
fn places<'a>(diffs: &[&'a FileDiff], removed: &Lines<'_>, added: &Lines<'_>) -> Places<'a> {
    let mut places = Places::default();
    places.old.reserve(removed.lines.len());
    places.new.reserve(added.lines.len());
    for (file, diff) in diffs.iter().enumerate() {
        for hunk in &diff.hunks {
            push_hunk(&mut places.old, removed, diff, file, hunk.old.end);
            push_hunk(&mut places.new, added, diff, file, hunk.new.end);
            places.close_place();
        }
    }
    places
}

fn push_hunk<'a>(
    pushed: &mut Vec<ChangedLine<'a>>,
    side: &Lines<'_>,
    diff: &'a FileDiff,
    file: usize,
    hunk_end: u32,
) {
    for index in pushed.len()..side.files[file].end {
        let line = side.lines[index];
        if line.number >= hunk_end {
            break;
        }
        pushed.push(ChangedLine {
            file: file as u32,
            number: line.number,
            text: diff.text(line),
            weight: line.weight.into(),
            partner: side.partner[index],
        });
    }
}

/// All that is known of a change's lines.
struct Assembly<'a> {
    judgement: Option<Judgement<'a, 'a>>,
    removed: &'a Lines<'a>,
    added: &'a Lines<'a>,
    forgive_edits: bool,
}

impl Assembly<'_> {
    /// The lines that moved into one file, and those that it lost and gained.
    fn file_change(&self, file: usize, diff: &FileDiff) -> FileChange {
        // These lists are kept for the whole run, so they get no more room than they need.
        let mut change = FileChange {
            written: Vec::with_capacity(self.added.count_free(file)),
            removed: Vec::with_capacity(self.removed.count_free(file)),
            ..FileChange::default()
        };
        let forgiven = self.forgiven_hunks(file, diff);
        for to in self.added.files[file].clone() {
            let number = self.added.lines[to].number;
            let nearest = forgiven.get(forgiven.partition_point(|hunk| hunk.new.end <= number));
            let is_forgiven = nearest.is_some_and(|hunk| hunk.new.contains(&number));
            if let Some(from) = self.added.partner[to] {
                self.push_move(&mut change.moved_in, from as usize, to);
            } else if diff.new.content == Content::Counted && !is_forgiven {
                change.written.push(self.written(to));
            }
        }
        for from in self.removed.files[file].clone() {
            match self.judgement.as_ref().and_then(|all| all.successors[from]) {
                _ if self.removed.partner[from].is_some() => {}
                Some(successor) if self.forgive_edits => {
                    self.push_move(&mut change.moved_in, from, successor.line);
                }
                successor => change.removed.push(self.removed(from, successor)),
            }
        }
        change
    }

    /// With forgiven edits, the hunks that replace lines, in order. The extra lines of a formatter
    /// that split one line into three are nobody's.
    fn forgiven_hunks<'d>(&self, file: usize, diff: &'d FileDiff) -> Vec<&'d Hunk> {
        if !self.forgive_edits {
            return Vec::new();
        }
        self.removed.files[file]
            .clone()
            .filter(|&index| self.removed.partner[index].is_none())
            .map(|index| self.removed.lines[index].number)
            .map(|number| &diff.hunks[diff.hunks.partition_point(|hunk| hunk.old.end <= number)])
            .collect()
    }

    fn written(&self, index: usize) -> Written {
        let line = self.added.lines[index];
        Written {
            line: line.number,
            fingerprint: fingerprint(line.hash),
            sort: line.sort,
            is_heir: self
                .judgement
                .as_ref()
                .is_some_and(|all| !all.is_fresh(index)),
        }
    }

    fn removed(&self, index: usize, successor: Option<Successor>) -> Removed {
        let line = self.removed.lines[index];
        let kind = match successor {
            Some(successor) if successor.is_light_edit() => LossKind::Edited,
            Some(_) => LossKind::Rewritten,
            None => LossKind::Deleted,
        };
        Removed {
            line: line.number,
            fingerprint: fingerprint(line.hash),
            sort: line.sort,
            kind: (!self.forgive_edits).then_some(kind),
            is_bump: successor.is_some_and(|successor| successor.is_bump),
            refactoring: self
                .judgement
                .as_ref()
                .and_then(|all| all.refactorings[index]),
        }
    }

    fn push_move(&self, moves: &mut Vec<Move>, from: usize, to: usize) {
        let next = Move {
            file: self.removed.file_of(from) as u32,
            from: self.removed.lines[from].number,
            to: self.added.lines[to].number,
            length: 1,
        };
        match moves.last_mut() {
            Some(last) if leads_to(last, &next) => last.length += 1,
            _ => moves.push(next),
        }
    }
}

fn leads_to(first: &Move, next: &Move) -> bool {
    first.file == next.file
        && first.from + first.length == next.from
        && first.to + first.length == next.to
}
