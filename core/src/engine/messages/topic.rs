//! What a message is about, as the words that set it apart from other messages.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

const LEAST_LETTERS: usize = 3;

/// The words of a text, in order. Apostrophes and all other signs part words.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// The hashes of a text's telling words, in lower case.
pub struct Topic(FxHashSet<u64>);

impl Topic {
    pub fn of(text: &str) -> Self {
        let text = text.to_lowercase();
        Self(
            words(&text)
                .filter(|word| is_telling(word))
                .map(|word| xxh3_64(singular(word).as_bytes()))
                .collect(),
        )
    }

    /// The share of these words that `other` has too. Without words it is 0.
    pub fn share_in(&self, other: &Self) -> f64 {
        let shared = self.0.iter().filter(|word| other.0.contains(*word)).count();
        shared as f64 / self.0.len().max(1) as f64
    }
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}

/// Whether a word says more than any commit message might.
fn is_telling(word: &str) -> bool {
    #[rustfmt::skip]
    let is_common = matches!(
        word,
        "the" | "and" | "for" | "with" | "when" | "that" | "this" | "from" | "not" | "are" | "was"
            | "has" | "have" | "but" | "its" | "can" | "should" | "into" | "only" | "also" | "than"
            | "all" | "any" | "now" | "new" | "use" | "using" | "add" | "added" | "adds" | "fix"
            | "fixes" | "fixed" | "remove" | "removed" | "update" | "make" | "does" | "don"
            | "instead" | "after" | "before" | "some" | "more" | "out" | "via" | "per" | "case"
            | "change" | "changes" | "commit" | "issue" | "test" | "tests" | "support" | "feat"
            | "chore" | "refactor" | "docs"
    );
    word.len() >= LEAST_LETTERS && !is_common && !word.bytes().all(|byte| byte.is_ascii_digit())
}
