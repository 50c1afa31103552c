//! Finds the commits that the mainline's merges bring in, without walking all of history.

use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::visible_parents;
use crate::model::ObjectId;
use crate::repo::git::{Commit, Reader, Repository};

/// How far a parent's date may lie after its child's before a walk by date can miss it.
const SKEW_DAYS: u32 = 7;
/// Older commits that are opened even when dates say that the walk is over, in case a branch's clock was further off.
const EXTRA_COMMITS: usize = 500;

/// The commits off the mainline that `inside` descends from and `older` does not.
pub(super) fn not_yet_landed(
    repo: &Repository,
    reader: &mut Reader,
    inside: &[Commit],
    older: &[Commit],
) -> FxHashMap<ObjectId, Commit> {
    let heads: Vec<_> = inside
        .iter()
        .flat_map(|commit| visible_parents(repo, commit).iter().skip(1))
        .collect();
    if heads.is_empty() {
        return FxHashMap::default();
    }
    let mainline: FxHashSet<_> = inside.iter().chain(older).map(|commit| commit.id).collect();
    let mut paint = Paint {
        reader,
        mainline,
        seen: FxHashMap::default(),
        queue: BinaryHeap::new(),
        open: 0,
    };
    for &head in heads {
        paint.reach(head, false);
    }
    // Each older landing waits its turn by date, so that the walk ends before most are opened.
    paint
        .queue
        .extend(older.iter().map(|commit| (commit.date, true, commit.id)));
    let older: FxHashMap<_, _> = older.iter().map(|commit| (commit.id, commit)).collect();

    let (mut earliest_new, mut extra) = (None, 0..EXTRA_COMMITS);
    while let Some((date, is_old, id)) = paint.queue.pop() {
        if !is_old {
            paint.open -= 1;
            earliest_new = Some(earliest_new.map_or(date, |earliest| date.min(earliest)));
        } else if paint.open == 0
            && earliest_new.is_none_or(|earliest| date.plus_days(SKEW_DAYS) < earliest)
            && extra.next().is_none()
        {
            break;
        }
        let (commit, is_old) = match paint.seen.get(&id) {
            Some((commit, is_old)) => (commit, *is_old),
            None => (older[&id], true),
        };
        for parent in visible_parents(repo, commit).to_vec() {
            paint.reach(parent, is_old);
        }
    }
    paint
        .seen
        .into_iter()
        .filter(|(_, (_, is_old))| !is_old)
        .map(|(id, (commit, _))| (id, commit))
        .collect()
}

struct Paint<'a> {
    reader: &'a mut Reader,
    mainline: FxHashSet<ObjectId>,
    /// Each commit met, and whether it landed before the lookback.
    seen: FxHashMap<ObjectId, (Commit, bool)>,
    queue: BinaryHeap<(crate::model::Time, bool, ObjectId)>,
    /// Queued commits not known to be old.
    open: usize,
}

impl Paint<'_> {
    fn reach(&mut self, id: ObjectId, is_old: bool) {
        if self.mainline.contains(&id) {
            return;
        }
        let date = match self.seen.entry(id) {
            Entry::Occupied(known) if known.get().1 || !is_old => return,
            Entry::Occupied(mut known) => {
                known.get_mut().1 = true;
                known.get().0.date
            }
            // A child whose parent cannot be read becomes unmeasurable when it is diffed.
            Entry::Vacant(slot) => match self.reader.commit(id) {
                Ok(commit) => slot.insert((commit, is_old)).0.date,
                Err(_) => return,
            },
        };
        self.open += usize::from(!is_old);
        self.queue.push((date, is_old, id));
    }
}

/// Takes from `waiting` the commits that `landing` descends from. Parents come first, and `landing` last.
pub(super) fn parents_first(
    landing: Commit,
    waiting: &mut FxHashMap<ObjectId, Commit>,
) -> Vec<Commit> {
    let (mut ordered, mut stack) = (Vec::new(), vec![(landing, 0)]);
    while let Some((commit, visited)) = stack.pop() {
        let Some(&parent) = commit.parents.get(visited) else {
            ordered.push(commit);
            continue;
        };
        stack.push((commit, visited + 1));
        stack.extend(waiting.remove(&parent).map(|parent| (parent, 0)));
    }
    ordered
}

/// Whether `target` is one of `starts` or an ancestor of one.
pub(super) fn reaches(
    repo: &Repository,
    reader: &mut Reader,
    starts: &[Commit],
    target: &Commit,
) -> bool {
    let cutoff = target.date.minus_days(SKEW_DAYS);
    let mut seen: FxHashSet<_> = starts.iter().map(|commit| commit.id).collect();
    let recent = starts.iter().filter(|commit| commit.date >= cutoff);
    let mut waiting: Vec<_> = recent
        .flat_map(|commit| visible_parents(repo, commit))
        .copied()
        .collect();
    while !seen.contains(&target.id)
        && let Some(id) = waiting.pop()
    {
        if seen.insert(id)
            && let Ok(commit) = reader.commit(id)
            && commit.date >= cutoff
        {
            waiting.extend(visible_parents(repo, &commit));
        }
    }
    seen.contains(&target.id)
}
