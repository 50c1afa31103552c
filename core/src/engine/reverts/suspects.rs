//! The pairs of commits that are worth comparing: the later touches the earlier one's lines.

use bstr::BString;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::inverse::Taken;
use crate::engine::changes::commits::CommitChange;
use crate::engine::changes::{FileChange, LineSort};
use crate::engine::history::{History, NodeIndex};
use crate::engine::ledger::{Ledger, LossRun};

/// A later commit that may undo an earlier one.
#[derive(Clone, Copy)]
pub struct Suspect<'a> {
    pub later: NodeIndex,
    /// The node whose change shows what `later` did. For a merge on a branch, that is its landing.
    pub shown_by: NodeIndex,
    pub original: NodeIndex,
    /// Where the original wrote `losses`.
    path: &'a BString,
    /// Some of the original's lines that `later` removed. Empty if it only brings lines back.
    losses: &'a [LossRun],
}

impl<'a> Suspect<'a> {
    pub fn taken(&self) -> impl Iterator<Item = Taken<'a>> + use<'a> {
        let written_in = self.path;
        self.losses
            .iter()
            .flat_map(|run| run.iter())
            .map(move |loss| Taken {
                written_in,
                file: loss.site.file as usize,
                index: loss.site.index as usize,
            })
    }
}

/// Joins the [`restorers`] with each remover of each commit's lines, in the order of their fields.
/// Commits that land together are no suspects.
pub fn all<'a>(
    history: &History,
    changes: &'a [CommitChange],
    ledger: &'a Ledger,
    mut suspects: Vec<Suspect<'a>>,
) -> Vec<Suspect<'a>> {
    for (original, change) in changes.iter().enumerate() {
        let mut losses = ledger.loss_runs_of(original);
        let mut end = ledger.lines_of(original).start;
        for file in &change.net.files {
            end += file.written.len() as u32;
            let (own, rest) = losses.split_at(losses.partition_point(|run| run.first.line < end));
            losses = rest;
            let by = |run: &LossRun| (run.first.remover, run.first.site.node);
            for runs in own.chunk_by(|a, b| by(a) == by(b)) {
                suspects.push(Suspect {
                    later: runs[0].first.remover as usize,
                    shown_by: runs[0].first.site.node as usize,
                    original,
                    path: file.path(),
                    losses: runs,
                });
            }
        }
    }
    let nodes = &history.nodes;
    suspects.retain(|suspect| nodes[suspect.later].landing != nodes[suspect.original].landing);
    suspects.par_sort_by_key(|suspect| (suspect.later, suspect.shown_by, suspect.original));
    suspects
}

/// A commit that only deleted has no lines to lose, so this looks for what it deleted coming back.
pub fn restorers<'a>(history: &History, changes: &'a [CommitChange]) -> Vec<Suspect<'a>> {
    let mut by_path: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (node, change) in changes.iter().enumerate() {
        if !history.nodes[node].commit.is_merge {
            for file in &change.net.files {
                by_path.entry(file.path()).or_default().push((node, file));
            }
        }
    }
    let changed_again = by_path
        .into_par_iter()
        .filter(|(_, versions)| versions.len() > 1);
    changed_again
        .flat_map_iter(|(path, versions)| restorers_in(path, &versions))
        .collect()
}

fn restorers_in<'a>(path: &'a BString, versions: &[(NodeIndex, &FileChange)]) -> Vec<Suspect<'a>> {
    // By the first telling line of each deletion.
    let mut deleters = FxHashMap::default();
    let mut suspects = Vec::new();
    for &(later, file) in versions {
        if !deleters.is_empty() {
            // Once a deletion is back, it cannot be undone again.
            for original in file
                .written
                .iter()
                .filter_map(|line| deleters.remove(&line.fingerprint))
            {
                suspects.push(Suspect {
                    later,
                    shown_by: later,
                    original,
                    path,
                    losses: &[],
                });
            }
        }
        for hunk in file
            .hunks
            .iter()
            .filter(|hunk| file.written_in(hunk).is_empty())
        {
            let first = file
                .removed_in(hunk)
                .iter()
                .find(|line| line.sort != LineSort::Punctuation);
            deleters.extend(first.map(|line| (line.fingerprint, later)));
        }
    }
    suspects
}
