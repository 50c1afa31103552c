//! Which lines go to which conversation, and what follows from that.

use serde_json::{Value, json};
use testkit::{Repo, lines, overwrite};

use super::{Claude, listed, row, save, top};
use crate::{Run, items, rework, says};

fn shares(repo: &mut Repo, commit: &str) -> Value {
    row(repo, "--transcripts", commit)["transcripts"].clone()
}

#[test]
fn a_squash_by_hand_keeps_its_link_to_a_deleted_work_tree() {
    let mut repo = Repo::default();
    let first = lines("first", 12);
    let second = lines("second", 4);
    Claude::new("one", "/gone")
        .write(0.0, "src/a.py", &first)
        .save(&repo);
    Claude::new("two", "/gone")
        .edit(
            1.0,
            "src/a.py",
            &first[11..],
            &[&first[11..], &second].concat(),
        )
        .save(&repo);
    let formatted: Vec<_> = [first, second]
        .concat()
        .iter()
        .map(|line| format!("  {line};"))
        .collect();
    let commit = repo.commit(12, "Add").file("src/a.py", &formatted).done();
    repo.commit(13, "Redo")
        .file("src/a.py", &overwrite(&formatted, 0, &lines("redone", 3)))
        .done();
    repo.idle(60);

    let plain = row(&mut repo, "", &commit);
    assert_eq!(
        (&plain["role"], &plain["transcripts"]),
        (&json!("human"), &Value::Null)
    );
    assert!(!repo.home().join(".local").exists());
    let matched = row(&mut repo, "--transcripts", &commit);
    assert_eq!(matched["role"], "agent-assisted");
    assert_eq!(matched["models"], json!(["claude-opus-4-6"]));
    let expected =
        json!([{"id": "one", "added": 12, "lost": 3}, {"id": "two", "added": 4, "lost": 0}]);
    assert_eq!(matched["transcripts"], expected);
}

#[test]
fn the_same_lines_in_another_file_repository_or_time_are_no_match() {
    let mut repo = Repo::default();
    let mut other = Repo::default();
    other.commit(0, "Start elsewhere").done();
    let top = top(&mut repo);
    let code = lines("a", 9);
    Claude::new("elsewhere", &super::top(&mut other))
        .write(49.0, "a.py", &code)
        .save(&repo);
    Claude::new("namesake", &top)
        .write(49.0, "old/a.py", &code)
        .save(&repo);
    Claude::new("early", &top)
        .write(2.0, "a.py", &code)
        .save(&repo);
    Claude::new("late", &top)
        .write(51.0, "a.py", &code)
        .save(&repo);
    repo.commit(0, "Start")
        .file("old/a.py", &lines("old", 3))
        .done();
    let commit = repo.commit(50, "Add").file("a.py", &code).done();
    assert_eq!(shares(&mut repo, &commit), json!([]));
    let ids: Vec<_> = listed(&mut repo)
        .iter()
        .map(|record| record["id"].clone())
        .collect();
    assert_eq!(ids, ["late", "namesake", "early"]);
}

#[test]
fn a_brace_goes_with_its_neighbours_and_proves_nothing_alone() {
    let mut repo = Repo::default();
    let braces = vec!["}".to_owned(); 2];
    let code = [lines("a", 2), braces.clone()].concat();
    Claude::new("one", "/gone")
        .write(0.0, "a.rs", &code)
        .write(0.0, "b.rs", &code)
        .save(&repo);
    let whole = repo.commit(1, "Add a").file("a.rs", &code).done();
    let bare = repo.commit(2, "Add b").file("b.rs", &braces).done();
    assert_eq!(
        shares(&mut repo, &whole),
        json!([{"id": "one", "added": 4, "lost": null}])
    );
    assert_eq!(shares(&mut repo, &bare), json!([]));
}

#[test]
fn a_line_lands_once_and_a_whole_file_write_owns_only_what_is_new() {
    let mut repo = Repo::default();
    let old = lines("old", 20);
    let new = [old.clone(), lines("new", 5)].concat();
    Claude::new("one", "/gone")
        .write(1.0, "a.py", &new)
        .save(&repo);
    repo.commit(0, "Start").file("a.py", &old).done();
    repo.commit(2, "Add").file("a.py", &new).done();
    let copy = repo
        .commit(3, "Copy by hand")
        .file("a.py", &[&new[..], &new[15..]].concat())
        .done();
    assert_eq!(shares(&mut repo, &copy), json!([]));
    let record = &listed(&mut repo)[0];
    assert_eq!([&record["written"], &record["landed"]], [5, 5]);
}

#[test]
fn a_small_share_leaves_the_role_alone() {
    let mut repo = Repo::default();
    let code = lines("a", 40);
    Claude::new("one", "/gone")
        .write(0.0, "a.py", &code[..4])
        .save(&repo);
    let commit = repo.commit(1, "Add").file("a.py", &code).done();
    let row = row(&mut repo, "--transcripts", &commit);
    assert_eq!(
        (&row["role"], &row["transcripts"][0]["added"]),
        (&json!("human"), &json!(4))
    );
}

#[test]
fn a_resumed_conversation_counts_only_what_is_its_own() {
    let mut repo = Repo::default();
    let first = Claude::new("z-first", &top(&mut repo)).write(0.0, "a.py", &lines("a", 9));
    first.save(&repo);
    Claude {
        id: "resumed",
        ..first
    }
    .write(1.0, "b.py", &lines("b", 3))
    .save(&repo);
    repo.commit(2, "Add")
        .file("a.py", &lines("a", 9))
        .file("b.py", &lines("b", 3))
        .done();
    let records = listed(&mut repo).into_iter();
    let found: Vec<_> = records
        .map(|one| json!([one["id"], one["landed"], one["tokens"]["output"]]))
        .collect();
    assert_eq!(
        found,
        [json!(["resumed", 3, 100]), json!(["z-first", 9, 100])]
    );
}

#[test]
fn one_screen_says_what_lasted_and_what_it_cost() {
    let mut repo = Repo::default();
    let top = top(&mut repo);
    let wasted = Claude::new("wasted", &top).write(0.0, "a.py", &lines("a", 30));
    wasted
        .write(0.1, "/tmp/scratch.py", &lines("scratch", 70))
        .save(&repo);
    Claude::new("kept", &top)
        .write(1.0, "b.py", &lines("b", 10))
        .write(1.0, "c.py", &lines("c", 30))
        .save(&repo);
    Claude::new("research", &top)
        .call(3.0, "Read", json!({}), false)
        .save(&repo);
    repo.commit(2, "Add a and b")
        .file("a.py", &lines("a", 30))
        .file("b.py", &lines("b", 10))
        .done();
    repo.commit(3, "Add c, drop a")
        .file("c.py", &lines("c", 30))
        .delete("a.py")
        .done();
    repo.idle(60);
    let config = "[prices.\"Claude Opus 4.6\"]\ninput = 1000\noutput = 10000\n";
    save(&repo, "prices.toml", config);
    insta::assert_snapshot!(rework(&mut repo, "transcripts --config ../prices.toml").text());

    let kept = &rework(
        &mut repo,
        "transcripts --config ../prices.toml --format jsonl",
    )
    .rows()[1];
    assert_eq!(
        [&kept["cost_usd"], &kept["by_commit"][0]["cost_usd"]],
        [4.0, 1.0]
    );
    says(
        &rework(&mut repo, "transcripts --format csv").text(),
        ",2000,200,0,0,0.015,40,40,40,40,0,",
    );
    says(
        &rework(
            &mut repo,
            "--transcripts --config ../prices.toml --format html",
        )
        .text(),
        "The cost of 2 commits is known: $8.00",
    );
}

#[test]
fn young_work_is_judged_by_what_is_still_there() {
    let mut repo = Repo::default();
    let top = top(&mut repo);
    let code = lines("a", 30);
    Claude::new("redone", &top)
        .write(0.0, "a.py", &code)
        .save(&repo);
    Claude::new("under-way", &top)
        .write(0.0, "b.py", &lines("b", 90))
        .save(&repo);
    repo.commit(1, "Add").file("a.py", &code).done();
    repo.commit(2, "Cut").file("a.py", &code[..10]).done();
    let screen = rework(&mut repo, "transcripts").text();
    says(
        &screen,
        "30 landed and 10 are still there. None has been followed for 30 days yet.",
    );
    says(&screen, "Each 100 lines that are still there cost $0.08.");
    says(&screen, "Mostly thrown away: 1 conversation redone (claude");
    assert!(
        listed(&mut repo)
            .iter()
            .any(|one| one["still_there"] == 10 && one["lost"].is_null())
    );
}

#[test]
fn a_model_without_a_price_has_no_cost() {
    let mut repo = Repo::default();
    let mut conversation = Claude::new("one", &top(&mut repo)).write(0.0, "a.py", &lines("a", 9));
    for record in &mut conversation.records {
        record["message"]["model"] = json!("home-made-1");
    }
    conversation.write(0.1, "b.py", &lines("b", 9)).save(&repo);
    repo.commit(1, "Add").file("a.py", &lines("a", 9)).done();
    assert_eq!(listed(&mut repo)[0]["cost_usd"], Value::Null);
    let screen = rework(&mut repo, "transcripts").text();
    says(
        &screen,
        "the cost was over $0.01. The cost of 1 conversation is not known in full",
    );
    says(&screen, "home-made-1 1 9 9 9 n/a n/a");
}

#[test]
fn a_file_may_get_another_name_before_it_is_committed() {
    let mut repo = Repo::default();
    let top = top(&mut repo);
    let code = lines("a", 12);
    let copied = lines("copied", 12);
    Claude::new("one", &top)
        .write(0.0, "draft.py", &code)
        .write(0.0, "b.py", &copied)
        .save(&repo);
    let renamed = repo
        .commit(1, "Add")
        .file("a.py", &code)
        .file("b.py", &lines("b", 3))
        .done();
    let copy = repo.commit(2, "Copy by hand").file("c.py", &copied).done();
    assert_eq!(shares(&mut repo, &renamed)[0]["added"], 12);
    assert_eq!(shares(&mut repo, &copy), json!([]));
}

#[test]
fn a_line_that_a_formatter_breaks_and_one_from_a_script_are_matched() {
    let mut repo = Repo::default();
    let call = ["total = add_up(first_argument, second_argument)".to_owned()];
    let script = format!(
        "python3 - <<'PY'\nopen('b.py', 'w').write('''{}''')\nPY",
        lines("b", 9).join("\n")
    );
    Claude::new("one", "/gone")
        .write(0.0, "a.py", &call)
        .call(0.0, "Bash", json!({"command": script}), false)
        .save(&repo);
    let broken = [
        "total = add_up(",
        "    first_argument,",
        "    second_argument,",
        ")",
    ];
    let commit = repo
        .commit(1, "Add")
        .file("a.py", &broken)
        .file("b.py", &lines("b", 9))
        .done();
    assert_eq!(shares(&mut repo, &commit)[0]["added"], 13);
}

#[test]
fn the_line_level_control_leaves_out_what_no_transcript_wrote() {
    let mut repo = Repo::default();
    let mut conversation = Claude::new("one", "/gone");
    for number in 0..6 {
        let [mixed, unmarked] = ["mixed", "unmarked"].map(|name| format!("{name}{number}.py"));
        let code = lines(&mixed, 14);
        conversation = conversation.write(0.0, &mixed, &code[..10]);
        repo.commit(1, "Add").file(&mixed, &code).done();
        repo.commit(1, "Add")
            .file(&unmarked, &lines(&unmarked, 10))
            .done();
        repo.commit(1, "Cut").file(&mixed, &code[..9]).done();
    }
    conversation.save(&repo);
    repo.idle(60);
    let comparison = rework(&mut repo, "compare --transcripts --format json").json();
    let mut controls = items(&comparison["controls"]).iter();
    let control = controls
        .find(|control| control["name"] == "line-level-notes")
        .unwrap();
    let gap = control["gap"].as_f64().unwrap();
    assert!((gap - 0.1).abs() < 1e-9, "{control}");
}
