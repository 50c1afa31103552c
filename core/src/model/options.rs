//! What to analyse, and how.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::model::Time;
use crate::model::limits;

pub const DEFAULT_WINDOW: u32 = 30;
const SHORTEST_DEFAULT_LOOKBACK: u32 = 180;
/// By default, the commits of this many days have a finished window.
const MEASURED_DAYS: u32 = 150;

/// The lookback that goes with a window, where none is given.
pub fn default_lookback(window: u32) -> u32 {
    window
        .saturating_add(MEASURED_DAYS)
        .clamp(SHORTEST_DEFAULT_LOOKBACK, limits::DAYS)
}

/// A set of definitions.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Preset {
    /// Follows counted lines from their landing, forgiving white space, renames and moves.
    #[default]
    Standard,
    /// Follows added lines from their commit's date, as `git blame --reverse` does.
    Published,
}

/// The settings of an analysis. Those left unset come from `.git-rework.toml`, and then from the defaults.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The tip whose first-parent chain is the mainline. Defaults to `HEAD`.
    pub rev: Option<String>,
    /// Days that each commit is followed. Defaults to 30.
    pub window: Option<u32>,
    /// Days before `as_of` in which commits are taken. Defaults to the window and 150, at least 180.
    pub lookback: Option<u32>,
    /// The moment that the analysis stands at. Defaults to the tip's landing time.
    pub as_of: Option<Time>,
    /// The definitions to use.
    pub preset: Preset,
    /// A config file to read in place of the repository's own.
    pub config: Option<PathBuf>,
    /// Counts only lines written under these paths or patterns, and only commits that change one.
    pub paths: Vec<String>,
    /// A folder in which to keep work between runs. Without one, nothing is written anywhere.
    pub cache_dir: Option<PathBuf>,
    /// Whether to read the refs of pull requests that the repository has.
    pub reads_pulls: bool,
}
