//! Which commit was a change's head when: from pushes where the service knows them, and else from traces.

use super::branch::Branches;
use crate::facts::{ChangeRequest, PushLog};
use git_rework_core::model::{ObjectId, Result, Time};

pub(super) struct Known {
    /// The first reviewable revision, unless it is lost.
    pub first: Option<ObjectId>,
    pub is_estimated: bool,
    /// From that revision to the last, each with the time at which it was pushed or first seen.
    pub heads: Vec<(ObjectId, Time)>,
}

/// How a commit is known to have been the head. Within one second they happen in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trace {
    Reviewed,
    Replaced,
    Pushed,
    Merged,
}

struct Sighting {
    at: Time,
    trace: Trace,
    head: Option<ObjectId>,
}

pub(super) fn reconstruct(change: &ChangeRequest, branches: &mut Branches<'_>) -> Result<Known> {
    let ready_at = change.ready_at();
    // A push in the very second of the opening is already a second revision.
    let most = if change.opened_as_draft() {
        usize::MAX
    } else {
        1
    };
    let before_ready = change
        .pushes
        .iter()
        .take(most)
        .take_while(|push| push.at <= ready_at)
        .count();
    let (earlier, later) = change.pushes.split_at(before_ready);
    let last_pushed = earlier.last().and_then(|push| push.head);
    let is_certain = earlier.last().is_some_and(|push| match change.push_log {
        _ if push.at == ready_at => true,
        PushLog::Complete => true,
        PushLog::Erased => !later.iter().any(|push| push.is_forced),
        PushLog::ForcedOnly => last_pushed == change.head && later.is_empty(),
    });

    let sightings = sightings(change, before_ready, ready_at);
    let first = match sightings.first().filter(|_| !is_certain) {
        Some(next) => estimate(change, next, last_pushed, branches)?,
        None => last_pushed,
    };
    let mut heads = Vec::from_iter(first.map(|first| (first, ready_at)));
    for Sighting { at, trace, head } in sightings {
        let Some(head) = head else { continue };
        if trace != Trace::Reviewed {
            heads.extend((heads.last().map(|&(last, _)| last) != Some(head)).then_some((head, at)));
        } else if !heads.iter().any(|&(known, _)| known == head) {
            // A review may be submitted after the branch has moved on.
            let mut place = 0;
            while let Some(&(known, _)) = heads.get(place)
                && !branches
                    .of(known)?
                    .is_some_and(|branch| branch.commits.contains(&head))
            {
                place += 1;
            }
            let is_from_the_draft = earlier
                .iter()
                .any(|push| [push.before, push.head].contains(&Some(head)));
            if !is_from_the_draft && (place > 0 || first.is_none()) {
                heads.insert(
                    place,
                    (head, heads.get(place).map_or(at, |&(_, next)| next)),
                );
            }
        }
    }
    Ok(Known {
        first,
        is_estimated: first.is_some() && !is_certain,
        heads,
    })
}

/// All traces from after the change became reviewable, oldest first.
fn sightings(change: &ChangeRequest, earlier_pushes: usize, ready_at: Time) -> Vec<Sighting> {
    let pushes = &change.pushes[earlier_pushes..];
    let reviews = change
        .reviews
        .iter()
        .map(|review| (review.at, review.commit));
    let reviewed = reviews.chain(
        change
            .threads
            .iter()
            .map(|thread| (thread.at, thread.commit)),
    );
    let mut sightings: Vec<_> = reviewed
        .filter(|&(at, head)| at >= ready_at && head.is_some())
        .filter(|&(at, head)| !pushes.iter().any(|push| push.head == head && push.at <= at))
        .map(|(at, head)| Sighting {
            at,
            trace: Trace::Reviewed,
            head,
        })
        .collect();
    for push in pushes {
        sightings.extend(push.is_forced.then_some(Sighting {
            at: push.at,
            trace: Trace::Replaced,
            head: push.before,
        }));
        sightings.push(Sighting {
            at: push.at,
            trace: Trace::Pushed,
            head: push.head,
        });
    }
    sightings.sort_by_key(|sighting| (sighting.at, sighting.trace != Trace::Reviewed));
    let at = change.merged_at.unwrap_or(change.updated_at);
    sightings.push(Sighting {
        at,
        trace: Trace::Merged,
        head: change.head,
    });
    sightings
}

/// Starts from the first head that was seen after the change became reviewable, and steps back over later commits.
fn estimate(
    change: &ChangeRequest,
    next: &Sighting,
    last_pushed: Option<ObjectId>,
    branches: &mut Branches<'_>,
) -> Result<Option<ObjectId>> {
    let Some(head) = next.head else {
        return Ok(None);
    };
    let Some(own) = branches.of(head)?.map(|branch| branch.commits.clone()) else {
        return Ok(Some(head));
    };
    let (ready_at, may_have_been_replaced) =
        (change.ready_at(), change.push_log == PushLog::Erased);
    let mut current = head;
    while let Some(commit) = branches
        .commit(current)
        .filter(|commit| commit.date > ready_at)
        && Some(current) != last_pushed
    {
        // Written before and committed after, it stands in the place of a commit that is gone.
        let is_amended = may_have_been_replaced
            && branches
                .author_date(current)?
                .is_some_and(|at| at <= ready_at);
        match commit
            .parents
            .first()
            .filter(|parent| own.contains(parent) && !is_amended)
        {
            Some(&parent) => current = parent,
            None if may_have_been_replaced => return Ok(last_pushed),
            // Nothing was replaced, so the committer's clock was ahead.
            None => break,
        }
    }
    Ok(Some(current))
}
