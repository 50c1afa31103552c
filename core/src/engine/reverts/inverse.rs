//! Whether one patch is the inverse of another.

use std::cell::OnceCell;

use bstr::BString;
use rustc_hash::FxHashMap;

use crate::engine::changes::{Change, FileChange, Fingerprint};

/// A partial inverse undoes at least this many lines, and a quarter of the original.
pub(super) const LEAST_LINES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Inversion {
    Whole,
    Partial,
    None,
}

/// Lines with their counts.
struct Pool(FxHashMap<Fingerprint, usize>);

impl Pool {
    fn of(lines: impl Iterator<Item = Fingerprint>) -> Self {
        let mut counts =
            FxHashMap::with_capacity_and_hasher(lines.size_hint().0, Default::default());
        lines.for_each(|line| *counts.entry(line).or_default() += 1);
        Self(counts)
    }

    fn draw(&self) -> Draw<'_> {
        Draw {
            pool: self,
            taken: FxHashMap::default(),
        }
    }
}

/// Takes lines from a pool and leaves it whole, for the next original.
struct Draw<'a> {
    pool: &'a Pool,
    taken: FxHashMap<Fingerprint, usize>,
}

impl Draw<'_> {
    /// Takes as many of `lines` as are left, and says how many.
    fn take(&mut self, lines: impl Iterator<Item = Fingerprint>) -> usize {
        let is_left = |&(line, &held): &(Fingerprint, &usize)| {
            let taken = self.taken.entry(line).or_default();
            *taken += 1;
            *taken <= held
        };
        lines
            .filter_map(|line| Some((line, self.pool.0.get(&line)?)))
            .filter(is_left)
            .count()
    }
}

fn written(file: &FileChange) -> impl Iterator<Item = Fingerprint> {
    file.written.iter().map(|line| line.fingerprint)
}

fn removed(file: &FileChange) -> impl Iterator<Item = Fingerprint> {
    file.removed.iter().map(|line| line.fingerprint)
}

/// Whether `revert` removes all that `original` wrote and writes all that it removed, wherever it does so.
pub(super) fn undoes_all(original: &Change, revert: &Change) -> bool {
    let gone = Pool::of(revert.files.iter().flat_map(removed))
        .draw()
        .take(original.files.iter().flat_map(written));
    let back = Pool::of(revert.files.iter().flat_map(written))
        .draw()
        .take(original.files.iter().flat_map(removed));
    gone + back == original.lines_written() + original.lines_removed()
}

/// A change's lines, counting a replaced line once.
pub(super) fn extent(change: &Change) -> usize {
    let of_file = |file: &FileChange| -> usize {
        file.hunks
            .iter()
            .map(|hunk| file.written_in(hunk).len().max(file.removed_in(hunk).len()))
            .sum()
    };
    change.files.iter().map(of_file).sum()
}

/// A change that may undo several earlier ones.
pub(super) struct Later<'a>(FxHashMap<&'a BString, (&'a FileChange, OnceCell<Pools>)>);

struct Pools {
    written: Pool,
    removed: Pool,
    /// Removed with nothing in their place.
    deleted: Pool,
}

/// What became of an original's lines.
#[derive(Default)]
struct Undone {
    /// It inserted them, and they are deleted.
    deleted: usize,
    /// It replaced or deleted them, and they are back.
    restored: usize,
    /// It replaced others with them, and they are gone, but the others are not back.
    unrestored: usize,
}

impl<'a> Later<'a> {
    pub fn new(change: &'a Change) -> Self {
        Self(
            change
                .files
                .iter()
                .map(|file| (file.old_path(), (file, OnceCell::new())))
                .collect(),
        )
    }

    /// Compares hunk by hunk, in the files that both change.
    ///
    /// `size` is the original's [`extent`], and `lines_lost` is how many of its lines this change really took.
    /// `renamed` gives the name under which this change met the lines of one of the original's files.
    pub fn inverts<'b>(
        &self,
        original: &'b Change,
        size: usize,
        lines_lost: usize,
        renamed: impl Fn(&'b BString) -> Option<&'a BString>,
    ) -> Inversion {
        let counterpart = |path| self.0.get(path).or_else(|| self.0.get(renamed(path)?));
        let shared = || {
            original
                .files
                .iter()
                .filter_map(|file| Some((file, counterpart(file.path())?)))
        };
        let restorable: usize = shared()
            .map(|(file, (later, _))| file.removed.len().min(later.written.len()))
            .sum();
        if size == 0 || 4 * (lines_lost + restorable) < size {
            return Inversion::None;
        }
        let mut undone = Undone::default();
        shared().for_each(|(file, (later, pools))| {
            pools
                .get_or_init(|| Pools::of(later))
                .undo(file, &mut undone)
        });
        let Undone {
            deleted,
            restored,
            unrestored,
        } = undone;
        if restored == 0 && unrestored >= deleted {
            return Inversion::None;
        }
        // Any code shares lines such as `}` with any other, and the ledger knows whose they were.
        match deleted.min(lines_lost) + restored {
            undone if undone == size => Inversion::Whole,
            undone if undone >= LEAST_LINES && 4 * undone >= size => Inversion::Partial,
            _ => Inversion::None,
        }
    }
}

impl Pools {
    fn of(file: &FileChange) -> Self {
        let deletions = file
            .hunks
            .iter()
            .filter(|hunk| file.written_in(hunk).is_empty());
        let deleted = Pool::of(
            deletions
                .flat_map(|hunk| file.removed_in(hunk))
                .map(|line| line.fingerprint),
        );
        Self {
            written: Pool::of(written(file)),
            removed: Pool::of(removed(file)),
            deleted,
        }
    }

    fn undo(&self, file: &FileChange, undone: &mut Undone) {
        let (mut written, mut removed, mut deleted) = (
            self.written.draw(),
            self.removed.draw(),
            self.deleted.draw(),
        );
        for hunk in &file.hunks {
            let (new, old) = (file.written_in(hunk), file.removed_in(hunk));
            let new_lines = new.iter().map(|line| line.fingerprint);
            if old.is_empty() {
                undone.deleted += deleted.take(new_lines);
                continue;
            }
            let (back, gone) = (
                written.take(old.iter().map(|line| line.fingerprint)),
                removed.take(new_lines),
            );
            undone.unrestored += if back == 0 { gone } else { 0 };
            undone.restored += match (back == old.len(), gone == new.len()) {
                (true, true) => old.len().max(new.len()),
                // Under half of a deletion coming back is chance.
                _ if new.is_empty() => back * usize::from(2 * back >= old.len()),
                (true, false) => gone,
                (false, _) => back.min(gone),
            };
        }
    }
}
