//! A file split into lines, reusing the work done for a similar version.

use std::sync::Arc;

use gix_imara_diff::Token;

use super::Differ;

/// A line of this many bytes is distinct enough to look for, this many lines ahead, in the other version.
const SHORTEST_ANCHOR: usize = 16;
const ANCHOR_REACH: usize = 512;
const SHORTEST_STRETCH: usize = 4;

/// One version of a file. Its tokens mean something only to the [`Differ`] that made it.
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

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn len(&self) -> u32 {
        self.tokens.len() as u32
    }

    /// A line with its ending, counted from 0.
    pub fn line(&self, number: u32) -> &[u8] {
        &self.bytes
            [self.starts[number as usize] as usize..self.starts[number as usize + 1] as usize]
    }

    pub(super) fn lines_starting_up_to(&self, offset: usize) -> usize {
        self.starts[..self.tokens.len()].partition_point(|&start| start as usize <= offset)
    }
}

impl Differ {
    /// Splits `bytes` into lines. Those in the head, the tail and the stretches that it shares with `like` are not hashed.
    pub fn text(&mut self, bytes: Arc<Vec<u8>>, like: Option<&Text>) -> Text {
        let capacity = like.map_or(bytes.len() / 32, |like| like.tokens.len()) + 64;
        let (mut starts, mut tokens) = (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        let (mut from, mut to, mut first_of_tail) = (0, bytes.len(), 0);
        if let Some(like) = like {
            let head = like
                .lines_starting_up_to(common_prefix(&like.bytes, &bytes))
                .saturating_sub(1);
            starts.extend_from_slice(&like.starts[..head]);
            tokens.extend_from_slice(&like.tokens[..head]);
            from = like.starts[head] as usize;
            let shared = common_suffix(&like.bytes[from..], &bytes[from..]);
            first_of_tail = like.lines_starting_up_to(like.bytes.len() - shared);
            to -= like.bytes.len() - like.starts[first_of_tail] as usize;
        }
        // Where `like` is expected to go on. Between two edits, whole stretches can be taken from it unhashed.
        let mut expected = tokens.len();
        while from < to {
            let length = memchr::memchr(b'\n', &bytes[from..to]).map_or(to - from, |end| end + 1);
            let known_tokens = self.token_count();
            let token = self.token(&bytes[from..from + length]);
            starts.push(from as u32);
            tokens.push(token);
            from += length;
            let Some(like) =
                like.filter(|_| (token.0 as usize) < known_tokens && length >= SHORTEST_ANCHOR)
            else {
                continue;
            };
            let ahead = &like.tokens[expected.min(like.tokens.len())..];
            let Some(skipped) = ahead
                .iter()
                .take(ANCHOR_REACH)
                .position(|&other| other == token)
            else {
                continue;
            };
            let first = expected + skipped + 1;
            let origin = like.starts[first];
            let shared = common_prefix(&like.bytes[origin as usize..], &bytes[from..to]);
            let end = like
                .lines_starting_up_to(origin as usize + shared)
                .saturating_sub(1)
                .max(first);
            starts.extend(
                like.starts[first..end]
                    .iter()
                    .map(|start| start - origin + from as u32),
            );
            tokens.extend_from_slice(&like.tokens[first..end]);
            from += (like.starts[end] - origin) as usize;
            // A line that merely recurs further on must not make the stretches before it unreachable.
            expected = if end - first >= SHORTEST_STRETCH {
                end
            } else {
                expected
            };
        }
        match like {
            Some(like) => {
                let origin = like.starts[first_of_tail];
                starts.extend(
                    like.starts[first_of_tail..]
                        .iter()
                        .map(|start| start - origin + to as u32),
                );
                tokens.extend_from_slice(&like.tokens[first_of_tail..]);
            }
            None => starts.push(to as u32),
        }
        Text {
            bytes,
            starts,
            tokens,
        }
    }
}

/// The lines of `bytes`, each with its ending.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bstr::ByteSlice::lines_with_terminator(bytes)
}

/// Comparing blocks lets the library's vectorised `memcmp` do the work.
const BLOCK: usize = 256;

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let whole = a
        .chunks_exact(BLOCK)
        .zip(b.chunks_exact(BLOCK))
        .take_while(|(a, b)| a == b)
        .count()
        * BLOCK;
    whole
        + a[whole..]
            .iter()
            .zip(&b[whole..])
            .take_while(|(a, b)| a == b)
            .count()
}

pub(super) fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let whole = a
        .rchunks_exact(BLOCK)
        .zip(b.rchunks_exact(BLOCK))
        .take_while(|(a, b)| a == b)
        .count()
        * BLOCK;
    let (a, b) = (&a[..a.len() - whole], &b[..b.len() - whole]);
    whole
        + a.iter()
            .rev()
            .zip(b.iter().rev())
            .take_while(|(a, b)| a == b)
            .count()
}
