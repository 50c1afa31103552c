//! One file that outweighs all others, as a table that is regenerated every day does.

use rustc_hash::FxHashMap;

use super::name::Name;
use super::row::Row;

/// Below this many lines, even a file that holds most of them may have been written.
const LEAST_LINES: u64 = 100_000;
/// Only what came this many lines at a time is held against a file.
const BULK_LINES: u32 = 1000;

/// A file that holds over half of all counted lines.
pub struct DominantFile<'a> {
    pub path: &'a Name,
    pub lines: u64,
    pub all_lines: u64,
}

pub fn dominant_file<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<DominantFile<'a>> {
    let mut all_lines = 0;
    let mut in_bulk: FxHashMap<&Name, u64> = FxHashMap::default();
    for file in rows.into_iter().flat_map(|row| &row.files) {
        all_lines += u64::from(file.added);
        if file.added >= BULK_LINES {
            *in_bulk.entry(&file.path).or_default() += u64::from(file.added);
        }
    }
    let mut files = in_bulk.into_iter();
    let (path, lines) = files.find(|&(_, lines)| lines >= LEAST_LINES && 2 * lines > all_lines)?;
    Some(DominantFile {
        path,
        lines,
        all_lines,
    })
}

/// The remedy for a file or a folder that may be generated.
pub fn exclusion(path: &str) -> String {
    let pattern = toml::Value::from(format!("/{}", globset::escape(path)));
    format!("If it is, add `exclude = [{pattern}]` to .git-rework.toml.")
}
