//! Tells each row what kind of commit it is, and which commits correct it.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::annotate::Annotated;
use crate::engine::changes::Change;
use crate::engine::fixes::Fixes;
use crate::engine::history::NodeIndex;
use crate::engine::reverts::explicit::{is_titled_reland, is_titled_revert};
use crate::model::{
    CommitKind, Correction, CorrectionEvidence, CorrectionKind, Evidence, FixLink, ObjectId,
    Revert, Row, Time,
};

/// A commit that adds this many files, and does little else, imports a tree.
const IMPORTED_FILES: usize = 200;
/// A commit without parents does so with this many.
const IMPORTED_FILES_AT_ROOT: usize = 20;

/// A revert or a fix, seen from its origin.
enum Corrector<'a> {
    Revert(&'a Revert),
    Fix(&'a FixLink),
}

/// Gives each row its kind.
pub(super) fn classify(rows: &mut [Row], annotated: &Annotated<'_>, reverts: &[Revert]) {
    let mut undoers = FxHashMap::default();
    for revert in reverts.iter().filter(|revert| revert.is_whole_purpose()) {
        let kind = if revert.reland {
            CommitKind::Reland
        } else {
            CommitKind::Revert
        };
        undoers.insert(revert.commit, kind);
    }
    let Fixes { is_fix, .. } = annotated.fixes();
    rows.par_iter_mut().for_each(|row| {
        let own_kind = annotated
            .history
            .find(row.commit)
            .map(|node| kind_of(annotated, node, is_fix[node]));
        row.kind = undoers.get(&row.commit).copied().or(own_kind);
    });
}

/// The kind of a commit that is not known to undo another.
fn kind_of(annotated: &Annotated<'_>, node: NodeIndex, is_fix: bool) -> CommitKind {
    let commit = &annotated.history.nodes[node].commit;
    if is_titled_reland(&commit.message) {
        CommitKind::Reland
    } else if is_titled_revert(&commit.message) {
        CommitKind::Revert
    } else if is_import(
        &annotated.replayed().changes[node].net,
        commit.parents.is_empty(),
    ) {
        CommitKind::Import
    } else if is_fix {
        CommitKind::Fix
    } else {
        CommitKind::Change
    }
}

fn is_import(change: &Change, is_root: bool) -> bool {
    let added = change
        .files
        .iter()
        .filter(|file| file.old.is_none())
        .count();
    let least = if is_root {
        IMPORTED_FILES_AT_ROOT
    } else {
        IMPORTED_FILES
    };
    added >= least && 10 * added >= 9 * change.files.len()
}

/// Gives each row its corrections, oldest first. `reverts` and `fixes` are newest first.
pub(super) fn attach(rows: &mut [Row], reverts: &[Revert], fixes: &[FixLink]) {
    let mut by_origin: FxHashMap<ObjectId, Vec<Corrector<'_>>> = FxHashMap::default();
    for revert in reverts.iter().rev().filter(|revert| revert.counts()) {
        for &origin in &revert.undone {
            by_origin
                .entry(origin)
                .or_default()
                .push(Corrector::Revert(revert));
        }
    }
    for fix in fixes.iter().rev().filter(|fix| !fix.before_landing) {
        by_origin
            .entry(fix.fixes)
            .or_default()
            .push(Corrector::Fix(fix));
    }
    for row in rows {
        let mut corrections: Vec<Correction> = Vec::new();
        for corrector in by_origin.get(&row.commit).into_iter().flatten() {
            let correction = corrector.seen_from(row.landed_at);
            // A fix that reverts is a revert.
            let is_new = corrections.iter().all(|known| known.by != correction.by);
            if is_new && !correction.came_with_origin() {
                corrections.push(correction);
            }
        }
        corrections.sort_by_key(|correction| correction.seconds);
        row.corrections = Some(corrections.into());
    }
}

impl Corrector<'_> {
    fn seen_from(&self, origin_landed_at: Time) -> Correction {
        match *self {
            Self::Revert(revert) => Correction {
                by: revert.commit,
                subject: revert.subject.as_str().into(),
                seconds: revert.landed_at.since(origin_landed_at).max(0),
                kind: CorrectionKind::Revert,
                evidence: match revert.evidence {
                    Evidence::Message => CorrectionEvidence::Message,
                    Evidence::InversePatch => CorrectionEvidence::InversePatch,
                    Evidence::Candidate => CorrectionEvidence::Classified,
                },
                said: revert.said,
                partial: revert.partial == Some(true),
                share: 1.0,
            },
            Self::Fix(fix) => Correction {
                by: fix.commit,
                subject: fix.subject.as_str().into(),
                seconds: fix.landed_at.since(origin_landed_at).max(0),
                kind: CorrectionKind::Fix,
                evidence: fix.evidence,
                said: true,
                partial: false,
                share: fix.share,
            },
        }
    }
}
