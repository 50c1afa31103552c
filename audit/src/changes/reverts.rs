//! Reverts, as the engine finds them on the mainline and as change requests announce them.

use git_rework_core::engine::reverts::explicit::{Claim, claims};
use git_rework_core::model::time::DAY;
use git_rework_core::model::{
    Evidence, Name, Options, Progress, Result, Revert, RevertReason, Time, limits,
};
use git_rework_core::pipeline::{Annotated, RevertRuling, Sources};
use git_rework_core::repo::config::audit::{AuditRules, REVERT_REASONS};
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::project::Project;
use rustc_hash::{FxHashMap, FxHashSet};

use super::merged::{MergedChange, MergedChanges};
use crate::facts::judgment::{NOT_A_REVERT, Rulings, revert_item};
use crate::store::Store;
use crate::store::objects::{Objects, mainline_tip};
use crate::workspace::Workspace;

/// The reverts and candidates that take landed work back.
pub(crate) fn without_relands(mut reverts: Vec<Revert>) -> Vec<Revert> {
    reverts.retain(|revert| !revert.reland && !revert.before_landing);
    reverts
}

/// Those since the first merged change: on the forge's main branch at the last sync, or else at the
/// user's `--rev`.
pub(crate) fn on_mainline(
    store: &Store,
    workspace: &Workspace,
    changes: &MergedChanges,
    progress: &Progress,
) -> Result<Vec<Revert>> {
    let Some(first) = changes.all.first() else {
        return Ok(Vec::new());
    };
    let start = first.request.merge_time();
    let Workspace {
        project: own,
        options,
        ..
    } = workspace;
    let repo = match options.rev {
        Some(_) => Repository::open(own.repo.common_dir())?,
        None => Objects::of(store).open()?,
    };
    let tip = if options.rev.is_some() {
        own.tip.clone()
    } else {
        mainline_tip(&repo)?
    };
    let days = tip.date.max(Time::now()).since(start) / DAY + 2;
    let settings = Options {
        rev: Some(tip.id.to_string()),
        lookback: Some(days.clamp(1, limits::DAYS.into()) as u32),
        as_of: None,
        ..options.clone()
    };
    let project = Project {
        config: own.config.clone(),
        ..Project::open(repo, &settings)?
    };
    let annotated = Annotated::of(&project, &Sources::default(), progress)?;
    Ok(without_relands(annotated.reverts()))
}

/// A person's word on a revert, or else that of a label on the reverting change.
pub(crate) fn ruling_on(
    revert: &Revert,
    changes: &MergedChanges,
    rulings: &Rulings,
    rules: &AuditRules,
) -> RevertRuling {
    let judged = rulings.get(&revert_item(revert.commit, revert.reverts));
    let answer = judged.map(|judgment| &*judgment.answer).or_else(|| {
        rules.cause_in(
            &changes.that_landed(revert.commit)?.request.labels,
            &REVERT_REASONS,
        )
    });
    match answer {
        Some(NOT_A_REVERT) => RevertRuling::NoRevert,
        _ => RevertRuling::Reason(
            answer
                .and_then(|word| word.parse().ok())
                .unwrap_or_default(),
        ),
    }
}

/// Adds the reverts that only a change request's title or description announces. The engine found
/// no patch to bear them out, so they are candidates.
pub(crate) fn add_announced(changes: &MergedChanges, reverts: &mut Vec<Revert>) {
    let mut earlier = EarlierChanges {
        changes,
        by_title: FxHashMap::default(),
        by_id: FxHashMap::default(),
    };
    let mut reverting = FxHashSet::default();
    for (position, change) in changes.all.iter().enumerate() {
        for original in earlier.claimed_by(position) {
            // Undoing a revert is a re-land.
            if !reverting.contains(&original) {
                reverting.insert(position);
                add_unless_found(changes, position, original, reverts);
            }
        }
        earlier.by_title.insert(&change.request.title, position);
        earlier.by_id.insert(&change.request.id, position);
    }
}

/// The changes that one may say it reverts.
struct EarlierChanges<'a> {
    changes: &'a MergedChanges,
    by_title: FxHashMap<&'a str, usize>,
    by_id: FxHashMap<&'a str, usize>,
}

impl EarlierChanges<'_> {
    fn claimed_by(&self, position: usize) -> Vec<usize> {
        let request = &self.changes.all[position].request;
        for group in claims(&format!("{}\n\n{}", request.title, request.body)) {
            let named = group.iter().filter_map(|claim| self.named_by(claim));
            let originals: Vec<_> = named.filter(|&original| original < position).collect();
            if !originals.is_empty() {
                return originals;
            }
        }
        Vec::new()
    }

    fn named_by(&self, claim: &Claim<'_>) -> Option<usize> {
        match *claim {
            Claim::Subject(title) => self.by_title.get(title).copied(),
            Claim::PullRequest(number) => self.by_id.get(&*number.to_string()).copied(),
            Claim::Id(digits) => self.changes.position_of(digits.parse().ok()?),
        }
    }
}

fn add_unless_found(
    changes: &MergedChanges,
    reverting: usize,
    original: usize,
    reverts: &mut Vec<Revert>,
) {
    let is_found = reverts.iter().any(|known| {
        changes.position_of(known.commit) == Some(reverting)
            && changes.undone_by(known).contains(&original)
    });
    if !is_found {
        reverts.extend(announced(&changes.all[reverting], &changes.all[original]));
    }
}

/// It has no repository's name until the audit gives it one.
fn announced(reverting: &MergedChange, original: &MergedChange) -> Option<Revert> {
    let landed_at = reverting.request.merge_time();
    Some(Revert {
        repository: Name::from(""),
        commit: reverting.extraction.merge?,
        reverts: original.extraction.merge?,
        evidence: Evidence::Candidate,
        partial: None,
        reason: RevertReason::Unclassified,
        reland: false,
        before_landing: false,
        landed_at,
        days_to_revert: landed_at.since(original.request.merge_time()) as f64 / DAY as f64,
        subject: reverting.request.title.clone(),
        reverted_subject: original.request.title.clone(),
        reverted_role: None,
        said: true,
        undone: original.extraction.landed.clone(),
    })
}
