//! What a report is about: its repositories, commits and dates.

use git_rework_core::figures::report::Report;
use git_rework_core::model::words::{count, number, spoken_date};
use git_rework_core::model::{Cohort, Run, Time};

use crate::render::{Style, Text};

/// The repository's name, or how many there are.
pub fn name(report: &Report) -> String {
    match &report.repositories[..] {
        [only] => only.name.to_string(),
        several => count(several.len(), "repository"),
    }
}

/// The repositories, the date that they stand at, and what was selected.
pub fn describe(report: &Report) -> Text {
    let text = match &report.repositories[..] {
        [only] => {
            let tip = Style::Code
                .of(only.run.tip.short())
                .linked(only.run.link(only.run.tip));
            Style::Foreign.of(&only.name) + " at " + tip
        }
        _ => name(report).into(),
    };
    let Some(run) = report.run() else {
        return text;
    };
    text + format!(", as of {}", spoken_date(as_of(report))) + selection(run)
}

/// The latest moment that any repository stands at.
pub fn as_of(report: &Report) -> Time {
    let moments = report
        .repositories
        .iter()
        .map(|repository| repository.run.as_of);
    moments.max().unwrap_or_default()
}

fn selection(run: &Run) -> Text {
    let mut text = Text::default();
    for path in &run.paths {
        text = text + ", in " + Style::Foreign.of(path);
    }
    for flag in run.sample.iter().chain(&run.filters) {
        text = text + ", with " + Style::Foreign.of(flag);
    }
    text
}

/// The commits that the answer rests on. A digest tells its own in its first statement.
pub fn commits(report: &Report) -> Option<String> {
    if report.digest_days.is_some() {
        return None;
    }
    let (commits, period, days) = match &report.shorter_window {
        Some(shorter) => (
            shorter.comparison.measured_commits,
            shorter.comparison.period,
            shorter.days,
        ),
        None => (counted_commits(report), report.period, report.window()?),
    };
    let Some(period) = period.filter(|_| commits != [0, 0]) else {
        let too_young = report.commits.too_young;
        return (too_young > 0)
            .then(|| format!("Too young to measure: {}", count(too_young, "commit")));
    };
    let [agent, rest] = commits;
    let all = format!(
        "{} that landed {period}, each followed for {}.",
        count(agent + rest, "commit"),
        count(days, "day")
    );
    Some(match commits {
        [0, _] => all,
        [_, 0] => all + " All are marked as an AI agent's.",
        _ => format!(
            "{all} Marked as an AI agent's, such as by a Co-authored-by line: {}. The rest: {}.",
            number(agent),
            number(rest)
        ),
    })
}

/// The agent and the unmarked commits of the plain counts.
pub fn counted_commits(report: &Report) -> [usize; 2] {
    [Cohort::Agent, Cohort::Human].map(|cohort| {
        report
            .cohort(cohort)
            .map_or(0, |summary| summary.lines.commits)
    })
}

/// As `12 agent commits and 30 others`.
pub fn by_cohort(commits: [usize; 2]) -> String {
    match commits {
        [0, rest] => count(rest, "commit"),
        [agent, 0] => count(agent, "agent commit"),
        [agent, 1] => format!("{} and 1 other", count(agent, "agent commit")),
        [agent, rest] => format!(
            "{} and {} others",
            count(agent, "agent commit"),
            number(rest)
        ),
    }
}

/// For commits that are too young only because nothing has landed since.
pub fn stopped_clock(as_of: Time) -> Text {
    if as_of.date() >= Time::now().date() {
        return Text::default();
    }
    Text::from(format!(" That is as of {}; ", as_of.date()))
        + Style::Code.of("--as-of now")
        + " counts the days since."
}
