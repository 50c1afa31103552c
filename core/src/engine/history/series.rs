//! Finds the runs of mainline commits that were put there in one go.
//!
//! A *series* is what a rebase merge, `git am` or a pushed stack leaves. It lands as one.
//! A *replay* is a run too long to be one change, such as an import: when its commits really
//! landed is unknown.

use std::ops::Range;

use super::request::landed_request;
use crate::model::time::DAY;
use crate::repo::git::Commit;

/// Hooks and signatures can slow a rebase to several seconds a commit.
const LONGEST_PAUSE_SECONDS: i64 = 30;
/// A run of this many commits is a replay, whenever they were written.
const SURELY_REPLAYED: usize = 250;
/// A run of this many is a replay if writing its middle half took [`REPLAYED_SPREAD_DAYS`].
const MAYBE_REPLAYED: usize = 30;
const REPLAYED_SPREAD_DAYS: i64 = 45;

/// How a mainline commit came to be there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arrival {
    Alone,
    /// With others, of which the last is this many commits further on.
    InSeries {
        to_come: usize,
    },
    Replayed,
}

/// The arrival of each commit of a mainline, oldest first.
pub(super) fn arrivals(mainline: &[&Commit]) -> Vec<Arrival> {
    let mut arrivals = Vec::with_capacity(mainline.len());
    for run in mainline.chunk_by(|earlier, later| are_applied_together(earlier, later)) {
        if is_replay(run) {
            arrivals.extend(run.iter().map(|_| Arrival::Replayed));
            continue;
        }
        for change in changes(run) {
            if change.len() == 1 {
                arrivals.push(Arrival::Alone);
            } else {
                let countdown = (0..change.len()).rev();
                arrivals.extend(countdown.map(|to_come| Arrival::InSeries { to_come }));
            }
        }
    }
    arrivals
}

fn are_applied_together(earlier: &Commit, later: &Commit) -> bool {
    earlier.author_date < earlier.date
        && later.author_date < later.date
        && later.date.since(earlier.date).abs() <= LONGEST_PAUSE_SECONDS
        && earlier.has_committer_of(later)
}

fn is_replay(run: &[&Commit]) -> bool {
    if run.len() < MAYBE_REPLAYED {
        return false;
    }
    let mut written: Vec<_> = run.iter().map(|commit| commit.author_date).collect();
    written.sort_unstable();
    let spread = written[run.len() * 3 / 4].since(written[run.len() / 4]);
    run.len() >= SURELY_REPLAYED || spread >= REPLAYED_SPREAD_DAYS * DAY
}

/// Whether both have one author, or a maintainer rebased someone's commit together with their own.
fn are_one_work(earlier: &Commit, later: &Commit) -> bool {
    let is_touch_up = earlier.date == later.date
        && (earlier.is_committed_by_its_author() || later.is_committed_by_its_author());
    earlier.has_author_of(later) || is_touch_up
}

/// Cuts a run at each merge, each step to another's work and each further pull request.
fn changes(run: &[&Commit]) -> Vec<Range<usize>> {
    let mut changes = Vec::new();
    let mut start = 0;
    let mut request = None;
    for (position, pair) in run.windows(2).enumerate() {
        let earlier = pair[0];
        let later = pair[1];
        request = request.or_else(|| landed_request(earlier));
        let names_another = request
            .zip(landed_request(later))
            .is_some_and(|(ours, theirs)| ours != theirs);
        if earlier.is_merge || later.is_merge || !are_one_work(earlier, later) || names_another {
            changes.push(start..position + 1);
            start = position + 1;
            request = None;
        }
    }
    changes.push(start..run.len());
    changes
}
