//! What is merged into what.

use serde_json::json;
use testkit::{lines, overwrite};

use super::*;
use crate::says;

#[test]
fn a_branch_that_is_only_behind_takes_one_line() {
    let Fixed { mut repo, .. } = Fixed::new();
    let feature = repo.commit(52, "Add paging").on("early");
    feature.file(CLIENT, &with_paging(client())).done();
    assert_eq!(
        rework(&mut repo, "check early --fail-on-undo").text(),
        "Merging early into main would undo nothing.\n"
    );
}

#[test]
fn a_range_and_a_pull_request_name_the_same_work() {
    let Stale {
        mut repo,
        fix,
        head,
    } = Stale::branch();
    repo.git(&["update-ref", "refs/pull/9/head", &head]);
    repo.git(&["update-ref", "refs/merge-requests/12345/head", &head]);
    for wanted in [
        "main..topic",
        "main...topic",
        "topic~..topic",
        "9",
        "#9",
        "!12345",
    ] {
        assert_eq!(unsaid(&check(&mut repo, wanted)), [&fix], "{wanted}");
    }
    rework(&mut repo, "check 10").fails(1, "git fetch origin");
    rework(&mut repo, "check nothing").fails(1, "names no single commit");
}

#[test]
fn what_has_landed_is_left_to_show() {
    let Stale {
        mut repo,
        fix,
        head,
    } = Stale::branch();
    repo.git(&["update-ref", "refs/pull/9/head", &head]);
    let squash = repo.commit(54, "Add paging (#9)");
    let squash = squash.file(CLIENT, &with_paging(client())).done();
    for (wanted, landing) in [(&*fix, &fix), ("9", &squash)] {
        let text = rework(&mut repo, &format!("check {wanted} --fail-on-undo")).text();
        says(&text, &format!("git rework show {}", &landing[..8]));
    }
}

#[test]
fn a_conflict_is_listed_and_not_guessed_at() {
    let Fixed { mut repo, .. } = Fixed::new();
    repo.commit(52, "Pool connections")
        .on("early")
        .file(CLIENT, &overwrite(&client(), 11, &lines("pool", 2)))
        .done();
    let checked = check(&mut repo, "early");
    assert_eq!(
        json!([checked["conflicts"], checked["undoes"]]),
        json!([[CLIENT], []])
    );
    says(
        &rework(&mut repo, "check early").text(),
        "apart from its conflicts",
    );
}

#[test]
fn a_file_is_followed_to_its_new_name_on_the_target() {
    let Stale { mut repo, fix, .. } = Stale::branch();
    let rename = repo.commit(54, "Move the client").delete(CLIENT);
    rename.file("lib/http.py", &mended()).done();
    let checked = check(&mut repo, "topic");
    assert_eq!(unsaid(&checked), [&fix]);
    assert_eq!(checked["conflicts"], json!([]));
}

#[test]
fn as_of_merges_into_the_target_of_that_day() {
    let Stale { mut repo, fix, .. } = Stale::branch();
    let rewrite = repo.commit(70, "Pool connections");
    rewrite.file(CLIENT, &lines("pool", 30)).done();
    assert_eq!(check(&mut repo, "topic")["undoes"], json!([]));
    assert_eq!(
        unsaid(&check(&mut repo, "topic --as-of 2025-03-01")),
        [&fix]
    );
}

#[test]
fn a_clone_that_lacks_the_fork_says_how_to_get_it() {
    let Stale { mut repo, .. } = Stale::branch();
    repo.clone_as("shallow", &["--depth=1", "--no-single-branch"]);
    rework(&mut repo, "check origin/topic -C ../shallow").fails(1, "git fetch --unshallow");
}

#[test]
fn a_commit_past_a_limit_is_not_blamed_on_the_repository() {
    let nested = "a/".repeat(300) + "b.py";
    let Fixed { mut repo, .. } = Fixed::new();
    repo.commit(51, "Nest").file(&nested, &["b"]).done();
    repo.commit(52, "Add paging")
        .on("topic")
        .file(CLIENT, &with_paging(mended()))
        .done();
    let (_, warnings) = rework(&mut repo, "check topic").exits(0);
    says(&warnings, "left out 1 commit too large to measure");
    assert!(!warnings.contains("fsck"), "{warnings}");
}
