//! A close look at whatever a user names: a commit, a pull request, a file or a folder.

mod commit;
mod exchange;
mod forgiven;
mod locate;

use std::path::Path;

use serde::Serialize;

pub use self::commit::Shown;
pub use self::exchange::{Exchange, ThrownAway};
pub use self::forgiven::Forgiven;
pub use self::locate::Unmerged;
use self::locate::{Whereabouts, locate};
use super::story::{self, Story};
use crate::model::{Options, Preset, Progress, Result, Role};
use crate::pipeline::{Annotated, Sources};
use crate::repo::project::Project;

/// What there is to see of one thing.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Sight {
    Commit(Box<Shown>),
    Unmerged(Box<Unmerged>),
    Path(Box<Story>),
}

/// What a user asks to see.
pub struct Question<'a> {
    /// A revision or a pull request's number, and otherwise a path.
    pub wanted: &'a str,
    /// The roles whose commits to a path are taken. Empty means all.
    pub roles: Vec<Role>,
    /// How many lines of a hunk are quoted.
    pub excerpt_lines: usize,
}

impl Sight {
    /// A path is taken as seen from `folder`.
    pub fn of(
        folder: &Path,
        question: &Question<'_>,
        options: &Options,
        sources: &Sources,
        progress: &Progress,
    ) -> Result<Self> {
        let mut project = Project::discover(folder, options)?;
        project.preset = Preset::Standard;
        if let Some(labels) = &sources.labels {
            labels.verify(|digits| !project.repo.commits_starting_with(digits).is_empty())?;
        }
        match locate(&project, question.wanted, options.rev.as_deref())? {
            Whereabouts::Landed(located) => {
                commit::focus(&mut project, &located);
                let annotated = Annotated::of(&project, sources, progress)?;
                let shown = Shown::of(&annotated, &located, question.excerpt_lines)?;
                Ok(Self::Commit(shown.into()))
            }
            Whereabouts::Unmerged(unmerged) => Ok(Self::Unmerged(unmerged.into())),
            Whereabouts::NoCommit(why) => {
                let paths = story::candidates(&project, folder, question.wanted);
                let annotated = Annotated::of(&project, sources, progress)?;
                let story = Story::of(&annotated, &paths, &question.roles)?.ok_or(why)?;
                Ok(Self::Path(story.into()))
            }
        }
    }
}
