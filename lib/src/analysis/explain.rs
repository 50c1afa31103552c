//! Why a line was lost, and what kind of commit removed it.

use std::sync::OnceLock;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Replayed;
use super::evidence::LostLine;
use crate::config::FixWords;
use crate::history::{History, NodeIndex};
use crate::project::Project;
use crate::rows::{AuthorKey, Cause, LossKind};
use crate::{Name, ObjectId, PathClass, Preset, published};

/// A commit that drops this many counted lines is a sweep.
const SWEEP_LINES: usize = 500;

pub(crate) struct Remover {
    pub subject: Name,
    pub author: AuthorKey,
    pub has_fix_word: bool,
    pub touches_tests: bool,
    is_sweep: bool,
}

pub(crate) struct Explainer<'a> {
    project: &'a Project,
    history: &'a History,
    replayed: &'a Replayed,
    preset: Preset,
    fix_words: FixWords,
    /// Each revert with each commit that it undoes.
    reverted: FxHashSet<(ObjectId, ObjectId)>,
    /// For a merge, the lines that no commit of its branch removed.
    dropped_by_merge: FxHashMap<NodeIndex, usize>,
    removers: Vec<OnceLock<Remover>>,
}

impl<'a> Explainer<'a> {
    pub fn new(project: &'a Project, history: &'a History, replayed: &'a Replayed, preset: Preset) -> Self {
        let reverts = replayed.reverts.iter().filter(|revert| revert.is_confirmed());
        let mut dropped_by_merge = FxHashMap::default();
        let removers = replayed.ledger.losses().iter().map(|loss| loss.remover as usize);
        removers
            .filter(|&node| history.nodes[node].commit.is_merge)
            .for_each(|node| *dropped_by_merge.entry(node).or_default() += 1);
        Self {
            project,
            history,
            replayed,
            preset,
            fix_words: if preset == Preset::Published {
                FixWords::published()
            } else {
                project.config.fix_words.clone()
            },
            reverted: reverts.flat_map(|revert| revert.undone.iter().map(|&undone| (revert.commit, undone))).collect(),
            dropped_by_merge,
            removers: history.nodes.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn author(&self, node: NodeIndex) -> AuthorKey {
        let commit = &self.history.nodes[node].commit;
        match self.preset {
            Preset::Standard => self.project.author_key(commit),
            Preset::Published => AuthorKey::of("", &commit.author_address),
        }
    }

    pub fn remover(&self, node: NodeIndex) -> &Remover {
        self.removers[node].get_or_init(|| {
            let (commit, change) = (&self.history.nodes[node].commit, &self.replayed.changes[node].net);
            let is_test = |path: &[u8]| match self.preset {
                Preset::Standard => self.class(path) == PathClass::Tests,
                Preset::Published => published::rules::is_test_path(path),
            };
            let dropped = if commit.is_merge {
                self.dropped_by_merge.get(&node).copied().unwrap_or(0)
            } else {
                change.lines_removed()
            };
            Remover {
                subject: commit.subject().into(),
                author: self.author(node),
                has_fix_word: self.fix_words.is_in(commit.subject()),
                touches_tests: change.sides().any(|side| is_test(&side.path)),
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
        } else if site.is_some_and(|(file, removed)| removed.is_bump && !self.class(file.old_path()).is_code()) {
            Cause::Bump
        } else if remover.has_fix_word {
            Cause::Fix
        } else {
            Cause::Other
        };
        (site.and_then(|(_, removed)| removed.kind).unwrap_or(LossKind::Deleted), cause)
    }

    fn class(&self, path: &[u8]) -> PathClass {
        self.project.config.paths.class(&path.to_str_lossy())
    }
}
