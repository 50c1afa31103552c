//! Documents as GitHub-flavoured Markdown.

use super::terminal::inert;
use super::{Block, Document, Span, Style, Table, Text};

pub fn render(document: &Document) -> String {
    let block = |(position, block): (usize, &Block)| match block {
        Block::Heading(text) => format!(
            "{} {}\n",
            if position == 0 { "##" } else { "###" },
            inline(text)
        ),
        Block::Paragraph(text) => inline(text) + "\n",
        Block::List(items) => items
            .iter()
            .map(|item| format!("- {}\n", inline(item).trim_start()))
            .collect(),
        Block::Table(table) => grid(table),
        Block::Lines(lines) => {
            let code: String = lines
                .iter()
                .map(|line| {
                    line.0
                        .iter()
                        .map(|span| inert(&span.text))
                        .collect::<String>()
                        + "\n"
                })
                .collect();
            let fence = ticks(&code, 3);
            format!("{fence}\n{code}{fence}\n")
        }
    };
    document
        .0
        .iter()
        .enumerate()
        .map(block)
        .collect::<Vec<_>>()
        .join("\n")
}

fn grid(table: &Table) -> String {
    let shown: Vec<_> = (0..table.columns.len())
        .filter(|&index| {
            !table.columns[index].title.is_empty()
                || table
                    .rows
                    .iter()
                    .any(|row| row.get(index).is_some_and(|cell| !cell.is_empty()))
        })
        .collect();
    // A bar ends a cell even inside a code span, and parsers differ on one that follows two backslashes.
    let cell = |text: &Text| {
        inline(text)
            .trim()
            .replace("\\|", "\\ |")
            .replace('|', "\\|")
    };
    let line = |cell: &dyn Fn(usize) -> String| {
        format!(
            "| {} |\n",
            shown
                .iter()
                .map(|&index| cell(index))
                .collect::<Vec<_>>()
                .join(" | ")
        )
    };
    let mut out = line(&|index| cell(&table.columns[index].title.as_str().into()));
    out += &line(&|index| {
        if table.columns[index].is_right_aligned {
            "--:"
        } else {
            ":--"
        }
        .to_owned()
    });
    out.extend(
        table
            .rows
            .iter()
            .map(|row| line(&|index| row.get(index).map(cell).unwrap_or_default())),
    );
    out
}

fn inline(text: &Text) -> String {
    let span = |Span { text, style, link }: &Span| {
        let text = inert(text);
        let marked = match style {
            _ if text.trim().is_empty() => return text,
            // Forges make mentions, issue links and emoji out of text even when it is escaped, but not out of code.
            Style::Code | Style::Foreign if text.contains('`') => {
                format!("{0} {text} {0}", ticks(&text, 1))
            }
            Style::Code | Style::Foreign => format!("`{text}`"),
            Style::Interval { .. } => format!("`{text}`"),
            Style::Strong => format!("**{}**", escape(text.trim())),
            _ => escape(&text),
        };
        let is_plain = |link: &&String| {
            link.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b":/.-_~%+".contains(&byte))
        };
        link.as_ref()
            .filter(is_plain)
            .map_or_else(|| marked.clone(), |link| format!("[{marked}]({link})"))
    };
    text.0.iter().map(span).collect()
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        escaped.extend("\\`*_[]<>&#~@$".contains(c).then_some('\\'));
        escaped.push(c);
        // A word joiner, which keeps `@name` from being a mention.
        escaped.extend((c == '@').then_some('\u{2060}'));
    }
    escaped
}

/// A run of backticks longer than any in `text`.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(least, usize::max),
    )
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
