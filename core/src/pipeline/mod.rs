//! From a repository to rows. Every command and the public library take these steps:
//!
//! 1. **Annotate** settles each commit's role from markers, [`Annotator`]s and labels.
//! 2. **Select** applies every filter.
//! 3. **Sample** takes the newest of what is left, if asked to.
//! 4. **Measure** makes a row of each commit that was taken.
//! 5. **Pool** joins the rows of one or more repositories into a [`Pool`]: a [`Dataset`] in
//!    memory, or a [`Shelf`] of saved rows on disk.

mod annotate;
mod census;
mod corrections;
mod dataset;
mod instructions;
pub mod labels;
mod measure;
mod memo;
mod pool;
mod renames;
mod row;
mod sample;
mod select;
mod shelf;
mod transcribed;

pub use self::annotate::{
    Annotated, Annotations, Annotator, CommitAnnotation, RevertRuling, Sources,
};
pub use self::dataset::Dataset;
pub use self::measure::{Measured, Request};
use self::memo::Memo;
pub use self::pool::{Origin, Pool, by_repository};
pub use self::sample::Sample;
pub use self::select::Selection;
pub use self::shelf::{Shelf, Shelving};
pub use self::transcribed::{TranscribedLine, TranscribedLines};
use crate::model::{Progress, Result};
use crate::repo::project::Project;

/// Takes one repository through all steps, with no annotations and no filter.
pub fn run(project: &Project, progress: &Progress) -> Result<Dataset> {
    let measured = measure(project, &Sources::default(), &Request::default(), progress)?;
    Dataset::of_repositories(vec![measured], Vec::new())
}

/// Takes one repository through all steps but the last, unless the cache has the result.
pub fn measure(
    project: &Project,
    sources: &Sources,
    request: &Request,
    progress: &Progress,
) -> Result<Measured> {
    let memo = Memo::of(project, sources, request);
    if let Some(measured) = memo.as_ref().and_then(Memo::recall) {
        return Ok(measured);
    }
    let measured = Annotated::with_replay(project, sources, progress)
        .and_then(|annotated| Measured::of(&annotated, request));
    if let (Some(memo), Ok(measured)) = (memo, &measured) {
        memo.keep(measured);
    }
    project.cache.save();
    measured
}
