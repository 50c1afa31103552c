mod studies;

use clap::Args;
use git_rework_core::figures::compare::{Comparison, Estimate, Named, Verdict};
use git_rework_core::model::Time;
use git_rework_core::model::words::{count, number, percent, points};

use super::TextJsonOrMarkdown;
use crate::args::Rows;
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells, chart};

/// The gap between agent and unmarked work, under every control
#[derive(Args)]
pub struct CompareArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<TextJsonOrMarkdown>,
    #[command(flatten)]
    output: Output,
    /// Compare commits from DATE on with those before it, for a change of workflow that left no markers
    #[arg(long, value_name = "DATE")]
    split_at: Option<Time>,
    #[command(flatten)]
    rows: Rows,
}

impl CompareArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let dataset = self.rows.load(false)?;
        let comparison = Comparison::of_dataset(&dataset, self.split_at);
        format.write(&self.output, &comparison, || document(&comparison))?;
        self.rows.commits.conclude(dataset)
    }
}

fn document(comparison: &Comparison) -> Document {
    let mut document = Document::default();
    document.paragraph(verdict(comparison));
    document.list(super::report::trust::failures(&comparison.findings));
    document
        .append(matching(comparison))
        .append(repositories(comparison, usize::MAX));
    document
        .heading("Controls")
        .append(controls(comparison))
        .append(agents(comparison));
    document.list(
        comparison
            .warnings
            .iter()
            .map(|warning| Style::Caution.of(warning)),
    );
    if let Some(tables) = &comparison.published {
        document.append(studies::document(tables));
    }
    document
}

pub fn verdict(comparison: &Comparison) -> Text {
    Style::Strong.of(&comparison.wording.0) + " " + comparison.wording.1.as_str()
}

/// What the adjusted gap is made of.
pub fn matching(comparison: &Comparison) -> Document {
    let mut document = Document::default();
    if comparison.conclusion.adjusted.gap.is_some() {
        let ([first, second], [first_loss, second_loss]) = (
            comparison.cohorts,
            comparison.adjusted_losses().map(percent),
        );
        let [first_matched, second_matched] = comparison.matched_shares().map(percent);
        let month = if comparison.split_at.is_some() {
            ""
        } else {
            " month,"
        };
        let clustering = comparison
            .clustered_by()
            .map(|by| format!(" The interval is clustered by {by}."));
        document.paragraph(format!(
            "Like work has the same repository,{month} path class and size. Over it, \"{first}\" lost {first_loss} of its lines \
             and \"{second}\" {second_loss}; {first_matched} and {second_matched} of their commits found a match. \
             A commit weighs at most 200 lines.{}",
            clustering.unwrap_or_default(),
        ));
    }
    document
}

pub fn controls(comparison: &Comparison) -> Document {
    let named = comparison
        .controls
        .iter()
        .map(|control| (Text::from(control.description.as_str()), &control.estimate));
    let mut document = Document::default();
    document.table(forest(
        comparison,
        Some("adjusted for like work"),
        named.collect(),
    ));
    let mut reasons: Vec<_> = comparison
        .controls
        .iter()
        .filter_map(|control| control.not_computed)
        .collect();
    reasons.sort_unstable();
    reasons.dedup();
    document.list(reasons.into_iter().map(|reason| {
        let names = comparison
            .controls
            .iter()
            .filter(|control| control.not_computed == Some(reason));
        let names: Vec<_> = names.map(|control| control.description.as_str()).collect();
        let names = if names.len() > 4 {
            count(names.len(), "control")
        } else {
            names.join("; ")
        };
        Style::Faint.of(format!("Not computed ({names}): {reason}."))
    }));
    document
}

/// The pooled gap, and that of at most `most` repositories: those with most matched commits.
pub fn repositories(comparison: &Comparison, most: usize) -> Document {
    let mut document = Document::default();
    let mut shown: Vec<_> = comparison.repositories.iter().collect();
    shown.sort_by_key(|entry| {
        std::cmp::Reverse(
            entry
                .estimate
                .agent_commits
                .min(entry.estimate.human_commits),
        )
    });
    shown.truncate(most);
    if !shown.is_empty() {
        let (all, reversed) = (comparison.repositories.len(), comparison.sign_reversals);
        let part = if shown.len() < all {
            format!(" (the largest {})", shown.len())
        } else {
            String::new()
        };
        document.heading(format!(
            "By repository{part}: the sign differs from the pooled one in {reversed} of {all}"
        ));
        document.table(forest(
            comparison,
            Some("pooled"),
            shown.into_iter().map(labelled).collect(),
        ));
    }
    document
}

pub fn agents(comparison: &Comparison) -> Document {
    let mut document = Document::default();
    if comparison.agents.len() > 1 {
        document
            .heading("Each agent against unmarked work")
            .table(forest(
                comparison,
                None,
                comparison.agents.iter().map(labelled).collect(),
            ));
    }
    document
}

fn labelled(entry: &Named) -> (Text, &Estimate) {
    (Style::Foreign.of(&entry.name), &entry.estimate)
}

fn forest<'a>(
    comparison: &'a Comparison,
    headline: Option<&str>,
    mut lines: Vec<(Text, &'a Estimate)>,
) -> Table {
    lines.splice(
        0..0,
        headline.map(|name| (Style::Strong.of(name), &comparison.conclusion.adjusted)),
    );
    let reach = chart::reach(lines.iter().map(|(_, estimate)| *estimate));
    let is_thin =
        |estimate: &Estimate| estimate.verdict == Verdict::TooLittleData && estimate.gap.is_some();
    let legend = if lines.iter().any(|(_, estimate)| is_thin(estimate)) {
        "~* too little data"
    } else {
        "~"
    };
    let line = |(name, estimate): (Text, &Estimate)| {
        let style = if estimate.verdict == Verdict::TooLittleData {
            Style::Faint
        } else {
            Style::Plain
        };
        let gap = format!(
            "{}{}",
            if is_thin(estimate) { "*" } else { "" },
            points(estimate.gap)
        );
        let commits = estimate.gap.map(|_| {
            format!(
                "{}/{}",
                number(estimate.agent_commits),
                number(estimate.human_commits)
            )
        });
        let interval = estimate
            .low
            .zip(estimate.high)
            .map(|(low, high)| range([low, high]));
        let [gap, interval, commits] =
            [Some(gap), interval, commits].map(|cell| style.of(cell.unwrap_or_default()));
        cells![
            name,
            gap,
            interval,
            commits,
            chart::interval(estimate, reach)
        ]
    };
    let axis = format!("?±{:.0} points", reach * 100.0);
    Table::new(
        &[legend, ">gap", ">95% interval", ">?commits", &axis],
        lines.into_iter().map(line),
    )
}

fn range([low, high]: [f64; 2]) -> String {
    format!("{} to {}", points(low), points(high))
}
