//! `git rework init`: a first config.

use std::path::PathBuf;

use clap::Args;
use git_rework_core::repo::config::write_starter_config;

use crate::failure::Outcome;
use crate::{args, output};

/// Write a commented .git-rework.toml at the top of the work tree. An existing one is never
/// overwritten
#[derive(Args)]
pub struct InitArgs {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR")]
    directory: Option<PathBuf>,
    /// A work tree, or a folder inside one
    #[arg(default_value = ".")]
    repo: PathBuf,
}

impl InitArgs {
    pub fn run(&self) -> Outcome {
        args::enter(self.directory.as_ref())?;
        let file = write_starter_config(&self.repo)?;
        output::tell("wrote", &file.display().to_string());
        Ok(())
    }
}
