//! From a repository to its rows.

use std::path::Path;

use git_rework_core::model::{Finding, Progress};
use git_rework_core::pipeline;
use git_rework_core::repo::project::Project;

use crate::error::{Error, Result};
use crate::options::Options;
use crate::row::Row;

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
/// error: it makes the commits that depend on it [unmeasurable](crate::Status::Unmeasurable).
pub fn analyze(path: impl AsRef<Path>, options: &Options) -> Result<Analysis> {
    let project = Project::discover(path.as_ref(), &options.to_core()).map_err(Error)?;
    let dataset = pipeline::run(&project, &Progress::default()).map_err(Error)?;
    let doubts = dataset.findings.iter().filter(|finding| finding.is_doubt);
    Ok(Analysis {
        rows: dataset.rows.into_iter().map(Row).collect(),
        warnings: doubts.map(Finding::to_string).collect(),
    })
}
