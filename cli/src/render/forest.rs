//! Estimates as tables, each line with its interval drawn.

use std::cmp::Reverse;

use git_rework_core::figures::compare::{Comparison, Estimate, HEAVIEST, NamedEstimate, Rivals};
use git_rework_core::model::words::{count, number, percent, points, ratio};

use super::chart;
use super::document::{Document, Style, Table, Text, cells};

const NAMES_LISTED: usize = 4;

/// One line of a forest plot.
pub struct ForestLine<'a> {
    name: Text,
    estimate: &'a Estimate,
    /// Whether it is clear only when the number of lines is ignored.
    is_one_of_many: bool,
}

impl<'a> ForestLine<'a> {
    pub fn new(name: impl Into<Text>, estimate: &'a Estimate) -> Self {
        Self {
            name: name.into(),
            estimate,
            is_one_of_many: false,
        }
    }

    fn among_many(name: Text, estimate: &'a Estimate, stands_out: bool) -> Self {
        Self {
            name,
            estimate,
            is_one_of_many: estimate.is_clear() && !stands_out,
        }
    }

    fn named(entry: &'a NamedEstimate) -> Self {
        Self::among_many(
            Style::Foreign.of(&entry.name),
            &entry.estimate,
            entry.stands_out == Some(true),
        )
    }

    fn is_thin(&self) -> bool {
        !self.estimate.is_judged() && self.estimate.gap.is_some()
    }

    fn cells(&self, reach: f64) -> Vec<Text> {
        let estimate = self.estimate;
        let style = if estimate.is_judged() {
            Style::Plain
        } else {
            Style::Faint
        };
        let mark = if self.is_thin() {
            "*"
        } else if self.is_one_of_many {
            "?"
        } else {
            ""
        };
        let interval = estimate
            .low
            .zip(estimate.high)
            .map(|(low, high)| range([low, high]));
        let commits = estimate.gap.map(|_| {
            format!(
                "{}/{}",
                number(estimate.agent_commits),
                number(estimate.human_commits)
            )
        });
        cells![
            self.name.clone(),
            style.of(format!("{mark}{}", points(estimate.gap))),
            style.of(interval.unwrap_or_default()),
            style.of(estimate.ratio.map(ratio).unwrap_or_default()),
            style.of(commits.unwrap_or_default()),
            chart::interval(estimate, reach),
        ]
    }
}

pub fn forest(lines: &[ForestLine<'_>]) -> Document {
    let reach = chart::reach(lines.iter().map(|line| line.estimate));
    let legend = if lines.iter().any(ForestLine::is_thin) {
        "~* too little data"
    } else {
        "~"
    };
    let axis = format!("?±{:.0} points", reach * 100.0);
    let titles = [
        legend,
        ">gap",
        ">95% interval",
        ">ratio",
        ">?commits",
        &axis,
    ];
    let mut document = Document::default();
    document.table(Table::new(
        &titles,
        lines.iter().map(|line| line.cells(reach)),
    ));
    if lines.iter().any(|line| line.is_one_of_many) {
        let note = "? marks a gap that is not clear once the number of lines here is allowed for.";
        document.paragraph(Style::Faint.of(note));
    }
    document
}

pub fn range([low, high]: [f64; 2]) -> String {
    format!("{} to {}", points(low), points(high))
}

pub fn controls(comparison: &Comparison) -> Document {
    let mut lines = vec![ForestLine::new(
        Style::Strong.of("adjusted for like work"),
        &comparison.conclusion.adjusted,
    )];
    let controls = comparison.controls.iter();
    lines.extend(
        controls.map(|control| ForestLine::new(control.description.as_str(), &control.estimate)),
    );
    let mut reasons: Vec<_> = comparison
        .controls
        .iter()
        .filter_map(|control| control.not_computed)
        .collect();
    reasons.sort_unstable();
    reasons.dedup();
    let mut document = forest(&lines);
    document.list(
        reasons
            .into_iter()
            .map(|reason| not_computed(&comparison.controls, reason)),
    );
    document
}

fn not_computed(controls: &[NamedEstimate], reason: &str) -> Text {
    let names: Vec<_> = controls
        .iter()
        .filter(|control| control.not_computed == Some(reason))
        .map(|control| control.description.as_str())
        .collect();
    let names = if names.len() > NAMES_LISTED {
        count(names.len(), "control")
    } else {
        names.join("; ")
    };
    Style::Faint.of(format!("Not computed ({names}): {reason}."))
}

/// The pooled gap, and each repository's.
pub fn repositories(comparison: &Comparison) -> Document {
    let mut document = Document::default();
    let mut entries: Vec<_> = comparison.repositories.iter().collect();
    entries.sort_by_key(|entry| Reverse(entry.estimate.fewer_commits()));
    if !entries.is_empty() {
        document.heading(format!(
            "By repository: the sign differs from the pooled one in {} of {}",
            comparison.sign_reversals,
            entries.len(),
        ));
        let mut lines = vec![ForestLine::new(
            Style::Strong.of("pooled"),
            &comparison.conclusion.adjusted,
        )];
        lines.extend(entries.into_iter().map(ForestLine::named));
        document.append(forest(&lines));
    }
    document
}

/// Each agent against unmarked work, and then agents and models against each other.
pub fn agents(comparison: &Comparison) -> Document {
    let mut document = Document::default();
    if comparison.agents.len() > 1 {
        let lines: Vec<_> = comparison.agents.iter().map(ForestLine::named).collect();
        document
            .heading("Each agent against unmarked work")
            .append(forest(&lines));
    }
    document.append(rivals("Agent against agent", &comparison.by_agent));
    document.append(rivals("Model against model", &comparison.by_model));
    document
}

fn rivals(title: &str, rivals: &Rivals) -> Document {
    let mut lines = Vec::new();
    for pair in rivals
        .pairs
        .iter()
        .filter(|pair| pair.estimate.gap.is_some())
    {
        let name = Style::Foreign.of(&pair.first) + " - " + Style::Foreign.of(&pair.second);
        lines.push(ForestLine::among_many(
            name,
            &pair.estimate,
            pair.stands_out,
        ));
    }
    let mut document = Document::default();
    if !lines.is_empty() {
        document
            .heading(format!("{title}, in the months that they share"))
            .append(forest(&lines));
    }
    document
}

/// What the adjusted gap is made of.
pub fn matching(comparison: &Comparison) -> Document {
    let mut document = Document::default();
    let adjusted = &comparison.conclusion.adjusted;
    let Some(period) = comparison.period.filter(|_| adjusted.gap.is_some()) else {
        return document;
    };
    let [first, second] = comparison.cohorts;
    let month = if comparison.split_at.is_some() {
        ""
    } else {
        " month,"
    };
    let clustering = adjusted
        .clustered_by
        .map(|by| format!(" The interval is clustered by {by}."));
    document.paragraph(format!(
        "Like work has the same repository,{month} kind of file (path class) and size. Of the commits \
         that landed {period}, {} of the cohort \"{first}\" and {} of \"{second}\" found a match. A commit weighs \
         at most {HEAVIEST} lines.{}",
        percent(adjusted.agent_matched),
        percent(adjusted.human_matched),
        clustering.unwrap_or_default(),
    ));
    document
}
