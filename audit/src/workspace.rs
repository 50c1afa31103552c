//! A repository together with its store.

use std::path::{Path, PathBuf};

use git_rework_core::model::{Error, Options, Preset, Result};
use git_rework_core::repo::project::Project;
use serde::Serialize;

use crate::facts::judgment::Judgment;
use crate::store::{Store, StoreLocation};

/// Where an audit learns of change requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeSource {
    /// What `sync` copied from the forge.
    Store,
    /// The last head of each request, which the clone has as a ref.
    Pulls,
}

pub struct Workspace {
    pub(crate) project: Project,
    pub(crate) options: Options,
    /// The store's folder, which need not exist.
    pub(crate) folder: PathBuf,
    pub(crate) source: ChangeSource,
}

impl Workspace {
    pub fn open(
        repo: &Path,
        options: &Options,
        location: &StoreLocation,
        source: ChangeSource,
    ) -> Result<Self> {
        if options.preset != Preset::Standard {
            let cause = "the audit has only the standard definitions";
            return Err(Error::input(cause, "Leave out --preset."));
        }
        let project = Project::discover(repo, options)?;
        Ok(Self {
            folder: location.folder(&project),
            options: options.clone(),
            project,
            source,
        })
    }

    pub fn store_folder(&self) -> &Path {
        &self.folder
    }

    /// The name under which the user commits, to sign judgments with.
    pub fn user(&self) -> Option<String> {
        let (name, address) = self.project.repo.user()?;
        Some(if name.is_empty() { address } else { name })
    }

    /// Every judgment in the store, oldest first.
    pub fn judgments(&self) -> Result<Vec<Judgment>> {
        Store::open(&self.folder)?.judgments()
    }

    /// The same, where there need be no store.
    pub(crate) fn judgments_if_any(&self) -> Result<Vec<Judgment>> {
        Store::find(&self.folder)?.map_or(Ok(Vec::new()), |store| store.judgments())
    }
}
