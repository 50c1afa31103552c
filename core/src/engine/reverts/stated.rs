//! Reverts that name their original, and whose patch bears that out.

use rustc_hash::FxHashMap;

use super::explicit::claims;
use super::inverse::{self, Extent};
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, NodeIndex};
use crate::engine::messages::Lookup;
use crate::repo::git::{Commit, Delta, Reader, Repository};

/// A commit that a message rightly says is reverted.
pub(super) struct StatedRevert {
    pub revert: NodeIndex,
    pub original: Commit,
    /// `None` when one of the two patches is unknown.
    pub extent: Option<Extent>,
}

/// Checks what messages claim against the patches.
pub(super) struct Verifier<'a> {
    pub repo: &'a Repository,
    pub history: &'a History,
    pub changes: &'a [CommitChange],
    pub lookup: &'a Lookup<'a>,
}

impl Verifier<'_> {
    /// What the commit at `node` reverts by its own account.
    pub fn stated_by(&self, node: NodeIndex) -> Vec<StatedRevert> {
        for group in claims(&self.history.nodes[node].commit.message) {
            let mut originals: Vec<_> = group
                .iter()
                .filter_map(|claim| self.lookup.resolve(node, claim))
                .collect();
            originals.sort_by_key(|commit| commit.id);
            originals.dedup_by_key(|commit| commit.id);
            let verified: Vec<_> = originals
                .into_iter()
                .filter_map(|original| self.verify(node, original))
                .collect();
            if !verified.is_empty() {
                return verified;
            }
        }
        Vec::new()
    }

    fn verify(&self, revert: NodeIndex, original: Commit) -> Option<StatedRevert> {
        let later = &self.changes[revert].net;
        let earlier = self
            .history
            .find(original.id)
            .map(|node| &self.changes[node].net);
        let Some(earlier) = earlier.filter(|earlier| earlier.gap().or(later.gap()).is_none())
        else {
            let is_borne_out = self.compare_files(revert, &original) != FileOverlap::None;
            return is_borne_out.then_some(StatedRevert {
                revert,
                original,
                extent: None,
            });
        };
        let size = inverse::size(earlier);
        let inverted = inverse::lines_inverted(earlier, later);
        // A squash may hold a revert of much among more work, or be a revert of a little.
        let lines_agree = inverted > 0 && 5 * inverted >= size.min(inverse::size(later));
        let is_borne_out = lines_agree
            || match self.compare_files(revert, &original) {
                FileOverlap::Restored => true,
                FileOverlap::Shared => size == 0,
                FileOverlap::None => false,
            };
        let extent = Some(if 10 * inverted >= 9 * size {
            Extent::Whole
        } else {
            Extent::Partial
        });
        is_borne_out.then_some(StatedRevert {
            revert,
            original,
            extent,
        })
    }

    /// Compares whole files, for changes whose lines are unknown or not counted.
    fn compare_files(&self, revert: NodeIndex, original: &Commit) -> FileOverlap {
        let revert = &self.history.nodes[revert].commit;
        let both = self
            .repo
            .read(|reader| deltas(reader, original).zip(deltas(reader, revert)));
        // What cannot be read cannot contradict the message.
        let Some((earlier, later)) = both else {
            return FileOverlap::Shared;
        };
        // Both may change only submodules or modes.
        if earlier.is_empty() && later.is_empty() {
            return FileOverlap::Shared;
        }
        let before: FxHashMap<_, _> = earlier
            .iter()
            .map(|delta| (&delta.path, delta.old))
            .collect();
        let overlaps = later.iter().map(|delta| match before.get(&delta.path) {
            Some(old) if *old == delta.new => FileOverlap::Restored,
            Some(_) => FileOverlap::Shared,
            None => FileOverlap::None,
        });
        overlaps.max().unwrap_or(FileOverlap::None)
    }
}

/// The most that two commits have in common in any one file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FileOverlap {
    None,
    Shared,
    /// The later one leaves the file as the earlier one found it.
    Restored,
}

fn deltas(reader: &mut Reader, commit: &Commit) -> Option<Vec<Delta>> {
    let parent_tree = match commit.parents.first() {
        Some(&parent) => Some(reader.commit(parent).ok()?.tree),
        None => None,
    };
    reader.deltas(parent_tree, commit.tree).ok()
}
