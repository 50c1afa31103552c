//! Whether agent code holds up, how sure that is, or why it cannot be said.

use git_rework_core::figures::compare::{
    Comparison, Direction, Estimate, Fragility, NamedEstimate, Verdict,
};
use git_rework_core::figures::report::{Report, Situation};
use git_rework_core::model::words::{count, in_hundred, number, percent, times};

use super::no_verdict;
use super::statement::Statement;
use crate::render::{Style, Text};

/// Agent code lasts "about as well" only if losing more than this many times as much is ruled out.
const ABOUT_AS_WELL: f64 = 1.5;
/// A history that cannot rule out losing this many times as much tells little.
const TELLS_LITTLE: f64 = 3.0;
/// A ratio's bound above this says more of how small the rest's loss may be than of agent code.
const LARGEST_RATIO_TOLD: f64 = 5.0;
const REPOSITORIES_NAMED: usize = 2;

pub fn statements(report: &Report) -> Vec<Statement> {
    let digest = report
        .digest_days
        .map(|days| no_verdict::digest(report, days));
    let mut statements = Vec::from_iter(digest);
    let situation = report.situation();
    statements.push(match situation {
        Situation::NoCommits => no_verdict::no_commits(report),
        Situation::NothingMeasurable => no_verdict::nothing_measurable(),
        Situation::NothingOldEnough => no_verdict::nothing_old_enough(report),
        Situation::EarlyFigures => no_verdict::early_figures(report),
        Situation::NoMarkers => no_verdict::no_markers(report),
        Situation::TooLittleData => no_verdict::too_little_data(report),
        Situation::NearlyAllAgents => nearly_all_agents(report),
        Situation::Answered => against_the_rest(report),
    });
    if situation == Situation::NearlyAllAgents && report.answering().conclusion.adjusted.is_judged()
    {
        statements.push(against_the_rest(report));
    }
    statements.extend(standing_out(&report.answering().repositories));
    statements
}

fn nearly_all_agents(report: &Report) -> Statement {
    let comparison = report.answering();
    let drift = &comparison.trend.agent;
    let trend = match (drift.direction, drift.leaning) {
        (Direction::TooLittleData, _) => {
            "Too little data to tell whether agent code is getting better."
        }
        (Direction::Rising, _) => "Agent code is rewritten more than it used to be.",
        (Direction::Falling, _) => "Agent code is rewritten less than it used to be.",
        (_, Some(Direction::Rising)) => {
            "Agent code has lately been rewritten more, but that may be chance."
        }
        (_, Some(Direction::Falling)) => {
            "Agent code has lately been rewritten less, but that may be chance."
        }
        _ => "Agent code is getting neither clearly better nor worse.",
    };
    let why = "Nearly all work here is an agent's, so what can be compared is months and models.";
    let statement = Statement::new(trend, why);
    let is_counted_alike = report.digest_days.is_none() && report.shorter_window.is_none();
    if is_counted_alike && !comparison.conclusion.adjusted.is_judged() {
        statement.then(" ").then(no_verdict::agents_loss(report))
    } else {
        statement
    }
}

fn against_the_rest(report: &Report) -> Statement {
    let comparison = report.answering();
    let conclusion = &comparison.conclusion;
    let days = report.answered_window().unwrap_or_default();
    let mut sentences = Vec::new();
    if let Some(period) = comparison.period.filter(|_| report.digest_days.is_some()) {
        sentences.push(format!("That is for all commits that landed {period}."));
    }
    if let Some(run) = report.run().filter(|run| run.window != days) {
        sentences.push(format!(
            "This is an early answer: too few comparable commits have had the usual {}.",
            count(run.window, "day"),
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
    let is_close = lines.ratio_high.is_some_and(|high| high <= ABOUT_AS_WELL);
    let needs_more_fixes = conclusion.corrections.verdict == Verdict::AgentHigher;
    match lines.verdict {
        Verdict::AgentHigher => format!("Agent code {is} rewritten more than the rest."),
        Verdict::AgentLower if needs_more_fixes => {
            format!("Agent code {is} rewritten less than the rest, but needs more fixes.")
        }
        Verdict::AgentLower => format!("Agent code {is} rewritten less than the rest."),
        _ if needs_more_fixes => {
            "Agent code needs more fixes than the rest, but is not clearly rewritten more.".into()
        }
        _ if is_close && !conclusion.fragile => {
            "No clear difference: agent code lasts about as well as the rest.".into()
        }
        _ if tells_little(lines) => {
            "No clear difference between agent code and the rest, but a large one is possible."
                .into()
        }
        _ => "No clear difference between agent code and the rest, though one is possible.".into(),
    }
}

/// Whether the interval leaves room for agent code to lose several times as much.
fn tells_little(lines: &Estimate) -> bool {
    let room = lines.high.zip(lines.human_loss);
    room.is_some_and(|(high, rest)| high > (TELLS_LITTLE - 1.0) * rest)
}

/// Whether more data would make a verdict of no clear difference say much more.
pub fn is_loose(lines: &Estimate) -> bool {
    lines.verdict == Verdict::NoClearDifference
        && lines.low != lines.high
        && lines.ratio_high.is_none_or(|high| high > ABOUT_AS_WELL)
}

pub fn rates(lines: &Estimate, days: u32) -> String {
    format!(
        "In the {} and {} others that have a counterpart of the same size, kind of file and month, \
         agents lost {} of their lines (rewritten or deleted) within {}, and the rest {}.",
        count(lines.agent_commits, "agent commit"),
        number(lines.human_commits),
        percent(lines.agent_loss),
        count(days, "day"),
        percent(lines.human_loss),
    )
}

/// How much worse agent code could be.
pub fn bound(lines: &Estimate) -> Option<String> {
    // Where both lose nothing, or everything, there is no spread to learn from.
    if lines.low == lines.high && !lines.is_clear() {
        return None;
    }
    let bound = bound_as_ratio(lines).or_else(|| bound_in_lines(lines));
    Some(bound.unwrap_or_else(|| {
        "This history cannot tell how much worse agent code could be.".to_owned()
    }))
}

fn bound_as_ratio(lines: &Estimate) -> Option<String> {
    let high = lines.ratio_high?;
    let [ratio, low] = [lines.ratio?, lines.ratio_low?].map(times);
    (lines.is_clear() || high <= LARGEST_RATIO_TOLD).then(|| {
        format!(
            "That is {ratio} times as much. Allowing for chance, it could be at best {low} times \
             and at worst {} times.",
            times(high)
        )
    })
}

fn bound_in_lines(lines: &Estimate) -> Option<String> {
    let high = lines.high.filter(|&high| high < 1.0)?;
    let [best, worst] = [lines.low?, high].map(lines_in_hundred);
    Some(format!(
        "Allowing for chance, in every 100 lines agents could lose at best {best} and at worst \
         {worst} than the rest."
    ))
}

fn lines_in_hundred(gap: f64) -> String {
    let way = if gap < 0.0 { "fewer" } else { "more" };
    format!("{:.1} {way}", gap.abs() * 100.0)
}

fn corrections(corrections: &Estimate) -> Option<String> {
    let meaning = match corrections.verdict {
        Verdict::AgentHigher => "agents' clearly need more",
        Verdict::AgentLower => "agents' clearly need fewer",
        Verdict::NoClearDifference => "no clear difference",
        Verdict::TooLittleData => return None,
    };
    Some(match [corrections.agent_loss?, corrections.human_loss?] {
        [0.0, 0.0] => "No fix or revert was traced to any of these commits.".to_owned(),
        [agent, rest] => format!(
            "Of agent commits, {} needed a fix or a revert, and of the rest {}: {meaning}.",
            in_hundred(agent),
            in_hundred(rest),
        ),
    })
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

/// Names the repositories whose gap stays clear after allowing for their number.
fn standing_out(repositories: &[NamedEstimate]) -> Option<Statement> {
    let mut clear: Vec<_> = repositories
        .iter()
        .filter(|entry| entry.stands_out == Some(true))
        .collect();
    clear.sort_by_key(|entry| entry.estimate.verdict != Verdict::AgentHigher);
    let title = match clear.len() {
        0 => return None,
        1 => "One repository stands out.".to_owned(),
        many => format!("{} repositories stand out.", number(many)),
    };
    let mut detail = Text::default();
    for (position, entry) in clear.iter().take(REPOSITORIES_NAMED).enumerate() {
        let way = if entry.estimate.verdict == Verdict::AgentHigher {
            "more"
        } else {
            "less"
        };
        detail = detail
            + if position == 0 { "In " } else { " In " }
            + Style::Foreign.of(&entry.name)
            + format!(
                " agents clearly lose {way}: {} of their lines, against {}.",
                percent(entry.estimate.agent_loss),
                percent(entry.estimate.human_loss),
            );
    }
    Some(Statement::new(title, detail))
}
