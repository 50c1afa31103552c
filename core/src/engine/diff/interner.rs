//! Gives each distinct line a token.

use std::collections::hash_map::Entry;

use gix_imara_diff::{IndentLevel, Token};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

const TAB_WIDTH: u8 = 8;

/// The distinct lines of some versions of a file.
#[derive(Default)]
pub(super) struct Interner {
    tokens: FxHashMap<u64, Token>,
    /// By token.
    indents: Vec<IndentLevel>,
}

impl Interner {
    pub fn intern(&mut self, line: &[u8]) -> Token {
        match self.tokens.entry(xxh3_64(line)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => {
                let token = Token(self.indents.len() as u32);
                slot.insert(token);
                let indent = IndentLevel::for_ascii_line(line.iter().copied(), TAB_WIDTH);
                self.indents.push(indent);
                token
            }
        }
    }

    pub fn reserve(&mut self, lines: usize) {
        self.tokens.reserve(lines);
        self.indents.reserve(lines);
    }

    pub fn token_count(&self) -> usize {
        self.indents.len()
    }

    /// By token.
    pub fn indents(&self) -> &[IndentLevel] {
        &self.indents
    }
}
