//! Things about a history that limit how far its figures can be trusted, each with its remedy.

use std::fmt;

use serde::Serialize;

use crate::rows::{Row, Run, Status};
use crate::words::count;
use crate::{Error, Name, limits};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub repository: Name,
    /// A fixed name, for scripts.
    pub kind: &'static str,
    /// Whether data is missing, so that `--strict` fails.
    pub is_doubt: bool,
    pub message: String,
    pub remedy: String,
}

impl Finding {
    pub(crate) fn advice(repository: &Name, kind: &'static str, message: String, remedy: impl Into<String>) -> Self {
        Self { repository: repository.clone(), kind, is_doubt: false, message, remedy: remedy.into() }
    }

    pub(crate) fn doubt(repository: &Name, kind: &'static str, message: String, remedy: impl Into<String>) -> Self {
        Self { is_doubt: true, ..Self::advice(repository, kind, message, remedy) }
    }

    /// Whether a whole repository was left out.
    pub fn is_failure(&self) -> bool {
        self.kind == "failed"
    }

    pub(crate) fn failure(repository: &str, error: &Error) -> Self {
        let message = format!("left out, so the result is partial: {}", error.cause());
        Self::doubt(&repository.into(), "failed", message, error.remedy())
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}. {}", self.repository, self.message, self.remedy)
    }
}

const REFETCH: &str = "Run `git fetch --refetch --no-filter` in a partial clone, or else `git fsck`.";

pub(crate) fn cut_short(name: &Name) -> Finding {
    let remedy = "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`.";
    Finding::doubt(name, "shallow", "the clone is shallow and ends inside the lookback".to_owned(), remedy)
}

pub(crate) fn duplicate(copy: &Name, original: &Name) -> Finding {
    Finding::advice(
        copy,
        "duplicate",
        format!("shares its history with {original}"),
        "Shared commits count once, under that name.",
    )
}

/// What one run's own counts say.
pub(crate) fn of_run<'a>(name: &Name, run: &Run, rows: impl IntoIterator<Item = &'a Row>) -> Vec<Finding> {
    let mut findings = Vec::from_iter(run.is_cut_short.then(|| cut_short(name)));
    if run.incomplete_commits > 0 {
        let unmeasurable = rows.into_iter().filter(|row| row.status == Status::Unmeasurable).count();
        let message = format!(
            "objects of {} are missing or past a limit, which leaves {} unmeasurable",
            count(run.incomplete_commits, "commit"),
            count(unmeasurable, "commit"),
        );
        findings.push(Finding::doubt(
            name,
            "partial",
            message,
            format!("{REFETCH} Saved rows give each one's reason."),
        ));
    }
    if run.unreadable_settings > 0 {
        let message = ".git-rework.toml, .mailmap, .gitattributes or .git-blame-ignore-revs cannot be read".to_owned();
        let remedy = format!("{REFETCH} Give --config for a config that is a link out of the repository.");
        findings.push(Finding::doubt(name, "unreadable-settings", message, remedy));
    }
    if run.oversized_files > 0 {
        let message = format!("skipped {} of over {}", count(run.oversized_files, "file"), limits::largest_file());
        findings.push(Finding::doubt(
            name,
            "oversized",
            message,
            "List what is data under `exclude` in .git-rework.toml.",
        ));
    }
    if run.skipped_notes > 0 {
        let message = format!("skipped {} that could not be read", count(run.skipped_notes, "git-ai note"));
        findings.push(Finding::doubt(
            name,
            "skipped-notes",
            message,
            "See them with `git log --notes=ai`; only version 3 is read.",
        ));
    }
    if run.repaired_dates > 0 {
        let message =
            format!("repaired {} that went backwards or leapt ahead", count(run.repaired_dates, "commit date"));
        findings.push(Finding::advice(
            name,
            "date-reversals",
            message,
            "See them with `git log --first-parent --format='%h %ci'`.",
        ));
    }
    if run.unknown_markers > 0 {
        let message = format!("found {} that may be an agent's", count(run.unknown_markers, "unknown marker"));
        findings.push(Finding::advice(name, "unknown-markers", message, "List them with `git rework survey`."));
    }
    findings
}
