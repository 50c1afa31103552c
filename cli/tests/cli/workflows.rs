//! Ways of working, and states of a clone, that hide rework.

use std::fs;

use serde_json::Value;
use testkit::{BOB, Repo, lines};

use crate::histories::fixed_once;
use crate::{Run, items, rework, says};

/// The message and remedy of the report's finding of one kind.
fn finding(repo: &mut Repo, arguments: &str, kind: &str) -> Option<String> {
    let report = rework(repo, &format!("report --format json {arguments}")).json();
    let found = items(&report["findings"])
        .iter()
        .find(|found| found["kind"] == kind)?;
    Some(format!("{} {}", found["message"], found["remedy"]))
}

/// Work lands on `dev`, and `main` takes it once a month.
fn released_monthly(subject: &str) -> Repo {
    let mut repo = Repo::default();
    repo.idle(0);
    repo.branch("dev", "main");
    for month in 0..3 {
        let mut content = Vec::new();
        for day in 1..7 {
            content = lines(&format!("a{month}{day}"), 3);
            let commit = repo.commit(30 * month + day, "Work").on("dev");
            commit.file("a.py", &content).done();
        }
        let merge = repo.commit(30 * month + 28, subject).merging("dev");
        merge.file("a.py", &content).done();
    }
    repo
}

#[test]
fn a_branch_of_releases_points_to_where_work_lands() {
    for subject in [
        "Merge branch 'dev'",
        "Merge pull request #1 from shop/dev",
        "Release",
    ] {
        let mut repo = released_monthly(subject);
        says(
            &finding(&mut repo, "", "release-branch").unwrap(),
            "git rework --rev dev",
        );
        assert_eq!(finding(&mut repo, "--rev dev", "release-branch"), None);
    }
    let mut repo = released_monthly("Release");
    repo.clone_as("clone", &[]);
    for saved in ["rows.jsonl", "rows.parquet"] {
        rework(&mut repo, &format!("commits ../clone -o ../{saved}")).text();
        let found = finding(&mut repo, &format!("--from ../{saved}"), "release-branch");
        says(&found.unwrap(), "git rework --rev origin/dev");
    }
}

#[test]
fn a_feature_branch_is_not_taken_for_the_default_one() {
    let (mut repo, ..) = fixed_once();
    repo.git(&["branch", "behind", "main~"]);
    repo.branch("topic", "main");
    repo.commit(70, "Try")
        .on("topic")
        .file("b.py", &lines("b", 3))
        .done();
    assert_eq!(finding(&mut repo, "", "feature-branch"), None);
    repo.git(&["symbolic-ref", "HEAD", "refs/heads/behind"]);
    assert_eq!(finding(&mut repo, "", "feature-branch"), None);
    repo.git(&["symbolic-ref", "HEAD", "refs/heads/topic"]);
    says(
        &finding(&mut repo, "", "feature-branch").unwrap(),
        "git rework --rev main",
    );
    assert_eq!(finding(&mut repo, "--rev topic", "feature-branch"), None);
}

#[test]
fn a_replayed_history_is_a_doubt() {
    let mut repo = Repo::default();
    for part in 0..40 {
        let commit = repo.commit(400, "Work").written(5 * part).committed_by(BOB);
        commit.file("a.py", &lines(&format!("a{part}"), 3)).done();
    }
    says(
        &finding(&mut repo, "", "replayed-history").unwrap(),
        "40 commits",
    );
    rework(&mut repo, "--strict").fails(1, "committer dates");
}

#[test]
fn ignored_revisions_that_forgive_nothing_are_named() {
    let (mut repo, written, fix) = fixed_once();
    repo.branch("topic", "main");
    let squashed = repo.commit(70, "Format").on("topic").done();
    let glued = format!("{written}{fix}");
    let list = [
        &written[..10],
        "# A comment",
        "",
        &squashed,
        &"5a".repeat(20),
        &glued,
    ];
    repo.commit(71, "Ignore")
        .file(".git-blame-ignore-revs", &list)
        .done();
    let found = finding(&mut repo, "", "ignore-revs").unwrap();
    says(
        &found,
        &format!("history: {glued}, 5a5a5a5a5a5a, {}\"", &squashed[..12]),
    );
}

#[test]
fn a_future_as_of_closes_no_window() {
    let mut repo = Repo::default();
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
    repo.idle(((now - testkit::DAY_ZERO) / 86400 - 3) as f64);
    let arguments = "--as-of 2999-01-01";
    let rows = rework(&mut repo, &format!("commits --format jsonl {arguments}")).rows();
    assert_eq!(rows[0]["status"], "too-young");
    assert!(finding(&mut repo, arguments, "future-as-of").is_some());
    assert_eq!(finding(&mut repo, "--as-of now", "future-as-of"), None);
}

/// Puts a commit with this message on `main`, as a loose object.
fn commit_loosely(repo: &mut Repo, message: &[u8]) -> String {
    let parent = repo.git(&["rev-parse", "main"]);
    let tree = repo.git(&["rev-parse", "main^{tree}"]);
    let signature = format!("{BOB} {} +0000", testkit::DAY_ZERO + 86400);
    let headers =
        format!("tree {tree}\nparent {parent}\nauthor {signature}\ncommitter {signature}\n\n");
    fs::write(
        repo.home().join("raw"),
        [headers.as_bytes(), message].concat(),
    )
    .unwrap();
    let id = repo.git(&["hash-object", "-t", "commit", "-w", "../raw"]);
    repo.git(&["update-ref", "refs/heads/main", &id]);
    repo.branch("main", &id);
    id
}

fn last_row(repo: &mut Repo) -> Value {
    rework(repo, "commits --format jsonl").rows().pop().unwrap()
}

#[test]
fn a_commit_that_cannot_be_read_is_named() {
    let mut repo = Repo::default();
    repo.idle(0);
    let lost = commit_loosely(&mut repo, b"Lost");
    let after = repo.idle(2);
    let object = format!(".git/objects/{}/{}", &lost[..2], &lost[2..]);
    fs::remove_file(repo.path().join(object)).unwrap();
    assert_eq!(last_row(&mut repo)["commit"], after);
    says(&finding(&mut repo, "", "broken-history").unwrap(), &lost);
    rework(&mut repo, "--strict").fails(1, "left out");
}

#[test]
fn a_huge_message_hides_nothing() {
    let mut repo = Repo::default();
    let first = repo.idle(0);
    commit_loosely(&mut repo, &b"A very long story\n".repeat(4 << 20));
    repo.idle(40);
    let row = last_row(&mut repo);
    assert_eq!([&row["commit"], &row["status"]], [&first, "measured"]);
}

#[cfg(unix)]
#[test]
fn the_command_that_ignores_a_formatter_starts_a_line_of_its_own() {
    let mut repo = Repo::default();
    for (day, quote) in [(0, '\''), (1, '"')] {
        let content: Vec<_> = (0..20)
            .map(|n| format!("name_{n} = {quote}text{quote}"))
            .collect();
        repo.commit(day, "Run black").file("a.py", &content).done();
    }
    let found = rework(&mut repo, "doctor --format json").json();
    let mut findings = items(&found["findings"]).iter();
    let remedy = &findings.find(|found| found["kind"] == "formatter").unwrap()["remedy"];
    let command = remedy.as_str().unwrap().split('`').nth(1).unwrap();
    let list = repo.path().join(".git-blame-ignore-revs");
    fs::write(&list, "no final newline").unwrap();
    let mut shell = testkit::isolated("sh", &repo.path());
    shell.args(["-c", command]).text();
    let formatter = repo.git(&["rev-parse", "main"]);
    assert_eq!(
        fs::read_to_string(list).unwrap(),
        format!("no final newline\n{formatter}\n")
    );
}
