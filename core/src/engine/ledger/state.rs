//! Which numbered line stands where, at one commit.

use std::rc::Rc;

use bstr::BString;
use rustc_hash::FxBuildHasher;

use crate::engine::changes::{Change, FileChange};
use crate::engine::diff;

/// The number of a written line.
pub type LineId = u32;

/// A blank line, or one that no row wrote.
pub const UNOWNED: LineId = LineId::MAX;

/// The numbered lines of each file. A file without any is left out.
///
/// Copies share all that they have not changed, so a branch costs what it changes.
#[derive(Clone, Default)]
pub struct State<'a> {
    files: rpds::HashTrieMap<&'a BString, Rc<Vec<LineId>>, archery::RcK, FxBuildHasher>,
}

impl<'a> State<'a> {
    /// The number on each line of a file.
    pub fn lines(&self, path: &BString) -> &[LineId] {
        self.files.get(path).map_or(&[], |lines| lines)
    }

    /// The number on each line of a changed file's old side.
    pub fn old_lines(&self, file: &FileChange) -> &[LineId] {
        file.old.as_ref().map_or(&[], |old| self.lines(&old.path))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &[LineId]> {
        self.files.values().map(|lines| &lines[..])
    }

    /// For each file of `change`, its new lines, with the numbers of those that were kept or moved.
    pub fn carry(&self, change: &Change) -> Vec<Vec<LineId>> {
        let files = change.files.iter();
        files.map(|file| self.carry_file(change, file)).collect()
    }

    fn carry_file(&self, change: &Change, file: &FileChange) -> Vec<LineId> {
        // A file that was not diffed has a length of 0.
        let Some(new) = file.new.as_ref().filter(|new| new.lines > 0) else {
            return Vec::new();
        };
        let mut lines = vec![UNOWNED; new.lines as usize];
        let old = self.old_lines(file);
        for (from, to, length) in diff::unchanged(&file.hunks, old.len() as u32) {
            copy(old, from, &mut lines, to, length);
        }
        for moved in &file.moved_in {
            let source = self.old_lines(&change.files[moved.file as usize]);
            copy(source, moved.from, &mut lines, moved.to, moved.length);
        }
        // Of lines that were joined, the first with a number gives it.
        for rewrap in file.rewrapped.iter().rev() {
            if old
                .get(rewrap.from as usize)
                .is_some_and(|&line| line != UNOWNED)
            {
                copy(old, rewrap.from, &mut lines, rewrap.to, 1);
            }
        }
        lines
    }

    /// Becomes the state after `change`, whose files now hold `files`.
    pub fn install(&mut self, change: &'a Change, files: Vec<Vec<LineId>>) {
        if change.unknown.is_some() {
            *self = Self::default();
        }
        for file in &change.files {
            if file.old_path() != file.path() {
                self.files.remove_mut(file.old_path());
            }
        }
        for (file, lines) in change.files.iter().zip(files) {
            if lines.iter().any(|&line| line != UNOWNED) {
                self.files.insert_mut(file.path(), Rc::new(lines));
            } else {
                self.files.remove_mut(file.path());
            }
        }
    }

    /// Takes a file as another state has it.
    pub(super) fn adopt(&mut self, path: &'a BString, from: &Self) {
        match from.files.get(path) {
            Some(lines) => self.files.insert_mut(path, lines.clone()),
            None => drop(self.files.remove_mut(path)),
        }
    }
}

fn copy(source: &[LineId], from: u32, target: &mut [LineId], to: u32, length: u32) {
    let source = source.get(from as usize..from as usize + length as usize);
    let target = target.get_mut(to as usize..to as usize + length as usize);
    if let Some((source, target)) = source.zip(target) {
        target.copy_from_slice(source);
    }
}
