//! Jira as a source of defects. The replies were written from Atlassian's docs, not recorded.

use serde_json::{Value, json};
use testkit::lines;

use crate::support::{Forge, Project, Request, Response, Server, User, assert_has};

const TOKEN: &str = "made-up-jira-token-0123456789";
/// Of `ann@example.com` and the token.
const BASIC: &str = "Basic YW5uQGV4YW1wbGUuY29tOm1hZGUtdXAtamlyYS10b2tlbi0wMTIzNDU2Nzg5";
const TO_DO: &str = "1";
const RESOLVED: &str = "5";
const CLOSED: &str = "6";

fn day(number: u32) -> String {
    format!("2025-01-{number:02}T21:49:52.514+0800")
}

/// Each move is a day and the status that it led to. Its author's account has been deleted.
fn issue(id: u32, resolution: &str, moves: &[(u32, &str)]) -> Value {
    let entry = |&(at, to): &(u32, &str)| {
        json!({
            "id": at, "created": day(at), "items": [{ "field": "status", "to": to }],
        })
    };
    let newest_first: Vec<_> = moves.iter().rev().map(entry).collect();
    json!({
        "id": format!("1000{id}"), "key": format!("PAY-{id}"),
        "fields": {
            "summary": "Totals are off", "issuetype": { "name": "Bug" }, "labels": [],
            "issuelinks": [], "resolution": { "name": resolution }, "created": day(id),
            "updated": day(20), "description": null,
        },
        "changelog": { "total": moves.len(), "histories": newest_first },
    })
}

/// PAY-1 was reopened and PAY-2 recurred as PAY-9. PAY-3 held, and PAY-4 was never fixed.
fn issues() -> Vec<Value> {
    let mut recurrence = issue(9, "", &[]);
    recurrence["fields"]["issuelinks"] =
        json!([{ "type": { "name": "Regression" }, "inwardIssue": { "key": "PAY-2" } }]);
    vec![
        issue(1, "Fixed", &[(5, RESOLVED), (8, TO_DO)]),
        issue(2, "Fixed", &[(5, RESOLVED)]),
        issue(
            3,
            "Fixed",
            &[(5, RESOLVED), (6, CLOSED), (7, "a status that is gone")],
        ),
        issue(4, "Won't Fix", &[(5, CLOSED)]),
        recurrence,
    ]
}

fn answer(request: &Request, is_cloud: bool) -> Response {
    let expected = if is_cloud {
        BASIC.to_owned()
    } else {
        format!("Bearer {TOKEN}")
    };
    if request.header("authorization") != expected {
        return Response::new(401, "Client must be authenticated to access this resource.");
    }
    let status = |id, category| json!({ "id": id, "statusCategory": { "key": category } });
    let mut all = issues();
    let start = request
        .parameter("startAt")
        .map_or(0, |start| start.parse().unwrap());
    Response::ok(match request.path().trim_start_matches("/rest/api") {
        "/2/myself" => json!({ "displayName": "Ann" }),
        "/2/project/PAY" => json!({ "id": "10000", "key": "PAY" }),
        "/2/project/PAID" => {
            let complaint = "No project could be found with key 'PAID'.";
            return Response::new(404, json!({ "errorMessages": [complaint] }));
        }
        "/2/serverInfo" => json!({ "deploymentType": if is_cloud { "Cloud" } else { "Server" } }),
        "/2/status" => json!([
            status(TO_DO, "new"),
            status(RESOLVED, "done"),
            status(CLOSED, "done")
        ]),
        "/2/search" if !is_cloud => {
            json!({ "startAt": start, "total": 5, "issues": all[start..(start + 2).min(5)] })
        }
        "/3/search/jql" if is_cloud => {
            // The expansion holds only the newest part of a long history.
            all[0]["changelog"]["histories"]
                .as_array_mut()
                .unwrap()
                .pop();
            match request.parameter("nextPageToken").as_deref() {
                None => json!({ "issues": all[..2], "nextPageToken": "empty" }),
                Some("empty") => json!({ "issues": [], "nextPageToken": "last" }),
                Some(_) => json!({ "issues": all[2..], "isLast": true }),
            }
        }
        "/3/issue/10001/changelog" => {
            json!({
                "total": 2, "isLast": start == 1,
                "values": [all[0]["changelog"]["histories"][1 - start]],
            })
        }
        _ => {
            return Response::new(
                410,
                json!({ "errorMessages": ["The requested API has been removed."] }),
            );
        }
    })
}

/// Changes 1 to 3 name PAY-1 to PAY-3: in the title, in a commit message, and beside another
/// project's key.
fn set_up(is_cloud: bool) -> (Project, Server, User) {
    let mut project = Project::on(Forge::Github);
    for (message, tag) in [
        ("PAY-1: round", "a"),
        ("Round\n\nFor pay-2.", "b"),
        ("PAY-3, OPS-7: use UTF-8", "c"),
    ] {
        project
            .open(message, &[(&format!("src/{tag}.py"), &lines(tag, 3))])
            .merge();
    }
    let jira = Server::start(move |request| answer(request, is_cloud));
    let mut user = project.user();
    user.variables.extend([
        ("JIRA_URL", jira.url.clone()),
        ("JIRA_API_TOKEN", TOKEN.to_owned()),
    ]);
    user.variables
        .extend(is_cloud.then(|| ("JIRA_EMAIL", "ann@example.com".to_owned())));
    user.write(".git-rework.toml", "[audit]\njira_projects = ['PAY']");
    (project, jira, user)
}

#[test]
fn cloud_and_data_center_give_the_same_defects() {
    for is_cloud in [true, false] {
        let (mut project, jira, user) = set_up(is_cloud);
        let limited = Response::new(429, "").with("retry-after", 0);
        jira.next(
            "/search",
            [limited, Response::new(502, ""), Response::cut()],
        );
        project.sync(&user);
        assert_eq!(
            user.column("linked_issue_ids"),
            json!([["PAY-1"], ["PAY-2"], ["PAY-3"]])
        );
        assert_eq!(
            user.column("reopened_issue_ids"),
            json!([["PAY-1"], ["PAY-2"], []])
        );
        assert_has(
            &user.json("audit")["all"]["reopens"],
            json!({ "window_over": 3, "reopened": 2 }),
        );
    }
}

#[test]
fn a_later_search_starts_in_epoch_milliseconds_and_each_token_stays_with_its_service() {
    let (mut project, jira, user) = set_up(false);
    project.sync(&user);
    jira.take_log();
    project.sync(&user);
    let jql = jira.take_requests("/search")[0].parameter("jql").unwrap();
    assert_eq!(
        jql,
        "project in (\"PAY\") AND updated >= 1737380392000 ORDER BY created ASC"
    );
    assert!(
        project
            .server
            .take_requests("/")
            .iter()
            .all(|request| !request.header("authorization").contains(TOKEN))
    );
}

#[test]
fn refusals_are_named() {
    let (_project, jira, user) = set_up(true);
    let ignored_token =
        Response::ok(json!({})).with("x-seraph-loginreason", "AUTHENTICATED_FAILED");
    let no_project = Response::new(
        400,
        json!({ "errorMessages": ["The value 'PAY' does not exist."] }),
    );
    let endless = Response::ok(json!({ "issues": [], "nextPageToken": "same" }));
    for (path, response, words) in [
        ("/myself", Response::new(401, ""), "Set JIRA_API_TOKEN"),
        ("/myself", ignored_token, "did not accept the token"),
        ("/serverInfo", Response::new(404, ""), "was not found"),
        ("/search", no_project, "The value 'PAY' does not exist"),
        (
            "/search",
            Response::ok(json!({ "errorMessages": ["Try again"] })),
            "missing field `issues`",
        ),
        ("/search", endless, "lacks a new page token"),
    ] {
        jira.always(path, response);
        user.says(&user.sync_line(), 1, words);
        jira.behave();
    }
}

#[test]
fn half_a_set_up_is_pointed_out() {
    let (_project, _jira, user) = set_up(true);
    user.write(".git-rework.toml", "");
    user.says(&user.sync_line(), 0, "no `jira_projects`");
}

#[test]
fn an_unknown_project_does_not_pass_for_an_empty_one() {
    let (_project, jira, user) = set_up(true);
    jira.always(
        "/search",
        Response::ok(json!({ "issues": [], "isLast": true })),
    );
    user.write(
        ".git-rework.toml",
        "[audit]\njira_projects = ['PAY', 'PAID']",
    );
    user.says(
        &user.sync_line(),
        1,
        "has no project PAID that this account can browse",
    );
}

#[test]
fn a_retired_status_is_known_by_its_resolution_or_else_by_its_name() {
    let mut by_resolution = issue(1, "Fixed", &[(5, "90"), (8, "91")]);
    for (position, resolution) in [(1, json!("Fixed")), (0, json!(null))] {
        let items = &mut by_resolution["changelog"]["histories"][position]["items"];
        let item = json!({ "field": "resolution", "toString": resolution });
        items.as_array_mut().unwrap().push(item);
    }
    let mut by_name = issue(2, "Fixed", &[(5, RESOLVED), (8, "4")]);
    by_name["changelog"]["histories"][0]["items"][0]["toString"] = json!("Reopened");

    let (mut project, jira, user) = set_up(false);
    let found = json!({ "startAt": 0, "total": 2, "issues": [by_resolution, by_name] });
    jira.always("/search", Response::ok(found));
    project.sync(&user);
    assert_eq!(
        user.column("reopened_issue_ids"),
        json!([["PAY-1"], ["PAY-2"], []])
    );
}

#[test]
fn a_status_that_a_new_workflow_resets_is_no_reopening() {
    let moves = [(5, RESOLVED), (6, TO_DO), (7, TO_DO), (8, CLOSED)];
    let mut migrated = issue(1, "Fixed", &moves);
    let (mut project, jira, user) = set_up(false);
    let found = |issue: &Value| Response::ok(json!({ "total": 1, "issues": [issue] }));
    jira.next("/search", [found(&migrated)]);
    project.sync(&user);
    assert_eq!(user.records()[0]["reopened_issue_ids"], json!(["PAY-1"]));

    let items = &mut migrated["changelog"]["histories"][2]["items"];
    let item = json!({ "field": "Workflow", "toString": "Simplified" });
    items.as_array_mut().unwrap().push(item);
    jira.next("/search", [found(&migrated)]);
    project.sync(&user);
    assert_eq!(user.records()[0]["reopened_issue_ids"], json!([]));
}
