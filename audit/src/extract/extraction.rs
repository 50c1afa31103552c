//! The result of an extraction. The store keeps it, so that an audit need diff nothing.

use git_rework_core::model::{Name, ObjectId, Time};
use serde::{Deserialize, Serialize};

/// One head of a change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub head: ObjectId,
    /// When it was pushed, or else first seen.
    pub at: Time,
    /// `None` if the commit cannot be had.
    pub base: Option<ObjectId>,
    /// The files whose patch differs from the revision before. A mere rebase has none.
    pub changed: Vec<String>,
}

/// A line that shares 40 to 60% of its tokens with the one in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    pub path: String,
    /// Counted from 1.
    pub line: u32,
    pub old: String,
    pub new: String,
}

/// The meaningful lines of the first reviewable revision, and what became of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FirstLines {
    /// Each path with its number of lines.
    pub files: Vec<(String, u32)>,
    pub removed: u32,
    /// Materially, the doubtful ones included.
    pub replaced: u32,
    pub doubtful: u32,
    pub doubts: Vec<Doubt>,
    /// `None` if a revision in between cannot be had.
    pub added_later_and_dropped: Option<u32>,
    pub excluded_paths: Vec<String>,
}

impl FirstLines {
    pub fn total(&self) -> u32 {
        self.files.iter().map(|(_, lines)| lines).sum()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extraction {
    /// The row of facts that it was made from.
    pub facts: i64,
    /// Why `lines` is unknown.
    pub reason: Option<String>,
    pub lines: Option<FirstLines>,
    pub first: Option<ObjectId>,
    pub is_estimated: bool,
    /// From the first reviewable one, as far as they are known.
    pub revisions: Vec<Revision>,
    /// Its commits in any revision.
    pub commits: Vec<ObjectId>,
    /// The last commit that landed. Where the service named only the head, it may be a copy of
    /// that.
    pub merge: Option<ObjectId>,
    /// The commits that its merge brought to the target branch.
    pub landed: Vec<ObjectId>,
    /// Those that a marker names in any of its commits.
    pub agents: Vec<Name>,
    /// Whether a later revision has a marker, and the first has none.
    pub is_marked_later: bool,
    /// Those that a marker names in the commits that were squashed.
    pub squashed_agents: Vec<Name>,
    /// Issues that its commit messages close.
    pub closes: Vec<String>,
    /// All that it names and that looks like a Jira key.
    pub keys: Vec<String>,
}

impl Extraction {
    /// Whether a commit that turns up later could improve it.
    pub fn lacks_something(&self) -> bool {
        self.lines.is_none()
            || self
                .revisions
                .iter()
                .any(|revision| revision.base.is_none())
    }
}
