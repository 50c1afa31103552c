//! Counted files that a tool may have written, though no name, attribute or header says so.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::model::agents::has_word;
use crate::model::bulk_files::exclusion;
use crate::model::words::count;
use crate::model::{FileCount, Finding, FindingKind, Name, PathClass, Role, Row};
use crate::repo::paths::language;

/// Only the largest few are named.
const NAMED: usize = 5;
/// In a file's own name, these are more often a generator's.
const OUTPUT_FOLDERS: [&str; 3] = ["gen", "dist", "fixtures"];
const OUTPUT_WORDS: [&str; 2] = ["generated", "bundled"];
const TEST_WORDS: [&str; 3] = ["test", "tests", "spec"];
const DATA_LANGUAGES: [&str; 5] = ["JSON", "CSV", "XML", "Text", "YAML"];
/// Lines that one commit writes to one file: suspicious for data, and for any file but a test.
const LARGE_DATA: u32 = 1000;
const LARGE_FILE: u32 = 5000;
/// A folder is kept by bots if they wrote this share of its lines, in this many commits.
const BOTS_PERCENT: u64 = 80;
const BOT_COMMITS: usize = 3;
/// Fewer lines than this change no figure.
const LEAST_BOT_LINES: u64 = 1000;

/// A file or a folder that may be a tool's output.
struct SuspectPath<'a> {
    path: &'a str,
    lines: u64,
    evidence: String,
}

pub(super) fn suspect_files(name: &Name, rows: &[Row]) -> Vec<Finding> {
    let mut suspects = kept_by_bots(rows);
    let mut files = written_in_bulk(rows);
    // The run itself names a file that outweighs all others.
    let named = rows.first().and_then(|row| row.run.dominant_file.as_ref());
    files.retain(|file| {
        named.is_none_or(|named| *named.path != *file.path)
            && !suspects
                .iter()
                .any(|folder| folder.path == folder_of(file.path))
    });
    suspects.extend(files);
    suspects.sort_by_key(|suspect| Reverse(suspect.lines));
    let largest = suspects.into_iter().take(NAMED);
    largest
        .map(|SuspectPath { path, evidence, .. }| {
            let message = format!("{path} may be generated: {evidence}");
            Finding::new(name, FindingKind::Generated, message, exclusion(path))
        })
        .collect()
}

fn written_in_bulk(rows: &[Row]) -> Vec<SuspectPath<'_>> {
    let mut by_path: BTreeMap<&str, u64> = BTreeMap::new();
    for file in rows.iter().flat_map(|row| &row.files) {
        if came_in_bulk(file) {
            *by_path.entry(&file.path).or_default() += u64::from(file.added);
        }
    }
    let files = by_path.into_iter();
    files
        .map(|(path, lines)| SuspectPath {
            path,
            lines,
            evidence: format!(
                "its {} came a thousand or more at a time",
                count(lines, "line")
            ),
        })
        .collect()
}

fn came_in_bulk(file: &FileCount) -> bool {
    if file.added < LARGE_DATA {
        return false;
    }
    if DATA_LANGUAGES.contains(&language(&file.path)) {
        return true;
    }
    let path = file.path.to_lowercase();
    // People and agents do write tests by the thousand lines.
    let is_test = file.class == PathClass::Tests || has_word(&path, &TEST_WORDS);
    let looks_like_output =
        has_word(folder_of(&path), &OUTPUT_FOLDERS) || has_word(&path, &OUTPUT_WORDS);
    !is_test && (looks_like_output || file.added >= LARGE_FILE)
}

/// Who wrote the lines of the files directly in one folder.
#[derive(Default)]
struct FolderWriters {
    lines: u64,
    bot_lines: u64,
    bot_commits: usize,
    last_bot_row: Option<usize>,
}

fn kept_by_bots(rows: &[Row]) -> Vec<SuspectPath<'_>> {
    let mut folders: BTreeMap<&str, FolderWriters> = BTreeMap::new();
    for (position, row) in rows.iter().enumerate() {
        // Bots bump the versions in workflows, which people write.
        for file in row.files.iter().filter(|file| file.class != PathClass::Ci) {
            let folder = folders.entry(folder_of(&file.path)).or_default();
            folder.lines += u64::from(file.added);
            if row.role == Role::Bot {
                folder.bot_lines += u64::from(file.added);
                let is_new_commit = folder.last_bot_row.replace(position) != Some(position);
                folder.bot_commits += usize::from(is_new_commit);
            }
        }
    }
    let mut suspects = Vec::new();
    for (path, folder) in &folders {
        if !path.is_empty() && folder.is_kept_by_bots() && !hides_others(path, &folders) {
            let percent = 100 * folder.bot_lines / folder.lines;
            suspects.push(SuspectPath {
                path,
                lines: folder.lines,
                evidence: format!(
                    "bots wrote {percent}% of its {}",
                    count(folder.lines, "line")
                ),
            });
        }
    }
    suspects
}

impl FolderWriters {
    fn is_kept_by_bots(&self) -> bool {
        self.bot_lines >= LEAST_BOT_LINES
            && self.bot_commits >= BOT_COMMITS
            && self.is_mostly_bots()
    }

    fn is_mostly_bots(&self) -> bool {
        100 * self.bot_lines >= BOTS_PERCENT * self.lines
    }
}

/// Whether excluding this folder would also leave out one beneath it that others write.
fn hides_others(path: &str, folders: &BTreeMap<&str, FolderWriters>) -> bool {
    let mut beneath = folders
        .range(path..)
        .take_while(|(other, _)| other.starts_with(path));
    beneath.any(|(_, folder)| !folder.is_mostly_bots())
}

/// With its final slash.
fn folder_of(path: &str) -> &str {
    path.rfind('/').map_or("", |slash| &path[..=slash])
}
