//! Splits a line into words and operators.

use rustc_hash::FxHashMap;

use crate::model::limits;

/// The hashes of names, with those of the names that took their place.
pub(super) type Renames = FxHashMap<u32, u32>;

/// A word or an operator.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a [u8],
    pub hash: u32,
    /// Where it starts in its line.
    pub offset: u16,
    pub has_digit: bool,
}

const _: () = assert!(limits::COMPARED_LINE_BYTES <= u16::MAX as usize);

impl PartialEq for Token<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Token<'_> {
    /// A token that equals the name which took this one's place.
    pub fn renamed(self, renames: &Renames) -> Self {
        let hash = renames.get(&self.hash).copied().unwrap_or(self.hash);
        Self { hash, ..self }
    }

    /// Where it ends in its line.
    pub fn end(&self) -> usize {
        self.offset as usize + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        is_word_byte(self.text[0])
    }

    /// Whether it is a bracket, a quote or a separator.
    pub fn is_filler(&self) -> bool {
        class(self.text[0]) == Class::Filler
    }
}

/// The tokens of a line. Brackets, quotes and separators count only where there is nothing else.
pub(super) fn tokens(line: &[u8]) -> Tokens<'_> {
    let line = &line[..line.len().min(limits::COMPARED_LINE_BYTES)];
    Tokens {
        line,
        offset: 0,
        least: if line.iter().any(|&byte| class(byte) > Class::Filler) {
            Class::Operator
        } else {
            Class::Filler
        },
    }
}

pub(super) struct Tokens<'a> {
    line: &'a [u8],
    offset: usize,
    /// Bytes of a lower class only part tokens.
    least: Class,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        let mut rest = self.line[self.offset..].iter();
        let start = self.offset + rest.position(|&byte| class(byte) >= self.least)?;
        let first = self.line[start];
        let mut end = start + 1;
        // One pass does all, as the end of each loop over a token is mispredicted.
        let mut hash = chained(1, first.into());
        let mut has_digit = first.is_ascii_digit();
        if class(first) != Class::Filler {
            for &byte in rest.take_while(|&&byte| class(byte) == class(first)) {
                hash = chained(hash, byte.into());
                has_digit |= byte.is_ascii_digit();
                end += 1;
            }
        }
        self.offset = end;
        Some(Token {
            text: &self.line[start..end],
            hash: (hash >> 32) as u32,
            offset: start as u16,
            has_digit,
        })
    }
}

/// Adds a hash to one that stands for the sequence so far.
pub(super) fn chained(so_far: u64, hash: u64) -> u64 {
    (so_far.rotate_left(23) ^ hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The same for all sequences of equal tokens.
pub(super) fn sequence_hash(tokens: &[Token<'_>]) -> u64 {
    tokens
        .iter()
        .fold(1, |so_far, token| chained(so_far, token.hash.into()))
}

/// Replaces `pairs` with a hash for each two words that follow each other in `line`.
///
/// Every line that a change adds may pass through here, so the loop has no branch.
pub(super) fn word_pairs(line: &[u8], pairs: &mut Vec<u32>) {
    /// Any more words tell no more of where a line went.
    const BYTES: usize = 240;
    const WORDS: usize = BYTES.next_power_of_two() / 2;
    let mut words = [0u32; WORDS];
    let mut count = 0;
    let mut hash = 0u32;
    for &byte in &line[..line.len().min(BYTES)] {
        let inside = WORD_MASKS[usize::from(byte)];
        words[count % WORDS] = hash;
        count += usize::from(hash & !inside != 0);
        hash = (hash.wrapping_mul(33) ^ u32::from(byte)) & inside;
    }
    words[count] = hash;
    let neighbours = words[..count + usize::from(hash != 0)].windows(2);
    pairs.clear();
    pairs.extend(neighbours.map(|two| two[0].wrapping_mul(0x9e37_79b1) ^ two[1]));
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    class(byte) == Class::Word
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Class {
    Space,
    Filler,
    Operator,
    Word,
}

const CLASSES: [Class; 256] = {
    let mut classes = [Class::Word; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => Class::Word,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' => Class::Filler,
            b'"' | b'\'' | b'`' | b',' | b';' | b'.' => Class::Filler,
            0..=b' ' => Class::Space,
            _ => Class::Operator,
        };
        byte += 1;
    }
    classes
};

/// By byte: all ones for that of a word, and else zero.
const WORD_MASKS: [u32; 256] = {
    let mut masks = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        if matches!(CLASSES[byte], Class::Word) {
            masks[byte] = u32::MAX;
        }
        byte += 1;
    }
    masks
};

fn class(byte: u8) -> Class {
    CLASSES[usize::from(byte)]
}
