use std::path::Path;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use git_rework_audit::{ForgeKind, Named, SyncRequest, Synced};
use git_rework_core::model::Progress;
use git_rework_core::model::Time;
use git_rework_core::model::words::{count, number};

use super::audit::site::Site;
use super::audit::uncut_text;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};
use crate::render::{Document, Style, Text};

const TOKENS: &str = "\
Tokens come from the environment: GH_TOKEN or GITHUB_TOKEN, GITLAB_TOKEN, GITEA_TOKEN, and JIRA_API_TOKEN (with \
JIRA_EMAIL for Jira Cloud). A server of your own gets its token only if --url names it, or GH_HOST, GITLAB_HOST or \
GITEA_INSTANCE_URL does.";

/// Copy change requests, reviews, issues and every revision's commits into the store
///
/// The repository is only read. A run that was stopped resumes, and a later one asks only for what is new. Run it
/// often: forges forget revisions that were force-pushed away.
#[derive(Args)]
#[command(after_help = TOKENS)]
pub struct SyncArgs {
    /// The service; `gitea` covers Forgejo [default: from the origin remote]
    #[arg(long, value_parser = PossibleValuesParser::new(["github", "gitlab", "gitea"]).try_map(|name| name.parse::<ForgeKind>()))]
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
    /// Start the first sync at DATE, or make a later one reach back to it [default: all, then what is new]
    #[arg(long, value_name = "DATE")]
    since: Option<Time>,
    #[command(flatten)]
    site: Site,
}

impl SyncArgs {
    pub fn run(&self) -> Outcome {
        if self.site.shared.as_of.is_some() {
            return Err(Failure::usage(
                "a sync always reaches to the present",
                "Give --as-of to `git rework audit`.",
            ));
        }
        let (workspace, progress) = (self.site.open()?, Progress::default());
        let environment = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let request = SyncRequest {
            named: Named {
                forge: self.forge,
                url: self.url.clone(),
                project: self.project.clone(),
            },
            jira_url: self.jira_url.clone().or_else(|| environment("JIRA_URL")),
            since: self.since,
            environment: &environment,
            notify: &|message| output::tell("note", message),
            progress: &progress,
        };
        let synced = output::with_progress("Syncing", &progress, || request.run(&workspace))?;
        output::warn(&synced.findings);
        uncut_text(
            &Output::default(),
            &document(&synced, workspace.store_folder()),
        )?;
        self.site.shared.conclude(&synced.findings)
    }
}

fn document(synced: &Synced, store: &Path) -> Document {
    let (changes, issues) = (
        count(synced.new_changes, "change"),
        count(synced.new_issues, "issue"),
    );
    let unmeasurable = match synced.unmeasurable_changes {
        0 => String::new(),
        changes => format!(", {} of them unmeasurable,", number(changes)),
    };
    let held = format!(
        "The store holds {}{unmeasurable} in ",
        count(synced.merged_changes, "merged change")
    );
    let mut document = Document::default();
    document.lines(vec![
        Style::Foreign.of(&synced.project) + format!(": {changes} and {issues} new or updated."),
        Text::from(held) + Style::Code.of(store.display()),
        Text::from("Next: ") + Style::Code.of("git rework audit"),
    ]);
    document
}
