//! Who, among the commits that land together, removed each line.

use bstr::BString;
use rustc_hash::FxHashMap;

use super::site::{Removal, Site};
use super::state::LineId;
use crate::engine::changes::commits::CommitChange;
use crate::engine::changes::{FileChange, Fingerprint, Removed};
use crate::engine::history::{History, NodeIndex};

/// The first commit of a branch that removed a line.
#[derive(Clone, Copy)]
pub(super) struct BranchRemover {
    pub node: NodeIndex,
    /// `None` for a merge that dropped the line from a further parent.
    pub site: Option<Site>,
}

/// What the commits that are waiting to land have removed.
#[derive(Default)]
pub(super) struct BranchRemovals(FxHashMap<LineId, BranchRemover>);

impl BranchRemovals {
    pub fn note(&mut self, history: &History, node: NodeIndex, removals: &[Removal]) {
        let is_merge = history.nodes[node].commit.is_merge;
        for removal in removals {
            let site = Some(removal.site);
            let remover = BranchRemover { node, site };
            let known = self.0.entry(removal.line).or_insert(remover);
            // A merge seems to drop a line that moves into a file which it adopts whole.
            if !is_merge && history.nodes[known.node].commit.is_merge {
                *known = remover;
            }
        }
    }

    /// Notes that the merge `node` lacks a line of a further parent.
    pub fn note_dropped(&mut self, node: NodeIndex, line: LineId) {
        let remover = BranchRemover { node, site: None };
        self.0.entry(line).or_insert(remover);
    }

    pub fn remover_of(&self, line: LineId) -> Option<BranchRemover> {
        self.0.get(&line).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (LineId, BranchRemover)> {
        self.0.iter().map(|(&line, &remover)| (line, remover))
    }
}

/// A landing's removals by their text, for lines that its commits knew under a twin's number.
pub(super) struct RemovalsByContent<'a>(FxHashMap<(&'a BString, Fingerprint), Site>);

impl<'a> RemovalsByContent<'a> {
    pub fn of(history: &History, changes: &'a [CommitChange], landing: NodeIndex) -> Self {
        let first = *history.brought_in_by(landing).start();
        let mut sites = FxHashMap::default();
        for (file, removed, site) in Site::all(history, changes, first..landing + 1) {
            sites.insert((file.old_path(), removed.fingerprint), site);
        }
        Self(sites)
    }

    pub fn find(&self, file: &'a FileChange, removed: &Removed) -> Option<Site> {
        self.0.get(&(file.old_path(), removed.fingerprint)).copied()
    }
}

/// The merge that first showed the branch the landing `arrival`, and so must have turned down its
/// lines. If the branch never saw it, or forked after it, that is `landing` itself.
pub(super) fn merge_that_dropped(
    history: &History,
    arrival: NodeIndex,
    landing: NodeIndex,
) -> NodeIndex {
    let first_to_see = history.brought_in_by(landing).find(|&node| {
        let mut parents = history.nodes[node].parents.iter().flatten();
        parents.any(|&parent| parent >= arrival && history.is_mainline(parent))
    });
    first_to_see
        .filter(|&node| history.nodes[node].commit.is_merge)
        .unwrap_or(landing)
}
