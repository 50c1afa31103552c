//! A history's changes, and what replaying them shows.

use tracing::info_span;

use super::changes::commits::{ChangeLoader, CommitChange};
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
        let mut loader = ChangeLoader::new(project, history, progress);
        let mut changes = info_span!("changes").in_scope(|| loader.load_all());
        let ledger = info_span!("ledger").in_scope(|| Ledger::replay(history, &changes));
        info_span!("merges")
            .in_scope(|| loader.judge_merges(ledger.removing_nodes(), &mut changes));
        let finder = Finder {
            repository: project.name.clone(),
            repo: &project.repo,
            history,
            changes: &changes,
            fix_words: &project.config.fix_words,
        };
        let (reverts, ()) = rayon::join(
            || info_span!("reverts").in_scope(|| finder.find(finder.leads(), &ledger)),
            || project.cache.save(),
        );
        Self {
            changes,
            ledger,
            reverts,
            unreadable_attributes: loader.unreadable_attributes(),
        }
    }
}
