//! The steps of one sync.

use std::collections::BTreeSet;

use git_rework_core::model::words::count;
use git_rework_core::model::{Error, Finding, FindingKind, Progress, Result, Time};
use rustc_hash::FxHashSet;
use serde_json::Value;
use tracing::info_span;

use super::stretch::Stretch;
use crate::changes::stored::{StoredExtractions, merged_requests};
use crate::facts::{ChangeRequest, ChangeState, Issue, ProjectIdentity};
use crate::forge::jira::Jira;
use crate::forge::web::Notify;
use crate::forge::web::credential::Environment;
use crate::forge::{self, Forge, GitRemote, Listed, NamedProject, Service, Tracker};
use crate::store::objects::Objects;
use crate::store::{CHANGES, ISSUES, Pass, Store, Stored};
use crate::workspace::Workspace;

const READ_AGAIN: &str =
    "an earlier release filled this store and missed some events, so all is read again, once";

pub struct SyncRequest<'a> {
    pub named: NamedProject,
    pub jira_url: Option<String>,
    /// Reads what was updated from here on, even if it was read before.
    pub since: Option<Time>,
    pub environment: Environment<'a>,
    pub notify: Notify<'a>,
    pub progress: &'a Progress,
}

/// What a sync brought, and what the store then holds.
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
        let project = &workspace.project;
        // A store that cannot be used is refused before anything is asked or written.
        Store::find(&workspace.folder)?;
        let service = Service::resolve(&self.named, project.repo.origin(), self.environment)?;
        let mut forge = forge::connect(&service, &project.config.audit, self.notify)?;
        let known_as = forge.identify()?;
        let remote = GitRemote::new(&service, &known_as.name, self.notify)?;
        let mut jira = self.jira(&project.config.audit.jira_projects)?;

        let store = Store::open_or_create(&workspace.folder)?;
        let _lock = store.lock()?;
        let identity = ProjectIdentity {
            forge: service.forge,
            site: service.site,
            name: known_as.name,
            id: known_as.id,
        };
        claim(&store, &identity)?;
        if store.upgrade()? && store.synced_until()?.is_some() {
            (self.notify)(READ_AGAIN);
        }

        let mut copier = Copier {
            request: self,
            workspace,
            store: &store,
            passes: Vec::new(),
            synced: Synced {
                project: identity.name,
                ..Synced::default()
            },
        };
        copier.copy_changes(&mut *forge)?;
        copier.copy_commits(&remote)?;
        copier.copy_issues(&mut *forge, ISSUES)?;
        if let Some(jira) = &mut jira {
            let list = jira.list_name();
            copier.copy_issues(jira, &list)?;
        }
        copier.finish()
    }

    fn jira<'a>(&'a self, projects: &'a [String]) -> Result<Option<Jira<'a>>> {
        let lacking = match (&self.jira_url, projects) {
            (None, []) => return Ok(None),
            (Some(_), []) => ".git-rework.toml has no `jira_projects` under [audit]",
            (None, _) => "neither --jira-url nor JIRA_URL says where it is",
            (Some(url), _) => {
                return Jira::connect(url, projects, self.environment, self.notify).map(Some);
            }
        };
        (self.notify)(&format!("Jira is not read, as {lacking}"));
        Ok(None)
    }
}

/// A store holds one project, since changes are known by their numbers.
fn claim(store: &Store, identity: &ProjectIdentity) -> Result<()> {
    match store.project()? {
        Some(known) if known == *identity => Ok(()),
        Some(known) if !known.is_same_project(identity) => {
            let folder = store.folder().display();
            let other = format!("{}/{}", known.site, known.name);
            Err(Error::store(
                format!("the store in {folder} belongs to another project, {other}"),
                "Name another folder with --store.",
            ))
        }
        _ => store.add_project(identity),
    }
}

/// A sync under way.
struct Copier<'a> {
    request: &'a SyncRequest<'a>,
    workspace: &'a Workspace,
    store: &'a Store,
    /// They are recorded only once all is done.
    passes: Vec<Pass>,
    synced: Synced,
}

impl Copier<'_> {
    fn copy_changes(&mut self, forge: &mut dyn Forge) -> Result<()> {
        let _stage = info_span!("change requests").entered();
        let mut stretch = Stretch::new(self.store, CHANGES, self.request.since)?;
        let stored = self.store.facts::<ChangeRequest>()?;
        let known: FxHashSet<_> = stored.iter().map(|change| &change.value.handle).collect();
        let mut listed = forge.list_changes(stretch.since)?;
        self.store.add_replies(&forge.take_replies())?;
        stretch.keep_news(&mut listed, &self.store.updates::<ChangeRequest>()?);
        listed.retain(|entry| !entry.is_abandoned || known.contains(&entry.handle));
        listed.extend(
            stored
                .iter()
                .filter_map(|change| listed_if_unfinished(&change.value)),
        );
        let mut seen = FxHashSet::default();
        listed.retain(|entry| seen.insert(entry.handle.clone()));

        self.request.progress.expect(listed.len());
        for batch in listed.chunks(forge.batch()) {
            let changes = forge.changes(batch)?;
            self.synced.new_changes += self.store.add_facts(&forge.take_replies(), changes)?;
            self.request.progress.advance(batch.len());
        }
        self.passes.push(stretch.into_pass());
        Ok(())
    }

    fn copy_issues(&mut self, tracker: &mut dyn Tracker, list: &str) -> Result<()> {
        let _stage = info_span!("issues").entered();
        let mut stretch = Stretch::new(self.store, list, self.request.since)?;
        let mut listed = tracker.list_issues(stretch.since)?;
        self.store.add_replies(&tracker.take_replies())?;
        stretch.keep_news(&mut listed, &self.store.updates::<Issue>()?);

        self.request.progress.expect(listed.len());
        for batch in listed.chunks(tracker.batch()) {
            let issues = tracker.issues(batch)?;
            self.synced.new_issues += self.store.add_facts(&tracker.take_replies(), issues)?;
            self.request.progress.advance(batch.len());
        }
        self.passes.push(stretch.into_pass());
        Ok(())
    }

    /// Open changes have their commits fetched too, before the forge prunes them.
    fn copy_commits(&mut self, remote: &GitRemote<'_>) -> Result<()> {
        let _stage = info_span!("commits").entered();
        let project = &self.workspace.project;
        let objects = Objects::of(self.store);
        objects.prepare(project.tip.id)?;
        objects.seed(&project.repo, project.tip.id);
        objects.fetch_mainline(remote)?;

        let mut settled = objects.kept()?;
        if self.request.since.is_none() {
            settled.extend(self.store.lost_commits()?);
        }
        let mut wanted = BTreeSet::new();
        for Stored { value: change, .. } in self.store.facts::<ChangeRequest>()? {
            if change.state != ChangeState::Abandoned {
                wanted.extend(change.commits().filter(|id| !settled.contains(id)));
            }
        }
        let wanted = Vec::from_iter(wanted);
        let lost = objects.keep(&wanted, remote, &project.repo, self.request.progress)?;
        self.store.add_lost_commits(&lost)?;
        if !lost.is_empty() {
            self.synced.findings.push(Finding::new(
                &self.synced.project.as_str().into(),
                FindingKind::LostCommits,
                format!("the forge no longer has {}", count(lost.len(), "commit")),
                "If a clone has them, sync from that clone with --since. Sync often to lose no \
                 more.",
            ));
        }
        Ok(())
    }

    /// Extracts all that is new, so that an audit finds it in the store.
    fn finish(self) -> Result<Synced> {
        let progress = self.request.progress;
        let config = &self.workspace.project.config;
        let extractions = StoredExtractions {
            store: self.store,
            config,
            progress,
            retries: true,
        };
        let changes = extractions.join(merged_requests(self.store, None)?)?;
        self.store.add_passes(&self.passes)?;
        let unmeasurable = changes
            .all
            .iter()
            .filter(|change| change.extraction.lines.is_none());
        Ok(Synced {
            merged_changes: changes.all.len(),
            unmeasurable_changes: unmeasurable.count(),
            ..self.synced
        })
    }
}

/// Not everything that happens to an open change moves its time, so each is read again.
fn listed_if_unfinished(change: &ChangeRequest) -> Option<Listed> {
    (change.state == ChangeState::Open || change.gap.is_some()).then(|| Listed {
        handle: change.handle.clone(),
        updated_at: change.updated_at,
        is_abandoned: false,
        entry: Value::Null,
    })
}
