//! Answers as GitHub's GraphQL API does. A test in `../github.rs` holds these replies against the
//! published schema.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::history::{Event, GHOST, History, Issue, IssueState, Pull, ROBOT, Verdict};
use super::project::NAME;
use super::{Request, Response, TOKEN};

pub fn answer(request: &Request, history: &History) -> Response {
    if request.path() != "/api/graphql" {
        return Response::new(404, "Not Found");
    } else if request.header("authorization") != format!("Bearer {TOKEN}") {
        return Response::new(401, json!({ "message": "Bad credentials" }));
    }
    Response::ok(json!({ "data": data(&request.json(), history) }))
}

pub fn data(body: &Value, history: &History) -> Value {
    let variables = &body["variables"];
    let lists = Lists {
        history,
        cursors: &body["variables"],
    };
    let nodes = |node: &dyn Fn(usize) -> Option<Value>| {
        let numbers = variables["ids"]
            .as_array()
            .unwrap()
            .iter()
            .map(|id| id.as_str().unwrap()[2..].parse().unwrap());
        json!({ "nodes": numbers.map(node).collect::<Vec<_>>() })
    };
    match body["operationName"].as_str().unwrap() {
        "Project" => json!({ "repository": { "id": "R_1", "nameWithOwner": NAME } }),
        "ChangeIndex" => {
            let mut pulls: Vec<_> = history.pulls.iter().collect();
            pulls.sort_by_key(|pull| Reverse(pull.updated_at));
            let entry = |pull: &Pull| {
                json!({
                    "id": id(pull.number), "updatedAt": pull.updated_at, "state": state(pull),
                })
            };
            json!({ "repository": { "index": lists.page("cursor", pulls, entry) } })
        }
        "IssueIndex" => {
            let mut issues: Vec<_> = history.issues.iter().collect();
            issues.sort_by_key(|issue| Reverse(issue.updated_at));
            let entry =
                |issue: &Issue| json!({ "id": id(issue.number), "updatedAt": issue.updated_at });
            json!({ "repository": { "index": lists.page("cursor", issues, entry) } })
        }
        "Changes" => nodes(&|number| Some(lists.pull(history.pull(number)?))),
        "Issues" => nodes(&|number| Some(lists.issue(history.issue(number)?))),
        "IssueTypes" => nodes(&|number| {
            let kind = history
                .issue(number)?
                .label
                .strip_prefix("type ")
                .map(|name| json!({ "name": name }));
            Some(json!({ "__typename": "Issue", "id": id(number), "issueType": kind }))
        }),
        other => panic!("no operation is named {other}"),
    }
}

struct Lists<'a> {
    history: &'a History,
    cursors: &'a Value,
}

impl Lists<'_> {
    fn page<T>(
        &self,
        name: &str,
        entries: impl IntoIterator<Item = T>,
        node: impl Fn(T) -> Value,
    ) -> Value {
        let page = self.cursors[name]
            .as_str()
            .map_or(0, |cursor| cursor.parse().unwrap());
        let (entries, has_next) = self.history.page(entries, page);
        let nodes: Vec<_> = entries.into_iter().map(node).collect();
        json!({
            "nodes": nodes,
            "pageInfo": { "endCursor": (page + 1).to_string(), "hasNextPage": has_next },
        })
    }

    fn pull(&self, pull: &Pull) -> Value {
        let mut reviews = Vec::new();
        let mut threads = Vec::new();
        let mut events = Vec::new();
        for (index, (at, event)) in pull.events.iter().enumerate() {
            match event {
                Event::Push { replaced: None, .. } => {}
                Event::Push {
                    replaced: Some(replaced),
                    head,
                    ..
                } => events.push(json!({
                    "__typename": "HeadRefForcePushedEvent", "createdAt": at,
                    "beforeCommit": { "oid": replaced }, "afterCommit": { "oid": head },
                })),
                Event::ReviewRequest(from) => events.push(json!({
                    "__typename": "ReviewRequestedEvent", "createdAt": at,
                    "requestedReviewer": { "__typename": actor(from)["__typename"] },
                })),
                Event::Draft(true) => {
                    events.push(json!({ "__typename": "ConvertToDraftEvent", "createdAt": at }))
                }
                Event::Draft(false) => {
                    events.push(json!({ "__typename": "ReadyForReviewEvent", "createdAt": at }))
                }
                Event::Review {
                    by,
                    verdict,
                    commit,
                    thread,
                } => {
                    let id = format!("V_{index}");
                    let state = review_state(*verdict);
                    reviews.push(json!({
                        "id": id, "submittedAt": at, "state": state, "body": "See my comments.",
                        "commit": { "oid": commit }, "author": actor(by),
                    }));
                    threads.extend(thread.as_ref().map(|(path, text)| {
                        json!({ "id": format!("T_{index}"), "path": path, "opening": { "nodes": [{
                            "createdAt": at, "state": "SUBMITTED", "body": text,
                            "originalCommit": { "oid": commit }, "pullRequestReview": { "id": id },
                            "author": actor(by),
                        }] } })
                    }));
                }
            }
        }
        let closed = |number| {
            json!({
                "number": number, "repository": { "id": "R_1", "nameWithOwner": NAME },
            })
        };
        json!({
            "__typename": "PullRequest", "id": id(pull.number), "number": pull.number,
            "title": pull.title, "body": pull.body, "state": state(pull), "isDraft": pull.is_draft,
            "createdAt": pull.created_at, "updatedAt": pull.updated_at,
            "mergedAt": pull.merge.as_ref().map(|(at, _)| at),
            "headRefName": format!("topic{}", pull.number), "headRefOid": pull.head,
            "baseRefOid": pull.target,
            "mergeCommit": pull.merge.as_ref().map(|(_, commit)| json!({ "oid": commit })),
            "author": actor(pull.author), "commits": { "totalCount": pull.commits },
            "labels": self.page("labels", &pull.labels, |name| json!({ "name": name })),
            "closes": self.page("closes", &pull.closes, closed),
            "reviews": self.page("reviews", reviews, |node| node),
            "threads": self.page("threads", threads, |node| node),
            "events": self.page("events", events, |node| node),
        })
    }

    fn issue(&self, issue: &Issue) -> Value {
        let event = |&(at, state)| {
            let reason = match state {
                IssueState::Reopened => {
                    return json!({ "__typename": "ReopenedEvent", "createdAt": at });
                }
                IssueState::Fixed => "COMPLETED",
                IssueState::Moved => "NOT_PLANNED",
                IssueState::Duplicate => "DUPLICATE",
            };
            json!({
                "__typename": "ClosedEvent", "createdAt": at, "stateReason": reason, "closer": null,
            })
        };
        json!({
            "__typename": "Issue", "id": id(issue.number), "number": issue.number,
            "title": issue.title, "body": "", "createdAt": issue.created_at,
            "updatedAt": issue.updated_at,
            "labels": self.page("labels", [&issue.label], |name| json!({ "name": name })),
            "events": self.page("events", &issue.states, event),
        })
    }
}

fn id(number: usize) -> String {
    format!("N_{number}")
}

fn state(pull: &Pull) -> &'static str {
    match pull.merge {
        Some(_) => "MERGED",
        None if pull.is_abandoned => "CLOSED",
        None => "OPEN",
    }
}

fn review_state(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::RequestChanges => "CHANGES_REQUESTED",
        Verdict::Approve => "APPROVED",
        Verdict::Comment => "COMMENTED",
    }
}

fn actor(login: &str) -> Value {
    match login {
        GHOST => Value::Null,
        ROBOT | "copilot-swe-agent" => json!({ "login": login, "__typename": "Bot" }),
        _ => json!({ "login": login, "__typename": "User" }),
    }
}
