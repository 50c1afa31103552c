//! Names that were changed consistently, which is no rewriting.

use rustc_hash::FxHashMap;

use git_rework_core::engine::diff::likeness::is_word;

/// A name that changed on one line only may as well be another value.
const LEAST_LINES: usize = 2;

#[derive(Default)]
pub(super) struct Renames<'a>(FxHashMap<&'a [u8], &'a [u8]>);

impl<'a> Renames<'a> {
    /// Learns from pairs of an old line's tokens and those of the line in its place.
    pub fn learn<'l>(pairs: impl Iterator<Item = (&'l [&'a [u8]], &'l [&'a [u8]])>) -> Self
    where
        'a: 'l,
    {
        let mut votes: FxHashMap<&[u8], FxHashMap<&[u8], usize>> = FxHashMap::default();
        for (old, new) in pairs.filter(|(old, new)| have_one_shape(old, new)) {
            let mut names: Vec<_> = old
                .iter()
                .zip(new)
                .filter(|(old, new)| is_name(old) && is_name(new))
                .collect();
            names.sort_unstable();
            names.dedup();
            names
                .into_iter()
                .for_each(|(old, new)| *votes.entry(old).or_default().entry(new).or_default() += 1);
        }
        // Lines may have been paired wrongly, so a few votes against are allowed.
        let winner = |(old, votes): (&'a [u8], FxHashMap<&'a [u8], usize>)| {
            let all: usize = votes.values().sum();
            let (new, _) = votes
                .into_iter()
                .find(|&(_, lines)| lines >= LEAST_LINES && 4 * lines >= 3 * all)?;
            Some((old, new))
        };
        let winners: Vec<_> = votes.into_iter().filter_map(winner).collect();
        let mut claims: FxHashMap<&[u8], usize> = FxHashMap::default();
        winners
            .iter()
            .for_each(|(_, new)| *claims.entry(new).or_default() += 1);
        // Two names that became one were not renamed.
        Self(
            winners
                .into_iter()
                .filter(|(old, new)| old != new && claims[new] == 1)
                .collect(),
        )
    }

    pub fn apply(&self, tokens: &mut [&'a [u8]]) {
        tokens
            .iter_mut()
            .for_each(|token| *token = self.0.get(token).copied().unwrap_or(token));
    }
}

/// Whether two lines differ in nothing but words.
pub(super) fn have_one_shape(old: &[&[u8]], new: &[&[u8]]) -> bool {
    old.len() == new.len()
        && old
            .iter()
            .zip(new)
            .all(|(old, new)| old == new || (is_word(old) && is_word(new)))
}

fn is_name(token: &[u8]) -> bool {
    is_word(token) && !token[0].is_ascii_digit()
}
