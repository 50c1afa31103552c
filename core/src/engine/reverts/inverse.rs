//! How much of an earlier change a later one takes back.
//!
//! Two diffs of one file may align its lines differently, so files are compared by their *balance*:
//! for each distinct line, how many more copies the change leaves than it found. Lines such as `}`
//! are left out, as any code shares them with any other.

use std::cell::OnceCell;

use bstr::BString;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::changes::{Change, FileChange, Fingerprint, LineSort, Refactoring};

/// Fewer lines than this come back by chance.
pub(super) const LEAST_LINES: usize = 3;

/// A line of the original that the later change removed, according to the ledger.
#[derive(Clone, Copy)]
pub struct Taken<'a> {
    /// Where the original wrote it.
    pub written_in: &'a BString,
    /// A position in the later change's files.
    pub file: usize,
    /// A position in that file's removed lines.
    pub index: usize,
}

/// What a later change does to one file's part of an original.
#[derive(Debug, Default)]
pub struct Part {
    /// A position in the later change's files.
    pub file: usize,
    /// The original's lines that it removes: their numbers, from 0, before the later change.
    pub lines: Vec<u32>,
    /// The lines that the original wrote or removed here.
    size: usize,
    /// On balance, the lines that the original wrote, and how many of them go.
    wrote: usize,
    gone: usize,
    /// On balance, the lines that the original removed, and how many of them come back.
    dropped: usize,
    back: usize,
    /// Distinct lines of code among those that come back.
    code_back: usize,
    /// Other lines that go or come in the same hunks.
    disturbance: usize,
    /// Whether the original added the file, and the later change deletes it.
    is_whole_file: bool,
}

impl Part {
    /// Whether code that the original replaced comes back in its place, however little it is.
    pub fn is_swapped_back(&self) -> bool {
        self.is_taken_back() && self.gone > 0 && self.code_back > 0
    }

    /// Whether the file is left as it stood before the original, but for changes elsewhere in it.
    pub fn is_taken_back(&self) -> bool {
        self.gone + self.back > 0
            && 5 * self.gone >= 4 * self.wrote
            && 5 * self.back >= 4 * self.dropped
            && self.disturbance <= self.gone / 4 + 2 * self.back
    }
}

/// What a later change does to an original.
#[derive(Debug)]
pub struct Undoing {
    /// One for each file in which much of the original's change may be undone.
    pub parts: Vec<Part>,
    original_size: usize,
    later_size: usize,
}

/// How much of an original is reverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    Partial,
}

/// What speaks for a revert besides the patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Circumstance {
    /// The later commit calls itself a revert.
    Titled,
    /// A merge lost the lines, though no commit of its branch removed them.
    Merge,
    /// The later commit came so soon that it is no clean-up.
    Prompt,
    Ordinary,
}

/// Sums over parts.
#[derive(Default)]
struct Totals {
    size: usize,
    gone: usize,
    dropped: usize,
    back: usize,
    code_back: usize,
}

impl Totals {
    fn of<'a>(parts: impl Iterator<Item = &'a Part>) -> Self {
        let mut totals = Self::default();
        for part in parts {
            totals.size += part.size;
            totals.gone += part.gone;
            totals.dropped += part.dropped;
            totals.back += part.back;
            totals.code_back += part.code_back;
        }
        totals
    }

    fn lines(&self) -> usize {
        self.gone + self.back
    }

    /// Whether earlier code returns, as opposed to an insertion only being deleted.
    fn restores(&self) -> bool {
        self.code_back >= LEAST_LINES || (self.back > 0 && 4 * self.back >= self.gone)
    }
}

impl Undoing {
    /// Whether this is a revert, and of how much.
    pub fn extent(&self, circumstance: Circumstance) -> Option<Extent> {
        let clean = Totals::of(self.parts.iter().filter(|part| part.is_taken_back()));
        let all = Totals::of(self.parts.iter());
        let is_whole = clean.size > 0 && 10 * clean.size >= 9 * self.original_size;
        let is_revert = match circumstance {
            Circumstance::Titled => {
                5 * all.lines() >= 3 * self.original_size.max(1)
                    || clean.lines() >= LEAST_LINES
                    || self.is_main_work(&clean)
                    || (all.back > 0 && self.is_main_work(&all))
            }
            Circumstance::Merge => is_whole || clean.lines() >= LEAST_LINES,
            _ if is_whole => {
                self.is_main_work(&clean) || (clean.restores() && clean.lines() > LEAST_LINES)
            }
            Circumstance::Prompt if self.only_deletes_its_files() => true,
            _ => self.restores_files(&clean) || self.restores_half(&all),
        };
        is_revert.then_some(if is_whole {
            Extent::Whole
        } else {
            Extent::Partial
        })
    }

    /// Whether the undoing is a good share of all that the later change does.
    fn is_main_work(&self, undone: &Totals) -> bool {
        undone.lines() > 0 && 5 * undone.lines() >= 2 * self.later_size
    }

    fn only_deletes_its_files(&self) -> bool {
        let files = self
            .parts
            .iter()
            .filter(|part| part.is_whole_file && part.is_taken_back());
        10 * Totals::of(files).gone >= 9 * self.later_size.max(1)
    }

    fn restores_files(&self, clean: &Totals) -> bool {
        clean.code_back >= LEAST_LINES
            && (4 * clean.size >= self.original_size || self.is_main_work(clean))
    }

    fn restores_half(&self, all: &Totals) -> bool {
        all.code_back >= LEAST_LINES
            && 2 * all.back >= all.dropped
            && 2 * all.lines() >= self.original_size
    }
}

/// A change that may undo several earlier ones.
pub struct Later<'a> {
    change: &'a Change,
    size: usize,
    by_old_path: FxHashMap<&'a BString, usize>,
    /// By file.
    balances: Vec<OnceCell<Balance>>,
}

impl<'a> Later<'a> {
    pub fn new(change: &'a Change) -> Self {
        Self {
            change,
            size: size(change),
            by_old_path: change
                .files
                .iter()
                .map(FileChange::old_path)
                .zip(0..)
                .collect(),
            balances: change.files.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    /// Compares the files that both change. `original_size` is the original's [`size`].
    pub fn undoing(&self, original: &Change, original_size: usize, taken: &[Taken<'_>]) -> Undoing {
        let mut by_path: FxHashMap<&BString, Vec<Taken<'_>>> = FxHashMap::default();
        for run in taken.chunk_by(|a, b| std::ptr::eq(a.written_in, b.written_in)) {
            by_path.entry(run[0].written_in).or_default().extend(run);
        }
        let mut parts = Vec::new();
        for file in &original.files {
            let taken = by_path.get(file.path()).map_or(&[][..], Vec::as_slice);
            // After a rename, only the ledger knows which file this is.
            let renamed = taken.first().map(|line| &line.file);
            let Some(&counterpart) = self.by_old_path.get(file.path()).or(renamed) else {
                continue;
            };
            let restorable = file
                .removed
                .len()
                .min(self.change.files[counterpart].written.len());
            if 8 * (taken.len() + restorable) >= file.written.len() + file.removed.len() {
                parts.push(self.part(file, counterpart, taken));
            }
        }
        Undoing {
            parts,
            original_size,
            later_size: self.size,
        }
    }

    fn part(&self, original: &FileChange, file: usize, taken: &[Taken<'_>]) -> Part {
        let later = &self.change.files[file];
        let later_balance = self.balances[file].get_or_init(|| balance(later));
        let original_balance = balance(original);
        let mut part = Part {
            file,
            size: file_size(original),
            ..Part::default()
        };
        for (line, before) in &original_balance {
            let after = later_balance.get(line).map_or(0, |entry| entry.copies);
            let undone = before
                .copies
                .abs()
                .min(-before.copies.signum() * after)
                .max(0) as usize;
            if before.copies > 0 {
                part.wrote += before.copies as usize;
                part.gone += undone;
            } else {
                part.dropped += before.copies.unsigned_abs() as usize;
                part.back += undone;
                part.code_back += usize::from(undone > 0 && before.sort == LineSort::Code);
            }
        }
        let here = taken.iter().filter(|line| line.file == file);
        let removed = here.map(|line| &later.removed[line.index]);
        // A line that lives on elsewhere, lightly adapted, is not taken back.
        let unmoved = removed.filter(|line| line.refactoring != Some(Refactoring::Move));
        part.lines = unmoved.map(|line| line.line).collect();
        part.lines.sort_unstable();
        // Look-alikes of its lines may be another commit's.
        part.gone = part.gone.min(part.lines.len());
        part.disturbance = disturbance(later, &part.lines, &original_balance);
        part.is_whole_file = original.old.is_none() && later.new.is_none();
        part
    }
}

struct BalanceEntry {
    copies: i32,
    sort: LineSort,
}

type Balance = FxHashMap<Fingerprint, BalanceEntry>;

fn balance(file: &FileChange) -> Balance {
    let written = file
        .written
        .iter()
        .map(|line| (line.fingerprint, line.sort, 1));
    let removed = file
        .removed
        .iter()
        .map(|line| (line.fingerprint, line.sort, -1));
    let mut balance = Balance::default();
    balance.reserve(file.written.len() + file.removed.len());
    for (line, sort, copies) in written.chain(removed) {
        if is_telling(sort) {
            balance
                .entry(line)
                .or_insert(BalanceEntry { copies: 0, sort })
                .copies += copies;
        }
    }
    balance
}

/// In the hunks that hold `lines`, how many lines go or come that the original knew nothing of.
fn disturbance(later: &FileChange, lines: &[u32], original: &Balance) -> usize {
    let mut hunks: Vec<_> = lines
        .iter()
        .filter_map(|&line| later.hunk_of(line))
        .collect();
    hunks.dedup();
    let mut count = 0;
    for hunk in hunks {
        let removed = later
            .removed_in(hunk)
            .iter()
            .map(|line| (line.fingerprint, line.sort));
        let written = later
            .written_in(hunk)
            .iter()
            .map(|line| (line.fingerprint, line.sort));
        let changed = removed.chain(written);
        count += changed
            .filter(|(line, sort)| is_telling(*sort) && !original.contains_key(line))
            .count();
    }
    count
}

fn is_telling(sort: LineSort) -> bool {
    sort != LineSort::Punctuation
}

/// The telling lines that a change writes or removes.
pub fn size(change: &Change) -> usize {
    change.files.iter().map(file_size).sum()
}

fn file_size(file: &FileChange) -> usize {
    let written = file.written.iter().filter(|line| is_telling(line.sort));
    let removed = file.removed.iter().filter(|line| is_telling(line.sort));
    written.count() + removed.count()
}

/// How many of the original's telling lines `revert` removes or brings back, in whatever file.
pub(super) fn lines_inverted(original: &Change, revert: &Change) -> usize {
    let mut gone = FxHashSet::default();
    let mut back = FxHashSet::default();
    for file in &revert.files {
        gone.extend(file.removed.iter().map(|line| line.fingerprint));
        back.extend(file.written.iter().map(|line| line.fingerprint));
    }
    let mut count = 0;
    for file in &original.files {
        let written = file.written.iter().filter(|line| is_telling(line.sort));
        let removed = file.removed.iter().filter(|line| is_telling(line.sort));
        count += written
            .filter(|line| gone.contains(&line.fingerprint))
            .count();
        count += removed
            .filter(|line| back.contains(&line.fingerprint))
            .count();
    }
    count
}
