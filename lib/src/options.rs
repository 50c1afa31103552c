//! What to analyse, and how.

use std::path::PathBuf;

use git_rework_core::model;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::time::Time;

/// A set of definitions.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// Follows counted lines from their landing, forgiving white space, renames and moves.
    #[default]
    Standard,
    /// Follows added lines from their commit's date, as `git blame --reverse` does.
    Published,
}

/// The settings of an analysis. Those left unset come from `.git-rework.toml`, and then from the
/// defaults.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The tip whose first-parent chain is the mainline. Defaults to `HEAD`.
    pub rev: Option<String>,
    /// Days that each commit is followed. Defaults to 30.
    pub window: Option<u32>,
    /// Days before `as_of` in which commits are taken. Defaults to 150 more than the window, and
    /// to at least 180.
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
    /// Whether a squash takes the markers of its pull request's commits, if the repository has
    /// their refs. This runs `git`.
    pub reads_pulls: bool,
}

impl Options {
    pub(crate) fn to_core(&self) -> model::Options {
        model::Options {
            rev: self.rev.clone(),
            window: self.window,
            lookback: self.lookback,
            as_of: self.as_of.map(|time| time.0),
            preset: match self.preset {
                Preset::Standard => model::Preset::Standard,
                Preset::Published => model::Preset::Published,
            },
            config: self.config.clone(),
            paths: self.paths.clone(),
            cache_dir: self.cache_dir.clone(),
            reads_pulls: self.reads_pulls,
        }
    }
}
