//! What is particular to GitLab.

use serde_json::{Value, json};
use testkit::{AGENT, lines};

use crate::samples::plain;
use crate::support::history::IssueState;
use crate::support::{Forge, Project, Response, Style, assert_has};

fn system_note(text: &str, at: impl ToString) -> Value {
    json!({
        "id": 1, "system": true, "body": text, "created_at": at.to_string(),
        "author": { "id": 3, "username": "bob" },
    })
}

#[test]
fn the_service_is_recognised_from_the_origin() {
    let mut project = plain(Forge::Gitlab, 1);
    project
        .server
        .always("/api/v1/", Response::new(404, "<html>Not found</html>"));
    let user = project.user();
    user.ok("sync");
    assert_eq!(
        user.column("url"),
        json!([format!(
            "{}/shop/payments/-/merge_requests/1",
            project.server.url
        )])
    );
}

#[test]
fn a_hidden_project_and_an_error_with_status_200_are_named() {
    let mut project = plain(Forge::Gitlab, 1);
    let user = project.user();
    user.says(
        "sync --forge gitlab --project shop/other",
        1,
        "shop%2Fother was not found, or is private",
    );
    project.server.next(
        "/discussions",
        [Response::ok(json!({ "message": "Something went wrong" }))],
    );
    user.says(&user.sync_line(), 1, "expected a sequence");
}

#[test]
fn an_empty_first_version_is_not_the_first_revision() {
    let mut project = Project::on(Forge::Gitlab);
    let main = project.main.clone();
    project
        .open("Add it", &[("src/a.py", &lines("a", 3))])
        .merge();
    let version = |id, head: &str, state| {
        json!({
            "id": id, "head_commit_sha": head, "start_commit_sha": main, "state": state,
            "created_at": project.now(),
        })
    };
    let versions = json!([
        version(2, &project.heads[0], "collected"),
        version(1, &main, "empty")
    ]);
    project.server.next("/versions", [Response::ok(versions)]);
    assert_has(
        &project.synced().records()[0],
        json!({ "revision_shas": project.heads, "meaningful_lines": 3 }),
    );
}

#[test]
fn an_old_servers_notes_are_understood() {
    let mut project = Project::on(Forge::Gitlab);
    let bug = project.issue("Wrong", "bug");
    project
        .open("Round", &[("src/a.py", &lines("a", 9))])
        .push(&[("src/a.py", &lines("a", 4))])
        .fixes(bug)
        .merge();
    let merged_at = project.now();
    let ready = system_note("unmarked as a **Work In Progress**", merged_at);
    project.server.next(
        "/discussions",
        [Response::ok(json!([{ "notes": [ready] }]))],
    );
    project
        .server
        .next("/resource_state_events", [Response::ok(json!([]))]);
    let notes = json!([
        system_note("reopened", project.wait(1).now()),
        system_note("closed via merge request !2", merged_at)
    ]);
    project
        .server
        .next("/issues/1/notes", [Response::ok(notes)]);
    assert_has(
        &project.synced().records()[0],
        json!({ "meaningful_lines": 4, "reopened_issue_ids": ["1"] }),
    );
}

#[test]
fn an_outside_trackers_key_is_a_linked_issue() {
    let mut project = plain(Forge::Gitlab, 1);
    project.server.next(
        "/closes_issues",
        [Response::ok(
            json!([{ "id": "PAY-12", "title": "External Issue PAY-12" }]),
        )],
    );
    assert_eq!(
        project.synced().column("linked_issue_ids"),
        json!([["PAY-12"]])
    );
}

#[test]
fn a_long_index_goes_on_by_date_before_the_offset_limit() {
    let mut project = plain(Forge::Gitlab, 1);
    project.history().page_size = 1;
    for _ in 0..60 {
        project
            .open("Abandoned", &[])
            .edit(|pull| pull.is_abandoned = true);
    }
    project.server.intercept(|request| {
        let page: u32 = request.parameter("page")?.parse().unwrap();
        (page > 50).then(|| Response::new(405, "Offset pagination has a maximum allowed offset"))
    });
    assert_eq!(project.synced().column("change_id"), json!(["1"]));
}

#[test]
fn a_squash_behind_a_merge_commit_recovers_its_markers() {
    let mut project = Project::on(Forge::Gitlab);
    project.open(&format!("Add it{AGENT}"), &[("src/a.py", &lines("a", 5))]);
    project.merge_by(Style::SquashAndMerge);
    let squash = project.history().pulls[0].squash.clone();
    let row = project.synced().jsonl("commits").remove(0);
    assert_has(
        &row,
        json!({ "commit": squash, "role": "agent-assisted", "agents": ["claude"] }),
    );
}

#[test]
fn copies_that_a_merge_train_landed_are_found_with_their_revert() {
    let mut project = Project::on(Forge::Gitlab);
    project.open("Add the queue", &[("src/a.py", &lines("a", 8))]);
    project.push(&[("src/b.py", &lines("b", 8))]);
    project.land("Take notes", &[("notes.md", &lines("notes", 2))]);
    project
        .edit(|pull| pull.hides_merge = true)
        .merge_by(Style::Rebase);
    let last_copy = project.main.clone();
    let first_copy = project.repo.git(&["rev-parse", "main~1"]);
    let message = format!("Back out the queue\n\nThis reverts commit {first_copy}.");
    let revert = project.land(&message, &[("src/a.py", &[])]);
    let user = project.synced();
    assert_has(
        &user.records()[0],
        json!({ "merge_sha": last_copy, "reverted_by": [revert] }),
    );
    assert_eq!(user.json("audit")["exclusions"]["off_default_branch"], 0);
}

#[test]
fn an_issue_that_was_moved_is_no_resolved_defect_whatever_the_config() {
    let mut project = Project::on(Forge::Gitlab);
    for state in [IssueState::Fixed, IssueState::Moved] {
        let bug = project.issue("Wrong", "bug");
        project.set_issue(bug, state);
    }
    let user = project.synced();
    user.write(".git-rework.toml", "[audit]\nnot_fixes = ['declined']");
    assert_eq!(user.json("audit")["all"]["reopens"]["window_over"], 1);
}

#[test]
fn a_reply_of_another_shape_names_the_field() {
    let mut project = plain(Forge::Gitlab, 1);
    let user = project.user();
    let version = json!({ "id": 1, "created_at": project.now(), "head_commit_sha": 7 });
    project
        .server
        .next("/versions", [Response::ok(json!([version]))]);
    user.says(
        &user.sync_line(),
        1,
        "at `[0].head_commit_sha`: invalid type: integer",
    );
    project.server.next(
        "/issues?",
        [Response::ok(json!([{ "iid": 1, "state": "opened" }]))],
    );
    user.says(&user.sync_line(), 1, "missing field `updated_at`");
}

#[test]
fn an_old_issue_has_no_time_of_closing_and_only_notes_tell_of_it() {
    for (notes, resolved) in [
        (&["closed"][..], 1),
        (&["moved to shop/tax#7", "closed"], 0),
    ] {
        let mut project = plain(Forge::Gitlab, 0);
        let at = project.now();
        let issue = json!({
            "iid": 1, "title": "Wrong", "description": "", "state": "closed", "labels": ["bug"],
            "created_at": at, "updated_at": at, "closed_at": null,
        });
        let notes: Value = notes.iter().map(|text| system_note(text, at)).collect();
        project
            .server
            .next("/issues?", [Response::ok(json!([issue]))]);
        project
            .server
            .next("/resource_state_events", [Response::ok(json!([]))]);
        project
            .server
            .next("/issues/1/notes", [Response::ok(notes)]);
        assert_eq!(
            project.synced().json("audit")["all"]["reopens"]["window_over"],
            resolved
        );
    }
}
