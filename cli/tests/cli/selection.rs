//! Filters, alone and where they meet.

use serde_json::Value;
use testkit::{AGENT, BOB, Repo, lines};

use crate::{Run, rework, says};

fn commits(repo: &mut Repo, arguments: &str) -> Vec<Value> {
    let rows = rework(repo, &format!("{arguments} --format jsonl")).rows();
    rows.iter().map(|row| row["commit"].clone()).collect()
}

/// Adds a file of five lines, in a commit of its own.
fn add(repo: &mut Repo, day: u32, path: &str, trailer: &str) -> String {
    let message = format!("Add {path}{trailer}");
    repo.commit(day, &message)
        .file(path, &lines(&format!("d{day}"), 5))
        .done()
}

#[test]
fn a_revert_is_taken_for_what_it_undoes() {
    let mut repo = Repo::default();
    repo.commit(0, "Start")
        .file("src/a.py", &lines("old", 9))
        .done();
    let change = repo
        .commit(1, &format!("Change{AGENT}"))
        .file("src/a.py", &lines("new", 9))
        .done();
    let message = format!("Revert \"Change\"\n\nThis reverts commit {change}.");
    let revert = repo
        .commit(2, &message)
        .by(BOB)
        .file("src/a.py", &lines("old", 9))
        .done();
    repo.idle(50);
    for filter in ["--author ann --path src", "--role agent"] {
        assert_eq!(commits(&mut repo, &format!("reverts {filter}")), [&*revert]);
    }
    for filter in [
        "--author bob",
        "--author ann --path docs",
        "--role unmarked",
    ] {
        assert!(commits(&mut repo, &format!("reverts {filter}")).is_empty());
    }
}

#[test]
fn the_sample_is_drawn_after_labels_and_filters() {
    let mut repo = Repo::default();
    let labelled = add(&mut repo, 0, "a.py", "");
    let marked = add(&mut repo, 1, "b.py", AGENT);
    add(&mut repo, 2, "c.py", "");
    repo.idle(50);
    let labels = format!("commit,role\n{labelled},agent\n");
    std::fs::write(repo.home().join("labels.csv"), labels).unwrap();
    let sampled = commits(
        &mut repo,
        "commits --role agent --newest 2 --labels ../labels.csv",
    );
    assert_eq!(sampled, [&*marked, &*labelled]);
}

#[test]
fn a_path_that_exists_or_existed_is_no_pattern() {
    let mut repo = Repo::default();
    let page = add(&mut repo, 0, "app/[id]/page.tsx", "");
    let look_alike = add(&mut repo, 1, "app/i/page.tsx", "");
    assert_eq!(commits(&mut repo, "commits --path app/[id]"), [&*page]);
    assert_eq!(
        commits(&mut repo, "commits --path app/[ij]"),
        [&*look_alike]
    );
    let removal = repo.commit(2, "Drop it").delete("app/[id]/page.tsx").done();
    assert_eq!(
        commits(&mut repo, "commits --path ./app/[id]/"),
        [&*removal, &*page]
    );
}

#[test]
fn the_lookback_grows_with_the_window() {
    let mut repo = Repo::default();
    add(&mut repo, 0, "a.py", "");
    repo.idle(300);
    let rows = rework(&mut repo, "commits --window 200 --format jsonl").rows();
    assert_eq!(rows[1]["status"], "measured");
    assert_eq!(rows[1]["run"]["lookback"], 350);
    rework(&mut repo, "commits --window 200 --lookback 100").fails(1, "--lookback 350");
}

#[test]
fn saved_rows_keep_their_filters_and_warn_of_others() {
    let mut repo = Repo::default();
    add(&mut repo, 0, "a.py", "");
    add(&mut repo, 1, "b.py", AGENT);
    repo.idle(50);
    rework(&mut repo, "commits --role agent -o ../agents.parquet").text();
    rework(&mut repo, "commits -o ../all.jsonl").text();
    let report = rework(&mut repo, "--format json --from ../agents.parquet").json();
    let filter = "--role agent-authored,agent-assisted";
    assert_eq!(report["repositories"][0]["filters"][0], filter);

    let both = "compare --from ../all.jsonl ../agents.parquet";
    says(
        &rework(&mut repo, both).exits(0).1,
        &format!("rows saved with `{filter}` are pooled"),
    );
    rework(&mut repo, &format!("{both} --strict")).exits(1);
}

#[test]
fn verbose_tells_each_stage_on_stderr() {
    let mut repo = Repo::default();
    add(&mut repo, 0, "a.py", "");
    let (rows, told) = rework(&mut repo, "commits -v --format jsonl").exits(0);
    assert_eq!(rows.lines().count(), 1);
    for stage in [
        "history", "annotate", "changes", "ledger", "measure", "pool",
    ] {
        says(&told, stage);
    }
}
