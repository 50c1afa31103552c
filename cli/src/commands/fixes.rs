use clap::Args;
use git_rework_core::figures::fixes::{FixSummary, write_csv};
use git_rework_core::model::words::{age, count, number, percent};
use git_rework_core::model::{Cohort, FixLink};
use git_rework_core::pipeline::Dataset;

use super::formats::TextJsonlOrCsv;
use crate::args::Commits;
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells};

/// Each fix, and the commits that it corrects
///
/// A fix is a commit that says it repairs something. Its origin is declared in its message, or else
/// inferred from whose lines it changes. Filters such as --role choose among the origins.
#[derive(Args)]
pub struct FixesArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<TextJsonlOrCsv>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    commits: Commits,
}

impl FixesArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let dataset = self.commits.measure(false)?;
        match format {
            TextJsonlOrCsv::Text => self.output.text(&document(&dataset)),
            TextJsonlOrCsv::Jsonl => self.output.jsonl(&dataset.fixes),
            TextJsonlOrCsv::Csv => self.output.write(|out| write_csv(&dataset.fixes, out)),
        }?;
        self.commits.conclude(dataset)
    }
}

fn document(dataset: &Dataset) -> Document {
    let summary = FixSummary::of(&dataset.fixes, &dataset.rows);
    let mut document = Document::default();
    document.paragraph(opening(&summary));
    if summary.fixes == 0 {
        return document;
    }
    let shares = summary
        .cohorts
        .iter()
        .filter(|share| share.commits > 0)
        .map(|share| {
            cells![
                share.cohort.to_string(),
                number(share.commits),
                number(share.fixed),
                percent(share.share)
            ]
        });
    let shares = Table::new(&["", ">commits", ">fixed", ">share"], shares);
    if !shares.rows.is_empty() {
        document
            .heading("Fixed inside the window, of the measured commits")
            .table(shares)
            .paragraph(
                Text::from("These are plain counts, and large commits are fixed more often. ")
                    + Style::Code.of("git rework compare")
                    + " matches like with like.",
            );
    }
    let landed = dataset.fixes.iter().filter(|link| !link.before_landing);
    let titles = [
        "fix",
        "of",
        "?whose",
        ">after",
        "evidence",
        "~fix's subject",
    ];
    document.table(Table::new(&titles, landed.map(line))).paragraph(
        "Evidence is \"declared\" if the fix names its origin, \"lines\" if the origin wrote what \
         the fix changes, and \"context\" if it wrote the lines around what the fix adds. The last \
         two are inferred and can be wrong: read both commits before you act on one.",
    );
    document
}

fn opening(summary: &FixSummary) -> String {
    let fixes = match summary.fixes {
        0 => return "No fix has an origin that can be told.".to_owned(),
        1 => "1 fix has".to_owned(),
        many => format!("{} fixes have", number(many)),
    };
    format!(
        "{fixes} an origin that can be told: {} declared and {} inferred. Half of the fixes came \
         within {}.",
        count(summary.declared, "origin"),
        number(summary.inferred),
        age(summary.median_hours_to_fix),
    )
}

fn line(link: &FixLink) -> Vec<Text> {
    let whose = link.fixed_role.map(|role| Cohort::of(role).to_string());
    cells![
        Style::Code.of(link.commit.short()),
        Style::Code.of(link.fixes.short()),
        whose.unwrap_or_default(),
        age(link.hours),
        link.evidence.to_string(),
        Style::Foreign.of(&link.subject),
    ]
}
