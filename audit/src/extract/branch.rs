//! Each revision's own commits and merge base, and what landed of them.

use git_rework_core::engine::history::Divergence;
use git_rework_core::model::ObjectId;
use git_rework_core::repo::git::Commit;
use rustc_hash::FxHashMap;

use super::graph::CommitGraph;
use crate::facts::ChangeRequest;

/// The revisions of one change.
pub(super) struct Branches<'a> {
    pub graph: &'a CommitGraph<'a>,
    /// What the change was aimed at, from before it landed.
    targets: Vec<ObjectId>,
    known: FxHashMap<ObjectId, Option<Divergence>>,
}

impl<'a> Branches<'a> {
    pub fn new(graph: &'a CommitGraph<'a>, change: &ChangeRequest) -> Self {
        // After a fast-forward, the merged commit's parent is one of the change's own.
        let merge = change.merge.filter(|&merge| Some(merge) != change.head);
        let before_merge = merge.and_then(|id| graph.commit(id)?.parents.first().copied());
        let mut targets: Vec<_> = change.targets().chain(before_merge).collect();
        targets.sort();
        targets.dedup();
        targets.retain(|&target| graph.commit(target).is_some());
        if let Some(head) = change.head
            && holds_all(graph, &targets, head)
        {
            // A target that already holds the whole change is from after its landing.
            targets.retain(|&target| !holds_all(graph, &[target], head));
        }
        Self {
            graph,
            targets,
            known: FxHashMap::default(),
        }
    }

    /// `None` if the head cannot be had, or nothing that it was aimed at.
    pub fn of(&mut self, head: ObjectId) -> Option<&Divergence> {
        if self.targets.is_empty() {
            return None;
        }
        let known = self.known.entry(head);
        known
            .or_insert_with(|| self.graph.divergence(head, &self.targets))
            .as_ref()
    }

    /// A revision's merge base, or why there is none.
    pub fn base_of(&mut self, head: ObjectId) -> Result<ObjectId, String> {
        let base = self.of(head).and_then(|branch| branch.base);
        base.ok_or_else(|| match self.graph.commit(head) {
            None => format!("the forge no longer has commit {head}"),
            Some(_) => format!("commit {head} has no known merge base"),
        })
    }

    /// A revision's own commits, newest first.
    pub fn ids_of(&mut self, head: ObjectId) -> &[ObjectId] {
        self.of(head).map_or(&[], |branch| &branch.commits)
    }

    /// What a merge put on the target branch, newest first: a merge commit and its branch, a
    /// squash, or the commits of the last revision, `own`, or rebased copies of them.
    pub fn landed(&self, merge: ObjectId, own: &[Commit]) -> Vec<Commit> {
        let Some(merge) = self.graph.commit(merge) else {
            return Vec::new();
        };
        if own.first().is_some_and(|head| head.id == merge.id) {
            return own.to_vec();
        }
        if let [before, _, ..] = merge.parents[..] {
            let brought_in = self
                .graph
                .divergence(merge.id, &[before])
                .unwrap_or_default();
            return self.graph.commits(&brought_in.commits);
        }
        let mut subjects = own.iter().map(Commit::subject);
        let copies: Vec<_> = self
            .graph
            .first_parents(merge.id)
            .take_while(|copy| subjects.any(|subject| subject == copy.subject()))
            .collect();
        if copies.is_empty() {
            vec![merge]
        } else {
            copies
        }
    }
}

fn holds_all(graph: &CommitGraph<'_>, targets: &[ObjectId], head: ObjectId) -> bool {
    graph
        .divergence(head, targets)
        .is_some_and(|branch| branch.commits.is_empty())
}
