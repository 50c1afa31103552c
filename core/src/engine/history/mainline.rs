//! Reads the mainline back to the start of the lookback.

use super::clock;
use super::graph::visible_parents;
use crate::model::Time;
use crate::repo::git::{Commit, Reader, Repository};

/// Mainline commits read beyond the lookback, so that a run of wrong dates cannot cut the history
/// short.
const MARGIN: usize = 1000;

/// The stretch of time to load.
#[derive(Clone, Copy)]
pub struct Span {
    /// Defaults to the tip's landing time.
    pub as_of: Option<Time>,
    pub lookback_days: u32,
}

/// The mainline up to as-of, cut where the lookback starts.
pub(super) struct Mainline {
    pub as_of: Time,
    /// Oldest first.
    pub inside: Vec<Commit>,
    /// When each commit of `inside` landed.
    pub times: Vec<Time>,
    /// Newest first.
    pub older: Vec<Commit>,
}

impl Mainline {
    pub fn read(repo: &Repository, reader: &mut Reader, tip: &Commit, span: Span) -> Self {
        let now = Time::now();
        let mut commits = Vec::new();
        let mut next = Some(tip.clone());
        let mut wanted = MARGIN;
        loop {
            while commits.len() < wanted
                && let Some(commit) = next.take()
            {
                let parent = visible_parents(repo, &commit).first();
                next = parent.and_then(|&parent| reader.commit(parent).ok());
                commits.push(commit);
            }
            let dates: Vec<_> = commits.iter().rev().map(|commit| commit.date).collect();
            let times = clock::landing_times(&dates, now);
            let as_of = span.as_of.or(times.last().copied()).unwrap_or_default();
            let start = as_of.minus_days(span.lookback_days);
            let before = times.partition_point(|&time| time < start);
            if next.is_none() || before >= MARGIN {
                return Self::cut(commits, &times, before, as_of);
            }
            wanted += if before == 0 {
                MARGIN.max(wanted / 4)
            } else {
                MARGIN - before
            };
        }
    }

    /// `commits` are newest first, and `times` oldest first.
    fn cut(mut commits: Vec<Commit>, times: &[Time], first: usize, as_of: Time) -> Self {
        let end = times.partition_point(|&time| time <= as_of).max(first);
        let older = commits.split_off(commits.len() - first);
        commits.reverse();
        commits.truncate(end - first);
        Self {
            as_of,
            inside: commits,
            times: times[first..end].to_vec(),
            older,
        }
    }
}
