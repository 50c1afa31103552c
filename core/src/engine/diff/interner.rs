//! Gives each distinct line a token.

use gix_imara_diff::Token;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// The distinct lines of some versions of a file.
#[derive(Default)]
pub(super) struct Interner {
    tokens: FxHashMap<u64, Token>,
}

impl Interner {
    pub fn intern(&mut self, line: &[u8]) -> Token {
        let unused = Token(self.tokens.len() as u32);
        *self.tokens.entry(xxh3_64(line)).or_insert(unused)
    }

    pub fn reserve(&mut self, lines: usize) {
        self.tokens.reserve(lines);
    }

    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }
}
