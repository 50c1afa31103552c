//! Turns a branch into one commit on top of the target that it would merge into.

use bstr::BString;

use super::branch::Branch;
use super::trial::{Trees, Trial};
use crate::engine::history::History;
use crate::engine::reverts::explicit::is_titled_revert;
use crate::model::{Error, ObjectId, Result, Time};
use crate::repo::git::{Commit, Repository};
use crate::repo::project::Project;

/// A branch, and what merging it would give.
pub(super) struct Proposal {
    pub branch: Branch,
    pub target: Commit,
    pub base: ObjectId,
    /// The branch's own commits, parents first. Work that is not committed comes last.
    pub commits: Vec<Commit>,
    /// A commit in memory that makes the merge's net change, with the messages of all `commits`.
    pub squash: Commit,
    pub conflicts: Vec<BString>,
}

impl Proposal {
    /// The target is the project's tip, or what that was at as-of.
    pub fn of(project: &Project, branch: Branch) -> Result<Self> {
        let repo = &project.repo;
        let target = target(project)?;
        let start = branch.start.unwrap_or(target.id);
        let (base, commits) = rayon::join(
            || repo.merge_base(start, &branch.tips),
            || repo.commits_after(start, &branch.tips),
        );
        let base = base?.ok_or_else(|| unrelated(repo, &branch.name))?;
        let mut commits = commits?;
        commits.extend((!branch.is_committed).then(|| branch.head.clone()));
        let trees = Trees {
            base: repo.commit(base)?.tree,
            target: target.tree,
            head: branch.head.tree,
        };
        let Trial { tree, conflicts } = Trial::of(repo, trees)?;
        let wished = project.as_of.unwrap_or(branch.head.date);
        let date = wished.min(Time::now()).max(target.date);
        Ok(Self {
            squash: repo.imagine_commit(tree, &[target.id], date, &joined_messages(&commits))?,
            branch,
            target,
            base,
            commits,
            conflicts,
        })
    }
}

fn target(project: &Project) -> Result<Commit> {
    let Some(as_of) = project.as_of else {
        return Ok(project.tip.clone());
    };
    let History {
        mut nodes, older, ..
    } = History::of(project);
    let last = nodes.pop().map(|node| node.commit);
    last.or(older.into_iter().next()).ok_or_else(|| {
        Error::input(
            format!("nothing had landed by {}", as_of.date()),
            "Give a later --as-of.",
        )
    })
}

/// Only the first title is read as one, so a revert's comes first.
fn joined_messages(commits: &[Commit]) -> String {
    let mut messages: Vec<_> = commits.iter().map(|commit| &*commit.message).collect();
    messages.sort_by_cached_key(|message| !is_titled_revert(message));
    messages.join("\n\n")
}

fn unrelated(repo: &Repository, name: &str) -> Error {
    if repo.is_shallow() {
        Error::repository(
            format!("the clone is shallow, and ends before the commit where {name} forked"),
            "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`.",
        )
    } else {
        Error::repository(
            format!("{name} shares no history with the branch that it would merge into"),
            "Name that branch with --rev.",
        )
    }
}
