//! How much of a commit's substance a proposal removes: its code, without tests, docs and comments.

use std::path::Path;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::quote::UndoneFile;
use crate::engine::changes::{Change, FileChange, Fingerprint, LineSort};
use crate::engine::reverts::inverse::Part;
use crate::model::PathClass;
use crate::repo::paths::{PathRules, is_program};

/// Fewer lines than this go or come back by chance.
const LEAST_LINES: usize = 3;

/// Counts of lines of code.
#[derive(Default)]
pub(super) struct Weight {
    /// What the commit wrote, and what it removed.
    written: usize,
    dropped: usize,
    /// Of `written`, what the proposal removes.
    gone: usize,
    /// Other code that goes or comes in the same hunks.
    foreign: usize,
}

impl Weight {
    /// `parts` are what `later` does to `earlier`.
    pub fn of(earlier: &Change, later: &Change, parts: &[Part], paths: &PathRules) -> Self {
        let mut weight = Self::default();
        let mut dropped = FxHashSet::default();
        for file in earlier
            .files
            .iter()
            .filter(|file| is_substance(file, paths))
        {
            let written = file.written.iter();
            weight.written += written.filter(|line| line.sort == LineSort::Code).count();
            for line in file
                .removed
                .iter()
                .filter(|line| line.sort == LineSort::Code)
            {
                weight.dropped += 1;
                dropped.insert(line.fingerprint);
            }
        }
        for part in parts {
            let file = &later.files[part.file];
            if is_substance(file, paths) {
                weight.add(file, &part.lines, &dropped);
            }
        }
        weight
    }

    fn add(&mut self, file: &FileChange, own: &[u32], dropped: &FxHashSet<Fingerprint>) {
        let mut hunks: Vec<_> = own.iter().filter_map(|&line| file.hunk_of(line)).collect();
        hunks.dedup();
        for hunk in hunks {
            let removed = file.removed_in(hunk).iter();
            for line in removed.filter(|line| line.sort == LineSort::Code) {
                if line.refactoring.is_none() && own.binary_search(&line.line).is_ok() {
                    self.gone += 1;
                } else {
                    self.foreign += 1;
                }
            }
            let written = file.written_in(hunk).iter();
            let new = written.filter(|line| !dropped.contains(&line.fingerprint));
            self.foreign += new.filter(|line| line.sort == LineSort::Code).count();
        }
    }

    pub fn is_mostly_gone(&self) -> bool {
        self.gone >= LEAST_LINES && 3 * self.gone >= 2 * self.written
    }

    /// Whether its code is cut out, and next to nothing takes its place.
    pub fn is_cut_out(&self) -> bool {
        self.is_mostly_gone() && 4 * self.foreign <= self.gone
    }

    /// False where `files` hold only a sliver of a large commit, or entries in a list of tests.
    pub fn is_borne_by(&self, files: &[UndoneFile]) -> bool {
        let (tests, code): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.is_test);
        let lines: usize = code.iter().map(|file| file.lines()).sum();
        tests.iter().any(|file| file.is_deleted || has_code(file))
            || code.iter().any(|file| file.restored.len() >= LEAST_LINES)
            || (lines > 0 && 10 * lines >= self.written + self.dropped)
    }
}

pub(super) fn is_substance(file: &FileChange, paths: &PathRules) -> bool {
    let class = paths.class(&file.path().to_str_lossy());
    !matches!(class, PathClass::Tests | PathClass::Docs)
}

fn has_code(file: &UndoneFile) -> bool {
    let extension = Path::new(&file.path).extension().unwrap_or_default();
    is_program(&extension.to_string_lossy().to_lowercase())
}
