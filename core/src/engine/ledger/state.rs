//! Which numbered line stands where, at one commit.

use std::rc::Rc;

use bstr::BString;
use rustc_hash::FxBuildHasher;

use crate::engine::changes::{Change, Content, FileChange};
use crate::engine::diff;

pub type LineId = u32;

/// A blank line, or one that no row wrote.
pub const UNOWNED: LineId = LineId::MAX;

/// Copies share all that they have not changed, so a branch costs what it changes.
/// A file without numbered lines is left out.
#[derive(Clone, Default)]
pub struct State<'a> {
    files: rpds::HashTrieMap<&'a BString, Rc<Vec<LineId>>, archery::RcK, FxBuildHasher>,
}

impl<'a> State<'a> {
    pub fn lines(&self, path: &BString) -> &[LineId] {
        self.files.get(path).map_or(&[], |lines| lines)
    }

    pub fn old_lines(&self, file: &FileChange) -> &[LineId] {
        file.old.as_ref().map_or(&[], |old| self.lines(&old.path))
    }

    pub fn files(&self) -> impl Iterator<Item = &[LineId]> {
        self.files.values().map(|lines| &lines[..])
    }

    /// For each file of `change`, its new lines, with the numbers of those that were kept or moved.
    pub fn carry(&self, change: &Change) -> Vec<Vec<LineId>> {
        let carry_file = |file: &FileChange| {
            let Some(new) = file
                .new
                .as_ref()
                .filter(|new| new.content == Content::Counted)
            else {
                return Vec::new();
            };
            let mut lines = vec![UNOWNED; new.lines as usize];
            let old = self.old_lines(file);
            for (from, to, length) in diff::unchanged(&file.hunks, old.len() as u32) {
                copy(old, from, &mut lines, to, length);
            }
            for moved in &file.moved_in {
                copy(
                    self.old_lines(&change.files[moved.file as usize]),
                    moved.from,
                    &mut lines,
                    moved.to,
                    moved.length,
                );
            }
            lines
        };
        change.files.iter().map(carry_file).collect()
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

    pub fn adopt(&mut self, path: &'a BString, from: &Self) {
        match from.files.get(path) {
            Some(lines) => self.files.insert_mut(path, lines.clone()),
            None => drop(self.files.remove_mut(path)),
        }
    }
}

fn copy(source: &[LineId], from: u32, target: &mut [LineId], to: u32, length: u32) {
    let (from, to, length) = (from as usize, to as usize, length as usize);
    if let (Some(source), Some(target)) = (
        source.get(from..from + length),
        target.get_mut(to..to + length),
    ) {
        target.copy_from_slice(source);
    }
}
