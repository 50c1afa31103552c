//! Documents as HTML. The templates escape every value; only other templates' output is safe.

use askama::Template;

use super::chart::MIDDLE;
use super::document::{Block, Column, Document, Span, Style, Text};
use super::terminal::inert;

/// A link leads to the web, or to a place or a selection on the page itself.
const LINK_STARTS: [&str; 3] = ["https://", "http://", "#"];

/// A whole page around one document.
#[derive(Template)]
#[template(path = "document.html")]
pub struct Page<'a> {
    pub title: &'a str,
    pub body: Blocks<'a>,
}

/// A document, as part of a page.
#[derive(Template)]
#[template(path = "blocks.html", whitespace = "suppress")]
pub struct Blocks<'a>(pub &'a Document);

/// Text, as part of an element.
#[derive(Template)]
#[template(path = "text.html", whitespace = "suppress")]
pub struct Inline<'a>(pub &'a Text);

impl askama::filters::HtmlSafe for Blocks<'_> {}
impl askama::filters::HtmlSafe for Inline<'_> {}
impl askama::filters::HtmlSafe for super::chart::SurvivalChart {}

impl Text {
    pub fn html(&self) -> Inline<'_> {
        Inline(self)
    }
}

impl Document {
    pub fn html(&self) -> Blocks<'_> {
        Blocks(self)
    }
}

impl Span {
    fn shown(&self) -> String {
        inert(&self.text)
    }

    fn href(&self) -> Option<&str> {
        let is_safe = |link: &&str| LINK_STARTS.iter().any(|start| link.starts_with(start));
        self.link.as_deref().filter(is_safe)
    }
}

impl Column {
    pub fn class(&self) -> String {
        let classes = [
            (self.is_right_aligned, "figure"),
            (self.is_elastic, "prose"),
            (self.is_optional, "optional"),
        ];
        classes
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, class)| *class)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

fn percent(thousandths: &u16) -> f32 {
    f32::from(*thousandths) / 10.0
}

/// The class of an interval whose estimate stands at `gap`.
fn leaning(gap: &u16, is_clear: &bool) -> &'static str {
    match (is_clear, *gap > MIDDLE) {
        (false, _) => "unclear",
        (true, true) => "worse",
        (true, false) => "better",
    }
}
