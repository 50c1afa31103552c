//! How loss differs by month, by model, by agent and by repository.

use std::cmp::Reverse;

use git_rework_core::figures::compare::{
    Direction, Drift, Estimate, InstructionChange, Matchup, MonthLoss, NamedEstimate, Rivals,
    Trend, TrendMonth, Verdict,
};
use git_rework_core::figures::report::{Report, Situation};
use git_rework_core::model::words::{count, number, percent, spoken_date, spoken_month};

use super::pointers::{id, placed};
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
    let mut lines = Vec::from_iter(month_line(
        "agents",
        months,
        |month| month.agent,
        &trend.agent,
    ));
    let rest = if has_agents { "the rest" } else { "all" };
    lines.extend(month_line(rest, months, |month| month.human, &trend.human));

    let names: Vec<_> = months.iter().map(month_title).collect();
    let mut titles = vec!["lines lost"];
    titles.extend(names.iter().map(String::as_str));
    titles.push("~");
    let since = if months.len() < trend.months.len() {
        format!(" Trend of {period}")
    } else {
        String::new()
    };
    document
        .heading(format!("Is it getting better?{since}"))
        .table(Table::new(&titles, lines));
    let is_marked = months.iter().any(|month| month.instructions_changed);
    document.list(
        against_the_rest(trend)
            .map(Text::from)
            .into_iter()
            .chain(instructions(report, trend, is_marked)),
    );
    document
}

fn month_title(month: &TrendMonth) -> String {
    let mark = if month.instructions_changed { "*" } else { "" };
    format!(">{mark}{}", spoken_month(&month.name))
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

fn direction(drift: &Drift) -> &'static str {
    match (drift.direction, drift.leaning()) {
        (Direction::TooLittleData, _) => "too few commits",
        (Direction::Rising, _) => "rising",
        (Direction::Falling, _) => "falling",
        (_, Some(Direction::Rising)) => "rising, but not clearly",
        (_, Some(Direction::Falling)) => "falling, but not clearly",
        _ => "no clear change",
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
        Direction::TooLittleData => trend.agent.is_judged().then_some(
            "There is too little other work to set this against, so a change may have any cause.",
        ),
    }
}

fn instructions(report: &Report, trend: &Trend, is_marked: bool) -> Option<Text> {
    let changes = &trend.instruction_changes;
    let last = changes.first()?;
    let mark = if is_marked { "* " } else { "" };
    let how_often = match changes.len() {
        1 => String::new(),
        changes => format!(" {} times, last", number(changes)),
    };
    let date = spoken_date(last.landed_at);
    let lead = format!("{mark}Agents' instructions changed{how_often} on {date}: ");
    Some(Text::from(lead) + changed_file(report, last) + " in " + id(last.commit, &last.url) + ".")
}

fn changed_file(report: &Report, change: &InstructionChange) -> Text {
    // The nearer the top, the more work it governs.
    let file = change
        .files
        .iter()
        .min_by_key(|file| file.len())
        .map_or("", |file| file);
    placed(report, &change.repository, file)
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
            .heading("Which model or agent lasts better? Compared in the same way")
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
    if items.is_empty() && (is_the_question || !rivals.pairs.is_empty()) {
        items.push(Text::from(format!("By {kind}: ")) + why_no_pair(rivals));
    }
    items
}

fn matchup(pair: &Matchup) -> Text {
    let estimate = &pair.estimate;
    let meaning = match estimate.verdict {
        Verdict::AgentHigher if pair.stands_out => "the first clearly loses more",
        Verdict::AgentLower if pair.stands_out => "the first clearly loses less",
        _ => "no clear difference",
    };
    Style::Foreign.of(&pair.first)
        + format!(
            " lost {} ({}), ",
            percent(estimate.agent_loss),
            count(estimate.agent_commits, "commit")
        )
        + Style::Foreign.of(&pair.second)
        + format!(
            " {} ({}): {meaning}.",
            percent(estimate.human_loss),
            number(estimate.human_commits)
        )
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
        _ => text + " did too little similar work in the same months.",
    }
}

/// At most `most` repositories: those that stand out, and then those with most to compare.
pub fn repositories(report: &Report, most: usize) -> Document {
    let mut document = Document::default();
    let all = &report.answering().repositories;
    let mut shown: Vec<_> = all.iter().collect();
    shown.sort_by_key(|entry| Reverse((entry.stands_out, entry.estimate.fewer_commits())));
    shown.truncate(most);
    if shown.iter().any(|entry| entry.estimate.is_judged()) {
        let part = if shown.len() < all.len() {
            format!(" ({} of {})", shown.len(), number(all.len()))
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
    let Estimate {
        agent_loss,
        human_loss,
        verdict,
        ..
    } = entry.estimate;
    let name = Style::Foreign.of(&entry.name);
    let meaning = match verdict {
        Verdict::TooLittleData => return cells![name, "", "", "too little data"],
        Verdict::AgentHigher if entry.stands_out == Some(true) => "agents clearly lose more",
        Verdict::AgentLower if entry.stands_out == Some(true) => "agents clearly lose less",
        _ => "no clear difference",
    };
    cells![name, percent(agent_loss), percent(human_loss), meaning]
}
