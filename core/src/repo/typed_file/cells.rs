//! The words in a typed file, and errors about them.

use std::path::Path;

use crate::model::Error;

/// A header or a choice in one spelling: `Agent Assisted` gives `agent-assisted`.
pub fn keyword(cell: &str) -> String {
    let mut joined = String::new();
    for word in cell
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        if !joined.is_empty() {
            joined.push('-');
        }
        joined.push_str(word);
    }
    joined.to_lowercase()
}

/// An error about one line, counted from 1.
pub fn error_at(path: &Path, line: u64, cause: String, remedy: &str) -> Error {
    Error::input(format!("{}, line {line}: {cause}", path.display()), remedy)
}

/// Makes a cell that a spreadsheet would run as a formula into text. Reading a sheet undoes it.
pub fn inert_cell(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}
