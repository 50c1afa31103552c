//! Markers that are kept outside a commit: in notes, in checkpoints and in pull requests.

use std::fs;

use serde_json::{Value, json};
use testkit::{Repo, lines};

use crate::{Run, rework, says};

/// A commit's role, agents and models, as one text.
fn credit(repo: &mut Repo, options: &str, commit: &str) -> String {
    let rows = rework(repo, &format!("commits --format jsonl {options}")).rows();
    let row = rows.iter().find(|row| row["commit"] == commit).unwrap();
    format!("{} {} {}", row["role"], row["agents"], row["models"]).replace('"', "")
}

fn add_note(repo: &mut Repo, commit: &str, path: &str) {
    let agent = json!({"agent_id": {"tool": "cursor", "model": "claude-4.5-sonnet-thinking"}});
    let facts = json!({"schema_version": "authorship/3.0.0", "prompts": {"00aa11b": agent}});
    let note = format!("{path}\n  00aa11b 1-9\n---\n{facts}");
    let author = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"];
    repo.git(
        &[
            &author[..],
            &["notes", "--ref=ai", "add", "-m", &note, commit],
        ]
        .concat(),
    );
}

fn finding_kinds(document: &Value) -> String {
    let findings = document["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| finding["kind"].to_string())
        .collect()
}

/// Makes request `number` from one commit, and squashes it. Returns the two.
fn squash(repo: &mut Repo, number: u32, trailer: &str) -> (String, String) {
    let path = format!("part{number}.py");
    let code = lines(&format!("part{number}"), 9);
    repo.branch("request", "main");
    let draft = repo
        .commit(number, &format!("Draft\n\n{trailer}"))
        .on("request")
        .file(&path, &code)
        .done();
    let squash = repo
        .commit(number + 1, &format!("Add a part (#{number})"))
        .file(&path, &code)
        .done();
    repo.git(&["update-ref", &format!("refs/pull/{number}/head"), &draft]);
    repo.git(&["branch", "-D", "request"]);
    (draft, squash)
}

#[test]
fn a_note_counts_only_on_a_commit_that_changes_its_file() {
    let mut repo = Repo::default();
    let first = repo.commit(0, "Add a").file("a.py", &lines("a", 9)).done();
    let second = repo.commit(1, "Add b").file("b.py", &lines("b", 9)).done();
    add_note(&mut repo, &first, "a.py");
    add_note(&mut repo, &second, "a.py");
    assert_eq!(
        credit(&mut repo, "", &first),
        "agent-assisted [cursor] [claude-sonnet-4-5]"
    );
    assert_eq!(credit(&mut repo, "", &second), "human [] []");
}

#[test]
fn notes_reach_the_cache_on_the_first_run() {
    let mut repo = Repo::default();
    let commit = repo.commit(0, "Add a").file("a.py", &lines("a", 9)).done();
    add_note(&mut repo, &commit, "a.py");
    // With a filter no rows are cached, and with one job the notes are read last.
    let mut cached_bytes = || {
        rework(&mut repo, "commits --grep Add --jobs 1").text();
        let files = fs::read_dir(repo.home().join("cache/changes")).unwrap();
        files
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum::<u64>()
    };
    assert_eq!(cached_bytes(), cached_bytes());
}

#[test]
fn the_report_says_that_notes_were_not_fetched() {
    let mut repo = Repo::default();
    let first = repo.commit(0, "Add a").file("a.py", &lines("a", 9)).done();
    add_note(&mut repo, &first, "a.py");
    repo.clone_as("clone", &[]);
    says(
        &rework(&mut repo, "report ../clone").exits(0).1,
        "git fetch origin refs/notes/ai",
    );
    says(
        &finding_kinds(&rework(&mut repo, "report ../clone --format json").json()),
        "notes-not-fetched",
    );
}

#[test]
fn a_checkpoint_names_the_agent_and_its_model() {
    let mut repo = Repo::default();
    let metadata = json!({"session_id": "1", "agent": "Codex", "model": "gpt-5.4"}).to_string();
    repo.commit(0, "Keep")
        .on("entire/checkpoints/v1")
        .file("0a/1b2c3d4e5f/0/metadata.json", &[&metadata])
        .done();
    let alone = repo
        .commit(0, "Keep")
        .on("alone")
        .file("0/metadata.json", &[&metadata])
        .done();
    repo.git(&["update-ref", "refs/entire/checkpoints/YZ/01XYZ", &alone]);
    for (id, expected) in [
        ("0a1b2c3d4e5f", "[codex] [gpt-5.4]"),
        ("01XYZ", "[codex] [gpt-5.4]"),
        ("ffffffffffff", "[other] []"),
    ] {
        let commit = repo
            .commit(1, &format!("Add\n\nEntire-Checkpoint: {id}"))
            .done();
        assert_eq!(
            credit(&mut repo, "", &commit),
            format!("agent-assisted {expected}")
        );
    }
}

#[test]
fn a_squash_recovers_the_markers_of_its_own_request() {
    let mut repo = Repo::default();
    repo.idle(0);
    let (_, marked) = squash(&mut repo, 2, "Assisted-by: Codex (GPT-5)");
    let (draft, noted) = squash(&mut repo, 4, "");
    add_note(&mut repo, &draft, "part4.py");
    let (_, plain) = squash(&mut repo, 6, "");
    let follower = repo
        .commit(8, "Follow up (#2)")
        .file("other.py", &lines("other", 9))
        .done();

    assert_eq!(credit(&mut repo, "", &marked), "human [] []");
    says(
        &finding_kinds(&rework(&mut repo, "doctor --format json").json()),
        "stranded-notes",
    );
    for options in ["--pulls".to_owned(), format!("--pulls {}", repo.url())] {
        assert_eq!(
            credit(&mut repo, &options, &marked),
            "agent-assisted [codex] [gpt-5]"
        );
        says(
            &credit(&mut repo, &options, &noted),
            "agent-assisted [cursor]",
        );
        assert_eq!(credit(&mut repo, &options, &plain), "human [] []");
        assert_eq!(credit(&mut repo, &options, &follower), "human [] []");
    }
}

#[test]
fn the_doctors_command_fetches_the_requests() {
    let mut repo = Repo::default();
    repo.idle(0);
    let (_, marked) = squash(&mut repo, 2, "Agent: codex");
    repo.clone_as("clone", &[]);
    let diagnosis = rework(&mut repo, "doctor ../clone --pulls --format json").json();
    let mut findings = diagnosis["findings"].as_array().unwrap().iter();
    let remedy = &findings
        .find(|finding| finding["kind"] == "unread-pulls")
        .unwrap()["remedy"];
    let command = remedy
        .as_str()
        .unwrap()
        .split('`')
        .nth(1)
        .unwrap()
        .replace('\'', "");
    let mut arguments = vec!["-C", "../clone"];
    arguments.extend(command.split(' ').skip(1));
    repo.git(&arguments);
    assert_eq!(
        credit(&mut repo, "--pulls ../clone", &marked),
        "agent-assisted [codex] []"
    );
}

#[test]
fn a_survey_hints_at_frequent_trailers_and_takes_labels() {
    let mut repo = Repo::default();
    let first = repo.commit(0, "Add\n\nRare-Thing: 1").done();
    for day in 1..=3 {
        repo.commit(day, "Add\n\nLoom-Run: a1\nSigned-off-by: Ann <a@b>")
            .done();
    }
    fs::write(
        repo.home().join("labels.csv"),
        format!("commit,role\n{first},agent\n"),
    )
    .unwrap();
    let survey = rework(&mut repo, "survey --labels ../labels.csv --format json").json();
    let survey = &survey["repositories"][0];
    let hint = json!({"name": {"kind": "trailer", "text": "loom-run"}, "commits": 3});
    assert_eq!(survey["unknown_markers"], json!([hint]));
    assert_eq!(survey["agent_share"]["count"], 1);
}
