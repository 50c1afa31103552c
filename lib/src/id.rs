//! Object ids.

use std::fmt;
use std::str::FromStr;

use git_rework_core::model;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// The SHA-1 or SHA-256 id of a git object. It prints and parses as hexadecimal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ObjectId(pub(crate) model::ObjectId);

impl ObjectId {
    /// The first eight digits, for display.
    pub fn short(&self) -> String {
        self.0.short()
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(hex: &str) -> Result<Self, Error> {
        hex.parse().map(Self).map_err(Error)
    }
}
