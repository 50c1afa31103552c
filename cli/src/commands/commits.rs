use std::cmp::Reverse;

use crate::saved;
use clap::{Args, ValueEnum};
use git_rework_core::model::words::{age, count, number, percent};
use git_rework_core::model::{Cohort, LineCount, Row, Status};
use git_rework_core::pipeline::Dataset;

use super::report::parts::stopped_clock;
use crate::args::Commits;
use crate::failure::{Failure, Outcome};
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells};

/// One row per commit: lines added, lines kept, and when the first was lost
#[derive(Args)]
pub struct CommitsArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    /// The order of the rows
    #[arg(long, default_value = "date")]
    sort: Order,
    #[command(flatten)]
    commits: Commits,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Jsonl,
    Csv,
    Parquet,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    /// Newest first
    Date,
    /// Most lines added first
    Added,
    /// Most lines lost first
    Lost,
    /// Lowest share kept first
    Survival,
    /// Soonest reworked first
    Hours,
}

impl CommitsArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        if format == Format::Parquet && self.output.is_terminal() {
            return Err(Failure::usage(
                "Parquet is not text",
                "Name a file with `-o rows.parquet`.",
            ));
        }
        let mut dataset = self.commits.measure(false)?;
        sort(&mut dataset.rows, self.sort);
        match format {
            Format::Text => self.output.text(&document(&dataset)),
            Format::Jsonl => self
                .output
                .write(|out| saved::write_jsonl(&dataset.rows, out)),
            Format::Csv => self
                .output
                .write(|out| saved::write_csv(&dataset.rows, out)),
            Format::Parquet => self
                .output
                .write(|out| saved::write_parquet(&dataset.rows, out)),
        }?;
        self.commits.conclude(dataset)
    }
}

/// Rows without the figure go last.
fn sort(rows: &mut [Row], order: Order) {
    let rising = |value: Option<f64>| (value.is_none(), value.map(f64::to_bits));
    match order {
        Order::Date => {}
        Order::Added => rows.sort_by_key(|row| Reverse(row.added())),
        Order::Lost => rows.sort_by_key(|row| Reverse(row.lost())),
        Order::Survival => rows.sort_by_key(|row| {
            (
                rising(LineCount::of([row]).survival()),
                Reverse(row.added()),
            )
        }),
        Order::Hours => rows.sort_by_cached_key(|row| rising(row.hours_to_first_rework())),
    }
}

fn document(dataset: &Dataset) -> Document {
    let mut document = Document::default();
    let Some(origin) = dataset.origins.first().filter(|_| !dataset.rows.is_empty()) else {
        document.paragraph("No commit inside the lookback matches.");
        return document;
    };
    let is_pooled = dataset.origins.len() > 1;
    let line = |row: &Row| {
        let lines = LineCount::of([row]);
        let figures = match row.status() {
            Status::Measured => {
                let first = row.hours_to_first_rework().map(age).unwrap_or_default();
                cells![
                    number(lines.added),
                    number(lines.kept()),
                    percent(lines.survival()),
                    first
                ]
            }
            status => cells![
                "",
                "",
                Style::Faint.of(status.to_string().replace('-', " ")),
                ""
            ],
        };
        let writer = if row.role().is_agent() {
            row.agents().collect::<Vec<_>>().join(",")
        } else {
            Cohort::of(row.role()).to_string()
        };
        let repository = Style::Foreign.of(if is_pooled { row.repository() } else { "" });
        let start = cells![
            repository,
            Style::Code.of(row.commit().short()),
            Style::Foreign.of(writer),
            row.landed_at().date()
        ];
        start
            .into_iter()
            .chain(figures)
            .chain([Style::Foreign.of(row.subject())])
            .collect()
    };
    let repository = if is_pooled { "~repository" } else { "" };
    let titles = [
        repository,
        "commit",
        "?~by",
        "?landed",
        ">added",
        ">kept",
        ">survival",
        ">?first loss",
        "~subject",
    ];
    document.table(Table::new(&titles, dataset.rows.iter().map(line)));
    let total = LineCount::of(&dataset.rows);
    document.paragraph(if total.commits == 0 {
        Text::from(format!(
            "None of these has been followed for {} yet, or has counted lines.",
            count(origin.run.window, "day")
        )) + stopped_clock(origin.run.as_of)
    } else {
        Text::from(format!(
            "{} kept {} of {} ({}) for {}.",
            count(total.commits, "measured commit"),
            number(total.kept()),
            count(total.added, "line"),
            percent(total.survival()),
            count(origin.run.window, "day"),
        ))
    });
    document
}
