//! Alignment on the lines that are unique.
//!
//! Among blocks of one shape, the shortest diff pairs the boilerplate of one block with another's,
//! and so hands each block to the wrong writer. An *anchor* is a line that stands once in each
//! text. Where the shortest diff keeps fewer anchors than it could, the texts are aligned on them.

use gix_imara_diff::Token;

use super::equal;
use super::hunk::{HunkFinder, Sequence, placed_in};
use super::islands::{BLOCK_LINES, Position, islands};
use crate::model::Hunk;

/// Between two anchors, other lines are unique. They are followed this many levels down.
const LEVELS: usize = 3;
/// With this many lines on both sides, an island is cut into parts.
const LONG_ISLAND: usize = 400;

/// Two sequences of tokens to be aligned.
pub(super) struct Aligner<'a, F> {
    pub old: Sequence<'a>,
    pub new: Sequence<'a>,
    pub token_count: usize,
    /// Whether an old line says enough to be an anchor. A lone bracket is unique only by chance.
    pub is_telling: F,
    pub scratch: &'a mut Scratch,
}

/// Space that is kept from one alignment to the next.
#[derive(Default)]
pub(super) struct Scratch {
    pub finder: HunkFinder,
    /// By token. Between uses, all counts are 0.
    tallies: Vec<Tally>,
    sightings: Vec<Position>,
    /// By token, once asked for: whether it says enough to be an anchor.
    telling: Vec<Option<bool>>,
}

/// How often a line stands in each text.
#[derive(Clone, Copy, Default)]
struct Tally {
    old: u32,
    new: u32,
    /// Where it last stands in the new text, or the token that it was renumbered to.
    mark: u32,
}

type Anchor = Position;

impl<F: Fn(u32) -> bool> Aligner<'_, F> {
    pub fn hunks(mut self) -> Vec<Hunk> {
        let Scratch {
            tallies,
            sightings,
            telling,
            ..
        } = self.scratch;
        tallies.resize(self.token_count, Tally::default());
        sightings.resize(self.token_count, Position::default());
        telling.resize(self.token_count, None);
        let mut shortest = Vec::new();
        for island in islands(self.old.tokens, self.new.tokens, sightings) {
            for part in self.parts(island) {
                shortest.extend(self.shortest_within(&part));
            }
        }
        self.anchored(shortest, self.old.tokens.len() as u32, LEVELS)
    }

    /// A long island is cut at its anchors at once. Its shortest diff would take long, and give way
    /// to them after all. Each part keeps the anchor at either end, as context.
    fn parts(&mut self, island: Hunk) -> Vec<Hunk> {
        if island.old.len().min(island.new.len()) < LONG_ISLAND {
            return vec![island];
        }
        let mut parts = Vec::new();
        let mut rest = island;
        for anchor in longest_in_order(&self.anchors(std::slice::from_ref(&rest))) {
            let part = Hunk {
                old: rest.old.start..anchor.old + 1,
                new: rest.new.start..anchor.new + 1,
            };
            if self.old.part(&part.old).tokens != self.new.part(&part.new).tokens {
                parts.push(part);
            }
            rest.old.start = anchor.old;
            rest.new.start = anchor.new;
        }
        parts.push(rest);
        parts
    }

    /// Betters the `shortest` diff of a stretch whose old lines end at `old_end`.
    fn anchored(&mut self, shortest: Vec<Hunk>, old_end: u32, levels: usize) -> Vec<Hunk> {
        let [first, .., last] = &shortest[..] else {
            return shortest;
        };
        // Only an anchor that is both removed and added can have been missed.
        if levels == 0 || self.anchors(&shortest).is_empty() {
            return shortest;
        }
        let tail = BLOCK_LINES.min(old_end - last.old.end);
        let span = Hunk {
            old: first.old.start..last.old.end + tail,
            new: first.new.start..last.new.end + tail,
        };
        let anchors = self.anchors(std::slice::from_ref(&span));
        let in_order = longest_in_order(&anchors);
        if count_kept(&anchors, &shortest) >= in_order.len() {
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

    /// The lines that stand once on each side of `spans`, in the order of the old text.
    fn anchors(&mut self, spans: &[Hunk]) -> Vec<Anchor> {
        let Scratch {
            tallies, telling, ..
        } = self.scratch;
        for span in spans {
            for &Token(token) in self.old.part(&span.old).tokens {
                tallies[token as usize].old += 1;
            }
        }
        for Hunk { new, .. } in spans {
            for (&Token(token), line) in self.new.part(new).tokens.iter().zip(new.start..) {
                let tally = &mut tallies[token as usize];
                tally.new += u32::from(tally.old > 0);
                tally.mark = line;
            }
        }
        let mut anchors = Vec::new();
        for Hunk { old, .. } in spans {
            for (&Token(token), line) in self.old.part(old).tokens.iter().zip(old.start..) {
                let tally = std::mem::take(&mut tallies[token as usize]);
                if tally.old == 1
                    && tally.new == 1
                    && *telling[token as usize].get_or_insert_with(|| (self.is_telling)(line))
                {
                    anchors.push(Anchor {
                        old: line,
                        new: tally.mark,
                    });
                }
            }
        }
        anchors
    }

    /// The equal lines that follow an anchor belong to it, wherever else they would fit.
    fn skip_rest_of_block(&self, gap: &mut Hunk) {
        let old = self.old.part(&gap.old).tokens;
        let new = self.new.part(&gap.new).tokens;
        let equal = equal::prefix(old, new) as u32;
        gap.old.start += equal;
        gap.new.start += equal;
    }

    fn shortest_within(&mut self, gap: &Hunk) -> Vec<Hunk> {
        let mut old = self.old.part(&gap.old);
        let mut new = self.new.part(&gap.new);
        if old.tokens == new.tokens {
            return Vec::new();
        }
        let renumbered;
        // A search takes time in proportion to its largest token, so lines are numbered afresh.
        if !only_adds_or_removes(old.tokens, new.tokens) {
            renumbered = self.renumber(old.tokens, new.tokens);
            (old.tokens, new.tokens) = renumbered.split_at(gap.old.len());
        }
        let token_count = self.token_count.max(gap.old.len() + gap.new.len());
        placed_in(self.scratch.finder.hunks(old, new, token_count), gap)
    }

    /// Small tokens for both sequences, end to end. The largest come first, so that the diff makes
    /// its tables at their full size at once.
    fn renumber(&mut self, old: &[Token], new: &[Token]) -> Vec<Token> {
        let tallies = &mut self.scratch.tallies;
        let mut tokens = Vec::with_capacity(old.len() + new.len());
        let mut unused = (old.len() + new.len()) as u32;
        for &Token(token) in old.iter().chain(new) {
            let tally = &mut tallies[token as usize];
            if tally.old == 0 {
                unused -= 1;
                tally.old = 1;
                tally.mark = unused;
            }
            tokens.push(Token(tally.mark));
        }
        for &Token(token) in old.iter().chain(new) {
            tallies[token as usize] = Tally::default();
        }
        tokens
    }
}

/// Whether one is the other with a single block put in. That takes no search.
fn only_adds_or_removes(old: &[Token], new: &[Token]) -> bool {
    equal::prefix(old, new) + equal::suffix(old, new) >= old.len().min(new.len())
}

/// How many anchors lie outside all hunks.
fn count_kept(anchors: &[Anchor], hunks: &[Hunk]) -> usize {
    let before = |line| anchors.partition_point(|anchor| anchor.old < line);
    let inside = |hunk: &Hunk| before(hunk.old.end) - before(hunk.old.start);
    anchors.len() - hunks.iter().map(inside).sum::<usize>()
}

/// The most anchors that are in order in both texts, by patience sorting.
fn longest_in_order(anchors: &[Anchor]) -> Vec<Anchor> {
    // For each length, the run of that length that ends earliest, by its last anchor.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(anchors.len());
    for (position, anchor) in anchors.iter().enumerate() {
        let is_before = |&end: &usize| anchors[end].new < anchor.new;
        let length = match ends.last() {
            Some(last) if is_before(last) => ends.len(),
            _ => ends.partition_point(is_before),
        };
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
