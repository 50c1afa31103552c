//! Runs work on pairs of files in parallel, grouped by path.
//!
//! A path's versions are deltas of one another and mostly the same lines. Taken together, newest
//! first as packs store them, each is inflated and split into lines once.

use std::cmp::Reverse;
use std::rc::Rc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::recent::Recent;
use super::renames::Pair;
use crate::engine::diff::{Differ, Text};
use crate::model::{ObjectId, Progress, limits};
use crate::repo::git::{Bytes, Reader, Repository, Unreadable};

/// A busy path is cut into chains of this length, so that it can use several cores.
const LONGEST_CHAIN: usize = 96;

/// Gives `work` the items of one path at a time, and returns its results in the order of `pairs`.
pub fn visit<I: Copy + Sync, T: Send>(
    repo: &Repository,
    pairs: &[I],
    pair: impl Fn(&I) -> &Pair,
    progress: &Progress,
    work: impl Fn(&mut Reader, &[I]) -> Vec<T> + Sync,
) -> Vec<T> {
    let mut by_path: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (position, item) in pairs.iter().enumerate().rev() {
        by_path.entry(pair(item).path()).or_default().push(position);
    }
    let mut chains: Vec<_> = by_path
        .values()
        .flat_map(|positions| positions.chunks(LONGEST_CHAIN))
        .collect();
    // Long chains go first, so that no core is left alone with one at the end.
    chains.sort_unstable_by_key(|chain| (Reverse(chain.len()), chain[0]));
    progress.expect(pairs.len());
    let mut results: Vec<_> = chains
        .into_iter()
        .par_bridge()
        .flat_map_iter(|chain| {
            let members: Vec<_> = chain.iter().map(|&position| pairs[position]).collect();
            let results = repo.read(|reader| work(reader, &members));
            progress.advance(chain.len());
            chain.iter().copied().zip(results)
        })
        .collect();
    results.sort_by_cached_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The last few versions of a file, split into lines.
#[derive(Default)]
pub struct Versions {
    pub differ: Differ,
    recent: Recent<ObjectId, Rc<Text>>,
}

impl Versions {
    pub fn known(&mut self, blob: ObjectId) -> Option<Rc<Text>> {
        self.recent.get(&blob).cloned()
    }

    /// Splits a version into lines, unless it has too many.
    pub fn add(&mut self, blob: ObjectId, bytes: Bytes) -> Result<Rc<Text>, Unreadable> {
        if has_too_many_lines(&bytes) {
            return Err(Unreadable::TooLarge(blob));
        }
        let like = self.recent.latest().map(|text| &**text);
        let text = Rc::new(self.differ.text(bytes, like));
        self.recent.put(blob, text.clone(), text.bytes().len());
        Ok(text)
    }
}

pub(super) fn has_too_many_lines(bytes: &[u8]) -> bool {
    bytes.len() > limits::FILE_LINES
        && memchr::memchr_iter(b'\n', bytes).count() > limits::FILE_LINES
}
