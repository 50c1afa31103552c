//! Merges in which lines are not unique, or that do something of their own.

use serde_json::json;
use testkit::{BOB, Repo, lines, overwrite};

use crate::Rows;

fn forked() -> (Repo, Vec<String>, String) {
    let (mut repo, core) = (Repo::default(), lines("core", 12));
    let written = repo.commit(0, "Add the core").file("core.py", &core).done();
    repo.branch("topic", "main");
    (repo, core, written)
}

#[test]
fn the_clock_starts_at_the_merge() {
    let (mut repo, core, written) = forked();
    let edited = overwrite(&core, 0, &lines("new", 2));
    let remover = repo
        .commit(1, "Fix")
        .on("topic")
        .by(BOB)
        .file("core.py", &edited)
        .done();
    let merge = repo
        .commit(10, "Merge")
        .merging("topic")
        .file("core.py", &edited)
        .done();
    repo.idle(50);
    let rows = Rows::of(&mut repo);
    rows.has(
        &written,
        json!({"reworked_by": [remover], "hours_to_first_rework": 240.0, "r2": true, "r3": true}),
    );
    rows.has(
        &remover,
        json!({"landing": "merge", "landed_at": "2025-01-11T12:00:00Z"}),
    );
    assert!(rows.find(&merge).is_none());
}

#[test]
fn a_line_restored_before_the_merge_was_never_lost() {
    let (mut repo, core, written) = forked();
    repo.commit(1, "Drop")
        .on("topic")
        .file("core.py", &core[3..])
        .done();
    let restore = repo
        .commit(2, "Restore")
        .on("topic")
        .file("core.py", &core)
        .done();
    repo.commit(3, "Merge").merging("topic").done();
    repo.idle(50);
    Rows::of(&mut repo)
        .has(&written, json!({"lost": 0, "lost_exact": 0}))
        .has(&restore, json!({"status": "no-lines"}));
}

#[test]
fn a_twin_adds_nothing_and_its_remover_is_still_found() {
    let (mut repo, core, _) = forked();
    let guarded = [lines("guard", 4), core].concat();
    let twin = repo
        .commit(1, "Guard")
        .on("topic")
        .file("core.py", &guarded)
        .file("own.py", &lines("own", 2))
        .done();
    let pick = repo.commit(2, "Guard").file("core.py", &guarded).done();
    repo.commit(3, "Sync").on("topic").merging("main").done();
    let trim = repo
        .commit(4, "Trim")
        .on("topic")
        .file("core.py", &guarded[1..])
        .done();
    repo.commit(5, "Merge")
        .merging("topic")
        .file("core.py", &guarded[1..])
        .file("own.py", &lines("own", 2))
        .done();
    repo.idle(50);
    Rows::of(&mut repo)
        .counts(&twin, 2, 0)
        .counts(&pick, 4, 1)
        .has(&pick, json!({"reworked_by": [trim]}));
}

#[test]
fn the_merge_that_resolves_a_conflict_is_the_remover() {
    let (mut repo, core, _) = forked();
    let theirs = overwrite(&core, 4, &lines("theirs", 3));
    let branch = repo
        .commit(1, "Use a queue")
        .on("topic")
        .file("core.py", &theirs)
        .done();
    let direct = repo
        .commit(2, "Use a stack")
        .file("core.py", &overwrite(&core, 4, &lines("ours", 3)))
        .done();
    let sync = repo
        .commit(3, "Sync, keeping the queue")
        .on("topic")
        .merging("main")
        .done();
    let merge = repo
        .commit(4, "Merge")
        .merging("topic")
        .file("core.py", &overwrite(&theirs, 6, &lines("own", 2)))
        .done();
    repo.idle(50);
    let rows = Rows::of(&mut repo);
    rows.counts(&direct, 3, 3)
        .has(&direct, json!({"reworked_by": [sync]}));
    rows.counts(&branch, 2, 0)
        .has(&branch, json!({"lost_before_landing": 1}));
    assert!(
        rows.0.last().unwrap()["reworked_by"]
            .as_array()
            .unwrap()
            .contains(&json!(merge))
    );
}

#[test]
fn a_branch_edit_follows_the_mainlines_rename() {
    let (mut repo, core, written) = forked();
    let edited = overwrite(&core, 4, &lines("new", 2));
    let branch = repo
        .commit(1, "Edit")
        .on("topic")
        .file("core.py", &edited)
        .done();
    repo.commit(2, "Rename")
        .delete("core.py")
        .file("lib/kernel.py", &core)
        .done();
    repo.commit(3, "Merge")
        .merging("topic")
        .file("lib/kernel.py", &edited)
        .done();
    repo.idle(50);
    Rows::of(&mut repo)
        .counts(&branch, 2, 0)
        .counts(&written, 12, 2)
        .has(&written, json!({"reworked_by": [branch]}));
}

#[test]
fn a_branch_merged_before_the_lookback_does_not_land_again() {
    // Only 1,000 older landings are read at first.
    for landings_between in [0, 1200] {
        let (mut repo, ..) = forked();
        let (first, second) = (lines("a", 3), lines("a", 5));
        let commit = repo.commit(1, "Early").on("topic");
        let early = commit.file("a.py", &first).done();
        let merge = repo.commit(2, "Merge").merging("topic");
        merge.file("a.py", &first).done();
        let commit = repo.commit(3, "Late").on("topic");
        let late = commit.file("a.py", &second).done();
        for landing in 0..landings_between {
            repo.idle(4.0 + f64::from(landing) / 20.0);
        }
        let merge = repo.commit(300, "Merge again").merging("topic");
        merge.file("a.py", &second).done();
        repo.idle(340);
        let rows = Rows::of(&mut repo);
        assert!(rows.counts(&late, 2, 0).find(&early).is_none());
    }
}

#[test]
fn a_line_that_a_merge_itself_edits_is_judged_like_any_other() {
    let mut repo = Repo::default();
    repo.commit(0, "Start").file("a.py", &["begin()"]).done();
    repo.branch("topic", "main");
    let written = repo
        .commit(1, "Add")
        .file("a.py", &["begin()", "total = price(item, count)"])
        .done();
    repo.commit(2, "Other")
        .on("topic")
        .file("b.py", &["b()"])
        .done();
    let merge = repo
        .commit(3, "Merge")
        .merging("topic")
        .file("a.py", &["begin()", "total = price(item, count, tax)"])
        .file("b.py", &["b()"])
        .done();
    repo.idle(40);
    let rows = Rows::of(&mut repo);
    let loss = &rows.find(&written).unwrap()["losses"][0];
    assert_eq!(json!([loss["by"], loss["kind"]]), json!([merge, "edited"]));
}
