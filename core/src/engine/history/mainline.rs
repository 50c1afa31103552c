//! Reads the mainline back to the start of the lookback.

use super::clock;
use super::graph::visible_parents;
use super::pull::is_own_pull;
use super::series::{self, Arrival};
use crate::model::{Preset, Time};
use crate::repo::git::{Commit, Reader, Repository, Unreadable};

/// Mainline commits read beyond the lookback, so that a run of wrong dates cannot cut the history
/// short.
const MARGIN: usize = 1000;

/// The stretch of history to load.
#[derive(Clone, Copy)]
pub struct Span {
    /// Defaults to the tip's landing time.
    pub as_of: Option<Time>,
    pub lookback_days: u32,
    /// The published preset knows neither pulls nor series.
    pub preset: Preset,
}

/// When and how a mainline commit landed.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub landed_at: Time,
    pub arrival: Arrival,
    /// Whether its date went backwards or leapt ahead.
    pub is_repaired: bool,
}

/// The mainline up to as-of, cut where the lookback starts. The parents of a pull are swapped, so
/// that each commit's first parent is the one before it.
pub(super) struct Mainline {
    pub as_of: Time,
    /// Oldest first.
    pub inside: Vec<Commit>,
    /// For each commit of `inside`.
    pub timings: Vec<Timing>,
    /// Newest first.
    pub older: Vec<Commit>,
    /// What stopped the reading before it reached the start of the lookback.
    pub gap: Option<Unreadable>,
}

impl Mainline {
    pub fn read(repo: &Repository, reader: &mut Reader, tip: &Commit, span: Span) -> Self {
        let now = Time::now();
        let mut commits = Vec::new();
        let mut next = Some(tip.clone());
        let mut gap = None;
        let mut wanted = MARGIN;
        loop {
            while commits.len() < wanted
                && let Some(mut commit) = next.take()
            {
                if span.preset == Preset::Standard && is_own_pull(repo, reader, &commit) {
                    commit.parents.swap(0, 1);
                }
                if let Some(&parent) = visible_parents(repo, &commit).first() {
                    match reader.commit(parent) {
                        Ok(parent) => next = Some(parent),
                        Err(why) => gap = Some(why),
                    }
                }
                commits.push(commit);
            }
            let timings = timings(&commits, span.preset, now);
            let latest = timings.last().map_or(now, |tip| tip.landed_at);
            // What has not happened yet cannot close a window.
            let as_of = span
                .as_of
                .map_or(latest, |asked| asked.min(now.max(latest)));
            let start = as_of.minus_days(span.lookback_days);
            let before = timings.partition_point(|timing| timing.landed_at < start);
            if next.is_none() || before >= MARGIN {
                let end = timings.partition_point(|timing| timing.landed_at <= as_of);
                let older = commits.split_off(commits.len() - before);
                commits.reverse();
                commits.truncate(end - before);
                return Self {
                    as_of,
                    inside: commits,
                    timings: timings[before..end].to_vec(),
                    older,
                    gap: gap.filter(|_| before == 0),
                };
            }
            wanted += if before == 0 {
                MARGIN.max(wanted / 4)
            } else {
                MARGIN - before
            };
        }
    }
}

/// Takes commits newest first, and gives their timings oldest first.
fn timings(commits: &[Commit], preset: Preset, now: Time) -> Vec<Timing> {
    let commits: Vec<_> = commits.iter().rev().collect();
    let dates: Vec<_> = commits.iter().map(|commit| commit.date).collect();
    let times = clock::landing_times(&dates, now);
    let arrivals = match preset {
        Preset::Standard => series::arrivals(&commits),
        Preset::Published => vec![Arrival::Alone; commits.len()],
    };
    let positions = arrivals.into_iter().enumerate();
    positions
        .map(|(position, arrival)| Timing {
            landed_at: match arrival {
                Arrival::InSeries { to_come } => times[position + to_come],
                Arrival::Alone | Arrival::Replayed => times[position],
            },
            arrival,
            is_repaired: times[position] != dates[position],
        })
        .collect()
}
