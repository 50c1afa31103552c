use std::path::PathBuf;

use clap::Args;
use git_rework_core::engine::attribution::sessions::SessionCheck;
use git_rework_core::engine::attribution::{Hint, Marker};
use git_rework_core::figures::stats::proportions::Fraction;
use git_rework_core::inspect::survey::{RepositorySurvey, Survey};
use git_rework_core::model::words::{count, number, percent};

use super::TextOrJson;
use crate::args::Repositories;
use crate::failure::{Failure, Outcome};
use crate::fleet::remote::Need;
use crate::output::{self, Output};
use crate::render::{Document, Style, Table, Text, cells};

/// Of overlaps, bots and unknown markers, text lists the commonest. JSON has all.
const LISTED: usize = 8;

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
    #[command(flatten)]
    repositories: Repositories,
}

impl SurveyArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let fleet = self.repositories.fleet()?;
        let sessions = self.claude_sessions.then(session_store).transpose()?;
        let sample = self.sample.unwrap_or(0);
        let visited = output::with_progress("Reading commits", &fleet.progress, || {
            fleet.visit(Need::Commits, |annotated| {
                Ok(RepositorySurvey::of(annotated, sample, sessions.as_deref()))
            })
        })?;
        let survey = Survey::of(visited.results, visited.findings);
        output::warn(&survey.findings);
        format.write(&self.output, &survey, || document(&survey))?;
        self.repositories.shared.conclude(&survey.findings)
    }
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
        let line = |survey: &RepositorySurvey| {
            let agents: Vec<_> = survey
                .agents
                .iter()
                .take(3)
                .map(|agent| &*agent.name)
                .collect();
            cells![
                Style::Foreign.of(&survey.repository),
                number(survey.commits),
                part(survey.agent_share),
                Style::Foreign.of(agents.join(", "))
            ]
        };
        document.table(Table::new(
            &["~repository", ">commits", ">by agents", "~main agents"],
            survey.repositories.iter().map(line),
        ));
    }
    for repository in &survey.repositories {
        describe(&mut document, repository);
    }
    document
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
    let roles = survey
        .roles
        .iter()
        .map(|role| format!("{} {}", number(role.commits), role.name).replace("human", "unmarked"));
    let roles = roles.collect::<Vec<_>>().join(", ");
    document.paragraph(format!(
        "Agents took part in at least {}: {roles}.",
        percent(survey.agent_share.share)
    ));

    let mut add = |titles: &[&str], rows: Vec<Vec<Text>>| {
        if !rows.is_empty() {
            document.table(Table::new(titles, rows));
        }
    };
    let markers = survey.markers.iter().map(|used| {
        cells![
            names(std::slice::from_ref(&used.marker)),
            number(used.commits),
            number(used.alone)
        ]
    });
    add(
        &["~marker", ">commits", ">with no other"],
        markers.collect(),
    );
    add(
        &["~markers that come together", ">commits"],
        survey
            .overlaps
            .iter()
            .take(LISTED)
            .map(|set| cells![names(&set.name), number(set.commits)])
            .collect(),
    );
    add(
        &["~bot", ">commits"],
        survey
            .bots
            .iter()
            .take(LISTED)
            .map(|bot| cells![Style::Foreign.of(&bot.name), number(bot.commits)])
            .collect(),
    );
    let unknown = survey.unknown_markers.iter().take(LISTED).map(|hint| {
        let (kind, text) = match &hint.name {
            Hint::Trailer(key) => ("trailer ", key),
            Hint::Identity(name) => ("identity ", name),
        };
        cells![
            Text::from(kind) + Style::Foreign.of(text),
            number(hint.commits)
        ]
    });
    add(
        &["~looks like an agent, but matches no rule", ">commits"],
        unknown.collect(),
    );
    let landings = survey.landings.iter().map(|path| {
        cells![
            path.cohort.to_string(),
            part(path.merged),
            part(path.direct),
            part(path.squashed)
        ]
    });
    add(
        &["landings", ">by merge", ">direct", ">squashes naming a PR"],
        landings.collect(),
    );
    let drawn = survey.sample.iter().map(|specimen| {
        let marker = if specimen.markers.is_empty() {
            Style::Faint.of("none")
        } else {
            names(&specimen.markers)
        };
        cells![
            Style::Code.of(specimen.commit.short()),
            marker,
            Style::Foreign.of(&specimen.subject)
        ]
    });
    add(&["sample", "~marker", "~subject"], drawn.collect());

    let mut notes =
        vec!["A squash or a rebase looks direct, so direct does not mean unreviewed.".to_owned()];
    if !survey.unknown_markers.is_empty() {
        notes.push(
            "To count an unknown marker, add a rule to .git-rework.toml (git rework init)."
                .to_owned(),
        );
    }
    if survey.git_ai_notes + survey.skipped_notes > 0 {
        notes.push(format!(
            "Read {}, and skipped {}.",
            count(survey.git_ai_notes, "git-ai note"),
            number(survey.skipped_notes)
        ));
    }
    notes.extend(survey.claude_sessions.as_ref().map(sessions));
    document.list(notes);
}

fn part(fraction: Fraction) -> String {
    format!("{} ({})", number(fraction.count), percent(fraction.share))
}

fn names(markers: &[Marker]) -> Text {
    Style::Foreign.of(markers
        .iter()
        .map(|marker| format!("{} {}", marker.agent, marker.kind))
        .collect::<Vec<_>>()
        .join(" + "))
}

fn sessions(check: &SessionCheck) -> String {
    match (
        check.first.zip(check.last),
        check.marked_inside.zip(check.unmarked_inside),
    ) {
        (Some((first, last)), Some((marked, unmarked))) => format!(
            "Claude Code ran {} here from {} to {}. {marked} marked and {unmarked} unmarked commits fall inside one.",
            count(check.sessions, "session"),
            first.date(),
            last.date(),
        ),
        _ => format!(
            "Cannot corroborate: Claude Code's store has {}, none for this repository. It prunes old ones.",
            count(check.sessions_in_store, "session")
        ),
    }
}
