//! Line diffs of bytes, with git's choice of alignment. Nothing here knows about repositories.

pub mod likeness;
mod text;

use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, IndentHeuristic, IndentLevel, Token};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

pub use self::text::{Text, lines};
pub use crate::model::Hunk;

/// Without context lines, git drops the common tail in blocks of this size first, which can change the alignment.
const TAIL_BLOCK: usize = 1024;

/// A line with its white space taken out.
#[derive(Clone, Copy, Debug)]
pub struct Essence {
    pub hash: u64,
    /// Letters and digits, which decide whether a block is large enough to count as moved.
    pub weight: u32,
    /// The same as git counts them.
    pub ascii_weight: u32,
    pub is_blank: bool,
}

impl Essence {
    pub fn of(line: &[u8], scratch: &mut Vec<u8>) -> Self {
        const BLOCK: usize = 64;
        scratch.clear();
        let mut ascii_weight = 0;
        for block in line.trim_ascii().chunks(BLOCK) {
            // A fixed buffer and a masked index leave this loop without a branch.
            let (mut solid, mut length) = ([0; BLOCK], 0);
            for &byte in block {
                let (is_solid, is_alphanumeric) = BYTE_KINDS[usize::from(byte)];
                solid[length % BLOCK] = byte;
                length += usize::from(is_solid);
                ascii_weight += u32::from(is_alphanumeric);
            }
            scratch.extend_from_slice(&solid[..length]);
        }
        let weight = if scratch.is_ascii() {
            ascii_weight
        } else {
            // Bytes of a legacy encoding are most often letters.
            bstr::ByteSlice::chars(&scratch[..])
                .filter(|&c| c.is_alphanumeric() || c == '\u{fffd}')
                .count() as u32
        };
        Self {
            hash: xxh3_64(scratch),
            weight,
            ascii_weight,
            is_blank: scratch.is_empty(),
        }
    }
}

/// For each byte, whether it is no white space, and whether it is a letter or digit.
const BYTE_KINDS: [(bool, bool); 256] = {
    let (mut kinds, mut byte) = ([(true, false); 256], 0u8);
    while byte < 128 {
        kinds[byte as usize] = (
            !matches!(byte, b' ' | b'\t'..=b'\r'),
            byte.is_ascii_alphanumeric(),
        );
        byte += 1;
    }
    kinds
};

/// Numbers the distinct lines of some versions of a file, so that diffs compare integers.
#[derive(Default)]
pub struct Differ {
    tokens: FxHashMap<u64, Token>,
    /// By token.
    indents: Vec<IndentLevel>,
    /// By token, once asked for.
    essences: Vec<Option<Essence>>,
    /// By token, once asked for: the token that it shares with lines that differ only in white space.
    loose: Vec<Option<Token>>,
    loose_tokens: FxHashMap<u64, Token>,
    scratch: Vec<u8>,
    diff: Diff,
}

impl Differ {
    fn token(&mut self, line: &[u8]) -> Token {
        *self.tokens.entry(xxh3_64(line)).or_insert_with(|| {
            self.indents
                .push(IndentLevel::for_ascii_line(line.iter().copied(), 8));
            Token(self.indents.len() as u32 - 1)
        })
    }

    pub fn token_count(&self) -> usize {
        self.indents.len()
    }

    pub fn essence(&mut self, text: &Text, number: u32) -> Essence {
        self.essences.resize(self.indents.len(), None);
        let known = &mut self.essences[text.tokens[number as usize].0 as usize];
        *known.get_or_insert_with(|| Essence::of(text.line(number), &mut self.scratch))
    }

    /// The hunks that `git diff -U0` prints.
    pub fn exact(&mut self, old: &Text, new: &Text) -> Vec<Hunk> {
        let (old_end, new_end) = ends_before_common_tail(old, new);
        hunks(
            &mut self.diff,
            &old.tokens[..old_end],
            &new.tokens[..new_end],
            &self.indents,
        )
    }

    /// The hunks that `git diff -U0 -w` prints.
    pub fn ignoring_space(&mut self, old: &Text, new: &Text) -> Vec<Hunk> {
        let (old_end, new_end) = ends_before_common_tail(old, new);
        self.ignoring_space_within(
            old,
            new,
            &Hunk {
                old: 0..old_end as u32,
                new: 0..new_end as u32,
            },
        )
    }

    /// The same for one stretch of each text.
    pub fn ignoring_space_within(&mut self, old: &Text, new: &Text, span: &Hunk) -> Vec<Hunk> {
        let (before, after) = (
            self.loosen(old, span.old.clone()),
            self.loosen(new, span.new.clone()),
        );
        let shift = |range: Range<u32>, by: u32| range.start + by..range.end + by;
        hunks(&mut self.diff, &before, &after, &self.indents)
            .into_iter()
            .map(|hunk| Hunk {
                old: shift(hunk.old, span.old.start),
                new: shift(hunk.new, span.new.start),
            })
            .collect()
    }

    /// Tokens for these lines that are equal when the lines differ only in white space.
    pub fn loosen(&mut self, text: &Text, lines: Range<u32>) -> Vec<Token> {
        self.loose.resize(self.indents.len(), None);
        lines
            .map(|number| {
                let token = text.tokens[number as usize];
                self.loose[token.0 as usize].unwrap_or_else(|| {
                    let hash = self.essence(text, number).hash;
                    *self.loose[token.0 as usize]
                        .insert(*self.loose_tokens.entry(hash).or_insert(token))
                })
            })
            .collect()
    }

    /// The hashes of the essences of all lines loosened so far.
    pub fn loosened(&self) -> impl Iterator<Item = u64> {
        self.loose_tokens.keys().copied()
    }
}

/// The hunks between two sequences of tokens, slid to where their indentation reads best.
pub fn hunks(diff: &mut Diff, old: &[Token], new: &[Token], indents: &[IndentLevel]) -> Vec<Hunk> {
    diff.compute_with(Algorithm::Myers, old, new, indents.len() as u32);
    diff.postprocess_with(
        old,
        new,
        IndentHeuristic::new(|token: Token| indents[token.0 as usize]),
    );
    diff.hunks()
        .map(|hunk| Hunk {
            old: hunk.before,
            new: hunk.after,
        })
        .collect()
}

fn ends_before_common_tail(old: &Text, new: &Text) -> (usize, usize) {
    let dropped = text::common_suffix(old.bytes(), new.bytes()) / TAIL_BLOCK * TAIL_BLOCK;
    let end = |text: &Text| text.lines_starting_up_to(text.bytes().len() - dropped);
    (end(old), end(new))
}

/// The stretches between hunks, as (first old line, first new line, length).
pub fn unchanged(hunks: &[Hunk], old_length: u32) -> impl Iterator<Item = (u32, u32, u32)> {
    let starts =
        std::iter::once((0, 0)).chain(hunks.iter().map(|hunk| (hunk.old.end, hunk.new.end)));
    let ends = hunks.iter().map(|hunk| hunk.old.start).chain([old_length]);
    starts
        .zip(ends)
        .filter(|((old, _), end)| old < end)
        .map(|((old, new), end)| (old, new, end - old))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn hunks_turn_the_old_text_into_the_new(old in "[ab \n]{0,60}", new in "[ab \n]{0,60}", tail in 0..3usize) {
            let tail = "common line\n".repeat(tail * 100);
            let middle: String = (0..9).map(|line| format!("a line of the middle, {}\n", line % 7)).collect();
            let (old, new) = ([&*old, &middle, &old, &tail].concat(), [&*new, &middle, &new, &tail].concat());
            let mut differ = Differ::default();
            let before = differ.text(old.into_bytes().into(), None);
            let after = differ.text(new.clone().into_bytes().into(), Some(&before));
            prop_assert_eq!(&after.tokens, &differ.text(new.clone().into_bytes().into(), None).tokens);

            let hunks = differ.exact(&before, &after);
            let mut rebuilt = vec![&b""[..]; after.len() as usize];
            for (from, to, length) in unchanged(&hunks, before.len()) {
                (0..length).for_each(|step| rebuilt[(to + step) as usize] = before.line(from + step));
            }
            hunks.iter().flat_map(|hunk| hunk.new.clone()).for_each(|line| rebuilt[line as usize] = after.line(line));
            prop_assert_eq!(rebuilt.concat(), new.as_bytes());
        }
    }
}
