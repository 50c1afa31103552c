//! Where blame finds dropped lines again: in any look-alike, also one that was already there.

use gix_imara_diff::{IndentLevel, Token};
use rustc_hash::FxHashMap;

use super::blame_diff::{BlameLine, DroppedLine};
use crate::engine::diff::{self, HunkFinder, Indented, Sequence};

/// Lines of a block that a file has too.
#[derive(Clone, Copy)]
pub(super) struct Refuge {
    /// Where the lines begin in the block.
    pub offset: u32,
    /// Where they begin in the file.
    pub start: u32,
    pub length: u32,
    pub weight: u32,
}

/// One side of a diff.
struct Lines<'a> {
    tokens: &'a [Token],
    /// By token.
    indents: &'a [IndentLevel],
}

impl Indented for Lines<'_> {
    fn indent(&self, line: u32) -> IndentLevel {
        self.indents[self.tokens[line as usize].0 as usize]
    }
}

/// The heaviest stretch that a diff of the whole `file` against the block leaves unchanged.
pub(super) fn best(block: &[DroppedLine], file: &[BlameLine]) -> Option<Refuge> {
    let mut known = FxHashMap::default();
    let mut indents = Vec::with_capacity(block.len() + file.len());
    let mut ours = Vec::with_capacity(block.len());
    for DroppedLine { line, .. } in block {
        let token = known
            .entry(line.hash)
            .or_insert_with(|| fresh_token(line, &mut indents));
        ours.push(*token);
    }
    let mut theirs = Vec::with_capacity(file.len());
    for line in file {
        let token = known.get(&line.hash).copied();
        theirs.push(token.unwrap_or_else(|| fresh_token(line, &mut indents)));
    }
    let [old, new] = [&theirs, &ours].map(|tokens| Lines {
        tokens,
        indents: &indents,
    });
    let hunks = HunkFinder::default().hunks(
        Sequence::new(&theirs, &old),
        Sequence::new(&ours, &new),
        indents.len(),
    );
    diff::unchanged(&hunks, theirs.len() as u32)
        .map(|(start, offset, length)| Refuge {
            offset,
            start,
            length,
            weight: weight(&block[offset as usize..][..length as usize]),
        })
        .max_by_key(|refuge| refuge.weight)
}

/// The weight of the heaviest run of lines that each `may_be_there`. No refuge weighs more.
pub(super) fn heaviest_run(
    lines: &[DroppedLine],
    may_be_there: impl Fn(&DroppedLine) -> bool,
) -> u32 {
    let runs = lines.split(|line| !may_be_there(line));
    runs.map(weight).max().unwrap_or(0)
}

pub(super) fn weight(lines: &[DroppedLine]) -> u32 {
    lines.iter().map(|dropped| dropped.line.weight).sum()
}

fn fresh_token(line: &BlameLine, indents: &mut Vec<IndentLevel>) -> Token {
    indents.push(line.indent);
    Token(indents.len() as u32 - 1)
}
