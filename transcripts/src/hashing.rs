//! Keyed hashes, which stand for lines of code wherever those are kept or compared.

use std::hash::Hasher;

use siphasher::sip::SipHasher13;

/// A line with fewer characters than this, white space aside, is too common to prove anything.
const SHORTEST_TELLING_LINE: usize = 8;

/// A journal's secret. Without it, no guess at a hashed line can be tested.
#[derive(Clone, Copy)]
pub(crate) struct HashKey(pub [u8; 16]);

/// A non-blank line, without what formatters change.
#[derive(Clone, Copy)]
pub(crate) struct HashedLine {
    pub hash: u64,
    /// Its characters, white space aside.
    pub length: usize,
}

impl HashedLine {
    /// Whether finding it says something of its writer. A line such as `}` does not.
    pub fn is_telling(self) -> bool {
        self.length >= SHORTEST_TELLING_LINE
    }
}

impl HashKey {
    pub fn hash(&self, parts: &[&[u8]]) -> u64 {
        let mut hasher = SipHasher13::new_with_key(&self.0);
        for part in parts {
            hasher.write(part);
            hasher.write(&[0xff]);
        }
        hasher.finish()
    }

    /// Forgives white space, the kind of quotes, and a comma or semicolon at the end.
    pub fn line(&self, line: &[u8]) -> Option<HashedLine> {
        let mut essence = Vec::with_capacity(line.len());
        for &byte in line.iter().filter(|byte| !byte.is_ascii_whitespace()) {
            essence.push(if byte == b'\'' { b'"' } else { byte });
        }
        if essence.len() > 1 && matches!(essence.last(), Some(b',' | b';')) {
            essence.pop();
        }
        let length = essence.len();
        (length > 0).then(|| HashedLine {
            hash: self.hash(&[&essence]),
            length,
        })
    }

    /// The non-blank lines of a text.
    pub fn lines<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = HashedLine> + 'a {
        text.split(|&byte| byte == b'\n')
            .filter_map(|line| self.line(line))
    }
}
