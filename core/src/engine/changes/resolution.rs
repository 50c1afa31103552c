//! The part of a merge that is its own doing. Only that is worth the judge's time.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assemble::Edits;
use super::change::{Change, FileChange, Side};
use super::compute::Request;
use crate::repo::cache::Key;
use crate::repo::git::{Blob, Delta};

/// The files from which a merge drops lines, and those that it may have taken them to.
pub(super) struct Resolution<'a>(Vec<&'a FileChange>);

impl<'a> Resolution<'a> {
    /// `dropping` are positions in `net`, and `others` lead from the further parents.
    pub fn of(net: &'a Change, others: &[Change], dropping: &BTreeSet<usize>) -> Self {
        let unlike_any_parent = others.iter().flat_map(|change| &change.files);
        let unlike_any_parent: FxHashSet<_> = unlike_any_parent.map(FileChange::path).collect();
        let files = net.files.iter().enumerate().filter(|(position, file)| {
            dropping.contains(position) || unlike_any_parent.contains(file.path())
        });
        Self(files.map(|(_, file)| file).collect())
    }

    pub fn key(&self) -> Key {
        let sides: Vec<_> = self.0.iter().map(|file| (&file.old, &file.new)).collect();
        Key::of(&("resolution", sides))
    }

    pub fn request(&self) -> Request {
        let mut deltas = Vec::new();
        for file in &self.0 {
            let mut old = file.old.as_ref().map(blob);
            if file.old_path() != file.path() {
                deltas.push(Delta {
                    path: file.old_path().clone(),
                    old: old.take(),
                    new: None,
                });
            }
            deltas.push(Delta {
                path: file.path().clone(),
                old,
                new: file.new.as_ref().map(blob),
            });
        }
        Request {
            deltas: Ok(deltas),
            edits: Edits::Judged,
        }
    }
}

fn blob(side: &Side) -> Blob {
    Blob {
        id: side.blob,
        is_link: false,
    }
}

/// Gives the lines that `net` removes what `judged` says of them.
pub(super) fn adopt(net: &mut Change, judged: &Change) {
    let with_removals = judged.files.iter().filter(|file| !file.removed.is_empty());
    let by_path: FxHashMap<_, _> = with_removals
        .map(|file| (file.old_path(), &file.removed))
        .collect();
    for file in &mut net.files {
        let Some(verdicts) = by_path.get(file.old_path()) else {
            continue;
        };
        for removed in &mut file.removed {
            if let Ok(found) = verdicts.binary_search_by_key(&removed.line, |line| line.line) {
                *removed = verdicts[found];
            }
        }
    }
}
