//! A file split into lines, reusing the work done for a similar version.

use std::ops::Range;
use std::sync::Arc;

use gix_imara_diff::Token;

use super::interner::Interner;

/// A line of this many bytes is distinct enough to look for in the similar version.
const SHORTEST_LANDMARK: usize = 16;
/// How many lines ahead it is looked for.
const LANDMARK_REACH: usize = 512;
/// A shorter stretch in common may be chance.
const SHORTEST_STRETCH: usize = 4;
/// Comparing blocks lets the library's vectorised `memcmp` do the work.
const BLOCK: usize = 256;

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
        let mut splitter = Splitter::new(&bytes, bytes.len() / 32);
        while splitter.offset < bytes.len() {
            splitter.intern_line(bytes.len(), interner);
        }
        splitter.finish()
    }

    /// The same, without hashing the head, the tail and the stretches that `like` has too.
    pub(super) fn split_like(bytes: Arc<Vec<u8>>, like: &Self, interner: &mut Interner) -> Self {
        let mut splitter = Splitter::new(&bytes, like.tokens.len());
        let head = like.whole_lines_before(common_prefix(&like.bytes, &bytes));
        splitter.copy_lines(like, 0..head);

        let shared = common_suffix(&like.bytes[splitter.offset..], &bytes[splitter.offset..]);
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

    pub(crate) fn bytes_in(&self, lines: &Range<u32>) -> usize {
        (self.starts[lines.end as usize] - self.starts[lines.start as usize]) as usize
    }

    pub(super) fn lines_starting_up_to(&self, offset: usize) -> usize {
        self.starts[..self.tokens.len()].partition_point(|&start| start as usize <= offset)
    }

    /// The last line never counts, since it may lack its ending.
    fn whole_lines_before(&self, offset: usize) -> usize {
        self.lines_starting_up_to(offset).saturating_sub(1)
    }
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
        while self.offset < end {
            let known_tokens = interner.token_count();
            let start = self.offset;
            let token = self.intern_line(end, interner);
            if token.0 as usize >= known_tokens || self.offset - start < SHORTEST_LANDMARK {
                continue;
            }
            let ahead = &like.tokens[expected.min(like.tokens.len())..];
            let mut within_reach = ahead.iter().take(LANDMARK_REACH);
            let Some(skipped) = within_reach.position(|&other| other == token) else {
                continue;
            };
            let first = expected + skipped + 1;
            let origin = like.starts[first] as usize;
            let shared = common_prefix(&like.bytes[origin..], &self.text.bytes[self.offset..end]);
            let stretch = first..like.whole_lines_before(origin + shared).max(first);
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

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let whole = BLOCK * count_equal(a.chunks_exact(BLOCK), b.chunks_exact(BLOCK));
    whole + count_equal(a[whole..].iter(), b[whole..].iter())
}

pub(super) fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let whole = BLOCK * count_equal(a.rchunks_exact(BLOCK), b.rchunks_exact(BLOCK));
    let a = &a[..a.len() - whole];
    let b = &b[..b.len() - whole];
    whole + count_equal(a.iter().rev(), b.iter().rev())
}

/// How many items are equal before the first that differs.
pub(super) fn count_equal<T: PartialEq>(
    a: impl Iterator<Item = T>,
    b: impl Iterator<Item = T>,
) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}
