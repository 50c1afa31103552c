//! What GitHub answers to the queries in this folder, and the facts in it.

use git_rework_core::model::{ObjectId, Time};
use serde::Deserialize;

use crate::facts::{
    ChangeRequest, ChangeState, DraftSwitch, Issue, Person, Push, PushLog, Review, ReviewVerdict,
    Thread, Transition,
};
use crate::forge::web::shape::{excerpt, list, nullable};

#[derive(Deserialize)]
pub(super) struct InRepository<T> {
    pub repository: T,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RepositoryNode {
    pub id: String,
    pub name_with_owner: String,
}

/// One page of a list.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "T: Deserialize<'de>")]
pub(super) struct Connection<T> {
    #[serde(deserialize_with = "list")]
    pub nodes: Vec<T>,
    pub page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageInfo {
    pub end_cursor: Option<String>,
    pub has_next_page: bool,
}

/// The entries of a list that may have been withheld.
fn entries<T>(list: Option<Connection<T>>) -> Vec<T> {
    list.map(|list| list.nodes).unwrap_or_default()
}

#[derive(Deserialize)]
pub(super) struct Index {
    pub index: Connection<IndexNode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct IndexNode {
    pub id: String,
    pub updated_at: Time,
    /// Only asked of pull requests.
    pub state: Option<String>,
}

#[derive(Deserialize)]
struct WithId {
    id: String,
}

#[derive(Deserialize)]
struct WithName {
    name: String,
}

#[derive(Clone, Copy, Deserialize)]
struct CommitNode {
    oid: ObjectId,
}

fn id_of(commit: Option<CommitNode>) -> Option<ObjectId> {
    commit.map(|commit| commit.oid)
}

#[derive(Deserialize)]
struct Actor {
    login: String,
    #[serde(rename = "__typename")]
    kind: String,
}

impl Actor {
    fn into_person(self) -> Person {
        let is_bot = self.kind == "Bot";
        // GraphQL leaves out the suffix under which an app is known everywhere else.
        let suffix = if is_bot && !self.login.ends_with("[bot]") {
            "[bot]"
        } else {
            ""
        };
        Person::new(self.login + suffix, is_bot)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PullNode {
    id: String,
    number: u64,
    title: String,
    body: String,
    state: String,
    is_draft: bool,
    created_at: Time,
    updated_at: Time,
    #[serde(deserialize_with = "nullable")]
    merged_at: Option<Time>,
    head_ref_name: String,
    head_ref_oid: ObjectId,
    base_ref_oid: ObjectId,
    #[serde(deserialize_with = "nullable")]
    merge_commit: Option<CommitNode>,
    #[serde(deserialize_with = "nullable")]
    author: Option<Actor>,
    commits: CommitCount,
    labels: Option<Connection<WithName>>,
    closes: Option<Connection<ClosedIssue>>,
    reviews: Option<Connection<ReviewNode>>,
    threads: Option<Connection<ThreadNode>>,
    events: Option<Connection<PullEvent>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommitCount {
    total_count: u64,
}

#[derive(Deserialize)]
struct ClosedIssue {
    number: u64,
    repository: RepositoryNode,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReviewNode {
    id: String,
    #[serde(deserialize_with = "nullable")]
    submitted_at: Option<Time>,
    state: String,
    body: String,
    commit: Option<CommitNode>,
    author: Option<Actor>,
}

#[derive(Deserialize)]
struct ThreadNode {
    id: String,
    path: String,
    opening: Comments,
}

#[derive(Deserialize)]
struct Comments {
    #[serde(deserialize_with = "list")]
    nodes: Vec<CommentNode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommentNode {
    created_at: Time,
    state: String,
    body: String,
    original_commit: Option<CommitNode>,
    pull_request_review: Option<WithId>,
    author: Option<Actor>,
}

#[derive(Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
enum PullEvent {
    #[serde(rename = "ReadyForReviewEvent")]
    Ready { created_at: Time },
    #[serde(rename = "ConvertToDraftEvent")]
    Drafted { created_at: Time },
    #[serde(rename = "ReviewRequestedEvent")]
    ReviewRequested {
        created_at: Time,
        requested_reviewer: Option<Reviewer>,
    },
    #[serde(rename = "HeadRefForcePushedEvent")]
    HeadForced {
        created_at: Time,
        before_commit: Option<CommitNode>,
        after_commit: Option<CommitNode>,
    },
    #[serde(rename = "BaseRefForcePushedEvent")]
    BaseForced { before_commit: Option<CommitNode> },
    #[serde(rename = "ReviewDismissedEvent")]
    Dismissed {
        review: Option<WithId>,
        previous_review_state: String,
    },
    #[serde(
        rename = "BaseRefChangedEvent",
        alias = "AutomaticBaseChangeSucceededEvent"
    )]
    Retargeted { former_target: String },
    #[serde(other)]
    Other,
}

/// A user, a team or a bot.
#[derive(Deserialize)]
struct Reviewer {
    #[serde(rename = "__typename")]
    kind: String,
}

impl PullNode {
    pub fn into_change(self, repository_id: &str) -> ChangeRequest {
        let are_events_known = self.events.is_some();
        let events = entries(self.events);
        let reviews = entries(self.reviews).into_iter();
        let reviews: Vec<_> = reviews
            .filter_map(|node| node.into_review(&events))
            .collect();
        let threads = entries(self.threads).into_iter();
        let mut change = ChangeRequest {
            id: self.number.to_string(),
            handle: self.id,
            title: self.title,
            body: self.body,
            state: match &*self.state {
                "MERGED" => ChangeState::Merged,
                "CLOSED" => ChangeState::Abandoned,
                _ => ChangeState::Open,
            },
            author: self.author.map(Actor::into_person),
            labels: names(self.labels),
            branch: self.head_ref_name,
            created_at: self.created_at,
            updated_at: self.updated_at,
            merged_at: self.merged_at,
            head: Some(self.head_ref_oid),
            merge: id_of(self.merge_commit),
            target_commits: vec![self.base_ref_oid],
            is_draft: self.is_draft,
            push_log: PushLog::ForcedOnly,
            threads: threads
                .filter_map(|node| node.into_thread(&reviews))
                .collect(),
            reviews,
            closes: entries(self.closes)
                .iter()
                .map(|issue| issue.id_in(repository_id))
                .collect(),
            ..ChangeRequest::default()
        };
        for event in events {
            event.add_to(&mut change);
        }
        // One commit that was never replaced can only have opened it.
        if change.pushes.is_empty() && self.commits.total_count == 1 && are_events_known {
            change
                .pushes
                .push(Push::plain(change.created_at, change.head));
        }
        change
    }
}

fn names(labels: Option<Connection<WithName>>) -> Vec<String> {
    entries(labels)
        .into_iter()
        .map(|label| label.name)
        .collect()
}

impl ClosedIssue {
    fn id_in(&self, repository_id: &str) -> String {
        if self.repository.id == repository_id {
            self.number.to_string()
        } else {
            format!("{}#{}", self.repository.name_with_owner, self.number)
        }
    }
}

impl PullEvent {
    fn add_to(self, change: &mut ChangeRequest) {
        match self {
            Self::Ready { created_at } => {
                change.draft_switches.push(DraftSwitch {
                    at: created_at,
                    to_draft: false,
                });
            }
            Self::Drafted { created_at } => {
                change.draft_switches.push(DraftSwitch {
                    at: created_at,
                    to_draft: true,
                });
            }
            Self::ReviewRequested {
                created_at,
                requested_reviewer,
            } => {
                // A deleted account and a team that the token cannot see both come as null.
                if requested_reviewer.is_none_or(|reviewer| reviewer.kind != "Bot") {
                    change.review_requests.push(created_at);
                }
            }
            Self::HeadForced {
                created_at,
                before_commit,
                after_commit,
            } => {
                change.pushes.push(Push {
                    at: created_at,
                    head: id_of(after_commit),
                    is_forced: true,
                    before: id_of(before_commit),
                });
            }
            Self::BaseForced { before_commit } => {
                change.replaced_targets.extend(id_of(before_commit));
            }
            Self::Retargeted { former_target } => change.former_targets.push(former_target),
            Self::Dismissed { .. } | Self::Other => {}
        }
    }

    /// What a review said before this event dismissed it.
    fn state_before_dismissal(&self, review_id: &str) -> Option<&str> {
        match self {
            Self::Dismissed {
                review: Some(review),
                previous_review_state,
            } if review.id == review_id => Some(previous_review_state),
            _ => None,
        }
    }
}

impl ReviewNode {
    /// `None` for one that is still pending.
    fn into_review(self, events: &[PullEvent]) -> Option<Review> {
        let dismissed = events
            .iter()
            .find_map(|event| event.state_before_dismissal(&self.id));
        let verdict = match dismissed.unwrap_or(&self.state) {
            "CHANGES_REQUESTED" => ReviewVerdict::ChangesRequested,
            "APPROVED" => ReviewVerdict::Approved,
            "COMMENTED" | "DISMISSED" => ReviewVerdict::Commented,
            _ => return None,
        };
        Some(Review {
            id: self.id,
            at: self.submitted_at?,
            by: self.author.map(Actor::into_person),
            verdict,
            commit: id_of(self.commit),
            text: excerpt(&self.body),
        })
    }
}

impl ThreadNode {
    /// `None` for one that is still pending.
    fn into_thread(self, reviews: &[Review]) -> Option<Thread> {
        let comment = self
            .opening
            .nodes
            .into_iter()
            .find(|comment| comment.state != "PENDING")?;
        let review_id = comment.pull_request_review.map(|review| review.id);
        let review = reviews
            .iter()
            .find(|review| Some(&review.id) == review_id.as_ref());
        Some(Thread {
            id: self.id,
            // Nobody sees a comment before its review is submitted.
            at: review.map_or(comment.created_at, |review| {
                review.at.max(comment.created_at)
            }),
            by: comment.author.map(Actor::into_person),
            path: self.path,
            commit: id_of(comment.original_commit),
            in_approval: review.is_some_and(|review| review.verdict == ReviewVerdict::Approved),
            text: excerpt(&comment.body),
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct IssueNode {
    id: String,
    number: u64,
    title: String,
    body: String,
    created_at: Time,
    updated_at: Time,
    labels: Option<Connection<WithName>>,
    events: Connection<IssueEvent>,
}

/// A close or a reopening.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IssueEvent {
    #[serde(rename = "__typename")]
    kind: String,
    created_at: Time,
    state_reason: Option<String>,
    closer: Option<Closer>,
}

#[derive(Deserialize)]
#[serde(tag = "__typename")]
enum Closer {
    Commit {
        oid: ObjectId,
    },
    PullRequest {
        number: u64,
        repository: WithId,
    },
    #[serde(other)]
    Other,
}

impl IssueNode {
    pub fn into_issue(self, repository_id: &str) -> Issue {
        let mut issue = Issue {
            id: self.number.to_string(),
            handle: self.id,
            title: self.title,
            body: self.body,
            labels: names(self.labels),
            created_at: self.created_at,
            updated_at: self.updated_at,
            ..Issue::default()
        };
        for event in self.events.nodes {
            let mut transition = Transition::new(event.created_at, event.kind == "ClosedEvent");
            transition.resolution = event.state_reason;
            match event.closer {
                Some(Closer::Commit { oid }) => transition.commit = Some(oid),
                Some(Closer::PullRequest { number, repository })
                    if repository.id == repository_id =>
                {
                    issue.closers.push(number.to_string());
                }
                _ => {}
            }
            issue.transitions.push(transition);
        }
        issue
    }
}

#[derive(Deserialize)]
pub(super) struct IssueTypes {
    #[serde(deserialize_with = "list")]
    nodes: Vec<TypedIssue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TypedIssue {
    id: String,
    #[serde(deserialize_with = "nullable")]
    issue_type: Option<WithName>,
}

impl IssueTypes {
    pub fn of(&self, id: &str) -> Option<String> {
        let node = self.nodes.iter().find(|node| node.id == id)?;
        Some(node.issue_type.as_ref()?.name.clone())
    }
}
