//! Turns the differences between trees into changes, on all cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bstr::BString;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::change::Change;
use super::file::{self, FileDiff};
use super::renames::{self, Pair};
use super::{assemble, by_path};
use crate::model::{Progress, limits};
use crate::repo::git::{Delta, Repository, Unreadable};
use crate::repo::paths::skip::SkippedPaths;

/// Two trees' differences, to be turned into a [`Change`].
pub struct Request {
    pub deltas: Result<Vec<Delta>, Unreadable>,
    /// Set for a commit listed in `.git-blame-ignore-revs`.
    pub forgive_edits: bool,
}

/// A request on its way to being a change.
struct Draft {
    pairs: Result<Vec<Pair>, Unreadable>,
    /// One for each pair, once they are made.
    diffs: Vec<FileDiff>,
    /// How many lines its diffs so far add and remove.
    lines: AtomicUsize,
    forgive_edits: bool,
}

/// One change for each request. Those from one stretch of history, oldest first, share most work.
pub fn compute(
    repo: &Repository,
    skipped: &mut SkippedPaths<'_>,
    requests: Vec<Request>,
    progress: &Progress,
) -> Vec<Change> {
    let deltas = requests
        .iter()
        .flat_map(|request| request.deltas.iter().flatten());
    let is_skipped = skipped.among(deltas.map(|delta| &delta.path));
    let mut drafts: Vec<_> = requests
        .into_par_iter()
        .with_max_len(1)
        .map(|request| Draft::new(repo, request, is_skipped))
        .collect();
    let mut tasks = Vec::new();
    for draft in &drafts {
        tasks.extend(
            draft
                .pairs
                .iter()
                .flatten()
                .map(|pair| (pair, &draft.lines)),
        );
    }
    let diffs = by_path::visit(repo, &tasks, |task| task.0, progress, file::diff_chain);
    let mut diffs = diffs.into_iter();
    for draft in &mut drafts {
        let count = draft.pairs.as_ref().map_or(0, Vec::len);
        draft.diffs = diffs.by_ref().take(count).collect();
    }
    drafts
        .into_par_iter()
        .with_max_len(1)
        .map(Draft::finish)
        .collect()
}

impl Draft {
    fn new(repo: &Repository, request: Request, is_skipped: &FxHashMap<BString, bool>) -> Self {
        let pairs = request.deltas.map(|deltas| {
            let files = deltas.into_iter().map(without_links);
            let pairs = files.filter_map(|delta| Pair::new(is_skipped[&delta.path], delta));
            repo.read(|reader| renames::join(reader, pairs.collect()))
        });
        Self {
            pairs,
            diffs: Vec::new(),
            lines: AtomicUsize::new(0),
            forgive_edits: request.forgive_edits,
        }
    }

    fn finish(self) -> Change {
        let pairs = match self.pairs {
            Ok(pairs) => pairs,
            Err(why) => return Change::unknown(why),
        };
        if self.lines.load(Relaxed) > limits::LINES_PER_COMMIT {
            return Change::unknown(format!(
                "it changes over {} lines",
                limits::LINES_PER_COMMIT
            ));
        }
        let files = pairs.into_iter().zip(self.diffs).collect();
        assemble::change(files, self.forgive_edits)
    }
}

fn without_links(delta: Delta) -> Delta {
    Delta {
        old: delta.old.filter(|blob| !blob.is_link),
        new: delta.new.filter(|blob| !blob.is_link),
        ..delta
    }
}
