//! Resolved defects that came back.

use serde_json::json;
use testkit::lines;

use crate::support::history::IssueState;
use crate::support::{Forge, Project, Style, assert_has};

fn fix(project: &mut Project, issue: usize) -> String {
    let tag = format!("fix{}", project.now().seconds());
    project
        .open(
            "Round to even",
            &[(&format!("src/{tag}.py"), &lines(&tag, 3))],
        )
        .fixes(issue)
        .merge()
        .to_string()
}

#[test]
fn a_reopened_defect_is_tied_to_its_fixing_and_its_correcting_change() {
    for mut project in Project::on_each_forge() {
        let bug = project.issue("Totals are a cent off", "bug");
        let fixing = fix(&mut project, bug);
        let resolved_at = project.now();
        project.reopen(bug);
        let reopened_at = project.now();
        let correcting = fix(&mut project, bug);
        let user = project.synced();
        assert_eq!(user.column("linked_issue_ids"), json!([["1"], ["1"]]));
        assert_eq!(user.column("reopened_issue_ids"), json!([["1"], []]));
        let audit = user.json("audit");
        let expected = json!({
            "issue_id": "1", "fixing_changes": [fixing], "resolved_at": resolved_at,
            "reopened_at": reopened_at, "correcting_change": correcting, "same_behaviour": null,
        });
        assert_has(&audit["reopened_defects"][0], expected);
        assert_has(
            &audit["all"]["reopens"],
            json!({ "window_over": 1, "reopened": 1, "thin": true }),
        );
    }
}

#[test]
fn only_defects_count_and_the_config_says_which_those_are() {
    for mut project in Project::on_each_forge() {
        let wish = project.issue("Export is slow", "kind/defect");
        fix(&mut project, wish);
        project.reopen(wish);
        let user = project.synced();
        assert_has(
            &user.records()[0],
            json!({ "linked_issue_ids": ["1"], "reopened_issue_ids": [] }),
        );
        assert_eq!(user.json("audit")["all"]["reopens"]["share"], json!(null));
        user.write(
            ".git-rework.toml",
            "[audit]\ndefect_labels = ['Kind/Defect']",
        );
        assert_eq!(user.column("reopened_issue_ids"), json!([["1"]]));
    }
}

#[test]
fn a_new_issue_may_name_a_recurrence() {
    for mut project in Project::on_each_forge() {
        let [first, second] =
            ["Totals are off", "Taxes are off"].map(|title| project.issue(title, "bug"));
        fix(&mut project, first);
        fix(&mut project, second);
        project.issue("A regression of 2 percent, unlike #2", "question");
        let again = project.issue("Recurrence of #1", "bug");
        let correcting = fix(&mut project, again);
        let user = project.synced();
        assert_eq!(user.column("reopened_issue_ids"), json!([["1"], [], []]));
        let expected = json!({ "recurrence": again.to_string(), "correcting_change": correcting });
        assert_has(&user.json("audit")["reopened_defects"][0], expected);
    }
}

#[test]
fn the_share_takes_reopens_inside_the_window_of_defects_whose_window_is_over() {
    for mut project in Project::on_each_forge() {
        let [soon, late, held, duplicate, young, _open] =
            [0; 6].map(|_| project.issue("Wrong", "bug"));
        [soon, late, held]
            .into_iter()
            .for_each(|bug| _ = fix(&mut project, bug));
        project.set_issue(duplicate, IssueState::Duplicate);
        project.reopen(soon);
        project.wait(31).reopen(late);
        fix(&mut project, young);
        project.reopen(young);
        let user = project.synced();
        let as_of = project.now();
        let reopens = |more: &str| {
            user.json(&format!("audit --as-of {as_of} {more}"))["all"]["reopens"].clone()
        };
        assert_has(
            &reopens(""),
            json!({ "window_over": 3, "reopened": 1, "issues": ["1"] }),
        );
        assert_has(
            &reopens("--window 60"),
            json!({ "window_over": 0, "share": null }),
        );
        assert_eq!(
            user.column("reopened_issue_ids"),
            json!([["1"], ["2"], [], ["5"]])
        );
    }
}

#[test]
fn a_commit_message_links_an_issue_but_not_a_change_request() {
    let mut project = Project::on(Forge::Github);
    project.issue("Wrong", "bug");
    project
        .open("First", &[("src/a.py", &lines("a", 3))])
        .merge();
    project
        .open(
            "Round\n\nFixes #1, fixes #2.",
            &[("src/b.py", &lines("b", 3))],
        )
        .merge_by(Style::Merge);
    assert_eq!(
        project.synced().column("linked_issue_ids"),
        json!([[], ["1"]])
    );
}

#[test]
fn an_earlier_as_of_knows_nothing_of_what_came_later() {
    let mut project = Project::on(Forge::Gitlab);
    let bug = project.issue("Wrong", "bug");
    fix(&mut project, bug);
    let then = project.now();
    let landed = project.main.clone();
    project.reopen(bug);
    project.land(
        &format!("Back out\n\nThis reverts commit {landed}."),
        &[("src/b.py", &lines("b", 1))],
    );
    fix(&mut project, bug);
    let user = project.synced();
    let [record] = &user.jsonl(&format!("audit --as-of {then}"))[..] else {
        panic!("one change had been merged")
    };
    assert_has(
        record,
        json!({ "reverted_by": [], "reopened_issue_ids": [] }),
    );
    assert_has(&user.records()[0], json!({ "reopened_issue_ids": ["1"] }));
    user.says(
        "audit --as-of 9000-01-01",
        0,
        "nothing is known after the sync of",
    );
    assert_eq!(
        user.json("audit --as-of 9000-01-01")["as_of"],
        "9000-01-01T00:00:00Z"
    );
}
