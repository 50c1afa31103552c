//! Which lines of each commit were rewritten after landing, by which commit, and whether agent-written code differs.
//!
//! [`analyze`] gives one [`Row`] for each commit that landed inside the *lookback*. A row counts the lines that the
//! commit added, and those that were *lost*: no longer on the mainline when its *window* ended. [`compare`] takes
//! the rows of one or more repositories, and says whether agent commits lose more than unmarked ones for like work.
//!
//! ```no_run
#![doc = include_str!("../examples/most_reworked.rs")]
//! ```
//!
//! The library is synchronous, works on rayon's global threads, prints nothing and only reads the repository.
//! What is documented here stays compatible in every later release.

#![warn(missing_docs)]

use std::path::{Path, PathBuf};

pub use git_rework_core::figures::compare::{Conclusion, Estimate, Verdict, compare};
pub use git_rework_core::model::{
    Error, ErrorKind, ObjectId, PathClass, Preset, Result, Role, Row, Status, Time,
};
use git_rework_core::model::{Finding, Progress};
use git_rework_core::pipeline;
use git_rework_core::repo::project::Project;

/// The settings of an analysis. Those left unset come from `.git-rework.toml`, and then from the defaults.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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
}

impl Options {
    fn to_core(&self) -> git_rework_core::model::Options {
        git_rework_core::model::Options {
            rev: self.rev.clone(),
            window: self.window,
            lookback: self.lookback,
            as_of: self.as_of,
            preset: self.preset,
            config: self.config.clone(),
            paths: self.paths.clone(),
            cache_dir: self.cache_dir.clone(),
        }
    }
}

/// What [`analyze`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// One row for each commit that landed inside the lookback and is no merge, newest first.
    pub rows: Vec<Row>,
    /// Doubts about the data, such as a shallow clone, each with its remedy.
    pub warnings: Vec<String>,
}

/// Measures every commit of the repository at or above `path`, on all cores.
///
/// # Errors
///
/// If there is no repository or no such revision, or the config is invalid. A missing object is no
/// error: it makes the commits that depend on it [unmeasurable](Status::Unmeasurable).
pub fn analyze(path: impl AsRef<Path>, options: &Options) -> Result<Analysis> {
    let project = Project::discover(path.as_ref(), &options.to_core())?;
    let dataset = pipeline::run(&project, &Progress::default())?;
    let doubts = dataset.findings.iter().filter(|finding| finding.is_doubt);
    Ok(Analysis {
        rows: dataset.rows,
        warnings: doubts.map(Finding::to_string).collect(),
    })
}
