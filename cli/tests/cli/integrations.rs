//! The scripts of the GitHub Action and the GitLab recipe, run as their runners would.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use testkit::{Repo, isolated};

use crate::check::Stale;
use crate::histories::fixed_once;
use crate::{PROGRAM, Run, project_file, says};

const UNDONE_IN_MARKDOWN: &str = "into `origin/main` would **undo 1 landed commit";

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
    bash.envs([
        ("REWORK_PROGRAM", PROGRAM),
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
    says(&read(&repo, "summary"), "`Add retry (#7)`");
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
    let Stale { mut repo, head, .. } = Stale::branch();
    repo.clone_as("checkout", &["--depth=1", "--branch=topic"]);
    let log = check_action(&repo, &head).text();
    assert_eq!(log.lines().count(), 1);
    says(
        &log,
        "::warning file=src/client.py,line=11,title=Undoes part of the fix",
    );
    says(&read(&repo, "summary"), UNDONE_IN_MARKDOWN);

    fs::remove_file(repo.home().join("summary")).unwrap();
    let (failed_log, _) = check_action(&repo, &head)
        .env("REWORK_FAIL_ON_UNDO", "true")
        .exits(1);
    assert_eq!(failed_log, log);
    says(&read(&repo, "summary"), UNDONE_IN_MARKDOWN);
}

#[test]
fn the_action_refuses_an_unknown_mode_and_a_check_without_a_pull_request() {
    let Stale { mut repo, head, .. } = Stale::branch();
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

/// A job whose cache already holds the program.
fn gitlab_job(repo: &Repo, job: &str, checkout: &Path) -> Command {
    let cached = checkout.join(".git-rework/bin");
    fs::create_dir_all(&cached).unwrap();
    std::os::unix::fs::symlink(PROGRAM, cached.join("git-rework")).unwrap();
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
    let log = gitlab_job(&repo, "rework-digest", &checkout).text();
    says(&log, "in the 7 days to");
    assert!(checkout.join("rework.html").exists() && checkout.join("rework.md").exists());
}

#[test]
fn the_gitlab_check_fails_after_leaving_its_markdown() {
    let Stale { mut repo, head, .. } = Stale::branch();
    let checkout = repo.clone_as("checkout", &["--single-branch", "--branch=topic"]);
    let (log, _) = gitlab_job(&repo, "rework-check", &checkout)
        .env("CI_COMMIT_SHA", head)
        .env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main")
        .exits(1);
    says(&log, "would undo 1 landed commit without saying so");
    says(&read(&repo, "checkout/rework.md"), UNDONE_IN_MARKDOWN);
}

/// A command in the work tree, whose hooks can find the program.
fn with_program_on_path(repo: &mut Repo, program: &str, arguments: &[&str]) -> Command {
    let folder = Path::new(PROGRAM).parent().unwrap().display();
    let mut command = isolated(program, repo.home());
    command.args(arguments).current_dir(repo.path()).env(
        "PATH",
        format!("{folder}:{}", std::env::var("PATH").unwrap()),
    );
    command
}

#[test]
#[ignore = "needs pre-commit on PATH"]
fn the_hook_stops_a_commit_under_the_real_tool() {
    let mut hooks = Repo::default();
    let manifest = fs::read(project_file(".pre-commit-hooks.yaml")).unwrap();
    let release = hooks.commit(0, "Add the hook");
    let release = release.bytes(".pre-commit-hooks.yaml", &manifest).done();
    let hook = json!({"id": "git-rework-check", "args": ["--fail-on-undo"]});
    let config = json!({"repos": [{"repo": hooks.url(), "rev": release, "hooks": [hook]}]});

    let Stale { mut repo, fix, .. } = Stale::work_tree();
    let config_file = repo.home().join("hooks.yaml");
    fs::write(&config_file, config.to_string()).unwrap();
    let install = ["install", "--config", config_file.to_str().unwrap()];
    with_program_on_path(&mut repo, "pre-commit", &install).text();
    repo.git(&["config", "user.name", "Ann"]);
    repo.git(&["config", "user.email", "ann@example.com"]);

    // Each of these gives the hook an index that is not the repository's own.
    for choice in ["--all", "src/client.py"] {
        let commit = ["commit", "-m", "Add paging", choice];
        let (_, log) = with_program_on_path(&mut repo, "git", &commit).exits(1);
        says(&log, &format!("Undoes part of the fix {}", &fix[..8]));
    }
    fs::write(repo.path().join("README.md"), "A client.\n").unwrap();
    repo.git(&["add", "README.md"]);
    let commit = ["commit", "-m", "Say what it is"];
    let (_, log) = with_program_on_path(&mut repo, "git", &commit).exits(0);
    says(&log, "would undo nothing.");
}
