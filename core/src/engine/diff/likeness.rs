//! How alike two lines are, and which new line took an old one's place.

use std::cmp::{Ordering, Reverse};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::model::limits;

/// A line that shares this much of another's tokens is a light edit of it.
pub const LIGHT_EDIT: f32 = 0.6;
/// In a long hunk, a line's successor is sought this many lines to either side of its own place.
const REACH: usize = 48;
/// Past this many lines, a hunk's reach shrinks.
const FULL_REACH_LINES: usize = 10_000;
/// In a table, every line is like every other. Each keeps only its best few.
const CANDIDATES: usize = 8;

/// The words and operators of a line. Brackets, quotes and separators count only where there is nothing else.
pub fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let line = &line[..line.len().min(limits::COMPARED_LINE_BYTES)];
    let has_more = line
        .iter()
        .any(|&byte| matches!(class(byte), Class::Word | Class::Operator));
    line.chunk_by(|&a, &b| class(a) == class(b) && class(a) != Class::Filler)
        .filter(move |token| match class(token[0]) {
            Class::Space => false,
            Class::Filler => !has_more,
            Class::Word | Class::Operator => true,
        })
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Word,
    Operator,
    Filler,
    Space,
}

fn class(byte: u8) -> Class {
    const CLASSES: [Class; 256] = {
        let mut classes = [Class::Word; 256];
        let mut byte = 0u8;
        while byte < 128 {
            classes[byte as usize] = match byte {
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => Class::Word,
                b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'"' | b'\'' | b'`' | b',' | b';'
                | b'.' => Class::Filler,
                0..=b' ' => Class::Space,
                _ => Class::Operator,
            };
            byte += 1;
        }
        classes
    };
    CLASSES[usize::from(byte)]
}

pub fn is_word(token: &[u8]) -> bool {
    token
        .first()
        .is_some_and(|&byte| class(byte) == Class::Word)
}

/// A line's tokens, ready to be compared.
pub struct Bag {
    sorted: Vec<u32>,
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

    pub fn of_tokens<'a>(tokens: impl Iterator<Item = &'a [u8]>) -> Self {
        let (mut sorted, mut shape, mut sequence) = (Vec::with_capacity(16), 0, 0);
        let chain = |so_far: u64, hash: u64| (so_far ^ hash).rotate_left(5).wrapping_mul(31);
        for token in tokens {
            let hash = xxh3_64(token);
            sorted.push(hash as u32);
            sequence = chain(sequence, hash);
            if !token.iter().any(u8::is_ascii_digit) {
                shape = chain(shape, hash);
            } else if token.len() < 7 || !token.iter().all(u8::is_ascii_hexdigit) {
                let letters = token
                    .split(u8::is_ascii_digit)
                    .filter(|part| !part.is_empty());
                shape = letters.fold(shape, |shape, part| xxh3_64_with_seed(part, shape));
            }
        }
        sorted.sort_unstable();
        Self {
            signature: sorted.iter().fold(0, |bits, hash| bits | 1 << (hash % 64)),
            sorted,
            shape,
            sequence,
        }
    }

    /// Whether `other` is this line with other digits or another hash.
    pub fn is_bumped_to(&self, other: &Self) -> bool {
        self.shape == other.shape && self.sequence != other.sequence
    }

    fn may_share(&self, other: &Self, least: f32) -> bool {
        let absent = (self.signature & !other.signature).count_ones() as usize;
        (self.sorted.len() - absent) as f32 / self.sorted.len().max(1) as f32 >= least
    }

    /// The share of this line's tokens that `other` has too.
    pub fn share_in(&self, other: &Self) -> f32 {
        let (mut a, mut b, mut shared) = (0, 0, 0u16);
        while let (Some(ours), Some(theirs)) = (self.sorted.get(a), other.sorted.get(b)) {
            let order = ours.cmp(theirs);
            shared += u16::from(order == Ordering::Equal);
            a += usize::from(order.is_le());
            b += usize::from(order.is_ge());
        }
        f32::from(shared) / self.sorted.len().max(1) as f32
    }
}

/// For each old line, the new line that took its place. Each new line takes at most one place.
///
/// Lines of one shape and lines that share at least `least` are paired first, best first. The rest pair up in order.
pub fn successors(old: &[Bag], new: &[Bag], least: f32) -> Vec<Option<usize>> {
    let (mut candidates, reach) = (
        Vec::new(),
        (REACH * FULL_REACH_LINES).div_ceil(old.len().max(FULL_REACH_LINES)),
    );
    for (from, line) in old.iter().enumerate() {
        let (place, first) = (from * new.len() / old.len(), candidates.len());
        for (to, other) in new
            .iter()
            .enumerate()
            .take(place + reach + 1)
            .skip(place.saturating_sub(reach))
        {
            let has_same_shape = line.shape == other.shape;
            let share = if has_same_shape || line.may_share(other, least) {
                line.share_in(other)
            } else {
                0.0
            };
            if has_same_shape || share >= least {
                // The bits of a positive float sort as the float does.
                candidates.push((
                    !has_same_shape,
                    Reverse(share.to_bits()),
                    place.abs_diff(to) as u8,
                    from as u32,
                    to as u32,
                ));
            }
        }
        if candidates.len() > first + CANDIDATES {
            candidates[first..].select_nth_unstable(CANDIDATES);
            candidates.truncate(first + CANDIDATES);
        }
    }
    candidates.sort_unstable();
    let (mut successors, mut taken) = (vec![None; old.len()], vec![false; new.len()]);
    for (from, to) in candidates
        .into_iter()
        .map(|(.., from, to)| (from as usize, to as usize))
    {
        if successors[from].is_none() && !taken[to] {
            (successors[from], taken[to]) = (Some(to), true);
        }
    }
    let mut free = (0..new.len()).filter(|&to| !taken[to]);
    for successor in successors
        .iter_mut()
        .filter(|successor| successor.is_none())
    {
        *successor = free.next();
    }
    successors
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bag(line: &str) -> Bag {
        Bag::of(line.as_bytes())
    }

    #[test]
    fn quotes_and_brackets_do_not_make_lines_alike() {
        assert_eq!(bag(r#"name = "a""#).share_in(&bag("name = 'a'")), 1.0);
        assert!(bag(r#"one("a", b);"#).share_in(&bag(r#"two("c", d);"#)) < LIGHT_EDIT);
        assert_eq!(bag("});").share_in(&bag("})")), 2.0 / 3.0);
    }

    #[test]
    fn only_digits_and_hashes_make_a_bump() {
        assert!(bag("v = 1.4.9").is_bumped_to(&bag("v = 1.10.0")));
        assert!(bag("uses: a@0a1b2c3d4e # v4").is_bumped_to(&bag("uses: a@ffee00aa11 # v5.1")));
        assert!(bag("v = 1.0.1").is_bumped_to(&bag("v = 1.1.0")));
        assert!(!bag("v = stable").is_bumped_to(&bag("v = nightly")));
        assert!(!bag("v = [1]").is_bumped_to(&bag("v = (1)")));
    }

    #[test]
    fn the_most_alike_lines_pair_first() {
        let old = ["let a = one(x)", "let b = two(y)", "gone"].map(bag);
        let new = ["let b = two(y, z)", "other"].map(bag);
        assert_eq!(successors(&old, &new, LIGHT_EDIT), [Some(1), Some(0), None]);
        let (old, new) = (
            ["a1 = 'x'", "a2 = 'x'"].map(bag),
            ["a1 = \"x\"", "a2 = \"x\""].map(bag),
        );
        assert_eq!(
            successors(&old, &new, LIGHT_EDIT),
            [Some(0), Some(1)],
            "new quotes are no bump of a neighbour"
        );
    }
}
