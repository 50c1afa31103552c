use clap::{Args, ValueEnum};
use git_rework_core::figures::survival::Survival;

use super::report::pointers;
use crate::args::Rows;
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::chart::SurvivalChart;
use crate::render::{Document, Style, milestones};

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
                    .table(milestones::table(&survival.curves))
                    .list(survival.curves.iter().filter_map(pointers::cliff))
                    .paragraph(Style::Faint.of(milestones::EXPLANATION)),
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
