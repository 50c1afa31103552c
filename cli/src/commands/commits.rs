//! `git rework commits`: the rows themselves.

use std::cmp::Reverse;

use clap::{Args, ValueEnum};
use git_rework_core::model::words::{age, count, number, percent};
use git_rework_core::model::{LineCount, Row, Run};
use git_rework_core::pipeline::Dataset;

use super::report::scope::stopped_clock;
use crate::args::Commits;
use crate::failure::{Failure, Outcome};
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells};
use crate::saved;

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
        let rows = &dataset.rows;
        match format {
            Format::Text => self.output.text(&document(&dataset))?,
            Format::Jsonl => self.output.write(|out| saved::write_jsonl(rows, out))?,
            Format::Csv => self.output.write(|out| saved::write_csv(rows, out))?,
            Format::Parquet => self.output.write(|out| saved::write_parquet(rows, out))?,
        }
        self.commits.conclude(dataset)
    }
}

/// Rows without the figure go last.
fn sort(rows: &mut [Row], order: Order) {
    match order {
        Order::Date => {}
        Order::Added => rows.sort_by_key(|row| Reverse(row.added())),
        Order::Lost => rows.sort_by_key(|row| Reverse(row.lost())),
        Order::Survival => rows.sort_by_key(|row| {
            let survival = LineCount::of([row]).survival();
            (rising(survival), Reverse(row.added()))
        }),
        Order::Hours => rows.sort_by_cached_key(|row| rising(row.hours_to_first_rework())),
    }
}

/// A sort key for a figure that is not negative, whose bits are in the order of its values.
fn rising(figure: Option<f64>) -> u64 {
    figure.map_or(u64::MAX, f64::to_bits)
}

fn document(dataset: &Dataset) -> Document {
    let mut document = Document::default();
    let Some(origin) = dataset.origins.first().filter(|_| !dataset.rows.is_empty()) else {
        document.paragraph("No commit inside the lookback matches.");
        return document;
    };
    let is_pooled = dataset.origins.len() > 1;
    let titles = [
        if is_pooled { "~repository" } else { "" },
        "commit",
        "?~by",
        "?landed",
        ">added",
        ">kept",
        ">survival",
        ">?first loss",
        "~subject",
    ];
    let lines = dataset.rows.iter().map(|row| table_line(row, is_pooled));
    document.table(Table::new(&titles, lines));
    document.paragraph(total(&dataset.rows, &origin.run));
    document
}

fn table_line(row: &Row, is_pooled: bool) -> Vec<Text> {
    let mut line = cells![
        Style::Foreign.of(if is_pooled { row.repository() } else { "" }),
        Style::Code.of(row.commit().short()),
        Style::Foreign.of(writer(row)),
        row.landed_at().date(),
    ];
    line.extend(figures(row));
    line.push(Style::Foreign.of(row.subject()));
    line
}

fn writer(row: &Row) -> String {
    if row.role().is_agent() {
        row.agents().collect::<Vec<_>>().join(",")
    } else {
        row.cohort().to_string()
    }
}

/// A row that is not measured shows its status in their place.
fn figures(row: &Row) -> Vec<Text> {
    if !row.is_measured() {
        let status = row.status().to_string().replace('-', " ");
        return cells!["", "", Style::Faint.of(status), ""];
    }
    let lines = LineCount::of([row]);
    cells![
        number(lines.added),
        number(lines.kept()),
        percent(lines.survival()),
        row.hours_to_first_rework().map(age).unwrap_or_default(),
    ]
}

fn total(rows: &[Row], run: &Run) -> Text {
    let lines = LineCount::of(rows);
    let window = count(run.window, "day");
    if lines.commits == 0 {
        let none =
            format!("None of these has been followed for {window} yet, or has counted lines.");
        return Text::from(none) + stopped_clock(run.as_of);
    }
    Text::from(format!(
        "{} kept {} of {} ({}) for {window}.",
        count(lines.commits, "measured commit"),
        number(lines.kept()),
        count(lines.added, "line"),
        percent(lines.survival()),
    ))
}
