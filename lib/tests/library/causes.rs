//! Why lines were lost, and the commit-level rules.

use serde_json::{Value, json};
use testkit::{ANN, BOB, Repo, lines, overwrite};

use crate::Rows;

fn only(cause: &str, lines: u32) -> Value {
    let mut causes =
        json!({"revert": 0, "sweep": 0, "bump": 0, "fix": 0, "other": 0, "refactor": 0});
    causes[cause] = lines.into();
    json!({"lost_by_cause": causes})
}

#[test]
fn the_first_cause_that_fits_wins() {
    let mut repo = Repo::default();
    let mut lose = |day: i32, path: &str, versions: [Vec<String>; 3], subject: &str| {
        repo.commit(day, "Sketch").file(path, &versions[0]).done();
        let written = repo.commit(day, "Write").file(path, &versions[1]).done();
        repo.commit(day + 1, subject)
            .file(path, &versions[2])
            .done();
        written
    };
    let version = |text: &str| vec![format!("version = \"{text}\"")];
    let expected = [
        (
            lose(
                0,
                "a.py",
                [lines("a", 2), lines("b", 500), lines("a", 2)],
                "Fix it",
            ),
            only("revert", 500),
        ),
        (
            lose(
                2,
                "b.py",
                [lines("c", 2), lines("d", 500), lines("e", 1)],
                "Fix it",
            ),
            only("sweep", 500),
        ),
        (
            lose(
                4,
                "c.py",
                [lines("f", 2), lines("g", 499), lines("h", 1)],
                "Fix it",
            ),
            only("fix", 499),
        ),
        (
            lose(
                6,
                "d.toml",
                [lines("i", 1), version("1.9"), version("1.10")],
                "Fix it",
            ),
            only("bump", 1),
        ),
        (
            lose(
                8,
                "e.py",
                [lines("j", 1), version("1.9"), version("1.10")],
                "Release",
            ),
            only("other", 1),
        ),
    ];
    repo.idle(40);
    let rows = Rows::of(&mut repo);
    for (commit, causes) in expected {
        rows.has(&commit, causes);
    }
}

#[test]
fn reverting_a_merge_reverts_what_it_brought_in() {
    let mut repo = Repo::default();
    repo.commit(0, "Start").file("a.py", &lines("a", 4)).done();
    repo.branch("topic", "main");
    let edited = overwrite(&lines("a", 4), 0, &lines("b", 2));
    let written = repo
        .commit(1, "Edit")
        .on("topic")
        .file("a.py", &edited)
        .done();
    repo.commit(2, "Merge pull request #7 from topic")
        .merging("topic")
        .file("a.py", &edited)
        .done();
    let revert = repo
        .commit(3, "Revert #7 for now")
        .file("a.py", &overwrite(&edited, 0, &lines("c", 2)))
        .done();
    repo.idle(40);
    let reverts = json!({"reverts": [{"by": revert, "seconds": 86400, "reason": "unclassified"}]});
    Rows::of(&mut repo)
        .has(&written, only("revert", 2))
        .has(&written, reverts);
}

#[test]
fn the_rules_look_at_the_removers_author_subject_and_paths() {
    let laptop = "ann <ann@laptop.example>";
    for (author, subject, other_path, raised) in [
        (laptop, "Shorten\n\nfix", "b.py", ""),
        (BOB, "Shorten", "b.py", "r2 r4 r4_strict"),
        (ANN, "Fixed the length", "b.py", "r3 r4 r4_strict"),
        (ANN, "Shorten", "tests/b.py", "r3 r4"),
    ] {
        let mut repo = Repo::default();
        let written = repo.commit(0, "Add").file("a.py", &lines("a", 9)).done();
        repo.commit(1, subject)
            .by(author)
            .file("a.py", &lines("a", 8))
            .file(other_path, &["b"])
            .done();
        repo.commit(40, "Map")
            .file(".mailmap", &[format!("{ANN} {laptop}")])
            .done();
        let flags = ["r2", "r3", "r4", "r4_strict"].map(|rule| {
            (
                rule.to_owned(),
                json!(raised.split(' ').any(|name| name == rule)),
            )
        });
        Rows::of(&mut repo).has(&written, Value::Object(flags.into_iter().collect()));
    }
}

#[test]
fn a_note_marks_the_commit_and_splits_its_lines() {
    let mut repo = Repo::default();
    let written = repo.commit(0, "Add").file("a.py", &lines("a", 9)).done();
    repo.commit(1, "Trim")
        .file("a.py", &lines("a", 9)[2..])
        .done();
    repo.idle(40);
    let metadata = r#"{"schema_version": "authorship/3.0.0", "prompts": {"abcdef0": {"agent_id": {"tool": "cursor"}}}}"#;
    let path = format!("{}/{}", &written[..2], &written[2..]);
    repo.commit(41, "Note")
        .on("refs/notes/ai")
        .file(
            &path,
            &["a.py", "  abcdef0 2-5", "  h_1 1,6", "---", metadata],
        )
        .done();
    let noted = json!({"agent_added": 4, "agent_lost": 1, "person_added": 2, "person_lost": 1});
    Rows::of(&mut repo).has(
        &written,
        json!({"role": "agent-assisted", "agents": ["cursor"], "noted": noted}),
    );
}
