//! What the audit's commands share: the options that name a repository and its store, and output.

use std::path::{Path, PathBuf};

use clap::Args;
use etcetera::BaseStrategy;
use git_rework_audit::{Audit, ChangeSource, StoreLocation, Workspace};
use git_rework_core::model::Progress;

use crate::args::Shared;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};
use crate::render::terminal::Screen;
use crate::render::{Block, Document};

#[derive(Args)]
pub struct WorkspaceArgs {
    /// A work tree or a bare repository [default: .]
    #[arg(value_name = "REPO")]
    repo: Option<PathBuf>,
    /// The store's folder [default: one for this project in your data folder]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

impl WorkspaceArgs {
    pub fn open(&self) -> Outcome<Workspace> {
        let options = self.shared.enter()?;
        let repo = self.shared.repository(self.repo.as_deref());
        Ok(Workspace::open(
            &repo,
            &options,
            &self.store_location()?,
            self.source(),
        )?)
    }

    pub fn source(&self) -> ChangeSource {
        if self.shared.pulls {
            ChangeSource::Pulls
        } else {
            ChangeSource::Store
        }
    }

    fn store_location(&self) -> Outcome<StoreLocation> {
        if let Some(folder) = &self.store {
            return Ok(StoreLocation::Given(folder.clone()));
        }
        let folders = etcetera::choose_base_strategy()
            .map_err(|_| Failure::new("there is no home folder for the store", "Give --store."))?;
        Ok(StoreLocation::Under(
            folders.data_dir().join("git-rework").join("stores"),
        ))
    }
}

/// Takes long only where revisions have not been compared before, under these settings.
pub fn load(workspace: &Workspace, labels: Option<&Path>) -> Outcome<Audit> {
    let progress = Progress::default();
    let audit = output::with_progress("Comparing revisions", &progress, || {
        Audit::load(workspace, labels, &progress)
    })?;
    Ok(audit)
}

/// A page whose title is the document's first heading.
pub fn html(output: &Output, mut document: Document) -> Outcome {
    let Block::Heading(title) = document.0.remove(0) else {
        unreachable!("the document starts with its title")
    };
    let title: String = title.0.into_iter().map(|span| span.text).collect();
    output.html(&title, &document)
}

/// Prints evidence, of which no line may be cut off at the edge of the screen.
pub fn uncut_text(output: &Output, document: &Document) -> Outcome {
    output.text_on(
        &Screen {
            columns: None,
            ..output.screen()
        },
        document,
    )
}
