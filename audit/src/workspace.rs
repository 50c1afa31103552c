//! A repository together with its store.

use std::path::{Path, PathBuf};

use super::facts::{ChangeRequest, State};
use super::store::{Location, Store, Stored};
use git_rework_core::model::{Error, Options, Preset, Result, Time};
use git_rework_core::repo::project::Project;

pub struct Workspace {
    pub(super) project: Project,
    pub(super) options: Options,
    pub(super) folder: PathBuf,
}

impl Workspace {
    pub fn open(repo: &Path, options: &Options, location: &Location) -> Result<Self> {
        if options.preset != Preset::Standard {
            return Err(Error::input(
                "the audit has only the standard definitions",
                "Leave out --preset.",
            ));
        }
        let project = Project::discover(repo, options)?;
        Ok(Self {
            folder: location.folder(&project),
            options: options.clone(),
            project,
        })
    }

    pub fn store_folder(&self) -> &Path {
        &self.folder
    }

    /// The name under which the user commits, to sign judgments with.
    pub fn user(&self) -> Option<String> {
        self.project
            .repo
            .user()
            .map(|(name, address)| if name.is_empty() { address } else { name })
    }
}

/// Oldest first.
pub(super) fn merged_changes(store: &Store) -> Result<Vec<Stored<ChangeRequest>>> {
    let mut changes = store.facts::<ChangeRequest>()?;
    changes.retain(|change| change.value.state == State::Merged);
    changes.sort_by_cached_key(|change| {
        (
            merged_at(&change.value),
            change.value.id.len(),
            change.value.id.clone(),
        )
    });
    Ok(changes)
}

/// Old GitLab servers did not record the time of a merge.
pub(super) fn merged_at(change: &ChangeRequest) -> Time {
    change.merged_at.unwrap_or(change.updated_at)
}
