//! Reads branches on all cores, for a walk by date that has only one.

use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::visible_parents;
use crate::model::{ObjectId, Time};
use crate::repo::git::{Commit, Repository, Unreadable};

/// Commits that a walk is likely to ask for.
pub(super) struct ReadAhead<'a> {
    repo: &'a Repository,
    commits: FxHashMap<ObjectId, Commit>,
}

impl<'a> ReadAhead<'a> {
    /// Follows `heads` back to the mainline, or to the first commit before `since`.
    pub fn of(
        repo: &'a Repository,
        heads: &[ObjectId],
        mainline: &FxHashSet<ObjectId>,
        since: Time,
    ) -> Self {
        let claimed = Mutex::new(mainline.clone());
        let claim = |id| claimed.lock().is_ok_and(|mut claimed| claimed.insert(id));
        let branches = heads.par_iter().flat_map_iter(|&head| {
            let mut commits = Vec::new();
            let mut waiting = vec![head];
            repo.read(|reader| {
                while let Some(id) = waiting.pop() {
                    if claim(id)
                        && let Ok(commit) = reader.commit(id)
                    {
                        if commit.date >= since {
                            waiting.extend(visible_parents(repo, &commit));
                        }
                        commits.push((id, commit));
                    }
                }
            });
            commits
        });
        Self {
            repo,
            commits: branches.collect(),
        }
    }

    /// Any commit, whether or not it was read ahead.
    pub fn take(&mut self, id: ObjectId) -> Result<Commit, Unreadable> {
        match self.commits.remove(&id) {
            Some(commit) => Ok(commit),
            None => self.repo.read(|reader| reader.commit(id)),
        }
    }
}
