//! Finds the commit with which each pull ref landed. A ref alone does not say that it was merged.

use std::collections::BTreeMap;

use git_rework_core::engine::history::{History, NodeIndex, landed_request};
use git_rework_core::model::ObjectId;
use git_rework_core::repo::git::Commit;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::CommitGraph;
use crate::extract::copies::Copies;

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
    let mut matcher = Matcher {
        graph,
        history,
        open: heads,
        landed: BTreeMap::new(),
    };
    matcher.match_named_and_merged();
    matcher.match_unnamed();
    let named = history
        .nodes
        .iter()
        .filter_map(|node| landed_request(&node.commit));
    let mut without_ref: FxHashSet<_> = named.collect();
    let landed: Vec<_> = matcher.landed.into_values().collect();
    for pull in &landed {
        without_ref.remove(&pull.number);
    }
    MatchedPulls {
        landed,
        without_ref: without_ref.len(),
    }
}

impl Matcher<'_> {
    /// A squash or a merge commit names its request, or a merge has the head as a parent.
    fn match_named_and_merged(&mut self) {
        let by_head: FxHashMap<_, _> = self
            .open
            .iter()
            .map(|(&number, &head)| (head, number))
            .collect();
        for (position, node) in self.history.nodes.iter().enumerate() {
            let commit = &node.commit;
            let named = landed_request(commit).filter(|&number| self.may_land(number, commit));
            // A branch that merges the mainline into itself lands nothing.
            let parent = commit
                .parents
                .get(1)
                .filter(|_| self.history.is_mainline(position));
            if let Some(number) = named.or_else(|| by_head.get(parent?).copied()) {
                self.settle(number, position);
            }
        }
    }

    /// In a fork or an imported history, a number may be that of another project's request. A head
    /// that is newer than the commit gives that away.
    fn may_land(&self, number: u32, commit: &Commit) -> bool {
        let head = self
            .open
            .get(&number)
            .and_then(|&head| self.graph.commit(head));
        head.is_some_and(|head| head.date <= commit.date.plus_days(1))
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
