//! Finds the commit that a user names, however long ago it landed.

use crate::engine::history::{History, Span, landed_request};
use crate::model::{Error, ObjectId, Result, Time, limits};
use crate::repo::git::Commit;
use crate::repo::project::Project;

/// A commit that has landed.
pub(super) struct Located {
    pub id: ObjectId,
    pub landed_at: Time,
    pub as_of: Time,
}

/// `wanted` is a revision, or a pull request's number.
pub(super) fn locate(project: &Project, wanted: &str) -> Result<Located> {
    if let Some(number) = request_number(wanted) {
        if let Some(found) = search(project, |commit| landed_request(commit) == Some(number)) {
            return Ok(found);
        }
        if project.repo.find_commit(wanted).is_none() {
            return Err(Error::repository(
                format!("no commit on the mainline names pull request #{number}"),
                "Give the commit's id.",
            ));
        }
    }
    let id = project.repo.resolve(wanted)?;
    search(project, |commit| commit.id == id).ok_or_else(|| has_not_landed(id))
}

pub(super) fn has_not_landed(id: ObjectId) -> Error {
    Error::repository(
        format!("{} has not landed on this mainline", id.short()),
        "Name its branch with --rev, or give a later --as-of.",
    )
}

/// Reads `#418`, `!418`, or a number too short to be an id.
fn request_number(wanted: &str) -> Option<u32> {
    match wanted.strip_prefix(['#', '!']) {
        Some(digits) => digits.parse().ok(),
        None if wanted.len() < ObjectId::LEAST_DIGITS => wanted.parse().ok(),
        None => None,
    }
}

/// History is read further back only as long as the commit is not found.
fn search(project: &Project, is_wanted: impl Fn(&Commit) -> bool) -> Option<Located> {
    let mut span = Span {
        as_of: project.as_of,
        lookback_days: project.lookback,
        preset: project.preset,
    };
    loop {
        let history = History::load(&project.repo, &project.tip, span);
        if let Some(node) = history.nodes.iter().rfind(|node| is_wanted(&node.commit)) {
            return Some(Located {
                id: node.commit.id,
                landed_at: node.landed_at,
                as_of: history.as_of,
            });
        }
        if history.older.is_empty() || span.lookback_days >= limits::DAYS {
            return None;
        }
        span.lookback_days *= 4;
    }
}
