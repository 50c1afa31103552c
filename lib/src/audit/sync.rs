//! Copies a project's change requests, issues and commits into its store.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::extract::Extractor;
use super::facts::{ChangeRequest, Issue, State};
use super::forge::{self, Environment, Forge, GitRemote, Identity, Jira, Listed, Named, Notify, Source, Tracker};
use super::store::objects::Objects;
use super::store::{Pass, Store};
use super::workspace::{Workspace, merged_changes};
use super::reversals;
use crate::findings::Finding;
use crate::words::count;
use crate::{Error, Progress, Result, Time};

/// The name under which passes over the forge are recorded.
pub(super) const FORGE: &str = "forge";
/// A service may show an update a while after the time that it gives it.
const OVERLAP_SECONDS: i64 = 600;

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

/// The part of a service's history that one pass reads.
struct Stretch {
    began_at: Time,
    since: Option<Time>,
    watermark: Option<Time>,
    newest: Option<Time>,
}

impl Stretch {
    fn new(store: &Store, service: &str, asked: Option<Time>) -> Result<Self> {
        let watermark = store.last_pass(service)?.and_then(|pass| pass.watermark);
        let resumed = watermark.map(|mark| Time::from_seconds(mark.seconds() - OVERLAP_SECONDS));
        Ok(Self { began_at: Time::now(), since: asked.into_iter().chain(resumed).min(), watermark, newest: watermark })
    }

    /// Drops what a killed run has stored already. Times have whole seconds, so what is up to the watermark stays.
    fn keep_news(&mut self, listed: &mut Vec<Listed>, stored: impl Fn(&str) -> Option<Time>) {
        self.newest = listed.iter().map(|entry| entry.updated_at).chain(self.newest).max();
        listed.retain(|entry| {
            Some(entry.updated_at) <= self.watermark || stored(&entry.handle) != Some(entry.updated_at)
        });
    }

    fn pass(&self) -> Pass {
        // What was updated while this pass ran may lie on a page that had been read.
        let watermark = self.newest.map(|newest| newest.min(self.began_at));
        Pass { stands_at: self.newest.map_or(self.began_at, |newest| newest.max(self.began_at)), watermark }
    }
}

impl SyncRequest<'_> {
    pub fn run(&self, workspace: &Workspace) -> Result<Synced> {
        let Workspace { project, options, folder } = workspace;
        // A store that cannot be used is refused before anything is asked or written.
        let known = Store::find(folder)?.map(|store| store.project()).transpose()?.flatten();
        let source = Source::resolve(&self.named, project.repo.origin(), self.environment)?;
        let mut forge = forge::connect(&source, &project.config.audit, self.notify)?;
        let (id, name) = forge.identify()?;
        let remote = source.git_remote(&name)?;
        let mut jira = self.jira(&project.config.audit.jira_projects)?;

        let store = Store::open_or_create(folder)?;
        let _lock = store.lock()?;
        let identity = Identity { forge: source.forge, site: source.site.clone(), name, id };
        claim(&store, known.or(store.project()?), &identity)?;
        let mut synced = Synced { project: identity.name, ..Synced::default() };

        let mut stretch = Stretch::new(&store, FORGE, self.since)?;
        synced.new_changes = self.copy_changes(&store, &mut *forge, &mut stretch)?;
        let objects = Objects::of(&store);
        objects.prepare(project.tip.id)?;
        objects.seed(&project.repo, project.tip.id);
        objects.fetch_mainline(&remote, "HEAD")?;
        let lost = self.copy_commits(&store, workspace, &remote)?;
        if lost > 0 {
            let message = format!("the forge no longer has {}", count(lost, "commit"));
            let remedy = "If a clone has them, sync from that clone with --since. Sync often to lose no more.";
            synced.findings.push(Finding::doubt(&synced.project.as_str().into(), "lost-commits", message, remedy));
        }
        synced.new_issues = self.copy_issues(&store, &mut *forge, &mut stretch)?;
        let mut passes = vec![(FORGE.to_owned(), stretch.pass())];
        if let Some(jira) = &mut jira {
            let mut stretch = Stretch::new(&store, &jira.service(), self.since)?;
            synced.new_issues += self.copy_issues(&store, jira, &mut stretch)?;
            passes.push((jira.service(), stretch.pass()));
        }

        let merged = merged_changes(&store)?;
        let extractor = Extractor { store: &store, config: &project.config, progress: self.progress, retries: true };
        let extractions = extractor.all(&merged)?;
        reversals::on_mainline(&store, project, options, &merged, self.progress)?;
        store.add_passes(&passes)?;
        synced.merged_changes = merged.len();
        synced.unmeasurable_changes = extractions.iter().filter(|found| found.value.lines.is_none()).count();
        Ok(synced)
    }

    fn jira<'a>(&'a self, projects: &'a [String]) -> Result<Option<Jira<'a>>> {
        match (&self.jira_url, projects) {
            (Some(_), []) => {
                (self.notify)("Jira is not read, as .git-rework.toml has no `jira_projects` under [audit]");
                Ok(None)
            }
            (Some(url), _) => Jira::connect(url, projects, self.environment, self.notify).map(Some),
            (None, []) => Ok(None),
            (None, _) => {
                (self.notify)("Jira is not read, as neither --jira-url nor JIRA_URL says where it is");
                Ok(None)
            }
        }
    }

    fn copy_changes(&self, store: &Store, forge: &mut dyn Forge, stretch: &mut Stretch) -> Result<usize> {
        let stored = store.facts::<ChangeRequest>()?;
        let stored: FxHashMap<_, _> = stored.iter().map(|change| (&*change.value.handle, &change.value)).collect();
        let mut listed = forge.list_changes(stretch.since)?;
        store.add_facts::<ChangeRequest>(&forge.take_replies(), Vec::new())?;
        stretch.keep_news(&mut listed, |handle| stored.get(handle).map(|change| change.updated_at));
        listed.retain(|entry| !entry.is_abandoned || stored.contains_key(&*entry.handle));
        // Not everything that happens to an open change moves its time.
        let unfinished = stored.values().filter(|change| change.state == State::Open || change.gap.is_some());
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

    fn copy_issues(&self, store: &Store, tracker: &mut dyn Tracker, stretch: &mut Stretch) -> Result<usize> {
        let stored = store.facts::<Issue>()?.into_iter();
        let stored: FxHashMap<_, _> = stored.map(|issue| (issue.value.handle, issue.value.updated_at)).collect();
        let mut listed = tracker.list_issues(stretch.since)?;
        store.add_facts::<Issue>(&tracker.take_replies(), Vec::new())?;
        stretch.keep_news(&mut listed, |handle| stored.get(handle).copied());
        self.in_batches(&listed, tracker.batch(), |batch| {
            let issues = tracker.issues(batch)?;
            store.add_facts(&tracker.take_replies(), issues)
        })
    }

    fn in_batches(&self, listed: &[Listed], size: usize, mut copy: impl FnMut(&[Listed]) -> Result<usize>) -> Result<usize> {
        self.progress.expect(listed.len());
        listed.chunks(size).map(|batch| copy(batch).inspect(|_| self.progress.advance(batch.len()))).sum()
    }

    /// Open changes have their commits fetched too, before the forge prunes them. Returns how many were gone.
    fn copy_commits(&self, store: &Store, workspace: &Workspace, remote: &GitRemote) -> Result<usize> {
        let objects = Objects::of(store);
        let mut settled = objects.kept()?;
        if self.since.is_none() {
            settled.extend(store.lost_commits()?);
        }
        let changes = store.facts::<ChangeRequest>()?;
        let alive = changes.iter().map(|change| &change.value).filter(|change| change.state != State::Abandoned);
        let wanted: BTreeSet<_> = alive.flat_map(ChangeRequest::commits).filter(|id| !settled.contains(id)).collect();
        let lost = objects.keep(&Vec::from_iter(wanted), remote, &workspace.project.repo, self.progress)?;
        store.add_lost_commits(&lost)?;
        Ok(lost.len())
    }
}

/// A store holds one project, since changes are known by their numbers.
fn claim(store: &Store, known: Option<Identity>, identity: &Identity) -> Result<()> {
    match known {
        Some(known) if known == *identity => Ok(()),
        Some(known) if !known.is_same_project(identity) => Err(Error::new(
            format!("the store in {} belongs to {}/{}", store.folder().display(), known.site, known.name),
            "Name another folder with --store.",
        )),
        _ => store.add_project(identity),
    }
}
