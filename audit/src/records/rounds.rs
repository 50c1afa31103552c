//! Review rounds: the revisions that somebody blocked.

use git_rework_core::model::{ObjectId, Role, Time};
use git_rework_core::repo::config::Config;
use serde::Serialize;

use super::exposure::role_of;
use crate::extract::Revision;
use crate::facts::{ChangeRequest, ReviewVerdict, Thread};

#[derive(Clone, Debug, Serialize)]
pub struct Round {
    /// The revision that was blocked.
    pub revision: ObjectId,
    /// The push that answered, if one did.
    pub answered_by: Option<ObjectId>,
    pub cause: Option<String>,
    pub blocks: Vec<Objection>,
}

/// A request for changes, or a blocking thread.
#[derive(Clone, Debug, Serialize)]
pub struct Objection {
    pub at: Time,
    /// The file of a thread.
    pub path: Option<String>,
    pub text: String,
}

pub(super) fn of(change: &ChangeRequest, revisions: &[Revision], config: &Config) -> Vec<Round> {
    let mut objections = vec![Vec::new(); revisions.len()];
    for review in &change.reviews {
        if review.verdict == ReviewVerdict::ChangesRequested
            && let Some(position) = reviewed(change, revisions, review.at, review.commit)
        {
            let text = review.text.clone();
            objections[position].push(Objection {
                at: review.at,
                path: None,
                text,
            });
        }
    }
    for thread in &change.threads {
        if may_block(thread, change, config)
            && let Some(position) = reviewed(change, revisions, thread.at, thread.commit)
            && revisions[position + 1..]
                .iter()
                .any(|later| later.changed.contains(&thread.path))
        {
            let path = Some(thread.path.clone());
            objections[position].push(Objection {
                at: thread.at,
                path,
                text: thread.text.clone(),
            });
        }
    }
    let mut rounds = Vec::new();
    for (position, mut blocks) in objections.into_iter().enumerate() {
        if !blocks.is_empty() {
            blocks.sort_by_key(|block| block.at);
            rounds.push(Round {
                revision: revisions[position].head,
                answered_by: revisions.get(position + 1).map(|next| next.head),
                cause: None,
                blocks,
            });
        }
    }
    rounds
}

/// The position of the revision that a remark is about: the one it names, or else the one of its
/// time. `None` for a remark on a draft or on what was already merged.
fn reviewed(
    change: &ChangeRequest,
    revisions: &[Revision],
    at: Time,
    named: Option<ObjectId>,
) -> Option<usize> {
    if !change.is_reviewable_at(at) || change.merged_at.is_some_and(|merged| merged < at) {
        return None;
    }
    let all = revisions.iter();
    all.clone()
        .rposition(|revision| Some(revision.head) == named && revision.at <= at)
        .or_else(|| {
            all.clone()
                .position(|revision| Some(revision.head) == named)
        })
        .or_else(|| all.clone().rposition(|revision| revision.at <= at))
}

fn may_block(thread: &Thread, change: &ChangeRequest, config: &Config) -> bool {
    // Two deleted accounts may be one, but a reviewer's is the likelier.
    let is_by_another_person = thread
        .by
        .as_ref()
        .is_none_or(|by| role_of(by, config) == Role::Human && Some(by) != change.author.as_ref());
    is_by_another_person && !thread.in_approval && !config.audit.nit_words.starts(&thread.text)
}
