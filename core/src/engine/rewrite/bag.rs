//! How alike two lines are.

use std::cmp::Ordering;

use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::tokens::{Token, chained, tokens};

/// A word of this many hexadecimal digits is taken for a hash.
const SHORTEST_HASH: usize = 7;

/// A line's tokens, ready to be compared.
pub(crate) struct Bag {
    sorted: SmallVec<[u32; 16]>,
    /// Equal for lines that differ only in digits and hashes.
    shape: u64,
    /// Equal for lines with the same tokens in the same order.
    sequence: u64,
    /// One of 64 bits for each token, which rules out most pairs without comparing them.
    signature: u64,
}

impl Bag {
    pub fn of(line: &[u8]) -> Self {
        Self::of_tokens(tokens(line))
    }

    pub(super) fn of_tokens<'a>(tokens: impl Iterator<Item = Token<'a>>) -> Self {
        let mut bag = Self {
            sorted: SmallVec::new(),
            shape: 0,
            sequence: 0,
            signature: 0,
        };
        for token in tokens {
            bag.sorted.push(token.hash);
            bag.shape = shape_with(bag.shape, token);
            bag.sequence = chained(bag.sequence, token.hash.into());
            bag.signature |= 1 << (token.hash % 64);
        }
        bag.sorted.sort_unstable();
        bag
    }

    pub(super) fn token_count(&self) -> usize {
        self.sorted.len()
    }

    pub(super) fn has_shape_of(&self, other: &Self) -> bool {
        self.shape == other.shape
    }

    pub(super) fn has_tokens_of(&self, other: &Self) -> bool {
        self.sequence == other.sequence
    }

    /// Whether `other` is this line with other digits or another hash.
    pub(super) fn is_bumped_to(&self, other: &Self) -> bool {
        self.has_shape_of(other) && !self.has_tokens_of(other)
    }

    /// False only if [`Self::share_in`] is under `least`, and much quicker.
    pub(super) fn may_share(&self, other: &Self, least: f32) -> bool {
        let absent = (self.signature & !other.signature).count_ones() as usize;
        self.share(self.sorted.len() - absent) >= least
    }

    /// The share of this line's tokens that `other` has too.
    pub(super) fn share_in(&self, other: &Self) -> f32 {
        self.share(self.count_in(other))
    }

    /// How many of this line's tokens `other` has too.
    pub(super) fn count_in(&self, other: &Self) -> usize {
        let mut ours = &self.sorted[..];
        let mut theirs = &other.sorted[..];
        let mut shared = 0;
        while let (Some(one), Some(another)) = (ours.first(), theirs.first()) {
            let order = one.cmp(another);
            shared += usize::from(order == Ordering::Equal);
            ours = &ours[usize::from(order.is_le())..];
            theirs = &theirs[usize::from(order.is_ge())..];
        }
        shared
    }

    pub(super) fn share(&self, count: usize) -> f32 {
        count as f32 / self.sorted.len().max(1) as f32
    }
}

/// Adds what is neither a digit nor a hash.
fn shape_with(shape: u64, token: Token<'_>) -> u64 {
    let text = token.text;
    if !token.has_digit {
        return chained(shape, token.hash.into());
    }
    if text.len() >= SHORTEST_HASH && text.iter().all(u8::is_ascii_hexdigit) {
        return shape;
    }
    text.split(u8::is_ascii_digit)
        .filter(|letters| !letters.is_empty())
        .fold(shape, |shape, letters| xxh3_64_with_seed(letters, shape))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(old: &str, new: &str) -> f32 {
        Bag::of(old.as_bytes()).share_in(&Bag::of(new.as_bytes()))
    }

    fn is_bump(old: &str, new: &str) -> bool {
        Bag::of(old.as_bytes()).is_bumped_to(&Bag::of(new.as_bytes()))
    }

    #[test]
    fn quotes_and_brackets_do_not_make_lines_alike() {
        assert_eq!(share(r#"name = "a""#, "name = 'a'"), 1.0);
        assert_eq!(share(r#"one("a", b);"#, r#"two("c", d);"#), 0.0);
        assert_eq!(share("});", "})"), 2.0 / 3.0);
    }

    #[test]
    fn only_digits_and_hashes_make_a_bump() {
        assert!(is_bump("v = 1.4.9", "v = 1.10.0"));
        assert!(is_bump(
            "uses: a@0a1b2c3d4e # v4",
            "uses: a@ffee00aa11 # v5.1"
        ));
        assert!(is_bump("v = 1.0.1", "v = 1.1.0"));
        assert!(!is_bump("v = stable", "v = nightly"));
        assert!(!is_bump("v = [1]", "v = (1)"));
    }
}
