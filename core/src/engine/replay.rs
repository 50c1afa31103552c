//! A history's changes, and what replaying them shows.

use tracing::info_span;

use super::changes::commits::{CommitChange, HistoryChanges};
use super::history::History;
use super::ledger::Ledger;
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
        let HistoryChanges {
            changes,
            unreadable_attributes,
        } = info_span!("changes").in_scope(|| HistoryChanges::of(project, history, progress));
        let finder = Finder {
            repository: project.name.clone(),
            repo: &project.repo,
            history,
            changes: &changes,
            fix_words: &project.config.fix_words,
        };
        // The ledger uses one core, so the others do what does not need it.
        let (ledger, (leads, ())) = rayon::join(
            || info_span!("ledger").in_scope(|| Ledger::replay(history, &changes)),
            || rayon::join(|| finder.leads(), || project.cache.save()),
        );
        let reverts = info_span!("reverts").in_scope(|| finder.find(leads, &ledger));
        Self {
            changes,
            ledger,
            reverts,
            unreadable_attributes,
        }
    }
}
