//! What Gitea answers, and the facts in it.

use git_rework_core::model::{ObjectId, Time};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::facts::{
    ChangeRequest, ChangeState, DraftSwitch, Issue, Person, Push, PushLog, Review, ReviewVerdict,
    Thread, Transition,
};
use crate::forge::web::shape::{commit, excerpt, list, nullable};

/// The event with the opening commits is written within this many seconds of the opening.
const OPENING_SECONDS: i64 = 120;
/// A commit that closes an issue is noted within this many seconds before the close.
const CLOSING_SECONDS: i64 = 2;
/// The account that stands for deleted ones.
const GHOST: i64 = -1;
/// The account that runs workflows.
const ACTIONS: i64 = -2;

#[derive(Deserialize)]
pub(super) struct RepositoryReply {
    pub id: u64,
    pub full_name: String,
    has_issues: bool,
    external_tracker: Option<IgnoredAny>,
}

impl RepositoryReply {
    pub fn has_own_issues(&self) -> bool {
        self.has_issues && self.external_tracker.is_none()
    }
}

/// A pull request or an issue, as far as an index needs it.
#[derive(Deserialize)]
pub(super) struct IndexEntry {
    pub number: u64,
    pub updated_at: Time,
    pub state: String,
    /// Issues lack it.
    pub merged: Option<bool>,
}

#[derive(Deserialize)]
struct Account {
    id: i64,
    login: String,
}

fn person(account: Option<Account>) -> Option<Person> {
    let account = account.filter(|account| account.id != GHOST)?;
    Some(Person::new(account.login, account.id == ACTIONS))
}

#[derive(Deserialize)]
struct LabelReply {
    name: String,
}

fn names(labels: Vec<LabelReply>) -> Vec<String> {
    labels.into_iter().map(|label| label.name).collect()
}

#[derive(Deserialize)]
pub(crate) struct PullReply {
    number: u64,
    title: String,
    body: String,
    state: String,
    merged: bool,
    #[serde(deserialize_with = "nullable")]
    user: Option<Account>,
    #[serde(deserialize_with = "list")]
    labels: Vec<LabelReply>,
    head: PullHead,
    created_at: Time,
    updated_at: Time,
    #[serde(deserialize_with = "nullable")]
    merged_at: Option<Time>,
    #[serde(deserialize_with = "commit")]
    merge_commit_sha: Option<ObjectId>,
    #[serde(deserialize_with = "commit")]
    merge_base: Option<ObjectId>,
}

#[derive(Deserialize)]
struct PullHead {
    /// Once the branch is deleted, only this still has its name.
    label: String,
    #[serde(deserialize_with = "commit")]
    sha: Option<ObjectId>,
}

/// An event of a pull request or an issue.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum TimelineEvent {
    PullPush {
        created_at: Time,
        /// A [`PushBody`] as JSON.
        body: String,
    },
    ChangeTitle {
        created_at: Time,
        old_title: String,
        new_title: String,
    },
    ChangeTargetBranch {
        old_ref: String,
    },
    ReviewRequest {
        created_at: Time,
        removed_assignee: bool,
        assignee: Option<Assignee>,
    },
    CommitRef {
        created_at: Time,
        #[serde(deserialize_with = "commit")]
        ref_commit_sha: Option<ObjectId>,
    },
    #[serde(alias = "issue_ref", alias = "comment_ref", alias = "change_issue_ref")]
    PullRef {
        ref_action: String,
        ref_issue: Option<Referrer>,
    },
    Close {
        created_at: Time,
    },
    Reopen {
        created_at: Time,
    },
    #[serde(other)]
    Other,
}

/// The person who is asked for a review. A request to a team has none.
#[derive(Deserialize)]
pub(crate) struct Assignee {
    id: i64,
}

/// The pull request or issue that names an issue.
#[derive(Deserialize)]
pub(crate) struct Referrer {
    number: u64,
    pull_request: Option<IgnoredAny>,
    repository: Option<ReferrerRepository>,
}

#[derive(Deserialize)]
struct ReferrerRepository {
    id: u64,
}

#[derive(Deserialize)]
struct PushBody {
    is_force_push: bool,
    /// For a force-push, the head before and after. Else the commits that were added.
    #[serde(deserialize_with = "list")]
    commit_ids: Vec<String>,
}

impl PullReply {
    /// All but its reviews. A draft's title starts with one of `draft_prefixes`.
    pub fn into_change(self, timeline: Vec<TimelineEvent>, prefixes: &[String]) -> ChangeRequest {
        let mut change = ChangeRequest {
            id: self.number.to_string(),
            handle: self.number.to_string(),
            is_draft: is_draft(&self.title, prefixes),
            title: self.title,
            body: self.body,
            state: match &*self.state {
                _ if self.merged => ChangeState::Merged,
                "closed" => ChangeState::Abandoned,
                _ => ChangeState::Open,
            },
            author: person(self.user),
            labels: names(self.labels),
            branch: self.head.label,
            created_at: self.created_at,
            updated_at: self.updated_at,
            merged_at: self.merged_at,
            head: self.head.sha,
            merge: self.merge_commit_sha,
            target_commits: self.merge_base.into_iter().collect(),
            push_log: PushLog::Erased,
            ..ChangeRequest::default()
        };
        // A change of target deletes the pushes before it.
        let mut is_retargeted_first = false;
        for event in timeline {
            match event {
                TimelineEvent::PullPush { created_at, body } => {
                    add_push(&mut change.pushes, created_at, &body);
                }
                TimelineEvent::ChangeTitle {
                    created_at,
                    old_title,
                    new_title,
                } => {
                    let to_draft = is_draft(&new_title, prefixes);
                    if to_draft != is_draft(&old_title, prefixes) {
                        change.draft_switches.push(DraftSwitch {
                            at: created_at,
                            to_draft,
                        });
                    }
                }
                TimelineEvent::ChangeTargetBranch { old_ref } => {
                    is_retargeted_first |= change.pushes.is_empty();
                    change.former_targets.push(old_ref);
                }
                TimelineEvent::ReviewRequest {
                    created_at,
                    removed_assignee: false,
                    assignee,
                } if assignee.as_ref().is_none_or(|asked| asked.id != ACTIONS) => {
                    change.review_requests.push(created_at);
                }
                _ => {}
            }
        }
        if let Some(opening) = change.pushes.first_mut()
            && !opening.is_forced
            && opening.at.since(change.created_at) <= OPENING_SECONDS
            && !is_retargeted_first
        {
            opening.at = change.created_at;
            change.push_log = PushLog::Complete;
        }
        change
    }
}

fn is_draft(title: &str, prefixes: &[String]) -> bool {
    let title = title.to_lowercase();
    prefixes
        .iter()
        .any(|prefix| title.starts_with(&prefix.to_lowercase()))
}

/// An event that names no commit is passed over, as servers write such for a push that adds none.
fn add_push(pushes: &mut Vec<Push>, at: Time, body: &str) {
    let Ok(body) = serde_json::from_str::<PushBody>(body) else {
        return;
    };
    let Some(head) = body.commit_ids.last().and_then(|id| id.parse().ok()) else {
        return;
    };
    let is_forced = body.is_force_push;
    let before = body.commit_ids[0]
        .parse()
        .ok()
        .filter(|&before| is_forced && before != head);
    let push = Push {
        at,
        head: Some(head),
        is_forced,
        before,
    };
    // A force-push also writes a plain event for its commits.
    match pushes.last_mut().filter(|last| last.head == push.head) {
        Some(twin) if is_forced => *twin = push,
        Some(_) => {}
        None => pushes.push(push),
    }
}

/// `dismissed` is left out: a later approval sets it too.
#[derive(Deserialize)]
pub(super) struct ReviewReply {
    id: u64,
    state: String,
    submitted_at: Time,
    #[serde(deserialize_with = "commit")]
    commit_id: Option<ObjectId>,
    user: Option<Account>,
    body: String,
    pub comments_count: u64,
}

impl ReviewReply {
    /// `None` for one that is pending, or only asked for.
    pub fn into_review(self) -> Option<Review> {
        let verdict = match &*self.state {
            "REQUEST_CHANGES" => ReviewVerdict::ChangesRequested,
            "APPROVED" => ReviewVerdict::Approved,
            "COMMENT" => ReviewVerdict::Commented,
            _ => return None,
        };
        Some(Review {
            id: self.id.to_string(),
            at: self.submitted_at,
            by: person(self.user),
            verdict,
            commit: self.commit_id,
            text: excerpt(&self.body),
        })
    }
}

#[derive(Deserialize)]
pub(super) struct ReviewComment {
    pub id: u64,
    created_at: Time,
    user: Option<Account>,
    body: String,
    #[serde(flatten)]
    pub place: CommentPlace,
}

/// Threads have no id, so comments at one place are one thread.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub(super) struct CommentPlace {
    path: String,
    position: u64,
    original_position: u64,
    /// The last commit that touched its line, and not the one that was reviewed.
    commit_id: String,
}

impl ReviewComment {
    pub fn into_thread(self, review: &Review) -> Thread {
        Thread {
            id: self.id.to_string(),
            at: self.created_at.max(review.at),
            by: person(self.user),
            path: self.place.path,
            commit: review.commit,
            in_approval: review.verdict == ReviewVerdict::Approved,
            text: excerpt(&self.body),
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct IssueReply {
    number: u64,
    title: String,
    body: String,
    #[serde(deserialize_with = "list")]
    labels: Vec<LabelReply>,
    created_at: Time,
    updated_at: Time,
}

impl IssueReply {
    pub fn into_issue(self, timeline: Vec<TimelineEvent>, repository_id: u64) -> Issue {
        let mut issue = Issue {
            id: self.number.to_string(),
            handle: self.number.to_string(),
            title: self.title,
            body: self.body,
            labels: names(self.labels),
            created_at: self.created_at,
            updated_at: self.updated_at,
            ..Issue::default()
        };
        let mut last_commit = None;
        let mut last_commit_at = Time::default();
        for event in timeline {
            match event {
                TimelineEvent::CommitRef {
                    created_at,
                    ref_commit_sha,
                } => {
                    last_commit = ref_commit_sha;
                    last_commit_at = created_at;
                }
                TimelineEvent::Reopen { created_at } => {
                    issue.transitions.push(Transition::new(created_at, false));
                }
                TimelineEvent::Close { created_at } => {
                    let is_near = created_at.since(last_commit_at) <= CLOSING_SECONDS;
                    issue.transitions.push(Transition {
                        nearby_commit: last_commit.filter(|_| is_near),
                        ..Transition::new(created_at, true)
                    });
                }
                TimelineEvent::PullRef {
                    ref_action,
                    ref_issue: Some(referrer),
                } if ref_action == "closes" && referrer.is_pull_of(repository_id) => {
                    issue.closers.push(referrer.number.to_string());
                }
                _ => {}
            }
        }
        issue
    }
}

impl Referrer {
    fn is_pull_of(&self, repository_id: u64) -> bool {
        self.pull_request.is_some()
            && self
                .repository
                .as_ref()
                .is_none_or(|repository| repository.id == repository_id)
    }
}
