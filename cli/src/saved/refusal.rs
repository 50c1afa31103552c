//! Why a file of rows is refused.

use std::fmt::Display;
use std::path::Path;

use git_rework_core::model::run::FORMAT;
use git_rework_core::model::{Error, Result};

pub(super) const REMEDY: &str =
    "Save rows with `git rework commits --format jsonl -o FILE`, or `--format parquet`.";

pub(super) fn not_rows(path: &Path, why: impl Display) -> Error {
    Error::input(
        format!("{} does not hold saved rows: {why}", path.display()),
        REMEDY,
    )
}

/// Refuses rows whose meaning this release cannot know.
pub(super) fn check_format(path: &Path, format: u32) -> Result<()> {
    if format <= FORMAT {
        return Ok(());
    }
    Err(Error::too_new(
        format!(
            "{} has rows of format {format}, from a newer git-rework",
            path.display()
        ),
        "Upgrade git-rework.",
    ))
}
