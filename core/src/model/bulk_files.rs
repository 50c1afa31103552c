//! One file that outweighs all others, as a table that is regenerated every day does.

use bstr::BString;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::name::Name;

/// Below this many lines, even a file that holds most of them may have been written.
const LEAST_LINES: u64 = 100_000;
/// Only what came this many lines at a time is held against a file.
const BULK_LINES: u64 = 1000;

/// A file that holds over half of all counted lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DominantFile {
    pub path: Name,
    pub lines: u64,
    pub all_lines: u64,
}

impl DominantFile {
    /// Takes each path with the lines that one commit wrote to it.
    pub fn among<'a>(written: impl Iterator<Item = (&'a BString, u64)>) -> Option<Self> {
        let mut all_lines = 0;
        let mut in_bulk: FxHashMap<&BString, u64> = FxHashMap::default();
        for (path, lines) in written {
            all_lines += lines;
            if lines >= BULK_LINES {
                *in_bulk.entry(path).or_default() += lines;
            }
        }
        let mut files = in_bulk.into_iter();
        let (path, lines) =
            files.find(|&(_, lines)| lines >= LEAST_LINES && 2 * lines > all_lines)?;
        Some(Self {
            path: path.to_string().as_str().into(),
            lines,
            all_lines,
        })
    }
}

/// The remedy for a file or a folder that may be generated.
pub fn exclusion(path: &str) -> String {
    let pattern = toml::Value::from(format!("/{}", globset::escape(path)));
    format!("If it is, add `exclude = [{pattern}]` to .git-rework.toml.")
}
