//! Review rounds: the revisions that somebody blocked.

use std::collections::BTreeMap;

use serde::Serialize;

use super::extract::Revision;
use super::facts::{ChangeRequest, Person, Thread, Verdict};
use git_rework_core::model::{ObjectId, Role, Time};
use git_rework_core::repo::config::Config;

#[derive(Clone, Debug, Serialize)]
pub struct Round {
    /// The revision that was blocked.
    pub revision: ObjectId,
    /// The push that answered, if one did.
    pub answered_by: Option<ObjectId>,
    pub cause: Option<String>,
    pub blocks: Vec<Block>,
}

/// A request for changes, or a blocking thread.
#[derive(Clone, Debug, Serialize)]
pub struct Block {
    pub at: Time,
    /// The file of a thread.
    pub path: Option<String>,
    pub text: String,
}

pub(super) fn of(change: &ChangeRequest, revisions: &[Revision], config: &Config) -> Vec<Round> {
    let revision_at = |at: Time, commit: Option<ObjectId>| {
        let is_reviewable =
            !change.is_draft_at(at) && change.merged_at.is_none_or(|merged| at <= merged);
        let is_named = |revision: &Revision| Some(revision.head) == commit;
        let named = revisions
            .iter()
            .rposition(|revision| is_named(revision) && revision.at <= at);
        let current = || revisions.iter().rposition(|revision| revision.at <= at);
        named
            .or_else(|| revisions.iter().position(is_named))
            .or_else(current)
            .filter(|_| is_reviewable)
    };
    let mut blocked: BTreeMap<usize, Vec<Block>> = BTreeMap::new();
    for review in change
        .reviews
        .iter()
        .filter(|review| review.verdict == Verdict::ChangesRequested)
    {
        if let Some(index) = revision_at(review.at, review.commit) {
            blocked.entry(index).or_default().push(Block {
                at: review.at,
                path: None,
                text: review.text.clone(),
            });
        }
    }
    for thread in change
        .threads
        .iter()
        .filter(|thread| may_block(thread, change, config))
    {
        let is_answered = |&index: &usize| {
            revisions[index + 1..]
                .iter()
                .any(|later| later.changed.contains(&thread.path))
        };
        if let Some(index) = revision_at(thread.at, thread.commit).filter(is_answered) {
            let block = Block {
                at: thread.at,
                path: Some(thread.path.clone()),
                text: thread.text.clone(),
            };
            blocked.entry(index).or_default().push(block);
        }
    }
    let round = |(index, mut blocks): (usize, Vec<Block>)| {
        blocks.sort_by_key(|block| block.at);
        let answered_by = revisions.get(index + 1).map(|next| next.head);
        Round {
            revision: revisions[index].head,
            answered_by,
            cause: None,
            blocks,
        }
    };
    blocked.into_iter().map(round).collect()
}

fn may_block(thread: &Thread, change: &ChangeRequest, config: &Config) -> bool {
    // Two deleted accounts may be one, but a reviewer's is the likelier.
    let is_by_another_person = thread
        .by
        .as_ref()
        .is_none_or(|by| role_of(by, config) == Role::Human && Some(by) != change.author.as_ref());
    is_by_another_person && !thread.in_approval && !config.audit.nit_words.starts(&thread.text)
}

/// What an account's name and kind say of it.
pub(super) fn role_of(account: &Person, config: &Config) -> Role {
    // GitHub shows its coding agent under the product's name.
    let login = if account.is_bot && account.login == "Copilot[bot]" {
        "copilot-swe-agent[bot]"
    } else {
        &account.login
    };
    match config.rules.attribute_parts(login, "", "", &[]).role {
        Role::Human if account.is_bot => Role::Bot,
        role => role,
    }
}
