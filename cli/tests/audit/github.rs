//! What is particular to GitHub.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::{Value, json};
use testkit::lines;

use crate::samples::{plain, troubled};
use crate::support::{BOB, Forge, Project, Response, assert_has, github};

fn error(kind: &str, message: &str, path: Value) -> Value {
    json!([{ "type": kind, "message": message, "path": path }])
}

/// Makes the next reply to `Changes` for pull request 1 the usual one, after `alter`.
fn alter_first_change(project: &Project, alter: impl FnOnce(&mut Value)) {
    let request = json!({ "operationName": "Changes", "variables": { "ids": ["N_1"] } });
    let mut reply = json!({ "data": github::data(&request, &project.history()) });
    alter(&mut reply);
    project.server.next("Changes", [Response::ok(reply)]);
}

#[test]
#[ignore = "needs `npm install`, or GITHUB_GRAPHQL_SCHEMA set to that package's schema.json"]
fn queries_and_test_replies_fit_the_published_schema() {
    let installed = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../node_modules/@octokit/graphql-schema/schema.json"
    );
    let schema = std::env::var_os("GITHUB_GRAPHQL_SCHEMA").unwrap_or(installed.into());
    let mut project = troubled(Forge::Github);
    project
        .open_draft("Draft", &[("src/a.py", &lines("a", 1))])
        .request_review(BOB)
        .set_draft(false)
        .set_draft(true)
        .set_draft(false);
    project.synced();
    let log = project
        .server
        .take_log()
        .into_iter()
        .filter(|(request, _)| request.is("/graphql"));
    let exchanges: Value = log
        .map(|(request, reply)| {
            let reply: Value = serde_json::from_slice(&reply.body).unwrap();
            json!({ "request": request.json(), "reply": reply })
        })
        .collect();

    let mut node = Command::new("node");
    node.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/audit/check_schema.js"
    ))
    .arg(schema);
    let mut node = node
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("node is on PATH");
    node.stdin
        .take()
        .unwrap()
        .write_all(exchanges.to_string().as_bytes())
        .unwrap();
    let checked = String::from_utf8(node.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(
        checked.trim(),
        "ChangeIndex Changes IssueIndex IssueTypes Issues Project"
    );
}

#[test]
fn a_token_is_needed() {
    let mut project = plain(Forge::Github, 0);
    let mut user = project.user();
    user.variables.clear();
    user.says("sync --forge github", 1, "GitHub needs a token");
}

#[test]
fn errors_that_come_with_status_200_are_read() {
    let mut project = plain(Forge::Github, 1);
    let user = project.user();
    let missing = error(
        "NOT_FOUND",
        "Could not resolve to a Repository",
        json!(["repository"]),
    );
    project.server.next(
        "Project",
        [Response::ok(
            json!({ "data": { "repository": null }, "errors": missing }),
        )],
    );
    user.says(&user.sync_line(), 1, "Could not resolve to a Repository");

    let exhausted = Response::ok(
        json!({ "errors": error("RATE_LIMITED", "API rate limit exceeded", json!(null)) }),
    );
    let secondary = Response::new(
        403,
        json!({ "message": "You have exceeded a secondary rate limit" }),
    );
    let exhausted = exhausted
        .with("x-ratelimit-remaining", 0)
        .with("x-ratelimit-reset", 1);
    project
        .server
        .next("Changes", [exhausted, secondary.with("retry-after", 0)]);
    user.says(&user.sync_line(), 0, "is limiting requests");
    assert_eq!(user.column("status"), json!(["measured"]));
}

#[test]
fn a_withheld_list_is_unknown_and_not_empty_until_a_later_sync_brings_it() {
    let mut project = Project::on(Forge::Github);
    project
        .open("Add it", &[("src/a.py", &lines("a", 3))])
        .request_changes()
        .merge();
    alter_first_change(&project, |reply| {
        reply["data"]["nodes"][0]["reviews"] = Value::Null;
        reply["errors"] = error(
            "FORBIDDEN",
            "Resource not accessible",
            json!(["nodes", 0, "reviews"]),
        );
    });
    let user = project.synced();
    assert_has(
        &user.records()[0],
        json!({ "status": "unmeasurable", "review_rounds": null }),
    );
    project.sync(&user);
    assert_has(
        &user.records()[0],
        json!({ "status": "measured", "review_rounds": 1 }),
    );
}

#[test]
fn a_pull_request_that_was_deleted_meanwhile_is_left_out() {
    let mut project = plain(Forge::Github, 1);
    let gone = json!({
        "data": { "nodes": [null] }, "errors": error("NOT_FOUND", "No node", json!(["nodes", 0])),
    });
    project.server.next("Changes", [Response::ok(gone)]);
    assert_eq!(project.synced().records().len(), 0);
}

#[test]
fn a_query_that_is_too_heavy_is_halved() {
    let mut project = plain(Forge::Github, 4);
    let too_much = json!({
        "data": null, "errors": error("RESOURCE_LIMITS_EXCEEDED", "Too much", json!(["nodes", 1])),
    });
    project
        .server
        .next("Changes", [Response::new(502, ""), Response::ok(too_much)]);
    assert_eq!(project.synced().records().len(), 4);
    let sizes = project.server.take_requests("Changes").into_iter();
    let sizes: Vec<_> = sizes
        .map(|request| request.json()["variables"]["ids"].as_array().unwrap().len())
        .collect();
    assert_eq!(sizes, [4, 2, 1, 1, 2]);
}

#[test]
fn a_change_that_always_times_out_is_unmeasurable_until_it_can_be_read() {
    let mut project = plain(Forge::Github, 1);
    project.server.intercept(|request| {
        (request.is("Changes") && request.json()["variables"]["light"] != true)
            .then(|| Response::new(504, ""))
    });
    assert_eq!(project.synced().column("status"), json!(["unmeasurable"]));
    project.server.behave();
    assert_eq!(project.synced().column("status"), json!(["measured"]));
}

#[test]
fn a_dismissed_request_for_changes_is_still_a_round_and_a_pending_one_is_not() {
    for (state, rounds) in [("DISMISSED", 1), ("PENDING", 0)] {
        let mut project = Project::on(Forge::Github);
        project
            .open("Add it", &[("src/a.py", &lines("a", 3))])
            .request_changes()
            .merge();
        alter_first_change(&project, |reply| {
            let pull = &mut reply["data"]["nodes"][0];
            pull["reviews"]["nodes"][0]["state"] = state.into();
            let review = json!({ "id": pull["reviews"]["nodes"][0]["id"] });
            let dismissal = json!({
                "__typename": "ReviewDismissedEvent", "review": review,
                "previousReviewState": "CHANGES_REQUESTED",
            });
            pull["events"]["nodes"] = if state == "DISMISSED" {
                json!([dismissal])
            } else {
                json!([null])
            };
        });
        assert_eq!(project.synced().column("review_rounds"), json!([rounds]));
    }
}

#[test]
fn a_force_push_whose_commit_was_collected_loses_the_first_revision() {
    let mut project = Project::on(Forge::Github);
    project
        .open("Add it", &[("src/a.py", &lines("a", 3))])
        .force_push(&[])
        .merge();
    alter_first_change(&project, |reply| {
        reply["data"]["nodes"][0]["events"]["nodes"][0]["beforeCommit"] = Value::Null
    });
    assert_has(
        &project.synced().records()[0],
        json!({ "status": "unmeasurable", "first_review_sha": null }),
    );
}

#[test]
fn a_stacked_change_does_not_own_the_lines_beneath_it() {
    let mut project = Project::on(Forge::Github);
    project.open("Beneath", &[("src/a.py", &lines("a", 9))]);
    let main = project.main.clone();
    let beneath = project.heads[0].clone();
    project.main = beneath;
    project.open("On top", &[("src/b.py", &lines("b", 4))]).main = main;
    let landed = project.land("Beneath (#1)", &[("src/a.py", &lines("a", 9))]);
    let now = project.now();
    project.history().pulls[0].merge = Some((now, landed));
    project.rebase(&[]).merge();
    let request = json!({ "operationName": "Changes", "variables": { "ids": ["N_2", "N_1"] } });
    let mut data = github::data(&request, &project.history());
    let retargeted =
        json!({ "__typename": "AutomaticBaseChangeSucceededEvent", "formerTarget": "topic1" });
    data["nodes"][0]["events"]["nodes"]
        .as_array_mut()
        .unwrap()
        .push(retargeted);
    project
        .server
        .next("Changes", [Response::ok(json!({ "data": data }))]);
    assert_eq!(project.synced().column("meaningful_lines"), json!([9, 4]));
}

#[test]
fn the_issue_type_makes_a_defect_where_the_server_has_types() {
    let mut project = Project::on(Forge::Github);
    let bug = project.issue("Wrong", "type Bug");
    project
        .open("Round", &[("src/a.py", &lines("a", 3))])
        .fixes(bug)
        .merge();
    project.reopen(bug);
    assert_eq!(
        project.synced().column("reopened_issue_ids"),
        json!([["1"]])
    );
    let unknown =
        json!({ "errors": [{ "message": "Field 'issueType' doesn't exist on type 'Issue'" }] });
    project.server.always("IssueTypes", Response::ok(unknown));
    assert_eq!(project.synced().column("reopened_issue_ids"), json!([[]]));
}

#[test]
fn a_cursor_that_repeats_ends_the_sync() {
    let mut project = plain(Forge::Github, 0);
    let index = json!({ "nodes": [], "pageInfo": { "hasNextPage": true, "endCursor": "same" } });
    project.server.always(
        "ChangeIndex",
        Response::ok(json!({ "data": { "repository": { "index": index } } })),
    );
    project
        .user()
        .says("sync --forge github", 1, "lacks a new cursor");
}

#[test]
fn a_query_that_went_wrong_under_status_200_is_asked_again_in_the_index_and_on_later_pages() {
    let message = "Something went wrong while executing your query. This may be the result of a \
                   timeout, or it could be a GitHub bug.";
    let went_wrong = Response::ok(json!({ "data": null, "errors": [{ "message": message }] }));
    let mut project = Project::on(Forge::Github);
    project.open("Add it", &[("src/a.py", &lines("a", 3))]);
    project.label("a").label("b").label("ai-assisted").merge();
    project.server.next("ChangeIndex", [went_wrong.clone()]);
    let has_failed = AtomicBool::new(false);
    project.server.intercept(move |request| {
        let is_later_page = request.json()["variables"]["labels"].is_string();
        (is_later_page && !has_failed.swap(true, SeqCst)).then(|| went_wrong.clone())
    });
    assert_eq!(
        project.synced().column("labels"),
        json!([["a", "b", "ai-assisted"]])
    );
    let log = project.server.take_log();
    let failures = log
        .iter()
        .filter(|(_, reply)| reply.body.starts_with(b"{\"data\":null"));
    assert_eq!(failures.count(), 2);
}

#[test]
fn commits_that_a_force_push_took_from_the_base_are_not_the_changes_own() {
    let mut project = Project::on(Forge::Github);
    let start = project.main.clone();
    let dropped = project.land("Try a cache", &[("src/cache.py", &lines("cache", 9))]);
    project.open("Add it", &[("src/a.py", &lines("a", 4))]);
    project.repo.git(&["update-ref", "refs/heads/main", &start]);
    project.main = start;
    project.rebase(&[]).merge();
    alter_first_change(&project, |reply| {
        let events = reply["data"]["nodes"][0]["events"]["nodes"]
            .as_array_mut()
            .unwrap();
        events.push(base_force_push(&dropped));
    });
    let expected = json!({ "base_sha": dropped, "meaningful_lines": 4, "rewritten_lines": 0 });
    assert_has(&project.synced().records()[0], expected);
}

fn base_force_push(before: &str) -> Value {
    json!({ "__typename": "BaseRefForcePushedEvent", "beforeCommit": { "oid": before } })
}

#[test]
fn a_missing_field_is_named_and_not_taken_for_an_empty_one() {
    for (field, words) in [
        ("title", "missing field `title`"),
        ("reviews", "the list `reviews`"),
    ] {
        let mut project = plain(Forge::Github, 1);
        alter_first_change(&project, |reply| {
            reply["data"]["nodes"][0]
                .as_object_mut()
                .unwrap()
                .remove(field);
        });
        project.user().says("sync --forge github", 1, words);
    }
}
