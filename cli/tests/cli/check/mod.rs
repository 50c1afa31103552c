//! `check`, on a client whose fix a branch may take back.

mod merging;
mod telling;
mod undoing;
mod work_tree;

use std::fs;

use serde_json::Value;
use testkit::{BOB, Repo, lines, overwrite};

use crate::{Run, items, rework};

const CLIENT: &str = "src/client.py";
const TESTS: &str = "tests/test_client.py";

fn client() -> Vec<String> {
    lines("client", 40)
}

fn mended() -> Vec<String> {
    overwrite(&client(), 10, &lines("close", 4))
}

fn first_tests() -> Vec<String> {
    lines("test_client", 20)
}

fn with_paging(code: Vec<String>) -> Vec<String> {
    [code, lines("paging", 6)].concat()
}

/// A fix and its test have landed on `main`. `early` forked before them, and `topic` after.
struct Fixed {
    repo: Repo,
    fix: String,
}

impl Fixed {
    fn new() -> Self {
        let mut repo = Repo::default();
        repo.commit(0, "Add the client")
            .file(CLIENT, &client())
            .file(TESTS, &first_tests())
            .done();
        repo.branch("early", "main");
        let fix = repo
            .commit(50, "fix: close the socket after a timeout (#7)")
            .by(BOB)
            .file(CLIENT, &mended())
            .file(TESTS, &[first_tests(), lines("test_timeout", 8)].concat())
            .done();
        repo.branch("topic", "main");
        Self { repo, fix }
    }
}

/// The client as it was before its fix, written back with a new feature.
pub struct Stale {
    pub repo: Repo,
    pub fix: String,
    pub head: String,
}

impl Stale {
    /// On the branch `topic`, which `main` has left behind.
    pub fn branch() -> Self {
        let Fixed { mut repo, fix } = Fixed::new();
        let head = repo.commit(52, "Add paging").on("topic");
        let head = head.file(CLIENT, &with_paging(client())).done();
        repo.idle(53);
        Self { repo, fix, head }
    }

    /// In the work tree of `main`, and not staged.
    pub fn work_tree() -> Self {
        let Fixed { mut repo, fix } = Fixed::new();
        repo.git(&["reset", "--quiet", "--hard"]);
        write(&mut repo, CLIENT, &with_paging(client()));
        let head = fix.clone();
        Self { repo, fix, head }
    }
}

fn write(repo: &mut Repo, path: &str, lines: &[String]) {
    fs::write(repo.path().join(path), lines.join("\n") + "\n").unwrap();
}

#[track_caller]
fn check(repo: &mut Repo, arguments: &str) -> Value {
    rework(repo, &format!("check {arguments} --format json")).json()
}

/// The commits that are undone with no message that says so.
fn unsaid(checked: &Value) -> Vec<&str> {
    let undoes = items(&checked["undoes"]).iter();
    let silent = undoes.filter(|undo| undo["said"] == false);
    silent
        .map(|undo| undo["commit"].as_str().unwrap())
        .collect()
}
