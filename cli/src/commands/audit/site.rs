//! The options that name a repository and its store.

use std::path::{Path, PathBuf};

use clap::Args;
use etcetera::BaseStrategy;
use git_rework_audit::{Audit, Location, Workspace};
use git_rework_core::model::Progress;

use crate::args::Shared;
use crate::failure::{Failure, Outcome};
use crate::output;

#[derive(Args)]
pub struct Site {
    /// A work tree or a bare repository [default: .]
    #[arg(value_name = "REPO")]
    repo: Option<PathBuf>,
    /// The store's folder [default: one for this project in your data folder]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

impl Site {
    pub fn open(&self) -> Outcome<Workspace> {
        let options = self.shared.enter()?;
        let usual = || {
            Some(
                etcetera::choose_base_strategy()
                    .ok()?
                    .data_dir()
                    .join("git-rework")
                    .join("stores"),
            )
        };
        let location = self
            .store
            .clone()
            .map(Location::Given)
            .or_else(|| usual().map(Location::Under));
        let location = location.ok_or_else(|| {
            Failure::new("there is no home folder for the store", "Give --store.")
        })?;
        Ok(Workspace::open(
            &self.shared.repository(self.repo.as_deref()),
            &options,
            &location,
        )?)
    }
}

/// Reads the store. That takes long only if the config has changed since the last sync.
pub fn load(workspace: &Workspace, labels: Option<&Path>) -> Outcome<Audit> {
    let progress = Progress::default();
    Ok(output::with_progress(
        "Comparing revisions",
        &progress,
        || Audit::load(workspace, labels, &progress),
    )?)
}
