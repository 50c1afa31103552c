//! The differences between two sequences of tokens, aligned as git aligns them.

use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, IndentHeuristic, IndentLevel, SliderHeuristic, Token};

use crate::model::Hunk;

/// The lines of one side of a diff.
#[derive(Clone, Copy)]
pub(crate) struct Sequence<'a> {
    /// What is compared. Lines with different indents may share a token.
    pub tokens: &'a [Token],
    /// The tokens that tell each line's own indent.
    pub exact: &'a [Token],
}

impl<'a> Sequence<'a> {
    pub fn of(exact: &'a [Token]) -> Self {
        Self {
            tokens: exact,
            exact,
        }
    }

    pub fn part(self, lines: &Range<u32>) -> Self {
        let lines = lines.start as usize..lines.end as usize;
        Self {
            tokens: &self.tokens[lines.clone()],
            exact: &self.exact[lines],
        }
    }
}

/// The hunks between two sequences of tokens, slid to where their indentation reads best.
///
/// `indents` has an entry for each token, and `diff` is scratch space.
pub(crate) fn hunks(
    diff: &mut Diff,
    old: Sequence<'_>,
    new: Sequence<'_>,
    indents: &[IndentLevel],
) -> Vec<Hunk> {
    diff.compute_with(
        Algorithm::Myers,
        old.tokens,
        new.tokens,
        indents.len() as u32,
    );
    let mut by_indent = IndentHeuristic::new(|token: Token| indents[token.0 as usize]);
    // The library tells which side it slides only by handing back the slice that it was given.
    let slide = |tokens: &[Token], hunk: Range<u32>, earliest_end: u32| {
        let side = if std::ptr::eq(tokens, old.tokens) {
            old
        } else {
            new
        };
        by_indent.best_slider_end(side.exact, hunk, earliest_end)
    };
    diff.postprocess_with(old.tokens, new.tokens, slide);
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
