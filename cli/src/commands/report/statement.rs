//! The unit of the report's answer.

use crate::render::{Style, Text};

/// A claim in a few words, and what stands behind it.
pub struct Statement {
    pub title: String,
    pub detail: Text,
}

impl Statement {
    pub fn new(title: impl Into<String>, detail: impl Into<Text>) -> Self {
        Self {
            title: title.into(),
            detail: detail.into(),
        }
    }

    pub fn then(self, more: impl Into<Text>) -> Self {
        Self {
            detail: self.detail + more,
            ..self
        }
    }

    pub fn text(&self) -> Text {
        Style::Strong.of(&self.title) + " " + self.detail.clone()
    }
}
