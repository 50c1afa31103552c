//! What is kept and handed on, and what never is.

use std::fs;
use std::process::Stdio;

use serde_json::json;
use testkit::{Repo, lines};
use walkdir::WalkDir;

use super::{Claude, SECRET, listed, row, save, timestamp, top};
use crate::{Run, project_file, rework, says};

const JOURNAL: &str = ".local/share/git-rework/transcripts/journal.sqlite";

/// A repository with one commit whose lines a conversation wrote. The fixtures were made from it.
fn project() -> (Repo, String) {
    let mut repo = Repo::default();
    let commit = repo.commit(1, "Add").file("a.py", &lines("a", 9)).done();
    repo.idle(40);
    (repo, commit)
}

fn conversation() -> Claude {
    Claude::new("one", "/gone").write(0.0, "a.py", &lines("a", 9))
}

#[test]
fn it_outlives_a_transcript_that_grows_is_cut_and_is_deleted() {
    let (mut repo, _) = project();
    let mut growing = conversation();
    let result = growing.records.pop().unwrap();
    growing.save(&repo);
    assert!(listed(&mut repo).is_empty());
    growing.records.push(result);
    growing.save(&repo);
    let whole = listed(&mut repo);
    assert_eq!(whole[0]["landed"], 9);
    growing.records.truncate(2);
    let file = growing.save(&repo);
    assert_eq!(listed(&mut repo), whole);
    fs::remove_file(file).unwrap();
    assert_eq!(listed(&mut repo), whole);
}

#[test]
fn no_prompt_reply_or_code_is_printed_kept_or_exported() {
    let (mut repo, _) = project();
    let unlanded = vec![format!("password = '{SECRET}'")];
    let script = json!({"command": format!("cat > b.py <<END\n{SECRET}\nEND")});
    conversation()
        .write(0.1, "b.py", &unlanded)
        .call(0.2, "Bash", script, false)
        .save(&repo);
    let mut printed = String::new();
    for command in [
        "transcripts -v --all --export ../export.json",
        "transcripts --format jsonl",
        "transcripts --format csv",
        "transcripts --journal",
        "commits --transcripts --format jsonl",
        "report --transcripts --format html",
    ] {
        let (stdout, stderr) = rework(&mut repo, command).exits(0);
        printed += &(stdout + &stderr);
    }
    let (_, refusal) = rework(
        &mut repo,
        "commits --transcripts-from ../.claude/projects/cut-name/one.jsonl",
    )
    .exits(1);
    says(&refusal, "is no export of transcripts");
    fs::remove_dir_all(repo.home().join(".claude")).unwrap();
    let checkout = repo.path().to_owned();
    for entry in WalkDir::new(repo.home())
        .into_iter()
        .filter_entry(|entry| entry.path() != checkout)
    {
        printed += &String::from_utf8_lossy(&fs::read(entry.unwrap().path()).unwrap_or_default());
    }
    assert!(!refusal.contains(SECRET) && !printed.contains(SECRET));
    assert!(
        lines("a", 9)
            .iter()
            .all(|line| !printed.contains(&line[6..20]))
    );
    assert!(
        !fs::read_to_string(repo.home().join("export.json"))
            .unwrap()
            .contains("/gone")
    );
}

#[test]
fn a_conversation_can_be_listed_and_forgotten_for_good() {
    let (mut repo, _) = project();
    conversation().save(&repo);
    listed(&mut repo);
    says(
        &rework(&mut repo, "transcripts --journal").text(),
        "one claude 2025-01-01 9 /gone",
    );
    rework(&mut repo, "transcripts --forget one on").fails(1, "no conversation \"on\"");
    rework(&mut repo, "transcripts --forget one").text();
    conversation()
        .write(0.1, "b.py", &lines("b", 2))
        .save(&repo);
    assert!(listed(&mut repo).is_empty());
    assert!(
        !String::from_utf8_lossy(&fs::read(repo.home().join(JOURNAL)).unwrap()).contains("/gone")
    );
    rework(&mut repo, "transcripts --forget all").text();
    assert_eq!(listed(&mut repo).len(), 1);
}

#[test]
fn killed_and_simultaneous_runs_leave_it_sound() {
    let (mut repo, _) = project();
    let top = top(&mut repo);
    for number in 0..300 {
        let id = format!("c{number}").leak();
        Claude::new(id, &top)
            .write(0.0, "b.py", &lines(id, 2))
            .save(&repo);
    }
    let mut command = rework(&mut repo, "transcripts --format jsonl");
    command.stdout(Stdio::piped());
    let mut killed = command.spawn().unwrap();
    while !repo.home().join(JOURNAL).exists() && killed.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let others = [command.spawn().unwrap(), command.spawn().unwrap()];
    killed.kill().unwrap();
    killed.wait().unwrap();
    for run in others {
        let printed = run.wait_with_output().unwrap().stdout;
        assert_eq!(
            String::from_utf8(printed)
                .unwrap()
                .matches("\"output\":100,")
                .count(),
            300
        );
    }
}

#[test]
fn a_newer_or_damaged_journal_is_refused_and_left_alone() {
    let (mut repo, _) = project();
    let file = save(&repo, JOURNAL, "");
    rusqlite::Connection::open(&file)
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    rework(&mut repo, "transcripts").fails(1, "from a newer git-rework");
    fs::write(&file, "damaged".repeat(100)).unwrap();
    rework(&mut repo, "transcripts").fails(1, "--forget all");
    assert_eq!(fs::read_to_string(file).unwrap(), "damaged".repeat(100));
}

#[test]
fn an_export_gives_a_colleague_the_same_rows_and_counts_once() {
    let (mut repo, commit) = project();
    conversation().save(&repo);
    rework(&mut repo, "transcripts --export ../mine.json").text();
    let own = listed(&mut repo);
    assert_eq!(
        rework(
            &mut repo,
            "transcripts --format jsonl --transcripts-from ../mine.json"
        )
        .rows(),
        own
    );
    rework(&mut repo, "transcripts --forget all").text();
    let row = row(
        &mut repo,
        "--transcripts-from ../mine.json ../mine.json",
        &commit,
    );
    assert_eq!(
        row["transcripts"],
        json!([{"id": "one", "added": 9, "lost": 0}])
    );
    assert!(!repo.home().join(JOURNAL).exists());
}

/// The fixtures hold [`conversation`], a later edit that never landed, and "two" as forgotten.
#[test]
fn a_journal_of_version_1_opens() {
    let (mut repo, _) = project();
    let fixture = project_file("transcripts/tests/fixtures/journal-v1.sqlite");
    fs::copy(fixture, save(&repo, JOURNAL, "")).unwrap();
    Claude::new("two", &top(&mut repo))
        .write(0.0, "c.py", &lines("c", 9))
        .save(&repo);
    assert_is_the_fixture(&listed(&mut repo));
}

#[test]
fn an_export_of_version_1_opens() {
    let (mut repo, _) = project();
    let fixture = project_file("transcripts/tests/fixtures/export-v1.json");
    let mut command = rework(&mut repo, "transcripts --format jsonl --transcripts-from");
    assert_is_the_fixture(&command.arg(fixture).rows());
}

#[track_caller]
fn assert_is_the_fixture(records: &[serde_json::Value]) {
    let expected = json!({
        "id": "one", "agent": "claude", "models": ["claude-opus-4-6"], "written": 12, "landed": 9,
        "started_at": timestamp(0.0), "ended_at": timestamp(0.5),
        "tokens": {"input": 2000, "output": 200, "cache_read": 0, "cache_write": 0},
    });
    assert_eq!(records.len(), 1);
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&records[0][field], value, "{field}");
    }
    assert!(records[0]["cost_usd"].is_f64());
}

#[test]
fn a_newer_or_cut_export_is_refused_with_its_cause() {
    let (mut repo, _) = project();
    for (content, cause) in [
        (
            r#"{"git_rework_transcripts": 99, "transcripts": 1}"#,
            "from a newer git-rework",
        ),
        (
            r#"{"git_rework_transcripts": 1, "transcripts": ["#,
            "is empty or cut short",
        ),
    ] {
        save(&repo, "export.json", content);
        rework(&mut repo, "commits --transcripts-from ../export.json").fails(1, cause);
    }
}
