//! The scripts of the GitHub Action and the GitLab recipe, run as their runners would.

use std::fs;
use std::path::Path;

use testkit::{Repo, isolated};

use crate::histories::fixed_once;
use crate::{PROGRAM, Run, project_file, says};

fn action(repo: &Repo) -> std::process::Command {
    let mut bash = isolated("bash", repo.home());
    bash.arg(project_file("integrations/github/digest.sh"))
        .envs([
            ("REWORK_PROGRAM", PROGRAM),
            ("REWORK_DAYS", "7"),
            ("REWORK_PATH", "checkout"),
            ("REWORK_ARGS", "--as-of 2025-02-05\n--path src/*"),
            ("REWORK_STRICT", "true"),
        ]);
    bash.envs(
        [
            ("RUNNER_TEMP", "temp"),
            ("GITHUB_OUTPUT", "outputs"),
            ("GITHUB_STEP_SUMMARY", "summary"),
        ]
        .map(|(name, file)| (name, repo.home().join(file))),
    );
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
    action(&repo).text();
    let read = |file: &str| fs::read_to_string(repo.home().join(file)).unwrap();
    says(
        &read("summary"),
        "2 commits lost 23.1% of 13 lines within 30 days.",
    );
    says(
        &read(
            read("outputs")
                .lines()
                .next()
                .unwrap()
                .strip_prefix("page=")
                .unwrap(),
        ),
        "Add retry",
    );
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
    action(&repo).fails(1, "--strict found");
    says(
        &fs::read_to_string(repo.home().join("summary")).unwrap(),
        "fetch-depth: 0",
    );
    action(&repo).env("REWORK_STRICT", "false").text();
}

#[test]
fn the_gitlab_recipe_leaves_its_artifacts() {
    let (mut repo, ..) = fixed_once();
    let checkout = repo.clone_as("checkout", &[]);
    let recipe = fs::read_to_string(project_file("integrations/gitlab-ci.yml")).unwrap();
    let script: Vec<_> = recipe
        .lines()
        .skip_while(|line| *line != "  script:")
        .skip(1)
        .map_while(|line| line.strip_prefix("    - "))
        .collect();
    let path = format!(
        "{}:{}",
        Path::new(PROGRAM).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    says(
        &isolated("sh", repo.home())
            .args(["-ec", &script.join("\n")])
            .current_dir(&checkout)
            .env("PATH", path)
            .text(),
        "window closed",
    );
    assert!(checkout.join("rework.html").exists() && checkout.join("rework.md").exists());
}
