//! Why a line was lost, and what kind of commit removed it.

use std::sync::OnceLock;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::evidence::LostLine;
use crate::engine::history::{History, NodeIndex};
use crate::engine::method::{Ground, Method};
use crate::engine::replay::Replayed;
use crate::model::Revert;
use crate::model::{AuthorKey, Cause, LossKind, Name, ObjectId, PathClass};
use crate::repo::config::FixWords;
use crate::repo::project::Project;

/// A commit that drops this many counted lines is a sweep.
const SWEEP_LINES: usize = 500;

pub struct Remover {
    pub subject: Name,
    pub author: AuthorKey,
    pub has_fix_word: bool,
    pub touches_tests: bool,
    is_sweep: bool,
}

pub struct Explainer<'a> {
    project: &'a Project,
    history: &'a History,
    replayed: &'a Replayed,
    method: &'a dyn Method,
    fix_words: FixWords,
    /// Each revert with each commit that it undoes.
    reverted: FxHashSet<(ObjectId, ObjectId)>,
    /// For a merge, the lines that no commit of its branch removed.
    dropped_by_merge: FxHashMap<NodeIndex, usize>,
    removers: Vec<OnceLock<Remover>>,
}

impl<'a> Explainer<'a> {
    /// `reverts` are those that stand once people's judgments are taken in.
    pub fn new(ground: Ground<'a>, method: &'a dyn Method, reverts: &[Revert]) -> Self {
        let Ground {
            project,
            history,
            replayed,
            ..
        } = ground;
        let reverts = reverts.iter().filter(|revert| revert.is_confirmed());
        let mut dropped_by_merge = FxHashMap::default();
        let removers = replayed
            .ledger
            .losses()
            .iter()
            .map(|loss| loss.remover as usize);
        removers
            .filter(|&node| history.nodes[node].commit.is_merge)
            .for_each(|node| *dropped_by_merge.entry(node).or_default() += 1);
        Self {
            project,
            history,
            replayed,
            method,
            fix_words: method.fix_words(project),
            reverted: reverts
                .flat_map(|revert| revert.undone.iter().map(|&undone| (revert.commit, undone)))
                .collect(),
            dropped_by_merge,
            removers: history.nodes.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn author(&self, node: NodeIndex) -> AuthorKey {
        self.method
            .author_key(self.project, &self.history.nodes[node].commit)
    }

    pub fn remover(&self, node: NodeIndex) -> &Remover {
        self.removers[node].get_or_init(|| {
            let (commit, change) = (
                &self.history.nodes[node].commit,
                &self.replayed.changes[node].net,
            );
            let dropped = if commit.is_merge {
                self.dropped_by_merge.get(&node).copied().unwrap_or(0)
            } else {
                change.lines_removed()
            };
            Remover {
                subject: commit.subject().into(),
                author: self.author(node),
                has_fix_word: self.fix_words.is_in(commit.subject()),
                touches_tests: change
                    .sides()
                    .any(|side| self.method.is_test_path(self.project, &side.path)),
                is_sweep: dropped >= SWEEP_LINES,
            }
        })
    }

    pub fn explain(&self, writer: NodeIndex, line: &LostLine) -> (LossKind, Cause) {
        let site = line.site.map(|site| site.resolve(&self.replayed.changes));
        let id = |node: NodeIndex| self.history.nodes[node].commit.id;
        let remover = self.remover(line.remover);
        let cause = if self.reverted.contains(&(id(line.remover), id(writer))) {
            Cause::Revert
        } else if remover.is_sweep {
            Cause::Sweep
        } else if site.is_some_and(|(file, removed)| {
            removed.is_bump && !self.class(file.old_path()).is_code()
        }) {
            Cause::Bump
        } else if remover.has_fix_word {
            Cause::Fix
        } else {
            Cause::Other
        };
        (
            site.and_then(|(_, removed)| removed.kind)
                .unwrap_or(LossKind::Deleted),
            cause,
        )
    }

    fn class(&self, path: &[u8]) -> PathClass {
        self.project.config.paths.class(&path.to_str_lossy())
    }
}
