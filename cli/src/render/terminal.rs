//! Documents as text for a terminal or a pipe.

use std::fmt::Write;

use anstyle::AnsiColor;
use git_rework_core::model::Cohort;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Block, Document, Span, Style, Table, Text};

const PROSE_COLUMNS: usize = 80;
const INDENT: usize = 2;
const GAP: usize = 2;
const NARROWEST_ELASTIC: usize = 18;

pub struct Screen {
    /// `None` for a pipe, where tables and code are not cut.
    pub columns: Option<usize>,
    pub has_colour: bool,
}

/// Replaces what a terminal would obey, and what would reorder the text around it.
pub fn inert(text: &str) -> String {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace('\t', "    ").replace(is_active, "\u{fffd}")
}

pub fn render(document: &Document, screen: &Screen) -> String {
    let prose = screen
        .columns
        .map_or(PROSE_COLUMNS, |columns| columns.min(PROSE_COLUMNS));
    let room = screen.columns.unwrap_or(usize::MAX);
    let (mut out, mut needs_gap) = (String::new(), false);
    for block in &document.0 {
        let lines = match block {
            Block::Heading(text) => vec![emphasised(clean(text))],
            Block::Paragraph(text) => wrap(&clean(text), prose, 0),
            Block::List(items) => items
                .iter()
                .flat_map(|item| wrap(&clean(item), prose, INDENT))
                .collect(),
            Block::Table(table) => lay_out(table, room),
            Block::Lines(lines) => lines.iter().map(clean).collect(),
        };
        out.extend(needs_gap.then_some('\n'));
        needs_gap = !matches!(block, Block::Heading(_));
        for line in lines {
            for span in clip(line, room)
                .0
                .iter()
                .filter(|span| !span.text.is_empty())
            {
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
    }
    out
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

fn clean(text: &Text) -> Text {
    Text(
        text.0
            .iter()
            .map(|span| Span {
                text: inert(&span.text),
                style: span.style,
                link: None,
            })
            .collect(),
    )
}

fn emphasised(mut text: Text) -> Text {
    text.0
        .iter_mut()
        .filter(|span| matches!(span.style, Style::Plain | Style::Foreign))
        .for_each(|span| span.style = Style::Strong);
    text
}

fn width(text: &Text) -> usize {
    text.0.iter().map(|span| columns_of(&span.text)).sum()
}

/// Terminals disagree on joined emoji, so this takes the wider reading.
fn columns_of(text: &str) -> usize {
    text.width()
        .max(text.chars().filter_map(UnicodeWidthChar::width).sum())
}

fn spaces(count: usize) -> Text {
    " ".repeat(count).into()
}

fn clip(mut text: Text, room: usize) -> Text {
    if width(&text) <= room {
        return text;
    }
    let mut left = Some(room.saturating_sub(1));
    for span in &mut text.0 {
        span.text.retain(|c| {
            left = left.and_then(|left| {
                left.checked_sub(c.width().unwrap_or(0) + usize::from(c == '\u{fe0f}'))
            });
            left.is_some()
        });
    }
    text + "…"
}

/// Breaks at spaces, but never inside a command that fits on a line. Later lines hang by `hang` columns.
fn wrap(text: &Text, room: usize, hang: usize) -> Vec<Text> {
    let (mut words, mut is_open) = (Vec::<Text>::new(), false);
    for span in &text.0 {
        let is_whole = span.style == Style::Code && columns_of(&span.text) + hang < room;
        for piece in span.text.split_inclusive(|c| c == ' ' && !is_whole) {
            match words.last_mut().filter(|_| is_open) {
                Some(word) => word.0.extend(span.style.of(piece).0),
                None => words.push(span.style.of(piece)),
            }
            is_open = !piece.ends_with(' ');
        }
    }
    let (mut lines, mut line) = (Vec::new(), Text::default());
    for word in words {
        let trailing = word
            .0
            .last()
            .map_or(0, |span| usize::from(span.text.ends_with(' ')));
        if !line.is_empty() && width(&line) + width(&word) - trailing > room {
            lines.push(std::mem::replace(&mut line, spaces(hang)));
        }
        line = line + word;
    }
    lines.push(line);
    for last in lines.iter_mut().filter_map(|line| line.0.last_mut()) {
        last.text.truncate(last.text.trim_end().len());
    }
    lines
}

fn lay_out(table: &Table, room: usize) -> Vec<Text> {
    let titles = table.has_titles().then(|| {
        table
            .columns
            .iter()
            .map(|column| Style::Faint.of(inert(&column.title)))
            .collect()
    });
    let rows: Vec<Vec<Text>> = titles
        .into_iter()
        .chain(table.rows.iter().map(|row| row.iter().map(clean).collect()))
        .collect();
    let natural = |index: usize| {
        rows.iter()
            .filter_map(|row| row.get(index))
            .map(width)
            .max()
            .unwrap_or(0)
    };
    let mut shown: Vec<_> = table
        .columns
        .iter()
        .enumerate()
        .map(|(index, column)| (index, column, natural(index)))
        .collect();
    shown.retain(|&(.., width)| width > 0);
    let excess = |widths: &mut dyn Iterator<Item = usize>| {
        (INDENT + widths.map(|width| width + GAP).sum::<usize>() - GAP).saturating_sub(room)
    };
    let least = |&(_, column, width): &(usize, &super::Column, usize)| {
        if column.is_elastic {
            width.min(NARROWEST_ELASTIC)
        } else {
            width
        }
    };
    while excess(&mut shown.iter().map(least)) > 0
        && let Some(last) = shown.iter().rposition(|(_, column, _)| column.is_optional)
    {
        shown.remove(last);
    }
    for _ in 0..excess(&mut shown.iter().map(|&(.., width)| width)) {
        match shown
            .iter_mut()
            .filter(|(_, column, width)| column.is_elastic && *width > 8)
            .max_by_key(|(.., width)| *width)
        {
            Some((.., width)) => *width -= 1,
            None => break,
        }
    }
    let line = |row: &Vec<Text>| {
        let mut line = spaces(INDENT);
        for (position, &(index, column, room)) in shown.iter().enumerate() {
            let cell = clip(row.get(index).cloned().unwrap_or_default(), room);
            let is_last = position + 1 == shown.len();
            let padding = spaces(room.saturating_sub(width(&cell)));
            line = match (column.is_right_aligned, is_last) {
                (true, _) => line + padding + cell,
                (false, true) => line + cell,
                (false, false) => line + cell + padding,
            } + spaces(if is_last { 0 } else { GAP });
        }
        line
    };
    rows.iter().map(line).collect()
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
