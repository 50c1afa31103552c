//! Whether one patch is the inverse of another.

use bstr::BString;
use rustc_hash::FxHashMap;

use crate::changes::{Change, FileChange, Fingerprint};

/// A partial inverse undoes at least this many lines, and a quarter of the original.
pub(super) const LEAST_LINES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Inversion {
    Whole,
    Partial,
    None,
}

/// Lines with their counts.
#[derive(Default)]
struct Pool(FxHashMap<Fingerprint, usize>);

impl Pool {
    fn of(lines: impl Iterator<Item = Fingerprint>) -> Self {
        let mut pool = Self::default();
        lines.for_each(|line| *pool.0.entry(line).or_default() += 1);
        pool
    }

    /// Takes as many of `lines` as are there, and says how many.
    fn take(&mut self, lines: impl Iterator<Item = Fingerprint>) -> usize {
        lines.filter(|line| self.0.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_some()).count()
    }
}

/// Whether `revert` removes all that `original` wrote and writes all that it removed, wherever it does so.
pub(super) fn undoes_all(original: &Change, revert: &Change) -> bool {
    let written = |change: &Change| {
        change.files.iter().flat_map(|file| &file.written).map(|line| line.fingerprint).collect::<Vec<_>>().into_iter()
    };
    let removed = |change: &Change| {
        change.files.iter().flat_map(|file| &file.removed).map(|line| line.fingerprint).collect::<Vec<_>>().into_iter()
    };
    let undone = Pool::of(removed(revert)).take(written(original)) + Pool::of(written(revert)).take(removed(original));
    undone == original.lines_written() + original.lines_removed()
}

/// Compares hunk by hunk, in the files that both change.
pub(super) fn measure(original: &Change, later: &Change) -> Inversion {
    let by_path: FxHashMap<&BString, &FileChange> = later.files.iter().map(|file| (file.old_path(), file)).collect();
    let shared = || original.files.iter().filter_map(|file| Some((file, *by_path.get(file.path())?)));
    let size: usize = original.files.iter().map(extent).sum();
    if size == 0 || 4 * shared().map(|(_, later)| extent(later)).sum::<usize>() < size {
        return Inversion::None;
    }
    let (replaced, dropped) =
        shared().map(|(file, later)| undone(file, later)).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    let undone = replaced + dropped;
    // A clean-up that drops a commit's additions among much else restores nothing, and is no inverse of it.
    let is_incidental = replaced == 0 && 2 * dropped < later.files.iter().map(extent).sum();
    match undone {
        _ if is_incidental => Inversion::None,
        _ if undone == size => Inversion::Whole,
        _ if undone >= LEAST_LINES && 4 * undone >= size => Inversion::Partial,
        _ => Inversion::None,
    }
}

/// A file's changed lines, counting a replaced line once.
fn extent(file: &FileChange) -> usize {
    file.hunks.iter().map(|hunk| file.written_in(hunk).len().max(file.removed_in(hunk).len())).sum()
}

/// Lines of `file` that `later` undoes by bringing back the old ones, and lines that it undoes by deleting.
fn undone(file: &FileChange, later: &FileChange) -> (usize, usize) {
    let mut rewrites = Pool::of(later.written.iter().map(|line| line.fingerprint));
    let mut removals = Pool::of(later.removed.iter().map(|line| line.fingerprint));
    let deletions = later.hunks.iter().filter(|hunk| later.written_in(hunk).is_empty());
    let mut deletions = Pool::of(deletions.flat_map(|hunk| later.removed_in(hunk)).map(|line| line.fingerprint));
    let (mut replaced, mut dropped) = (0, 0);
    for hunk in &file.hunks {
        let (new, old) = (file.written_in(hunk), file.removed_in(hunk));
        let new_lines = || new.iter().map(|line| line.fingerprint);
        if old.is_empty() {
            // Trimming an addition is ordinary work. Only its going whole, with nothing in its place, undoes it.
            dropped += if deletions.take(new_lines()) == new.len() { new.len() } else { 0 };
            continue;
        }
        let (restored, gone) = (rewrites.take(old.iter().map(|line| line.fingerprint)), removals.take(new_lines()));
        replaced += if (restored, gone) == (old.len(), new.len()) {
            old.len().max(new.len())
        } else if new.is_empty() {
            // Any new code brings back a few lines such as `}` by chance.
            if 2 * restored >= old.len() { restored } else { 0 }
        } else if restored == old.len() {
            gone.min(old.len().max(new.len()) - 1)
        } else {
            restored.min(gone)
        };
    }
    (replaced, dropped)
}
