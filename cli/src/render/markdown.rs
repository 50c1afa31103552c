//! Documents as GitHub-flavoured Markdown.

use super::document::{Block, Document, Span, Style, Table, Text};
use super::terminal::inert;

const MARKUP: &str = "\\`*_[]<>&#~@$";
/// After `@`, it keeps a name from being a mention.
const WORD_JOINER: char = '\u{2060}';

pub fn render(document: &Document) -> String {
    let mut blocks = Vec::new();
    for block in &document.0 {
        blocks.push(match block {
            Block::Heading(text) if blocks.is_empty() => format!("## {}\n", inline(text)),
            Block::Heading(text) => format!("### {}\n", inline(text)),
            Block::Paragraph(text) => inline(text) + "\n",
            Block::List(items) => items.iter().map(list_item).collect(),
            Block::Table(table) => grid(table),
            Block::Lines(lines) => fenced(lines),
        });
    }
    blocks.join("\n")
}

fn list_item(item: &Text) -> String {
    format!("- {}\n", inline(item).trim_start())
}

fn fenced(lines: &[Text]) -> String {
    let mut code = String::new();
    for line in lines {
        code.extend(line.0.iter().map(|span| inert(&span.text)));
        code.push('\n');
    }
    let fence = ticks(&code, 3);
    format!("{fence}\n{code}{fence}\n")
}

fn grid(table: &Table) -> String {
    let shown: Vec<_> = (0..table.columns.len())
        .filter(|&index| is_used(table, index))
        .collect();
    let columns = shown.iter().map(|&index| &table.columns[index]);
    let titles = columns
        .clone()
        .map(|column| cell(&column.title.as_str().into()));
    let rules = columns.map(|column| {
        if column.is_right_aligned {
            "--:"
        } else {
            ":--"
        }
    });
    let mut out = grid_line(titles);
    out += &grid_line(rules.map(str::to_owned));
    for row in &table.rows {
        out += &grid_line(
            shown
                .iter()
                .map(|&index| row.get(index).map(cell).unwrap_or_default()),
        );
    }
    out
}

/// Whether a column has a title or any content.
fn is_used(table: &Table, index: usize) -> bool {
    let mut cells = table.rows.iter().filter_map(|row| row.get(index));
    !table.columns[index].title.is_empty() || cells.any(|cell| !cell.is_empty())
}

fn grid_line(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
}

/// A bar ends a cell even inside a code span, and parsers differ on one after two backslashes.
fn cell(text: &Text) -> String {
    inline(text)
        .trim()
        .replace("\\|", "\\ |")
        .replace('|', "\\|")
}

fn inline(text: &Text) -> String {
    text.0.iter().map(span).collect()
}

fn span(span: &Span) -> String {
    let text = inert(&span.text);
    if text.trim().is_empty() {
        return text;
    }
    let marked = match span.style {
        // Forges make mentions, issue links and emoji out of escaped text, but not out of code.
        Style::Code | Style::Foreign | Style::Interval { .. } => code_span(&text),
        Style::Strong => format!("**{}**", escape(text.trim())),
        _ => escape(&text),
    };
    match &span.link {
        Some(link) if needs_no_escape(link) => format!("[{marked}]({link})"),
        _ => marked,
    }
}

fn code_span(text: &str) -> String {
    if text.contains('`') {
        format!("{0} {text} {0}", ticks(text, 1))
    } else {
        format!("`{text}`")
    }
}

fn needs_no_escape(link: &str) -> bool {
    link.chars()
        .all(|c| c.is_ascii_alphanumeric() || ":/.-_~%+".contains(c))
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if MARKUP.contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
        if c == '@' {
            escaped.push(WORD_JOINER);
        }
    }
    escaped
}

/// A run of at least `least` backticks that is longer than any in `text`.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foreign_text_cannot_leave_its_cell_or_its_span() {
        let mut document = Document::default();
        document.table(Table::new(
            &["subject"],
            [vec![Style::Foreign.of("`@a` \\| <b>\n")]],
        ));
        assert_eq!(
            render(&document),
            "| subject |\n| :-- |\n| `` `@a` \\ \\| <b>\u{fffd} `` |\n"
        );
    }
}
