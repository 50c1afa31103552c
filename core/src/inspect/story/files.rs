//! Which commits changed a file, under every name that it had.

use std::cmp::Reverse;

use bstr::BString;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::changes::FileChange;
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, NodeIndex};

/// One commit's change to one file.
#[derive(Clone, Copy)]
pub(crate) struct Touch<'a> {
    pub node: NodeIndex,
    pub file: &'a FileChange,
}

impl<'a> Touch<'a> {
    /// The name that it takes the file from, if it renames it.
    pub fn renamed_from(&self) -> Option<&'a BString> {
        Some(self.file.old_path()).filter(|&old| old != self.file.path())
    }

    fn gives_the_name(&self) -> bool {
        self.file.old.is_none() || self.renamed_from().is_some()
    }
}

/// The changes of all commits that are no merges, by the path that each leaves, oldest first.
pub(crate) struct FileIndex<'a>(FxHashMap<&'a BString, Vec<Touch<'a>>>);

impl<'a> FileIndex<'a> {
    /// `changes` are those of the history's first nodes.
    pub fn of(history: &History, changes: &'a [CommitChange]) -> Self {
        let mut by_path: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (node, change) in changes.iter().enumerate() {
            if !history.nodes[node].commit.is_merge {
                for file in &change.net.files {
                    let touches = by_path.entry(file.path()).or_default();
                    touches.push(Touch { node, file });
                }
            }
        }
        Self(by_path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a BString> {
        self.0.keys().copied()
    }

    /// The name that the file at `path` was last given, if it was renamed.
    pub fn last_name(&self, path: &[u8]) -> Option<&'a BString> {
        let all = self.0.values().flatten();
        let mut renames: Vec<_> = all.filter(|touch| touch.renamed_from().is_some()).collect();
        renames.sort_by_key(|touch| touch.node);
        let mut last: Option<&Touch<'a>> = None;
        for rename in renames {
            let name = last.map_or(path, |last| last.file.path().as_slice());
            if rename.file.old_path() == name && last.is_none_or(|last| last.node < rename.node) {
                last = Some(rename);
            }
        }
        last.map(|rename| rename.file.path())
    }

    /// All changes to the files at `paths` and to those that were renamed to them, newest first.
    pub fn following<'p>(&self, paths: impl IntoIterator<Item = &'p BString>) -> Vec<Touch<'a>> {
        let mut waiting: Vec<_> = paths.into_iter().map(|path| self.at(path)).collect();
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(touches) = waiting.pop() {
            for touch in touches {
                if seen.insert((touch.node, touch.file.path())) {
                    found.push(*touch);
                    waiting.extend(touch.renamed_from().map(|old| self.before(old, touch.node)));
                }
            }
        }
        found.sort_by_key(|touch| (Reverse(touch.node), touch.file.path()));
        found
    }

    fn at(&self, path: &BString) -> &[Touch<'a>] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    /// The changes at `path` to the file that `rename` took from there. A branch that forked
    /// earlier may land some after the rename, so they end only when another file takes the name.
    fn before(&self, path: &BString, rename: NodeIndex) -> &[Touch<'a>] {
        let touches = self.at(path);
        let successor = touches
            .iter()
            .position(|touch| touch.node >= rename && touch.gives_the_name());
        &touches[..successor.unwrap_or(touches.len())]
    }
}

/// The touches of each commit among `touches`, which are sorted by commit.
pub(crate) fn commits_among<'t, 'a>(
    touches: &'t [Touch<'a>],
) -> impl Iterator<Item = &'t [Touch<'a>]> {
    touches.chunk_by(|a, b| a.node == b.node)
}
