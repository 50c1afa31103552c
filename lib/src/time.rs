//! Moments, to the second, in UTC.

use std::fmt;
use std::str::FromStr;

use git_rework_core::model;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// A moment. It prints as RFC 3339 in UTC, and parses from that, from a date (its start, in UTC)
/// or from `now`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Time(pub(crate) model::Time);

impl Time {
    /// The moment this many seconds after 1970 began, kept within the years 1970 to 9999.
    pub fn from_seconds(seconds: i64) -> Self {
        Self(model::Time::from_seconds(seconds))
    }

    /// Seconds since 1970 began.
    pub fn seconds(self) -> i64 {
        self.0.seconds()
    }

    /// The present moment.
    pub fn now() -> Self {
        Self(model::Time::now())
    }

    /// The UTC date, as `2026-03-01`.
    pub fn date(self) -> String {
        self.0.date()
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self).map_err(Error)
    }
}
