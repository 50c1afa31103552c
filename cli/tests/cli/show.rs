use serde_json::json;
use testkit::{Repo, lines};

use crate::check::Stale;
use crate::histories::fixed_once;
use crate::{Run, items, rework, says};

#[test]
fn lost_lines_stand_beside_what_replaced_them() {
    let mut repo = Repo::default();
    let moved = "def backoff(attempt): return min(2 ** attempt, LONGEST_PAUSE_IN_SECONDS)";
    repo.commit(0, "Add retry")
        .file(
            "retry.py",
            &[
                "for attempt in range(3):",
                "    send(request)",
                "log(request)",
                moved,
            ],
        )
        .done();
    repo.commit(4, "Fix retry")
        .file(
            "retry.py",
            &["for attempt in range(5):", "    send(request)", moved],
        )
        .done();
    repo.commit(5, "Split")
        .file(
            "retry.py",
            &["for attempt in range(5):", "    send(request)"],
        )
        .file("pause.py", &[moved])
        .done();
    repo.idle(40);
    insta::assert_snapshot!(
        rework(&mut repo, "show :/Add").text()
            + "\n"
            + &rework(&mut repo, "show HEAD~2 --all").text()
    );
}

#[test]
fn a_commit_is_found_by_pull_request_and_at_any_age() {
    let (mut repo, written, fix) = fixed_once();
    for wanted in ["7", "#7", &written[..8], "HEAD~2 --lookback 5"] {
        let shown = rework(&mut repo, &format!("show {wanted} --format json")).json();
        assert_eq!(
            json!([
                shown["commit"],
                shown["lost_to"][0]["commit"],
                shown["lost_to"][0]["lines"]
            ]),
            json!([written, fix, 3])
        );
    }
    says(
        &rework(&mut repo, "show 7 --as-of 2025-01-10").text(),
        "too young: 3 of 10 lines (30.0%) lost so far",
    );
    rework(&mut repo, "show #8").fails(1, "#8");
}

#[test]
fn a_merge_stands_for_what_it_brought_in() {
    let mut repo = Repo::default();
    repo.idle(0);
    repo.branch("topic", "main");
    let waiting = repo
        .commit(1, "Add a")
        .on("topic")
        .file("a.py", &lines("a", 4))
        .done();
    repo.commit(2, "Add b")
        .on("topic")
        .file("b.py", &lines("b", 4))
        .done();
    let text = rework(&mut repo, &format!("show {waiting}")).text();
    says(&text, "It has not landed on main");
    says(&text, &format!("git rework check {}", &waiting[..8]));
    repo.commit(3, "Merge pull request #9 from topic")
        .merging("topic")
        .file("a.py", &lines("a", 4))
        .file("b.py", &lines("b", 4))
        .done();
    repo.commit(4, "Trim")
        .file("a.py", &lines("a", 3))
        .file("b.py", &lines("b", 2))
        .done();
    let shown = rework(&mut repo, "show 9 --format json").json();
    assert_eq!(
        (
            items(&shown["rows"]).len(),
            &shown["so_far"]["added"],
            &shown["so_far"]["lost"]
        ),
        (2, &json!(8), &json!(3))
    );
}

#[test]
fn what_died_before_landing_is_shown_apart() {
    let mut repo = Repo::default();
    repo.idle(0);
    let draft = repo.commit(2, "Add a").written(1);
    let draft = draft.file("a.py", &lines("a", 10)).done();
    let review = repo.commit(2, "Answer the review").written(1.5);
    let review = review.file("a.py", &lines("a", 3)).done();
    repo.idle(40);
    let shown = rework(&mut repo, &format!("show {draft} --format json")).json();
    assert_eq!(shown["lost_before_landing"], 7);
    assert_eq!(shown["thrown_away"][0]["commit"], review);
    assert_eq!(
        items(&shown["thrown_away"][0]["excerpts"][0]["lost"]).len(),
        7
    );
    let text = rework(&mut repo, &format!("show {draft}")).text();
    says(&text, "in a series of 2");
    says(&text, "It lost 0 of 3 lines");
    says(&text, "It wrote 7 more lines that never landed");
    says(&text, "Thrown away before landing");
}

#[test]
fn a_commit_of_the_branch_that_is_checked_out_has_not_landed() {
    let Stale { mut repo, head, .. } = Stale::branch();
    repo.git(&["checkout", "--quiet", "topic"]);
    let shown = rework(&mut repo, "show HEAD --format json").json();
    assert_eq!(
        json!([shown["commit"], shown["landed_at"], shown["mainline"]]),
        json!([head, null, "main"])
    );
    says(&rework(&mut repo, "show HEAD --rev topic").text(), "Landed");
}
