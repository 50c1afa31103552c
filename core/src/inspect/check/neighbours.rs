//! What else is worth knowing of the code that a proposal changes: whose young lines it replaces,
//! and which of its files keep needing corrections.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::engine::history::NodeIndex;
use crate::inspect::Mention;
use crate::inspect::story::{CorrectionIndex, FileIndex, PathCorrection, commits_among};
use crate::model::hours;
use crate::pipeline::Annotated;

/// A file keeps needing corrections from this many on, if the last is inside the window.
const LEAST_CORRECTIONS: usize = 3;
/// They must also be one in this many of its commits, or every busy file would be named.
const COMMITS_PER_CORRECTION: usize = 6;

/// The lines of one commit, inside its window, that a merge would remove.
#[derive(Clone, Debug, Serialize)]
pub struct Replaced {
    #[serde(flatten)]
    pub writer: Mention,
    pub is_fix: bool,
    pub lines: usize,
    /// The age of the lines.
    pub hours: f64,
    pub paths: BTreeSet<String>,
}

/// A changed file that keeps needing corrections.
#[derive(Clone, Debug, Serialize)]
pub struct CorrectedFile {
    pub path: String,
    /// How many changed it inside the lookback.
    pub commits: usize,
    /// Newest first.
    pub corrections: Vec<PathCorrection>,
}

/// Fixes first, and then those that lose most.
pub(super) fn replaced(annotated: &Annotated<'_>, proposal: NodeIndex) -> Vec<Replaced> {
    let nodes = &annotated.history.nodes;
    let replayed = annotated.replayed();
    let now = nodes[proposal].landed_at;
    let earliest = now.minus_days(annotated.project.window);
    let mut by_writer = BTreeMap::new();
    for loss in replayed.ledger.losses() {
        if loss.remover as usize != proposal {
            continue;
        }
        let writer = replayed.ledger.writer_of(loss.line);
        if nodes[writer].landed_at < earliest {
            continue;
        }
        let entry = by_writer.entry(writer).or_insert_with(|| Replaced {
            writer: Mention::of(annotated, writer),
            is_fix: annotated.fixes().is_fix[writer],
            lines: 0,
            hours: hours(now.since(nodes[writer].landed_at)),
            paths: BTreeSet::new(),
        });
        let (file, _) = loss.site.resolve(&replayed.changes);
        entry.lines += 1;
        entry.paths.insert(file.old_path().to_string());
    }
    let mut replaced: Vec<_> = by_writer.into_values().rev().collect();
    replaced.sort_by_key(|entry| (!entry.is_fix, Reverse(entry.lines)));
    replaced
}

/// Those with most corrections first.
pub(super) fn corrected(
    annotated: &Annotated<'_>,
    proposal: NodeIndex,
    files: &FileIndex<'_>,
) -> Vec<CorrectedFile> {
    let changes = &annotated.replayed().changes;
    let index = CorrectionIndex::of(annotated);
    let now = annotated.history.nodes[proposal].landed_at;
    let earliest = now.minus_days(annotated.project.window);
    let mut corrected = Vec::new();
    for file in &changes[proposal].net.files {
        if file.new.is_none() || file.hunks.is_empty() {
            continue;
        }
        let touches = files.following([file.old_path()]);
        let commits = commits_among(&touches).count();
        let corrections = index.among(&touches);
        if corrections.len() >= LEAST_CORRECTIONS
            && corrections.len() * COMMITS_PER_CORRECTION >= commits
            && corrections[0].by.landed_at >= Some(earliest)
        {
            corrected.push(CorrectedFile {
                path: file.old_path().to_string(),
                commits,
                corrections,
            });
        }
    }
    corrected.sort_by_key(|file| Reverse(file.corrections.len()));
    corrected
}
