//! Turns the differences between trees into changes, on all cores.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::assemble::{self, Edits};
use super::by_path;
use super::change::Change;
use super::file::{self, DiffTask, FileDiff};
use super::renames::{self, Pair};
use super::schedule::largest_first;
use crate::model::{Progress, limits};
use crate::repo::git::{Delta, Reader, Repository, Unreadable};
use crate::repo::paths::skip::{SkippedPaths, Standings};
use crate::repo::text;

/// Two trees' differences, to be turned into a [`Change`].
pub struct Request {
    pub deltas: Result<Vec<Delta>, Unreadable>,
    pub edits: Edits,
}

/// A request on its way to being a change.
struct Draft {
    /// Among the requests.
    position: usize,
    pairs: Vec<Pair>,
    /// One for each pair, once it is made.
    diffs: Vec<Option<Arc<FileDiff>>>,
    /// How many lines its diffs so far add and remove.
    lines: AtomicUsize,
    edits: Edits,
    unreadable: Option<Unreadable>,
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
    let standings = skipped.among(deltas.map(|delta| &delta.path));
    let mut changes = vec![Change::default(); requests.len()];
    let mut drafts = largest_first(
        requests.into_iter().enumerate().collect(),
        |(_, request)| request.deltas.as_ref().map_or(0, Vec::len),
        |(position, request)| repo.read(|reader| Draft::new(reader, position, request, standings)),
    );
    // A diff takes many times the room of the change made from it, so large ones come in rounds.
    while !drafts.is_empty() {
        diff_round(repo, &mut drafts, progress);
        let complete: Vec<_> = drafts
            .extract_if(.., |draft| draft.diffs.iter().all(Option::is_some))
            .collect();
        let finished = largest_first(
            complete,
            |draft| draft.lines.load(Relaxed),
            |draft| (draft.position, draft.finish()),
        );
        for (position, change) in finished {
            changes[position] = change;
        }
    }
    changes
}

/// Makes the diffs that `drafts` lack: at least one of each path, and most often all.
fn diff_round(repo: &Repository, drafts: &mut [Draft], progress: &Progress) {
    let mut tasks = Vec::new();
    let mut slots = Vec::new();
    for Draft {
        pairs,
        diffs,
        lines,
        edits,
        ..
    } in drafts
    {
        for (pair, slot) in pairs.iter().zip(diffs).filter(|(_, slot)| slot.is_none()) {
            tasks.push(DiffTask {
                pair,
                lines,
                is_judged: *edits != Edits::Unjudged,
            });
            slots.push(slot);
        }
    }
    let heavy_lines = AtomicUsize::new(0);
    let diffs = by_path::visit(
        repo,
        &tasks,
        |task| task.pair,
        progress,
        |reader, chain| file::diff_chain(reader, chain, &heavy_lines),
    );
    for (slot, diff) in slots.into_iter().zip(diffs) {
        *slot = diff;
    }
}

impl Draft {
    fn new(reader: &mut Reader, position: usize, request: Request, standings: &Standings) -> Self {
        let unreadable = request.deltas.as_ref().err().copied();
        let files = request.deltas.into_iter().flatten().map(without_links);
        let pairs = files.filter_map(|delta| Pair::new(standings[&delta.path], delta));
        let pairs = renames::join(pairs.collect(), |version| {
            text::read(reader, &version.path, version.blob).unwrap_or_default()
        });
        Self {
            position,
            diffs: vec![None; pairs.len()],
            pairs,
            lines: AtomicUsize::new(0),
            edits: request.edits,
            unreadable,
        }
    }

    fn finish(self) -> Change {
        if let Some(why) = self.unreadable {
            return Change::unreadable(why);
        }
        if self.lines.load(Relaxed) > limits::LINES_PER_COMMIT {
            return Change::unreadable(Unreadable::TooManyLines);
        }
        let diffs = self.diffs.into_iter().flatten();
        let files = self.pairs.into_iter().zip(diffs).collect();
        let mut change = assemble::change(files, self.edits);
        // A file that does not count writes nothing.
        for file in &mut change.files {
            file.written.shrink_to_fit();
        }
        change
    }
}

fn without_links(delta: Delta) -> Delta {
    Delta {
        old: delta.old.filter(|blob| !blob.is_link),
        new: delta.new.filter(|blob| !blob.is_link),
        ..delta
    }
}
