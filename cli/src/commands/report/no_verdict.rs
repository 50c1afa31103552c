//! What the report says where it compares nothing: why not, and the plain counts.

use git_rework_core::figures::period::is_narrowed;
use git_rework_core::figures::report::Report;
use git_rework_core::figures::report::cohort::CohortSummary;
use git_rework_core::figures::stats::THIN_CELL;
use git_rework_core::model::words::{count, number, percent, spoken_date};
use git_rework_core::model::{Cohort, LineCount};

use super::statement::Statement;
use super::{pointers, scope};
use crate::render::Text;

pub fn digest(report: &Report, days: u32) -> Statement {
    let span = format!(
        "the {} to {}",
        count(days, "day"),
        spoken_date(scope::as_of(report))
    );
    let window = count(report.window().unwrap_or_default(), "day");
    let commits = scope::counted_commits(report);
    let Some(period) = report.period.filter(|_| commits != [0, 0]) else {
        let title = format!("No commit turned {window} old in {span}.");
        return Statement::new(title, "So there is nothing new to read.");
    };
    let title = format!(
        "In {span}, {} turned {window} old.",
        scope::by_cohort(commits)
    );
    Statement::new(title, format!("That is what landed {period}. ")).then(plain_loss(report))
}

pub fn no_commits(report: &Report) -> Statement {
    let Some(run) = report.run() else {
        return Statement::new("No commit to measure.", "No repository has one.");
    };
    let days = count(run.lookback, "day");
    let detail = if !run.paths.is_empty() {
        format!(
            "None of the last {days} matches. Check --path, which starts at the repository's top, or try"
        )
    } else if is_narrowed(run) {
        format!("None of the last {days} matches. Check the filters, or try")
    } else {
        format!("None landed in the last {days}. Try")
    };
    Statement::new("No commit to measure.", detail + " a longer --lookback.")
}

pub fn nothing_measurable() -> Statement {
    Statement::new(
        "Nothing could be measured.",
        "The history is incomplete; see below.",
    )
}

pub fn nothing_old_enough(report: &Report) -> Statement {
    if report.commits.too_young == 0 {
        return Statement::new(
            "Nothing to measure.",
            "These commits only delete or move lines, or change files that tools write.",
        );
    }
    let window = count(report.window().unwrap_or_default(), "day");
    let why = format!("No commit that added lines is {window} old yet.");
    Statement::new("Nothing is old enough to measure.", why).then(waiting(report))
}

pub fn early_figures(report: &Report) -> Statement {
    let window = count(report.run().map_or(0, |run| run.window), "day");
    let why = format!("No commit is {window} old yet, so these are early figures. ");
    Statement::new("Too early for a verdict.", why)
        .then(plain_loss(report))
        .then(waiting(report))
}

fn waiting(report: &Report) -> Text {
    scope::stopped_clock(scope::as_of(report))
}

pub fn no_markers(report: &Report) -> Statement {
    let title = if report.run().is_some_and(is_narrowed) {
        "None of the selected commits is marked as an agent's, so there is no comparison."
    } else {
        "No commit is marked as an agent's, so there is no comparison."
    };
    Statement::new(title, plain_loss(report))
}

pub fn too_little_data(report: &Report) -> Statement {
    let why = match report.comparison.measured_commits {
        [0, _] if report.commits.marked > 0 && report.digest_days.is_none() => format!(
            "Of {}, none has both added lines and been followed for {}.",
            count(report.commits.marked, "agent commit"),
            count(report.window().unwrap_or_default(), "day"),
        ),
        _ => report.comparison.wording.detail.clone(),
    };
    let statement = Statement::new("Too little data to compare agent code with the rest.", why);
    if report.digest_days.is_some() {
        return statement;
    }
    statement.then(" ").then(plain_loss(report))
}

/// Each cohort's plain counts, which compare nothing.
fn plain_loss(report: &Report) -> Text {
    match [Cohort::Agent, Cohort::Human].map(|cohort| report.cohort(cohort)) {
        [Some(agent), Some(rest)] => {
            let sentences = format!(
                "{} agents lost {} (rewritten or deleted), and the rest {}. Their work differs, \
                 so do not compare the two.",
                within(report),
                lost_lines(agent.lines),
                lost_lines(rest.lines),
            );
            Text::from(sentences)
                + outlier(agent, "agents' lost lines")
                + outlier(rest, "the rest's lost lines")
        }
        [Some(_), None] => agents_loss(report),
        [None, Some(rest)] if report.commits.marked > 0 => one_loss(report, "the rest", rest),
        [None, Some(all)] => one_loss(report, "these commits", all),
        [None, None] => "Only bots' commits are measured.".into(),
    }
}

pub fn agents_loss(report: &Report) -> Text {
    let agent = report.cohort(Cohort::Agent);
    agent.map_or_else(Text::default, |agent| one_loss(report, "agents", agent))
}

fn one_loss(report: &Report, who: &str, summary: &CohortSummary) -> Text {
    let lost = lost_lines(summary.lines);
    let sentence = format!(
        "{} {who} lost {lost} (rewritten or deleted).",
        within(report)
    );
    Text::from(sentence) + outlier(summary, "the lost lines")
}

fn within(report: &Report) -> String {
    let days = report.window().unwrap_or_default();
    format!("Within {},", count(days, "day"))
}

/// A few commits make no rate.
fn lost_lines(lines: LineCount) -> String {
    let added = count(lines.added, "line");
    if lines.commits < THIN_CELL {
        format!("{} of {added}", number(lines.lost))
    } else {
        format!("{} of {added}", percent(lines.loss))
    }
}

fn outlier(summary: &CohortSummary, lines: &str) -> Text {
    match &summary.outlier {
        Some(outlier) if summary.lines.commits > 1 => {
            Text::from(" ") + pointers::outlier(outlier, lines)
        }
        _ => Text::default(),
    }
}
