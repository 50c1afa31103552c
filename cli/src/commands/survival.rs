use clap::{Args, ValueEnum};
use git_rework_core::figures::survival::{Curve, MILESTONES, Survival};
use git_rework_core::model::words::{UNKNOWN, number, percent};

use crate::args::Rows;
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::chart::SurvivalChart;
use crate::render::{Document, Style, Table, Text, cells};

pub const EXPLANATION: &str = "The share of counted lines still there at each age, by Kaplan-Meier: young commits count for \
    the days that they have. The 95% bands are clustered by author and by week, and the wider wins.";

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
        let dataset = self.rows.load(false)?;
        let survival = Survival::of(&dataset.rows, format != Format::Svg || self.agents);
        match format {
            Format::Text if survival.curves.is_empty() => self.output.text(
                Document::default().paragraph("No commit inside the lookback has counted lines."),
            ),
            Format::Text => self.output.text(
                Document::default()
                    .table(table(&survival.curves))
                    .paragraph(Style::Faint.of(EXPLANATION)),
            ),
            Format::Json => self.output.json(&survival),
            Format::Csv => self.output.write(|out| survival.write_csv(out)),
            Format::Svg => self
                .output
                .template(&SurvivalChart::of(&survival.curves, true)),
        }?;
        self.rows.commits.conclude(dataset)
    }
}

pub fn table(curves: &[Curve]) -> Table {
    // Each agent stands under the cohort of all agents.
    let mut curves: Vec<_> = curves.iter().collect();
    curves.sort_by_key(|curve| curve.cohort);
    let lines = curves.into_iter().flat_map(|curve| {
        let points = MILESTONES.map(|day| curve.points.get(day));
        let name = if curve.agent.is_some() {
            Text::from("  ") + Style::Foreign.of(curve.name())
        } else {
            curve.name().into()
        };
        let mut shares = cells![name, number(curve.lines)];
        shares.extend(points.map(|point| {
            Text::from(point.map_or(UNKNOWN.to_owned(), |point| percent(point.survival)))
        }));
        let band = |(low, high): (f64, f64)| {
            Style::Faint.of(format!("{:.1}-{:.1}", low * 100.0, high * 100.0))
        };
        let bands = points.map(|point| {
            point
                .and_then(|point| point.low.zip(point.high))
                .map(band)
                .unwrap_or_default()
        });
        let bands = bands
            .iter()
            .any(|band| !band.is_empty())
            .then(|| cells!["", ""].into_iter().chain(bands).collect());
        std::iter::once(shares).chain(bands)
    });
    let days =
        MILESTONES.map(|day| format!(">{}day {day}", if day == 1 || day == 14 { "?" } else { "" }));
    Table::new(
        &["~", ">?lines"]
            .into_iter()
            .chain(days.iter().map(String::as_str))
            .collect::<Vec<_>>(),
        lines,
    )
}
