//! Lines that were only wrapped anew: the same text over other line breaks.
//!
//! What comes with a line break is given too: the comma before a closing bracket, the leader of a
//! comment that goes on, and a backslash.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::syntax;
use crate::engine::diff::{Hunk, Text};

/// Hunks with no more lines than this between them are read as one: a diff may align on a bracket.
const GAP: u32 = 2;
/// How many new lines are tried as the start of an old one.
const REACH: usize = 48;
/// How many times over the lines of one stretch may be read. Only repetitive text gets there.
const READINGS: usize = 16;

/// An old line, and a new line that has some of its text. Lines count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewrap {
    pub from: u32,
    pub to: u32,
}

/// The lines of `hunks` that were wrapped anew, in the order of both texts.
pub(crate) fn rewraps(old: &Text, new: &Text, hunks: &[Hunk]) -> Vec<Rewrap> {
    let mut found = Vec::new();
    for near in hunks.chunk_by(|before, after| after.old.start - before.old.end <= GAP) {
        if near.iter().any(|hunk| !hunk.old.is_empty())
            && near.iter().any(|hunk| !hunk.new.is_empty())
        {
            let old = pieces(old, near.iter().map(|hunk| hunk.old.clone()));
            let new = pieces(new, near.iter().map(|hunk| hunk.new.clone()));
            match_pieces(&old, &new, &mut found);
        }
    }
    found
}

/// A line that is not blank.
struct Piece<'a> {
    number: u32,
    is_changed: bool,
    /// Trimmed.
    line: &'a [u8],
    leader: &'a [u8],
    /// What follows the leader, trimmed.
    body: &'a [u8],
    /// Whether the next line starts with a closing bracket.
    ends_list: bool,
    opening: Opening,
}

/// A body's first bytes without white space. In a table, these rule out nearly every pair.
#[derive(Clone, Copy)]
struct Opening {
    bytes: u128,
    /// Set where `bytes` has one.
    mask: u128,
}

impl Opening {
    fn of(body: &[u8]) -> Self {
        // These two may come and go with a line break.
        let kept = body.strip_suffix(b",").or(body.strip_suffix(b"\\"));
        let mut bytes = [0; 16];
        let mut length = 0;
        // White space is written over, as a branch on it would be mispredicted.
        for &byte in kept.unwrap_or(body) {
            let Some(slot) = bytes.get_mut(length as usize) else {
                break;
            };
            *slot = byte;
            length += u32::from(!byte.is_ascii_whitespace());
        }
        Self {
            bytes: u128::from_le_bytes(bytes),
            mask: !u128::MAX.unbounded_shl(8 * length),
        }
    }

    fn agrees_with(self, other: Self) -> bool {
        (self.bytes ^ other.bytes) & self.mask & other.mask == 0
    }
}

/// The `changed` lines, those between them, and the next one, which may close their bracket.
fn pieces(text: &Text, changed: impl Iterator<Item = Range<u32>> + Clone) -> Vec<Piece<'_>> {
    let mut pieces = Vec::with_capacity(changed.clone().map(|lines| lines.len() + 1).sum());
    let mut end = None;
    for lines in changed {
        for number in end.unwrap_or(lines.start)..lines.end {
            push_piece(&mut pieces, text, number, lines.contains(&number));
        }
        end = Some(lines.end);
    }
    if let Some(next) = end.filter(|&end| end < text.len()) {
        push_piece(&mut pieces, text, next, false);
    }
    pieces
}

fn push_piece<'a>(pieces: &mut Vec<Piece<'a>>, text: &'a Text, number: u32, is_changed: bool) {
    let line = text.trimmed(number);
    let Some(first) = line.first() else { return };
    if let Some(previous) = pieces.last_mut() {
        previous.ends_list = b")]}>".contains(first);
    }
    let (leader, rest) = line.split_at(syntax::leader(line).len());
    let body = rest.trim_ascii_start();
    pieces.push(Piece {
        number,
        is_changed,
        line,
        leader,
        body,
        ends_list: false,
        opening: Opening::of(body),
    });
}

fn match_pieces(old: &[Piece<'_>], new: &[Piece<'_>], found: &mut Vec<Rewrap>) {
    let bytes: usize = old
        .iter()
        .chain(new)
        .map(|piece| piece.body.len() + 1)
        .sum();
    let mut budget = READINGS * bytes + REACH * old.len();
    let mut from = 0;
    let mut first_free = 0;
    while from < old.len() && budget > 0 {
        // After a line that is not found, the next may be just as far on, or in proportion.
        let next = first_free..new.len().min(first_free + REACH);
        let even = (from * new.len() / old.len())
            .saturating_sub(REACH / 2)
            .max(next.end);
        let line = &old[from];
        let group = [next, even..even + REACH].into_iter().find_map(|tried| {
            let pieces = new.get(tried.start..)?.iter().zip(tried);
            let mut alike = pieces.filter(|(piece, _)| line.may_start_like(piece));
            alike.find_map(|(_, to)| Some((to, group_at(&old[from..], &new[to..], &mut budget)?)))
        });
        match group {
            Some((to, group)) => {
                group.link(found);
                from += group.old.len();
                first_free = to + group.new.len();
            }
            None => from += 1,
        }
    }
}

impl Piece<'_> {
    fn may_start_like(&self, other: &Self) -> bool {
        self.opening.agrees_with(other.opening)
            && self.body.first() == other.body.first()
            && self.leader == other.leader
    }
}

/// Old and new lines with the same text, whose line breaks meet only at the end.
struct Group<'p, 'a> {
    old: &'p [Piece<'a>],
    new: &'p [Piece<'a>],
}

impl Group<'_, '_> {
    /// Spreads the changed old lines evenly over the changed new ones.
    fn link(&self, found: &mut Vec<Rewrap>) {
        let old = changed_numbers(self.old);
        let new = changed_numbers(self.new);
        let count = old.len().max(new.len());
        found.extend((0..count).map(|step| Rewrap {
            from: old[step * old.len() / count],
            to: new[step * new.len() / count],
        }));
    }
}

fn changed_numbers(pieces: &[Piece<'_>]) -> Vec<u32> {
    let changed = pieces.iter().filter(|piece| piece.is_changed);
    changed.map(|piece| piece.number).collect()
}

/// The group that both sides start with, if it is wrapped in two ways.
fn group_at<'p, 'a>(
    old: &'p [Piece<'a>],
    new: &'p [Piece<'a>],
    budget: &mut usize,
) -> Option<Group<'p, 'a>> {
    let mut ours = Cursor::new(old);
    let mut theirs = Cursor::new(new);
    let mut is_different = false;
    loop {
        *budget = budget.checked_sub(skip_common(&mut ours.rest, &mut theirs.rest))?;
        if ours.rest.is_empty() && theirs.rest.is_empty() {
            break;
        }
        is_different = true;
        if !ours.skip_comma(&theirs) && !theirs.skip_comma(&ours) {
            if ours.is_at_break(&theirs) {
                ours.next_line()?;
            } else if theirs.is_at_break(&ours) {
                theirs.next_line()?;
            } else {
                return None;
            }
        }
    }
    let group = Group {
        old: &old[..=ours.line],
        new: &new[..=theirs.line],
    };
    let has_changes = group.old.iter().any(|piece| piece.is_changed)
        && group.new.iter().any(|piece| piece.is_changed);
    (is_different && has_changes).then_some(group)
}

/// Skips what both start with, white space aside, and returns how many bytes that is.
fn skip_common(ours: &mut &[u8], theirs: &mut &[u8]) -> usize {
    let length = ours.len();
    loop {
        *ours = ours.trim_ascii_start();
        *theirs = theirs.trim_ascii_start();
        let equal = ours.iter().zip(*theirs).take_while(|(a, b)| a == b).count();
        if equal == 0 {
            return length - ours.len();
        }
        *ours = &ours[equal..];
        *theirs = &theirs[equal..];
    }
}

/// How far one side has been read.
struct Cursor<'p, 'a> {
    pieces: &'p [Piece<'a>],
    line: usize,
    rest: &'a [u8],
}

impl<'p, 'a> Cursor<'p, 'a> {
    fn new(pieces: &'p [Piece<'a>]) -> Self {
        Self {
            pieces,
            line: 0,
            rest: pieces[0].body,
        }
    }

    /// Skips a comma that ends this line, if a list ends here on either side.
    fn skip_comma(&mut self, other: &Self) -> bool {
        let is_trailing = self.rest == b","
            && (self.pieces[self.line].ends_list
                || (other.rest.is_empty() && other.pieces[other.line].ends_list));
        if is_trailing {
            self.rest = b"";
        }
        is_trailing
    }

    /// A backslash that joins two lines of the other side is no mere line break.
    fn is_at_break(&self, other: &Self) -> bool {
        self.rest.is_empty() && other.rest != b"\\" || self.rest == b"\\" && !other.rest.is_empty()
    }

    /// Goes on to the next line, unless that would turn code into comment or comment into code.
    fn next_line(&mut self) -> Option<()> {
        self.line += 1;
        let next = self.pieces.get(self.line)?;
        let goes_on = match (self.pieces[0].leader, next.leader) {
            ([b'/', b'*', ..] | b"*", b"*" | b"") => true,
            // Within code, such a mark at the start of a line is an operator.
            (b"", b"*" | b">" | b"%" | b";") => {
                self.rest = next.line;
                return Some(());
            }
            (first, next) => first == next,
        };
        self.rest = next.body;
        goes_on.then_some(())
    }
}
