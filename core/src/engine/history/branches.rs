//! Finds the commits that the mainline's merges bring in.
//!
//! The walk goes by date, so that it can stop near the start of the lookback. The exact
//! [`Ancestry`](super::Ancestry) would have to read all of history.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{SKEW_DAYS, parents_first, visible_parents};
use super::mainline::Mainline;
use super::read_ahead::ReadAhead;
use crate::model::{ObjectId, Time};
use crate::repo::cache::{Cache, Key};
use crate::repo::git::{Commit, Reader, Repository, Unreadable};

/// Older commits that are opened even when dates say that the walk is over, in case a branch's
/// clock was further off.
const EXTRA_COMMITS: usize = 500;

/// Commits off the mainline that have not been given to a landing yet.
#[derive(Default)]
pub(super) struct BranchCommits {
    waiting: FxHashMap<ObjectId, Commit>,
    /// The merges whose commits came from the cache.
    recalled: FxHashSet<ObjectId>,
    /// A commit of a branch that cannot be read.
    pub gap: Option<Unreadable>,
}

impl BranchCommits {
    /// Those that the mainline's commits inside the lookback descend from, and older ones do not.
    pub fn find(repo: &Repository, mainline: &Mainline, cache: &Cache) -> Self {
        let mut found = Self::default();
        // A branch that forked years ago takes the walk back that far, so it is done only once.
        let known = repo.read(|reader| {
            let landings = mainline.inside.iter();
            landings
                .take_while(|landing| found.recall(reader, landing, cache))
                .count()
        });
        let Some(first_unknown) = mainline.timings.get(known) else {
            return found;
        };
        let (known, unknown) = mainline.inside.split_at(known);
        let older: Vec<_> = known.iter().chain(&mainline.older).collect();
        found.walk(repo, unknown, &older, first_unknown.landed_at);
        found
    }

    /// Adds what the cache says that `landing` brings in. False if that is not known.
    fn recall(&mut self, reader: &mut Reader, landing: &Commit, cache: &Cache) -> bool {
        if landing.parents.len() < 2 {
            return true;
        }
        let Some(ids) = cache.get::<Vec<ObjectId>>(key(landing)) else {
            return false;
        };
        for id in ids {
            let Ok(commit) = reader.commit(id) else {
                return false;
            };
            self.waiting.insert(id, commit);
        }
        self.recalled.insert(landing.id);
        true
    }

    fn walk(&mut self, repo: &Repository, new: &[Commit], old: &[&Commit], since: Time) {
        let heads: Vec<_> = new
            .iter()
            .flat_map(|commit| visible_parents(repo, commit).iter().skip(1))
            .copied()
            .collect();
        if heads.is_empty() {
            return;
        }
        let mainline = new.iter().chain(old.iter().copied());
        let mainline = mainline.map(|commit| commit.id).collect();
        let mut walk = BranchWalk {
            repo,
            commits: ReadAhead::of(repo, new, old, &mainline, since),
            mainline,
            met: FxHashMap::default(),
            queue: BinaryHeap::new(),
            open: 0,
            unreadable: BTreeMap::new(),
        };
        for head in heads {
            walk.reach(head, false);
        }
        walk.run(old);
        let new = walk.met.into_iter().filter(|(_, met)| !met.is_old);
        self.waiting.extend(new.map(|(id, met)| (id, met.commit)));
        self.gap = walk.unreadable.into_values().flatten().next();
    }

    /// Takes the commits that `landing` descends from. Parents come first, and `landing` last.
    pub fn take_with(&mut self, landing: Commit, cache: &Cache) -> Vec<Commit> {
        let commits = parents_first(
            landing,
            |commit, position| commit.parents.get(position).copied(),
            |parent| self.waiting.remove(&parent),
        );
        if let [brought @ .., landing] = &commits[..]
            && landing.parents.len() > 1
            && self.gap.is_none()
            && !self.recalled.contains(&landing.id)
        {
            let ids: Vec<_> = brought.iter().map(|commit| commit.id).collect();
            cache.put(key(landing), &ids);
        }
        commits
    }
}

fn key(merge: &Commit) -> Key {
    Key::of(&("brings in", merge.id, merge.parents.first()))
}

struct BranchWalk<'a> {
    repo: &'a Repository,
    commits: ReadAhead<'a>,
    mainline: FxHashSet<ObjectId>,
    met: FxHashMap<ObjectId, Met>,
    queue: BinaryHeap<Queued>,
    /// Queued commits not known to be old.
    open: usize,
    /// Why a commit cannot be read, or `None` if it is old and so does not matter.
    unreadable: BTreeMap<ObjectId, Option<Unreadable>>,
}

struct Met {
    commit: Commit,
    /// Whether it landed before the lookback.
    is_old: bool,
}

/// Ordered so that the newest is opened first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Queued {
    date: Time,
    is_old: bool,
    id: ObjectId,
}

impl BranchWalk<'_> {
    fn run(&mut self, older: &[&Commit]) {
        // Each older landing waits its turn by date, so that the walk ends before most are opened.
        self.queue.extend(older.iter().map(|commit| Queued {
            date: commit.date,
            is_old: true,
            id: commit.id,
        }));
        let older: FxHashMap<_, _> = older.iter().map(|&commit| (commit.id, commit)).collect();
        let mut earliest_new: Option<Time> = None;
        let mut extra = 0;
        while let Some(Queued { date, is_old, id }) = self.queue.pop() {
            if !is_old {
                self.open -= 1;
                earliest_new = Some(earliest_new.map_or(date, |earliest| date.min(earliest)));
            } else if self.open == 0
                && earliest_new.is_none_or(|earliest| date.plus_days(SKEW_DAYS) < earliest)
            {
                extra += 1;
                if extra > EXTRA_COMMITS {
                    break;
                }
            }
            let met = self.met.get(&id);
            let commit = met.map_or_else(|| older[&id], |met| &met.commit);
            let is_old = met.is_none_or(|met| met.is_old);
            for parent in visible_parents(self.repo, commit).to_vec() {
                self.reach(parent, is_old);
            }
        }
    }

    fn reach(&mut self, id: ObjectId, is_old: bool) {
        if self.mainline.contains(&id) {
            return;
        }
        let met = match self.met.entry(id) {
            Entry::Occupied(known) if known.get().is_old || !is_old => return,
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => match self.commits.take(id) {
                Ok(commit) => slot.insert(Met { commit, is_old }),
                Err(why) => {
                    let known = self.unreadable.entry(id).or_insert(Some(why));
                    *known = known.filter(|_| !is_old);
                    return;
                }
            },
        };
        met.is_old = is_old;
        let date = met.commit.date;
        self.open += usize::from(!is_old);
        self.queue.push(Queued { date, is_old, id });
    }
}
