//! A file split into lines, reusing the work done for a similar version.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use gix_imara_diff::{IndentLevel, Token};

use super::equal;
use super::hunk::{Indented, Sequence};
use super::interner::Interner;

/// A line of this many bytes is distinct enough to look for in the similar version.
const SHORTEST_LANDMARK: usize = 16;
/// It is looked for this many lines ahead, and then in an index.
const LANDMARK_REACH: usize = 48;
/// A shorter stretch in common may be chance.
const SHORTEST_STRETCH: usize = 4;
/// A larger file may have few lines for its size, so no more room is made in advance.
const MOST_RESERVED: usize = 1 << 14;
const TAB_WIDTH: u8 = 8;

/// One version of a file. Its tokens mean something only to the differ that made it.
pub struct Text {
    bytes: Arc<Vec<u8>>,
    /// Where each line starts, and then where the file ends.
    starts: Vec<u32>,
    pub(super) tokens: Vec<Token>,
}

impl Text {
    pub fn empty() -> Self {
        Self {
            bytes: Arc::default(),
            starts: vec![0],
            tokens: Vec::new(),
        }
    }

    pub(super) fn split(bytes: Arc<Vec<u8>>, interner: &mut Interner) -> Self {
        let likely_lines = bytes.len() / 32;
        interner.reserve(likely_lines.min(MOST_RESERVED));
        let mut splitter = Splitter::new(&bytes, likely_lines);
        while splitter.offset < bytes.len() {
            splitter.intern_line(bytes.len(), interner);
        }
        splitter.finish()
    }

    /// The same, without hashing the head, the tail and the stretches that `like` has too.
    pub(super) fn split_like(bytes: Arc<Vec<u8>>, like: &Self, interner: &mut Interner) -> Self {
        let mut splitter = Splitter::new(&bytes, like.tokens.len());
        let head = like.whole_lines_before(equal::prefix_of_bytes(&like.bytes, &bytes));
        splitter.copy_lines(like, 0..head);

        let shared =
            equal::suffix_of_bytes(&like.bytes[splitter.offset..], &bytes[splitter.offset..]);
        let first_of_tail = like.lines_starting_up_to(like.bytes.len() - shared);
        let tail_bytes = like.bytes.len() - like.starts[first_of_tail] as usize;
        splitter.split_middle(bytes.len() - tail_bytes, like, interner);

        splitter.copy_lines(like, first_of_tail..like.tokens.len());
        splitter.finish()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn len(&self) -> u32 {
        self.tokens.len() as u32
    }

    /// A line with its ending, counted from 0.
    pub fn line(&self, number: u32) -> &[u8] {
        let number = number as usize;
        &self.bytes[self.starts[number] as usize..self.starts[number + 1] as usize]
    }

    /// A line without the white space around it.
    pub(crate) fn trimmed(&self, number: u32) -> &[u8] {
        trim(self.line(number))
    }

    pub(super) fn sequence(&self) -> Sequence<'_> {
        Sequence::new(&self.tokens, self)
    }

    pub(crate) fn bytes_in(&self, lines: &Range<u32>) -> usize {
        (self.starts[lines.end as usize] - self.starts[lines.start as usize]) as usize
    }

    pub(super) fn lines_starting_up_to(&self, offset: usize) -> usize {
        self.starts[..self.tokens.len()].partition_point(|&start| start as usize <= offset)
    }

    /// For each token, a line that has it. That is any line if none does.
    fn lines_by_token(&self, token_count: usize) -> Vec<u32> {
        let mut lines = vec![0; token_count];
        for (token, line) in self.tokens.iter().zip(0..) {
            lines[token.0 as usize] = line;
        }
        lines
    }

    /// The lines from `first` on that `bytes` starts with.
    fn lines_that_open(&self, first: usize, bytes: &[u8]) -> Range<usize> {
        let origin = self.starts[first] as usize;
        let end = origin + equal::prefix_of_bytes(&self.bytes[origin..], bytes);
        // Most often there is none, which needs no search.
        match self.starts.get(first + 1) {
            Some(&second) if second as usize <= end => first..self.whole_lines_before(end),
            _ => first..first,
        }
    }

    /// The last line never counts, since it may lack its ending.
    fn whole_lines_before(&self, offset: usize) -> usize {
        self.lines_starting_up_to(offset).saturating_sub(1)
    }
}

impl Indented for Text {
    fn indent(&self, line: u32) -> IndentLevel {
        IndentLevel::for_ascii_line(self.line(line).iter().copied(), TAB_WIDTH)
    }
}

/// As `trim_ascii`, but an indent of spaces is measured at once. The end of a loop over its bytes
/// would be mispredicted on most lines.
fn trim(line: &[u8]) -> &[u8] {
    const SPACES: u128 = u128::from_le_bytes([b' '; 16]);
    let indent = line.first_chunk().map_or(0, |&start| {
        (u128::from_le_bytes(start) ^ SPACES).trailing_zeros() / 8
    });
    line[indent as usize..].trim_ascii()
}

/// A [`Text`] in the making.
struct Splitter {
    text: Text,
    /// Where the next line starts.
    offset: usize,
}

impl Splitter {
    fn new(bytes: &Arc<Vec<u8>>, likely_lines: usize) -> Self {
        let text = Text {
            bytes: bytes.clone(),
            starts: Vec::with_capacity(likely_lines + 64),
            tokens: Vec::with_capacity(likely_lines + 64),
        };
        Self { text, offset: 0 }
    }

    /// Takes the next line, which stops at `end` at the latest.
    fn intern_line(&mut self, end: usize, interner: &mut Interner) -> Token {
        let rest = &self.text.bytes[self.offset..end];
        let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |newline| newline + 1);
        let token = interner.intern(&rest[..length]);
        self.text.starts.push(self.offset as u32);
        self.text.tokens.push(token);
        self.offset += length;
        token
    }

    /// Takes the next lines, which are known to equal `lines` of `like`.
    fn copy_lines(&mut self, like: &Text, lines: Range<usize>) {
        let origin = like.starts[lines.start];
        let offset = self.offset as u32;
        self.offset += (like.starts[lines.end] - origin) as usize;
        let starts = like.starts[lines.clone()].iter();
        self.text
            .starts
            .extend(starts.map(|start| start - origin + offset));
        self.text.tokens.extend_from_slice(&like.tokens[lines]);
    }

    /// Takes the lines up to `end`. Between two edits, whole stretches come from `like`.
    fn split_middle(&mut self, end: usize, like: &Text, interner: &mut Interner) {
        // Where `like` is expected to go on.
        let mut expected = self.text.tokens.len();
        let known_tokens = interner.token_count();
        let index = LazyCell::new(|| like.lines_by_token(known_tokens));
        while self.offset < end {
            let start = self.offset;
            let token = self.intern_line(end, interner);
            if token.0 as usize >= known_tokens || self.offset - start < SHORTEST_LANDMARK {
                continue;
            }
            let ahead = like.tokens.iter().skip(expected).take(LANDMARK_REACH);
            let near = ahead.zip(expected..).find(|&(&other, _)| other == token);
            let line = near.map_or_else(|| index[token.0 as usize] as usize, |(_, line)| line);
            if like.tokens.get(line) != Some(&token) {
                continue;
            }
            let stretch = like.lines_that_open(line + 1, &self.text.bytes[self.offset..end]);
            // A line that merely recurs further on must not put the stretches before it out of
            // reach.
            if stretch.len() >= SHORTEST_STRETCH {
                expected = stretch.end;
            }
            self.copy_lines(like, stretch);
        }
    }

    fn finish(mut self) -> Text {
        self.text.starts.push(self.offset as u32);
        self.text
    }
}

/// The lines of `bytes`, each with its ending.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bstr::ByteSlice::lines_with_terminator(bytes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_line_is_trimmed_as_usual(line in " {0,20}[ \t]{0,2}[a \t]{0,20}\r?\n?") {
            prop_assert_eq!(super::trim(line.as_bytes()), line.as_bytes().trim_ascii());
        }
    }
}
