//! Whether agent code holds up, how sure that is, or why it cannot be said.

use git_rework_core::figures::compare::{Comparison, Direction, Estimate, Fragility, Verdict};
use git_rework_core::figures::period::is_narrowed;
use git_rework_core::figures::report::{Report, Situation};
use git_rework_core::model::Cohort;
use git_rework_core::model::words::{count, in_hundred, number, percent, spoken_date, times};

use super::{pointers, scope};
use crate::render::{Style, Text};

/// Agent code holds up "about as well" only if losing more than this many times as much is ruled out.
const ABOUT_AS_WELL: f64 = 1.5;

/// A claim in a few words, and what stands behind it.
pub struct Statement {
    pub title: String,
    pub detail: Text,
}

impl Statement {
    fn new(title: impl Into<String>, detail: impl Into<Text>) -> Self {
        Self {
            title: title.into(),
            detail: detail.into(),
        }
    }

    fn then(self, more: impl Into<Text>) -> Self {
        Self {
            detail: self.detail + more,
            ..self
        }
    }

    pub fn text(&self) -> Text {
        Style::Strong.of(&self.title) + " " + self.detail.clone()
    }
}

pub fn statements(report: &Report) -> Vec<Statement> {
    let mut statements = Vec::from_iter(report.digest_days.map(|days| digest(report, days)));
    let situation = report.situation();
    statements.push(match situation {
        Situation::NoCommits => no_commits(report),
        Situation::NothingMeasurable => Statement::new(
            "Nothing could be measured.",
            "The history is incomplete; see below.",
        ),
        Situation::NothingOldEnough => Statement::new(
            "Nothing is old enough to measure.",
            "No commit with counted lines has finished its window yet.",
        )
        .then(waiting(report)),
        Situation::EarlyFigures => early_figures(report),
        Situation::NoMarkers => no_markers(report),
        Situation::NearlyAllAgents => nearly_all_agents(report),
        Situation::TooLittleData => too_little_data(report),
        Situation::Answered => against_the_rest(report),
    });
    if situation == Situation::NearlyAllAgents && report.answering().conclusion.adjusted.is_judged()
    {
        statements.push(against_the_rest(report));
    }
    statements
}

fn digest(report: &Report, days: u32) -> Statement {
    let span = format!(
        "the {} to {}",
        count(days, "day"),
        spoken_date(scope::as_of(report))
    );
    let window = count(report.window().unwrap_or_default(), "day");
    let commits = scope::counted_commits(report);
    let Some(period) = report.period.filter(|_| commits != [0, 0]) else {
        let title = format!("No commit finished its {window} in {span}.");
        return Statement::new(title, "So there is nothing new to read.");
    };
    let title = format!(
        "In {span}, {} finished their {window}.",
        scope::by_cohort(commits)
    );
    Statement::new(title, format!("They landed {period}. ")).then(plain_loss(report))
}

fn no_commits(report: &Report) -> Statement {
    let advice = match report.run() {
        Some(run) if !run.paths.is_empty() => {
            "Check --path, which starts at the repository's top, or try"
        }
        Some(run) if !run.filters.is_empty() => "Check the filters, or try",
        _ => "Try",
    };
    let detail = format!("None inside the lookback matches. {advice} a longer --lookback.");
    Statement::new("No commit to measure.", detail)
}

fn early_figures(report: &Report) -> Statement {
    let window = count(report.run().map_or(0, |run| run.window), "day");
    let why = format!("No commit is {window} old yet, so these are early figures. ");
    Statement::new("Too early for a verdict.", why)
        .then(plain_loss(report))
        .then(waiting(report))
}

fn waiting(report: &Report) -> Text {
    if report.commits.too_young > 0 {
        scope::stopped_clock(scope::as_of(report))
    } else {
        Text::default()
    }
}

fn no_markers(report: &Report) -> Statement {
    let title = if report.run().is_some_and(is_narrowed) {
        "None of the selected commits is marked as an agent's, so there is no comparison."
    } else {
        "No commit is marked as an agent's, so there is no comparison."
    };
    Statement::new(title, plain_loss(report))
}

fn too_little_data(report: &Report) -> Statement {
    let why = report.comparison.wording.detail.as_str();
    let title = "Too little data to compare agent code with the rest.";
    if report.digest_days.is_some() {
        return Statement::new(title, why);
    }
    Statement::new(title, why)
        .then(" ")
        .then(plain_loss(report))
}

/// Each cohort's plain counts, which compare nothing.
fn plain_loss(report: &Report) -> Text {
    let window = count(report.window().unwrap_or_default(), "day");
    let agent = report.cohort(Cohort::Agent);
    let rest = report.cohort(Cohort::Human);
    let first = agent
        .or(rest)
        .map_or(report.overall, |summary| summary.lines);
    let mut text = Text::from(format!(
        "{} of {} ({}) were lost, that is rewritten or deleted, within {window}",
        number(first.lost),
        count(
            first.added,
            if agent.is_some() {
                "agent line"
            } else {
                "line"
            }
        ),
        percent(first.loss),
    ));
    text = match agent.and(rest).map(|summary| summary.lines) {
        Some(rest) => {
            let share = percent(rest.loss);
            text + format!(
                ", and {} of the other {} ({share}). ",
                number(rest.lost),
                number(rest.added)
            ) + "These are plain counts of unlike work, and no verdict."
        }
        None => text + ".",
    };
    for summary in [agent, rest]
        .into_iter()
        .flatten()
        .filter(|summary| summary.lines.commits > 1)
    {
        if let Some(outlier) = &summary.outlier {
            let whose = match summary.cohort {
                Cohort::Agent => "the lost agent lines",
                _ if agent.is_some() => "the other lost lines",
                _ => "the lost lines",
            };
            text = text + " " + pointers::outlier(outlier, whose);
        }
    }
    text
}

fn nearly_all_agents(report: &Report) -> Statement {
    let comparison = report.answering();
    let trend = match comparison.trend.agent.direction {
        Direction::Rising => "Agent code is being rewritten more than it was.",
        Direction::Falling => "Agent code is being rewritten less than it was.",
        Direction::NoClearChange => "Agent code is getting neither clearly better nor worse.",
        Direction::TooLittleData => "It is too early to tell whether agent code is getting better.",
    };
    let share = report.agent_share();
    let mut statement = Statement::new(
        trend,
        format!(
            "Nearly all work here is an agent's ({} of {}), so the questions are the trend and the models.",
            number(share.count),
            count(share.of, "commit"),
        ),
    );
    let is_counted_alike = report.digest_days.is_none() && report.shorter_window.is_none();
    if is_counted_alike && !comparison.conclusion.adjusted.is_judged() {
        statement = statement.then(" ").then(plain_loss(report));
    }
    statement
}

fn against_the_rest(report: &Report) -> Statement {
    let comparison = report.answering();
    let conclusion = &comparison.conclusion;
    let window = report.run().map_or(0, |run| run.window);
    let days = report
        .shorter_window
        .as_ref()
        .map_or(window, |shorter| shorter.days);
    let mut sentences = Vec::new();
    if report.digest_days.is_some() {
        let commits = scope::by_cohort(comparison.measured_commits);
        sentences.extend(
            comparison
                .period
                .map(|period| format!("This takes all {commits} that landed {period}.")),
        );
    }
    if days != window {
        sentences.push(format!(
            "Too few commits are {} old, so this is an early answer, for their first {}.",
            count(window, "day"),
            count(days, "day"),
        ));
    }
    sentences.push(rates(&conclusion.adjusted, days));
    sentences.extend(bound(&conclusion.adjusted));
    sentences.extend(corrections(&conclusion.corrections));
    let statement = Statement::new(title(comparison), sentences.join(" "));
    match comparison.fragility {
        Some(fragility) => statement
            .then(" ")
            .then(Style::Caution.of(why_fragile(fragility))),
        None => statement,
    }
}

fn title(comparison: &Comparison) -> String {
    let conclusion = &comparison.conclusion;
    let lines = &conclusion.adjusted;
    let is = if conclusion.fragile {
        "seems to be"
    } else {
        "is"
    };
    let needs_more_fixes = conclusion.corrections.verdict == Verdict::AgentHigher;
    let claim = match lines.verdict {
        Verdict::AgentHigher => return format!("Agent code {is} rewritten more than the rest."),
        Verdict::AgentLower => format!("Agent code {is} rewritten less than the rest"),
        _ if !conclusion.fragile && lines.ratio_high.is_some_and(|high| high <= ABOUT_AS_WELL) => {
            "Agent code lasts about as well as the rest".to_owned()
        }
        _ => "Agent code is not clearly rewritten more or less than the rest".to_owned(),
    };
    claim
        + if needs_more_fixes {
            ", but needs more fixes."
        } else {
            "."
        }
}

fn rates(lines: &Estimate, days: u32) -> String {
    format!(
        "Comparing commits of the same size, kind of file and month, {} of its lines were lost \
         (rewritten or deleted) within {}, against {} for the rest.",
        percent(lines.agent_loss),
        count(days, "day"),
        percent(lines.human_loss),
    )
}

/// How much worse agent code could be.
fn bound(lines: &Estimate) -> Option<String> {
    // Where both lose nothing, or everything, there is no spread to learn from.
    if lines.low == lines.high && !lines.is_clear() {
        return None;
    }
    let Some(([ratio, low], high)) = lines
        .ratio
        .zip(lines.ratio_low)
        .map(<[f64; 2]>::from)
        .zip(lines.ratio_high)
    else {
        return Some(match lines.high.filter(|&high| high > 0.0 && high < 1.0) {
            Some(high) => format!(
                "At worst it loses {:.1} more lines in every 100.",
                high * 100.0
            ),
            None if lines.verdict == Verdict::AgentLower => {
                "At worst it still loses less.".to_owned()
            }
            None => "This history cannot tell how much worse it could be.".to_owned(),
        });
    };
    let [ratio, low, high] = [ratio, low, high].map(times);
    Some(match lines.verdict {
        Verdict::AgentHigher => {
            format!("That is {ratio} times as much: at best {low} times, and at worst {high}.")
        }
        Verdict::AgentLower => format!("That is {ratio} times as much, and at worst {high} times."),
        _ => format!(
            "At worst it loses {high} times as much as the rest; this history cannot tell more closely."
        ),
    })
}

fn corrections(corrections: &Estimate) -> Option<String> {
    let meaning = match corrections.verdict {
        Verdict::AgentHigher => "agents' needed clearly more",
        Verdict::AgentLower => "agents' needed clearly fewer",
        Verdict::NoClearDifference => "no clear difference",
        Verdict::TooLittleData => return None,
    };
    Some(match [corrections.agent_loss?, corrections.human_loss?] {
        [0.0, 0.0] => "None of these commits needed a fix or a revert.".to_owned(),
        [agent, rest] => format!(
            "{} agent commits needed a fix or a revert, and {} of the rest: {meaning}.",
            capitalised(&in_hundred(agent)),
            in_hundred(rest),
        ),
    })
}

fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at(1);
    first.to_uppercase() + rest
}

fn why_fragile(fragility: Fragility) -> &'static str {
    match fragility {
        Fragility::Reversed => "Do not rely on this: another way of counting shows the opposite.",
        Fragility::Unsupported => {
            "Do not rely on this: most other ways of counting answer otherwise."
        }
        Fragility::OneAuthor => {
            "Do not rely on this: the answer changes if one author is left out."
        }
    }
}
