use std::path::PathBuf;

use clap::Args;
use git_rework_core::engine::attribution::sessions::SessionCheck;
use git_rework_core::engine::attribution::{Hint, Marker};
use git_rework_core::figures::stats::proportions::Fraction;
use git_rework_core::inspect::survey::{
    Landings, MarkerUse, RepositorySurvey, Specimen, Survey, Tally,
};
use git_rework_core::model::Role;
use git_rework_core::model::words::{count, number, percent};
use git_rework_core::pipeline::labels::Labels;
use git_rework_core::repo::git::Repository;

use super::TextOrJson;
use crate::args::Repositories;
use crate::failure::{Failure, Outcome};
use crate::fleet::remote::Need;
use crate::output::{self, Output};
use crate::render::{Document, Style, Table, Text, cells};

/// Of overlaps, bots and unknown markers, text lists the commonest. JSON has all.
const LISTED: usize = 8;
const MAIN_AGENTS: usize = 3;
const DIRECT_IS_NOT_UNREVIEWED: &str =
    "A squash or a rebase looks direct, so direct does not mean unreviewed.";
const HOW_TO_ADD_A_RULE: &str =
    "To count an unknown marker, add a rule to .git-rework.toml (git rework init).";

/// Agent share, markers and landing paths, from commit messages alone
#[derive(Args)]
pub struct SurveyArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<TextOrJson>,
    #[command(flatten)]
    output: Output,
    /// List N marked and N unmarked commits, with what decided each, for a person to check
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Cross-check with Claude Code's session store. Only times and folders are read
    #[arg(long)]
    claude_sessions: bool,
    /// Override roles from a CSV with the columns commit,role
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    repositories: Repositories,
}

impl SurveyArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let mut fleet = self.repositories.fleet()?;
        fleet.sources.labels = self.labels.as_deref().map(Labels::read).transpose()?;
        let sessions = self.claude_sessions.then(session_store).transpose()?;
        let sample = self.sample.unwrap_or(0);
        let visited = output::with_progress("Reading commits", &fleet.progress, || {
            fleet.visit(Need::Commits, |annotated| {
                let git_dir = annotated.project.repo.common_dir().to_owned();
                Ok((
                    RepositorySurvey::of(annotated, sample, sessions.as_deref()),
                    git_dir,
                ))
            })
        })?;
        let (surveys, git_dirs): (Vec<_>, Vec<_>) = visited.results.into_iter().unzip();
        if let Some(labels) = &fleet.sources.labels {
            verify_labels(labels, &git_dirs)?;
        }
        let survey = Survey::of(surveys, visited.findings);
        output::warn(&survey.findings);
        format.write(&self.output, &survey, || document(&survey))?;
        self.repositories.shared.conclude(&survey.findings)
    }
}

/// A label may name a commit from before the lookback.
fn verify_labels(labels: &Labels, git_dirs: &[PathBuf]) -> Outcome {
    let repos: Vec<_> = git_dirs
        .iter()
        .filter_map(|dir| Repository::open(dir).ok())
        .collect();
    Ok(labels.verify(|digits| {
        repos
            .iter()
            .any(|repo| !repo.commits_starting_with(digits).is_empty())
    })?)
}

fn session_store() -> Outcome<PathBuf> {
    let chosen = std::env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from);
    chosen
        .or_else(|| Some(std::env::home_dir()?.join(".claude")))
        .ok_or_else(|| Failure::new("there is no home folder", "Set CLAUDE_CONFIG_DIR."))
}

fn document(survey: &Survey) -> Document {
    let mut document = Document::default();
    if survey.repositories.len() != 1 {
        let titles = ["~repository", ">commits", ">by agents", "~main agents"];
        document.table(Table::new(
            &titles,
            survey.repositories.iter().map(repository_line),
        ));
    }
    for repository in &survey.repositories {
        describe(&mut document, repository);
    }
    document
}

fn repository_line(survey: &RepositorySurvey) -> Vec<Text> {
    let main_agents = survey.agents.iter().take(MAIN_AGENTS);
    let names: Vec<_> = main_agents.map(|agent| &*agent.name).collect();
    cells![
        Style::Foreign.of(&survey.repository),
        number(survey.commits),
        part(survey.agent_share),
        Style::Foreign.of(names.join(", "))
    ]
}

fn describe(document: &mut Document, survey: &RepositorySurvey) {
    let scope = format!(
        " at {} · {} in {}",
        survey.tip.short(),
        count(survey.commits, "commit"),
        count(survey.lookback, "day")
    );
    document.heading(Style::Foreign.of(&survey.repository) + scope);
    if survey.commits == 0 {
        document.paragraph("Nothing landed inside the lookback.");
        return;
    }
    let roles: Vec<_> = survey.roles.iter().map(role_count).collect();
    document.paragraph(format!(
        "Agents took part in at least {}: {}.",
        percent(survey.agent_share.share),
        roles.join(", ")
    ));
    for table in tables(survey) {
        if !table.rows.is_empty() {
            document.table(table);
        }
    }
    document.list(remarks(survey));
}

fn role_count(role: &Tally<Role>) -> String {
    match role.name {
        Role::Human => format!("{} unmarked", number(role.commits)),
        name => format!("{} {name}", number(role.commits)),
    }
}

fn tables(survey: &RepositorySurvey) -> Vec<Table> {
    vec![
        Table::new(
            &["~marker", ">commits", ">with no other"],
            survey.markers.iter().map(marker_line),
        ),
        commonest("~model", &survey.models, |model| Style::Foreign.of(model)),
        commonest("~markers that come together", &survey.overlaps, |set| {
            names(set)
        }),
        commonest("~bot", &survey.bots, |bot| Style::Foreign.of(bot)),
        commonest(
            "~looks like an agent, but matches no rule",
            &survey.unknown_markers,
            hint,
        ),
        Table::new(
            &["landings", ">by merge", ">direct", ">squashes naming a PR"],
            survey.landings.iter().map(landings_line),
        ),
        Table::new(
            &["sample", "~marker", "~subject"],
            survey.sample.iter().map(specimen_line),
        ),
    ]
}

fn commonest<T>(title: &str, tallies: &[Tally<T>], label: impl Fn(&T) -> Text) -> Table {
    let listed = tallies.iter().take(LISTED);
    let lines = listed.map(|tally| cells![label(&tally.name), number(tally.commits)]);
    Table::new(&[title, ">commits"], lines)
}

fn marker_line(used: &MarkerUse) -> Vec<Text> {
    let name = names(std::slice::from_ref(&used.marker));
    cells![name, number(used.commits), number(used.alone)]
}

fn hint(hint: &Hint) -> Text {
    match hint {
        Hint::Trailer(key) => Text::from("trailer ") + Style::Foreign.of(key),
        Hint::Identity(name) => Text::from("identity ") + Style::Foreign.of(name),
    }
}

fn landings_line(landings: &Landings) -> Vec<Text> {
    cells![
        landings.cohort.to_string(),
        part(landings.merged),
        part(landings.direct),
        part(landings.squashed)
    ]
}

fn specimen_line(specimen: &Specimen) -> Vec<Text> {
    let markers = if specimen.markers.is_empty() {
        Style::Faint.of("none")
    } else {
        names(&specimen.markers)
    };
    cells![
        Style::Code.of(specimen.commit.short()),
        markers,
        Style::Foreign.of(&specimen.subject)
    ]
}

fn remarks(survey: &RepositorySurvey) -> Vec<String> {
    let mut remarks = vec![DIRECT_IS_NOT_UNREVIEWED.to_owned()];
    if !survey.unknown_markers.is_empty() {
        remarks.push(HOW_TO_ADD_A_RULE.to_owned());
    }
    if survey.git_ai_notes + survey.skipped_notes > 0 {
        remarks.push(format!(
            "Read {}, and skipped {}.",
            count(survey.git_ai_notes, "git-ai note"),
            number(survey.skipped_notes)
        ));
    }
    remarks.extend(survey.claude_sessions.as_ref().map(sessions));
    remarks
}

fn part(fraction: Fraction) -> String {
    format!("{} ({})", number(fraction.count), percent(fraction.share))
}

fn names(markers: &[Marker]) -> Text {
    let names: Vec<_> = markers
        .iter()
        .map(|marker| format!("{} {}", marker.agent, marker.kind))
        .collect();
    Style::Foreign.of(names.join(" + "))
}

fn sessions(check: &SessionCheck) -> String {
    let span = check.first.zip(check.last);
    let inside = check.marked_inside.zip(check.unmarked_inside);
    let Some(((first, last), (marked, unmarked))) = span.zip(inside) else {
        return format!(
            "Cannot corroborate: Claude Code's store has {}, none for this repository. \
             It prunes old ones.",
            count(check.sessions_in_store, "session")
        );
    };
    format!(
        "Claude Code ran {} here from {} to {}. \
         {marked} marked and {unmarked} unmarked commits fall inside one.",
        count(check.sessions, "session"),
        first.date(),
        last.date(),
    )
}
