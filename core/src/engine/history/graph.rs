//! The steps that all walks over commits share.

use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::model::{ObjectId, Time};
use crate::repo::git::{Commit, Reader, Repository};

/// How far a parent's date may lie after its child's before a walk by date can miss it.
pub(super) const SKEW_DAYS: u32 = 7;

/// A commit's parents, unless a shallow clone cut them off.
pub(super) fn visible_parents<'a>(repo: &Repository, commit: &'a Commit) -> &'a [ObjectId] {
    if repo.is_cut_at(commit.id) {
        &[]
    } else {
        &commit.parents
    }
}

/// Orders `head` and those of its ancestors that `take` gives out, which it must do only once for
/// each. Parents come first, a first parent before the others, and `head` last.
pub(super) fn parents_first<T, K>(
    head: T,
    parent_at: impl Fn(&T, usize) -> Option<K>,
    mut take: impl FnMut(K) -> Option<T>,
) -> Vec<T> {
    let mut ordered = Vec::new();
    let mut stack = vec![(head, 0)];
    while let Some((commit, visited)) = stack.pop() {
        let Some(parent) = parent_at(&commit, visited) else {
            ordered.push(commit);
            continue;
        };
        stack.push((commit, visited + 1));
        stack.extend(take(parent).map(|parent| (parent, 0)));
    }
    ordered
}

/// The ancestors of some commits, read newest first and only as far back as each question needs.
pub(super) struct RecentAncestors<'a> {
    repo: &'a Repository,
    skew_days: u32,
    seen: FxHashSet<ObjectId>,
    /// Parents that have not been read, by the date of their child.
    waiting: BinaryHeap<(Time, ObjectId)>,
}

impl<'a> RecentAncestors<'a> {
    pub fn of(repo: &'a Repository, starts: &[Commit], skew_days: u32) -> Self {
        let mut ancestors = Self {
            repo,
            skew_days,
            seen: starts.iter().map(|commit| commit.id).collect(),
            waiting: BinaryHeap::new(),
        };
        for commit in starts {
            ancestors.add_parents(commit);
        }
        ancestors
    }

    /// Whether `wanted` is one of the starts or an ancestor of one.
    pub fn contain(&mut self, reader: &mut Reader, wanted: &Commit) -> bool {
        let cutoff = wanted.date.minus_days(self.skew_days);
        while !self.seen.contains(&wanted.id) {
            let Some(&(_, id)) = self.waiting.peek().filter(|(date, _)| *date >= cutoff) else {
                return false;
            };
            self.waiting.pop();
            if self.seen.insert(id)
                && let Ok(commit) = reader.commit(id)
            {
                self.add_parents(&commit);
            }
        }
        true
    }

    fn add_parents(&mut self, commit: &Commit) {
        let parents = visible_parents(self.repo, commit).iter();
        self.waiting
            .extend(parents.map(|&parent| (commit.date, parent)));
    }
}
