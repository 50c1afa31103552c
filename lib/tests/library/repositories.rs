//! Repositories as they come.

use std::fs;

use git_rework_lib::{Options, analyze};
use serde_json::json;
use testkit::{Repo, lines};

use crate::Rows;

/// Nine lines in each of two files, and later a trim of each.
fn history(repo: &mut Repo) -> [String; 3] {
    let first = repo.commit(0, "Add a").file("a.py", &lines("a", 9)).done();
    let second = repo.commit(1, "Add b").file("b.py", &lines("b", 9)).done();
    let third = repo
        .commit(2, "Trim a")
        .file("a.py", &lines("a", 7))
        .file("c.py", &["c"])
        .done();
    repo.commit(3, "Trim b").file("b.py", &lines("b", 6)).done();
    repo.idle(40);
    [first, second, third]
}

#[test]
fn every_layout_gives_the_same_counts() {
    for option in ["--quiet", "--object-format=sha256", "--ref-format=reftable"] {
        let Some(mut repo) = Repo::try_with(&[option]) else {
            continue;
        };
        let [first, second, _] = history(&mut repo);
        Rows::of(&mut repo).counts(&first, 9, 2);
        repo.git(&["repack", "-adfq"]);
        repo.git(&["worktree", "add", "--quiet", "--detach", "../linked"]);
        for path in [
            repo.clone_as("bare.git", &["--bare"]),
            repo.home().join("linked/notes"),
            repo.path(),
        ] {
            Rows::at(&path, |_| {})
                .counts(&first, 9, 2)
                .counts(&second, 9, 3);
        }
    }
}

#[test]
fn a_shallow_clones_first_commit_is_unmeasurable() {
    let mut repo = Repo::default();
    let [first, second, third] = history(&mut repo);
    let clone = repo.clone_as("shallow", &["--depth=4"]);
    assert!(
        Rows::at(&clone, |_| {})
            .has(&second, json!({"status": "unmeasurable", "added": null}))
            .counts(&third, 1, 0)
            .find(&first)
            .is_none()
    );
    assert!(
        analyze(&clone, &Options::default()).unwrap().warnings[0].contains("git fetch --unshallow")
    );
}

#[test]
fn a_missing_blob_spoils_only_the_commits_that_depend_on_it() {
    let mut repo = Repo::default();
    let [first, second, third] = history(&mut repo);
    let blob = repo.git(&["rev-parse", "main:a.py"]);
    fs::remove_file(
        repo.path()
            .join(".git/objects")
            .join(&blob[..2])
            .join(&blob[2..]),
    )
    .unwrap();
    let unmeasurable = || json!({"status": "unmeasurable", "lost": null});
    Rows::of(&mut repo)
        .has(&first, unmeasurable())
        .has(&third, unmeasurable())
        .counts(&second, 9, 3);
    Rows::at(&repo.path(), |options| options.window = Some(1)).counts(&first, 9, 0);
}

#[test]
fn what_cannot_be_analysed_says_why() {
    let mut repo = Repo::default();
    let cause = |path: &std::path::Path, options: &Options| {
        analyze(path, options).unwrap_err().cause().to_owned()
    };
    let mut options = Options::default();
    assert!(cause(&repo.path(), &options).contains("has no commits"));
    assert!(cause(&repo.home().join("nowhere"), &options).contains("cannot read"));
    history(&mut repo);
    options.rev = Some("--output=x".into());
    assert!(cause(&repo.path(), &options).contains("names no single commit"));
}

#[test]
fn a_damaged_pack_index_is_named() {
    let mut repo = Repo::default();
    history(&mut repo);
    repo.git(&["repack", "-adq"]);
    let packs = fs::read_dir(repo.path().join(".git/objects/pack")).unwrap();
    let mut files = packs.map(|entry| entry.unwrap().path());
    let index = files
        .find(|path| path.extension().unwrap() == "idx")
        .unwrap();
    fs::remove_file(&index).unwrap();
    fs::write(&index, "cut short").unwrap();
    let error = analyze(repo.path(), &Options::default()).unwrap_err();
    assert!(error.cause().contains("pack index"), "{error}");

    // The remedy works.
    assert!(error.remedy().contains("git index-pack"), "{error}");
    fs::remove_file(&index).unwrap();
    repo.git(&["index-pack", index.with_extension("pack").to_str().unwrap()]);
    assert!(analyze(repo.path(), &Options::default()).is_ok());
}

#[test]
fn a_moved_alternate_is_named() {
    let mut repo = Repo::default();
    history(&mut repo);
    repo.git(&["clone", "--quiet", "--shared", ".", "../borrower"]);
    fs::rename(repo.path(), repo.home().join("moved")).unwrap();
    let error = analyze(repo.home().join("borrower"), &Options::default()).unwrap_err();
    assert!(error.cause().contains("borrows its objects"), "{error}");
}

#[test]
fn a_damaged_ref_is_not_called_an_empty_repository() {
    for file in [".git/HEAD", ".git/refs/heads/main"] {
        for content in ["", "junk\n"] {
            let mut repo = Repo::default();
            history(&mut repo);
            fs::write(repo.path().join(file), content).unwrap();
            let error = analyze(repo.path(), &Options::default()).unwrap_err();
            assert!(error.cause().contains("is damaged"), "{file}: {error}");
        }
    }
}

#[test]
fn a_missing_tip_is_not_called_an_empty_repository() {
    let mut repo = Repo::default();
    history(&mut repo);
    let tip = repo.git(&["rev-parse", "HEAD"]);
    let objects = repo.path().join(".git/objects");
    fs::remove_file(objects.join(&tip[..2]).join(&tip[2..])).unwrap();
    let error = analyze(repo.path(), &Options::default()).unwrap_err();
    assert!(
        error.cause().ends_with(&format!("{tip} is missing")),
        "{error}"
    );
}

#[test]
fn a_bare_copy_called_repo_takes_the_name_of_its_folder() {
    let mut repo = Repo::default();
    let [first, ..] = history(&mut repo);
    for (folder, name) in [
        ("pay/repo", "pay"),
        ("tax/repo.git", "tax"),
        ("a/b.git", "b"),
    ] {
        let copy = repo.clone_as(folder, &["--bare"]);
        Rows::at(&copy, |_| {}).has(&first, json!({"repository": name}));
    }
}
