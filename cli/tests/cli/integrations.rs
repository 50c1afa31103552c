//! The scripts of the GitHub Action and the GitLab recipe, run as their runners would.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use testkit::{Repo, isolated};

use crate::histories::fixed_once;
use crate::{PROGRAM, Run, project_file, says};

/// Stands in for `git rework check HEAD --rev BASE`, with one undo to report. It fails unless both
/// commits are there with all their history.
const STAND_IN: &str = r#"#!/bin/sh
set -e
test "$1 $3" = "check --rev"
test "$(git rev-parse --is-shallow-repository)" = false
found="$(git log -1 --format=%s "$2") into $(git log -1 --format=%s "$4")"
case "$*" in
  *"--format github"*) echo "::warning file=src/retry.py::$found" ;;
  *"--format markdown"*) echo "**$found**" ;;
  *) echo "$found" ;;
esac
case "$*" in *--fail-on-undo*) exit 1 ;; esac
"#;

fn stand_in(repo: &Repo) -> PathBuf {
    let program = repo.home().join("git-rework");
    fs::write(&program, STAND_IN).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    program
}

/// A repository whose `main` moved on after `topic` left it, and the tip of `topic`.
fn with_open_branch() -> (Repo, String) {
    let (mut repo, ..) = fixed_once();
    repo.branch("topic", "main");
    let head = repo
        .commit(41, "Tidy up")
        .on("topic")
        .delete("src/retry.py")
        .done();
    repo.idle(42);
    (repo, head)
}

fn read(repo: &Repo, file: &str) -> String {
    fs::read_to_string(repo.home().join(file)).unwrap()
}

fn action_script(repo: &Repo, script: &str) -> Command {
    let mut bash = isolated("bash", repo.home());
    bash.arg(project_file("integrations/github").join(script))
        .env("RUNNER_TEMP", repo.home().join("temp"))
        .env("GITHUB_OUTPUT", repo.home().join("outputs"))
        .env("GITHUB_STEP_SUMMARY", repo.home().join("summary"));
    bash
}

fn digest_action(repo: &Repo) -> Command {
    let mut bash = action_script(repo, "run.sh");
    bash.envs([
        ("REWORK_MODE", "digest"),
        ("REWORK_PROGRAM", PROGRAM),
        ("REWORK_DAYS", "7"),
        ("REWORK_PATH", "checkout"),
        ("REWORK_ARGS", "--as-of 2025-02-05\n--path src/*"),
        ("REWORK_STRICT", "true"),
    ]);
    bash
}

fn check_action(repo: &Repo, head: &str) -> Command {
    let mut bash = action_script(repo, "run.sh");
    bash.env("REWORK_PROGRAM", stand_in(repo)).envs([
        ("REWORK_MODE", "check"),
        ("REWORK_PATH", "checkout"),
        ("REWORK_ARGS", ""),
        ("REWORK_BASE", "main"),
        ("REWORK_HEAD", head),
        ("REWORK_FAIL_ON_UNDO", "false"),
    ]);
    bash
}

#[test]
fn the_action_completes_a_shallow_checkout_and_writes_the_digest() {
    let (mut repo, ..) = fixed_once();
    repo.commit(41, "Note")
        .on("refs/notes/ai")
        .file("none", &["a"])
        .done();
    repo.clone_as("checkout", &["--depth=1"]);
    digest_action(&repo).text();
    says(
        &read(&repo, "summary"),
        "2 commits lost 23.1% of 13 lines within 30 days.",
    );
    let outputs = read(&repo, "outputs");
    let page = outputs
        .lines()
        .find_map(|line| line.strip_prefix("page="))
        .unwrap();
    says(&read(&repo, page), "Add retry");
    assert!(repo.home().join("temp/git-rework/cache/changes").is_dir());
    says(
        &repo.git(&["-C", "../checkout", "for-each-ref", "refs/notes"]),
        "refs/notes/ai",
    );
}

#[test]
fn the_action_fails_on_missing_data_after_saying_so() {
    let (mut repo, ..) = fixed_once();
    repo.clone_as("checkout", &["--depth=2"]);
    repo.git(&["-C", "../checkout", "remote", "set-url", "origin", "gone"]);
    digest_action(&repo).fails(1, "--strict found");
    says(&read(&repo, "summary"), "fetch-depth: 0");
    // The step that saves the cache waits for this.
    says(&read(&repo, "outputs"), "markdown=");
    digest_action(&repo).env("REWORK_STRICT", "false").text();
}

#[test]
fn the_action_checks_a_pull_request_against_its_base() {
    let (mut repo, head) = with_open_branch();
    repo.clone_as("checkout", &["--depth=1", "--branch=topic"]);
    let log = check_action(&repo, &head).text();
    assert_eq!(
        log,
        "::warning file=src/retry.py::Tidy up into Take notes\n"
    );
    assert_eq!(read(&repo, "summary"), "**Tidy up into Take notes**\n");

    fs::remove_file(repo.home().join("summary")).unwrap();
    let (failed_log, _) = check_action(&repo, &head)
        .env("REWORK_FAIL_ON_UNDO", "true")
        .exits(1);
    assert_eq!(failed_log, log);
    says(&read(&repo, "summary"), "Tidy up");
}

#[test]
fn the_action_refuses_an_unknown_mode_and_a_check_without_a_pull_request() {
    let (mut repo, head) = with_open_branch();
    repo.clone_as("checkout", &[]);
    says(&check_action(&repo, "").exits(2).0, "pull_request event");
    let (log, _) = check_action(&repo, &head)
        .env("REWORK_MODE", "weekly")
        .exits(2);
    says(&log, "'digest' or 'check'");
}

#[test]
fn the_action_builds_again_when_any_crate_changes() {
    let repo = Repo::default();
    let source = repo.home().join("source");
    fs::create_dir_all(source.join("engine")).unwrap();
    for file in ["Cargo.toml", "Cargo.lock", "engine/Cargo.toml"] {
        fs::write(source.join(file), "").unwrap();
    }
    for file in ["engine/lib.rs", "README.md", "engine/diff.rs"] {
        fs::write(source.join(file), file).unwrap();
        action_script(&repo, "source.sh")
            .env("GITHUB_ACTION_PATH", &source)
            .text();
    }
    let outputs = read(&repo, "outputs");
    let hashes: Vec<_> = outputs.lines().collect();
    assert_eq!(hashes[0], hashes[1]);
    assert_ne!(hashes[1], hashes[2]);
}

/// The commands in one list of one job of the GitLab recipe.
fn recipe_commands(job: &str, list: &str) -> String {
    let recipe = fs::read_to_string(project_file("integrations/gitlab-ci.yml")).unwrap();
    let (_, job) = recipe.split_once(&format!("\n{job}:\n")).unwrap();
    let (_, list) = job.split_once(&format!("  {list}:\n")).unwrap();
    let entries = list.lines().map_while(|line| line.strip_prefix("    "));
    entries
        .map(|entry| format!("{}\n", entry.trim_start_matches("- ")))
        .collect()
}

/// A job whose cache already holds `program`.
fn gitlab_job(repo: &Repo, job: &str, checkout: &Path, program: &Path) -> Command {
    let cached = checkout.join(".git-rework/bin");
    fs::create_dir_all(&cached).unwrap();
    std::os::unix::fs::symlink(program, cached.join("git-rework")).unwrap();
    let script = recipe_commands(".rework", "before_script") + &recipe_commands(job, "script");
    let mut shell = isolated("sh", repo.home());
    shell
        .args(["-ec", &script])
        .current_dir(checkout)
        .env("CI_PROJECT_DIR", checkout);
    shell
}

#[test]
fn the_gitlab_digest_leaves_its_artifacts() {
    let (mut repo, ..) = fixed_once();
    let checkout = repo.clone_as("checkout", &[]);
    let log = gitlab_job(&repo, "rework-digest", &checkout, Path::new(PROGRAM)).text();
    says(&log, "window closed");
    assert!(checkout.join("rework.html").exists() && checkout.join("rework.md").exists());
}

#[test]
fn the_gitlab_check_fails_after_leaving_its_markdown() {
    let (mut repo, head) = with_open_branch();
    let checkout = repo.clone_as("checkout", &["--single-branch", "--branch=topic"]);
    let (log, _) = gitlab_job(&repo, "rework-check", &checkout, &stand_in(&repo))
        .env("CI_COMMIT_SHA", head)
        .env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main")
        .exits(1);
    assert_eq!(log, "Tidy up into Take notes\n");
    assert_eq!(
        read(&repo, "checkout/rework.md"),
        "**Tidy up into Take notes**\n"
    );
}
