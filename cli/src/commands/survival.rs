use clap::{Args, ValueEnum};
use git_rework_core::figures::survival::{Curve, CurvePoint, MILESTONES, Survival};
use git_rework_core::model::Cohort;
use git_rework_core::model::words::{number, percent};

use super::report::pointers;
use crate::args::Rows;
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::chart::SurvivalChart;
use crate::render::{Document, Style, Table, Text, cells};

pub const EXPLANATION: &str = "The share of counted lines still there at each age, by \
    Kaplan-Meier: young commits count for the days that they have. The 95% bands are clustered by \
    author and by week, and the wider wins.";

/// The share of each cohort's and each agent's lines that is still there at each age
#[derive(Args)]
pub struct SurvivalArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    /// Draw each of the main agents in the SVG too. The other forms always have them
    #[arg(long)]
    agents: bool,
    #[command(flatten)]
    rows: Rows,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Svg,
}

impl SurvivalArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let pool = self.rows.load(false)?;
        let survival = Survival::of(&*pool, format != Format::Svg || self.agents)?;
        match format {
            Format::Text if survival.curves.is_empty() => self.output.text(
                Document::default().paragraph("No commit inside the lookback has counted lines."),
            ),
            Format::Text => self.output.text(
                Document::default()
                    .table(table(&survival.curves))
                    .list(survival.curves.iter().filter_map(cliff))
                    .paragraph(Style::Faint.of(EXPLANATION)),
            ),
            Format::Json => self.output.json(&survival),
            Format::Csv => self.output.write(|out| survival.write_csv(out)),
            Format::Svg => self
                .output
                .template(&SurvivalChart::of(&survival.curves, true)),
        }?;
        self.rows.conclude(pool)
    }
}

pub fn table(curves: &[Curve]) -> Table {
    // Each agent stands under the cohort of all agents.
    let mut curves: Vec<_> = curves.iter().collect();
    curves.sort_by_key(|curve| curve.cohort);
    let mut lines = Vec::new();
    for curve in curves {
        lines.push(shares(curve));
        lines.extend(bands(curve));
    }
    let days = MILESTONES.map(day_title);
    let mut titles = vec!["~", ">?lines"];
    titles.extend(days.iter().map(String::as_str));
    Table::new(&titles, lines)
}

/// Names the commit that makes a cliff in a cohort's curve.
pub fn cliff(curve: &Curve) -> Option<Text> {
    let is_told = curve.agent.is_none() && curve.cohort != Cohort::Bot && curve.commits > 1;
    let outlier = curve.outlier.as_ref().filter(|_| is_told)?;
    Some(pointers::outlier(
        outlier,
        &format!("the lost {} lines", curve.cohort),
    ))
}

fn day_title(day: usize) -> String {
    let optional = if day == 1 || day == 14 { "?" } else { "" };
    format!(">{optional}day {day}")
}

fn shares(curve: &Curve) -> Vec<Text> {
    let name = match &curve.agent {
        Some(agent) => Text::from("  ") + Style::Foreign.of(agent),
        None => curve.name().into(),
    };
    let mut line = cells![name, number(curve.lines)];
    for day in MILESTONES {
        let survival = curve.points.get(day).map(|point| point.survival);
        line.push(percent(survival).into());
    }
    line
}

/// The line under a curve's shares, unless it has no band at all.
fn bands(curve: &Curve) -> Option<Vec<Text>> {
    let mut line = cells!["", ""];
    line.extend(MILESTONES.map(|day| curve.points.get(day).and_then(band).unwrap_or_default()));
    line.iter().any(|cell| !cell.is_empty()).then_some(line)
}

fn band(point: &CurvePoint) -> Option<Text> {
    let ends = format!("{:.1}-{:.1}", point.low? * 100.0, point.high? * 100.0);
    Some(Style::Faint.of(ends))
}
