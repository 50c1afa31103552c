//! The queue, and each way of answering it.

use serde_json::{Value, json};
use testkit::lines;

use crate::samples::{add_change, troubled};
use crate::support::{Forge, Project, User, assert_has, redesign};

fn queue(user: &User, options: &str, field: &str) -> Vec<String> {
    let questions = user.json(&format!("classify {options}"));
    questions
        .as_array()
        .unwrap()
        .iter()
        .map(|question| question[field].as_str().unwrap().to_owned())
        .collect()
}

fn answers(user: &User) -> Value {
    let history = user.json("classify --history");
    history
        .as_array()
        .unwrap()
        .iter()
        .map(|judgment| json!([judgment["answer"], judgment["note"]]))
        .collect()
}

#[test]
fn judgments_feed_the_audit_and_survive_a_sync() {
    let mut project = troubled(Forge::Github);
    let user = project.synced();
    assert_eq!(
        queue(&user, "", "kind"),
        ["rewrite", "revert", "round", "defect"]
    );
    assert_has(
        &user.records()[0],
        json!({ "rewritten_lines": 2, "doubtful_lines": 1, "reopened_issue_ids": ["1"] }),
    );
    for (item, answer) in
        queue(&user, "", "item")
            .iter()
            .zip(["kept", "Correct", "test_gap", "different"])
    {
        user.ok(&format!(
            "classify --item {item} --answer {answer} --note 'Seen twice'"
        ));
    }
    add_change(&mut project);
    project.sync(&user);
    assert_eq!(queue(&user, "", "item").len(), 0);
    let expected = json!({
        "rewritten_lines": 1, "doubtful_lines": 0, "round_causes": ["test-gap"],
        "reopened_issue_ids": [],
    });
    assert_has(&user.records()[0], expected);
    let audit = user.json("audit");
    assert_has(
        &audit["all"]["reverts"],
        json!({ "reverted": 1, "unclassified": 0 }),
    );
    assert_has(
        &audit["reopened_defects"][0],
        json!({ "same_behaviour": false, "reason": "Seen twice" }),
    );
}

#[test]
fn a_correction_is_appended_and_the_newest_answer_counts() {
    let user = troubled(Forge::Github).synced();
    user.ok("classify --item rewrite-2 --answer kept");
    user.ok("classify --item rewrite-2 --answer rewritten");
    assert_eq!(answers(&user), json!([["kept", ""], ["rewritten", ""]]));
    assert_has(
        &user.records()[0],
        json!({ "rewritten_lines": 2, "doubtful_lines": 0 }),
    );
    user.says(
        "classify --item rewrite-9 --answer kept",
        1,
        "there is no item \"rewrite-9\"",
    );
    user.says(
        "classify --item rewrite-2 --answer perhaps",
        1,
        "Write one of: rewritten, kept.",
    );
}

#[test]
fn a_change_is_excluded_with_a_reason_and_can_be_taken_back() {
    let user = troubled(Forge::Github).synced();
    user.says("classify --exclude 2", 2, "--note");
    user.ok("classify --exclude 2 --note 'Two features'");
    let audit = user.json("audit");
    assert_eq!(
        audit["exclusions"]["excluded"],
        json!([{ "change_id": "2", "reason": "Two features" }])
    );
    assert_eq!(
        [
            &audit["all"]["merged_changes"],
            &audit["all"]["reopens"]["reopened"]
        ],
        [1, 0]
    );
    user.ok("classify --item change-2 --answer include");
    assert_eq!(user.json("audit")["all"]["merged_changes"], 2);
}

#[test]
fn the_prompt_takes_numbers_and_words_and_keeps_what_came_before_a_quit() {
    let user = troubled(Forge::Github).synced();
    let output = user.run_typing("classify --ask", "2\nSame idea\n\nnonsense\ndesign\n\nq\n");
    assert!(String::from_utf8_lossy(&output.stderr).contains("Write one of: specification-gap"));
    assert_eq!(
        answers(&user),
        json!([["kept", "Same idea"], ["design-error", ""]])
    );
    assert_eq!(queue(&user, "", "kind"), ["revert", "defect"]);
}

#[test]
fn a_sheet_makes_the_round_trip() {
    let user = troubled(Forge::Github).synced();
    user.ok("classify --export queue.csv");
    user.says("classify --export queue.csv", 1, "exists already");
    let filled = user
        .read("queue.csv")
        .replace("rewrite-2,,", "rewrite-2,Kept,\"'=1+1, größer\"");
    // As Excel's "Unicode text" saves it.
    user.write(
        "queue.csv",
        filled
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert!(
        user.ok("classify --import queue.csv")
            .contains("1 new answer.")
    );
    assert!(
        user.ok("classify --import queue.csv")
            .contains("0 new answers")
    );
    assert_eq!(answers(&user), json!([["kept", "=1+1, größer"]]));
    user.ok("classify --all --export again.csv");
    assert!(
        user.read("again.csv")
            .contains("rewrite-2,kept,\"'=1+1, größer\"")
    );
}

#[test]
fn a_sheet_with_one_wrong_row_records_nothing() {
    let user = troubled(Forge::Github).synced();
    for (row, words) in [
        (&b"change-3;maybe"[..], "line 3: \"maybe\" is no answer"),
        (b"change-3;exclude", "line 3: an exclusion needs a reason"),
        (
            b"rewrite-2;rewritten",
            "line 3: rewrite-2 is rewritten here but kept on line 2",
        ),
        (
            b"change-3;exclude;caf\xe9",
            "line 3: the note is not in UTF-8",
        ),
        (
            b"change-3;include;;v2",
            "line 3: format v2 is from a newer git-rework",
        ),
    ] {
        user.write(
            "queue.csv",
            [b"Item;Answer;Note;Format\r\nrewrite-2;kept\r\n", row].concat(),
        );
        user.says("classify --import queue.csv", 1, words);
    }
    assert_eq!(answers(&user), json!([]));
}

#[test]
fn two_people_get_the_same_sample_and_can_be_compared() {
    let user = troubled(Forge::Github).synced();
    let sample = queue(&user, "--sample 2 --by Ann", "item");
    user.ok("classify --item rewrite-2 --answer kept --by Ann");
    assert_eq!(queue(&user, "--sample 2 --by Bob", "item"), sample);
    // Bob does not see Ann's answer.
    assert_eq!(
        user.json("classify --all --by Bob")[0]["answer"],
        json!(null)
    );
    user.ok("classify --item rewrite-2 --answer rewritten --by Bob");
    let agreement = user.json("classify --compare ann bob");
    assert_has(
        &agreement["kinds"][0],
        json!({ "kind": "rewrite", "items": 1, "agreed": 0 }),
    );
    assert_eq!(
        agreement["disagreements"],
        json!([{ "item": "rewrite-2", "answers": ["kept", "rewritten"] }])
    );
    user.says(
        "classify --compare Ann Carol",
        1,
        "\"Carol\" has judged nothing",
    );
}

#[test]
fn without_a_forge_it_records_why_commits_were_redone_and_report_notes_a_repeat() {
    let mut project = Project::on(Forge::Github);
    let commits = ["a", "b"].map(|tag| {
        let path = format!("src/{tag}.py");
        let commit = project.land("Add it", &[(&path, &lines(tag, 12))]);
        project
            .wait(8)
            .land("Fix it", &[(&path, &redesign(tag, 3))]);
        commit
    });
    project
        .wait(31)
        .land("Take notes", &[("notes.md", &lines("notes", 1))]);
    let user = project.user();
    let items = [1, 0].map(|at| format!("commit-{:.12}", commits[at]));
    let mut asked = queue(&user, "", "item");
    // The two fixes may also be reverts.
    assert_eq!(asked.split_off(2), items);
    assert!(asked.iter().all(|item| item.starts_with("revert-")));
    user.ok(&format!(
        "classify --commit {} --answer misread",
        &commits[0][..7]
    ));
    assert!(!user.ok("report").contains("misread"));
    user.ok(&format!(
        "classify --item commit-{} --answer misread",
        &commits[1][..12]
    ));
    assert!(user.ok("report").contains("misread"));

    project.sync(&user);
    assert_eq!(queue(&user, "--all --kind commit", "item"), items);
}
