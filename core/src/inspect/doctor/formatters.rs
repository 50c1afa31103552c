//! Commits that look like a formatter's, and are not ignored yet.

use std::cmp::Reverse;

use crate::engine::changes::Change;
use crate::model::agents::has_word;
use crate::model::words::count;
use crate::model::{Finding, FindingKind, LossKind, Name};
use crate::pipeline::Annotated;
use crate::repo::git::Commit;
use crate::repo::project::IGNORE_REVS;

/// Only the largest few are named.
const NAMED: usize = 5;
const FORMATTER_WORDS: [&str; 16] = [
    "format",
    "formatting",
    "formatted",
    "formatter",
    "reformat",
    "fmt",
    "rustfmt",
    "gofmt",
    "gofumpt",
    "prettier",
    "black",
    "ruff",
    "biome",
    "lint",
    "style",
    "quotes",
];

pub(super) fn mechanical_commits(annotated: &Annotated<'_>) -> Vec<Finding> {
    let changes = &annotated.replayed().changes;
    let mut found = Vec::new();
    for node in annotated.history.ordinary() {
        let commit = &annotated.history.nodes[node].commit;
        if let Some(edited) = mechanical_edits(commit, &changes[node].net) {
            found.push((commit, edited));
        }
    }
    found.sort_by_key(|&(_, edited)| Reverse(edited));
    let largest = found.into_iter().take(NAMED);
    largest
        .map(|(commit, edited)| finding(&annotated.project.name, commit, edited))
        .collect()
}

/// How many lines a commit lightly edits, if it does little else.
fn mechanical_edits(commit: &Commit, change: &Change) -> Option<usize> {
    let removed = change.files.iter().flat_map(|file| &file.removed);
    let edited = removed
        .filter(|line| line.kind == Some(LossKind::Edited) && !line.is_bump)
        .count();
    let size = change.lines_removed().max(change.lines_written());
    let says_so = has_word(&commit.subject().to_lowercase(), &FORMATTER_WORDS)
        && edited >= 10
        && 2 * edited >= size;
    let looks_so = edited >= 200 && 20 * edited >= 19 * size;
    (says_so || looks_so).then_some(edited)
}

fn finding(name: &Name, commit: &Commit, edited: usize) -> Finding {
    let id = commit.id;
    let message = format!(
        "{} ({}) looks mechanical: it lightly edits {}",
        id.short(),
        commit.subject(),
        count(edited, "line")
    );
    // The file may lack a final newline, and git allows blank lines in it.
    let remedy = format!(r"If it is, run `printf '\n{id}\n' >> {IGNORE_REVS}` and commit that.");
    Finding::new(name, FindingKind::Formatter, message, remedy)
}
