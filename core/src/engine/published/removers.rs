//! The commit that really removed a line, where blame only knows in which one it was gone.

use bstr::BString;
use rustc_hash::FxHashMap;

use super::walk::StrandedLine;
use crate::engine::changes::{Fingerprint, fingerprint};
use crate::engine::history::{History, NodeIndex};
use crate::engine::ledger::Site;
use crate::engine::replay::Replayed;

/// Looks lines up in the standard preset's changes.
pub(super) struct Removers<'a> {
    history: &'a History,
    replayed: &'a Replayed,
    /// By merge and path, once asked for.
    on_branches: FxHashMap<(NodeIndex, &'a BString), FxHashMap<Fingerprint, Site>>,
}

impl<'a> Removers<'a> {
    pub fn new(history: &'a History, replayed: &'a Replayed) -> Self {
        Self {
            history,
            replayed,
            on_branches: FxHashMap::default(),
        }
    }

    /// `None` for a line that the standard preset does not count or forgives.
    pub fn site_of(&mut self, line: &'a StrandedLine, gone_in: NodeIndex) -> Option<Site> {
        if !self.history.nodes[gone_in].commit.is_merge {
            return self.site_in(gone_in, line);
        }
        let sites = self
            .on_branches
            .entry((gone_in, &line.path))
            .or_insert_with(|| branch_sites(self.history, self.replayed, gone_in, &line.path));
        sites.get(&fingerprint(line.hash)).copied()
    }

    fn site_in(&self, node: NodeIndex, line: &StrandedLine) -> Option<Site> {
        let files = &self.replayed.changes[node].net.files;
        let file = files
            .iter()
            .position(|file| *file.old_path() == line.path)?;
        let index = files[file]
            .removed
            .binary_search_by_key(&line.line, |removed| removed.line)
            .ok()?;
        Some(Site {
            node: node as u32,
            file: file as u32,
            index: index as u32,
        })
    }
}

/// What the commits that land with a merge, and before it, removed from one file.
fn branch_sites(
    history: &History,
    replayed: &Replayed,
    merge: NodeIndex,
    path: &BString,
) -> FxHashMap<Fingerprint, Site> {
    let first = *history.brought_in_by(history.nodes[merge].landing).start();
    Site::all(history, &replayed.changes, first..merge)
        .filter(|(file, ..)| file.old_path() == path)
        .map(|(_, removed, site)| (removed.fingerprint, site))
        .collect()
}
