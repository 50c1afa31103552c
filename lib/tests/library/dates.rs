//! Windows, the lookback and wrong clocks.

use serde_json::json;
use testkit::{Repo, lines};

use crate::Rows;

const SECOND: f64 = 1.0 / 86400.0;

#[test]
fn the_windows_last_second_counts() {
    let mut repo = Repo::default();
    let written = repo.commit(0, "Add").file("a.py", &lines("a", 9)).done();
    let just_over = repo
        .commit(30, "Trim")
        .file("a.py", &lines("a", 8))
        .file("b.py", &["b"])
        .done();
    let young = repo
        .commit(30.0 + SECOND, "Trim more")
        .file("a.py", &lines("a", 5))
        .file("c.py", &["c"])
        .done();
    repo.idle(60);
    let rows = Rows::of(&mut repo);
    rows.counts(&written, 9, 1).counts(&just_over, 1, 0).has(
        &young,
        json!({"status": "too-young", "added": null, "r1": null}),
    );
    assert_eq!(
        rows.find(&written).unwrap()["losses"]
            .as_array()
            .unwrap()
            .len(),
        2,
        "later losses are kept for the curve"
    );
}

#[test]
fn as_of_hides_what_came_later() {
    let mut repo = Repo::default();
    let written = repo.commit(0, "Add").file("a.py", &lines("a", 9)).done();
    let trim = repo.commit(20, "Trim").file("a.py", &lines("a", 8)).done();
    let rows = Rows::at(&repo.path(), |options| {
        (options.as_of, options.window) = ("2025-01-15".parse().ok(), Some(7))
    });
    assert!(
        rows.counts(&written, 9, 0)
            .has(&written, json!({"losses": []}))
            .find(&trim)
            .is_none()
    );
}

#[test]
fn a_long_run_of_backdated_commits_does_not_cut_the_history() {
    let mut repo = Repo::default();
    let written = repo.commit(0, "Add").file("a.py", &lines("a", 9)).done();
    repo.idle(1);
    let imported: Vec<_> = (0..300).map(|step| repo.idle(step - 4000)).collect();
    repo.idle(40);
    Rows::of(&mut repo)
        .counts(&written, 9, 0)
        .has(&imported[299], json!({"landed_at": "2025-01-02T12:00:00Z"}));
}

#[test]
fn a_branch_commit_dated_after_its_merge_does_not_land_again() {
    let mut repo = Repo::default();
    repo.idle(0);
    repo.branch("dev", "main");
    let old = repo
        .commit(30, "Old")
        .on("dev")
        .file("a.py", &lines("a", 3))
        .done();
    repo.commit(2, "Merge")
        .merging("dev")
        .file("a.py", &lines("a", 3))
        .done();
    repo.idle(3);
    let new = repo
        .commit(300, "New")
        .on("dev")
        .file("b.py", &lines("b", 3))
        .done();
    repo.commit(301, "Merge again")
        .merging("dev")
        .file("b.py", &lines("b", 3))
        .done();
    repo.idle(360);
    assert!(Rows::of(&mut repo).counts(&new, 3, 0).find(&old).is_none());
}
