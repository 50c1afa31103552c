//! The config's text, for errors that name a line.

use std::path::Path;

use toml::Spanned;

use crate::model::Error;
use crate::repo::typed_file;

/// A config's path and content.
pub(super) struct ConfigText<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl ConfigText<'_> {
    /// An error at the line on which `value` starts.
    pub fn error<T>(&self, value: &Spanned<T>, cause: impl Into<String>, remedy: &str) -> Error {
        self.error_at(value.span().start, cause.into(), remedy)
    }

    pub fn error_at(&self, offset: usize, cause: String, remedy: &str) -> Error {
        let before = self.text.bytes().take(offset);
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        typed_file::error_at(self.path, line as u64, cause, remedy)
    }
}

/// The remedy for a misspelled word.
pub(super) fn suggest<'a>(typed: &str, valid: impl Iterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    let nearest = valid
        .map(|word| (word, strsim::jaro_winkler(&typed, word)))
        .max_by(|(_, a), (_, b)| a.total_cmp(b))
        .map_or("", |(word, _)| word);
    format!("The nearest valid one is `{nearest}`.")
}
