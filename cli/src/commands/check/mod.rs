//! `check`: what a merge would undo.

mod annotations;
mod document;
mod wording;

use std::path::{self, PathBuf};

use clap::{Args, ValueEnum};
use git_rework_core::inspect::check::{Checked, Wanted};
use git_rework_core::model::words::count;
use git_rework_core::model::{Progress, SCHEMA};
use serde_json::json;

use self::document::CheckView;
use crate::args::Shared;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};

#[derive(Clone, Copy, Default, ValueEnum)]
enum CheckFormat {
    #[default]
    Text,
    Json,
    Markdown,
    Github,
}

/// What a branch, a pull request or the work tree would undo if merged
#[derive(Args)]
#[command(mut_arg("rev", |rev| rev.help("What it would merge into [default: the default branch]")))]
pub struct CheckArgs {
    /// A branch, a commit, a range such as main..topic, or a pull request's number [default: the
    /// work tree, with what is not yet committed]
    #[arg(value_name = "REV")]
    branch: Option<String>,
    /// A work tree or a bare repository [default: .]
    repo: Option<PathBuf>,
    /// Take what is staged in place of the work tree, as a pre-commit hook should
    #[arg(long, conflicts_with = "branch")]
    staged: bool,
    /// `github` writes the annotations of GitHub Actions [default: text]
    #[arg(long)]
    format: Option<CheckFormat>,
    #[command(flatten)]
    output: Output,
    /// Quote every line, and list every commit and file. JSON always does
    #[arg(long)]
    all: bool,
    /// Exit 1 if landed work is undone and no commit message says so
    #[arg(long)]
    fail_on_undo: bool,
    #[command(flatten)]
    shared: Shared,
}

impl CheckArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let wanted = self.wanted();
        let options = self.shared.enter()?;
        let repo = self.shared.repository(self.repo.as_deref());
        let sources = self.shared.sources()?;
        let progress = Progress::default();
        let checked = output::with_progress("Diffing files", &progress, || {
            Checked::of(&repo, &wanted, &options, &sources, &progress)
        })?;
        let Some(checked) = checked else {
            return self.write_before_first_commit(format);
        };
        output::warn(&checked.findings);
        match self.write(format, &checked) {
            // `| head` must not let an undo through.
            Ok(()) | Err(Failure::ClosedPipe) => {}
            failed => return failed,
        }
        if self.fail_on_undo && checked.unsaid() > 0 {
            return Err(Failure::new(
                format!(
                    "this undoes {} without saying so",
                    count(checked.unsaid(), "landed commit")
                ),
                "Restore the lines. If you mean it, name each such commit in a commit message.",
            ));
        }
        self.shared.conclude(&checked.findings)
    }

    /// Call it before `-C` is applied, as git gives a hook the index by a relative path.
    fn wanted(&self) -> Wanted {
        match &self.branch {
            Some(name) => Wanted::Named(name.clone()),
            None if self.staged => Wanted::Staged {
                index: std::env::var_os("GIT_INDEX_FILE")
                    .and_then(|index| path::absolute(index).ok()),
            },
            None => Wanted::WorkTree,
        }
    }

    fn write_before_first_commit(&self, format: CheckFormat) -> Outcome {
        match format {
            CheckFormat::Json => self.output.json(&json!({"schema": SCHEMA, "undoes": []})),
            _ => self.output.write(|out| {
                writeln!(
                    out,
                    "This branch has no commit yet, so there is nothing to undo."
                )
            }),
        }
    }

    fn write(&self, format: CheckFormat, checked: &Checked) -> Outcome {
        let view = CheckView {
            checked,
            all: self.all,
        };
        match format {
            CheckFormat::Text => view.write_text(&self.output),
            CheckFormat::Json => self.output.json(checked),
            CheckFormat::Markdown => self.output.markdown(&view.with_findings()),
            CheckFormat::Github => self.output.write(|out| annotations::write(out, checked)),
        }
    }
}
