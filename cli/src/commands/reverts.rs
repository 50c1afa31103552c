use clap::{Args, ValueEnum};
use git_rework_core::figures::reverts::{RevertSummary, write_csv as write_reverts_csv};
use git_rework_core::model::words::{count, number, percent};
use git_rework_core::model::{Cohort, Evidence, Revert};
use git_rework_core::pipeline::Dataset;

use crate::args::Commits;
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells};

/// Reverts, whether they say so or not, re-lands, and fixes that may be reverts
#[derive(Args)]
pub struct RevertsArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    /// List the candidates in the text form too. The other forms always have them
    #[arg(long)]
    candidates: bool,
    #[command(flatten)]
    commits: Commits,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Jsonl,
    Csv,
}

impl RevertsArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let dataset = self.commits.measure(false)?;
        match format {
            Format::Text => self.output.text(&self.document(&dataset)),
            Format::Jsonl => self.output.jsonl(&dataset.reverts),
            Format::Csv => self
                .output
                .write(|out| write_reverts_csv(&dataset.reverts, out)),
        }?;
        self.commits.conclude(dataset)
    }

    fn document(&self, dataset: &Dataset) -> Document {
        let summary = RevertSummary::of(&dataset.reverts, &dataset.rows);
        let mut document = Document::default();
        let median = summary
            .median_days_to_revert
            .map(|days| format!(" Half of the reverts came within {days:.1} days."));
        document.paragraph(format!(
            "{}, {} and {}.{}",
            count(summary.reverts, "revert"),
            count(summary.relands, "re-land"),
            count(summary.candidates, "candidate"),
            median.unwrap_or_default(),
        ));
        let shares = summary
            .cohorts
            .iter()
            .filter(|share| share.commits > 0)
            .map(|share| {
                let counts = [
                    share.commits,
                    share.reverted,
                    share.unclassified,
                    share.business,
                ]
                .map(number);
                let [commits, reverted, unclassified, business] = counts;
                cells![
                    share.cohort.to_string(),
                    commits,
                    reverted,
                    percent(share.share),
                    unclassified,
                    percent(share.upper_bound),
                    business
                ]
            });
        let shares = Table::new(
            &[
                "",
                ">commits",
                ">faulty",
                ">share",
                ">unclassified",
                ">at most",
                ">?business",
            ],
            shares,
        );
        if !shares.rows.is_empty() {
            document
                .heading("Reverted inside the window, of the commits whose window is over")
                .table(shares);
        }
        let listed = dataset
            .reverts
            .iter()
            .filter(|revert| self.candidates || revert.evidence != Evidence::Candidate);
        let titles = [
            "revert",
            "of",
            "?whose",
            ">days",
            "evidence",
            "?reason",
            "~revert's subject",
        ];
        let listed = Table::new(&titles, listed.map(line));
        if !listed.rows.is_empty() {
            document.table(listed);
        }
        if !dataset.reverts.is_empty() {
            document.paragraph(
                Text::from("A revert is faulty once a person gives it a correctness or operational reason with ")
                    + Style::Code.of("git rework classify")
                    + ". Candidates are fixes to the same lines soon after; "
                    + Style::Code.of("--candidates")
                    + " lists them.",
            );
        }
        document
    }
}

fn line(revert: &Revert) -> Vec<Text> {
    let evidence = match revert.evidence {
        _ if revert.reland => "re-land".to_owned(),
        Evidence::Candidate => "candidate".to_owned(),
        evidence if revert.partial == Some(true) => format!("{evidence}, part"),
        evidence => evidence.to_string(),
    };
    cells![
        Style::Code.of(revert.commit.short()),
        Style::Code.of(revert.reverts.short()),
        revert
            .reverted_role
            .map(|role| Cohort::of(role).to_string())
            .unwrap_or_default(),
        format!("{:.1}", revert.days_to_revert),
        evidence,
        revert.reason.to_string(),
        Style::Foreign.of(&revert.subject),
    ]
}
