//! Work that is not committed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::json;
use testkit::lines;

use super::*;
use crate::says;

#[test]
fn the_work_tree_and_the_index_are_checked_apart() {
    let Stale { mut repo, fix, .. } = Stale::work_tree();
    assert_eq!(unsaid(&check(&mut repo, "")), [&fix]);
    assert_eq!(unsaid(&check(&mut repo, "-C tests")), [&fix]);
    assert_eq!(check(&mut repo, "--staged")["changed_files"], 0);
    repo.git(&["add", CLIENT]);
    write(&mut repo, CLIENT, &mended());
    assert_eq!(check(&mut repo, "")["changed_files"], 0);
    assert_eq!(unsaid(&check(&mut repo, "--staged")), [&fix]);
}

#[test]
fn a_hook_reads_the_index_that_git_gives_it() {
    let Stale { mut repo, .. } = Stale::work_tree();
    repo.git(&["add", CLIENT]);
    let git_dir = repo.path().join(".git");
    fs::rename(git_dir.join("index"), git_dir.join("next-index")).unwrap();
    repo.git(&["reset", "--quiet"]);
    rework(&mut repo, "check --staged --fail-on-undo").text();
    rework(&mut repo, "check --staged --fail-on-undo")
        .env("GIT_INDEX_FILE", ".git/next-index")
        .fails(1, "undoes 1 landed commit");
}

#[test]
fn code_may_move_into_a_file_that_is_not_tracked_yet() {
    let Stale { mut repo, .. } = Stale::work_tree();
    write(&mut repo, CLIENT, &mended());
    write(&mut repo, TESTS, &first_tests());
    write(
        &mut repo,
        "tests/test_timeout.py",
        &lines("test_timeout", 8),
    );
    assert_eq!(check(&mut repo, "")["undoes"], json!([]));
}

#[test]
fn line_ends_of_the_checkout_make_no_conflict() {
    let Fixed { mut repo, .. } = Fixed::new();
    repo.commit(51, "Start").on("early").done();
    repo.git(&["config", "core.autocrlf", "true"]);
    repo.git(&["checkout", "--quiet", "early"]);
    let text = with_paging(client()).join("\r\n") + "\r\n";
    fs::write(repo.path().join(CLIENT), text).unwrap();
    says(&rework(&mut repo, "check").text(), "would undo nothing.");
}

#[test]
fn a_revert_under_way_says_so() {
    let Stale { mut repo, fix, .. } = Stale::work_tree();
    repo.git(&["reset", "--quiet", "--hard"]);
    repo.git(&["revert", "--no-commit", &fix]);
    assert_eq!(check(&mut repo, "--staged")["undoes"][0]["said"], true);
}

#[test]
fn a_merge_under_way_is_checked_as_it_is_resolved() {
    let Fixed { mut repo, fix } = Fixed::new();
    let feature = repo.commit(52, "Add paging").on("early");
    feature.file(CLIENT, &with_paging(client())).done();
    repo.git(&["checkout", "--quiet", "early"]);
    repo.git(&["config", "user.name", "Ann"]);
    repo.git(&["config", "user.email", "ann@example.com"]);
    repo.git(&["merge", "--no-commit", "main"]);
    assert_eq!(check(&mut repo, "--staged")["undoes"], json!([]));
    repo.git(&["checkout", "HEAD", "--", CLIENT]);
    assert_eq!(unsaid(&check(&mut repo, "--staged")), [&fix]);
}

#[test]
fn a_fix_that_is_not_pushed_yet_can_be_undone_too() {
    let Stale { mut repo, fix, .. } = Stale::work_tree();
    repo.git(&["update-ref", "refs/remotes/origin/main", "main~"]);
    let checked = check(&mut repo, "");
    assert_eq!(unsaid(&checked), [&fix]);
    assert_eq!(checked["target"], "main");
    repo.git(&["reset", "--quiet", "--hard"]);
    assert_eq!(check(&mut repo, "")["target"], "origin/main");
}

#[test]
fn a_first_commit_and_a_branch_of_its_own_pass_a_hook() {
    let hook = "check --staged --fail-on-undo";
    says(
        &rework(&mut Repo::default(), hook).text(),
        "nothing to undo",
    );
    let Fixed { mut repo, .. } = Fixed::new();
    let site = repo.commit(51, "Publish").on("pages");
    site.file("index.html", &lines("page", 3)).done();
    repo.git(&["checkout", "--quiet", "pages"]);
    says(&rework(&mut repo, hook).text(), "into pages");
    rework(&mut repo, "check pages").fails(1, "shares no history");
}

#[derive(Debug, PartialEq)]
struct FileState {
    content: Option<Vec<u8>>,
    modified: SystemTime,
}

fn all_files(path: &Path) -> BTreeMap<PathBuf, FileState> {
    let state = FileState {
        content: fs::read(path).ok(),
        modified: path.metadata().unwrap().modified().unwrap(),
    };
    let mut files = BTreeMap::from([(path.to_owned(), state)]);
    for entry in fs::read_dir(path).into_iter().flatten() {
        files.extend(all_files(&entry.unwrap().path()));
    }
    files
}

#[test]
fn nothing_is_written_and_nothing_that_the_repository_configures_is_run() {
    let Fixed { mut repo, .. } = Fixed::new();
    repo.commit(52, "Add paging")
        .on("early")
        .file(CLIENT, &with_paging(client()))
        .file(".gitattributes", &["* filter=own merge=own diff=own"])
        .done();
    repo.git(&["checkout", "--quiet", "early"]);
    write(&mut repo, CLIENT, &with_paging(with_paging(client())));
    write(&mut repo, "src/new.py", &lines("new", 3));
    for key in [
        "filter.own.clean",
        "filter.own.smudge",
        "filter.own.process",
        "merge.own.driver",
        "diff.own.textconv",
        "diff.own.command",
        "diff.external",
        "core.fsmonitor",
    ] {
        repo.git(&["config", key, &format!("touch ran-{key}; false")]);
    }
    repo.git(&["config", "filter.own.required", "true"]);
    // Git reads, through its filter, each file that is no older than the index.
    let index = fs::File::options()
        .write(true)
        .open(repo.path().join(".git/index"));
    let long_ago = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(1);
    index.unwrap().set_modified(long_ago).unwrap();

    let before = all_files(&repo.path());
    for (wanted, files) in [("", 3), ("--staged", 2), ("early", 2)] {
        assert_eq!(check(&mut repo, wanted)["changed_files"], files, "{wanted}");
    }
    assert!(all_files(&repo.path()) == before);
}
