//! The trend, and each cohort before and after a date.

use git_rework_core::figures::compare::{Comparison, Direction, Drift, Split};
use git_rework_core::model::words::{count, points};

use crate::commands::report::pointers::id;
use crate::render::forest::{ForestLine, forest, range};
use crate::render::{Document, Style, Table, Text, cells};

const CHANGES_LISTED: usize = 10;
const NO_CONTROL: &str = "Unmarked work is too little to serve as a control, so a change in agent \
    work cannot be told from whatever else changed.";

pub fn trend(comparison: &Comparison) -> Document {
    let trend = &comparison.trend;
    let mut document = Document::default();
    let drifts = [
        ("agent work", &trend.agent),
        ("unmarked work", &trend.human),
        ("the gap", &trend.gap),
    ];
    if drifts.iter().any(|(_, drift)| drift.is_judged()) {
        let lines = drifts.map(|(name, drift)| drift_line(name, drift));
        document
            .heading("Trend: the change in line loss every 30 days, for like work")
            .table(Table::new(&["~", ">points", ">95% interval", ""], lines));
    }
    if trend.agent.is_judged() && !trend.gap.is_judged() {
        document.paragraph(NO_CONTROL);
    }
    document.append(instruction_changes(comparison));
    document
}

fn drift_line(name: &str, drift: &Drift) -> Vec<Text> {
    let meaning = match drift.direction {
        Direction::Rising => "rising",
        Direction::Falling => "falling",
        Direction::NoClearChange => "no clear change",
        Direction::TooLittleData => return cells![name, "", "", "too little data"],
    };
    cells![name, points(drift.change), interval(drift), meaning]
}

fn interval(drift: &Drift) -> String {
    drift
        .low
        .zip(drift.high)
        .map(|(low, high)| range([low, high]))
        .unwrap_or_default()
}

fn instruction_changes(comparison: &Comparison) -> Document {
    let changes = &comparison.trend.instruction_changes;
    let is_pooled = !comparison.repositories.is_empty();
    let mut document = Document::default();
    if changes.is_empty() {
        return document;
    }
    let lines = changes.iter().take(CHANGES_LISTED).map(|change| {
        let files: Vec<_> = change.files.iter().map(|file| &**file).collect();
        cells![
            id(change.commit, &change.url),
            change.landed_at.date(),
            Style::Foreign.of(if is_pooled { &change.repository } else { "" }),
            Style::Foreign.of(files.join(", "))
        ]
    });
    let part = if changes.len() > CHANGES_LISTED {
        format!(" (the last {CHANGES_LISTED})")
    } else {
        String::new()
    };
    let title = format!(
        "{} changed agents' instructions{part}; --split-at tests one",
        count(changes.len(), "commit")
    );
    document
        .heading(title)
        .table(Table::new(&["", "", "~", "~"], lines));
    document
}

/// Whether agent work changed at the date, with unmarked work as its control.
pub fn split(split: &Split) -> Document {
    let mut document = Document::default();
    if split.agent.gap.is_none() {
        return document;
    }
    let lines = [
        ForestLine::new("agent work", &split.agent),
        ForestLine::new("unmarked work", &split.human),
    ];
    document
        .heading("Each cohort's later work against its own earlier work")
        .append(forest(&lines));
    let meaning = match split.gap.direction {
        Direction::Rising => "agent work got worse",
        Direction::Falling => "agent work got better",
        Direction::NoClearChange => "agent work did not clearly change",
        Direction::TooLittleData => {
            let why = if split.agent.is_judged() {
                NO_CONTROL
            } else {
                "There is too little agent work to judge it alone."
            };
            document.paragraph(why);
            return document;
        }
    };
    let figures = format!(
        " It moved {} points beyond unmarked work (95% interval {}).",
        points(split.gap.change),
        interval(&split.gap)
    );
    document.paragraph(
        Style::Strong.of(format!("With unmarked work as the control, {meaning}.")) + figures,
    );
    document
}
