//! Merges two versions of a text that share a base.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::diff::{Differ, Hunk, Text};

/// The result of [`merge`].
pub(super) struct Merged {
    pub text: Vec<u8>,
    pub has_conflict: bool,
}

/// Applies the changes of both sides to `base`. As in git, changes conflict if they overlap or
/// touch, and differ. A conflict keeps `ours`.
pub(super) fn merge(base: Arc<Vec<u8>>, ours: Arc<Vec<u8>>, theirs: Arc<Vec<u8>>) -> Merged {
    let mut differ = Differ::default();
    let base = differ.text(base, None);
    let mut ours = Side::of(&mut differ, &base, ours);
    let mut theirs = Side::of(&mut differ, &base, theirs);
    let mut merged = Merged {
        text: Vec::new(),
        has_conflict: false,
    };
    let mut done = 0;
    while let Some(start) = [&ours, &theirs].into_iter().filter_map(Side::next).min() {
        let mut place = start..start;
        while ours.absorb(&mut place) || theirs.absorb(&mut place) {}
        merged.text.extend(lines(&base, done..place.start));
        let our_lines = ours.take(&place);
        let their_lines = theirs.take(&place);
        if let (Some(ours), Some(theirs)) = (&our_lines, &their_lines) {
            merged.has_conflict |= ours != theirs;
        }
        merged
            .text
            .extend(our_lines.or(their_lines).unwrap_or_default());
        done = place.end;
    }
    merged.text.extend(lines(&base, done..base.len()));
    merged
}

/// One version, and how far its hunks have been merged.
struct Side {
    text: Text,
    hunks: Vec<Hunk>,
    /// The hunks of the place at hand.
    absorbed: Range<usize>,
}

impl Side {
    fn of(differ: &mut Differ, base: &Text, bytes: Arc<Vec<u8>>) -> Self {
        let text = differ.text(bytes, Some(base));
        Self {
            hunks: differ.exact(base, &text),
            text,
            absorbed: 0..0,
        }
    }

    /// Where in the base its next hunk starts.
    fn next(&self) -> Option<u32> {
        Some(self.hunks.get(self.absorbed.end)?.old.start)
    }

    /// Grows `place`, a range of the base's lines, by the next hunk if that touches it.
    fn absorb(&mut self, place: &mut Range<u32>) -> bool {
        let touches = self.next().is_some_and(|start| start <= place.end);
        if touches {
            place.end = place.end.max(self.hunks[self.absorbed.end].old.end);
            self.absorbed.end += 1;
        }
        touches
    }

    /// What it has in `place`, unless that is the same as in the base.
    fn take(&mut self, place: &Range<u32>) -> Option<Vec<u8>> {
        let hunks = &self.hunks[self.absorbed.clone()];
        self.absorbed.start = self.absorbed.end;
        let first = hunks.first()?;
        let last = hunks.last()?;
        let start = first.new.start - (first.old.start - place.start);
        let end = last.new.end + (place.end - last.old.end);
        Some(lines(&self.text, start..end).collect())
    }
}

fn lines(text: &Text, numbers: Range<u32>) -> impl Iterator<Item = u8> {
    numbers.flat_map(|number| text.line(number)).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a line.
    fn merged(base: &str, ours: &str, theirs: &str) -> (String, bool) {
        let text = |letters: &str| Arc::new(letters.bytes().flat_map(|c| [c, b'\n']).collect());
        let merged = merge(text(base), text(ours), text(theirs));
        let letters = String::from_utf8(merged.text).unwrap().replace('\n', "");
        (letters, merged.has_conflict)
    }

    #[test]
    fn changes_apart_are_both_taken() {
        assert_eq!(merged("abcde", "aXcde", "abcdeY"), ("aXcdeY".into(), false));
        assert_eq!(merged("abcde", "bcde", "abcZZe"), ("bcZZe".into(), false));
        assert_eq!(merged("abc", "aXc", "aXc"), ("aXc".into(), false));
        assert_eq!(merged("", "", "ab"), ("ab".into(), false));
    }

    #[test]
    fn a_conflict_keeps_ours_and_leaves_the_rest_merged() {
        assert_eq!(merged("abcde", "aXcde", "aYcdZ"), ("aXcdZ".into(), true));
        assert_eq!(merged("abcde", "aXcde", "abYde"), ("aXcde".into(), true));
        assert_eq!(merged("abcde", "aXcYe", "ae"), ("aXcYe".into(), true));
    }
}
