//! Diffs between the versions of one file.

use std::ops::Range;
use std::sync::Arc;

use gix_imara_diff::Token;
use rustc_hash::FxHashMap;

use super::anchors::{Aligner, Scratch};
use super::equal;
use super::essence::Essence;
use super::hunk::placed_in;
use super::interner::Interner;
use super::islands::BLOCK_LINES;
use super::text::Text;
use crate::model::Hunk;

/// Without context lines, git first drops the common tail in blocks of this size, which can change
/// the alignment.
const TAIL_BLOCK: usize = 1024;

/// Numbers the distinct lines of some versions of a file, so that diffs compare integers.
#[derive(Default)]
pub struct Differ {
    interner: Interner,
    /// By token, once asked for.
    essences: Vec<Option<Essence>>,
    /// By token, once asked for: the token shared by the lines that differ only in white space.
    loose: Vec<Option<Token>>,
    /// By the hash of an essence.
    loose_tokens: FxHashMap<u64, Token>,
    scratch: Vec<u8>,
    aligning: Scratch,
}

impl Differ {
    /// Splits `bytes` into lines, which is quicker beside a version that is `like` it.
    pub fn text(&mut self, bytes: Arc<Vec<u8>>, like: Option<&Text>) -> Text {
        match like {
            Some(like) => Text::split_like(bytes, like, &mut self.interner),
            None => Text::split(bytes, &mut self.interner),
        }
    }

    pub fn token_count(&self) -> usize {
        self.interner.token_count()
    }

    pub fn essence(&mut self, text: &Text, number: u32) -> Essence {
        let token = text.tokens[number as usize].0 as usize;
        if token >= self.essences.len() {
            self.essences.resize(self.token_count(), None);
        }
        let known = &mut self.essences[token];
        *known.get_or_insert_with(|| Essence::of(text.trimmed(number), &mut self.scratch))
    }

    /// The hunks that `git diff -U0` prints.
    pub fn exact(&mut self, old: &Text, new: &Text) -> Vec<Hunk> {
        let span = before_common_tail(old, new);
        let old = old.sequence().part(&span.old);
        let new = new.sequence().part(&span.new);
        self.aligning
            .finder
            .hunks(old, new, self.interner.token_count())
    }

    /// The hunks that `git diff -U0 -w` prints.
    pub fn ignoring_space(&mut self, old: &Text, new: &Text) -> Vec<Hunk> {
        let span = before_common_tail(old, new);
        let before = self.loosen(old, span.old.clone());
        let after = self.loosen(new, span.new.clone());
        let old = old.sequence().part(&span.old).compared_by(&before);
        let new = new.sequence().part(&span.new).compared_by(&after);
        self.aligning
            .finder
            .hunks(old, new, self.interner.token_count())
    }

    /// Like [`Self::exact`], but aligned on the lines that are unique.
    pub fn anchored(&mut self, old: &Text, new: &Text) -> Vec<Hunk> {
        let aligner = Aligner {
            old: old.sequence(),
            new: new.sequence(),
            token_count: self.interner.token_count(),
            is_telling: |line| has_word(old.line(line)),
            scratch: &mut self.aligning,
        };
        aligner.hunks()
    }

    /// What is left of [`Self::anchored`]'s hunks once white space is ignored.
    pub fn forgiving_space(&mut self, old: &Text, new: &Text, exact: &[Hunk]) -> Vec<Hunk> {
        let mut hunks = Vec::with_capacity(exact.len());
        for near in exact.chunk_by(|before, after| after.old.start - before.old.end <= BLOCK_LINES)
        {
            if !self.respaces_a_line(old, new, near) {
                hunks.extend_from_slice(near);
                continue;
            }
            let (first, last) = (&near[0], &near[near.len() - 1]);
            let tail = BLOCK_LINES.min(old.len() - last.old.end);
            let span = Hunk {
                old: first.old.start..last.old.end + tail,
                new: first.new.start..last.new.end + tail,
            };
            hunks.extend(self.anchored_ignoring_space(old, new, &span));
        }
        hunks
    }

    /// Whether `hunks` remove a line, and add it again with other white space.
    fn respaces_a_line(&mut self, old: &Text, new: &Text, hunks: &[Hunk]) -> bool {
        if hunks.iter().all(|hunk| hunk.new.is_empty()) {
            return false;
        }
        // By essence: the removed line's token, or `None` if it was spaced in several ways.
        let mut removed: FxHashMap<u64, Option<Token>> = FxHashMap::default();
        removed.reserve(hunks.iter().map(|hunk| hunk.old.len()).sum());
        for number in hunks.iter().flat_map(|hunk| hunk.old.clone()) {
            let token = Some(old.tokens[number as usize]);
            let known = removed
                .entry(self.essence(old, number).hash)
                .or_insert(token);
            known.take_if(|known| Some(*known) != token);
        }
        let mut added = hunks.iter().flat_map(|hunk| hunk.new.clone());
        !removed.is_empty()
            && added.any(|number| {
                let known = removed.get(&self.essence(new, number).hash);
                known.is_some_and(|&known| known != Some(new.tokens[number as usize]))
            })
    }

    fn anchored_ignoring_space(&mut self, old: &Text, new: &Text, span: &Hunk) -> Vec<Hunk> {
        let before = self.loosen(old, span.old.clone());
        let after = self.loosen(new, span.new.clone());
        let aligner = Aligner {
            old: old.sequence().part(&span.old).compared_by(&before),
            new: new.sequence().part(&span.new).compared_by(&after),
            token_count: self.interner.token_count(),
            is_telling: |line| has_word(old.line(span.old.start + line)),
            scratch: &mut self.aligning,
        };
        placed_in(aligner.hunks(), span)
    }

    /// Tokens for these lines that are equal when the lines differ only in white space.
    pub fn loosen(&mut self, text: &Text, lines: Range<u32>) -> Vec<Token> {
        self.loose.resize(self.token_count(), None);
        lines.map(|number| self.loose_token(text, number)).collect()
    }

    /// The hashes of the essences of all lines loosened so far.
    pub fn loosened(&self) -> impl Iterator<Item = u64> {
        self.loose_tokens.keys().copied()
    }

    fn loose_token(&mut self, text: &Text, number: u32) -> Token {
        let token = text.tokens[number as usize];
        if let Some(known) = self.loose[token.0 as usize] {
            return known;
        }
        let hash = self.essence(text, number).hash;
        let loose = *self.loose_tokens.entry(hash).or_insert(token);
        self.loose[token.0 as usize] = Some(loose);
        loose
    }
}

fn has_word(line: &[u8]) -> bool {
    // From the end, as the start is mostly indentation.
    line.iter()
        .rev()
        .any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

/// The lines of each text that git looks at.
fn before_common_tail(old: &Text, new: &Text) -> Hunk {
    let dropped = equal::suffix_of_bytes(old.bytes(), new.bytes()) / TAIL_BLOCK * TAIL_BLOCK;
    Hunk {
        old: 0..old.lines_starting_up_to(old.bytes().len() - dropped) as u32,
        new: 0..new.lines_starting_up_to(new.bytes().len() - dropped) as u32,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::hunk::unchanged;
    use super::*;

    fn text(differ: &mut Differ, content: &str, like: Option<&Text>) -> Text {
        differ.text(content.as_bytes().to_vec().into(), like)
    }

    /// Takes the lines inside the hunks from `new`, and all others from `old`.
    fn patched(old: &Text, new: &Text, hunks: &[Hunk]) -> Vec<u8> {
        let mut lines = vec![&b""[..]; new.len() as usize];
        for (from, to, length) in unchanged(hunks, old.len()) {
            for step in 0..length {
                lines[(to + step) as usize] = old.line(from + step);
            }
        }
        for number in hunks.iter().flat_map(|hunk| hunk.new.clone()) {
            lines[number as usize] = new.line(number);
        }
        lines.concat()
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn hunks_turn_the_old_text_into_the_new(
            old in "[ab \n]{0,60}",
            new in "[ab \n]{0,60}",
            tail in 0..3usize,
        ) {
            let tail = "common line\n".repeat(tail * 100);
            let middle: String =
                (0..9).map(|line| format!("a line of the middle, {}\n", line % 7)).collect();
            let old = [&*old, &middle, &old, &tail].concat();
            let new = [&*new, &middle, &new, &tail].concat();
            let mut differ = Differ::default();
            let before = text(&mut differ, &old, None);
            let after = text(&mut differ, &new, Some(&before));
            prop_assert_eq!(&after.tokens, &text(&mut differ, &new, None).tokens);

            let hunks = differ.exact(&before, &after);
            prop_assert_eq!(patched(&before, &after, &hunks), new.as_bytes());
            let hunks = differ.anchored(&before, &after);
            prop_assert_eq!(patched(&before, &after, &hunks), new.as_bytes());
        }

        #[test]
        fn a_diff_does_not_depend_on_those_before_it(
            [earlier, old, new] in prop::array::uniform3("( {0,4}[a}]\n|\n){0,12}"),
        ) {
            let diff = |differ: &mut Differ, old: &str, new: &str| {
                let [old, new] = [old, new].map(|content| text(differ, content, None));
                let exact = differ.anchored(&old, &new);
                let forgiving = differ.forgiving_space(&old, &new, &exact);
                [exact, forgiving, differ.ignoring_space(&old, &new)]
            };
            let mut used = Differ::default();
            diff(&mut used, &earlier, &old);
            prop_assert_eq!(diff(&mut used, &old, &new), diff(&mut Differ::default(), &old, &new));
        }

        #[test]
        fn edits_all_over_a_long_file_are_found(
            distinct in prop_oneof![Just(3), Just(90), Just(usize::MAX)],
            edits in prop::collection::vec((0..1500usize, 0..120usize, 0..1500usize, 0..4usize), 0..30),
        ) {
            let old = numbered(1500, distinct);
            let mut new = old.clone();
            for (at, copied, from, removed) in edits {
                let at = at.min(new.len());
                let end = new.len().min(at + removed);
                new.splice(at..end, old[from..].iter().take(copied).cloned());
            }
            let mut differ = Differ::default();
            let before = text(&mut differ, &old.concat(), None);
            let after = text(&mut differ, &new.concat(), Some(&before));
            prop_assert_eq!(&after.tokens, &text(&mut differ, &new.concat(), None).tokens);

            let hunks = differ.anchored(&before, &after);
            for pair in hunks.windows(2) {
                prop_assert!(pair[0].old.end <= pair[1].old.start, "{pair:?}");
                prop_assert!(pair[0].new.end <= pair[1].new.start, "{pair:?}");
            }
            prop_assert_eq!(patched(&before, &after, &hunks), new.concat().into_bytes());
        }

        #[test]
        fn only_the_edited_lines_of_a_long_file_differ(
            edited in prop::collection::btree_set(0..1500u32, 0..60),
        ) {
            let old = numbered(1500, usize::MAX);
            let mut new = old.clone();
            for &line in &edited {
                new[line as usize] = format!("edited {line}\n");
            }
            let mut differ = Differ::default();
            let before = text(&mut differ, &old.concat(), None);
            let after = text(&mut differ, &new.concat(), Some(&before));
            let hunks = differ.anchored(&before, &after);
            prop_assert!(hunks.iter().all(|hunk| hunk.old == hunk.new));
            prop_assert!(hunks.iter().flat_map(|hunk| hunk.old.clone()).eq(edited));
        }
    }

    /// Lines that repeat after `distinct` of them.
    fn numbered(lines: usize, distinct: usize) -> Vec<String> {
        (0..lines)
            .map(|line| format!("this is line number {}\n", line % distinct))
            .collect()
    }
}
