//! Cuts two texts where they agree for long, so that a diff costs what changed, and not all that
//! lies between the first edit and the last. An *island* is what is left between two cuts.

use gix_imara_diff::Token;

use super::equal;
use crate::model::Hunk;

/// A block may reach this many lines past the differences, and a hunk may slide as far.
pub(super) const BLOCK_LINES: u32 = 32;
/// This many equal lines part two islands, and leave room for the margin of each.
const STRAIT: usize = 2 * BLOCK_LINES as usize + 16;

/// Where a line stands in each text.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub old: u32,
    pub new: u32,
}

/// The spans that hold all differences, each with its margins.
///
/// `sightings` has an entry for each token. It is scratch space, and may hold anything.
pub(super) fn islands(old: &[Token], new: &[Token], sightings: &mut [Position]) -> Vec<Hunk> {
    let head = equal::prefix(old, new);
    let tail = equal::suffix(&old[head..], &new[head..]);
    let [old, new] = [old, new].map(|tokens| &tokens[..tokens.len() - tail]);
    let mut start = Position {
        old: head as u32,
        new: head as u32,
    };
    let mut islands = Vec::new();
    loop {
        let rest = [&old[start.old as usize..], &new[start.new as usize..]];
        let strait = first_strait(rest[0], rest[1], sightings);
        let lengths = match &strait {
            Some(strait) => [strait.old.start, strait.new.start],
            None => rest.map(|tokens| tokens.len() as u32),
        };
        let before = BLOCK_LINES.min(start.old).min(start.new);
        let after = BLOCK_LINES.min(strait.as_ref().map_or(tail, |equal| equal.old.len()) as u32);
        islands.push(Hunk {
            old: start.old - before..start.old + lengths[0] + after,
            new: start.new - before..start.new + lengths[1] + after,
        });
        let Some(strait) = strait else {
            return islands;
        };
        start.old += strait.old.end;
        start.new += strait.new.end;
    }
}

/// The nearest long stretch of equal lines. Both texts are read in step until one has a line that
/// the other has had.
fn first_strait(old: &[Token], new: &[Token], sightings: &mut [Position]) -> Option<Hunk> {
    let old_starts = &old[..old.len().checked_sub(STRAIT)? + 1];
    let new_starts = &new[..new.len().checked_sub(STRAIT)? + 1];
    for step in 0..old_starts.len().max(new_starts.len()) {
        if let Some(token) = old_starts.get(step) {
            let seen = &mut sightings[token.0 as usize];
            seen.old = step as u32;
            if (seen.new as usize) < step
                && let Some(strait) = strait_through(old, new, *seen)
            {
                return Some(strait);
            }
        }
        if let Some(token) = new_starts.get(step) {
            let seen = &mut sightings[token.0 as usize];
            seen.new = step as u32;
            if seen.old as usize <= step
                && let Some(strait) = strait_through(old, new, *seen)
            {
                return Some(strait);
            }
        }
    }
    None
}

/// The stretch of equal lines through `at`, if enough of it is still to come.
fn strait_through(old: &[Token], new: &[Token], at: Position) -> Option<Hunk> {
    let (old_before, old_after) = old.split_at_checked(at.old as usize)?;
    let (new_before, new_after) = new.split_at_checked(at.new as usize)?;
    if old_after.get(STRAIT - 1)? != new_after.get(STRAIT - 1)? {
        return None;
    }
    let after = equal::prefix(old_after, new_after) as u32;
    (after as usize >= STRAIT).then(|| {
        let before = equal::suffix(old_before, new_before) as u32;
        Hunk {
            old: at.old - before..at.old + after,
            new: at.new - before..at.new + after,
        }
    })
}
