//! A document of paragraphs and tables, and its forms for terminals, Markdown and HTML.
//!
//! Commands say what to show and each renderer decides how, so escaping is done in one place for
//! each format. Renderers do no arithmetic on figures.

pub mod chart;
mod document;
pub mod forest;
pub mod html;
pub mod markdown;
pub mod milestones;
pub mod terminal;

pub(crate) use self::document::*;
