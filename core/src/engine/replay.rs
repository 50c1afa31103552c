//! A history's changes, and what replaying them shows.

use std::collections::{BTreeMap, BTreeSet};

use tracing::info_span;

use super::changes::commits::{ChangeLoader, CommitChange};
use super::history::{History, NodeIndex};
use super::ledger::{Ledger, Loss};
use super::reverts::Finder;
use crate::model::{Progress, Revert};
use crate::repo::project::Project;

/// All that follows from a history's trees. It does not depend on roles or on the window.
pub struct Replayed {
    /// By node.
    pub changes: Vec<CommitChange>,
    pub ledger: Ledger,
    /// Newest first, before any person's judgment.
    pub reverts: Vec<Revert>,
    /// How many `.gitattributes` files could not be read.
    pub unreadable_attributes: usize,
}

impl Replayed {
    pub fn of(project: &Project, history: &History, progress: &Progress) -> Self {
        let replayed = Self::beside(project, history, progress, || ());
        project.cache.save();
        replayed
    }

    /// The ledger uses one core, so `other_work` is done on the rest meanwhile. Saving the cache
    /// is left to the caller.
    pub fn beside(
        project: &Project,
        history: &History,
        progress: &Progress,
        other_work: impl FnOnce() + Send,
    ) -> Self {
        let mut loader = ChangeLoader::new(project, history, progress);
        let changes = info_span!("changes").in_scope(|| loader.load_all());
        let replay = || Self::from_changes(project, history, loader, changes);
        rayon::join(replay, other_work).0
    }

    fn from_changes(
        project: &Project,
        history: &History,
        mut loader: ChangeLoader<'_>,
        mut changes: Vec<CommitChange>,
    ) -> Self {
        let (ledger, leads) = rayon::join(
            || info_span!("ledger").in_scope(|| Ledger::replay(history, &changes)),
            || finder(project, history, &changes).leads(),
        );
        let dropping = files_that_merges_drop_from(history, &ledger);
        info_span!("merges").in_scope(|| loader.judge_merges(&dropping, &mut changes));
        let finder = finder(project, history, &changes);
        let reverts = info_span!("reverts").in_scope(|| finder.find(leads, &ledger));
        Self {
            changes,
            ledger,
            reverts,
            unreadable_attributes: loader.unreadable_attributes(),
        }
    }
}

fn finder<'a>(
    project: &'a Project,
    history: &'a History,
    changes: &'a [CommitChange],
) -> Finder<'a> {
    Finder {
        repository: project.name.clone(),
        repo: &project.repo,
        history,
        changes,
        fix_words: &project.config.fix_words,
    }
}

/// By merge, positions in its net change.
fn files_that_merges_drop_from(
    history: &History,
    ledger: &Ledger,
) -> BTreeMap<NodeIndex, BTreeSet<usize>> {
    let mut files: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for Loss { site, .. } in ledger.losses() {
        let node = site.node as NodeIndex;
        if history.nodes[node].commit.is_merge {
            files.entry(node).or_default().insert(site.file as usize);
        }
    }
    files
}
