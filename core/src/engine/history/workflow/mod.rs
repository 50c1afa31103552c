//! Ways of working under which a mainline shows less rework than there was, or more.

mod checkout;
mod ignore_revs;
mod releases;

pub use self::checkout::default_branch_left;
use super::landed::{History, Undated};
use crate::model::run::Workflow;
use crate::repo::project::Project;

/// Looks for all of them. It reads commits and refs, and no tree.
pub fn examine(project: &Project, history: &History) -> Workflow {
    let replayed = history
        .ordinary()
        .filter(|&node| history.nodes[node].undated == Some(Undated::Replayed));
    let is_as_of_ahead = project
        .as_of
        .is_some_and(|asked| asked > history.as_of.plus_days(1));
    Workflow {
        integration_branch: releases::integration_branch(&project.repo, history),
        default_branch: default_branch_left(project),
        replayed_commits: replayed.count() as u32,
        stale_ignore_revs: ignore_revs::stale_entries(project, history),
        unreadable_commit: history.gap.map(|why| why.to_string().as_str().into()),
        is_as_of_ahead,
    }
}
