//! `init` and `doctor`.

use std::fs;

use testkit::{Repo, lines};

use crate::histories::fixed_once;
use crate::{Run, items, rework, says};

#[test]
fn init_changes_no_result_and_never_overwrites() {
    let (mut repo, ..) = fixed_once();
    let before = rework(&mut repo, "--format json").text();
    rework(&mut repo, "init").text();
    assert_eq!(rework(&mut repo, "--format json").text(), before);
    let file = repo.path().join(".git-rework.toml");
    fs::write(&file, "\nwindw = 3").unwrap();
    rework(&mut repo, "init").fails(1, "exists already");
    assert_eq!(fs::read_to_string(&file).unwrap(), "\nwindw = 3");
    rework(&mut repo, "").fails(
        1,
        "line 2: unknown key `windw` hint: The nearest valid one is `window`.",
    );
}

#[test]
fn doctors_remedies_mend_its_findings() {
    let mut repo = Repo::default();
    let quoted = |quote: char| {
        (0..20)
            .map(|n| format!("name_{n} = {quote}text{quote}"))
            .collect::<Vec<_>>()
    };
    repo.commit(1, "Add")
        .file("a.py", &quoted('\''))
        .file("data/cities.json", &lines("a", 1200))
        .done();
    let formatter = repo
        .commit(0, "Run black")
        .by("Ann <ann@laptop.example>")
        .file("a.py", &quoted('"'))
        .done();
    repo.commit(2, "Note")
        .on("refs/notes/ai")
        .file("none", &["a"])
        .done();
    repo.idle(40);
    let kinds = |repo: &mut Repo| {
        let found = rework(repo, "doctor ../clone --format json").json();
        items(&found["findings"])
            .iter()
            .map(|finding| finding["kind"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    repo.clone_as("clone", &[]);
    assert_eq!(
        kinds(&mut repo),
        "date-reversals notes-not-fetched mailmap formatter generated few-markers"
    );
    let text = rework(&mut repo, "doctor ../clone").text();
    says(&text, "git fetch origin refs/notes/ai:refs/notes/ai");
    says(&text, "exclude = [\"/data/cities.json\"]");

    repo.commit(41, "Mend")
        .file(".mailmap", &["Ann <ann@example.com> <ann@laptop.example>"])
        .file(".git-blame-ignore-revs", &[formatter])
        .file(".git-rework.toml", &["exclude = [\"/data/cities.json\"]"])
        .done();
    repo.git(&["-C", "../clone", "pull", "--quiet", "--ff-only"]);
    repo.git(&[
        "-C",
        "../clone",
        "fetch",
        "--quiet",
        "origin",
        "refs/notes/ai:refs/notes/ai",
    ]);
    assert_eq!(kinds(&mut repo), "date-reversals few-markers");
}

#[cfg(unix)]
#[test]
fn a_linked_config_is_read_only_inside_the_repository() {
    let (mut repo, ..) = crate::histories::fixed_once();
    let link = repo.path().join(".git-rework.toml");
    let mut linking = |target: &str| {
        std::fs::write(link.with_file_name(target), "window = 9").unwrap();
        let _ = std::fs::remove_file(&link);
        std::os::unix::fs::symlink(target, &link).unwrap();
        rework(&mut repo, "--strict")
    };
    says(&linking("rules.toml").text(), "followed for 9 days");
    linking("../rules.toml").fails(1, ".git-rework.toml");
}

#[test]
fn the_cache_removes_no_file_of_the_users() {
    let (mut repo, ..) = crate::histories::fixed_once();
    let own = repo.home().join("cache/changes/.gitkeep");
    std::fs::create_dir_all(own.parent().unwrap()).unwrap();
    std::fs::File::create(&own)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    rework(&mut repo, "").text();
    assert_eq!(
        rework(&mut repo, "cache --format json").json()["repositories"],
        1
    );
    rework(&mut repo, "cache clear").text();
    assert_eq!(
        own.parent()
            .unwrap()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect::<Vec<_>>(),
        [own]
    );
}
