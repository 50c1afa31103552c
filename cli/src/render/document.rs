//! What a command shows, before it has a format.

use std::ops::Add;

use git_rework_core::model::Cohort;

/// What a piece of text is, from which each format chooses its look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Plain,
    Strong,
    Faint,
    /// A command or an id.
    Code,
    /// Other people's text, such as a subject or a path. It never becomes markup or a mention.
    Foreign,
    /// This and the next are drawn with characters, or by a page from these positions, which are
    /// in thousandths of the width.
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

/// Text in one style.
#[derive(Clone, Debug)]
pub struct Span {
    pub text: String,
    pub style: Style,
    /// Followed only where a format has links.
    pub link: Option<String>,
}

/// A line or a paragraph. Build it with `+`.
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
        for span in &mut self.0 {
            span.link.clone_from(&link);
        }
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

/// A table column's title, and how the column gives way.
#[derive(Clone, Debug)]
pub struct Column {
    pub title: String,
    pub is_right_aligned: bool,
    /// Cut short when the screen is too narrow.
    pub is_elastic: bool,
    /// Left out, from the right, when cutting is not enough.
    pub is_optional: bool,
}

impl Column {
    fn marked(marked_title: &str) -> Self {
        let title = marked_title.trim_start_matches(['>', '~', '?']);
        let marks = &marked_title[..marked_title.len() - title.len()];
        Self {
            title: title.to_owned(),
            is_right_aligned: marks.contains('>'),
            is_elastic: marks.contains('~'),
            is_optional: marks.contains('?'),
        }
    }
}

/// Rows of cells. A column with no title and no content is left out.
#[derive(Clone, Debug)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Text>>,
}

impl Table {
    /// A title may start with marks: `>` aligns right, `~` is elastic and `?` is optional.
    pub fn new(titles: &[&str], rows: impl IntoIterator<Item = Vec<Text>>) -> Self {
        Self {
            columns: titles.iter().copied().map(Column::marked).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    pub fn has_titles(&self) -> bool {
        self.columns.iter().any(|column| !column.title.is_empty())
    }
}

/// One part of a document.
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

/// Blocks, from top to bottom.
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
