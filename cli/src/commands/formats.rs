//! The sets of formats that several commands offer.

use clap::ValueEnum;
use serde::Serialize;

use crate::failure::Outcome;
use crate::output::Output;
use crate::render::Document;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum TextOrJson {
    #[default]
    Text,
    Json,
}

impl TextOrJson {
    pub fn write(
        self,
        output: &Output,
        value: &impl Serialize,
        document: impl FnOnce() -> Document,
    ) -> Outcome {
        match self {
            Self::Text => output.text(&document()),
            Self::Json => output.json(value),
        }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum TextJsonOrMarkdown {
    #[default]
    Text,
    Json,
    Markdown,
}

impl TextJsonOrMarkdown {
    pub fn write(
        self,
        output: &Output,
        value: &impl Serialize,
        document: impl FnOnce() -> Document,
    ) -> Outcome {
        match self {
            Self::Text => output.text(&document()),
            Self::Json => output.json(value),
            Self::Markdown => output.markdown(&document()),
        }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum TextJsonlOrCsv {
    #[default]
    Text,
    Jsonl,
    Csv,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum PageFormat {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
}
