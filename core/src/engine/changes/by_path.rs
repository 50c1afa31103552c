//! Runs work on pairs of files in parallel, grouped by path.
//!
//! A path's versions are deltas of one another and mostly the same lines. Taken together, newest
//! first as packs store them, each is inflated and split into lines once.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::recent::Recent;
use super::renames::Pair;
use super::schedule::largest_first;
use crate::engine::diff::{Differ, Text};
use crate::model::{ObjectId, Progress, limits};
use crate::repo::git::{Bytes, Reader, Repository, Unreadable};

/// A busy path is cut into chains of this length, so that it can use several cores.
const LONGEST_CHAIN: usize = 96;
const PAIRS_PER_TASK: usize = 32;
/// Chains whose lengths differ by less count as equally long, and so stay in packing order.
const LENGTH_STEP: usize = 16;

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
    let mut by_path: Vec<_> = by_path.into_iter().collect();
    by_path.sort_by_cached_key(|&(path, _)| packing_order(path));
    let chains = by_path
        .iter()
        .flat_map(|(_, positions)| positions.chunks(LONGEST_CHAIN));
    progress.expect(pairs.len());
    let longest = |chains: &Vec<&[usize]>| chains.iter().map(|chain| chain.len()).max();
    let results = largest_first(
        tasks(chains),
        |chains| longest(chains).unwrap_or(0) / LENGTH_STEP,
        |chains| {
            let mut results = Vec::new();
            repo.read(|reader| {
                for chain in chains {
                    let members: Vec<_> = chain.iter().map(|&position| pairs[position]).collect();
                    results.extend(chain.iter().copied().zip(work(reader, &members)));
                    progress.advance(chain.len());
                }
            });
            results
        },
    );
    let mut results: Vec<_> = results.into_iter().flatten().collect();
    results.sort_by_cached_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Git looks for a file's delta base among those whose paths end alike.
fn packing_order(path: &[u8]) -> Vec<u8> {
    path.iter().rev().copied().collect()
}

/// Joins short chains that follow each other, so that the thread which has their bases does all.
fn tasks<'a>(chains: impl Iterator<Item = &'a [usize]>) -> Vec<Vec<&'a [usize]>> {
    let mut tasks: Vec<Vec<_>> = Vec::new();
    let mut room = 0;
    for chain in chains {
        match tasks.last_mut() {
            Some(task) if chain.len() <= room => task.push(chain),
            _ => {
                tasks.push(vec![chain]);
                room = PAIRS_PER_TASK;
            }
        }
        room = room.saturating_sub(chain.len());
    }
    tasks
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
