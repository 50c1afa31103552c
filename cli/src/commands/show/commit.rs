//! What became of one commit's lines, as a document.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use git_rework_core::engine::explain::excerpt::{Excerpt, Quoted};
use git_rework_core::inspect::show::{Exchange, Forgiven, Shown, ThrownAway};
use git_rework_core::model::words::{age, count, number, percent};
use git_rework_core::model::{Cohort, ObjectId, Row, Status};

use crate::commands::report::scope::stopped_clock;
use crate::render::{Document, Style, Table, Text, cells};

const HUNKS_OF_COMMIT: usize = 8;
const RANGES_LISTED: usize = 4;

pub(super) struct CommitView {
    /// Whether every line is quoted.
    pub all: bool,
}

impl CommitView {
    pub fn document(&self, shown: &Shown) -> Document {
        let mut document = Document::default();
        document
            .heading(title(shown.commit, &shown.subject))
            .paragraph(summary(shown));
        let (inside, after): (Vec<_>, Vec<_>) = shown
            .lost_to
            .iter()
            .partition(|exchange| exchange.in_window);
        self.list_thrown_away(&mut document, &shown.thrown_away);
        if inside.len() > 1 {
            document
                .heading("Lost after landing")
                .table(overview(&inside));
        }
        for exchange in inside {
            self.quote(&mut document, "Lost to ", exchange);
        }
        let heading = "Lost after the window, so not counted";
        self.list(&mut document, heading, "Later lost to ", &after);
        if !shown.forgiven.is_empty() {
            let columns = [">lines", "how", "at", "~as written"];
            let rows = shown.forgiven.iter().map(forgiven_cells);
            document
                .heading("Forgiven")
                .table(Table::new(&columns, rows));
        }
        let removed: Vec<_> = shown.removed_from.iter().collect();
        let heading = "Young lines that it removed";
        self.list(&mut document, heading, "Removed from ", &removed);
        if !self.all && after.len() + removed.len() + shown.thrown_away.len() > 0 {
            document.paragraph(Style::Faint.of("--all quotes the lines behind these tables."));
        }
        document
    }

    /// A table under `heading` or, with `--all`, each exchange quoted after `lead`.
    fn list(&self, document: &mut Document, heading: &str, lead: &str, exchanges: &[&Exchange]) {
        if self.all {
            for exchange in exchanges {
                self.quote(document, lead, exchange);
            }
        } else if !exchanges.is_empty() {
            document.heading(heading).table(overview(exchanges));
        }
    }

    fn list_thrown_away(&self, document: &mut Document, parts: &[ThrownAway]) {
        if self.all {
            for part in parts {
                let heading = Text::from("Thrown away by ") + title(part.commit, &part.subject);
                let lines = format!("{}, before landing", count(part.lines, "line"));
                document.heading(heading).paragraph(lines);
                self.quote_excerpts(document, &part.excerpts);
            }
        } else if !parts.is_empty() {
            let columns = ["commit", ">lines", "?by", "~subject"];
            let table = Table::new(&columns, parts.iter().map(thrown_away_cells));
            document.heading("Thrown away before landing").table(table);
        }
    }

    fn quote(&self, document: &mut Document, lead: &str, exchange: &Exchange) {
        document.heading(Text::from(lead) + title(exchange.commit, &exchange.subject));
        let lines = count(exchange.lines, "line");
        document.paragraph(format!("{lines}, {} after landing", age(exchange.hours)));
        self.quote_excerpts(document, &exchange.excerpts);
    }

    fn quote_excerpts(&self, document: &mut Document, excerpts: &[Excerpt]) {
        let shown = if self.all {
            usize::MAX
        } else {
            HUNKS_OF_COMMIT
        };
        for excerpt in excerpts.iter().take(shown) {
            document.lines(diff(excerpt));
        }
        if excerpts.len() > shown {
            let more = count(excerpts.len() - shown, "more place");
            document.paragraph(Style::Faint.of(format!("… and {more} (--all)")));
        }
    }
}

/// A commit by its id and subject.
pub fn title(commit: ObjectId, subject: &str) -> Text {
    Style::Code.of(commit.short()) + " " + Style::Foreign.of(subject)
}

fn overview(exchanges: &[&Exchange]) -> Table {
    let rows = exchanges.iter().map(|exchange| {
        cells![
            Style::Code.of(exchange.commit.short()),
            number(exchange.lines),
            age(exchange.hours),
            exchange.cohort.to_string(),
            Style::Foreign.of(&exchange.subject)
        ]
    });
    Table::new(&["commit", ">lines", ">aged", "?by", "~subject"], rows)
}

fn thrown_away_cells(part: &ThrownAway) -> Vec<Text> {
    cells![
        Style::Code.of(part.commit.short()),
        number(part.lines),
        part.cohort.to_string(),
        Style::Foreign.of(&part.subject)
    ]
}

fn forgiven_cells(forgiven: &Forgiven) -> Vec<Text> {
    let listed = forgiven.ranges.iter().take(RANGES_LISTED);
    let mut ranges: Vec<_> = listed.map(line_range).collect();
    if forgiven.ranges.len() > RANGES_LISTED {
        ranges.push("…".to_owned());
    }
    cells![
        number(forgiven.lines),
        forgiven.how,
        Style::Code.of(forgiven.commit.short()),
        Style::Foreign.of(format!("{}:{}", forgiven.path, ranges.join(",")))
    ]
}

fn line_range(range: &RangeInclusive<u32>) -> String {
    if range.start() == range.end() {
        range.start().to_string()
    } else {
        format!("{}-{}", range.start(), range.end())
    }
}

fn summary(shown: &Shown) -> Text {
    let window = count(shown.window, "day");
    let lines = shown.so_far;
    let lost = format!(
        "{} of {} ({})",
        number(lines.lost),
        count(lines.added, "line"),
        percent(lines.loss)
    );
    let is_young = lines.added > 0 && shown.rows.iter().any(|row| row.status == Status::TooYoung);
    let state = match shown.rows.iter().find_map(Row::reason) {
        Some(reason) => format!("It is unmeasurable: {reason}."),
        None if lines.added == 0 => "It brought no counted lines.".to_owned(),
        None if is_young => format!(
            "It is too young: {lost} lost so far, after {} of {window}.",
            shown.followed_days
        ),
        None => format!("It lost {lost} within {window}."),
    };
    let mut text = format!("Landed {}", shown.landed_at.date());
    if let Some(length) = shown.series_length {
        text += &format!(" in a series of {}", number(length));
    }
    text += &format!(" · {}. {state}", writer(shown));
    if shown.lost_to_corrections > 0 && shown.rows.iter().all(|row| row.reason.is_none()) {
        let lines = number(shown.lost_to_corrections);
        text += &format!(" Of those, {lines} went to fixes and reverts.");
    }
    let mut text = Text::from(text);
    if is_young {
        text = text + stopped_clock(shown.as_of);
    }
    if shown.lost_before_landing > 0 {
        let lines = count(shown.lost_before_landing, "more line");
        text = text + format!(" It wrote {lines} that never landed.");
    }
    text
}

fn writer(shown: &Shown) -> String {
    match &shown.rows[..] {
        [row] if !shown.is_merge && row.role.is_agent() => {
            let agents: Vec<_> = row.agents().collect();
            format!("{} ({})", row.role, agents.join(", "))
        }
        [row] if !shown.is_merge => Cohort::of(row.role).to_string(),
        rows => format!("a merge of {}", count(rows.len(), "commit")),
    }
}

/// Lost lines above what replaced them.
fn diff(excerpt: &Excerpt) -> Vec<Text> {
    let lost = excerpt.lost.iter().map(|loss| &loss.quoted);
    let all = lost.clone().chain(&excerpt.replaced_by);
    let margin = margin(all);
    let mut lines = vec![place_and_causes(excerpt)];
    lines.extend(lost.map(|quoted| diff_line(Style::Removed, '-', quoted, margin)));
    if excerpt.more_lost > 0 {
        let more = count(excerpt.more_lost, "more lost line");
        lines.push(Style::Faint.of(format!("       … and {more}")));
    }
    for quoted in &excerpt.replaced_by {
        lines.push(diff_line(Style::Added, '+', quoted, margin));
    }
    lines
}

/// The indentation that all these lines share.
pub fn margin<'a>(lines: impl Iterator<Item = &'a Quoted>) -> usize {
    lines.map(indentation).min().unwrap_or(0)
}

fn indentation(quoted: &Quoted) -> usize {
    quoted.text.len() - quoted.text.trim_start_matches([' ', '\t']).len()
}

/// One quoted line with its number, less `margin` bytes of indentation.
pub fn diff_line(style: Style, sign: char, quoted: &Quoted, margin: usize) -> Text {
    let number = Style::Faint.of(format!("{:>6} ", quoted.line));
    number + style.of(format!("{sign} {}", &quoted.text[margin..]))
}

fn place_and_causes(excerpt: &Excerpt) -> Text {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for loss in &excerpt.lost {
        *counts.entry((loss.kind, loss.cause)).or_default() += 1;
    }
    let tags: Vec<_> = counts
        .iter()
        .map(|((kind, cause), lines)| format!("{lines} {kind} ({cause})"))
        .collect();
    let tags = Style::Faint.of(format!(" · {}", tags.join(", ")));
    Text::from("  ") + Style::Foreign.of(&excerpt.path) + tags
}
