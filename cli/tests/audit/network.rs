//! Paging, incremental runs, limits and failures, which all clients meet alike.

use serde_json::json;
use testkit::lines;

use crate::samples::{add_change, plain};
use crate::support::{BOB, Forge, GHOST, Project, Request, Response, Verdict, assert_has};

/// How the index of changes, and the details of one, are asked for.
fn requests(forge: Forge) -> (&'static str, &'static str) {
    if forge == Forge::Github {
        ("ChangeIndex", "Changes")
    } else {
        ("/merge_requests?", "/versions")
    }
}

fn on_each_forge(changes: usize) -> [Project; 2] {
    [Forge::Github, Forge::Gitlab].map(|forge| plain(forge, changes))
}

#[test]
fn every_list_is_read_to_its_end_past_an_empty_page() {
    for mut project in on_each_forge(4) {
        let bugs = [0; 5].map(|_| project.issue("Wrong", "bug"));
        project
            .open("Long", &[("src/a.py", &lines("a", 9))])
            .label("a")
            .label("b")
            .label("ai-assisted");
        for (round, bug) in bugs.into_iter().enumerate() {
            project
                .fixes(bug)
                .thread(BOB, "src/a.py", "Wrong")
                .force_push(&[("src/a.py", &lines("a", 8 - round))]);
        }
        project.merge();
        bugs.into_iter().for_each(|bug| project.reopen(bug));
        let records = project.synced().records();
        let expected = json!({
            "revision_shas": project.heads, "review_rounds": 5, "assistant_exposure": "declared",
            "reopened_issue_ids": ["5", "6", "7", "8", "9"],
        });
        assert_eq!(records.len(), 5);
        assert_has(&records[4], expected);
    }
}

#[test]
fn a_project_with_no_changes_has_an_empty_audit() {
    for mut project in on_each_forge(0) {
        let user = project.synced();
        assert_eq!(user.json("audit")["all"]["rewriting"]["share"], json!(null));
        assert!(user.ok("audit").contains("0 merged changes"));
    }
}

#[test]
fn a_later_sync_asks_only_for_what_is_new_or_open() {
    for mut project in on_each_forge(3) {
        let user = project.synced();
        let before = user.records();
        add_change(&mut project);
        project.server.take_log();
        assert!(
            project
                .sync(&user)
                .contains("1 change and 0 issues new or updated")
        );
        let asked = project.server.take_requests(requests(project.forge).1);
        let ids = |request: &Request| {
            request.json()["variables"]["ids"]
                .as_array()
                .map_or(1, Vec::len)
        };
        // The newest of the earlier ones lies in the overlap.
        assert_eq!(asked.iter().map(ids).sum::<usize>(), 2);
        assert_eq!(user.records()[..3], before);
    }
}

#[test]
fn since_shortens_the_first_sync_and_lets_a_later_one_reach_back() {
    for mut project in on_each_forge(2) {
        let since = project.wait(1).now();
        add_change(&mut project);
        let user = project.user();
        user.ok(&format!("{} --since {since}", user.sync_line()));
        project.sync(&user);
        assert_eq!(user.column("change_id"), json!(["3"]));
        user.ok(&format!("{} --since 2020-01-01", user.sync_line()));
        assert_eq!(user.column("change_id"), json!(["1", "2", "3"]));
    }
}

#[test]
fn what_a_service_forgets_stays_in_the_store() {
    for mut project in on_each_forge(0) {
        project
            .open("Add it", &[("src/a.py", &lines("a", 9))])
            .request_changes();
        project.force_push(&[("src/a.py", &lines("a", 4))]).merge();
        let user = project.synced();
        let before = user.records();
        project
            .wait(1)
            .edit(|pull| (pull.events, pull.author) = (Vec::new(), GHOST));
        project.sync(&user);
        assert_eq!(user.records(), before);
    }
}

#[test]
fn deleted_users_stop_nothing() {
    for mut project in on_each_forge(0) {
        project
            .open("Add it", &[("src/a.py", &lines("a", 9))])
            .edit(|pull| pull.author = GHOST);
        project.review(GHOST, Verdict::RequestChanges, None).merge();
        assert_has(
            &project.synced().records()[0],
            json!({ "status": "measured", "review_rounds": 1, "by_bot": false }),
        );
    }
}

#[test]
fn limits_bad_gateways_and_cut_connections_are_waited_out() {
    for mut project in on_each_forge(1) {
        let (index, details) = requests(project.forge);
        let limited = Response::new(429, "Retry later\n").with("retry-after", 0);
        project.server.next(
            index,
            [limited, Response::new(502, "<html>Bad gateway</html>")],
        );
        project.server.next(details, [Response::cut()]);
        project
            .server
            .next("/git-upload-pack", [Response::new(502, "")]);
        let user = project.user();
        user.says(&user.sync_line(), 0, "is limiting requests; waiting 0 s");
        assert_eq!(user.column("status"), json!(["measured"]));
    }
}

#[test]
fn a_refusal_names_its_cause_and_leaves_the_last_audit_as_it_was() {
    for mut project in on_each_forge(1) {
        let user = project.synced();
        let before = user.ok("audit --format json");
        for (response, words) in [
            (
                Response::new(401, json!({ "message": "Bad credentials" })),
                "wants a valid token: status 401 (Bad",
            ),
            (Response::new(403, "Forbidden"), "refused access"),
            (
                Response::new(404, "Not Found"),
                "was not found, or is private",
            ),
            (
                Response::new(200, "<html>Sign in</html>"),
                "did not answer in JSON",
            ),
            (
                Response::ok(json!({ "unexpected": true })),
                "has another shape",
            ),
            (
                Response::new(429, "").with("retry-after", 86400),
                "asks to wait another 86400 s",
            ),
        ] {
            project.server.next(requests(project.forge).0, [response]);
            user.says(&user.sync_line(), 1, words);
        }
        assert_eq!(user.ok("audit --format json"), before);
    }
}

#[test]
fn a_service_that_stays_down_ends_the_sync_with_advice() {
    let mut project = plain(Forge::Gitlab, 1);
    project
        .server
        .always("/versions", Response::new(502, "").with("retry-after", 0));
    let user = project.user();
    user.says(
        &user.sync_line(),
        1,
        "failed 5 times, last with: status 502",
    );
    user.says("audit", 1, "no sync has run to its end");
}

#[test]
fn a_failed_fetch_is_not_taken_for_a_lost_commit() {
    let mut project = plain(Forge::Github, 1);
    project.server.intercept(|request| {
        let wanted = String::from_utf8_lossy(&request.body);
        wanted
            .contains("command=fetch")
            .then(|| Response::new(502, ""))
    });
    let user = project.user();
    user.says(&user.sync_line(), 1, "cannot fetch from");
    project.server.behave();
    project.sync(&user);
    assert_eq!(user.column("status"), json!(["measured"]));
}

#[test]
fn a_fetch_that_is_limited_waits_as_long_as_the_server_asks() {
    let mut project = plain(Forge::Github, 1);
    let user = project.user();
    // Each time, git is refused and the server is then asked how long to wait.
    let limited = Response::new(429, "Too many requests").with("retry-after", 0);
    project.server.next("/info/refs", vec![limited; 8]);
    user.says(
        &user.sync_line(),
        0,
        "payments.git is limiting requests; waiting 0 s",
    );
    assert_eq!(user.column("status"), json!(["measured"]));

    project.server.always(
        "/info/refs",
        Response::new(429, "").with("retry-after", 86400),
    );
    user.says(&user.sync_line(), 1, "asks to wait another 86400 s");
}
