//! An issue, and the times at which it was closed or became active again.

use git_rework_core::model::{ObjectId, Time};
use serde::{Deserialize, Serialize};

use super::unite::{fill, unite_by};

/// An issue was closed, or became active again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transition {
    pub at: Time,
    pub is_close: bool,
    /// The service's word for why, such as `DUPLICATE`.
    pub resolution: Option<String>,
    /// The commit that the service says closed it.
    pub commit: Option<ObjectId>,
    /// A commit that named the issue a moment before, where the service names no closer.
    pub nearby_commit: Option<ObjectId>,
}

impl Transition {
    /// The resolution of an issue that was closed only because it goes on in another project.
    pub const MOVED: &str = "moved to another project";

    pub fn new(at: Time, is_close: bool) -> Self {
        Self {
            at,
            is_close,
            ..Self::default()
        }
    }
}

/// A named link to another issue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct IssueLink {
    pub name: String,
    pub issue: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Issue {
    /// A number, or a Jira key.
    pub id: String,
    /// Stays the same when a move changes the id.
    pub handle: String,
    pub former_ids: Vec<String>,
    pub title: String,
    pub body: String,
    pub labels: Vec<String>,
    pub kind: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
    pub transitions: Vec<Transition>,
    /// Whether they come from a log that forgets nothing, and so replace those read before.
    #[serde(default)]
    pub has_whole_history: bool,
    /// Change requests that say they close it.
    pub closers: Vec<String>,
    pub links: Vec<IssueLink>,
}

impl Issue {
    /// Adds what was known before, since services forget.
    pub fn absorb(&mut self, earlier: &Self) {
        fill(&mut self.kind, &earlier.kind);
        if self.has_whole_history {
            return;
        }
        unite_by(
            &mut self.transitions,
            &earlier.transitions,
            |one, other| one.at == other.at && one.is_close == other.is_close,
            |transition, known| fill(&mut transition.commit, &known.commit),
        );
    }
}
