//! Copies a project's change requests, issues and commits into its store.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::extract::Extractor;
use super::facts::{ChangeRequest, Issue, State};
use super::forge::{
    self, Environment, Forge, GitRemote, Identity, Jira, Listed, Named, Notify, Source, Tracker,
};
use super::reversals;
use super::store::Store;
use super::store::objects::Objects;
use super::stretch::{CHANGES, ISSUES, Stretch};
use super::workspace::{Workspace, merged_changes};
use git_rework_core::model::FindingKind;
use git_rework_core::model::words::count;
use git_rework_core::model::{Error, Finding, Progress, Result, Time};

pub struct SyncRequest<'a> {
    pub named: Named,
    pub jira_url: Option<String>,
    /// Reads what was updated from here on, even if it was read before.
    pub since: Option<Time>,
    pub environment: Environment<'a>,
    pub notify: Notify<'a>,
    pub progress: &'a Progress,
}

#[derive(Debug, Default)]
pub struct Synced {
    pub project: String,
    pub new_changes: usize,
    pub new_issues: usize,
    pub merged_changes: usize,
    pub unmeasurable_changes: usize,
    pub findings: Vec<Finding>,
}

impl SyncRequest<'_> {
    pub fn run(&self, workspace: &Workspace) -> Result<Synced> {
        let Workspace {
            project,
            options,
            folder,
        } = workspace;
        // A store that cannot be used is refused before anything is asked or written.
        Store::find(folder)?;
        let source = Source::resolve(&self.named, project.repo.origin(), self.environment)?;
        let mut forge = forge::connect(&source, &project.config.audit, self.notify)?;
        let (id, name) = forge.identify()?;
        let remote = source.git_remote(&name)?;
        let mut jira = self.jira(&project.config.audit.jira_projects)?;

        let store = Store::open_or_create(folder)?;
        let _lock = store.lock()?;
        let identity = Identity {
            forge: source.forge,
            site: source.site.clone(),
            name,
            id,
        };
        claim(&store, &identity)?;
        let mut synced = Synced {
            project: identity.name,
            ..Synced::default()
        };

        let mut changes = Stretch::new(&store, CHANGES, self.since)?;
        synced.new_changes = self.copy_changes(&store, &mut *forge, &mut changes)?;
        let objects = Objects::of(&store);
        objects.prepare(project.tip.id)?;
        objects.seed(&project.repo, project.tip.id);
        objects.fetch_mainline(&remote)?;
        let lost = self.copy_commits(&store, workspace, &remote)?;
        if lost > 0 {
            let message = format!("the forge no longer has {}", count(lost, "commit"));
            let remedy = "If a clone has them, sync from that clone with --since. Sync often to lose no more.";
            synced.findings.push(Finding::new(
                &synced.project.as_str().into(),
                FindingKind::LostCommits,
                message,
                remedy,
            ));
        }
        let mut issues = Stretch::new(&store, ISSUES, self.since)?;
        synced.new_issues = self.copy_issues(&store, &mut *forge, &mut issues)?;
        let mut passes = vec![changes.pass(), issues.pass()];
        if let Some(jira) = &mut jira {
            let mut stretch = Stretch::new(&store, &jira.list_name(), self.since)?;
            synced.new_issues += self.copy_issues(&store, jira, &mut stretch)?;
            passes.push(stretch.pass());
        }

        let merged = merged_changes(&store)?;
        let extractor = Extractor {
            store: &store,
            config: &project.config,
            progress: self.progress,
            retries: true,
        };
        let extractions = extractor.all(&merged)?;
        reversals::on_mainline(&store, project, options, &merged, self.progress)?;
        store.add_passes(&passes)?;
        synced.merged_changes = merged.len();
        synced.unmeasurable_changes = extractions
            .iter()
            .filter(|found| found.value.lines.is_none())
            .count();
        Ok(synced)
    }

    fn jira<'a>(&'a self, projects: &'a [String]) -> Result<Option<Jira<'a>>> {
        match (&self.jira_url, projects) {
            (Some(_), []) => {
                (self.notify)(
                    "Jira is not read, as .git-rework.toml has no `jira_projects` under [audit]",
                );
                Ok(None)
            }
            (Some(url), _) => Jira::connect(url, projects, self.environment, self.notify).map(Some),
            (None, []) => Ok(None),
            (None, _) => {
                (self.notify)(
                    "Jira is not read, as neither --jira-url nor JIRA_URL says where it is",
                );
                Ok(None)
            }
        }
    }

    fn copy_changes(
        &self,
        store: &Store,
        forge: &mut dyn Forge,
        stretch: &mut Stretch,
    ) -> Result<usize> {
        let stored = store.facts::<ChangeRequest>()?;
        let stored: FxHashMap<_, _> = stored
            .iter()
            .map(|change| (&*change.value.handle, &change.value))
            .collect();
        let mut listed = forge.list_changes(stretch.since)?;
        store.add_facts::<ChangeRequest>(&forge.take_replies(), Vec::new())?;
        stretch.keep_news(&mut listed, |handle| {
            stored.get(handle).map(|change| change.updated_at)
        });
        listed.retain(|entry| !entry.is_abandoned || stored.contains_key(&*entry.handle));
        // Not everything that happens to an open change moves its time.
        let unfinished = stored
            .values()
            .filter(|change| change.state == State::Open || change.gap.is_some());
        listed.extend(unfinished.map(|change| Listed {
            handle: change.handle.clone(),
            updated_at: change.updated_at,
            is_abandoned: false,
            entry: Value::Null,
        }));
        let mut seen = BTreeSet::new();
        listed.retain(|entry| seen.insert(entry.handle.clone()));
        self.in_batches(&listed, forge.batch(), |batch| {
            let changes = forge.changes(batch)?;
            store.add_facts(&forge.take_replies(), changes)
        })
    }

    fn copy_issues(
        &self,
        store: &Store,
        tracker: &mut dyn Tracker,
        stretch: &mut Stretch,
    ) -> Result<usize> {
        let stored = store.facts::<Issue>()?.into_iter();
        let stored: FxHashMap<_, _> = stored
            .map(|issue| (issue.value.handle, issue.value.updated_at))
            .collect();
        let mut listed = tracker.list_issues(stretch.since)?;
        store.add_facts::<Issue>(&tracker.take_replies(), Vec::new())?;
        stretch.keep_news(&mut listed, |handle| stored.get(handle).copied());
        self.in_batches(&listed, tracker.batch(), |batch| {
            let issues = tracker.issues(batch)?;
            store.add_facts(&tracker.take_replies(), issues)
        })
    }

    fn in_batches(
        &self,
        listed: &[Listed],
        size: usize,
        mut copy: impl FnMut(&[Listed]) -> Result<usize>,
    ) -> Result<usize> {
        self.progress.expect(listed.len());
        listed
            .chunks(size)
            .map(|batch| copy(batch).inspect(|_| self.progress.advance(batch.len())))
            .sum()
    }

    /// Open changes have their commits fetched too, before the forge prunes them. Returns how many were gone.
    fn copy_commits(
        &self,
        store: &Store,
        workspace: &Workspace,
        remote: &GitRemote,
    ) -> Result<usize> {
        let objects = Objects::of(store);
        let mut settled = objects.kept()?;
        if self.since.is_none() {
            settled.extend(store.lost_commits()?);
        }
        let changes = store.facts::<ChangeRequest>()?;
        let alive = changes
            .iter()
            .map(|change| &change.value)
            .filter(|change| change.state != State::Abandoned);
        let wanted: BTreeSet<_> = alive
            .flat_map(ChangeRequest::commits)
            .filter(|id| !settled.contains(id))
            .collect();
        let lost = objects.keep(
            &Vec::from_iter(wanted),
            remote,
            &workspace.project.repo,
            self.progress,
        )?;
        store.add_lost_commits(&lost)?;
        Ok(lost.len())
    }
}

/// A store holds one project, since changes are known by their numbers.
fn claim(store: &Store, identity: &Identity) -> Result<()> {
    match store.project()? {
        Some(known) if known == *identity => Ok(()),
        Some(known) if !known.is_same_project(identity) => Err(Error::store(
            format!(
                "the store in {} belongs to another project, {}/{}",
                store.folder().display(),
                known.site,
                known.name
            ),
            "Name another folder with --store.",
        )),
        _ => store.add_project(identity),
    }
}
