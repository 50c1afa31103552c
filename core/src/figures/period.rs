//! The dates that figures are for.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::model::words::spoken_date;
use crate::model::{Name, Row, Run, Time};
use crate::pipeline::Origin;

/// A repository is stale when its history ends this long before the newest as-of.
const STALE_DAYS: i64 = 14;
/// The other filters only relabel commits.
const SELECTING_FLAGS: [&str; 4] = ["--author", "--me", "--grep", "--role"];

/// From one moment to another, both included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Period {
    pub from: Time,
    pub to: Time,
}

impl Period {
    /// When the measured ones among these commits landed.
    pub fn of<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> Option<Self> {
        let landings = rows
            .filter(|row| row.is_measured())
            .map(|row| row.landed_at);
        Some(Self {
            from: landings.clone().min()?,
            to: landings.max()?,
        })
    }

    /// A period that takes in these commits too.
    pub(crate) fn widened(period: Option<Self>, rows: &[&Row]) -> Option<Self> {
        let both = period.into_iter().chain(Self::of(rows.iter().copied()));
        both.reduce(|a, b| Self {
            from: a.from.min(b.from),
            to: a.to.max(b.to),
        })
    }
}

/// As `3 Mar to 30 Aug 2026`.
impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from = spoken_date(self.from);
        let to = spoken_date(self.to);
        if from == to {
            return f.write_str(&to);
        }
        let year = to.rfind(' ').map_or("", |space| &to[space..]);
        write!(f, "{} to {to}", from.strip_suffix(year).unwrap_or(&from))
    }
}

/// A repository whose history ends well before the moment that the figures stand at. It is quiet,
/// or its copy has not been fetched.
#[derive(Clone, Debug, Serialize)]
pub struct StaleCopy {
    pub repository: Name,
    /// `None` if nothing landed inside the lookback.
    pub last_landing: Option<Time>,
}

impl StaleCopy {
    /// The stalest first. `last_rows` says when each repository's newest row landed.
    pub(crate) fn all(origins: &[Origin], last_rows: &FxHashMap<Name, Time>) -> Vec<Self> {
        let Some(newest) = origins.iter().map(|origin| origin.run.as_of).max() else {
            return Vec::new();
        };
        let mut stale = Vec::new();
        for origin in origins {
            // Rows that were chosen say nothing of when the last commit landed.
            let last_landing = if is_narrowed(&origin.run) {
                Some(origin.run.as_of)
            } else {
                last_rows.get(&origin.name).copied()
            };
            if last_landing < Some(newest.minus_days(STALE_DAYS)) {
                stale.push(Self {
                    repository: origin.name.clone(),
                    last_landing,
                });
            }
        }
        stale.sort_by_key(|copy| copy.last_landing);
        stale
    }
}

/// Whether paths, a sample or a filter may have left commits out.
pub fn is_narrowed(run: &Run) -> bool {
    let mut filters = run.filters.iter();
    let selects = filters.any(|flag| SELECTING_FLAGS.iter().any(|name| flag.starts_with(name)));
    selects || !run.paths.is_empty() || run.sample.is_some()
}
