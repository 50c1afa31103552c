//! Reverts of change requests, and their share.

use serde_json::json;
use testkit::{lines, overwrite};

use crate::support::{Forge, Project, Style, assert_has, redesign};

/// Merges a change that adds one file, and returns the commit that landed.
fn merge(project: &mut Project, tag: &str, style: Style) -> String {
    project
        .open(
            &format!("Add {tag}"),
            &[(&format!("src/{tag}.py"), &lines(tag, 8))],
        )
        .merge_by(style);
    project.main.clone()
}

fn revert(project: &mut Project, tag: &str, commit: &str) -> String {
    project.land(
        &format!("Back out {tag}\n\nThis reverts commit {commit}."),
        &[(&format!("src/{tag}.py"), &[])],
    )
}

#[test]
fn a_revert_finds_its_change_however_that_was_merged() {
    for mut project in Project::on_each_forge() {
        let styles = [
            ("a", Style::Squash),
            ("b", Style::Merge),
            ("c", Style::Rebase),
            ("d", Style::FastForward),
        ];
        let reverts = styles.map(|(tag, style)| {
            let landed = merge(&mut project, tag, style);
            [revert(&mut project, tag, &landed)]
        });
        assert_eq!(project.synced().column("reverted_by"), json!(reverts));
    }
}

#[test]
fn a_silent_inverse_is_a_revert_but_a_deletion_that_restores_nothing_is_not() {
    let mut project = Project::on(Forge::Github);
    let old = lines("old", 12);
    project.land("Add the ledger", &[("src/a.py", &old)]);
    project
        .open(
            "Batch entries",
            &[("src/a.py", &overwrite(&old, 2, &redesign("a", 6)))],
        )
        .merge();
    let inverse = project.land("Go back", &[("src/a.py", &old)]);
    project
        .open(
            "Batch again",
            &[("src/a.py", &overwrite(&old, 2, &redesign("b", 6)))],
        )
        .merge();
    project.land(
        "Drop batching",
        &[("src/a.py", &[&old[..2], &old[8..]].concat())],
    );
    assert_eq!(
        project.synced().column("reverted_by"),
        json!([[inverse], []])
    );
}

#[test]
fn a_revert_that_only_a_title_announces_is_a_candidate_and_undoing_that_is_a_reland() {
    let mut project = Project::on(Forge::Github);
    merge(&mut project, "a", Style::Merge);
    let switch = |project: &mut Project, title: &str, flag: &str| {
        project
            .open("Flip the flag", &[("flags.py", &lines(flag, 1))])
            .edit(|pull| pull.title = title.to_owned());
        project.merge_by(Style::Merge);
        project.main.clone()
    };
    let revert = switch(&mut project, "Revert \"Add a\"", "off");
    switch(&mut project, "Revert \"Revert \"Add a\"\"", "on");
    let user = project.synced();
    assert_eq!(user.column("reverted_by"), json!([[], [], []]));
    let queue = user.json("classify --kind revert");
    assert_eq!(queue.as_array().unwrap().len(), 1, "{queue:#}");
    let item = queue[0]["item"].as_str().unwrap();
    user.ok(&format!("classify --item {item} --answer operational"));
    assert_eq!(user.column("reverted_by"), json!([[revert], [], []]));
}

#[test]
fn the_share_takes_faulty_reverts_inside_the_window_of_changes_whose_window_is_over() {
    let mut project = Project::on(Forge::Github);
    for (tag, label) in [
        ("a", "revert: correctness"),
        ("b", "revert: operational"),
        ("c", "revert: business"),
        ("d", "x"),
    ] {
        let landed = merge(&mut project, tag, Style::Squash);
        let message = format!("Back out {tag}\n\nThis reverts commit {landed}.");
        project
            .open(&message, &[(&format!("src/{tag}.py"), &[])])
            .label(label)
            .merge_by(Style::Rebase);
    }
    let late = merge(&mut project, "late", Style::Squash);
    let late_revert = revert(project.wait(31), "late", &late);
    let young = merge(&mut project, "young", Style::Squash);
    let young_revert = revert(&mut project, "young", &young);

    let user = project.synced();
    let as_of = project.now();
    let expected = json!({
        "window_over": 9, "reverted": 2, "unclassified": 1, "business": 1, "share": 2.0 / 9.0,
        "upper_bound": 3.0 / 9.0,
    });
    assert_has(
        &user.json(&format!("audit --as-of {as_of}"))["all"]["reverts"],
        expected,
    );
    // Records list what has happened so far, whatever the window.
    let records = user.jsonl(&format!("audit --as-of {as_of}"));
    assert_eq!(
        [&records[0]["reverted_by"], &records[1]["reverted_by"]],
        [&json!([young_revert]), &json!([late_revert])]
    );
}

#[test]
fn a_nearby_fix_counts_only_once_a_person_gives_it_a_reason() {
    let mut project = Project::on(Forge::Github);
    merge(&mut project, "a", Style::Squash);
    let fix = project.land(
        "Fix the crash",
        &[("src/a.py", &overwrite(&lines("a", 8), 0, &redesign("a", 5)))],
    );
    let user = project.synced();
    assert_eq!(user.column("reverted_by"), json!([[]]));
    let item = user.json("classify --kind revert")[0]["item"].clone();
    user.ok(&format!(
        "classify --item {} --answer correctness",
        item.as_str().unwrap()
    ));
    assert_eq!(user.column("reverted_by"), json!([[fix]]));
    assert_eq!(user.jsonl("reverts")[0]["reason"], "correctness");
    let cause = || user.jsonl("commits")[1]["losses"][0]["cause"].clone();
    assert_eq!(cause(), "revert");
    user.ok(&format!(
        "classify --item {} --answer not-a-revert",
        item.as_str().unwrap()
    ));
    assert_eq!(cause(), "fix");
    assert_eq!(
        (user.column("reverted_by"), user.jsonl("reverts").len()),
        (json!([[]]), 0)
    );
}

#[test]
fn changes_that_landed_on_another_branch_are_pointed_out() {
    let mut project = Project::on(Forge::Github);
    let on_main = merge(&mut project, "a", Style::Squash);
    let on_release = merge(&mut project, "b", Style::Squash);
    project.repo.git(&["branch", "release", &on_release]);
    project
        .repo
        .git(&["update-ref", "refs/heads/main", &on_main]);
    assert_eq!(
        project.synced().json("audit")["exclusions"]["off_default_branch"],
        1
    );
}
