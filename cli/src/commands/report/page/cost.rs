//! What the commits cost, as far as agents' transcripts tell.

use std::collections::BTreeMap;

use git_rework_core::model::LineCount;
use git_rework_core::model::words::{count, dollars, number, percent};

use super::commit::{ListedCommit, Stage};
use crate::render::{Document, Style, Table, cells};

#[derive(Default)]
struct Spending {
    lines: LineCount,
    dollars: f64,
}

/// The cost of the commits at one stage, by model. Empty if none is known.
pub fn by_model(commits: &[ListedCommit], stage: Stage) -> Document {
    let mut groups: BTreeMap<String, Spending> = BTreeMap::new();
    for commit in commits.iter().filter(|commit| commit.stage == stage) {
        if let Some(cost) = commit.cost {
            // Models that shared a commit stand together, so that the lines add up.
            let spending = groups.entry(commit.models.join(" + ")).or_default();
            spending.lines.add(commit.added, commit.lost);
            spending.dollars += cost;
        }
    }
    let mut document = Document::default();
    if groups.is_empty() {
        return document;
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by(|(_, a), (_, b)| b.dollars.total_cmp(&a.dollars));
    let known: usize = groups.iter().map(|(_, own)| own.lines.commits).sum();
    let total: f64 = groups.iter().map(|(_, own)| own.dollars).sum();
    let lines = groups.iter().map(|(models, own)| {
        cells![
            Style::Foreign.of(if models.is_empty() {
                "none named"
            } else {
                models
            }),
            number(own.lines.commits),
            percent(own.lines.loss),
            dollars(own.dollars),
        ]
    });
    document
        .heading("What did it cost?")
        .paragraph(format!(
            "The cost of {} is known: {}, at API prices.",
            count(known, "commit"),
            dollars(total)
        ))
        .table(Table::new(
            &["~model", ">commits", ">lines lost", ">cost"],
            lines,
        ))
        .paragraph(
            Style::Code.of("git rework transcripts")
                + Style::Faint.of(" adds the conversations that landed nothing."),
        );
    document
}
