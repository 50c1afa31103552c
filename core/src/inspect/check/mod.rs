//! What a merge would undo, told before it is made.
//!
//! The merge is tried in memory (`trial`), and its net change is put on top of the target as one
//! commit (`proposal`). The history is then replayed as for any report, so that the ledger and the
//! revert finder judge the proposal by the rules by which they would judge it after landing.

mod authorship;
mod branch;
mod doubts;
mod leads;
mod neighbours;
mod proposal;
mod quote;
mod returns;
mod said;
mod target;
mod three_way;
mod trial;
mod undoes;
mod weight;

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;
use tracing::info_span;

use self::branch::Branch;
pub use self::branch::Wanted;
pub use self::neighbours::{CorrectedFile, Replaced};
use self::proposal::Proposal;
pub use self::quote::UndoneFile;
pub use self::returns::Return;
use self::undoes::UndoSearch;
pub use self::undoes::{Undo, UndoExtent, Undoer};
use crate::engine::history::landed_request;
use crate::engine::replay::Replayed;
use crate::engine::reverts::suspects;
use crate::inspect::story::FileIndex;
use crate::model::time::DAY;
use crate::model::{Finding, Name, ObjectId, Options, Preset, Progress, Result, SCHEMA, limits};
use crate::pipeline::{Annotated, Sources};
use crate::repo::git::Repository;
use crate::repo::project::Project;

/// What merging a branch would do to the work that has landed.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    pub schema: u32,
    pub repository: Name,
    /// Its page on its forge.
    pub url: Option<Name>,
    /// What was checked, in words.
    pub branch: String,
    /// `None` for work that is not committed.
    pub head: Option<ObjectId>,
    /// What it would merge into.
    pub target: String,
    pub target_commit: ObjectId,
    pub base: ObjectId,
    pub window: u32,
    pub lookback: u32,
    /// The target's commit that landed it, if one has. Then nothing is judged.
    pub landed_as: Option<ObjectId>,
    /// How many files the merge would change.
    pub changed_files: usize,
    /// Files in which some changes could not be judged.
    pub conflicts: Vec<String>,
    /// What no message owns up to comes first, and of that the fixes.
    pub undoes: Vec<Undo>,
    /// One for each of `undoes` that is a revert.
    pub brings_back: Vec<Return>,
    /// Commits of `undoes` are left out.
    pub replaces: Vec<Replaced>,
    pub corrected_files: Vec<CorrectedFile>,
    pub findings: Vec<Finding>,
}

impl Checked {
    /// [`Options::rev`] names the target, which is otherwise the default branch.
    /// `None` for a work tree before its first commit, which a hook must let through.
    pub fn of(
        path: &Path,
        wanted: &Wanted,
        options: &Options,
        sources: &Sources,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let repo = Repository::discover(path)?;
        if !matches!(wanted, Wanted::Named(_)) && repo.is_unborn() {
            return Ok(None);
        }
        let branch = info_span!("branch").in_scope(|| Branch::of(&repo, wanted))?;
        let target = match options.rev.clone() {
            Some(given) => given,
            None => target::usual(&repo, wanted, &branch)?,
        };
        let options = Options {
            rev: Some(target.clone()),
            preset: Preset::Standard,
            ..options.clone()
        };
        let mut project = Project::open(repo, &options)?;
        let proposal = info_span!("merge").in_scope(|| Proposal::of(&project, branch))?;
        let mut checked = Self::blank(&project, &proposal, &target);
        let may_be_squashed = proposal.branch.pull_request.is_some() && checked.landed_as.is_none();
        if may_be_squashed || proposal.squash.tree != proposal.target.tree {
            append(&mut project, &proposal);
            checked.judge(&Annotated::of(&project, sources, progress)?, &proposal)?;
        }
        Ok(Some(checked))
    }

    /// How many commits are undone with no message that says so.
    pub fn unsaid(&self) -> usize {
        self.undoes.iter().filter(|undo| !undo.said).count()
    }

    fn blank(project: &Project, proposal: &Proposal, target: &str) -> Self {
        let branch = &proposal.branch;
        let head = branch.is_committed.then_some(branch.head.id);
        let untracked = branch
            .unread_untracked
            .map(|files| doubts::untracked_unread(&project.name, files));
        Self {
            schema: SCHEMA,
            repository: project.name.clone(),
            url: project.url.clone(),
            branch: branch.name.clone(),
            head,
            target: branch::shortened(target),
            target_commit: proposal.target.id,
            base: proposal.base,
            window: project.window,
            lookback: project.lookback,
            landed_as: head.filter(|&head| head == proposal.base),
            changed_files: 0,
            conflicts: proposal.conflicts.iter().map(ToString::to_string).collect(),
            undoes: Vec::new(),
            brings_back: Vec::new(),
            replaces: Vec::new(),
            corrected_files: Vec::new(),
            findings: Vec::from_iter(untracked),
        }
    }

    fn judge(&mut self, annotated: &Annotated<'_>, proposal: &Proposal) -> Result<()> {
        self.landed_as = squashed_as(annotated, proposal);
        if self.landed_as.is_some() {
            self.conflicts.clear();
            return Ok(());
        }
        let node = annotated.history.nodes.len() - 1;
        let change = &annotated.replayed().changes[node].net;
        if let Some(refusal) = doubts::refusal(&self.branch, change) {
            return Err(refusal);
        }
        annotated.fixes();
        let _stage = info_span!("check").entered();
        self.changed_files = change.files.len();
        let Replayed {
            changes, ledger, ..
        } = annotated.replayed();
        let files = FileIndex::of(&annotated.history, &changes[..node]);
        let mut suspects = suspects::all(&annotated.history, changes, ledger, Vec::new());
        suspects.retain(|suspect| suspect.later == node);
        self.undoes = UndoSearch::new(annotated, proposal, node).run(&suspects, &files);
        self.brings_back = returns::among(annotated, &self.undoes);
        let undone: FxHashSet<_> = self.undoes.iter().map(|it| it.original.commit).collect();
        self.replaces = neighbours::replaced(annotated, node);
        self.replaces
            .retain(|replaced| !undone.contains(&replaced.writer.commit));
        self.corrected_files = neighbours::corrected(annotated, node, &files);
        self.findings.extend(doubts::of_history(annotated, node));
        Ok(())
    }
}

/// Makes the proposal the project's tip. The lookback still counts from the target's last commit,
/// or a quiet repository would have no history to check against.
fn append(project: &mut Project, proposal: &Proposal) {
    let pause = proposal.squash.date.since(proposal.target.date) / DAY;
    project.lookback = limits::DAYS.min(project.lookback + pause as u32);
    project.tip = proposal.squash.clone();
    project.as_of = None;
}

/// The commit that landed a pull request by a squash or a rebase, which its head does not show.
fn squashed_as(annotated: &Annotated<'_>, proposal: &Proposal) -> Option<ObjectId> {
    let number = proposal.branch.pull_request?;
    let history = &annotated.history;
    let recent = history.nodes.iter().rev().skip(1).map(|node| &node.commit);
    let mut landed = recent.chain(&history.older);
    let squash = landed.find(|commit| landed_request(commit) == Some(number))?;
    // An earlier commit can only have meant an issue of that number.
    (squash.date >= proposal.branch.head.date).then_some(squash.id)
}
