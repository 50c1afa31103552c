//! Who, among the commits that land together, removed each line.

use bstr::BString;
use rustc_hash::FxHashMap;

use super::losses::Loss;
use super::site::{Removal, Site};
use super::state::LineId;
use crate::engine::changes::commits::CommitChange;
use crate::engine::changes::{Change, Fingerprint};
use crate::engine::history::{History, NodeIndex};
use crate::model::Landing;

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

    pub fn iter(&self) -> impl Iterator<Item = (LineId, BranchRemover)> {
        self.0.iter().map(|(&line, &remover)| (line, remover))
    }
}

/// Finds the commit behind each line that a landing takes off the mainline.
pub(super) struct Removers<'a> {
    history: &'a History,
    changes: &'a [CommitChange],
    landing: NodeIndex,
    net: &'a Change,
    branch: BranchRemovals,
    /// The removals of the commits that land, by their text. Each is there with its path and
    /// without. It is only made when needed.
    by_content: Option<FxHashMap<(Option<&'a BString>, Fingerprint), Site>>,
}

impl<'a> Removers<'a> {
    pub fn new(
        history: &'a History,
        changes: &'a [CommitChange],
        landing: NodeIndex,
        net: &'a Change,
        branch: BranchRemovals,
    ) -> Self {
        Self {
            history,
            changes,
            landing,
            net,
            branch,
            by_content: None,
        }
    }

    /// The loss behind a removal of the net change. A series has no merge that could have dropped
    /// the line, so there it is `None` if none of its commits removed such a line.
    pub fn loss(&mut self, removal: Removal, writer: NodeIndex) -> Option<Loss> {
        let landing = &self.history.nodes[self.landing];
        let (remover, site) = if let Some(known) = self.branch.0.get(&removal.line) {
            (known.node, known.site.unwrap_or(removal.site))
        } else if landing.landed_by == Landing::Direct && !landing.commit.is_merge {
            (self.landing, removal.site)
        } else if let Some(twin) = self.removal_of_twin(removal.site) {
            (twin.node as usize, twin)
        } else if landing.commit.is_merge {
            (self.merge_that_dropped(writer), removal.site)
        } else {
            return None;
        };
        Some(Loss {
            line: removal.line,
            remover: remover as u32,
            site,
        })
    }

    /// A commit among those that land whose change is not wholly known.
    pub fn commit_with_gap(&self) -> Option<NodeIndex> {
        let mut together = self.history.brought_in_by(self.landing);
        together.find(|&node| self.changes[node].net.gap().is_some())
    }

    /// The commits that land may have known the line under the number of an equal one.
    fn removal_of_twin(&mut self, in_net: Site) -> Option<Site> {
        let is_series = self.history.nodes[self.landing].landed_by == Landing::Series;
        let by_content = self.by_content.get_or_insert_with(|| {
            let together = *self.history.brought_in_by(self.landing).start()..self.landing + 1;
            let mut sites = FxHashMap::default();
            for (file, removed, site) in Site::all(self.history, self.changes, together) {
                sites.insert((Some(file.old_path()), removed.fingerprint), site);
                if is_series {
                    // An earlier commit of the series may have renamed the file.
                    sites.insert((None, removed.fingerprint), site);
                }
            }
            sites
        });
        let (file, removed) = in_net.resolve_in(self.net);
        [Some(file.old_path()), None]
            .into_iter()
            .find_map(|path| by_content.get(&(path, removed.fingerprint)).copied())
    }

    /// The merge that first showed the branch this writer's landing, and so must have turned its
    /// line down. If the branch never saw it, or forked after it, that is the landing itself.
    fn merge_that_dropped(&self, writer: NodeIndex) -> NodeIndex {
        let history = self.history;
        let arrival = history.nodes[writer].landing;
        let first_to_see = history.brought_in_by(self.landing).find(|&node| {
            let mut parents = history.nodes[node].parents.iter().flatten();
            parents.any(|&parent| parent >= arrival && history.is_mainline(parent))
        });
        first_to_see
            .filter(|&node| history.nodes[node].commit.is_merge)
            .unwrap_or(self.landing)
    }
}
