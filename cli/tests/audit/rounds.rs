//! What opens a review round.

use serde_json::json;
use testkit::lines;

use crate::support::{ALICE, BOB, CAROL, Forge, GHOST, Project, ROBOT, Verdict};

const FILE: &str = "src/a.py";

/// Plays `review` on a fresh pull request, on each forge.
#[track_caller]
fn assert_rounds(expected: u32, review: impl Fn(&mut Project) -> &mut Project) {
    for mut project in Project::on_each_forge() {
        review(project.open("Add it", &[(FILE, &lines("a", 12))])).merge();
        assert_eq!(
            project.synced().column("review_rounds"),
            json!([expected]),
            "on {:?}",
            project.forge
        );
    }
}

trait Respond {
    fn respond(&mut self) -> &mut Self;
}

impl Respond for Project {
    fn respond(&mut self) -> &mut Self {
        let shorter = lines("a", 12 - self.heads.len());
        self.push(&[(FILE, &shorter)])
    }
}

#[test]
fn several_reviewers_on_one_revision_are_one_round() {
    assert_rounds(1, |pull| {
        pull.request_changes()
            .review(CAROL, Verdict::RequestChanges, None)
            .thread(CAROL, FILE, "Wrong")
            .respond()
    });
}

#[test]
fn a_new_block_after_a_response_is_another_round() {
    assert_rounds(3, |pull| {
        pull.request_changes()
            .respond()
            .thread(BOB, FILE, "Wrong")
            .respond()
            .request_changes()
            .respond()
    });
}

#[test]
fn a_request_for_changes_counts_even_if_no_push_answers_it() {
    assert_rounds(1, |pull| {
        pull.request_changes().review(BOB, Verdict::Approve, None)
    });
}

#[test]
fn approvals_and_their_threads_are_none() {
    assert_rounds(0, |pull| {
        pull.review(
            BOB,
            Verdict::Approve,
            Some((FILE, "Rename this before merging")),
        )
        .respond()
    });
}

#[test]
fn nits_are_none() {
    assert_rounds(0, |pull| {
        pull.thread(BOB, FILE, "nit: shorter")
            .thread(CAROL, FILE, "**Optional**: a map")
            .respond()
    });
}

#[test]
fn the_authors_and_bots_threads_are_none() {
    assert_rounds(0, |pull| {
        pull.thread(ALICE, FILE, "This is wrong")
            .thread(ROBOT, FILE, "Unused import")
            .respond()
    });
}

#[test]
fn a_deleted_reviewers_thread_still_blocks() {
    assert_rounds(1, |pull| {
        pull.thread(GHOST, FILE, "This charges twice").respond()
    });
}

#[test]
fn a_thread_blocks_only_if_a_later_revision_changes_its_file() {
    assert_rounds(0, |pull| {
        pull.thread(BOB, FILE, "Why?")
            .push(&[("src/b.py", &lines("b", 3))])
    });
    assert_rounds(1, |pull| {
        pull.thread(BOB, FILE, "Why?")
            .push(&[("src/b.py", &lines("b", 3))])
            .respond()
    });
}

#[test]
fn a_rebase_over_the_threads_file_is_no_answer() {
    assert_rounds(0, |pull| {
        pull.thread(BOB, FILE, "Why?")
            .land("Add a header", &[(FILE, &lines("header", 3))]);
        pull.rebase(&[(FILE, &[lines("header", 3), lines("a", 12)].concat())])
    });
}

#[test]
fn a_review_after_the_merge_is_none() {
    for mut project in Project::on_each_forge() {
        project.open("Add it", &[(FILE, &lines("a", 12))]).merge();
        assert_eq!(
            project.request_changes().synced().column("review_rounds"),
            json!([0])
        );
    }
}

#[test]
fn a_label_supplies_the_cause() {
    let mut project = Project::on(Forge::Github);
    project
        .open("Add it", &[(FILE, &lines("a", 12))])
        .label("cause: design error")
        .request_changes()
        .respond()
        .merge();
    assert_eq!(
        project.synced().json("audit")["all"]["rounds"]["causes"],
        json!({ "design-error": 1 })
    );
}
