//! The audit from a clone's pull refs, with no token and no sync.

use serde_json::{Value, json};
use testkit::{AGENT, lines, overwrite};

use crate::store::{changed_since, files};
use crate::support::{Forge, Project, Style, User, assert_has, redesign};

/// Oldest first.
fn records(user: &User) -> Vec<Value> {
    user.jsonl("audit --pulls").into_iter().rev().collect()
}

fn column(user: &User, name: &str) -> Value {
    records(user)
        .iter()
        .map(|record| record[name].clone())
        .collect()
}

/// One change that loses 4 of its 10 lines an hour after its first commit.
fn revised(project: &mut Project, tag: &str, style: Style) {
    let path = format!("src/{tag}.py");
    let first = lines(tag, 10);
    project.open(&format!("Add {tag}"), &[(&path, &first)]);
    project
        .push(&[(&path, &overwrite(&first, 2, &redesign(tag, 4)))])
        .merge_by(style);
}

fn one_revised_change() -> Project {
    let mut project = Project::on(Forge::Github);
    revised(&mut project, "a", Style::Squash);
    project
}

#[test]
fn git_alone_gives_rewriting_and_reverts_and_leaves_the_rest_unknown() {
    let mut project = one_revised_change();
    let merge = project.main.clone();
    let message = format!("Back out a\n\nThis reverts commit {merge}.");
    let revert = project.land(&message, &[("src/a.py", &[])]);
    project
        .wait(40)
        .land("Take notes", &[("notes.md", &lines("notes", 1))]);
    let user = project.user_with_pull_refs();
    let expected = json!({
        "change_id": "1", "title": "Add a", "status": "measured", "revision_shas": project.heads,
        "merge_sha": merge, "first_review_estimated": true, "meaningful_lines": 10,
        "rewritten_lines": 4, "reverted_by": [revert], "added_later_and_dropped": null,
        "review_rounds": null, "linked_issue_ids": null, "reopened_issue_ids": null,
    });
    assert_has(&records(&user)[0], expected);
    let audit = user.json("audit --pulls");
    assert_has(&audit["all"], json!({ "rounds": null, "reopens": null }));
    assert_has(
        &audit["all"]["reverts"],
        json!({ "window_over": 1, "unclassified": 1 }),
    );
    insta::assert_snapshot!(user.ok("audit --pulls"));
}

#[test]
fn nothing_is_asked_of_the_forge_and_nothing_is_written() {
    let mut project = one_revised_change();
    let user = project.user_with_pull_refs();
    let before = files(&user.path(""));
    for line in ["audit --pulls", "packet 1 --pulls", "classify --pulls"] {
        user.ok(line);
    }
    assert_eq!(changed_since(&before, &user.path("")), [""; 0]);
    assert!(!user.store().exists());
    assert_eq!(project.server.connections(), 0);
}

#[test]
fn the_way_of_merging_makes_no_difference_and_what_was_not_merged_is_left_out() {
    let mut project = Project::on(Forge::Github);
    revised(&mut project, "a", Style::Squash);
    revised(&mut project, "b", Style::Merge);
    revised(&mut project, "c", Style::Rebase);
    revised(&mut project, "d", Style::FastForward);
    project.open("Abandoned", &[("src/e.py", &lines("e", 3))]);
    let user = project.user_with_pull_refs();
    assert_eq!(column(&user, "change_id"), json!(["1", "2", "3", "4"]));
    assert_eq!(column(&user, "meaningful_lines"), json!([10, 10, 10, 10]));
    assert_eq!(column(&user, "rewritten_lines"), json!([4, 4, 4, 4]));
}

#[test]
fn the_first_revision_passes_over_an_empty_plan_and_takes_in_one_sitting() {
    let mut project = Project::on(Forge::Github);
    project.open("Initial plan", &[]).step_seconds = 120;
    project.push(&[("src/a.py", &lines("sketch", 7))]);
    project.push(&[("src/a.py", &lines("a", 12))]);
    project
        .wait(1)
        .push(&[("src/a.py", &lines("a", 9))])
        .merge();
    let expected = json!({
        "first_review_sha": project.heads[2], "meaningful_lines": 12, "rewritten_lines": 3,
    });
    assert_has(&records(&project.user_with_pull_refs())[0], expected);
}

#[test]
fn a_stacked_change_does_not_own_the_commits_beneath_it() {
    let mut project = Project::on(Forge::Github);
    project.open("Beneath", &[("src/a.py", &lines("a", 9))]);
    let beneath = project.heads[0].clone();
    project.merge();
    let main = std::mem::replace(&mut project.main, beneath);
    project.open("On top", &[("src/b.py", &lines("b", 4))]).main = main;
    project.merge();
    assert_eq!(
        column(&project.user_with_pull_refs(), "meaningful_lines"),
        json!([9, 4])
    );
}

#[test]
fn a_forks_number_does_not_land_an_old_request_but_a_slow_merge_does() {
    let mut project = Project::on(Forge::Github);
    project.open("Abandoned", &[("src/a.py", &lines("a", 3))]);
    project
        .wait(20)
        .land("From a fork (#1)", &[("src/b.py", &lines("b", 5))]);
    project.open("Slow", &[("src/c.py", &lines("c", 4))]);
    project.wait(20).merge();
    let user = project.user_with_pull_refs();
    assert_eq!(column(&user, "change_id"), json!(["2"]));
    user.ok("audit --pulls --strict");
}

#[test]
fn a_request_that_its_own_commits_name_lands_with_the_last_or_with_their_merge() {
    let mut project = Project::on(Forge::Gitlab);
    let mut landings = Vec::new();
    for (number, style) in [(1, Style::Rebase), (2, Style::Merge)] {
        let trailer = format!("\n\nPart-of: <https://example.com/a/b/-/merge_requests/{number}>");
        let path = format!("src/part{number}.py");
        let draft = lines(&format!("part{number}"), 5);
        project.open(&format!("Add it{trailer}"), &[(&path, &draft)]);
        project.push_saying(&format!("Trim it{trailer}"), &[(&path, &draft[..3])]);
        project.merge_by(style);
        landings.push(project.main.clone());
    }
    let user = project.user_with_pull_refs();
    assert_eq!(column(&user, "merge_sha"), json!(landings));
    assert_eq!(column(&user, "rewritten_lines"), json!([2, 2]));
}

#[test]
fn a_marker_in_any_commit_declares_exposure_and_a_late_one_is_flagged() {
    let mut project = Project::on(Forge::Github);
    project
        .open(&format!("Add a{AGENT}"), &[("src/a.py", &lines("a", 5))])
        .merge();
    project.open("Add b", &[("src/b.py", &lines("b", 5))]);
    project
        .push_saying(
            &format!("Shorten b{AGENT}"),
            &[("src/b.py", &lines("b", 3))],
        )
        .merge();
    project
        .open("Add c", &[("src/c.py", &lines("c", 5))])
        .merge();
    let user = project.user_with_pull_refs();
    assert_eq!(
        column(&user, "assistant_exposure"),
        json!(["declared", "declared", null])
    );
    assert_eq!(
        column(&user, "exposure_came_later"),
        json!([false, true, false])
    );
    assert_eq!(user.json("audit --pulls")["marked_later"], 1);
}

#[test]
fn missing_refs_are_named_with_the_command_that_brings_them() {
    let mut project = one_revised_change();
    project
        .user()
        .says("audit --pulls", 1, "git fetch origin '+refs/pull/*/head:");
    revised(&mut project, "b", Style::Squash);
    let user = project.user_with_pull_refs();
    user.git(&["update-ref", "-d", "refs/pull/2/head"]);
    user.says("audit --pulls", 0, "left out 1 pull request");
    user.says("audit --pulls --strict", 1, "left out 1 pull request");
    user.says("audit --pulls --by label", 1, "tell nothing of labels");
    user.says("packet 2 --pulls", 1, "--lookback");
    user.says("sync --pulls", 2, "need no sync");
}

#[test]
fn a_packet_shows_the_diffs_and_runs_no_program_that_the_repository_names() {
    let mut project = Project::on(Forge::Github);
    project.land(
        "Name a driver",
        &[(".gitattributes", &["*.py diff=loud".to_owned()])],
    );
    revised(&mut project, "a", Style::Squash);
    let user = project.user_with_pull_refs();
    user.write(".gitattributes", "*.py diff=loud");
    user.git(&["config", "diff.loud.textconv", "touch ../ran; cat"]);
    let packet = user.ok("packet 1 --pulls");
    assert!(
        packet.contains("4 of 10 meaningful lines rewritten."),
        "{packet}"
    );
    assert!(
        packet.contains("{+") && packet.contains("Continue the work"),
        "{packet}"
    );
    assert!(!user.home().join("ran").exists());
}

#[test]
fn an_amended_change_is_flagged_since_its_draft_is_hidden() {
    let mut project = one_revised_change();
    let draft = lines("b", 10);
    project.open("Add b", &[("src/b.py", &draft)]);
    project.amend(&[("src/b.py", &draft[..2])]).merge();
    let user = project.user_with_pull_refs();
    assert_eq!(column(&user, "rewritten_lines"), json!([4, 0]));
    assert_eq!(column(&user, "amended_or_rebased"), json!([false, true]));
    let audit = user.json("audit --pulls");
    assert_eq!(audit["all"]["rewriting"]["amended_or_rebased"], 1);
    assert!(user.ok("packet 2 --pulls").contains("amended or rebased"));
}

#[test]
fn a_change_that_makes_much_of_a_share_alone_is_named() {
    let mut project = Project::on(Forge::Github);
    for number in 0..20 {
        let path = format!("src/part{number}.py");
        let draft = lines(&format!("part{number}"), if number == 6 { 20 } else { 2 });
        project.open("Add a part", &[(&path, &draft)]);
        project.push(&[(&path, &draft[..1])]).merge();
    }
    let printed = project.user_with_pull_refs().ok("audit --pulls");
    assert!(
        printed.contains("#7 alone holds 50% of the lines rewritten in undeclared."),
        "{printed}"
    );
}

#[test]
fn judgments_count_without_a_sync() {
    let mut project = one_revised_change();
    let user = project.user_with_pull_refs();
    user.ok("classify --pulls --exclude 1 --note 'Two features'");
    assert_eq!(column(&user, "excluded_because"), json!(["Two features"]));
}

/// Eighty changes over ten weeks. Agents' changes lose a tenth more of their lines, and are mostly
/// large ones, of which everybody's lose three tenths more.
fn skewed_cohorts() -> Project {
    let mut project = Project::on(Forge::Github);
    project.step_seconds = 4 * 3600;
    for number in 0..80 {
        let is_agent = number % 2 == 0;
        let is_large = (number % 8 < 6) == is_agent;
        let tenths = usize::from(is_agent) + if is_large { 3 } else { 0 };
        let size = if is_large { 100 } else { 10 };
        let path = format!("src/part{number}.py");
        let first = lines(&format!("part{number}"), size);
        let marker = if is_agent { AGENT } else { "" };
        project.open(&format!("Add part {number}{marker}"), &[(&path, &first)]);
        project
            .push(&[(&path, &first[size * tenths / 10..])])
            .merge();
    }
    project
}

#[test]
fn cohorts_are_compared_over_like_work() {
    let user = skewed_cohorts().user_with_pull_refs();
    let audit = user.json("audit --pulls");
    let [declared, undeclared] = [0, 1].map(|cohort| {
        audit["cohorts"][cohort]["rewriting"]["share"]
            .as_f64()
            .unwrap()
    });
    assert!(declared - undeclared > 0.15);
    let comparison = &audit["comparisons"][0];
    assert_has(
        comparison,
        json!({ "cohort": "declared", "against": "undeclared", "rounds": null }),
    );
    assert_has(
        &comparison["rewriting"],
        json!({ "verdict": "higher", "gap": 0.1 }),
    );
    assert_eq!(comparison["rewriting_unamended"], comparison["rewriting"]);
    let printed = user.ok("audit --pulls").replace('\n', " ");
    assert!(printed.contains("For like work, declared against undeclared"));
    assert!(
        printed.contains("rewritten before its merge, against")
            && printed.contains("(clearly more)")
    );

    let split = user.json("audit --pulls --split-at 2025-02-01");
    assert_has(
        &split["comparisons"][0],
        json!({ "cohort": "after", "against": "before" }),
    );
    assert_eq!(split["matched_on"], json!(["class", "size"]));
}
