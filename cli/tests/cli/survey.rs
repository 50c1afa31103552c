use std::fs;

use serde_json::json;
use testkit::AGENT;

use crate::histories::fixed_once;
use crate::{Run, rework, says};

#[test]
fn a_treeless_clone_is_enough() {
    let (mut repo, ..) = fixed_once();
    repo.commit(41, &format!("Tune{AGENT}\nClaude-Session: 1"))
        .done();
    repo.commit(42, "Tidy\n\nAI-Tool: home-made").done();
    repo.commit(43, "Bump")
        .by("renovate[bot] <a@example.com>")
        .done();
    repo.clone_as("treeless", &["--filter=tree:0", "--no-checkout"]);
    repo.git(&["-C", "../treeless", "remote", "set-url", "origin", "gone"]);
    insta::assert_snapshot!(rework(&mut repo, "survey ../treeless --sample 1").text());
}

#[test]
fn sessions_corroborate_without_their_text() {
    let (mut repo, ..) = fixed_once();
    says(
        &rework(&mut repo, "survey --claude-sessions").text(),
        "Cannot corroborate",
    );
    let top = repo.git(&["rev-parse", "--show-toplevel"]);
    let folder = repo
        .home()
        .join(".claude/projects")
        .join(top.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    let record = |time| {
        json!({"timestamp": time, "cwd": top, "message": {"content": "a private prompt"}})
            .to_string()
    };
    fs::create_dir_all(&folder).unwrap();
    fs::write(
        folder.join("1.jsonl"),
        [
            record("2025-01-01T11:00:00.000Z"),
            "{".into(),
            record("2025-01-01T13:00:00.000Z"),
        ]
        .join("\n"),
    )
    .unwrap();
    says(
        &rework(&mut repo, "survey --claude-sessions").text(),
        "1 marked and 0 unmarked commits fall inside one.",
    );
    assert!(
        !rework(&mut repo, "survey --claude-sessions --format json")
            .text()
            .contains("private")
    );
}
