//! Settles all that is known of each commit besides its lines, before any row is made.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracing::info_span;

use super::labels::Labels;
use super::transcribed::TranscribedLines;
use crate::engine::attribution::notes::{Listing, Notes};
use crate::engine::attribution::{Attribution, Marked};
use crate::engine::explain::causes::Explainer;
use crate::engine::fixes::Fixes;
use crate::engine::history::{History, NodeIndex};
use crate::engine::method::{Ground, Method, Standard};
use crate::engine::published::Published;
use crate::engine::replay::Replayed;
use crate::model::agents::distinct_agents;
use crate::model::{
    Credit, Finding, Name, ObjectId, Preset, Progress, Result, Revert, RevertReason, Role, models,
};
use crate::repo::project::Project;

/// Knows something of commits that their repository does not say, as the audit's store does.
pub trait Annotator: Sync {
    /// The flag that asks for it, as a report may quote it: with no name or path of the user's.
    fn flag(&self) -> &'static str;

    /// Adds to `annotations`. In `subject`, roles are still those of the markers alone.
    fn annotate(&self, subject: &Annotated<'_>, annotations: &mut Annotations) -> Result<()>;
}

/// What annotators say of one repository.
#[derive(Default)]
pub struct Annotations {
    pub commits: FxHashMap<NodeIndex, CommitAnnotation>,
    /// By a revert's position in [`Replayed::reverts`].
    pub reverts: FxHashMap<usize, RevertRuling>,
    /// Whether transcripts were matched, so that a commit without any has none.
    pub has_transcripts: bool,
    /// What limits the trust in them.
    pub findings: Vec<Finding>,
}

/// What annotators say of one commit.
#[derive(Default)]
pub struct CommitAnnotation {
    /// Agents that took part, whatever the commit's own markers say.
    pub agents: Vec<Name>,
    /// The models that those ran.
    pub models: Vec<Name>,
    pub transcribed: TranscribedLines,
    /// Whether an agent opened its pull request.
    pub pull_request_by_agent: Option<bool>,
    /// Why a person who read it says that it was redone.
    pub redone_because: Option<Name>,
    /// Whether it closed an issue that is a defect, which makes it a fix.
    pub closes_defect: bool,
}

/// What a person, or a label on its pull request, says of a revert that was found.
#[derive(Clone, Copy)]
pub enum RevertRuling {
    Reason(RevertReason),
    NoRevert,
}

/// Where annotations come from, for all repositories of a run.
#[derive(Default)]
pub struct Sources {
    pub annotators: Vec<Box<dyn Annotator>>,
    /// They overrule all else.
    pub labels: Option<Labels>,
}

/// A history whose commits have their roles.
pub struct Annotated<'a> {
    pub project: &'a Project,
    pub history: History,
    pub notes: Notes,
    /// By node: what its own markers say under the standard rules.
    pub attributions: Vec<Attribution>,
    /// By node: the role that counts.
    pub credits: Vec<Credit>,
    pub(super) annotations: Annotations,
    /// The flags of the sources that were asked.
    pub(super) flags: Vec<&'static str>,
    progress: &'a Progress,
    /// Made on demand, as a survey reads no trees.
    replayed: OnceLock<Replayed>,
    fixes: OnceLock<Fixes>,
}

impl<'a> Annotated<'a> {
    pub fn of(project: &'a Project, sources: &Sources, progress: &'a Progress) -> Result<Self> {
        let (history, listing) = history_and_notes(project);
        let marked = markers(project, &history, listing)?;
        Self::by_markers(project, history, marked, progress).by_sources(sources)
    }

    /// The same for a history that is sure to be replayed, which is quicker done at once. It does
    /// not save the cache.
    pub(super) fn with_replay(
        project: &'a Project,
        sources: &Sources,
        progress: &'a Progress,
    ) -> Result<Self> {
        let (history, listing) = history_and_notes(project);
        let mut marked = None;
        let replayed = Replayed::beside(project, &history, progress, || {
            marked = Some(markers(project, &history, listing));
        });
        let marked = marked.expect("the replay waits for the markers")?;
        let mut annotated = Self::by_markers(project, history, marked, progress);
        annotated.replayed = replayed.into();
        annotated.by_sources(sources)
    }

    fn by_sources(mut self, sources: &Sources) -> Result<Self> {
        let _stage = info_span!("annotate").entered();
        let mut annotations = Annotations::default();
        for annotator in &sources.annotators {
            annotator.annotate(&self, &mut annotations)?;
            self.flags.push(annotator.flag());
        }
        self.annotations = annotations;
        self.settle_credits();
        if let Some(labels) = &sources.labels {
            self.apply_labels(labels);
        }
        Ok(self)
    }

    fn by_markers(
        project: &'a Project,
        history: History,
        marked: Marked,
        progress: &'a Progress,
    ) -> Self {
        let Marked {
            notes,
            attributions,
        } = marked;
        Self {
            credits: attributions.iter().map(credit_of_markers).collect(),
            project,
            history,
            notes,
            attributions,
            annotations: Annotations::default(),
            flags: Vec::from_iter(project.reads_pulls.then_some("--pulls")),
            progress,
            replayed: OnceLock::new(),
            fixes: OnceLock::new(),
        }
    }

    /// Takes in the annotators' agents, and then lets the preset have its say.
    fn settle_credits(&mut self) {
        for (&node, annotation) in &self.annotations.commits {
            annotation.add_to(&mut self.credits[node]);
        }
        let method = self.method();
        self.credits = std::mem::take(&mut self.credits)
            .into_par_iter()
            .zip(&self.history.nodes)
            .map(|(standard, node)| method.credit(&node.commit, standard))
            .collect();
    }

    fn apply_labels(&mut self, labels: &Labels) {
        let ids: Vec<ObjectId> = self
            .history
            .nodes
            .iter()
            .map(|node| node.commit.id)
            .collect();
        for labelled in labels.among(&ids) {
            let credit = &mut self.credits[labelled.position];
            *credit = Credit::labelled(labelled.role, &credit.agents, &credit.models);
        }
        self.flags.insert(0, "--labels FILE");
    }

    /// What annotators found to limit the trust in what they say.
    pub fn findings(&self) -> &[Finding] {
        &self.annotations.findings
    }

    /// The definitions in force.
    pub fn method(&self) -> &'static dyn Method {
        match self.project.preset {
            Preset::Standard => &Standard,
            Preset::Published => &Published,
        }
    }

    /// Replays the history on all cores, once. The first call must not be inside a parallel loop.
    pub fn replayed(&self) -> &Replayed {
        self.replayed
            .get_or_init(|| Replayed::of(self.project, &self.history, self.progress))
    }

    pub fn ground(&self) -> Ground<'_> {
        Ground {
            project: self.project,
            history: &self.history,
            replayed: self.replayed(),
            progress: self.progress,
        }
    }

    /// The fixes and their origins, found once. They rest on annotations, so no annotator may ask.
    pub fn fixes(&self) -> &Fixes {
        let Replayed {
            changes, ledger, ..
        } = self.replayed();
        self.fixes.get_or_init(|| {
            let _stage = info_span!("fixes").entered();
            let annotations = &self.annotations.commits;
            Fixes::of(self.project, &self.history, changes, ledger, |node| {
                annotations
                    .get(&node)
                    .is_some_and(|known| known.closes_defect)
            })
        })
    }

    /// What gives lost lines their causes.
    pub fn explainer(&self) -> Explainer<'_> {
        Explainer::new(
            self.ground(),
            self.method(),
            &self.reverts(),
            &self.fixes().links,
        )
    }

    /// The reverts that stand after the annotators' rulings, newest first.
    pub fn reverts(&self) -> Vec<Revert> {
        let mut reverts = Vec::new();
        for (position, found) in self.replayed().reverts.iter().enumerate() {
            match self.annotations.reverts.get(&position) {
                Some(RevertRuling::NoRevert) => {}
                Some(&RevertRuling::Reason(reason)) => reverts.push(Revert {
                    reason,
                    ..found.clone()
                }),
                None => reverts.push(found.clone()),
            }
        }
        reverts
    }
}

impl CommitAnnotation {
    /// A bot's commit stays a bot's.
    fn add_to(&self, credit: &mut Credit) {
        if self.agents.is_empty() || credit.role == Role::Bot {
            return;
        }
        if credit.role == Role::Human {
            credit.role = Role::AgentAssisted;
        }
        credit.agents = distinct_agents([&credit.agents[..], &self.agents].concat());
        credit.models = models::distinct([&credit.models[..], &self.models].concat());
    }
}

impl Drop for Annotated<'_> {
    fn drop(&mut self) {
        // Freeing its many small lists need not hold up what follows.
        if let Some(replayed) = self.replayed.take() {
            rayon::spawn(|| drop(replayed));
        }
    }
}

/// Most of a history is read on one core, so the notes are listed on another.
fn history_and_notes(project: &Project) -> (History, Listing) {
    rayon::join(|| History::of(project), || Listing::of(&project.repo))
}

fn markers(project: &Project, history: &History, listing: Listing) -> Result<Marked> {
    info_span!("markers").in_scope(|| Marked::of(project, history, listing))
}

fn credit_of_markers(attribution: &Attribution) -> Credit {
    Credit {
        role: attribution.role,
        agents: attribution.agents.clone(),
        models: attribution.models.clone(),
        automated: attribution.role == Role::Bot,
    }
}
