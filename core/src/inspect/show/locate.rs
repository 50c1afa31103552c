//! Finds the commit that a user names, however long ago it landed.

use serde::Serialize;

use crate::engine::history::{History, Span, landed_request, workflow};
use crate::model::{Error, Name, ObjectId, Result, SCHEMA, Time, limits};
use crate::repo::git::Commit;
use crate::repo::project::Project;
use crate::repo::pulls;

/// Where the commit that a user names stands.
pub(super) enum Whereabouts {
    Landed(Located),
    Unmerged(Unmerged),
    /// The name may still be a path's. If not, this is the error.
    NoCommit(Error),
}

/// A commit that the mainline does not have.
#[derive(Clone, Debug, Serialize)]
pub struct Unmerged {
    pub schema: u32,
    pub repository: Name,
    pub commit: ObjectId,
    pub subject: String,
    /// Always `None`, which tells this from a commit that has landed.
    pub landed_at: Option<Time>,
    /// The branch that lacks it.
    pub mainline: String,
    #[serde(skip)]
    pub is_rev_given: bool,
}

/// A commit that has landed.
pub(super) struct Located {
    pub id: ObjectId,
    pub landed_at: Time,
    pub as_of: Time,
}

/// `wanted` is a revision, or a pull request's number.
pub(super) fn locate(project: &Project, wanted: &str, rev: Option<&str>) -> Result<Whereabouts> {
    let repo = &project.repo;
    let number = pulls::typed_number(wanted);
    if number.is_some()
        && let Some(found) = search(project, |commit| landed_request(commit) == number)
    {
        return Ok(Whereabouts::Landed(found));
    }
    let pulled = number.and_then(|number| pulls::head(repo, number));
    let Some(id) = pulled.or_else(|| repo.find_commit(wanted)) else {
        return Ok(Whereabouts::NoCommit(names_nothing(
            project, wanted, number,
        )));
    };
    if let Some(mainline) = mainline_without(project, id, rev)? {
        return Ok(Whereabouts::Unmerged(Unmerged {
            schema: SCHEMA,
            repository: project.name.clone(),
            commit: id,
            subject: repo.commit(id)?.subject().to_owned(),
            landed_at: None,
            mainline,
            is_rev_given: rev.is_some(),
        }));
    }
    let found = search(project, |commit| commit.id == id);
    found
        .map(Whereabouts::Landed)
        .ok_or_else(|| landed_later(id))
}

/// The name of the mainline, if that lacks the commit. A feature branch that is merely checked
/// out is no mainline.
fn mainline_without(project: &Project, id: ObjectId, rev: Option<&str>) -> Result<Option<String>> {
    let repo = &project.repo;
    let lacks = |tip| Ok::<_, Error>(repo.merge_base(tip, &[id])? != Some(id));
    if let Some(default) = workflow::default_branch_left(project)
        && lacks(repo.resolve(&default)?)?
    {
        return Ok(Some(default.to_string()));
    }
    let name = rev
        .map(str::to_owned)
        .or_else(|| repo.branch_behind("HEAD"));
    Ok(lacks(project.tip.id)?.then(|| name.unwrap_or_else(|| "HEAD".to_owned())))
}

fn names_nothing(project: &Project, wanted: &str, number: Option<u32>) -> Error {
    if let Some(number) = number {
        return Error::repository(
            format!("no commit on the mainline names pull request #{number}"),
            "Give the commit's id. For one that is still open, run `git rework check BRANCH`.",
        );
    }
    project.repo.damage().unwrap_or_else(|| {
        let root = project.repo.root().display();
        Error::repository(
            format!("{wanted:?} names no single commit in {root}, and no committed file or folder"),
            "Check the spelling, give more digits of the id, or fetch the commit first.",
        )
    })
}

pub(super) fn landed_later(id: ObjectId) -> Error {
    Error::repository(
        format!("{} has not landed on this mainline by as-of", id.short()),
        "Give a later --as-of.",
    )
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
