//! Documents as text for a terminal or a pipe.

use std::fmt::Write;
use std::mem;

use anstyle::AnsiColor;
use git_rework_core::model::Cohort;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::document::{Block, Column, Document, Span, Style, Table, Text};

const PROSE_COLUMNS: usize = 80;
const INDENT: usize = 2;
const GAP: usize = 2;
/// Optional columns are dropped before an elastic one is cut to less than this.
const COMFORTABLE_ELASTIC: usize = 18;
const NARROWEST_ELASTIC: usize = 8;
/// Makes the character before it an emoji, which is two columns wide.
const EMOJI_SELECTOR: char = '\u{fe0f}';

/// What the place where text is shown can do.
pub struct Screen {
    /// `None` for a pipe, where tables and code are not cut.
    pub columns: Option<usize>,
    pub has_colour: bool,
}

/// Replaces what a terminal would obey, and what would reorder the text around it.
pub fn inert(text: &str) -> String {
    text.replace('\t', "    ").replace(is_active, "\u{fffd}")
}

fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn render(document: &Document, screen: &Screen) -> String {
    let room = screen.columns.unwrap_or(usize::MAX);
    let mut out = String::new();
    let mut needs_gap = false;
    for block in &document.0 {
        if needs_gap {
            out.push('\n');
        }
        needs_gap = !matches!(block, Block::Heading(_));
        for line in lines_of(block, room) {
            // A command that is cut short cannot be pasted.
            let is_command = matches!(block, Block::Lines(_))
                && line.0.last().is_some_and(|span| span.style == Style::Code);
            let line = if is_command { line } else { clip(line, room) };
            write_line(&mut out, &line, screen);
        }
    }
    out
}

fn lines_of(block: &Block, room: usize) -> Vec<Text> {
    let prose = room.min(PROSE_COLUMNS);
    match block {
        Block::Heading(text) => vec![emphasised(clean(text))],
        Block::Paragraph(text) => wrap(&clean(text), prose, 0),
        Block::List(items) => items
            .iter()
            .flat_map(|item| wrap(&clean(item), prose, INDENT))
            .collect(),
        Block::Table(table) => lay_out(table, room),
        Block::Lines(lines) => lines.iter().map(clean).collect(),
    }
}

fn write_line(out: &mut String, line: &Text, screen: &Screen) {
    for span in line.0.iter().filter(|span| !span.text.is_empty()) {
        let style = if screen.has_colour {
            colour(span.style)
        } else {
            anstyle::Style::new()
        };
        let _ = write!(out, "{style}{}{style:#}", span.text);
    }
    out.truncate(out.trim_end_matches(' ').len());
    out.push('\n');
}

fn colour(style: Style) -> anstyle::Style {
    match style {
        Style::Plain | Style::Foreign => anstyle::Style::new(),
        Style::Strong => anstyle::Style::new().bold(),
        Style::Faint => anstyle::Style::new().dimmed(),
        Style::Code => AnsiColor::Cyan.on_default(),
        Style::Bar {
            cohort: Cohort::Agent,
            ..
        } => AnsiColor::Magenta.on_default(),
        Style::Bar { .. }
        | Style::Interval {
            is_clear: false, ..
        } => AnsiColor::Blue.on_default(),
        Style::Interval { .. } => AnsiColor::Yellow.on_default(),
        Style::Removed => AnsiColor::Red.on_default(),
        Style::Added => AnsiColor::Green.on_default(),
        Style::Caution => AnsiColor::Yellow.on_default(),
    }
}

/// The text made [`inert`], and without links.
fn clean(text: &Text) -> Text {
    let spans = text.0.iter().map(|span| Span {
        text: inert(&span.text),
        style: span.style,
        link: None,
    });
    Text(spans.collect())
}

fn emphasised(mut text: Text) -> Text {
    for span in &mut text.0 {
        if matches!(span.style, Style::Plain | Style::Foreign) {
            span.style = Style::Strong;
        }
    }
    text
}

fn width(text: &Text) -> usize {
    text.0.iter().map(|span| columns_of(&span.text)).sum()
}

/// Terminals disagree on joined emoji, so this takes the wider reading.
fn columns_of(text: &str) -> usize {
    let apart = text.chars().filter_map(UnicodeWidthChar::width).sum();
    text.width().max(apart)
}

fn spaces(count: usize) -> Text {
    " ".repeat(count).into()
}

/// Cuts text that is wider than `room`, and ends it in an ellipsis.
fn clip(mut text: Text, room: usize) -> Text {
    if width(&text) <= room {
        return text;
    }
    let mut used = 0;
    for span in &mut text.0 {
        span.text.retain(|c| {
            used += c.width().unwrap_or(0) + usize::from(c == EMOJI_SELECTOR);
            used <= room.saturating_sub(1)
        });
    }
    text + "…"
}

/// Breaks text into lines. All but the first are indented by `hang` columns.
fn wrap(text: &Text, room: usize, hang: usize) -> Vec<Text> {
    let mut lines = Vec::new();
    let mut line = Text::default();
    for word in words(text, room.saturating_sub(hang)) {
        let ends_in_space = word.0.last().is_some_and(|span| span.text.ends_with(' '));
        if !line.is_empty() && width(&line) + width(&word) - usize::from(ends_in_space) > room {
            lines.push(mem::replace(&mut line, spaces(hang)));
        }
        line = line + word;
    }
    lines.push(line);
    for last in lines.iter_mut().filter_map(|line| line.0.last_mut()) {
        last.text.truncate(last.text.trim_end().len());
    }
    lines
}

/// Splits after each space, but never inside a command that is narrower than `room`.
fn words(text: &Text, room: usize) -> Vec<Text> {
    let mut words: Vec<Text> = Vec::new();
    let mut is_inside_word = false;
    for span in &text.0 {
        let stays_whole = span.style == Style::Code && columns_of(&span.text) < room;
        for piece in span.text.split_inclusive(|c| c == ' ' && !stays_whole) {
            match words.last_mut() {
                Some(word) if is_inside_word => word.0.extend(span.style.of(piece).0),
                _ => words.push(span.style.of(piece)),
            }
            is_inside_word = !piece.ends_with(' ');
        }
    }
    words
}

/// A column of a table that is shown, and the room that it gets.
struct Lane<'a> {
    index: usize,
    column: &'a Column,
    width: usize,
}

impl Lane<'_> {
    fn comfortable_width(&self) -> usize {
        if self.column.is_elastic {
            self.width.min(COMFORTABLE_ELASTIC)
        } else {
            self.width
        }
    }

    fn can_shrink(&self) -> bool {
        self.column.is_elastic && self.width > NARROWEST_ELASTIC
    }
}

fn lay_out(table: &Table, room: usize) -> Vec<Text> {
    let mut rows: Vec<Vec<Text>> = Vec::new();
    if table.has_titles() {
        let titles = table
            .columns
            .iter()
            .map(|column| Style::Faint.of(inert(&column.title)));
        rows.push(titles.collect());
    }
    for row in &table.rows {
        rows.push(row.iter().map(clean).collect());
    }
    let mut lanes = natural_lanes(table, &rows);
    fit(&mut lanes, room);
    rows.iter().map(|row| align(row, &lanes)).collect()
}

/// The columns that hold anything, each as wide as its widest cell.
fn natural_lanes<'a>(table: &'a Table, rows: &[Vec<Text>]) -> Vec<Lane<'a>> {
    let mut lanes = Vec::new();
    for (index, column) in table.columns.iter().enumerate() {
        let cells = rows.iter().filter_map(|row| row.get(index));
        let width = cells.map(width).max().unwrap_or(0);
        if width > 0 {
            lanes.push(Lane {
                index,
                column,
                width,
            });
        }
    }
    lanes
}

/// Drops optional columns from the right, and then cuts the widest elastic ones.
fn fit(lanes: &mut Vec<Lane<'_>>, room: usize) {
    while table_width(lanes.iter().map(Lane::comfortable_width)) > room
        && let Some(last) = lanes.iter().rposition(|lane| lane.column.is_optional)
    {
        lanes.remove(last);
    }
    while table_width(lanes.iter().map(|lane| lane.width)) > room {
        let elastic = lanes.iter_mut().filter(|lane| lane.can_shrink());
        let Some(widest) = elastic.max_by_key(|lane| lane.width) else {
            break;
        };
        widest.width -= 1;
    }
}

fn table_width(widths: impl Iterator<Item = usize>) -> usize {
    INDENT + widths.map(|width| width + GAP).sum::<usize>() - GAP
}

fn align(row: &[Text], lanes: &[Lane<'_>]) -> Text {
    let mut line = spaces(INDENT);
    for (position, lane) in lanes.iter().enumerate() {
        if position > 0 {
            line = line + spaces(GAP);
        }
        let cell = clip(row.get(lane.index).cloned().unwrap_or_default(), lane.width);
        let padding = spaces(lane.width.saturating_sub(width(&cell)));
        line = if lane.column.is_right_aligned {
            line + padding + cell
        } else if position + 1 < lanes.len() {
            line + cell + padding
        } else {
            line + cell
        };
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::cells;

    fn at(columns: usize, document: &Document) -> String {
        render(
            document,
            &Screen {
                columns: Some(columns),
                has_colour: false,
            },
        )
    }

    #[test]
    fn a_narrow_table_cuts_its_elastic_column_and_then_drops_optional_ones() {
        let row = cells!["重试重试重试重试重试重试重试\x1b[31m", "12", "yes"];
        let mut document = Document::default();
        document.table(Table::new(&["~subject", ">lost", "?extra"], [row]));
        assert_eq!(
            at(34, &document),
            "  subject              lost  extra\n  重试重试重试重试重…    12  yes\n"
        );
        assert_eq!(
            at(20, &document),
            "  subject       lost\n  重试重试重…     12\n"
        );
    }

    #[test]
    fn a_command_is_not_broken_across_lines() {
        let mut document = Document::default();
        document.paragraph(Text::from("Then run ") + Style::Code.of("git rework map") + ".");
        assert_eq!(at(20, &document), "Then run\ngit rework map.\n");
    }
}
