use serde_json::{Value, json};
use testkit::{Repo, lines, overwrite};

use crate::{Run, rework, says};

/// Rewrites `replaced` of twelve lines, inserts `inserted` more, and lets `undo` make a commit of the result.
fn found(
    replaced: usize,
    inserted: usize,
    message: &str,
    undo: impl Fn(&[String]) -> Vec<String>,
) -> Value {
    let mut repo = Repo::default();
    repo.commit(0, "Start")
        .file("a.py", &lines("old", 12))
        .done();
    let changed = [
        overwrite(&lines("old", 12), 0, &lines("new", replaced)),
        lines("more", inserted),
    ]
    .concat();
    let change = repo
        .commit(1, "Warm the cache (#4)")
        .file("a.py", &changed)
        .done();
    repo.commit(3, &message.replace("ID", &change))
        .file("a.py", &undo(&changed))
        .done();
    repo.idle(40);
    let rows = rework(&mut repo, "reverts --format jsonl").rows();
    rows.iter()
        .filter(|row| row["reverts"] == change)
        .map(|row| json!([row["evidence"], row["partial"]]))
        .collect()
}

#[test]
fn a_message_beats_the_inverse_patch_and_makes_one_row() {
    for message in [
        "Undo\n\nThis reverts commit ID.",
        "Revert \"Warm the cache\"",
        "revert: #4",
    ] {
        assert_eq!(
            found(4, 0, message, |_| lines("old", 12)),
            json!([["message", false]]),
            "{message}"
        );
    }
    let unknown = format!("Undo\n\nThis reverts commit {}.", "1".repeat(40));
    assert_eq!(
        found(4, 0, &unknown, |_| lines("old", 12)),
        json!([["inverse-patch", false]])
    );
}

#[test]
fn a_message_counts_only_if_the_patch_bears_it_out() {
    let message = "Add a queue\n\nThis reverts commit ID.";
    assert_eq!(
        found(4, 0, message, |changed| [&lines("queue", 9), changed]
            .concat()),
        json!([])
    );
}

#[test]
fn a_part_of_a_file_is_reverted_if_half_of_what_stood_is_back() {
    let restore = |count| move |changed: &[String]| overwrite(changed, 0, &lines("old", count));
    assert_eq!(
        found(8, 0, "Tidy", restore(4)),
        json!([["inverse-patch", true]])
    );
    assert_eq!(found(8, 0, "Tidy", restore(3)), json!([]));
    assert_eq!(found(4, 0, "Tidy", restore(2)), json!([]));
}

#[test]
fn an_insertion_is_reverted_only_by_deleting_all_of_it_and_little_else() {
    assert_eq!(
        found(0, 12, "Tidy", |_| lines("old", 12)),
        json!([["inverse-patch", false]])
    );
    assert_eq!(
        found(0, 12, "Tidy", |changed| changed[..18].to_vec()),
        json!([])
    );
    let redesigned = [lines("old", 12), lines("other_design", 12)].concat();
    assert_eq!(found(0, 12, "Tidy", |_| redesigned.clone()), json!([]));
}

#[test]
fn a_merge_that_drops_landed_work_reverts_it_silently() {
    let mut repo = Repo::default();
    repo.commit(0, "Start")
        .file("core.py", &lines("core", 5))
        .done();
    repo.branch("topic", "main");
    let cache = repo
        .commit(1, "Add a cache")
        .file("cache.py", &lines("cache", 40))
        .done();
    repo.commit(2, "Add a flag")
        .on("topic")
        .file("flag.py", &lines("flag", 3))
        .done();
    let ours = repo
        .commit(3, "Catch up")
        .on("topic")
        .merging("main")
        .done();
    repo.commit(4, "Merge the flag")
        .merging("topic")
        .delete("cache.py")
        .file("flag.py", &lines("flag", 3))
        .done();
    let rows = rework(&mut repo, "reverts --format jsonl").rows();
    let found: Vec<_> = rows
        .iter()
        .map(|row| json!([row["commit"], row["reverts"], row["said"]]))
        .collect();
    assert_eq!(found, [json!([ours, cache, false])]);
}

#[test]
fn deleting_without_restoring_is_at_most_a_candidate() {
    assert_eq!(
        found(6, 0, "Tidy", |changed| changed[6..].to_vec()),
        json!([])
    );
    assert_eq!(
        found(10, 4, "Tidy", |changed| changed[10..12].to_vec()),
        json!([])
    );
    assert_eq!(
        found(6, 0, "Fix the cache", |changed| changed[6..].to_vec()),
        json!([["candidate", true]])
    );
}

#[test]
fn a_deletion_can_be_reverted_and_a_revert_re_landed() {
    let mut repo = Repo::default();
    repo.commit(0, "Start").file("a.py", &lines("a", 30)).done();
    repo.commit(1, "Trim").file("a.py", &lines("a", 25)).done();
    repo.commit(3, "Bring it back")
        .file("a.py", &lines("a", 30))
        .done();
    repo.commit(5, "Revert \"Bring it back\"")
        .file("a.py", &lines("a", 25))
        .done();
    repo.idle(40);
    let text = rework(&mut repo, "reverts").text();
    says(
        &text,
        "1 revert, 1 re-land and 0 candidates. Half of the reverts came within 2.0 days.",
    );
    says(&text, "commits reverted share unmarked 4 1 25.0%");
}

#[test]
fn a_silent_revert_is_found_after_a_rename_and_of_a_branch_that_rewrote_itself() {
    let with = |tag| [lines("kept", 30), lines(tag, 5)].concat();
    let mut repo = Repo::default();
    repo.commit(0, "Start").file("a.py", &with("old")).done();
    let changed = repo.commit(1, "Change").file("a.py", &with("new")).done();
    repo.commit(2, "Rename")
        .delete("a.py")
        .file("b.py", &with("new"))
        .done();
    repo.commit(3, "Go back").file("b.py", &with("old")).done();
    repo.branch("topic", "main");
    repo.commit(4, "Draft")
        .on("topic")
        .file("b.py", &with("draft"))
        .done();
    let polished = repo
        .commit(5, "Polish")
        .on("topic")
        .file("b.py", &with("polished"))
        .done();
    let merge = repo
        .commit(6, "Merge")
        .merging("topic")
        .file("b.py", &with("polished"))
        .done();
    repo.commit(7, "Tidy").file("b.py", &with("old")).done();
    repo.idle(40);
    let rows = rework(&mut repo, "reverts --format jsonl").rows();
    assert_eq!(
        rows.iter().map(|row| &row["reverts"]).collect::<Vec<_>>(),
        [&merge, &changed]
    );
    assert_eq!(
        rework(&mut repo, &format!("show {polished} --format json")).json()["rows"][0]["lost_by_cause"]
            ["revert"],
        5
    );
}

#[test]
fn an_inverse_patch_is_silent_unless_one_passage_owns_up() {
    for (message, said) in [
        ("Add a backend\n\nIt was undocumented.", false),
        (
            "Add paging\n\n- Warm greetings\n- A cache key\n- Open the client",
            false,
        ),
        (
            "Add paging\n\n- Let the client start with a cold cache",
            true,
        ),
        ("Add paging\n\nThis also undoes last week's change.", true),
        ("Go back to the old way", true),
    ] {
        let mut repo = Repo::default();
        repo.commit(0, "Start")
            .file("a.py", &lines("old", 12))
            .done();
        repo.commit(1, "Warm the client cache")
            .file("a.py", &lines("new", 12))
            .done();
        repo.commit(3, message)
            .file("a.py", &lines("old", 12))
            .done();
        let rows = rework(&mut repo, "reverts --format jsonl").rows();
        assert_eq!(rows[0]["said"], said, "{message}");
    }
}
