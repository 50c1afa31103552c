//! What counts as undone, and what as said.

use serde_json::json;
use testkit::{lines, overwrite};

use super::*;
use crate::says;

#[test]
fn a_stale_file_undoes_the_fix() {
    let Stale {
        mut repo,
        fix,
        head,
    } = Stale::branch();
    let checked = check(&mut repo, "topic");
    assert_eq!(unsaid(&checked), [&fix]);
    let undo = &checked["undoes"][0];
    assert_eq!(
        json!([undo["lines"], undo["kind"], undo["undone_by"]["commit"]]),
        json!([4, "fix", head])
    );
    rework(&mut repo, "check topic --fail-on-undo").fails(1, "undoes 1 landed commit");
}

#[test]
fn a_stale_file_undoes_every_commit_since_whether_it_is_a_fix_or_not() {
    let Fixed { mut repo, .. } = Fixed::new();
    let mut code = mended();
    let mut features = Vec::new();
    for (day, feature) in [(51, "proxies"), (52, "cookies")] {
        code.extend(lines(feature, 9));
        let commit = repo.commit(day, &format!("Support {feature}"));
        let commit = commit.file(
            &format!("src/{feature}.py"),
            &lines(&format!("all_{feature}"), 40),
        );
        features.insert(0, commit.file(CLIENT, &code).done());
    }
    repo.branch("topic", "main");
    let stale = repo.commit(60, "Add paging").on("topic");
    let paging = [lines("paging", 30), mended()].concat();
    stale.file(CLIENT, &paging).done();
    assert_eq!(unsaid(&check(&mut repo, "topic")), features);

    let less_stale = [paging, lines("proxies", 9)].concat();
    let mending = repo.commit(61, "Mend").on("topic");
    mending.file(CLIENT, &less_stale).done();
    assert_eq!(unsaid(&check(&mut repo, "topic")), features[..1]);
}

#[test]
fn a_fixs_test_is_missed_but_not_if_it_moved() {
    let Fixed { mut repo, fix } = Fixed::new();
    repo.commit(52, "Add paging")
        .on("topic")
        .file(CLIENT, &with_paging(mended()))
        .file(TESTS, &first_tests())
        .done();
    let checked = check(&mut repo, "topic");
    assert_eq!(unsaid(&checked), [&fix]);
    assert_eq!(checked["undoes"][0]["extent"], "tests");

    repo.commit(53, "Sort the tests")
        .on("topic")
        .file("tests/test_timeout.py", &lines("test_timeout", 8))
        .done();
    assert_eq!(check(&mut repo, "topic")["undoes"], json!([]));
}

#[test]
fn a_fix_that_only_deleted_is_undone_by_the_return_of_its_lines() {
    let Fixed { mut repo, .. } = Fixed::new();
    let shorter = [&mended()[..20], &mended()[22..]].concat();
    let fix = repo.commit(51, "Fix a double send");
    let fix = fix.file(CLIENT, &shorter).done();
    repo.branch("topic", "main");
    let stale = repo.commit(52, "Add paging").on("topic");
    stale.file(CLIENT, &with_paging(mended())).done();
    assert_eq!(unsaid(&check(&mut repo, "topic")), [&fix]);
}

#[test]
fn a_common_line_that_a_fix_once_deleted_may_be_written_again() {
    let Fixed { mut repo, .. } = Fixed::new();
    let with_line_at = |place| {
        let mut code = mended();
        code.insert(place, "return None".to_owned());
        code
    };
    repo.commit(51, "Stop early")
        .file(CLIENT, &with_line_at(5))
        .done();
    repo.commit(52, "Fix a lost reply")
        .file(CLIENT, &mended())
        .done();
    repo.branch("topic", "main");
    let feature = repo.commit(53, "Add paging").on("topic");
    feature
        .file(CLIENT, &[with_line_at(30), lines("paging", 6)].concat())
        .done();
    assert_eq!(check(&mut repo, "topic")["undoes"], json!([]));
}

#[test]
fn a_fix_that_is_cut_out_is_undone_though_the_old_lines_stay_away() {
    let Fixed { mut repo, fix } = Fixed::new();
    let without = [&client()[..10], &client()[14..]].concat();
    let feature = repo.commit(52, "Add paging").on("topic");
    feature.file(CLIENT, &with_paging(without)).done();
    assert_eq!(unsaid(&check(&mut repo, "topic")), [&fix]);
}

#[test]
fn new_code_in_place_of_a_fix_replaces_it_and_undoes_nothing() {
    let Fixed { mut repo, fix } = Fixed::new();
    repo.commit(52, "Pool connections")
        .on("topic")
        .file(CLIENT, &overwrite(&client(), 10, &lines("pool", 4)))
        .done();
    let checked = check(&mut repo, "topic");
    assert_eq!(checked["undoes"], json!([]));
    let replaced = &checked["replaces"][0];
    assert_eq!(
        json!([replaced["commit"], replaced["lines"], replaced["is_fix"]]),
        json!([fix, 4, true])
    );
}

#[test]
fn any_message_on_the_branch_may_own_up_by_naming_the_commit() {
    for name in ["#7", "ID"] {
        let Stale { mut repo, fix, .. } = Stale::branch();
        let name = name.replace("ID", &fix[..8]);
        let message = format!("Explain paging\n\nIt cannot work with {name}.");
        repo.commit(54, &message).on("topic").done();
        let text = rework(&mut repo, "check topic --fail-on-undo").text();
        says(&text, "undo only what its messages speak of");
    }
}

#[test]
fn a_word_of_removal_excuses_no_unrelated_undo() {
    let Fixed { mut repo, fix } = Fixed::new();
    let stale = repo
        .commit(52, "Add paging and remove a banner")
        .on("topic");
    let paging = [client(), lines("paging", 30)].concat();
    stale.file(CLIENT, &paging).done();
    repo.commit(53, "Revert the page size").on("topic").done();
    assert_eq!(unsaid(&check(&mut repo, "topic")), [&fix]);
}

#[test]
fn work_on_the_same_thing_must_still_say_that_it_drops_the_fix() {
    for (message, is_said) in [
        ("Reuse the socket after a timeout", false),
        ("Drop the close of the socket after a timeout", true),
    ] {
        let Fixed { mut repo, .. } = Fixed::new();
        let stale = repo.commit(52, message).on("topic");
        stale
            .file(CLIENT, &[client(), lines("reuse", 30)].concat())
            .done();
        assert_eq!(check(&mut repo, "topic")["undoes"][0]["said"], is_said);
    }
}

#[test]
fn a_body_that_speaks_of_removal_owns_up_to_a_deleted_file() {
    for (body, is_said) in [("Rename a flag.", false), ("Remove what is unused.", true)] {
        let Fixed { mut repo, .. } = Fixed::new();
        let test = repo
            .commit(51, "Fix a leak")
            .file("tests/test_leak.py", &lines("leak", 6));
        test.done();
        repo.branch("topic", "main");
        let review = repo.commit(52, &format!("Answer the review\n\n{body}"));
        review.on("topic").delete("tests/test_leak.py").done();
        assert_eq!(check(&mut repo, "topic")["undoes"][0]["said"], is_said);
    }
}

#[test]
fn a_merge_that_keeps_its_own_side_is_named() {
    let Fixed { mut repo, fix } = Fixed::new();
    let feature = repo.commit(51, "Add paging").on("early");
    feature.file(CLIENT, &with_paging(client())).done();
    let merge = repo.commit(52, "Merge branch 'main' into early");
    let merge = merge.on("early").merging("main").done();
    let checked = check(&mut repo, "early");
    assert_eq!(unsaid(&checked), [&fix]);
    assert_eq!(checked["undoes"][0]["extent"], "whole");
    let text = rework(&mut repo, "check early").text();
    says(&text, &format!("Dropped by the merge {}", &merge[..8]));
}

#[test]
fn reverted_work_comes_back_with_the_reason_for_its_revert() {
    let Fixed { mut repo, .. } = Fixed::new();
    let cache = lines("cache", 12);
    let first = repo.commit(51, "Add a cache");
    let first = first.file("src/cache.py", &cache).done();
    let message =
        format!("Revert \"Add a cache\"\n\nThis reverts commit {first}.\n\nIt served old prices.");
    let revert = repo.commit(52, &message).delete("src/cache.py").done();
    repo.branch("topic", "main");
    repo.commit(60, "Speed up the catalogue")
        .on("topic")
        .file("src/cache.py", &cache)
        .file(CLIENT, &with_paging(mended()))
        .done();
    let checked = check(&mut repo, "topic");
    let back = &checked["brings_back"][0];
    assert_eq!(
        json!([
            back["originals"][0]["commit"],
            back["revert"]["commit"],
            back["why"]
        ]),
        json!([first, revert, "It served old prices."])
    );
    says(
        &rework(&mut repo, "check topic").text(),
        "Why: It served old prices.",
    );
}

#[test]
fn one_line_of_a_small_fix_is_missed_too() {
    let mut repo = Repo::default();
    let stale = ["open()", "draw(panel, colour=None)", "close()"];
    repo.commit(0, "Add a panel")
        .file("src/panel.py", &stale)
        .done();
    let fix = repo
        .commit(1, "fix: draw the panel on its own background")
        .file(
            "src/panel.py",
            &["open()", "draw(panel, colour=BACKGROUND)", "close()"],
        )
        .file(
            "src/theme.py",
            &["BACKGROUND = grey(10)", "FOREGROUND = grey(90)"],
        )
        .done();
    repo.branch("topic", "main");
    repo.commit(2, "Add paging")
        .on("topic")
        .file("src/panel.py", &stale)
        .file("src/paging.py", &lines("paging", 30))
        .done();
    assert_eq!(unsaid(&check(&mut repo, "topic")), [fix]);
}
