use clap::Args;
use git_rework_core::figures::reverts::{RevertShare, RevertSummary, write_csv};
use git_rework_core::model::words::{count, number, percent};
use git_rework_core::model::{Cohort, Evidence, Revert, RevertReason};
use git_rework_core::pipeline::Dataset;

use super::formats::TextJsonlOrCsv;
use crate::args::Commits;
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells};

/// Reverts, whether they say so or not, re-lands, and fixes that may be reverts
#[derive(Args)]
pub struct RevertsArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<TextJsonlOrCsv>,
    #[command(flatten)]
    output: Output,
    /// List the candidates in the text form too. The other forms always have them
    #[arg(long)]
    candidates: bool,
    #[command(flatten)]
    commits: Commits,
}

impl RevertsArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let dataset = self.commits.measure(false)?;
        match format {
            TextJsonlOrCsv::Text => self.output.text(&self.document(&dataset)),
            TextJsonlOrCsv::Jsonl => self.output.jsonl(&dataset.reverts),
            TextJsonlOrCsv::Csv => self.output.write(|out| write_csv(&dataset.reverts, out)),
        }?;
        self.commits.conclude(dataset)
    }

    fn document(&self, dataset: &Dataset) -> Document {
        let summary = RevertSummary::of(&dataset.reverts, &dataset.rows);
        let mut document = Document::default();
        document.paragraph(opening(&summary));
        let shares = shares(&summary);
        if !shares.rows.is_empty() {
            let heading = "Reverted inside the window, of the commits whose window is over";
            document.heading(heading).table(shares);
        }
        let listed = dataset.reverts.iter();
        let listed = listed.filter(|revert| self.candidates || revert.is_confirmed());
        let has_reasons = listed
            .clone()
            .any(|revert| revert.reason != RevertReason::Unclassified);
        let titles = [
            "revert",
            "of",
            "?whose",
            ">days",
            "what",
            if has_reasons { "?reason" } else { "" },
            "~revert's subject",
        ];
        let listed = Table::new(&titles, listed.map(line));
        if !listed.rows.is_empty() {
            document.table(listed).paragraph(
                "A revert is \"named\" if its message names the original, \"inverse\" if only its \
                 patch shows which commit it takes back, and \"silent\" if its message does not own \
                 up to that. With \"part\", some of the original stands.",
            );
        }
        if summary.reverts > 0 {
            document.paragraph(
                Text::from("A revert need not mean a fault. Record why each was made with ")
                    + Style::Code.of("git rework classify")
                    + ".",
            );
        }
        if summary.candidates > 0 && !self.candidates {
            document.paragraph(
                Text::from("Candidates are fixes to the same lines soon after; ")
                    + Style::Code.of("--candidates")
                    + " lists them.",
            );
        }
        document
    }
}

fn opening(summary: &RevertSummary) -> String {
    let mut text = format!(
        "{}, {} and {}.",
        count(summary.reverts, "revert"),
        count(summary.relands, "re-land"),
        count(summary.candidates, "candidate"),
    );
    if let Some(days) = summary.median_days_to_revert {
        text += &format!(" Half of the reverts came within {days:.1} days.");
    }
    if summary.silent > 0 {
        text += &format!(" No message owns up to {} of them.", number(summary.silent));
    }
    text
}

/// The reasons have columns only once some revert has one.
fn shares(summary: &RevertSummary) -> Table {
    let cohorts = summary.cohorts.iter().filter(|share| share.commits > 0);
    let has_reasons = cohorts
        .clone()
        .any(|share| share.counts.all() > share.counts.unclassified);
    let mut titles = vec!["", ">commits", ">reverted", ">share"];
    if has_reasons {
        titles.extend([">for a fault", ">for business", ">unclassified"]);
    }
    Table::new(&titles, cohorts.map(|share| share_line(share, has_reasons)))
}

fn share_line(share: &RevertShare, has_reasons: bool) -> Vec<Text> {
    let counts = &share.counts;
    let mut line = cells![
        share.cohort.to_string(),
        number(share.commits),
        number(counts.all()),
        percent(share.for_any_reason()),
    ];
    if has_reasons {
        line.extend(cells![
            number(counts.reverted),
            number(counts.business),
            number(counts.unclassified)
        ]);
    }
    line
}

fn line(revert: &Revert) -> Vec<Text> {
    let whose = revert
        .reverted_role
        .map(|role| Cohort::of(role).to_string());
    let reason = Some(revert.reason).filter(|&reason| reason != RevertReason::Unclassified);
    cells![
        Style::Code.of(revert.commit.short()),
        Style::Code.of(revert.reverts.short()),
        whose.unwrap_or_default(),
        format!("{:.1}", revert.days_to_revert),
        what(revert),
        reason.map(|reason| reason.to_string()).unwrap_or_default(),
        Style::Foreign.of(&revert.subject),
    ]
}

fn what(revert: &Revert) -> String {
    let kind = match revert.evidence {
        Evidence::Candidate => return "candidate".to_owned(),
        _ if revert.reland => return "re-land".to_owned(),
        _ if revert.before_landing => return "on its branch".to_owned(),
        _ if !revert.said => "silent",
        Evidence::Message => "named",
        Evidence::InversePatch => "inverse",
    };
    if revert.partial == Some(true) {
        format!("{kind}, part")
    } else {
        kind.to_owned()
    }
}
