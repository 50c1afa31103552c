//! Answers as GitLab's REST API is documented to. These shapes were written from its docs, not
//! recorded.

use std::cmp::Reverse;

use git_rework_core::model::Time;
use serde_json::{Value, json};

use super::history::{Event, History, Issue, IssueState, Pull, ROBOT, Verdict};
use super::project::NAME;
use super::{Request, Response, TOKEN};

const PROJECT_ID: usize = 77;
pub const RUNNERS_TOKEN: &str = "made-up-runners-token";

pub fn answer(request: &Request, history: &History) -> Response {
    if request.header("authorization") != format!("Bearer {TOKEN}") {
        return Response::new(401, json!({ "message": "401 Unauthorized" }));
    }
    route(request, history)
        .unwrap_or_else(|| Response::new(404, json!({ "message": "404 Not Found" })))
}

fn route(request: &Request, history: &History) -> Option<Response> {
    let parts: Vec<_> = request
        .path()
        .strip_prefix("/api/v4/")?
        .split('/')
        .collect();
    let paged = |entries: Vec<Value>| {
        let page: usize = request
            .parameter("page")
            .map_or(1, |page| page.parse().unwrap());
        let (entries, has_next) = history.page(entries, page - 1);
        Response::ok(entries).with(
            "x-next-page",
            if has_next {
                (page + 1).to_string()
            } else {
                String::new()
            },
        )
    };
    let index = |mut entries: Vec<(Time, Value)>| {
        let bound = |name| {
            request
                .parameter(name)
                .map(|time| time.parse::<Time>().unwrap())
        };
        entries.retain(|&(at, _)| {
            Some(at) >= bound("updated_after")
                && bound("updated_before").is_none_or(|end| at <= end)
        });
        entries.sort_by_key(|&(at, _)| Reverse(at));
        paged(entries.into_iter().map(|(_, entry)| entry).collect())
    };
    let pull = |iid: &str| history.pull(iid.parse().ok()?);
    Some(match parts[..] {
        ["users", id] => {
            Response::ok(json!({ "bot": account(ROBOT)["id"] == id.parse::<u64>().ok()? }))
        }
        ["projects", name, ..] if name != NAME.replace('/', "%2F") => return None,
        [_, _] => Response::ok(json!({
            "id": PROJECT_ID, "path_with_namespace": NAME, "runners_token": RUNNERS_TOKEN,
        })),
        [_, _, "merge_requests"] => index(
            history
                .pulls
                .iter()
                .map(|it| (it.updated_at, merge_request(it)))
                .collect(),
        ),
        [_, _, "merge_requests", iid] => Response::ok(merge_request(pull(iid)?)),
        [_, _, "merge_requests", iid, "versions"] => paged(versions(pull(iid)?)),
        [_, _, "merge_requests", iid, "discussions"] => paged(discussions(pull(iid)?)),
        [_, _, "merge_requests", iid, "closes_issues"] => paged(
            pull(iid)?
                .closes
                .iter()
                .map(|&number| issue(history.issue(number).unwrap()))
                .collect(),
        ),
        [_, _, "issues"] => index(
            history
                .issues
                .iter()
                .map(|it| (it.updated_at, issue(it)))
                .collect(),
        ),
        [_, _, "issues", iid, "resource_state_events"] => {
            let name = |state| {
                if state == IssueState::Reopened {
                    "reopened"
                } else {
                    "closed"
                }
            };
            let states = history.issue(iid.parse().ok()?)?.states.iter();
            paged(
                states
                    .map(|&(at, state)| json!({ "state": name(state), "created_at": time(at) }))
                    .collect(),
            )
        }
        _ => return None,
    })
}

fn merge_request(pull: &Pull) -> Value {
    let state = match pull.merge {
        Some(_) => "merged",
        None if pull.is_abandoned => "closed",
        None => "opened",
    };
    let merge = pull.merge.as_ref();
    let merge_commit = merge
        .map(|(_, commit)| commit)
        .filter(|&commit| *commit != pull.head && !pull.hides_merge);
    json!({
        "id": 5000 + pull.number, "iid": pull.number, "title": pull.title, "description": pull.body,
        "state": state, "author": account(pull.author), "labels": pull.labels,
        "source_branch": format!("topic{}", pull.number), "created_at": time(pull.created_at),
        "updated_at": time(pull.updated_at), "draft": pull.is_draft,
        "merged_at": merge.map(|&(at, _)| time(at)), "sha": pull.head,
        "squash_commit_sha": pull.squash, "merge_commit_sha": merge_commit,
    })
}

/// Newest first.
fn versions(pull: &Pull) -> Vec<Value> {
    let version = |(id, (at, event)): (usize, &(Time, Event))| {
        let Event::Push { head, target, .. } = event else {
            return None;
        };
        Some(json!({
            "id": id, "head_commit_sha": head, "start_commit_sha": target, "created_at": time(*at),
            "state": "collected", "patch_id_sha": null,
        }))
    };
    pull.events
        .iter()
        .enumerate()
        .rev()
        .filter_map(version)
        .collect()
}

fn discussions(pull: &Pull) -> Vec<Value> {
    let mut notes = Vec::new();
    for (at, event) in &pull.events {
        let (by, text) = match event {
            Event::Push { .. } => (pull.author, "added 1 commit"),
            Event::ReviewRequest(from) => (pull.author, &*format!("requested review from @{from}")),
            Event::Draft(true) => (
                pull.author,
                "marked this merge request as **draft** from 0a1b2c3d",
            ),
            Event::Draft(false) => (pull.author, "marked this merge request as **ready**"),
            Event::Review {
                by,
                verdict: Verdict::RequestChanges,
                ..
            } => (*by, "requested changes"),
            Event::Review {
                by,
                verdict: Verdict::Approve,
                ..
            } => (*by, "approved this merge request"),
            Event::Review {
                by,
                verdict: Verdict::Comment,
                ..
            } => (*by, "left review comments"),
        };
        if let Event::Review {
            thread: Some((path, text)),
            ..
        } = event
        {
            notes.push(json!({
                "id": notes.len(), "type": "DiffNote", "system": false, "body": text,
                "author": account(by), "created_at": time(*at), "resolvable": true,
                "resolved": true,
                // It moves with each push.
                "position": { "new_path": path, "old_path": path, "head_sha": pull.head },
            }));
        }
        notes.push(json!({
            "id": notes.len(), "system": true, "body": text, "author": account(by),
            "created_at": time(*at),
        }));
    }
    notes
        .into_iter()
        .map(|note| json!({ "individual_note": note["system"], "notes": [note] }))
        .collect()
}

fn issue(issue: &Issue) -> Value {
    let closed = issue
        .states
        .last()
        .filter(|(_, state)| *state != IssueState::Reopened);
    let original = closed
        .filter(|(_, state)| *state == IssueState::Duplicate)
        .map(|_| "/issues/1");
    let moved_to = closed
        .filter(|(_, state)| *state == IssueState::Moved)
        .map(|_| 9999);
    json!({
        "id": 9000 + issue.number, "iid": issue.number, "project_id": PROJECT_ID,
        "title": issue.title, "description": null, "labels": [issue.label], "issue_type": "issue",
        "created_at": time(issue.created_at), "updated_at": time(issue.updated_at),
        "closed_at": closed.map(|&(at, _)| time(at)),
        "state": if closed.is_some() { "closed" } else { "opened" },
        "_links": { "closed_as_duplicate_of": original }, "moved_to_id": moved_to,
    })
}

fn account(name: &str) -> Value {
    json!({ "id": name.bytes().map(u64::from).sum::<u64>(), "username": name })
}

fn time(at: Time) -> String {
    at.to_string().replace('Z', ".415Z")
}
