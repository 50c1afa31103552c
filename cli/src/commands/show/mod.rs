//! `show`: one commit, or one file or folder.

mod commit;
mod story;

use std::path::PathBuf;

use clap::Args;
use git_rework_core::inspect::show::{Question, Sight, Unmerged};
use git_rework_core::model::words::shell_word;
use git_rework_core::model::{Finding, Preset, Progress};
use git_rework_core::pipeline::Sources;
use git_rework_core::pipeline::labels::Labels;

use self::commit::CommitView;
pub use self::commit::{diff_line, margin, title};
pub use self::story::corrections_table;
use super::TextOrJson;
use crate::args::{RoleFilter, Shared};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};
use crate::render::{Document, Style, Text};

const LINES_OF_HUNK: usize = 20;

/// Which of a commit's lines were lost, when and to what, or why a file or folder keeps changing
#[derive(Args)]
pub struct ShowArgs {
    /// Any revision, a merge, a pull request's number such as 418 or '#418', or a file or folder.
    /// Write ./PATH for one that is named like a revision
    #[arg(value_name = "COMMIT|PATH")]
    wanted: String,
    /// A work tree or a bare repository [default: .]
    repo: Option<PathBuf>,
    /// [default: text]
    #[arg(long)]
    format: Option<TextOrJson>,
    #[command(flatten)]
    output: Output,
    /// Quote every line of a commit, or list every commit of a path. JSON always does
    #[arg(long)]
    all: bool,
    /// For a path, take only commits of these roles, and the corrections of those; repeatable
    #[arg(long, value_delimiter = ',')]
    role: Vec<RoleFilter>,
    /// Override roles from a CSV with the columns commit,role
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

impl ShowArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let options = self.shared.enter()?;
        if options.preset != Preset::Standard {
            output::tell(
                "note",
                "show follows lines by the standard preset, so its counts can differ from the \
                 published ones.",
            );
        }
        let excerpt_lines = if self.all || matches!(format, TextOrJson::Json) {
            usize::MAX
        } else {
            LINES_OF_HUNK
        };
        let roles = self.role.iter().flat_map(|filter| filter.roles());
        let question = Question {
            wanted: &self.wanted,
            roles: roles.copied().collect(),
            excerpt_lines,
        };
        let repo = self.shared.repository(self.repo.as_deref());
        let labels = self.labels.as_deref().map(Labels::read).transpose()?;
        let sources = Sources {
            labels,
            ..self.shared.sources()?
        };
        let progress = Progress::default();
        let sight = output::with_progress("Diffing files", &progress, || {
            Sight::of(&repo, &question, &options, &sources, &progress)
        })?;
        if !self.role.is_empty() && !matches!(sight, Sight::Path(_)) {
            return Err(Failure::usage(
                "--role chooses among the commits of a path, and this is one commit",
                "Leave it out, or write ./PATH.",
            ));
        }
        let findings: &[Finding] = match &sight {
            Sight::Commit(shown) => &shown.findings,
            Sight::Path(story) => &story.findings,
            Sight::Unmerged(_) => &[],
        };
        output::warn(findings);
        format.write(&self.output, &sight, || match &sight {
            Sight::Commit(shown) => CommitView { all: self.all }.document(shown),
            Sight::Path(story) => story::document(story, self.all),
            Sight::Unmerged(unmerged) => pointer_to_check(unmerged),
        })?;
        self.shared.conclude(findings)
    }
}

fn pointer_to_check(unmerged: &Unmerged) -> Document {
    let id = unmerged.commit.short();
    let mut check = format!("git rework check {id}");
    if unmerged.is_rev_given {
        check += &format!(" --rev {}", shell_word(&unmerged.mainline));
    }
    let state = Text::from("It has not landed on ")
        + Style::Foreign.of(&unmerged.mainline)
        + ", so it has lost nothing there.";
    let mut document = Document::default();
    document
        .heading(title(unmerged.commit, &unmerged.subject))
        .paragraph(state)
        .list([
            Text::from("What its merge would undo: ") + Style::Code.of(check),
            Text::from("To follow it on another branch, name that with ")
                + Style::Code.of("--rev")
                + ".",
        ]);
    document
}
