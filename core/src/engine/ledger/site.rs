//! Where in the changes a line was removed.

use std::ops::Range;

use super::state::{LineId, State, UNOWNED};
use crate::engine::changes::commits::CommitChange;
use crate::engine::changes::{Change, FileChange, Removed};
use crate::engine::history::{History, NodeIndex};

/// A line's entry in some commit's [`FileChange::removed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub node: u32,
    pub file: u32,
    pub index: u32,
}

impl Site {
    fn new(node: NodeIndex, file: usize, index: usize) -> Self {
        Self {
            node: node as u32,
            file: file as u32,
            index: index as u32,
        }
    }

    /// Every removal by those of `nodes` that are no merges.
    pub fn all<'a>(
        history: &History,
        changes: &'a [CommitChange],
        nodes: Range<NodeIndex>,
    ) -> impl Iterator<Item = (&'a FileChange, &'a Removed, Self)> {
        let ordinary = nodes.filter(|&node| !history.nodes[node].commit.is_merge);
        ordinary.flat_map(move |node| Self::within(node, &changes[node].net))
    }

    fn within(
        node: NodeIndex,
        change: &Change,
    ) -> impl Iterator<Item = (&FileChange, &Removed, Self)> {
        let files = change.files.iter().enumerate();
        files.flat_map(move |(position, file)| {
            let lines = file.removed.iter().enumerate();
            lines.map(move |(index, removed)| (file, removed, Self::new(node, position, index)))
        })
    }

    /// The file and the line that this points to.
    pub fn resolve(self, changes: &[CommitChange]) -> (&FileChange, &Removed) {
        self.resolve_in(&changes[self.node as usize].net)
    }

    pub(super) fn resolve_in(self, change: &Change) -> (&FileChange, &Removed) {
        let file = &change.files[self.file as usize];
        (file, &file.removed[self.index as usize])
    }
}

/// A numbered line that a change removed.
#[derive(Clone, Copy)]
pub(super) struct Removal {
    pub line: LineId,
    pub site: Site,
}

impl Removal {
    /// All that `change`, made by `node`, removes from the state `before` it.
    pub fn all(node: NodeIndex, change: &Change, before: &State<'_>) -> Vec<Self> {
        let mut removals = Vec::new();
        for (position, file) in change.files.iter().enumerate() {
            let lines = before.old_lines(file);
            for (index, removed) in file.removed.iter().enumerate() {
                let line = lines.get(removed.line as usize).copied().unwrap_or(UNOWNED);
                if line != UNOWNED {
                    let site = Site::new(node, position, index);
                    removals.push(Self { line, site });
                }
            }
        }
        removals
    }
}
