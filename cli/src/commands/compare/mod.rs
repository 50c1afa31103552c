pub mod over_time;
mod studies;

use clap::Args;
use git_rework_core::figures::compare::{Comparison, Estimate};
use git_rework_core::figures::split_point;
use git_rework_core::model::Time;
use git_rework_core::model::words::percent;

use super::TextJsonOrMarkdown;
use super::report::trust;
use crate::args::Rows;
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::forest::{self, ForestLine, forest};
use crate::render::{Document, Style};

const RULES: &str = "A gap is the first cohort's rate less the other's, and commits are those of \
    each. r0 to r4_strict give shares of commits, not of lines. The top author is the one who moves \
    the gap most. A sweep removes 500 lines or more, and a bump changes only digits or a hash.";

/// The gap between agent and unmarked work, under every control
#[derive(Args)]
pub struct CompareArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<TextJsonOrMarkdown>,
    #[command(flatten)]
    output: Output,
    /// Compare commits from a date or a commit's landing on with those before, as after a change to
    /// AGENTS.md
    #[arg(long, value_name = "DATE|COMMIT", value_parser = date_or_commit)]
    split_at: Option<String>,
    #[command(flatten)]
    rows: Rows,
}

/// Refuses a mistyped date before any work is done.
fn date_or_commit(text: &str) -> Result<String, git_rework_core::model::Error> {
    if split_point::is_written_as_date(text) {
        text.parse::<Time>()?;
    }
    Ok(text.to_owned())
}

impl CompareArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let pool = self.rows.load(false)?;
        let split_at = self
            .split_at
            .as_ref()
            .map(|name| split_point::find(&*pool, name))
            .transpose()?;
        let comparison = Comparison::of_pool(&*pool, split_at)?;
        format.write(&self.output, &comparison, || document(&comparison))?;
        self.rows.conclude(pool)
    }
}

fn document(comparison: &Comparison) -> Document {
    let mut document = Document::default();
    let wording = &comparison.wording;
    document
        .paragraph(Style::Strong.of(&wording.title) + " " + wording.detail.as_str())
        .list(
            trust::failures(&comparison.findings)
                .into_iter()
                .chain(trust::stale(&comparison.stale)),
        )
        .append(forest::matching(comparison))
        .append(outcomes(comparison))
        .append(
            comparison
                .split
                .as_ref()
                .map(over_time::split)
                .unwrap_or_default(),
        )
        .append(forest::repositories(comparison))
        .heading("Controls: the same question, asked in other ways")
        .append(forest::controls(comparison))
        .paragraph(Style::Faint.of(RULES));
    if comparison.split.is_none() {
        document
            .append(forest::agents(comparison))
            .append(over_time::trend(comparison));
    }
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

/// Both outcomes, each with what the data could have shown.
pub fn outcomes(comparison: &Comparison) -> Document {
    let conclusion = &comparison.conclusion;
    let outcomes = [
        ("lines lost", &conclusion.adjusted),
        ("needed a correction", &conclusion.corrections),
    ];
    let mut document = Document::default();
    if conclusion.adjusted.gap.is_some() {
        document.append(forest(
            &outcomes.map(|(name, estimate)| ForestLine::new(name, estimate)),
        ));
        document.list(
            correction_rates(comparison)
                .into_iter()
                .chain(detectable(comparison)),
        );
    }
    document
}

fn correction_rates(comparison: &Comparison) -> Option<String> {
    let corrections = &comparison.conclusion.corrections;
    let [first, second] = comparison.cohorts;
    Some(format!(
        "A commit needed a correction if a fix or a revert inside its window traces to it: {} of \
         \"{first}\" and {} of \"{second}\".",
        percent(corrections.agent_loss?),
        percent(corrections.human_loss?),
    ))
}

fn detectable(comparison: &Comparison) -> Option<String> {
    let conclusion = &comparison.conclusion;
    let lines = detectable_points(&conclusion.adjusted)?;
    let corrections = detectable_points(&conclusion.corrections)
        .map(|gap| format!(", and of {gap} in corrections"));
    Some(format!(
        "Four times in five, this much data would find a true gap of {lines} in lines lost{}.",
        corrections.unwrap_or_default(),
    ))
}

fn detectable_points(estimate: &Estimate) -> Option<String> {
    let gap = estimate.detectable_gap.filter(|_| estimate.is_judged())?;
    Some(format!("{:.1} points", gap * 100.0))
}
