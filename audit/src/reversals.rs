//! Reverts, as the engine finds them on the mainline and as change requests announce them.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::extract::{Extraction, mainline_tip, settings_digest};
use super::facts::ChangeRequest;
use super::judgments::{self, NOT_A_REVERT, Verdicts};
use super::store::objects::{MAINLINE, Objects};
use super::store::{Store, Stored, digest};
use super::workspace::merged_at;
use git_rework_core::engine::reverts::explicit::{Claim, claims};
use git_rework_core::model::time::DAY;
use git_rework_core::model::{
    Evidence, ObjectId, Options, Progress, Result, Revert, RevertReason, Time, limits,
};
use git_rework_core::pipeline::Annotated;
use git_rework_core::pipeline::Sources;
use git_rework_core::repo::config::audit::{AuditRules, REVERT_REASONS};
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::project::Project;

/// A revert, or a fix that may be one. Re-lands are left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reversal {
    pub commit: ObjectId,
    pub reverts: ObjectId,
    pub subject: String,
    pub reverted_subject: String,
    pub landed_at: Time,
    /// A nearby fix, which counts only once it has a reason.
    pub is_candidate: bool,
    pub reason: RevertReason,
    /// The original, and the commits that it brought in if it is a merge.
    pub(super) undone: Vec<ObjectId>,
}

impl Reversal {
    pub fn counts(&self) -> bool {
        !self.is_candidate || self.reason != RevertReason::Unclassified
    }

    pub(super) fn item(&self) -> String {
        judgments::revert_item(self.commit, self.reverts)
    }
}

pub(super) fn of(reverts: Vec<Revert>) -> Vec<Reversal> {
    let reverts = reverts
        .into_iter()
        .filter(|revert| !revert.reland && !revert.before_landing);
    let reversal = |revert: Revert| Reversal {
        commit: revert.commit,
        reverts: revert.reverts,
        subject: revert.subject,
        reverted_subject: revert.reverted_subject,
        landed_at: revert.landed_at,
        is_candidate: revert.evidence == Evidence::Candidate,
        reason: revert.reason,
        undone: revert.undone,
    };
    reverts.map(reversal).collect()
}

/// Those since the first of `merged`: on the forge's main branch as of the last sync, or else at the user's `--rev`.
pub(super) fn on_mainline(
    store: &Store,
    own: &Project,
    options: &Options,
    merged: &[Stored<ChangeRequest>],
    progress: &Progress,
) -> Result<Vec<Reversal>> {
    let Some(start) = merged.first().map(|change| merged_at(&change.value)) else {
        return Ok(Vec::new());
    };
    let (repo, tip) = match options.rev {
        Some(_) => (Repository::open(own.repo.common_dir())?, own.tip.clone()),
        None => Objects::of(store)
            .open()
            .and_then(|repo| mainline_tip(&repo).map(|tip| (repo, tip)))?,
    };
    // Each release finds them anew, which is quick, so that `audit` and `reverts` agree.
    let (release, settings) = (
        env!("CARGO_PKG_VERSION"),
        settings_digest(&own.config, &repo, &tip),
    );
    let inputs = [digest(&[
        release,
        &settings,
        &tip.id.to_string(),
        &start.to_string(),
    ])];
    if let Some(known) = store.extractions(&inputs)?.pop().flatten() {
        return Ok(known.value);
    }
    let lookback =
        (tip.date.max(Time::now()).since(start) / DAY + 2).clamp(1, limits::DAYS.into()) as u32;
    let settings = Options {
        rev: Some(tip.id.to_string()),
        window: Some(1),
        lookback: Some(lookback),
        as_of: None,
        ..options.clone()
    };
    let project = Project {
        config: own.config.clone(),
        ..Project::open(repo, &settings)?
    };
    let reversals = of(Annotated::of(&project, &Sources::default(), progress)?.reverts());
    // The user's clone may be shallow today and whole tomorrow.
    if options.rev.is_none() {
        store.add_extractions(&[(MAINLINE, &inputs[0], &reversals)])?;
    }
    Ok(reversals)
}

/// The merged changes of a store, oldest first, each with its extraction.
pub(super) struct Landings<'a> {
    pub changes: Vec<(&'a ChangeRequest, &'a Extraction)>,
    by_commit: FxHashMap<ObjectId, usize>,
}

impl<'a> Landings<'a> {
    pub fn new(changes: Vec<(&'a ChangeRequest, &'a Extraction)>) -> Self {
        // A commit that two changes brought in belongs to the first.
        let landed = changes.iter().enumerate().rev();
        let by_commit = landed
            .flat_map(|(index, (_, found))| found.landed.iter().map(move |&id| (id, index)))
            .collect();
        Self { changes, by_commit }
    }

    /// The change that brought a commit in.
    pub fn of(&self, commit: ObjectId) -> Option<usize> {
        self.by_commit.get(&commit).copied()
    }

    /// The changes that a revert undoes, other than its own.
    pub fn undone_by(&self, reversal: &Reversal) -> Vec<usize> {
        let undone = reversal.undone.iter().filter_map(|&commit| self.of(commit));
        let mut undone: Vec<_> = undone
            .filter(|&change| Some(change) != self.of(reversal.commit))
            .collect();
        undone.sort_unstable();
        undone.dedup();
        undone
    }

    /// Adds the reverts that only a change request's title or description announces.
    pub fn add_announced(&self, reversals: &mut Vec<Reversal>) {
        let (mut by_title, mut by_id) = (FxHashMap::default(), FxHashMap::default());
        let mut is_revert = vec![false; self.changes.len()];
        for (index, &(change, _)) in self.changes.iter().enumerate() {
            let message = format!("{}\n\n{}", change.title, change.body);
            let resolve = |claim: &Claim<'_>| match *claim {
                Claim::Subject(title) => by_title.get(title).copied(),
                Claim::PullRequest(number) => by_id.get(&*number.to_string()).copied(),
                Claim::Id(digits) => self
                    .of(digits.parse().ok()?)
                    .filter(|&original| original < index),
            };
            let mut groups = claims(&message)
                .into_iter()
                .map(|group| group.iter().filter_map(resolve).collect());
            let originals: Vec<usize> = groups
                .find(|found: &Vec<_>| !found.is_empty())
                .unwrap_or_default();
            // Undoing a revert is a re-land.
            for original in originals
                .into_iter()
                .filter(|&original| !is_revert[original])
                .collect::<Vec<_>>()
            {
                is_revert[index] = true;
                let is_this = |known: &Reversal| {
                    self.of(known.commit) == Some(index)
                        && self.undone_by(known).contains(&original)
                };
                reversals.retain(|known| !(known.is_candidate && is_this(known)));
                let (undone, found) = self.changes[original];
                if let Some((commit, reverts)) = change
                    .merge
                    .zip(undone.merge)
                    .filter(|_| !reversals.iter().any(is_this))
                {
                    reversals.push(Reversal {
                        commit,
                        reverts,
                        subject: change.title.clone(),
                        reverted_subject: undone.title.clone(),
                        landed_at: merged_at(change),
                        is_candidate: false,
                        reason: RevertReason::Unclassified,
                        undone: found.landed.clone(),
                    });
                }
            }
            by_title.insert(&*change.title, index);
            by_id.insert(&*change.id, index);
        }
    }

    /// A person's reason, or else the one that a label of the reverting change gives. `None` if it is no revert.
    pub fn reason(
        &self,
        commit: ObjectId,
        reverts: ObjectId,
        verdicts: &Verdicts,
        rules: &AuditRules,
    ) -> Option<RevertReason> {
        let judged = verdicts
            .get(&judgments::revert_item(commit, reverts))
            .map(|judgment| &*judgment.answer);
        let labelled = || rules.cause_in(&self.changes[self.of(commit)?].0.labels, &REVERT_REASONS);
        match judged.or_else(labelled) {
            Some(NOT_A_REVERT) => None,
            answer => Some(
                answer
                    .and_then(|answer| answer.parse().ok())
                    .unwrap_or_default(),
            ),
        }
    }
}
