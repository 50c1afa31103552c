//! Lines whose tokens are all still in their place, over other line breaks.
//!
//! This is what a formatter leaves when it also changes quotes or brackets, and what an edit leaves
//! of the rest of its paragraph.

use std::ops::Range;

use super::places::{Stream, StreamLine};

/// A line is sought this many tokens ahead, and further in a place with few lines.
const LEAST_REACH: usize = 128;
const TOKENS_PER_PLACE: usize = 1 << 16;
/// Fewer tokens turn up anywhere by chance.
const TELLING_TOKENS: usize = 3;

/// An old line that was found again.
pub(super) struct Reflowed {
    pub line: usize,
    pub heirs: Range<usize>,
    /// Whether it was split or joined, with the same tokens before and after it as it had.
    pub is_undisturbed: bool,
}

/// Finds old lines in the new tokens, in order. Both streams have dropped their layout.
pub(super) fn reflowed(old: &Stream<'_>, new: &Stream<'_>) -> Vec<Reflowed> {
    let reach = LEAST_REACH.max(TOKENS_PER_PLACE / old.lines.len().max(1));
    let mut found = Vec::new();
    let mut cursor = 0;
    let mut follows_found = true;
    for line in old.lines.iter().filter(|line| !line.tokens.is_empty()) {
        let wanted = old.tokens_of(line);
        let starts = if wanted.len() >= TELLING_TOKENS {
            reach
        } else {
            usize::from(follows_found)
        };
        let mut ahead = new.tokens[cursor..].windows(wanted.len()).take(starts);
        let skipped = ahead.position(|tokens| tokens == wanted);
        follows_found = skipped.is_some();
        if let Some(skipped) = skipped {
            let start = cursor + skipped;
            cursor = start + wanted.len();
            found.push(describe(old, line, new, start..cursor));
        }
    }
    found
}

fn describe(
    old: &Stream<'_>,
    line: &StreamLine<'_>,
    new: &Stream<'_>,
    at: Range<usize>,
) -> Reflowed {
    let has_same_neighbours = old.tokens[..line.tokens.start].last()
        == new.tokens[..at.start].last()
        && old.tokens.get(line.tokens.end) == new.tokens.get(at.end);
    let is_alone_as_before = new.lines_at(&at)[0].tokens == at;
    Reflowed {
        line: line.index,
        heirs: new.indices_at(&at),
        is_undisturbed: has_same_neighbours && !is_alone_as_before,
    }
}
