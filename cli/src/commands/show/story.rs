//! The story of a file or folder, as a document.

use std::cmp::Reverse;

use git_rework_core::inspect::story::{CohortStory, Month, PathCommit, PathCorrection, Story};
use git_rework_core::model::words::{UNKNOWN, count, number, or_unknown, percent};
use git_rework_core::model::{Cohort, LineCount};

use crate::render::{Document, Style, Table, Text, cells};

const CORRECTIONS_LISTED: usize = 10;
const COMMITS_LISTED: usize = 10;
const NAMES_LISTED: usize = 3;

pub(super) fn document(story: &Story, all: bool) -> Document {
    let mut document = Document::default();
    document
        .heading(Style::Foreign.of(&story.path))
        .paragraph(summary(story));
    if story.commits.is_empty() {
        return document;
    }
    let columns = ["month", ">commits", ">corrections", ">added", ">lost", ">"];
    let months = story.trend.iter().map(month_cells);
    document
        .heading("By month of landing")
        .table(Table::new(&columns, months));
    document.heading("By cohort").table(cohorts_table(story));

    let limit = |usual| if all { usize::MAX } else { usual };
    if !story.corrections.is_empty() {
        let listed = story.corrections.iter().take(limit(CORRECTIONS_LISTED));
        document
            .heading("Corrections, newest first")
            .table(corrections_table(listed));
    }
    let columns = ["commit", "landed", "?by", ">added", ">lost", "~subject"];
    let listed = story.commits.iter().take(limit(COMMITS_LISTED));
    document
        .heading("Commits, newest first")
        .table(Table::new(&columns, listed.map(commit_cells)));
    if story.commits.len() > limit(COMMITS_LISTED) {
        let hint = "--all lists the rest. `git rework show COMMIT` quotes what one lost.";
        document.paragraph(Style::Faint.of(hint));
    }
    document
}

fn summary(story: &Story) -> Text {
    let period = format!(
        "in the {} to {}",
        count(story.lookback, "day"),
        story.as_of.date()
    );
    let roles: Vec<_> = story.roles.iter().map(ToString::to_string).collect();
    let chosen = if roles.is_empty() {
        String::new()
    } else {
        format!(" of the role {}", roles.join(" or "))
    };
    if story.commits.is_empty() {
        return format!("No commit{chosen} changed it {period}. --lookback reaches further.")
            .into();
    }
    let mut text = format!(
        "{}{chosen} changed it {period}, and work in it needed {}. ",
        count(story.commits.len(), "commit"),
        count(story.corrections.len(), "correction"),
    );
    text += &loss_sentence(story);
    let mut causes: Vec<_> = story.lost_by_cause.iter().collect();
    causes.sort_by_key(|&(_, lines)| Reverse(lines));
    let causes: Vec<_> = causes
        .iter()
        .map(|&(cause, &lines)| format!("{cause} {}", number(lines)))
        .collect();
    if !causes.is_empty() {
        text += &format!(" Lost lines by cause: {}.", causes.join(", "));
    }
    Text::from(text) + earlier_names(story)
}

fn loss_sentence(story: &Story) -> String {
    let window = count(story.window, "day");
    let lines = story.lines;
    if lines.added == 0 {
        return format!("None of its counted lines has been followed for {window} yet.");
    }
    format!(
        "Of {} followed for {window}, it lost {} ({}), against {} in the whole repository.",
        count(lines.added, "line"),
        number(lines.lost),
        percent(lines.loss),
        percent(story.repository_lines.loss),
    )
}

fn earlier_names(story: &Story) -> Text {
    let names = &story.earlier_paths;
    if names.is_empty() {
        return Text::default();
    }
    if story.is_folder || names.len() > NAMES_LISTED {
        let paths = count(names.len(), "earlier path");
        return format!(" This includes {paths}, through renames.").into();
    }
    let mut text = Text::from(" It was called ");
    for (position, name) in names.iter().enumerate() {
        text = text + if position == 0 { "" } else { " and " } + Style::Foreign.of(name);
    }
    text + "."
}

/// Added, lost and the share, of the commits whose window is over.
fn line_cells(lines: LineCount) -> Vec<Text> {
    if lines.added == 0 {
        return cells![UNKNOWN, UNKNOWN, ""];
    }
    cells![number(lines.added), number(lines.lost), percent(lines.loss)]
}

fn month_cells(month: &Month) -> Vec<Text> {
    let mut row = cells![
        month.month.as_str(),
        number(month.commits),
        number(month.corrections)
    ];
    row.extend(line_cells(month.lines));
    row
}

fn cohorts_table(story: &Story) -> Table {
    let columns = ["", ">commits", ">added", ">lost", ">", "~corrected by"];
    Table::new(&columns, story.cohorts.iter().map(cohort_cells))
}

fn cohort_cells(part: &CohortStory) -> Vec<Text> {
    let correctors = part.corrected_by.iter().filter(|&(_, &times)| times > 0);
    let correctors: Vec<_> = correctors
        .map(|(cohort, &times)| format!("{cohort} {}", number(times)))
        .collect();
    let mut row = cells![part.cohort.to_string(), number(part.commits)];
    row.extend(line_cells(part.lines));
    row.push(correctors.join(", ").into());
    row
}

/// Each with its likeliest origin.
pub fn corrections_table<'a>(corrections: impl Iterator<Item = &'a PathCorrection>) -> Table {
    let columns = ["commit", "landed", "?by", "?corrects", "~subject"];
    Table::new(&columns, corrections.map(correction_cells))
}

fn correction_cells(correction: &PathCorrection) -> Vec<Text> {
    let by = &correction.by;
    let origin = &correction.origins[0];
    let mut corrects = Style::Code.of(origin.commit.commit.short());
    if correction.origins.len() > 1 {
        corrects = corrects + format!(" +{}", correction.origins[1..].len());
    }
    cells![
        Style::Code.of(by.commit.short()),
        by.landed_at.map_or(UNKNOWN.to_owned(), |time| time.date()),
        by.cohort.as_ref().map_or(String::new(), Cohort::to_string),
        corrects,
        Style::Foreign.of(&by.subject)
    ]
}

fn commit_cells(commit: &PathCommit) -> Vec<Text> {
    cells![
        Style::Code.of(commit.commit.short()),
        commit.landed_at.date(),
        commit.cohort.to_string(),
        or_unknown(commit.added),
        or_unknown(commit.lost),
        Style::Foreign.of(&commit.subject)
    ]
}
