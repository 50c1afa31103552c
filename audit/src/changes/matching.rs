//! Finds the commit with which each pull ref landed. A ref alone does not say that it was merged.

use std::collections::BTreeMap;

use bstr::BString;
use git_rework_core::engine::history::{History, NodeIndex, landed_request};
use git_rework_core::model::ObjectId;
use git_rework_core::repo::git::Commit;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::CommitGraph;
use crate::extract::copies::Copies;

/// A head that is no older than this belongs to the commit that names it.
const FRESH_DAYS: u32 = 7;

/// A request's head and the commit that landed it.
#[derive(Clone, Copy)]
pub(super) struct LandedPull {
    pub number: u32,
    pub head: ObjectId,
    pub node: NodeIndex,
}

pub(super) struct MatchedPulls {
    /// In the order of their landing.
    pub landed: Vec<LandedPull>,
    /// Requests that a commit says it landed, and whose last head the clone lacks.
    pub without_ref: usize,
}

struct Matcher<'a> {
    graph: &'a CommitGraph<'a>,
    history: &'a History,
    /// The refs that have not been matched.
    open: BTreeMap<u32, ObjectId>,
    landed: BTreeMap<NodeIndex, LandedPull>,
}

pub(super) fn match_refs<'a>(
    graph: &'a CommitGraph<'a>,
    history: &'a History,
    heads: BTreeMap<u32, ObjectId>,
) -> MatchedPulls {
    let named = history.nodes.iter();
    let mut without_ref: FxHashSet<_> = named
        .filter_map(|node| landed_request(&node.commit))
        .collect();
    without_ref.retain(|number| {
        heads
            .get(number)
            .is_none_or(|&head| graph.commit(head).is_none())
    });
    let mut matcher = Matcher {
        graph,
        history,
        open: heads,
        landed: BTreeMap::new(),
    };
    matcher.match_merged();
    matcher.match_named();
    matcher.match_unnamed();
    MatchedPulls {
        landed: matcher.landed.into_values().collect(),
        without_ref: without_ref.len(),
    }
}

impl Matcher<'_> {
    /// A merge has the head as a parent.
    fn match_merged(&mut self) {
        let heads = self.open.iter();
        let by_head: FxHashMap<_, _> = heads.map(|(&number, &head)| (head, number)).collect();
        for (position, node) in self.history.nodes.iter().enumerate() {
            let Some(parent) = node.commit.parents.get(1) else {
                continue;
            };
            let named =
                landed_request(&node.commit).filter(|number| self.open.get(number) == Some(parent));
            // A branch that merges the mainline into itself lands nothing.
            let unnamed = by_head
                .get(parent)
                .filter(|_| self.history.is_mainline(position));
            if let Some(number) = named.or(unnamed.copied()) {
                self.settle(number, position);
            }
        }
    }

    /// A squash names its request. Where each commit of a series does, the last one lands it.
    fn match_named(&mut self) {
        let nodes = &self.history.nodes;
        for (position, node) in nodes.iter().enumerate() {
            let Some(number) = landed_request(&node.commit) else {
                continue;
            };
            let goes_on = nodes.get(position + 1).is_some_and(|next| {
                next.commit.parents == [node.commit.id]
                    && landed_request(&next.commit) == Some(number)
            });
            if !goes_on && self.may_land(number, &node.commit) {
                self.settle(number, position);
            }
        }
    }

    /// A number may be that of another project's request, such as a fork's. Then the head is newer
    /// than the commit, or it is old and about other files.
    fn may_land(&self, number: u32, commit: &Commit) -> bool {
        let head = self.open.get(&number);
        let Some(head) = head.and_then(|&head| self.graph.commit(head)) else {
            return false;
        };
        head.date <= commit.date.plus_days(1)
            && (commit.date <= head.date.plus_days(FRESH_DAYS) || self.shares_files(&head, commit))
    }

    /// Whether a head changes half the files that a commit does. What cannot be read may.
    fn shares_files(&self, head: &Commit, commit: &Commit) -> bool {
        let Some(&before) = commit.parents.first() else {
            return false;
        };
        let branch = self
            .graph
            .divergence(head.id, &[before])
            .unwrap_or_default();
        let Some(base) = branch.base.filter(|_| !branch.commits.is_empty()) else {
            return self.graph.repo.is_shallow();
        };
        let own = self.paths_changed(base, head);
        own.zip(self.paths_changed(before, commit))
            .is_none_or(|(own, landed)| 2 * landed.intersection(&own).count() >= landed.len())
    }

    fn paths_changed(&self, base: ObjectId, head: &Commit) -> Option<FxHashSet<BString>> {
        let base = self.graph.commit(base)?;
        let deltas = self
            .graph
            .repo
            .read(|reader| reader.deltas(Some(base.tree), head.tree));
        Some(deltas.ok()?.into_iter().map(|delta| delta.path).collect())
    }

    /// A fast-forward lands the head itself, and a rebase a copy of it.
    fn match_unnamed(&mut self) {
        let copies = Copies::in_history(self.history);
        // Of several requests with one head, the last is the one that was merged.
        for (number, head) in self.open.clone().into_iter().rev() {
            let node = self.history.find(head).or_else(|| {
                let copy = copies.of_branch(self.graph, head)?;
                self.history.find(copy.id)
            });
            if let Some(node) = node.filter(|&node| self.history.is_mainline(node)) {
                self.settle(number, node);
            }
        }
    }

    /// A request lands once, and a commit lands one request.
    fn settle(&mut self, number: u32, node: NodeIndex) {
        if !self.landed.contains_key(&node)
            && let Some(head) = self.open.remove(&number)
        {
            self.landed.insert(node, LandedPull { number, head, node });
        }
    }
}
