//! Keyed hashes, which stand for lines of code wherever those are kept or compared.
//!
//! The journal stores them, so a change to how they are made is a new version of the journal.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

/// A line with a shorter essence than this is too common to prove anything.
const SHORTEST_TELLING_LINE: usize = 8;

/// A journal's secret. Without it, no guess at a hashed line can be tested.
#[derive(Clone, Copy)]
pub(crate) struct HashKey(pub [u8; 16]);

/// The hash of a line's [`essence`]. Its lowest bit says whether the line is telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct LineHash(#[serde(with = "postcard::fixint::le")] u64);

impl LineHash {
    /// Whether finding the line says something of its writer. A line such as `}` does not.
    pub fn is_telling(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Hashes essences as if they stood on one line.
pub(crate) struct LineHasher {
    hasher: SipHasher13,
    /// Of all that it was given.
    pub length: usize,
}

impl LineHasher {
    /// The hash of all so far.
    pub fn add(&mut self, essence: &[u8]) -> LineHash {
        self.hasher.write(essence);
        self.length += essence.len();
        LineHash(self.hasher.finish() & !1 | u64::from(self.length >= SHORTEST_TELLING_LINE))
    }
}

/// A line without what formatters change: white space, commas, semicolons and the kind of quotes.
pub(crate) fn essence(line: &[u8]) -> Vec<u8> {
    let mut essence = Vec::with_capacity(line.len());
    for &byte in line {
        match byte {
            b' ' | b'\t' | b'\r' | b',' | b';' => {}
            b'\'' => essence.push(b'"'),
            _ => essence.push(byte),
        }
    }
    essence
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

    pub fn line_hasher(&self) -> LineHasher {
        LineHasher {
            hasher: SipHasher13::new_with_key(&self.0),
            length: 0,
        }
    }

    /// `None` for a blank line.
    pub fn line(&self, line: &[u8]) -> Option<LineHash> {
        (!line.trim_ascii().is_empty()).then(|| self.line_hasher().add(&essence(line)))
    }

    /// The non-blank lines of a text.
    pub fn lines<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = LineHash> + 'a {
        bstr::ByteSlice::lines(text).filter_map(|line| self.line(line))
    }
}
