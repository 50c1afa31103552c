//! Why a line was lost, and what kind of commit removed it.

use std::sync::OnceLock;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::changes::FileChange;
use crate::engine::evidence::LostLine;
use crate::engine::fixes::{Repeats, SWEEP_LINES};
use crate::engine::history::{History, NodeIndex};
use crate::engine::ledger::Site;
use crate::engine::messages::title;
use crate::engine::method::{Ground, Method};
use crate::engine::replay::Replayed;
use crate::model::{AuthorKey, Cause, FixLink, LossKind, Name, ObjectId, Revert};
use crate::repo::config::FixWords;
use crate::repo::project::Project;

/// What the commit-level rules and the causes ask of a commit that removed lines.
pub struct RemoverTraits {
    pub subject: Name,
    pub author: AuthorKey,
    pub has_fix_word: bool,
    pub touches_tests: bool,
    is_sweep: bool,
    repeats: Repeats,
    /// By file of its change.
    has_bumps: Vec<bool>,
}

/// Gives each lost line of one history its kind and its cause.
pub struct Explainer<'a> {
    project: &'a Project,
    history: &'a History,
    replayed: &'a Replayed,
    method: &'a dyn Method,
    fix_words: FixWords,
    /// Each revert with each commit that it undoes.
    reverted: FxHashSet<(ObjectId, ObjectId)>,
    /// Each fix with each of its origins.
    fixed: FxHashSet<(ObjectId, ObjectId)>,
    /// For a merge, the lines that no commit of its branch removed.
    dropped_by_merge: FxHashMap<NodeIndex, usize>,
    /// By node, filled on demand.
    removers: Vec<OnceLock<RemoverTraits>>,
}

impl<'a> Explainer<'a> {
    /// `reverts` are those that stand once people's judgments are taken in.
    pub fn new(
        ground: Ground<'a>,
        method: &'a dyn Method,
        reverts: &[Revert],
        fixes: &[FixLink],
    ) -> Self {
        let Ground {
            project,
            history,
            replayed,
            ..
        } = ground;
        Self {
            project,
            history,
            replayed,
            method,
            fix_words: method.fix_words(project),
            reverted: reverted_pairs(reverts),
            fixed: fixes.iter().map(|link| (link.commit, link.fixes)).collect(),
            dropped_by_merge: dropped_by_merge(history, replayed),
            removers: history.nodes.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn author(&self, node: NodeIndex) -> AuthorKey {
        self.method
            .author_key(self.project, &self.history.nodes[node].commit)
    }

    pub fn remover(&self, node: NodeIndex) -> &RemoverTraits {
        self.removers[node].get_or_init(|| self.traits_of(node))
    }

    fn traits_of(&self, node: NodeIndex) -> RemoverTraits {
        let commit = &self.history.nodes[node].commit;
        let change = &self.replayed.changes[node].net;
        let dropped = if commit.is_merge {
            self.dropped_by_merge.get(&node).copied().unwrap_or(0)
        } else {
            change.lines_removed()
        };
        RemoverTraits {
            subject: title(&commit.message).into(),
            author: self.author(node),
            has_fix_word: self.fix_words.is_in(commit.subject()),
            touches_tests: change
                .sides()
                .any(|side| self.method.is_test_path(self.project, &side.path)),
            is_sweep: dropped >= SWEEP_LINES,
            repeats: Repeats::of(&commit.message, change),
            has_bumps: change
                .files
                .iter()
                .map(|file| self.has_bumps(file))
                .collect(),
        }
    }

    /// What took the place of a line that `writer` lost, and the first cause that fits.
    pub fn explain(&self, writer: NodeIndex, line: &LostLine) -> (LossKind, Cause) {
        let site = line.site.map(|site| site.resolve(&self.replayed.changes));
        let nodes = &self.history.nodes;
        let pair = (nodes[line.remover].commit.id, nodes[writer].commit.id);
        let remover = self.remover(line.remover);
        let is_fixed = self.fixed.contains(&pair);
        let is_refactored = site.is_some_and(|(_, removed)| {
            if is_fixed {
                remover.repeats.is_refactored(removed)
            } else {
                removed.refactoring.is_some()
            }
        });
        let cause = if self.reverted.contains(&pair) {
            Cause::Revert
        } else if line.site.is_some_and(|site| self.is_bump(site)) {
            Cause::Bump
        } else if is_refactored {
            Cause::Refactor
        } else if remover.is_sweep {
            Cause::Sweep
        } else if is_fixed {
            Cause::Fix
        } else {
            Cause::Other
        };
        let kind = site.and_then(|(_, removed)| removed.kind);
        (kind.unwrap_or(LossKind::Deleted), cause)
    }

    fn is_bump(&self, site: Site) -> bool {
        let (_, removed) = site.resolve(&self.replayed.changes);
        removed.is_bump && self.remover(site.node as usize).has_bumps[site.file as usize]
    }

    /// In code, a changed number is a change of behaviour.
    fn has_bumps(&self, file: &FileChange) -> bool {
        let paths = &self.project.config.paths;
        file.removed.iter().any(|removed| removed.is_bump)
            && !paths.class(&file.old_path().to_str_lossy()).is_code()
    }
}

fn reverted_pairs(reverts: &[Revert]) -> FxHashSet<(ObjectId, ObjectId)> {
    let mut pairs = FxHashSet::default();
    for revert in reverts.iter().filter(|revert| revert.is_confirmed()) {
        pairs.extend(revert.undone.iter().map(|&undone| (revert.commit, undone)));
    }
    pairs
}

fn dropped_by_merge(history: &History, replayed: &Replayed) -> FxHashMap<NodeIndex, usize> {
    let mut dropped = FxHashMap::default();
    for loss in replayed.ledger.losses() {
        let remover = loss.remover as usize;
        if history.nodes[remover].commit.is_merge {
            *dropped.entry(remover).or_default() += 1;
        }
    }
    dropped
}
