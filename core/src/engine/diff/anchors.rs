//! Alignment on the lines that are unique.
//!
//! Among blocks of one shape, the shortest diff pairs the boilerplate of one block with another's,
//! and so hands each block to the wrong writer. An *anchor* is a line that stands once in each
//! text. Where the shortest diff keeps fewer anchors than it could, the texts are aligned on them.

use std::ops::Range;

use gix_imara_diff::{Diff, IndentLevel, Token};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hunk::{hunks, placed_in};
use crate::model::Hunk;

/// Between two anchors, other lines are unique. They are followed this many levels down.
const LEVELS: usize = 3;
/// The block of the last anchor may go on for this many lines after the last difference.
pub(super) const BLOCK_LINES: u32 = 64;

/// Two sequences of tokens to be aligned.
pub(super) struct Aligner<'a, F> {
    pub old: &'a [Token],
    pub new: &'a [Token],
    /// By token.
    pub indents: &'a [IndentLevel],
    /// Whether an old line says enough to be an anchor. A lone bracket is unique only by chance.
    pub is_telling: F,
    pub diff: &'a mut Diff,
}

/// Where a line stands in each text.
#[derive(Clone, Copy)]
struct Anchor {
    old: u32,
    new: u32,
}

/// How often a line stands in one text, and where it last does.
#[derive(Clone, Copy, Default)]
struct Occurrences {
    count: u32,
    last: u32,
}

impl<F: Fn(u32) -> bool> Aligner<'_, F> {
    pub fn hunks(mut self) -> Vec<Hunk> {
        let shortest = hunks(self.diff, self.old, self.new, self.indents);
        self.anchored(shortest, self.old.len() as u32, LEVELS)
    }

    /// Betters the `shortest` diff of a stretch whose old lines end at `old_end`.
    fn anchored(&mut self, shortest: Vec<Hunk>, old_end: u32, levels: usize) -> Vec<Hunk> {
        let [first, .., last] = &shortest[..] else {
            return shortest;
        };
        if levels == 0 || !self.displaces_a_line(&shortest) {
            return shortest;
        }
        let tail = BLOCK_LINES.min(old_end - last.old.end);
        let span = Hunk {
            old: first.old.start..last.old.end + tail,
            new: first.new.start..last.new.end + tail,
        };
        let anchors = self.anchors(&span);
        let kept = anchors
            .iter()
            .filter(|anchor| !is_dropped(&shortest, anchor.old));
        let in_order = longest_in_order(&anchors);
        if kept.count() >= in_order.len() {
            return shortest;
        }
        let end = Anchor {
            old: span.old.end,
            new: span.new.end,
        };
        let mut found = Vec::new();
        let mut gap = span;
        for anchor in in_order.into_iter().chain([end]) {
            gap.old.end = anchor.old;
            gap.new.end = anchor.new;
            self.skip_rest_of_block(&mut gap);
            let within = self.shortest_within(&gap);
            found.extend(self.anchored(within, anchor.old, levels - 1));
            gap.old.start = anchor.old + 1;
            gap.new.start = anchor.new + 1;
        }
        found
    }

    /// Whether some line is both removed and added. Most diffs have none, and need no more work.
    fn displaces_a_line(&self, hunks: &[Hunk]) -> bool {
        let removed = hunks.iter().flat_map(|hunk| part(self.old, &hunk.old));
        let removed: FxHashSet<Token> = removed.copied().collect();
        let mut added = hunks.iter().flat_map(|hunk| part(self.new, &hunk.new));
        !removed.is_empty() && added.any(|token| removed.contains(token))
    }

    /// In the order of the old text.
    fn anchors(&self, span: &Hunk) -> Vec<Anchor> {
        let mut occurrences: FxHashMap<Token, [Occurrences; 2]> = FxHashMap::default();
        occurrences.reserve(span.old.len());
        let sides = [(self.old, &span.old), (self.new, &span.new)];
        for (side, (tokens, lines)) in sides.into_iter().enumerate() {
            for line in lines.clone() {
                let seen = &mut occurrences.entry(tokens[line as usize]).or_default()[side];
                seen.count += 1;
                seen.last = line;
            }
        }
        let mut anchors = Vec::new();
        for line in span.old.clone() {
            let [old, new] = occurrences[&self.old[line as usize]];
            if old.count == 1 && new.count == 1 && (self.is_telling)(line) {
                anchors.push(Anchor {
                    old: line,
                    new: new.last,
                });
            }
        }
        anchors
    }

    /// The equal lines that follow an anchor belong to it, wherever else they would fit.
    fn skip_rest_of_block(&self, gap: &mut Hunk) {
        let pairs = part(self.old, &gap.old)
            .iter()
            .zip(part(self.new, &gap.new));
        let equal = pairs.take_while(|(old, new)| old == new).count() as u32;
        gap.old.start += equal;
        gap.new.start += equal;
    }

    fn shortest_within(&mut self, gap: &Hunk) -> Vec<Hunk> {
        let old = part(self.old, &gap.old);
        let new = part(self.new, &gap.new);
        if old == new {
            return Vec::new();
        }
        // A diff takes time in proportion to its largest token, so each gap is numbered afresh.
        let mut numbers = FxHashMap::default();
        let mut indents = Vec::new();
        let mut tokens = Vec::with_capacity(old.len() + new.len());
        for &token in old.iter().chain(new) {
            tokens.push(*numbers.entry(token).or_insert_with(|| {
                indents.push(self.indents[token.0 as usize]);
                Token(indents.len() as u32 - 1)
            }));
        }
        let (old, new) = tokens.split_at(old.len());
        placed_in(hunks(self.diff, old, new, &indents), gap)
    }
}

fn part<'a>(tokens: &'a [Token], lines: &Range<u32>) -> &'a [Token] {
    &tokens[lines.start as usize..lines.end as usize]
}

fn is_dropped(hunks: &[Hunk], old_line: u32) -> bool {
    let next = hunks.partition_point(|hunk| hunk.old.end <= old_line);
    hunks
        .get(next)
        .is_some_and(|hunk| hunk.old.contains(&old_line))
}

/// The most anchors that are in order in both texts, by patience sorting.
fn longest_in_order(anchors: &[Anchor]) -> Vec<Anchor> {
    // For each length, the run of that length that ends earliest, by its last anchor.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(anchors.len());
    for (position, anchor) in anchors.iter().enumerate() {
        let length = ends.partition_point(|&end| anchors[end].new < anchor.new);
        previous.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&position| previous[position]);
    let mut run: Vec<_> = backwards.map(|position| anchors[position]).collect();
    run.reverse();
    run
}
