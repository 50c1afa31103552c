//! What GitLab answers, and the facts in it. Fields that older servers lack are optional.

use git_rework_core::model::{ObjectId, Time};
use serde::Deserialize;

use crate::facts::{ChangeRequest, ChangeState, Issue, Push, ReviewVerdict, Transition};
use crate::forge::web::shape::{commit, list, nullable};

/// How system notes start, and what each says.
const SYSTEM_NOTES: [(&str, SystemEvent); 14] = [
    (
        "marked this merge request as **draft**",
        SystemEvent::Drafted,
    ),
    ("marked this merge request as **ready**", SystemEvent::Ready),
    ("marked as a **Work In Progress**", SystemEvent::Drafted),
    ("unmarked as a **Work In Progress**", SystemEvent::Ready),
    ("marked as **draft**", SystemEvent::Drafted),
    ("marked as **ready**", SystemEvent::Ready),
    ("requested review from ", SystemEvent::ReviewRequested),
    (
        "requested changes",
        SystemEvent::Reviewed(ReviewVerdict::ChangesRequested),
    ),
    (
        "approved this merge request",
        SystemEvent::Reviewed(ReviewVerdict::Approved),
    ),
    (
        "left review comments",
        SystemEvent::Reviewed(ReviewVerdict::Commented),
    ),
    ("merged", SystemEvent::Merged),
    ("closed", SystemEvent::Closed),
    ("reopened", SystemEvent::Reopened),
    ("moved to ", SystemEvent::Moved),
];

#[derive(Deserialize)]
pub(super) struct ProjectReply {
    pub id: u64,
    pub path_with_namespace: String,
    issues_enabled: Option<bool>,
    issues_access_level: Option<String>,
}

impl ProjectReply {
    pub fn has_issues(&self) -> bool {
        self.issues_enabled != Some(false)
            && self.issues_access_level.as_deref() != Some("disabled")
    }
}

/// A merge request or an issue, as far as an index needs it.
#[derive(Deserialize)]
pub(super) struct IndexEntry {
    pub iid: u64,
    pub updated_at: Time,
    pub state: String,
}

#[derive(Deserialize)]
pub(super) struct Account {
    pub id: u64,
    pub username: String,
    /// Only in a profile, and in newer servers' authors.
    pub bot: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Profile {
    #[serde(default)]
    pub bot: bool,
}

#[derive(Deserialize)]
pub(crate) struct MergeRequest {
    iid: u64,
    title: String,
    #[serde(deserialize_with = "nullable")]
    description: Option<String>,
    state: String,
    #[serde(deserialize_with = "nullable")]
    pub(super) author: Option<Account>,
    #[serde(deserialize_with = "list")]
    labels: Vec<String>,
    source_branch: String,
    created_at: Time,
    updated_at: Time,
    merged_at: Option<Time>,
    #[serde(deserialize_with = "commit")]
    sha: Option<ObjectId>,
    #[serde(deserialize_with = "commit")]
    merge_commit_sha: Option<ObjectId>,
    #[serde(default, deserialize_with = "commit")]
    squash_commit_sha: Option<ObjectId>,
    #[serde(default)]
    draft: bool,
    #[serde(default)]
    work_in_progress: bool,
}

/// One pushed state of a merge request.
#[derive(Deserialize)]
pub(crate) struct DiffVersion {
    id: u64,
    /// Null for a few that are very old.
    state: Option<String>,
    created_at: Time,
    #[serde(deserialize_with = "commit")]
    head_commit_sha: Option<ObjectId>,
    #[serde(deserialize_with = "commit")]
    start_commit_sha: Option<ObjectId>,
}

impl MergeRequest {
    /// All but its author, its discussions and its issues.
    pub fn into_change(self, mut versions: Vec<DiffVersion>) -> ChangeRequest {
        let state = match &*self.state {
            "merged" => ChangeState::Merged,
            "closed" => ChangeState::Abandoned,
            _ => ChangeState::Open,
        };
        // With neither field set, the head itself landed, or else rebased copies that git must
        // find.
        let landed = self
            .merge_commit_sha
            .or(self.squash_commit_sha)
            .or(self.sha);
        let mut change = ChangeRequest {
            id: self.iid.to_string(),
            handle: self.iid.to_string(),
            title: self.title,
            body: self.description.unwrap_or_default(),
            state,
            labels: self.labels,
            branch: self.source_branch,
            created_at: self.created_at,
            updated_at: self.updated_at,
            merged_at: self.merged_at,
            head: self.sha,
            merge: landed.filter(|_| state == ChangeState::Merged),
            is_draft: self.draft || self.work_in_progress,
            ..ChangeRequest::default()
        };
        versions.retain(|version| version.state.as_deref() != Some("empty"));
        versions.sort_by_key(|version| version.id);
        for version in versions {
            let at = if change.pushes.is_empty() {
                change.created_at
            } else {
                version.created_at
            };
            change.pushes.push(Push::plain(at, version.head_commit_sha));
            change.target_commits.extend(version.start_commit_sha);
        }
        change.target_commits.dedup();
        change
    }
}

#[derive(Deserialize)]
pub(super) struct Discussion {
    #[serde(deserialize_with = "list")]
    pub notes: Vec<DiscussionNote>,
}

/// A comment, or the server's own remark on an event.
#[derive(Deserialize)]
pub(crate) struct DiscussionNote {
    pub(super) id: u64,
    pub(super) body: String,
    system: bool,
    pub(super) created_at: Time,
    pub(super) author: Option<Account>,
    position: Option<NotePosition>,
}

#[derive(Deserialize)]
struct NotePosition {
    new_path: Option<String>,
    old_path: Option<String>,
}

/// What a system note tells of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SystemEvent {
    Drafted,
    Ready,
    ReviewRequested,
    Reviewed(ReviewVerdict),
    Merged,
    Closed,
    Reopened,
    /// To another project.
    Moved,
}

impl DiscussionNote {
    pub(super) fn event(&self) -> Option<SystemEvent> {
        let text = self.body.trim_start();
        let (_, event) = SYSTEM_NOTES
            .iter()
            .find(|(start, _)| text.starts_with(start))?;
        self.system.then_some(*event)
    }

    /// The file that a person commented on.
    pub(super) fn path(&self) -> Option<&str> {
        let position = self.position.as_ref().filter(|_| !self.system)?;
        position
            .new_path
            .as_deref()
            .or(position.old_path.as_deref())
    }

    /// Whether a request for a review names a person. It gives only names, by which GitLab's own
    /// reviewer and the accounts of access tokens are known.
    pub(super) fn asks_a_person(&self) -> bool {
        let asked = self
            .body
            .split("removed review request")
            .next()
            .unwrap_or_default();
        let mut names = asked
            .split([' ', ','])
            .filter_map(|word| word.strip_prefix('@'));
        names.any(|name| {
            name != "GitLabDuo" && !name.contains("_bot") && !name.starts_with("service_account")
        })
    }

    /// Before it had state events, GitLab wrote system notes.
    pub fn transition(&self) -> Option<Transition> {
        match self.event()? {
            SystemEvent::Closed => Some(Transition::new(self.created_at, true)),
            SystemEvent::Reopened => Some(Transition::new(self.created_at, false)),
            SystemEvent::Moved => Some(Transition {
                resolution: Some(Transition::MOVED.to_owned()),
                ..Transition::new(self.created_at, true)
            }),
            _ => None,
        }
    }
}

/// An issue that a merge request closes.
#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "an issue with `iid` and `project_id`, or with a key as its `id`"
)]
pub(super) enum ClosedIssue {
    OnGitlab { iid: u64, project_id: u64 },
    InOutsideTracker { id: String },
}

impl ClosedIssue {
    pub fn id_in(self, own_project: u64) -> String {
        match self {
            Self::OnGitlab { iid, project_id } if project_id == own_project => iid.to_string(),
            Self::OnGitlab { iid, project_id } => format!("{project_id}#{iid}"),
            Self::InOutsideTracker { id } => id,
        }
    }
}

#[derive(Deserialize)]
pub(super) struct StateEvent {
    state: String,
    created_at: Time,
    #[serde(default, deserialize_with = "commit")]
    source_commit: Option<ObjectId>,
}

impl StateEvent {
    pub fn transition(&self) -> Option<Transition> {
        let is_close = match &*self.state {
            "closed" => true,
            // The server's code has the one, and its documentation the other.
            "reopened" | "opened" => false,
            _ => return None,
        };
        Some(Transition {
            commit: self.source_commit,
            ..Transition::new(self.created_at, is_close)
        })
    }
}

#[derive(Deserialize)]
pub(crate) struct IssueReply {
    iid: u64,
    title: String,
    #[serde(deserialize_with = "nullable")]
    description: Option<String>,
    state: String,
    #[serde(deserialize_with = "list")]
    labels: Vec<String>,
    issue_type: Option<String>,
    created_at: Time,
    updated_at: Time,
    closed_at: Option<Time>,
    moved_to_id: Option<u64>,
    #[serde(rename = "_links")]
    links: Option<IssueLinks>,
}

#[derive(Deserialize)]
struct IssueLinks {
    closed_as_duplicate_of: Option<String>,
}

impl IssueReply {
    /// Very old closed issues have no `closed_at`.
    pub(super) fn was_closed(&self) -> bool {
        self.closed_at.is_some() || self.state == "closed"
    }

    pub fn into_issue(self, mut transitions: Vec<Transition>) -> Issue {
        if transitions.is_empty() {
            transitions.extend(self.closed_at.map(|at| Transition::new(at, true)));
        }
        let resolution = self.resolution(&transitions);
        let closes = transitions
            .iter_mut()
            .filter(|transition| transition.is_close);
        if let Some(last_close) = closes.max_by_key(|close| close.at) {
            last_close.resolution = resolution.map(str::to_owned);
        }
        Issue {
            id: self.iid.to_string(),
            handle: self.iid.to_string(),
            title: self.title,
            body: self.description.unwrap_or_default(),
            labels: self.labels,
            kind: self.issue_type,
            created_at: self.created_at,
            updated_at: self.updated_at,
            transitions,
            ..Issue::default()
        }
    }

    /// An old server tells of a move only in a note.
    fn resolution(&self, transitions: &[Transition]) -> Option<&'static str> {
        let mut resolutions = transitions.iter().filter_map(|it| it.resolution.as_deref());
        if self.moved_to_id.is_some() || resolutions.any(|word| word == Transition::MOVED) {
            return Some(Transition::MOVED);
        }
        self.links
            .as_ref()?
            .closed_as_duplicate_of
            .as_ref()
            .map(|_| "duplicate")
    }
}
