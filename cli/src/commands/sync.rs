use std::path::Path;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use git_rework_audit::{ForgeKind, NamedProject, SyncRequest, Synced};
use git_rework_core::model::words::{count, number};
use git_rework_core::model::{Progress, Time};

use super::audit::common::{WorkspaceArgs, uncut_text};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};
use crate::render::{Document, Style, Text};

const TOKENS: &str = "\
Tokens come from the environment: GH_TOKEN or GITHUB_TOKEN, GITLAB_TOKEN, GITEA_TOKEN, and \
JIRA_API_TOKEN (with JIRA_EMAIL for Jira Cloud). A server of your own gets its token only if --url \
names it, or GH_HOST, GITLAB_HOST or GITEA_INSTANCE_URL does.";

/// Copy change requests, reviews, issues and every revision's commits into the store
///
/// The repository is only read. A run that was stopped resumes, and a later one asks only for what
/// is new. Run it often: forges forget revisions that were force-pushed away.
#[derive(Args)]
#[command(after_help = TOKENS)]
pub struct SyncArgs {
    /// The service; `gitea` covers Forgejo [default: from the origin remote]
    #[arg(long, value_parser = forges())]
    forge: Option<ForgeKind>,
    /// The service's web address, such as https://git.example.com [default: from the origin remote]
    #[arg(long, value_name = "BASE")]
    url: Option<String>,
    /// The project on that service [default: from the origin remote]
    #[arg(long, value_name = "OWNER/NAME")]
    project: Option<String>,
    /// Also read defects from this Jira site, for the config's jira_projects [default: $JIRA_URL]
    #[arg(long, value_name = "BASE")]
    jira_url: Option<String>,
    /// Start the first sync at DATE, or make a later one reach back to it [default: all, then what
    /// is new]
    #[arg(long, value_name = "DATE")]
    since: Option<Time>,
    #[command(flatten)]
    workspace: WorkspaceArgs,
}

fn forges() -> impl TypedValueParser<Value = ForgeKind> {
    PossibleValuesParser::new(<ForgeKind as strum::VariantNames>::VARIANTS)
        .try_map(|name| name.parse::<ForgeKind>())
}

impl SyncArgs {
    pub fn run(&self) -> Outcome {
        let shared = &self.workspace.shared;
        if shared.as_of.is_some() {
            let remedy = "Give --as-of to `git rework audit`.";
            return Err(Failure::usage(
                "a sync always reaches to the present",
                remedy,
            ));
        }
        if shared.pulls {
            let remedy = "Run `git rework audit --pulls`, or leave out --pulls.";
            return Err(Failure::usage("pull refs need no sync", remedy));
        }
        let workspace = self.workspace.open()?;
        let progress = Progress::default();
        let request = SyncRequest {
            named: NamedProject {
                forge: self.forge,
                url: self.url.clone(),
                project: self.project.clone(),
            },
            jira_url: self.jira_url.clone().or_else(|| variable("JIRA_URL")),
            since: self.since,
            environment: &variable,
            notify: &|message| output::tell("note", message),
            progress: &progress,
        };
        let synced = output::with_progress("Syncing", &progress, || request.run(&workspace))?;
        output::warn(&synced.findings);
        uncut_text(
            &Output::default(),
            &document(&synced, workspace.store_folder()),
        )?;
        shared.conclude(&synced.findings)
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn document(synced: &Synced, store: &Path) -> Document {
    let changes = count(synced.new_changes, "change");
    let issues = count(synced.new_issues, "issue");
    let merged = count(synced.merged_changes, "merged change");
    let unmeasurable = match synced.unmeasurable_changes {
        0 => String::new(),
        changes => format!(", {} of them unmeasurable,", number(changes)),
    };
    let held = Text::from(format!("The store holds {merged}{unmeasurable} in "));
    let mut document = Document::default();
    document.lines(vec![
        Style::Foreign.of(&synced.project) + format!(": {changes} and {issues} new or updated."),
        held + Style::Code.of(store.display()),
        Text::from("Next: ") + Style::Code.of("git rework audit"),
    ]);
    document
}
