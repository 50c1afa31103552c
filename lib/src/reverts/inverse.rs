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
    let undone: usize = shared().map(|(file, later)| undone(file, later)).sum();
    match undone {
        _ if undone == size => Inversion::Whole,
        _ if undone >= LEAST_LINES && 4 * undone >= size => Inversion::Partial,
        _ => Inversion::None,
    }
}

/// A file's changed lines, counting a replaced line once.
fn extent(file: &FileChange) -> usize {
    file.hunks.iter().map(|hunk| file.written_in(hunk).len().max(file.removed_in(hunk).len())).sum()
}

/// The changed lines of `file` that `later` undoes.
fn undone(file: &FileChange, later: &FileChange) -> usize {
    let mut rewrites = Pool::of(later.written.iter().map(|line| line.fingerprint));
    let mut removals = Pool::of(later.removed.iter().map(|line| line.fingerprint));
    let deletions = later.hunks.iter().filter(|hunk| later.written_in(hunk).is_empty());
    let mut deletions = Pool::of(deletions.flat_map(|hunk| later.removed_in(hunk)).map(|line| line.fingerprint));
    let undone = |hunk| {
        let (new, old) = (file.written_in(hunk), file.removed_in(hunk));
        let new_lines = || new.iter().map(|line| line.fingerprint);
        // Any code shares a few lines such as `}` with any other, so under half of a hunk is chance.
        let beyond_chance = |lines: usize, of: usize| if 2 * lines >= of { lines } else { 0 };
        if old.is_empty() {
            // The inverse of an addition is its deletion, with nothing in its place.
            return beyond_chance(deletions.take(new_lines()), new.len());
        }
        let (restored, gone) = (rewrites.take(old.iter().map(|line| line.fingerprint)), removals.take(new_lines()));
        match (restored == old.len(), gone == new.len()) {
            (true, true) => old.len().max(new.len()),
            _ if new.is_empty() => beyond_chance(restored, old.len()),
            (true, false) => gone,
            (false, _) => restored.min(gone),
        }
    };
    file.hunks.iter().map(undone).sum()
}
