//! Which commit was a change's head when: from pushes where the service knows them, and else from
//! other traces.

use git_rework_core::model::{ObjectId, Time};

use super::branch::Branches;
use crate::facts::{ChangeRequest, Push, PushLog};

/// A commit that was a change's head.
#[derive(Clone, Copy)]
pub(super) struct KnownHead {
    pub id: ObjectId,
    /// When it was pushed, or else first seen.
    pub at: Time,
}

pub(super) struct KnownHeads {
    /// The first reviewable revision, unless it is lost.
    pub first: Option<ObjectId>,
    pub is_estimated: bool,
    /// From that revision to the last.
    pub heads: Vec<KnownHead>,
}

/// A trace of what the head was at one time.
struct Sighting {
    at: Time,
    /// Whether a review names it. Else a push or the merge does.
    is_review: bool,
    head: Option<ObjectId>,
}

/// A change's pushes, parted at the moment when it became reviewable.
struct PushHistory<'a> {
    change: &'a ChangeRequest,
    ready_at: Time,
    earlier: &'a [Push],
    later: &'a [Push],
}

pub(super) fn reconstruct(change: &ChangeRequest, branches: &mut Branches<'_>) -> KnownHeads {
    let pushes = PushHistory::of(change);
    let sightings = pushes.sightings();
    let is_certain = pushes.names_first_revision();
    let first = match sightings.first() {
        Some(next) if !is_certain => next.head.and_then(|next| pushes.estimate(next, branches)),
        _ => pushes.last_before_ready(),
    };
    let heads = Vec::from_iter(first.map(|id| KnownHead {
        id,
        at: pushes.ready_at,
    }));
    let mut known = KnownHeads {
        first,
        is_estimated: first.is_some() && !is_certain,
        heads,
    };
    for Sighting {
        at,
        is_review,
        head,
    } in sightings
    {
        let Some(id) = head else { continue };
        if !is_review {
            known.add_pushed(KnownHead { id, at });
        } else if !pushes.is_from_before_ready(id) {
            known.add_reviewed(KnownHead { id, at }, branches);
        }
    }
    known
}

impl KnownHeads {
    fn add_pushed(&mut self, head: KnownHead) {
        if self.heads.last().is_none_or(|last| last.id != head.id) {
            self.heads.push(head);
        }
    }

    /// A review may be submitted after the branch has moved on, so its commit goes before the first
    /// head that holds it.
    fn add_reviewed(&mut self, head: KnownHead, branches: &mut Branches<'_>) {
        if self.heads.iter().any(|known| known.id == head.id) {
            return;
        }
        match self
            .heads
            .iter()
            .position(|known| branches.ids_of(known.id).contains(&head.id))
        {
            Some(0) if self.first.is_some() => {}
            Some(place) => self.heads.insert(
                place,
                KnownHead {
                    id: head.id,
                    ..self.heads[place]
                },
            ),
            None => self.heads.push(head),
        }
    }
}

impl<'a> PushHistory<'a> {
    fn of(change: &'a ChangeRequest) -> Self {
        let ready_at = change.ready_at();
        // A push in the very second of the opening is already a second revision.
        let most = if change.opened_as_draft() {
            usize::MAX
        } else {
            1
        };
        let before = change
            .pushes
            .iter()
            .take(most)
            .take_while(|push| push.at <= ready_at)
            .count();
        let (earlier, later) = change.pushes.split_at(before);
        Self {
            change,
            ready_at,
            earlier,
            later,
        }
    }

    fn last_before_ready(&self) -> Option<ObjectId> {
        self.earlier.last()?.head
    }

    fn is_from_before_ready(&self, head: ObjectId) -> bool {
        self.earlier
            .iter()
            .any(|push| [push.before, push.head].contains(&Some(head)))
    }

    /// Whether no push can be missing between the last known one and the change becoming ready.
    fn names_first_revision(&self) -> bool {
        self.earlier
            .last()
            .is_some_and(|push| match self.change.push_log {
                _ if push.at == self.ready_at => true,
                PushLog::Complete => true,
                PushLog::Erased => !self.later.iter().any(|push| push.is_forced),
                PushLog::ForcedOnly => push.head == self.change.head && self.later.is_empty(),
            })
    }

    /// All traces from after the change became reviewable, oldest first.
    fn sightings(&self) -> Vec<Sighting> {
        let change = self.change;
        let reviews = change
            .reviews
            .iter()
            .map(|review| (review.at, review.commit));
        let threads = change
            .threads
            .iter()
            .map(|thread| (thread.at, thread.commit));
        let mut sightings = Vec::new();
        for (at, head) in reviews.chain(threads) {
            let is_pushed = self
                .later
                .iter()
                .any(|push| push.head == head && push.at <= at);
            if at >= self.ready_at && head.is_some() && !is_pushed {
                sightings.push(Sighting {
                    at,
                    is_review: true,
                    head,
                });
            }
        }
        for &Push {
            at,
            head,
            is_forced,
            before,
        } in self.later
        {
            if is_forced {
                sightings.push(Sighting {
                    at,
                    is_review: false,
                    head: before,
                });
            }
            sightings.push(Sighting {
                at,
                is_review: false,
                head,
            });
        }
        // Within one second, a review comes before a push.
        sightings.sort_by_key(|sighting| (sighting.at, !sighting.is_review));
        sightings.push(Sighting {
            at: change.merge_time(),
            is_review: false,
            head: change.head,
        });
        sightings
    }

    /// Steps back from the first head that was seen once the change was ready, over later commits.
    fn estimate(&self, seen: ObjectId, branches: &mut Branches<'_>) -> Option<ObjectId> {
        let graph = branches.graph;
        let Some(branch) = branches.of(seen) else {
            return Some(seen);
        };
        let may_have_been_replaced = self.change.push_log == PushLog::Erased;
        let mut current = seen;
        while Some(current) != self.last_before_ready()
            && let Some(commit) = graph.commit(current)
            && commit.date > self.ready_at
        {
            // Written before and committed after, it stands in the place of a commit that is gone.
            let is_amended = may_have_been_replaced && commit.author_date <= self.ready_at;
            match commit.parents.first() {
                Some(parent) if branch.commits.contains(parent) && !is_amended => current = *parent,
                _ if may_have_been_replaced => return self.last_before_ready(),
                // Nothing was replaced, so the committer's clock was ahead.
                _ => break,
            }
        }
        Some(current)
    }
}
