//! The differences between two sequences of tokens, aligned as git aligns them.

use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, IndentHeuristic, IndentLevel, SliderHeuristic, Token};

use crate::model::Hunk;

/// Lines whose indents can be asked for. Only a hunk that can slide does so.
pub(crate) trait Indented {
    fn indent(&self, line: u32) -> IndentLevel;
}

/// The lines of one side of a diff.
#[derive(Clone, Copy)]
pub(crate) struct Sequence<'a> {
    /// What is compared. Lines with different indents may share a token.
    pub tokens: &'a [Token],
    source: &'a dyn Indented,
    /// The line of `source` that the first token stands for.
    first_line: u32,
}

impl<'a> Sequence<'a> {
    pub fn new(tokens: &'a [Token], source: &'a dyn Indented) -> Self {
        Self {
            tokens,
            source,
            first_line: 0,
        }
    }

    pub(super) fn part(self, lines: &Range<u32>) -> Self {
        Self {
            tokens: &self.tokens[lines.start as usize..lines.end as usize],
            first_line: self.first_line + lines.start,
            ..self
        }
    }

    /// The same lines under other tokens.
    pub(super) fn compared_by(self, tokens: &'a [Token]) -> Self {
        Self { tokens, ..self }
    }
}

/// Finds shortest diffs, and keeps its space from one to the next.
#[derive(Default)]
pub(crate) struct HunkFinder {
    diff: Diff,
    /// 0, 1, 2 and so on. The library asks for a token's indent, so it is given lines as tokens.
    lines: Vec<Token>,
}

impl HunkFinder {
    /// The hunks between two sequences, slid to where their indentation reads best.
    pub fn hunks(&mut self, old: Sequence<'_>, new: Sequence<'_>, token_count: usize) -> Vec<Hunk> {
        let Self { diff, lines } = self;
        diff.compute_with(Algorithm::Myers, old.tokens, new.tokens, token_count as u32);
        // The library tells which side it slides only by handing back the slice that it was given.
        let slide = |tokens: &[Token], hunk: Range<u32>, earliest_end: u32| {
            let side = if std::ptr::eq(tokens, old.tokens) {
                old
            } else {
                new
            };
            lines.extend((lines.len() as u32..tokens.len() as u32).map(Token));
            IndentHeuristic::new(|Token(line)| side.source.indent(side.first_line + line))
                .best_slider_end(&lines[..tokens.len()], hunk, earliest_end)
        };
        diff.postprocess_with(old.tokens, new.tokens, slide);
        diff.hunks()
            .map(|hunk| Hunk {
                old: hunk.before,
                new: hunk.after,
            })
            .collect()
    }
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
