//! The runs of tokens in which two short sequences differ.

use std::ops::Range;

use super::tokens::Token;

/// How many tokens, of both sides together, are skipped in search of the next that agree.
const REACH: usize = 12;

/// Old tokens that give way to new ones, as positions in their streams.
pub(super) struct Edit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The edits within `span`. They need not be the fewest, but equal spans give equal edits.
pub(super) fn edits(old: &[Token<'_>], new: &[Token<'_>], mut span: Edit) -> Vec<Edit> {
    let mut edits = Vec::new();
    loop {
        span.trim(old, new);
        if span.old.is_empty() && span.new.is_empty() {
            return edits;
        }
        let edit = span.first_edit(old, new);
        span.old.start = edit.old.end;
        span.new.start = edit.new.end;
        if edit.swaps_words(old, new) {
            edits.extend(edit.old.zip(edit.new).map(|(from, to)| Edit {
                old: from..from + 1,
                new: to..to + 1,
            }));
        } else {
            edits.push(edit);
        }
    }
}

impl Edit {
    /// Leaves out what both sides start and end with.
    fn trim(&mut self, old: &[Token<'_>], new: &[Token<'_>]) {
        while self.has_both_sides() && old[self.old.start] == new[self.new.start] {
            self.old.start += 1;
            self.new.start += 1;
        }
        while self.has_both_sides() && old[self.old.end - 1] == new[self.new.end - 1] {
            self.old.end -= 1;
            self.new.end -= 1;
        }
    }

    pub fn has_both_sides(&self) -> bool {
        !self.old.is_empty() && !self.new.is_empty()
    }

    /// Up to the nearest tokens that agree, or else all of it.
    fn first_edit(&self, old: &[Token<'_>], new: &[Token<'_>]) -> Self {
        for skipped in 1..=REACH {
            for of_old in 0..=skipped {
                let from = self.old.start + of_old;
                let to = self.new.start + skipped - of_old;
                if from < self.old.end && to < self.new.end && old[from] == new[to] {
                    return Self {
                        old: self.old.start..from,
                        new: self.new.start..to,
                    };
                }
            }
        }
        Self {
            old: self.old.clone(),
            new: self.new.clone(),
        }
    }

    /// Whether it puts a word for each word, so that each may be a rename of its own.
    fn swaps_words(&self, old: &[Token<'_>], new: &[Token<'_>]) -> bool {
        self.old.len() == self.new.len()
            && old[self.old.clone()].iter().all(Token::is_word)
            && new[self.new.clone()].iter().all(Token::is_word)
    }
}
