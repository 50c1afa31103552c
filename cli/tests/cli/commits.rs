use std::process::Stdio;

use testkit::{ANN, Repo, lines};

use crate::histories::{even_team, fixed_once};
use crate::{Run, rework, says};

#[test]
fn the_solo_habit_is_one_command() {
    let mut repo = Repo::default();
    repo.commit(0, "Add a\n\nAgent: codex")
        .file("a.py", &lines("a", 10))
        .done();
    repo.commit(3, "Trim a").file("a.py", &lines("a", 6)).done();
    repo.commit(20, "Add b\n\nAgent: codex")
        .file("b.py", &lines("b", 10))
        .done();
    insta::assert_snapshot!(rework(&mut repo, "commits --window 14 --grep Agent:").text());
}

#[test]
fn rows_are_chosen_by_role_and_author_and_sorted() {
    let (mut repo, written, fix) = fixed_once();
    repo.git(&[
        "config",
        "user.email",
        ANN.split(['<', '>']).nth(1).unwrap(),
    ]);
    let mut first = |flags: &str| {
        rework(&mut repo, &format!("commits --format jsonl {flags}")).rows()[0]["commit"].clone()
    };
    assert_eq!(first("--role agent"), written);
    assert_eq!(first("--author BOB"), fix);
    assert_eq!(first("--me --sort survival"), written);
    assert_eq!(first("--role unmarked --sort added"), fix);
}

#[test]
fn output_depends_on_neither_jobs_nor_the_users_git_config() {
    let mut repo = even_team();
    let commands = [
        "commits --format jsonl",
        "report --format json",
        "compare --preset published --format json",
    ];
    let before = commands.map(|command| rework(&mut repo, &format!("{command} --jobs 1")).text());
    for (key, value) in [
        ("diff.algorithm", "histogram"),
        ("diff.renames", "false"),
        ("core.autocrlf", "true"),
    ] {
        repo.git(&["config", "--global", key, value]);
    }
    assert_eq!(
        commands.map(|command| rework(&mut repo, &format!("{command} --jobs 5 --no-cache")).text()),
        before
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut repo = even_team();
    // More than any buffer holds.
    (0..50).for_each(|_| drop(repo.commit(170, &"Long subject ".repeat(200)).done()));
    for format in ["text", "jsonl", "csv", "parquet"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = rework(&mut repo, &format!("commits --format {format}"));
        assert_eq!(command.stdout(Stdio::from(writer)).exits(0).1, "");
    }
}

#[test]
fn wrong_usage_is_exit_2_and_a_failure_exit_1() {
    let mut repo = Repo::default();
    rework(&mut repo, "commits --window 0").fails(2, "--window");
    rework(&mut repo, "comits").fails(2, "Did you mean `git rework commits`?");
    rework(&mut repo, "commits --as-of 01/02/2026").fails(2, "year first");
    rework(&mut repo, "commits -o rows.json").fails(2, "It writes text, jsonl, csv, parquet.");
    rework(&mut repo, "commits").fails(1, "has no commits");
}

#[test]
fn strict_fails_on_a_shallow_clone_and_never_on_a_small_sample() {
    let (mut repo, ..) = fixed_once();
    repo.clone_as("shallow", &["--depth=2"]);
    rework(&mut repo, "--strict").text();
    says(
        &rework(&mut repo, "-C ../shallow").exits(0).1,
        "git fetch --unshallow",
    );
    rework(&mut repo, "-C ../shallow --strict").fails(1, "--strict found 1 doubt");
}

#[test]
fn labels_override_roles_however_the_file_was_saved() {
    let (mut repo, written, fix) = fixed_once();
    let file = repo.home().join("labels.csv");
    let mut label = |text: String| {
        std::fs::write(&file, text).unwrap();
        rework(&mut repo, "commits --format jsonl --labels ../labels.csv")
    };
    let clean = label(format!(
        "commit,role\n{written},human\n{fix},agent-authored\n"
    ))
    .rows();
    assert_eq!(
        [&clean[1]["role"], &clean[2]["role"]],
        ["agent-authored", "human"]
    );
    let saved = format!(
        "\u{feff}Labels;\r\nRole;Commit\r\nHuman;{}\r\n;\r\nAgent authored;{}\r\n",
        written.to_uppercase(),
        &fix[..7]
    );
    assert_eq!(label(saved).rows(), clean);
    label("commit,role\n0123456,bot".into()).fails(1, "0123456 (line 2)");
    label(format!("commit,role\n{fix},robot")).fails(1, "line 2: \"robot\" is not a role");
    label(format!("commit,role\n{fix};bot"))
        .fails(1, "line 2: the row lacks the header's separator");
    label(format!("commit,role\n{fix} bot"))
        .fails(1, "line 2: the row lacks the header's separator");
    label(format!(
        "commit,role,note\n{fix},bot,\"so\n{written},bot,\n"
    ))
    .fails(1, "line 2: a quote is never closed");
    label("commit,role\n1.23E+11,bot".into()).fails(1, "format the column as text");
}

#[test]
fn labels_reach_show_and_saved_rows() {
    let (mut repo, written, fix) = fixed_once();
    std::fs::write(
        repo.home().join("labels.csv"),
        format!("commit,role\n{written},human\n{fix},bot"),
    )
    .unwrap();
    let shown = rework(
        &mut repo,
        &format!("show {written} . --labels ../labels.csv --format json"),
    )
    .json();
    assert_eq!(
        [&shown["rows"][0]["role"], &shown["lost_to"][0]["cohort"]],
        ["human", "bot"]
    );
    rework(&mut repo, "commits --role agent -o ../rows.jsonl").text();
    let (report, told) = rework(&mut repo, "--from ../rows.jsonl --labels ../labels.csv").exits(0);
    says(&report, "None of the selected commits is marked");
    says(&told, &format!("no saved row is {fix} (line 3)"));
}

#[test]
fn the_repository_is_the_one_that_git_was_pointed_at() {
    let (mut repo, ..) = fixed_once();
    let (git_dir, mut other) = (repo.path().join(".git"), Repo::default());
    other.idle(0);
    let pointed = rework(&mut other, "commits --format jsonl")
        .env("GIT_DIR", git_dir)
        .rows();
    assert_eq!(pointed, rework(&mut repo, "commits --format jsonl").rows());
}
