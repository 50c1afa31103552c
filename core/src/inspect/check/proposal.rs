//! Turns what a user names into one commit on top of the branch that it would merge into.

use std::path::PathBuf;

use bstr::BString;

use super::trial::{Trees, Trial};
use crate::engine::history::History;
use crate::engine::reverts::explicit::is_titled_revert;
use crate::model::{Error, ObjectId, Result, Time};
use crate::repo::git::{Commit, Repository, Uncommitted};
use crate::repo::project::Project;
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
struct Range<'a> {
    start: &'a str,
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
    tips: Vec<ObjectId>,
    /// Where a range starts.
    start: Option<ObjectId>,
    pub pull_request: Option<u32>,
    /// How many untracked files there are, if they were too many to read.
    pub unread_untracked: Option<usize>,
}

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

impl Wanted {
    /// What it would merge into, if the user does not say.
    pub(super) fn usual_target(&self, repo: &Repository) -> String {
        if let Some(range) = self.range() {
            return range.start.to_owned();
        }
        let default = repo.default_branch();
        default.unwrap_or_else(|| "HEAD".to_owned())
    }

    fn range(&self) -> Option<Range<'_>> {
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
            head: read_commit(repo, head)?,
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
        let head = read_commit(repo, repo.resolve("HEAD")?)?;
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
            base: read_commit(repo, base)?.tree,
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

fn read_commit(repo: &Repository, id: ObjectId) -> Result<Commit> {
    repo.read(|reader| reader.commit(id))
        .map_err(|why| repo.explain(why))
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
