//! Joins the diffs of a change's files: finds moves, then decides what took each removed line's place.

use super::file::{FileDiff, Line, SideDiff};
use super::moves::{self, Lines};
use super::renames::{Pair, Version};
use super::{Change, Content, FileChange, Move, Removed, Side, Written, fingerprint};
use crate::engine::diff::likeness::{self, Bag, LIGHT_EDIT};
use crate::model::LossKind;

pub(super) fn change(files: Vec<(Pair, FileDiff)>, forgive_edits: bool) -> Change {
    let mut removed = Lines::of(files.iter().map(|(_, diff)| counted(&diff.old)));
    let mut added = Lines::of(files.iter().map(|(_, diff)| counted(&diff.new)));
    moves::find(&mut removed, &mut added);

    let mut changes = Vec::with_capacity(files.len());
    for (position, (_, diff)) in files.iter().enumerate() {
        let mut change = FileChange::default();
        for to in added.files[position].clone() {
            if let Some(from) = added.partner[to].map(|from| from as usize) {
                let file = removed.files.partition_point(|range| range.end <= from);
                push_move(
                    &mut change.moved_in,
                    file,
                    removed.lines[from],
                    added.lines[to],
                );
            }
        }
        let (old, new) = (unmoved(&removed, position), unmoved(&added, position));
        let (mut old, mut new) = (&old[..], &new[..]);
        while let Some(hunk) = old
            .first()
            .into_iter()
            .chain(new.first())
            .map(|line| line.hunk)
            .min()
        {
            let (old, new) = (take_hunk(&mut old, hunk), take_hunk(&mut new, hunk));
            judge_hunk(&mut change, position, diff, old, new, forgive_edits);
        }
        changes.push(change);
    }
    let files = files
        .into_iter()
        .zip(changes)
        .map(|((pair, diff), change)| FileChange {
            old: pair.old.map(|version| side(version, &diff.old)),
            new: pair.new.map(|version| side(version, &diff.new)),
            hunks: diff.hunks,
            touched: diff.touched,
            ..change
        });
    Change {
        files: files.collect(),
        unknown: None,
    }
}

fn counted(side: &SideDiff) -> &[Line] {
    if side.content == Content::Counted {
        &side.changed
    } else {
        &[]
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

fn unmoved<'a>(side: &Lines<'a>, file: usize) -> Vec<&'a Line> {
    side.files[file]
        .clone()
        .filter(|&index| side.partner[index].is_none())
        .map(|index| side.lines[index])
        .collect()
}

fn take_hunk<'a, 'b>(lines: &mut &'a [&'b Line], hunk: u32) -> &'a [&'b Line] {
    let (taken, rest) = lines.split_at(lines.partition_point(|line| line.hunk <= hunk));
    *lines = rest;
    taken
}

fn push_move(moves: &mut Vec<Move>, file: usize, from: &Line, to: &Line) {
    let next = Move {
        file: file as u32,
        from: from.number,
        to: to.number,
        length: 1,
    };
    match moves.last_mut() {
        Some(last)
            if (last.file, last.from + last.length, last.to + last.length)
                == (next.file, next.from, next.to) =>
        {
            last.length += 1;
        }
        _ => moves.push(next),
    }
}

fn judge_hunk(
    change: &mut FileChange,
    file: usize,
    diff: &FileDiff,
    old: &[&Line],
    new: &[&Line],
    forgive: bool,
) {
    let bags = |lines: &[&Line]| -> Vec<Bag> {
        let is_replacement = !old.is_empty() && !new.is_empty();
        lines
            .iter()
            .filter(|_| is_replacement)
            .map(|line| Bag::of(diff.text(line)))
            .collect()
    };
    let (old_bags, new_bags) = (bags(old), bags(new));
    let successors = likeness::successors(&old_bags, &new_bags, LIGHT_EDIT);
    for (index, line) in old.iter().enumerate() {
        let successor = successors.get(index).copied().flatten();
        if let Some(successor) = successor.filter(|_| forgive) {
            push_move(&mut change.moved_in, file, line, new[successor]);
            continue;
        }
        let both = successor.map(|successor| (&old_bags[index], &new_bags[successor]));
        let kind = match both {
            Some((old, new)) if old.share_in(new) >= LIGHT_EDIT => LossKind::Edited,
            Some(_) => LossKind::Rewritten,
            None => LossKind::Deleted,
        };
        change.removed.push(Removed {
            line: line.number,
            fingerprint: fingerprint(line.hash),
            kind: (!forgive).then_some(kind),
            is_bump: both.is_some_and(|(old, new)| old.is_bumped_to(new)),
        });
    }
    // The extra lines of a formatter that split one line into three are nobody's.
    if !forgive || old.is_empty() {
        change.written.extend(new.iter().map(|line| Written {
            line: line.number,
            fingerprint: fingerprint(line.hash),
        }));
    }
}
