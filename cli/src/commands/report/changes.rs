//! How loss differs by month, by model, by agent and by repository.

use std::cmp::Reverse;

use git_rework_core::figures::compare::{
    Direction, Drift, InstructionChange, Matchup, MonthLoss, NamedEstimate, Rivals, Trend,
    TrendMonth, Verdict,
};
use git_rework_core::figures::outlier::Deed;
use git_rework_core::figures::report::{Report, Situation};
use git_rework_core::model::words::{count, number, percent, spoken_date, spoken_month};

use super::pointers::{self, id};
use crate::render::{Document, Style, Table, Text, cells};

const RIVALS_NAMED: usize = 3;

/// Loss in each of the last `most` months, and whether it is getting better.
pub fn trend(report: &Report, most: usize) -> Document {
    let mut document = Document::default();
    let comparison = report.answering();
    let trend = &comparison.trend;
    let Some(period) = comparison
        .period
        .filter(|_| trend.agent.is_judged() || trend.human.is_judged())
    else {
        return document;
    };
    let months = &trend.months[trend.months.len().saturating_sub(most)..];
    let has_agents = comparison.measured_commits[0] > 0;
    let rest = if has_agents { "the rest" } else { "all" };
    let lines = [
        month_line("agents", months, |month| month.agent, &trend.agent),
        month_line(rest, months, |month| month.human, &trend.human),
    ];
    let names: Vec<_> = months.iter().map(month_title).collect();
    let mut titles = vec![""];
    titles.extend(names.iter().map(String::as_str));
    titles.push("~");

    let mut notes = Vec::new();
    if months.len() < trend.months.len() {
        notes.push(format!("The trend is that of {period}.").into());
    }
    notes.extend(against_the_rest(trend).map(Text::from));
    notes.extend(worst_month(report, months));
    // One repository's instructions say little of a trend over several.
    if report.repositories.len() == 1 {
        notes.extend(instructions(trend));
    }
    document
        .heading("Is it getting better? Lines lost, by the month in which they landed")
        .table(Table::new(&titles, lines.into_iter().flatten()))
        .list(notes);
    document
}

fn month_title(month: &TrendMonth) -> String {
    format!(">{}", spoken_month(&month.name))
}

fn month_line(
    name: &str,
    months: &[TrendMonth],
    own: fn(&TrendMonth) -> MonthLoss,
    drift: &Drift,
) -> Option<Vec<Text>> {
    let mut line = cells![name];
    line.extend(
        months
            .iter()
            .map(|month| Text::from(percent(own(month).loss))),
    );
    line.push(direction(drift).into());
    months
        .iter()
        .any(|month| own(month).loss.is_some())
        .then_some(line)
}

pub fn direction(drift: &Drift) -> &'static str {
    match (drift.direction, drift.leaning) {
        (Direction::TooLittleData, _) => "too little data",
        (Direction::Rising, _) => "clearly rising",
        (Direction::Falling, _) => "clearly falling",
        (_, Some(Direction::Rising)) => "rising, may be chance",
        (_, Some(Direction::Falling)) => "falling, may be chance",
        _ => "no clear trend",
    }
}

/// What the rest, as a control, says of a change in agent work.
fn against_the_rest(trend: &Trend) -> Option<&'static str> {
    let is_changing = matches!(
        trend.agent.direction,
        Direction::Rising | Direction::Falling
    );
    match trend.gap.direction {
        Direction::Rising => Some("Set against the rest, agent code is clearly getting worse."),
        Direction::Falling => Some("Set against the rest, agent code is clearly getting better."),
        Direction::NoClearChange => is_changing.then_some(
            "Set against the rest there is no clear change, so the cause may not be agents.",
        ),
        Direction::TooLittleData => trend
            .agent
            .is_judged()
            .then_some("With so little other work to set it against, a change may have any cause."),
    }
}

/// Names the one commit that makes the worst month what it is.
fn worst_month(report: &Report, months: &[TrendMonth]) -> Option<Text> {
    // Otherwise the report's own months are of other commits than the trend's.
    if report.digest_days.is_some() || report.shorter_window.is_some() {
        return None;
    }
    let worst = months
        .iter()
        .max_by(|a, b| highest_loss(a).total_cmp(&highest_loss(b)))?;
    let cell = report.months.iter().find(|cell| cell.name == worst.name)?;
    // A month's figure caps what one commit wrote, but not what one removed.
    let outlier = cell.outlier.as_ref();
    let outlier = outlier.filter(|outlier| outlier.deed == Deed::Removed)?;
    let lines = format!("the lost lines of {}", spoken_month(&worst.name));
    Some(pointers::outlier(outlier, &lines))
}

fn highest_loss(month: &TrendMonth) -> f64 {
    let losses = [month.agent.loss, month.human.loss];
    losses.into_iter().flatten().fold(0.0, f64::max)
}

/// Names the change that the next steps offer to test, or else the last.
fn instructions(trend: &Trend) -> Option<Text> {
    let changes = &trend.instruction_changes;
    let (change, which) = match &trend.worth_testing {
        Some(change) => (change, "for example"),
        None => (changes.first()?, "last"),
    };
    let how_often = match changes.len() {
        1 => String::new(),
        changes => format!(" {} times, {which}", number(changes)),
    };
    let date = spoken_date(change.landed_at);
    Some(
        Text::from(format!(
            "Agents' instructions changed{how_often} on {date} ("
        )) + Style::Foreign.of(main_file(change))
            + ", "
            + id(change.commit, &change.url)
            + ").",
    )
}

/// The nearer the top, the more work a file governs.
fn main_file(change: &InstructionChange) -> &str {
    let files = change.files.iter();
    files.min_by_key(|file| file.len()).map_or("", |file| file)
}

/// Model against model and agent against agent, in at most `most` pairs each.
pub fn rivals(report: &Report, most: usize) -> Document {
    let comparison = report.answering();
    let is_the_question = report.situation() == Situation::NearlyAllAgents;
    let mut items = pairs("model", &comparison.by_model, most, is_the_question);
    items.extend(pairs("agent", &comparison.by_agent, most, is_the_question));
    let mut document = Document::default();
    if !items.is_empty() {
        document
            .heading("Which model or agent lasts better? Lines lost, in comparable commits")
            .list(items);
    }
    document
}

fn pairs(kind: &str, rivals: &Rivals, most: usize, is_the_question: bool) -> Vec<Text> {
    let mut items: Vec<_> = rivals
        .judged()
        .take(most)
        .map(|pair| Text::from(format!("By {kind}: ")) + matchup(pair))
        .collect();
    if items.is_empty() && is_the_question && most > 0 {
        items.push(Text::from(format!("By {kind}: ")) + why_no_pair(rivals));
    }
    items
}

fn matchup(pair: &Matchup) -> Text {
    let estimate = &pair.estimate;
    let meaning = match estimate.verdict {
        Verdict::AgentHigher if pair.stands_out => {
            Style::Foreign.of(&pair.first) + " clearly loses more."
        }
        Verdict::AgentLower if pair.stands_out => {
            Style::Foreign.of(&pair.second) + " clearly loses more."
        }
        _ => "no clear difference.".into(),
    };
    rival(&pair.first, estimate.agent_loss, estimate.agent_commits)
        + ", "
        + rival(&pair.second, estimate.human_loss, estimate.human_commits)
        + ": "
        + meaning
}

fn rival(name: &str, loss: Option<f64>, commits: usize) -> Text {
    Style::Foreign.of(name) + format!(" {} ({})", percent(loss), count(commits, "commit"))
}

fn why_no_pair(rivals: &Rivals) -> Text {
    let mut text = Text::default();
    for (position, rival) in rivals.used.iter().take(RIVALS_NAMED).enumerate() {
        let separator = if position == 0 { "" } else { ", " };
        text = text
            + separator
            + Style::Foreign.of(&rival.name)
            + format!(" ({})", count(rival.commits, "commit"));
    }
    match rivals.used.len() {
        0 => Text::from("no commit names one. ") + Style::Code.of("--transcripts") + " finds them.",
        1 => text + " is the only one named.",
        _ => text + ": too few of them are comparable.",
    }
}

/// At most `most` repositories: those that stand out, and then those with most to compare.
pub fn leading(all: &[NamedEstimate], most: usize) -> Vec<&NamedEstimate> {
    let mut leading = Vec::from_iter(all);
    leading.sort_by_key(|entry| Reverse((entry.stands_out, entry.estimate.fewer_commits())));
    leading.truncate(most);
    leading
}

/// A table of the [`leading`] repositories.
pub fn repositories(report: &Report, most: usize) -> Document {
    let mut document = Document::default();
    let all = &report.answering().repositories;
    let shown = leading(all, most);
    if shown.iter().any(|entry| entry.estimate.is_judged()) {
        let part = if shown.len() < all.len() {
            format!(
                " ({} of {}; git rework compare has all)",
                shown.len(),
                number(all.len())
            )
        } else {
            String::new()
        };
        let titles = ["~lines lost", ">agents", ">the rest", ""];
        document
            .heading(format!("By repository{part}"))
            .table(Table::new(&titles, shown.into_iter().map(repository_line)));
    }
    document
}

fn repository_line(entry: &NamedEstimate) -> Vec<Text> {
    let estimate = &entry.estimate;
    let name = Style::Foreign.of(&entry.name);
    if !estimate.is_judged() {
        return cells![name, "", "", repository_verdict(entry)];
    }
    let [agent, rest] = [estimate.agent_loss, estimate.human_loss].map(percent);
    cells![name, agent, rest, repository_verdict(entry)]
}

pub fn repository_verdict(entry: &NamedEstimate) -> &'static str {
    match entry.estimate.verdict {
        Verdict::TooLittleData => "too little data",
        Verdict::AgentHigher if entry.stands_out == Some(true) => "agents clearly lose more",
        Verdict::AgentLower if entry.stands_out == Some(true) => "agents clearly lose less",
        Verdict::AgentHigher => "agents lose more, may be chance",
        Verdict::AgentLower => "agents lose less, may be chance",
        Verdict::NoClearDifference => "no clear difference",
    }
}
