//! Reads branches on all cores, for a walk by date that has only one.

use std::sync::Mutex;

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
    /// The branches of the `new` landings, which begin at `since`, and then what the `old` ones
    /// descend from, back to where the earliest of those branches forked.
    pub fn of(
        repo: &'a Repository,
        new: &[Commit],
        old: &[&Commit],
        mainline: &FxHashSet<ObjectId>,
        since: Time,
    ) -> Self {
        let mut search = Search {
            repo,
            since,
            claimed: Mutex::new(mainline.clone()),
            found: Mutex::default(),
        };
        let branches = search.run(new);
        let dates = branches.iter().map(|commit| commit.date);
        search.since = dates.fold(since, Time::min);
        let older = old.iter().filter(|commit| commit.date >= search.since);
        let older = search.run(older.copied());
        let commits = branches.into_iter().chain(older);
        Self {
            repo,
            commits: commits.map(|commit| (commit.id, commit)).collect(),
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

/// Follows parents back to a claimed commit, or to the first before `since`.
struct Search<'a> {
    repo: &'a Repository,
    since: Time,
    claimed: Mutex<FxHashSet<ObjectId>>,
    found: Mutex<Vec<Commit>>,
}

impl Search<'_> {
    fn run<'c>(&self, children: impl IntoIterator<Item = &'c Commit> + Send) -> Vec<Commit> {
        rayon::scope(|scope| {
            for child in children {
                self.start(scope, visible_parents(self.repo, child));
            }
        });
        let taken = self
            .found
            .lock()
            .map(|mut found| std::mem::take(&mut *found));
        taken.unwrap_or_default()
    }

    fn start<'s>(&'s self, scope: &rayon::Scope<'s>, heads: &[ObjectId]) {
        for &head in heads.iter().filter(|&&head| self.claim(head)) {
            scope.spawn(move |scope| self.follow(scope, head));
        }
    }

    /// Reads a line of first parents, and leaves the others to any core.
    fn follow<'s>(&'s self, scope: &rayon::Scope<'s>, head: ObjectId) {
        let mut line = Vec::new();
        let mut next = Some(head);
        self.repo.read(|reader| {
            while let Some(Ok(commit)) = next.take().map(|id| reader.commit(id)) {
                if commit.date >= self.since
                    && let [first, others @ ..] = visible_parents(self.repo, &commit)
                {
                    next = self.claim(*first).then_some(*first);
                    self.start(scope, others);
                }
                line.push(commit);
            }
        });
        if let Ok(mut found) = self.found.lock() {
            found.append(&mut line);
        }
    }

    fn claim(&self, id: ObjectId) -> bool {
        let claimed = self.claimed.lock();
        claimed.is_ok_and(|mut claimed| claimed.insert(id))
    }
}
