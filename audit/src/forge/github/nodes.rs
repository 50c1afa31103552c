//! GitHub's pull requests and issues as facts.

use serde_json::Value;

use crate::facts::{
    ChangeRequest, DraftSwitch, Issue, Person, Push, PushLog, Review, State, Thread, Transition,
    Verdict,
};
use crate::forge::json::Json;
use git_rework_core::model::Result;

pub(super) fn change(pull: &Value, repository_id: &str) -> Result<ChangeRequest> {
    let closed_issue = |issue: &Value| match &issue["repository"] {
        repository if repository["id"] == repository_id => issue["number"].text(),
        elsewhere => format!(
            "{}#{}",
            elsewhere["nameWithOwner"].text(),
            issue["number"].text()
        ),
    };
    let reviews: Vec<_> = pull["reviews"]["nodes"]
        .items()
        .filter_map(|node| review(node, pull))
        .collect();
    let mut change = ChangeRequest {
        id: pull.required_number("number")?,
        handle: pull["id"].text(),
        title: pull["title"].text(),
        body: pull["body"].text(),
        state: match pull["state"].as_str() {
            Some("MERGED") => State::Merged,
            Some("CLOSED") => State::Abandoned,
            _ => State::Open,
        },
        author: person(&pull["author"]),
        labels: labels(pull),
        branch: pull["headRefName"].text(),
        created_at: pull.required_time("createdAt")?,
        updated_at: pull.required_time("updatedAt")?,
        merged_at: pull["mergedAt"].time(),
        head: pull["headRefOid"].commit(),
        merge: pull["mergeCommit"]["oid"].commit(),
        target_commits: pull["baseRefOid"].commit().into_iter().collect(),
        is_draft: pull["isDraft"] == true,
        push_log: PushLog::ForcedOnly,
        threads: pull["threads"]["nodes"]
            .items()
            .filter_map(|node| thread(node, &reviews))
            .collect(),
        reviews,
        closes: pull["closes"]["nodes"].items().map(closed_issue).collect(),
        ..ChangeRequest::default()
    };
    for event in pull["events"]["nodes"].items() {
        change
            .former_targets
            .extend(event["formerTarget"].as_str().map(str::to_owned));
        let Some(at) = event["createdAt"].time() else {
            continue;
        };
        match event["__typename"].as_str() {
            Some("ReadyForReviewEvent") => change.draft_switches.push(DraftSwitch {
                at,
                to_draft: false,
            }),
            Some("ConvertToDraftEvent") => change
                .draft_switches
                .push(DraftSwitch { at, to_draft: true }),
            Some("HeadRefForcePushedEvent") => {
                let (before, head) = (
                    event["beforeCommit"]["oid"].commit(),
                    event["afterCommit"]["oid"].commit(),
                );
                change.pushes.push(Push {
                    at,
                    head,
                    is_forced: true,
                    before,
                });
            }
            _ => {}
        }
    }
    // One commit that was never replaced can only have opened it.
    if change.pushes.is_empty() && pull["commits"]["totalCount"] == 1 && pull["events"].is_object()
    {
        change.pushes.push(Push {
            at: change.created_at,
            head: change.head,
            is_forced: false,
            before: None,
        });
    }
    Ok(change)
}

fn review(node: &Value, pull: &Value) -> Option<Review> {
    let dismissal = pull["events"]["nodes"]
        .items()
        .find(|event| event["review"]["id"] == node["id"]);
    let verdict = match dismissal
        .map_or(&node["state"], |event| &event["previousReviewState"])
        .as_str()?
    {
        "CHANGES_REQUESTED" => Verdict::ChangesRequested,
        "APPROVED" => Verdict::Approved,
        "COMMENTED" | "DISMISSED" => Verdict::Commented,
        _ => return None,
    };
    Some(Review {
        id: node["id"].text(),
        at: node["submittedAt"].time()?,
        by: person(&node["author"]),
        verdict,
        commit: node["commit"]["oid"].commit(),
        text: node["body"].excerpt(),
    })
}

fn thread(node: &Value, reviews: &[Review]) -> Option<Thread> {
    let comment =
        Some(&node["opening"]["nodes"][0]).filter(|comment| comment["state"] != "PENDING")?;
    let review = reviews
        .iter()
        .find(|review| comment["pullRequestReview"]["id"] == *review.id);
    Some(Thread {
        id: node["id"].text(),
        // Nobody sees a comment before its review is submitted.
        at: comment["createdAt"]
            .time()
            .max(review.map(|review| review.at))?,
        by: person(&comment["author"]),
        path: node["path"].text(),
        commit: comment["originalCommit"]["oid"].commit(),
        in_approval: review.is_some_and(|review| review.verdict == Verdict::Approved),
        text: comment["body"].excerpt(),
    })
}

pub(super) fn issue(node: &Value, repository_id: &str) -> Result<Issue> {
    let events = || node["events"]["nodes"].items();
    let transition = |event: &Value| {
        Some(Transition {
            at: event["createdAt"].time()?,
            is_close: event["__typename"] == "ClosedEvent",
            resolution: event["stateReason"].as_str().map(str::to_owned),
            commit: event["closer"]["oid"].commit(),
            nearby_commit: None,
        })
    };
    let closers = events()
        .map(|event| &event["closer"])
        .filter(|closer| closer["repository"]["id"] == repository_id);
    Ok(Issue {
        id: node.required_number("number")?,
        handle: node["id"].text(),
        title: node["title"].text(),
        body: node["body"].text(),
        labels: labels(node),
        created_at: node.required_time("createdAt")?,
        updated_at: node.required_time("updatedAt")?,
        transitions: events().filter_map(transition).collect(),
        closers: closers.map(|pull| pull["number"].text()).collect(),
        ..Issue::default()
    })
}

fn person(actor: &Value) -> Option<Person> {
    let (login, is_bot) = (actor["login"].as_str()?, actor["__typename"] == "Bot");
    // GraphQL leaves out the suffix under which an app is known everywhere else.
    let suffix = if is_bot && !login.ends_with("[bot]") {
        "[bot]"
    } else {
        ""
    };
    Some(Person {
        login: format!("{login}{suffix}"),
        is_bot,
    })
}

fn labels(node: &Value) -> Vec<String> {
    node["labels"]["nodes"]
        .items()
        .map(|label| label["name"].text())
        .collect()
}
