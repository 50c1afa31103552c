//! What an audit stands on, gathered from a store or from a clone's pull refs.

use git_rework_core::model::{
    Error, Finding, FindingKind, Name, ObjectId, Progress, Result, Revert, Time,
};
use git_rework_core::pipeline::{Annotated, Sources};
use rustc_hash::FxHashSet;

use crate::changes::stored::{StoredExtractions, merged_requests};
use crate::changes::{MergedChanges, pulls, reverts};
use crate::extract::CommitGraph;
use crate::facts::Issue;
use crate::store::Store;
use crate::store::objects::{Objects, mainline_tip};
use crate::workspace::Workspace;

pub(super) struct AuditGround {
    pub repository: Name,
    /// What stands before a change's number in the address of its page.
    pub change_pages: Option<String>,
    pub as_of: Time,
    /// What was merged or resolved before this is left out.
    pub start: Option<Time>,
    pub changes: MergedChanges,
    /// Before any judgment.
    pub reverts: Vec<Revert>,
    /// `None` where nothing is known of issues.
    pub issues: Option<Vec<Issue>>,
    /// Merge commits that are not on the default branch, where alone reverts are sought.
    pub landed_elsewhere: FxHashSet<ObjectId>,
    pub findings: Vec<Finding>,
}

impl AuditGround {
    pub fn of_store(workspace: &Workspace, progress: &Progress) -> Result<Self> {
        let Workspace {
            project,
            options,
            folder,
            ..
        } = workspace;
        let store = Store::open(folder)?;
        let Some((identity, synced)) = store.project()?.zip(store.synced_until()?) else {
            return Err(Error::store(
                format!("no sync has run to its end in {}", folder.display()),
                "Run `git rework sync`. It resumes where it stopped.",
            ));
        };
        let extractions = StoredExtractions {
            store: &store,
            config: &project.config,
            progress,
            retries: false,
        };
        let changes = extractions.join(merged_requests(&store, Some(synced))?)?;
        let mut reverts = reverts::on_mainline(&store, workspace, &changes, progress)?;
        reverts::add_announced(&changes, &mut reverts);

        let repository = Name::from(&*identity.name);
        let as_of = options.as_of.unwrap_or(synced);
        let is_stale = as_of > synced.plus_days(1);
        Ok(Self {
            findings: Vec::from_iter(is_stale.then(|| stale_store(&repository, synced))),
            repository,
            change_pages: Some(identity.forge.change_pages(&identity.site, &identity.name)),
            as_of,
            start: options.lookback.map(|days| as_of.minus_days(days)),
            landed_elsewhere: landed_elsewhere(&store, &changes)?,
            changes,
            reverts,
            issues: Some(
                store
                    .facts()?
                    .into_iter()
                    .map(|issue| issue.value)
                    .collect(),
            ),
        })
    }

    pub fn of_pulls(workspace: &Workspace, progress: &Progress) -> Result<Self> {
        let project = &workspace.project;
        let annotated = Annotated::of(project, &Sources::default(), progress)?;
        let pulled = pulls::merged(project, &annotated.history, progress)?;
        let reverts = reverts::without_relands(annotated.reverts());
        Ok(Self {
            repository: project.name.clone(),
            change_pages: pulled.change_pages,
            as_of: annotated.history.as_of,
            start: None,
            changes: pulled.changes,
            reverts,
            issues: None,
            landed_elsewhere: FxHashSet::default(),
            findings: pulled.findings,
        })
    }
}

fn landed_elsewhere(store: &Store, changes: &MergedChanges) -> Result<FxHashSet<ObjectId>> {
    let repo = Objects::of(store).open()?;
    let tip = mainline_tip(&repo)?;
    let graph = CommitGraph::new(&repo, &tip);
    let merges = changes
        .all
        .iter()
        .filter_map(|change| change.extraction.merge);
    Ok(merges.filter(|&merge| !graph.has_landed(merge)).collect())
}

fn stale_store(repository: &Name, synced: Time) -> Finding {
    let message = format!(
        "nothing is known after the sync of {}, so later reverts and reopens are missing",
        synced.date()
    );
    Finding::new(
        repository,
        FindingKind::StaleStore,
        message,
        "Run `git rework sync`.",
    )
}
