//! Merged changes, to be found by the commits that they landed.

use git_rework_core::model::{ObjectId, Revert};
use rustc_hash::FxHashMap;

use crate::extract::Extraction;
use crate::facts::ChangeRequest;

/// What the service says of a merged change, and what git shows of it.
pub(crate) struct MergedChange {
    pub request: ChangeRequest,
    /// Whether its commits were amended or rebased. Only asked of pull refs, where that hides drafts.
    pub is_amended: Option<bool>,
    pub extraction: Extraction,
    /// The extraction's row, if it is in a store.
    pub extraction_row: Option<i64>,
}

/// A change is known by its position in `all`.
#[derive(Default)]
pub(crate) struct MergedChanges {
    /// Oldest first.
    pub all: Vec<MergedChange>,
    by_commit: FxHashMap<ObjectId, usize>,
}

impl MergedChanges {
    pub fn new(all: Vec<MergedChange>) -> Self {
        let mut by_commit = FxHashMap::default();
        for (position, change) in all.iter().enumerate() {
            for &commit in &change.extraction.landed {
                // A commit that two changes brought in belongs to the first.
                by_commit.entry(commit).or_insert(position);
            }
        }
        Self { all, by_commit }
    }

    /// The change that brought a commit in.
    pub fn position_of(&self, commit: ObjectId) -> Option<usize> {
        self.by_commit.get(&commit).copied()
    }

    pub fn that_landed(&self, commit: ObjectId) -> Option<&MergedChange> {
        Some(&self.all[self.position_of(commit)?])
    }

    /// The changes that a revert undoes, other than its own.
    pub fn undone_by(&self, revert: &Revert) -> Vec<usize> {
        let own = self.position_of(revert.commit);
        let undone = revert
            .undone
            .iter()
            .filter_map(|&commit| self.position_of(commit));
        let mut undone: Vec<_> = undone.filter(|&change| Some(change) != own).collect();
        undone.sort_unstable();
        undone.dedup();
        undone
    }
}
