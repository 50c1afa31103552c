//! `show PATH`.

use serde_json::json;
use testkit::{AGENT, BOB, Repo, lines, overwrite};

use crate::{Run, items, rework, says};

/// An agent's file is fixed, renamed, and fixed again.
fn fixed_under_two_names() -> Repo {
    let mut repo = Repo::default();
    let written = lines("retry", 20);
    repo.commit(0, &format!("Add retry{AGENT}"))
        .file("src/retry.py", &written)
        .file("src/send.py", &lines("send", 10))
        .file("README.md", &lines("about", 10))
        .done();
    let once = overwrite(&written, 2, &lines("wait", 3));
    let fix = repo.commit(4, "Fix the pause").by(BOB);
    fix.file("src/retry.py", &once).done();
    let rename = repo.commit(10, "Rename").delete("src/retry.py");
    rename.file("src/backoff.py", &once).done();
    repo.commit(35, &format!("Fix the limit{AGENT}"))
        .file("src/backoff.py", &overwrite(&once, 12, &lines("limit", 2)))
        .done();
    repo.idle(70);
    repo
}

#[test]
fn a_file_has_one_story_under_all_its_names() {
    let mut repo = fixed_under_two_names();
    let story = rework(&mut repo, "show src/backoff.py").text();
    for wanted in [
        "src/retry.py",
        "backoff.py -C src",
        "../src/./backoff.py -C src",
    ] {
        repo.git(&["reset", "--quiet", "--hard"]);
        assert_eq!(rework(&mut repo, &format!("show {wanted}")).text(), story);
    }
    insta::assert_snapshot!(story);
}

#[test]
fn a_folder_sums_its_files() {
    let mut repo = fixed_under_two_names();
    for (folder, added) in [("src", 35), ("src/", 35), (".", 45)] {
        let story = rework(&mut repo, &format!("show {folder} --format json")).json();
        assert_eq!(
            json!([
                story["is_folder"],
                story["lines"]["added"],
                story["lines"]["lost"]
            ]),
            json!([true, added, 3]),
            "{folder}"
        );
        assert_eq!(items(&story["corrections"]).len(), 2);
        assert_eq!(
            story["cohorts"][0]["corrected_by"],
            json!({"agent": 1, "human": 1, "bot": 0})
        );
    }
}

#[test]
fn a_deleted_file_still_has_a_story_and_an_unknown_name_has_none() {
    let mut repo = fixed_under_two_names();
    repo.commit(71, "Tidy").delete("src/send.py").done();
    says(
        &rework(&mut repo, "show src/send.py").text(),
        "2 commits changed it",
    );
    rework(&mut repo, "show src/sen").fails(1, "no committed file or folder");
    says(
        &rework(&mut repo, "show README.md --lookback 40").text(),
        "No commit changed it",
    );
}

#[test]
fn a_path_that_is_named_like_a_branch_takes_a_dot() {
    let mut repo = fixed_under_two_names();
    repo.git(&["branch", "src", "main~"]);
    assert!(rework(&mut repo, "show src --format json").json()["path"].is_null());
    assert_eq!(
        rework(&mut repo, "show ./src --format json").json()["path"],
        "src"
    );
}

#[test]
fn a_role_keeps_its_own_commits_and_their_corrections() {
    let mut repo = fixed_under_two_names();
    for (role, lost, corrections) in [("agent", 3, 2), ("unmarked", 0, 0)] {
        let story = rework(&mut repo, &format!("show src --role {role} --format json")).json();
        assert_eq!(items(&story["commits"]).len(), 2);
        assert_eq!(story["lines"]["lost"], lost);
        assert_eq!(items(&story["corrections"]).len(), corrections);
    }
    rework(&mut repo, "show HEAD --role agent").fails(2, "one commit");
}
