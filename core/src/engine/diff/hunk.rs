//! The differences between two sequences of tokens, aligned as git aligns them.

use gix_imara_diff::{Algorithm, Diff, IndentHeuristic, IndentLevel, Token};

use crate::model::Hunk;

/// The hunks between two sequences of tokens, slid to where their indentation reads best.
///
/// `indents` has an entry for each token, and `diff` is scratch space.
pub(crate) fn hunks(
    diff: &mut Diff,
    old: &[Token],
    new: &[Token],
    indents: &[IndentLevel],
) -> Vec<Hunk> {
    diff.compute_with(Algorithm::Myers, old, new, indents.len() as u32);
    let heuristic = IndentHeuristic::new(|token: Token| indents[token.0 as usize]);
    diff.postprocess_with(old, new, heuristic);
    diff.hunks()
        .map(|hunk| Hunk {
            old: hunk.before,
            new: hunk.after,
        })
        .collect()
}

/// The stretches between hunks, as (first old line, first new line, length).
pub(crate) fn unchanged(hunks: &[Hunk], old_length: u32) -> impl Iterator<Item = (u32, u32, u32)> {
    let starts = hunks.iter().map(|hunk| (hunk.old.end, hunk.new.end));
    let ends = hunks.iter().map(|hunk| hunk.old.start).chain([old_length]);
    std::iter::once((0, 0))
        .chain(starts)
        .zip(ends)
        .filter(|((old, _), end)| old < end)
        .map(|((old, new), end)| (old, new, end - old))
}

/// The hunks of the diff that goes the other way.
pub(crate) fn reversed(mut hunks: Vec<Hunk>) -> Vec<Hunk> {
    for hunk in &mut hunks {
        std::mem::swap(&mut hunk.old, &mut hunk.new);
    }
    hunks
}

/// For hunks that count their lines from the start of `span`, the same in the whole texts.
pub(super) fn placed_in(mut hunks: Vec<Hunk>, span: &Hunk) -> Vec<Hunk> {
    for Hunk { old, new } in &mut hunks {
        *old = span.old.start + old.start..span.old.start + old.end;
        *new = span.new.start + new.start..span.new.start + new.end;
    }
    hunks
}
