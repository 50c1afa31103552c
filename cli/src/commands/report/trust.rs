//! How far the data can be trusted.

use git_rework_core::figures::compare::HEAVIEST;
use git_rework_core::figures::period::StaleCopy;
use git_rework_core::figures::report::{Report, Situation, ThrownAway};
use git_rework_core::figures::stats::proportions::Fraction;
use git_rework_core::model::finding::Gravity;
use git_rework_core::model::words::{count, number, percent, spoken_date};
use git_rework_core::model::{Finding, FindingKind};

use crate::commands::doctor::remedy;
use crate::render::{Style, Text};

const REPOSITORIES_NAMED: usize = 5;
/// Lines thrown away before landing are told once they are one for this many that landed.
const LANDED_PER_THROWN_AWAY: u64 = 100;
const FEWEST_LINES_TOLD: u64 = 20;
/// Doubtful markers are told once they are one in this many.
const MARKERS_PER_DOUBTFUL: usize = 20;

/// What may make the answer wrong, with at most `most` findings spelt out.
pub fn cautions(report: &Report, most: usize) -> Vec<Text> {
    let mut findings: Vec<_> = report
        .findings
        .iter()
        .filter(|finding| bears_on_answer(report, finding))
        .collect();
    findings.sort_by_key(|finding| (!finding.is_doubt, finding.kind.gravity() == Gravity::Advice));
    let (told, untold) = findings.split_at(most.min(findings.len()));

    let mut cautions = Vec::from_iter(failures(&report.findings));
    // Without a commit, the answer says it all.
    if report.situation() != Situation::NoCommits {
        cautions.extend(stale(&report.comparison.stale));
    }
    let is_named = report.repositories.len() > 1;
    cautions.extend(
        told.iter()
            .map(|finding| Style::Caution.of("Caution: ") + describe(finding, is_named)),
    );
    if !untold.is_empty() {
        let mut repositories: Vec<_> = untold.iter().map(|finding| &*finding.repository).collect();
        repositories.sort_unstable();
        repositories.dedup();
        cautions.push(
            Style::Caution.of("Caution: ")
                + Style::Code.of("git rework doctor")
                + format!(" explains {} about ", count(untold.len(), "other doubt"))
                + names(repositories.into_iter().map(|name| Style::Foreign.of(name)))
                + ".",
        );
    }
    cautions
}

/// The others are told elsewhere, or change too little.
fn bears_on_answer(report: &Report, finding: &Finding) -> bool {
    match finding.kind {
        FindingKind::Failed
        | FindingKind::UnknownMarkers
        | FindingKind::DateReversals
        | FindingKind::Duplicate
        | FindingKind::NotSelected => false,
        FindingKind::EditorCredits => {
            let runs = report.repositories.iter().map(|repository| &repository.run);
            let credits: usize = runs.map(|run| run.editor_credits as usize).sum();
            MARKERS_PER_DOUBTFUL * credits >= report.commits.marked
        }
        _ => true,
    }
}

fn describe(finding: &Finding, names_repository: bool) -> Text {
    // The cause of a failure can quote anything, and other messages quote names of repositories
    // and branches.
    let is_plain = finding
        .message
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || " ,.-'()%".contains(c));
    let style = if is_plain && !finding.is_failure() {
        Style::Plain
    } else {
        Style::Foreign
    };
    let place = if names_repository {
        Style::Foreign.of(&finding.repository) + ": "
    } else {
        Text::default()
    };
    place + style.of(&finding.message) + ". " + remedy(finding)
}

/// The first few, and how many more there are.
fn names(all: impl ExactSizeIterator<Item = Text>) -> Text {
    let more = all.len().saturating_sub(REPOSITORIES_NAMED);
    let mut text = Text::default();
    for (position, name) in all.take(REPOSITORIES_NAMED).enumerate() {
        text = text + if position == 0 { "" } else { ", " } + name;
    }
    if more > 0 {
        text + format!(" and {} more", number(more))
    } else {
        text
    }
}

/// Says that the result is partial, if it is.
pub fn failures(findings: &[Finding]) -> Option<Text> {
    let failed: Vec<_> = findings
        .iter()
        .filter(|finding| finding.is_failure())
        .collect();
    (!failed.is_empty()).then(|| {
        Style::Caution.of(format!(
            "Partial: {} could not be read: ",
            count(failed.len(), "repository")
        )) + names(
            failed
                .iter()
                .map(|finding| Style::Foreign.of(&finding.repository)),
        )
    })
}

/// Names the repositories whose history ends early.
pub fn stale(copies: &[StaleCopy]) -> Option<Text> {
    (!copies.is_empty()).then(|| {
        Style::Caution.of("Caution: ")
            + "nothing has landed lately in "
            + names(copies.iter().map(stale_copy))
            + ". Fetch, if a copy is out of date."
    })
}

fn stale_copy(copy: &StaleCopy) -> Text {
    let end = copy
        .last_landing
        .map_or("nothing to measure".to_owned(), |last| {
            format!("since {}", spoken_date(last))
        });
    Style::Foreign.of(&copy.repository) + format!(" ({end})")
}

/// What the words mean, and what the figures leave out.
pub fn notes(report: &Report) -> Vec<Text> {
    let mut notes = Vec::from_iter(thrown_away(report).map(Text::from));
    if report.answering().conclusion.adjusted.is_judged()
        || report.answering().trend.agent.is_judged()
    {
        notes.push(format!("A lost line need not be a bug. Large commits count as {HEAVIEST} lines, so none decides.").into());
    }
    notes.extend(the_rest(report));
    notes
}

fn thrown_away(report: &Report) -> Option<String> {
    let ThrownAway { agent, human } = report.thrown_away;
    let shorter = report.shorter_window.as_ref();
    let landed = shorter
        .map_or(report.overall, |shorter| shorter.overall)
        .added;
    if LANDED_PER_THROWN_AWAY * (agent.count + human.count) < landed.max(1) {
        return None;
    }
    let rest = if report.commits.marked > 0 {
        "by the rest"
    } else {
        "in all"
    };
    let parts = [part(agent, "by agents"), part(human, rest)];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| {
        format!(
            "Written on branches but thrown away before landing, so not counted above: {}.",
            parts.join(", and ")
        )
    })
}

fn part(lines: Fraction, whose: &str) -> Option<String> {
    Some(format!(
        "{} of {} {whose}",
        percent(lines.share.filter(|_| lines.of >= FEWEST_LINES_TOLD)?),
        count(lines.of, "line")
    ))
}

fn the_rest(report: &Report) -> Option<Text> {
    let [agent, rest] = report.answering().measured_commits;
    let mut text = if agent > 0 && rest > 0 {
        Text::from("Agents do not always leave a marker, so \"the rest\" may hold their work too.")
    } else if report.commits.total > report.commits.marked {
        Text::from("A commit without an agent's marker may still be an agent's.")
    } else {
        return None;
    };
    let unknown: u32 = report
        .repositories
        .iter()
        .map(|repository| repository.run.unknown_markers)
        .sum();
    if unknown > 0 {
        let lists = format!(
            " lists {} that may be an agent's.",
            count(unknown, "unknown marker")
        );
        text = text + " " + Style::Code.of("git rework survey") + lists;
    }
    Some(text)
}

/// Every finding and warning, for a format that has room.
pub fn in_full(report: &Report) -> Vec<Text> {
    let commits = report.commits;
    let mut items = vec![
        Text::from(format!(
            "Of {}, {} measured, {} too young, {} without counted lines and {} unmeasurable. \
             Bots' commits are left out of every comparison.",
            count(commits.total, "commit"),
            number(commits.measured),
            number(commits.too_young),
            number(commits.no_lines),
            number(commits.unmeasurable),
        )),
        Text::from(
            "Comparisons weigh and match commits, so their rates differ from the plain counts. \
             \"At worst\" is the end of a 95% interval.",
        ),
        Text::from("Unmarked work by agents makes any real difference look smaller."),
    ];
    let comparison = report.answering();
    if comparison.conclusion.adjusted.is_judged() {
        let warnings = comparison.warnings.iter();
        items.extend(warnings.map(|warning| warning.as_str().into()));
    }
    items.extend(
        report
            .findings
            .iter()
            .map(|finding| describe(finding, true)),
    );
    items
}
