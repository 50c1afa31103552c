//! A repository's commits, for questions from many threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use git_rework_core::engine::history::{Ancestry, Divergence};
use git_rework_core::model::ObjectId;
use git_rework_core::repo::git::{Commit, Repository};

pub(crate) struct CommitGraph<'a> {
    pub repo: &'a Repository,
    /// The tip of the mainline.
    pub tip: &'a Commit,
    ancestry: Mutex<Ancestry<'a>>,
}

impl<'a> CommitGraph<'a> {
    /// Reads the whole history of `tip`.
    pub fn new(repo: &'a Repository, tip: &'a Commit) -> Self {
        Self {
            repo,
            tip,
            ancestry: Mutex::new(Ancestry::of(repo, tip.id)),
        }
    }

    /// `None` if it cannot be had.
    pub fn commit(&self, id: ObjectId) -> Option<Commit> {
        self.repo.read(|reader| reader.commit(id)).ok()
    }

    pub fn commits(&self, ids: &[ObjectId]) -> Vec<Commit> {
        ids.iter().filter_map(|&id| self.commit(id)).collect()
    }

    /// A commit, its first parent, and so on.
    pub fn first_parents(&self, start: ObjectId) -> impl Iterator<Item = Commit> {
        std::iter::successors(self.commit(start), |commit| {
            self.commit(*commit.parents.first()?)
        })
    }

    /// What `head` has and no target has. `None` if `head` cannot be had.
    pub fn divergence(&self, head: ObjectId, targets: &[ObjectId]) -> Option<Divergence> {
        self.ancestry().divergence(head, targets)
    }

    /// Whether the tip is this commit, or descends from it.
    pub fn has_landed(&self, commit: ObjectId) -> bool {
        self.ancestry().contains(self.tip.id, commit)
    }

    fn ancestry(&self) -> MutexGuard<'_, Ancestry<'a>> {
        self.ancestry.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
