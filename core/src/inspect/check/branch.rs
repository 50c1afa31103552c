//! Finds the work that a user names.

use std::path::PathBuf;

use crate::model::{Error, ObjectId, Result, Time};
use crate::repo::git::{Commit, Repository, Uncommitted};
use crate::repo::pulls;

/// What is to be checked.
#[derive(Clone, Debug)]
pub enum Wanted {
    /// The current branch, with the files as they are now.
    WorkTree,
    /// The current branch, with what is staged. A hook may be given another `index`.
    Staged { index: Option<PathBuf> },
    /// A revision, a range, or a pull request's number.
    Named(String),
}

/// The two ends of `START..END`. An end that is left out is HEAD.
pub(super) struct Range<'a> {
    pub start: &'a str,
    end: &'a str,
}

/// The work that would be merged.
pub(super) struct Branch {
    /// How the output calls it.
    pub name: String,
    /// For work that is not committed, a commit in memory.
    pub head: Commit,
    pub is_committed: bool,
    /// The stored commits that it has, with all their ancestors.
    pub tips: Vec<ObjectId>,
    /// Where a range starts.
    pub start: Option<ObjectId>,
    pub pull_request: Option<u32>,
    /// How many untracked files there are, if they were too many to read.
    pub unread_untracked: Option<usize>,
}

impl Wanted {
    pub(super) fn range(&self) -> Option<Range<'_>> {
        let Self::Named(name) = self else { return None };
        let (start, end) = name.split_once("...").or(name.split_once(".."))?;
        let [start, end] = [start, end].map(|end| if end.is_empty() { "HEAD" } else { end });
        Some(Range { start, end })
    }
}

impl Branch {
    pub fn of(repo: &Repository, wanted: &Wanted) -> Result<Self> {
        match wanted {
            Wanted::WorkTree => Self::uncommitted(repo, "the work tree", |head| repo.working(head)),
            Wanted::Staged { index } => Self::uncommitted(repo, "what is staged", |head| {
                repo.staged(head, index.as_deref())
            }),
            Wanted::Named(name) => match wanted.range() {
                Some(range) => Ok(Self {
                    start: Some(repo.resolve(range.start)?),
                    ..Self::at(repo, name, repo.resolve(range.end)?)?
                }),
                None => Self::named(repo, name),
            },
        }
    }

    fn named(repo: &Repository, name: &str) -> Result<Self> {
        let Some(number) = pulls::typed_number(name) else {
            return Self::at(repo, name, repo.resolve(name)?);
        };
        if let Some(head) = pulls::head(repo, number) {
            return Ok(Self {
                pull_request: Some(number),
                ..Self::at(repo, &format!("pull request #{number}"), head)?
            });
        }
        let head = repo.find_commit(name).ok_or_else(|| {
            Error::repository(
                format!("this clone has no ref for pull request #{number}"),
                format!("Run `{}`, or name its branch.", pulls::fetch_command()),
            )
        })?;
        Self::at(repo, name, head)
    }

    fn at(repo: &Repository, name: &str, head: ObjectId) -> Result<Self> {
        Ok(Self {
            name: shortened(name),
            head: repo.commit(head)?,
            is_committed: true,
            tips: vec![head],
            start: None,
            pull_request: None,
            unread_untracked: None,
        })
    }

    fn uncommitted(
        repo: &Repository,
        name: &str,
        read: impl FnOnce(&Commit) -> Result<Uncommitted>,
    ) -> Result<Self> {
        let head = repo.commit(repo.resolve("HEAD")?)?;
        let uncommitted = read(&head)?;
        // In the middle of a merge or a revert, the next commit will say so.
        let mut tips = vec![head.id];
        tips.extend(repo.find_commit("MERGE_HEAD"));
        let reverted = repo.find_commit("REVERT_HEAD");
        let message = reverted.map_or_else(String::new, |id| format!("This reverts commit {id}."));
        Ok(Self {
            name: name.to_owned(),
            head: repo.imagine_commit(uncommitted.tree, &tips, Time::now(), &message)?,
            is_committed: false,
            tips,
            start: None,
            pull_request: None,
            unread_untracked: uncommitted.unread_untracked,
        })
    }
}

/// A revision as people would write it.
pub(super) fn shortened(name: &str) -> String {
    if let Ok(id) = name.parse::<ObjectId>() {
        return id.short();
    }
    let prefixes = ["refs/heads/", "refs/remotes/"];
    let short = prefixes.iter().find_map(|start| name.strip_prefix(start));
    short.unwrap_or(name).to_owned()
}
