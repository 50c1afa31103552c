//! A document of paragraphs and tables, and its forms for terminals, Markdown and HTML.
//!
//! Commands say what to show and each renderer decides how, so escaping is done in one place for each format.
//! Renderers do no arithmetic on figures.

pub mod chart;
pub mod html;
pub mod markdown;
pub mod terminal;

use std::ops::Add;

use git_rework_core::model::Cohort;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Plain,
    Strong,
    Faint,
    /// A command or an id.
    Code,
    /// Other people's text, such as a subject or a path. No renderer lets it become markup or a mention.
    Foreign,
    /// Drawn with characters, or by a page from these positions, which are in thousandths of the width.
    Bar {
        length: u16,
        cohort: Cohort,
    },
    Interval {
        low: u16,
        gap: u16,
        high: u16,
        is_clear: bool,
    },
    Removed,
    Added,
    Caution,
}

#[derive(Clone, Debug)]
pub struct Span {
    pub text: String,
    pub style: Style,
    /// Followed only where a format has links.
    pub link: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Text(pub Vec<Span>);

impl Style {
    pub fn of(self, text: impl ToString) -> Text {
        Text(vec![Span {
            text: text.to_string(),
            style: self,
            link: None,
        }])
    }
}

impl Text {
    pub fn linked(mut self, link: Option<String>) -> Self {
        self.0
            .iter_mut()
            .for_each(|span| span.link.clone_from(&link));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|span| span.text.is_empty())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Style::Plain.of(text)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Style::Plain.of(text)
    }
}

impl<T: Into<Text>> Add<T> for Text {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        self.0.extend(more.into().0);
        self
    }
}

/// The cells of a table's row, each from anything that becomes [`Text`].
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$($crate::render::Text::from($cell)),*] };
}
pub(crate) use cells;

#[derive(Clone, Debug)]
pub struct Column {
    pub title: String,
    pub is_right_aligned: bool,
    /// Cut short when the screen is too narrow.
    pub is_elastic: bool,
    /// Left out, from the right, when cutting is not enough.
    pub is_optional: bool,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Text>>,
}

impl Table {
    /// A title may start with marks: `>` aligns right, `~` is elastic and `?` is optional.
    pub fn new(titles: &[&str], rows: impl IntoIterator<Item = Vec<Text>>) -> Self {
        let column = |marked: &&str| {
            let title = marked.trim_start_matches(['>', '~', '?']);
            let has = |mark| marked[..marked.len() - title.len()].contains(mark);
            Column {
                title: title.to_owned(),
                is_right_aligned: has('>'),
                is_elastic: has('~'),
                is_optional: has('?'),
            }
        };
        Self {
            columns: titles.iter().map(column).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    pub fn has_titles(&self) -> bool {
        self.columns.iter().any(|column| !column.title.is_empty())
    }
}

#[derive(Clone, Debug)]
pub enum Block {
    /// The next block follows it without a gap.
    Heading(Text),
    Paragraph(Text),
    /// Short paragraphs with no gap between.
    List(Vec<Text>),
    Table(Table),
    /// Lines that are never wrapped, such as code.
    Lines(Vec<Text>),
}

#[derive(Clone, Debug, Default)]
pub struct Document(pub Vec<Block>);

impl Document {
    pub fn heading(&mut self, text: impl Into<Text>) -> &mut Self {
        self.push(Block::Heading(text.into()))
    }

    pub fn paragraph(&mut self, text: impl Into<Text>) -> &mut Self {
        self.push(Block::Paragraph(text.into()))
    }

    /// An empty list is left out.
    pub fn list(&mut self, items: impl IntoIterator<Item: Into<Text>>) -> &mut Self {
        let items: Vec<_> = items.into_iter().map(Into::into).collect();
        if items.is_empty() {
            self
        } else {
            self.push(Block::List(items))
        }
    }

    pub fn table(&mut self, table: Table) -> &mut Self {
        self.push(Block::Table(table))
    }

    pub fn lines(&mut self, lines: Vec<Text>) -> &mut Self {
        self.push(Block::Lines(lines))
    }

    pub fn append(&mut self, other: Self) -> &mut Self {
        self.0.extend(other.0);
        self
    }

    fn push(&mut self, block: Block) -> &mut Self {
        self.0.push(block);
        self
    }
}
