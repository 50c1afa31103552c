//! Counted files that a tool may have written.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::model::agents::has_word;
use crate::model::words::count;
use crate::model::{FileCount, Finding, FindingKind, Name, Row};
use crate::repo::config::FILE_NAME;
use crate::repo::paths::language;

/// Only the largest few are named.
const NAMED: usize = 5;
const GENERATED_WORDS: [&str; 10] = [
    "generated",
    "gen",
    "bundle",
    "dist",
    "snapshot",
    "snapshots",
    "golden",
    "fixtures",
    "baseline",
    "baselines",
];
const DATA_LANGUAGES: [&str; 7] = ["JSON", "CSV", "SVG", "XML", "Text", "YAML", "Notebook"];
/// Lines that one commit writes to one file: suspicious for data, and for any file.
const LARGE_DATA: u32 = 1000;
const LARGE_FILE: u32 = 5000;

pub(super) fn suspect_files(name: &Name, rows: &[Row]) -> Vec<Finding> {
    let mut lines: BTreeMap<&Name, u32> = BTreeMap::new();
    for file in rows.iter().flat_map(|row| &row.files) {
        if came_in_bulk(file) {
            *lines.entry(&file.path).or_default() += file.added;
        }
    }
    let mut found: Vec<_> = lines.into_iter().collect();
    found.sort_by_key(|&(_, lines)| Reverse(lines));
    let largest = found.into_iter().take(NAMED);
    largest
        .map(|(path, lines)| finding(name, path, lines))
        .collect()
}

fn came_in_bulk(file: &FileCount) -> bool {
    file.added >= LARGE_FILE || (file.added >= LARGE_DATA && is_data(&file.path))
}

fn is_data(path: &str) -> bool {
    DATA_LANGUAGES.contains(&language(path)) || has_word(&path.to_lowercase(), &GENERATED_WORDS)
}

fn finding(name: &Name, path: &str, lines: u32) -> Finding {
    let pattern = toml::Value::from(format!("/{}", globset::escape(path)));
    let message = format!(
        "{path} may be generated: its {} came a thousand or more at a time",
        count(lines, "line")
    );
    let remedy = format!("If it is, add `exclude = [{pattern}]` to {FILE_NAME}.");
    Finding::new(name, FindingKind::Generated, message, remedy)
}
