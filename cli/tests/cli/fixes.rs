use serde_json::{Value, json};
use testkit::{Repo, lines, overwrite};

use crate::{Run, rework, says};

/// One file, whose halves two commits wrote.
struct Halves {
    repo: Repo,
    code: Vec<String>,
    upper: String,
    lower: String,
}

impl Halves {
    fn new() -> Self {
        let mut repo = Repo::default();
        let code = [lines("upper", 20), lines("lower", 20)].concat();
        let upper = repo
            .commit(0, "Add the parser (#1)")
            .file("a.py", &code[..20])
            .done();
        let lower = repo
            .commit(300, "Add the printer (#2)")
            .file("a.py", &code)
            .done();
        Self {
            repo,
            code,
            upper,
            lower,
        }
    }

    /// Commits `code`, and returns each origin with its evidence.
    fn origins(&mut self, message: &str, code: &[String], options: &str) -> Value {
        self.repo.commit(302, message).file("a.py", code).done();
        self.repo.idle(340);
        let links = rework(&mut self.repo, &format!("fixes --format jsonl {options}")).rows();
        links
            .iter()
            .map(|link| json!([link["fixes"], link["evidence"]]))
            .collect()
    }

    fn rewriting(&self, start: usize, count: usize) -> Vec<String> {
        overwrite(&self.code, start, &lines("mended", count))
    }
}

const ALL: &str = "--lookback 400";

#[test]
fn the_origin_wrote_the_lines_that_the_fix_changes() {
    let mut halves = Halves::new();
    let found = halves.origins("Fix the quoting", &halves.rewriting(5, 2), ALL);
    assert_eq!(found, json!([[halves.upper, "lines"]]));
}

#[test]
fn a_fix_that_only_adds_goes_by_its_context() {
    let mut halves = Halves::new();
    let guarded = [&halves.code[..30], &lines("guard", 2), &halves.code[30..]].concat();
    let found = halves.origins("fix: guard the margin", &guarded, "");
    assert_eq!(found, json!([[halves.lower, "context"]]));
    let rows = rework(&mut halves.repo, "commits --format jsonl").rows();
    let origin = rows
        .iter()
        .find(|row| row["commit"] == halves.lower)
        .unwrap();
    assert_eq!(origin["lost"], 0);
    assert_eq!(origin["corrections"][0]["subject"], "fix: guard the margin");
    assert_eq!(origin["corrections"][0]["seconds"], 2 * 86_400);
}

#[test]
fn a_declared_origin_beats_the_lines_even_from_before_the_lookback() {
    for blame in ["Fixes: ID (\"Add the parser\")", "A regression from #1."] {
        let mut halves = Halves::new();
        let message = format!(
            "Fix the quoting\n\n{}",
            blame.replace("ID", &halves.upper[..12])
        );
        let found = halves.origins(&message, &halves.rewriting(30, 2), "");
        assert_eq!(found, json!([[halves.upper, "declared"]]), "{blame}");
    }
}

#[test]
fn an_origin_before_the_lookback_does_not_pass_to_a_bystander() {
    let mut halves = Halves::new();
    assert_eq!(
        halves.origins("Fix the quoting", &halves.rewriting(16, 5), ""),
        json!([])
    );
}

#[test]
fn only_the_origin_loses_lines_to_the_fix() {
    let mut repo = Repo::default();
    let code = lines("tax", 20);
    let tests = lines("check", 20);
    let origin = repo.commit(0, "Add the tax").file("tax.py", &code).done();
    let bystander = repo
        .commit(1, "Check prices")
        .file("tests/prices.py", &tests)
        .done();
    repo.commit(2, "Fix the rounding")
        .file("tax.py", &overwrite(&code, 3, &lines("half", 1)))
        .file("tests/prices.py", &overwrite(&tests, 3, &lines("cents", 3)))
        .done();
    repo.idle(40);
    let rows = rework(&mut repo, "commits --format jsonl").rows();
    let causes = |id: &str| &rows.iter().find(|row| row["commit"] == id).unwrap()["lost_by_cause"];
    assert_eq!(causes(&origin)["fix"], 1);
    assert_eq!(causes(&bystander)["fix"], 0);
    assert_eq!(causes(&bystander)["other"], 3);
}

#[test]
fn a_configured_word_makes_a_fix() {
    let mut halves = Halves::new();
    let config = halves.repo.home().join("words.toml");
    std::fs::write(&config, "extra_fix_words = [\"oops\"]").unwrap();
    let options = format!("--config {}", config.display());
    let found = halves.origins("The margin, oops", &halves.rewriting(30, 2), &options);
    assert_eq!(found, json!([[halves.lower, "lines"]]));
}

#[test]
fn text_and_csv_list_the_links() {
    let mut halves = Halves::new();
    halves.origins("=1+1: fix the margin", &halves.rewriting(30, 2), "");
    let text = rework(&mut halves.repo, "fixes").text();
    says(
        &text,
        "1 fix has an origin that can be told: 0 origins declared and 1 inferred.",
    );
    says(&text, "unmarked 2 1 50.0%");
    let table = rework(&mut halves.repo, "fixes --format csv").text();
    says(&table, "repository,commit,fixes,evidence,hours,share,");
    says(&table, &format!("{},lines,48.0,0.99,false,", halves.lower));
    says(&table, ",'=1+1: fix the margin,");
    let of_agents = rework(&mut halves.repo, "fixes --role agent-authored").text();
    says(&of_agents, "No fix has an origin that can be told.");
}

#[test]
fn a_fix_that_mostly_builds_blames_nobody() {
    for (new_lines, origins) in [(99, 1), (100, 0)] {
        let mut halves = Halves::new();
        let grown = [&halves.code[..38], &lines("feature", new_lines)].concat();
        let found = halves.origins("fix: support colours", &grown, "");
        assert_eq!(found.as_array().unwrap().len(), origins);
    }
}

#[test]
fn a_writer_that_only_edited_a_line_is_less_to_blame() {
    let mut halves = Halves::new();
    halves.code[30] += " + margin";
    let editor = halves
        .repo
        .commit(301, "Widen it")
        .file("a.py", &halves.code)
        .done();
    let found = halves.origins("Fix the quoting", &halves.rewriting(29, 2), "");
    assert_eq!(found, json!([[halves.lower, "lines"]]), "not {editor}");
}

#[test]
fn a_repeated_edit_is_the_repair_if_the_fix_mends_a_symptom_by_it_alone() {
    let totals = |of: &str| ["net", "tax", "due"].map(|sum| format!("{sum} = {of}.{sum}_amount()"));
    for (title, cause) in [
        ("Fix a crash in totals", "fix"),
        ("Fix a misleading name", "refactor"),
    ] {
        let mut repo = Repo::default();
        let origin = repo
            .commit(0, "Add totals")
            .file("a.py", &totals("order"))
            .done();
        repo.commit(2, title).file("a.py", &totals("basket")).done();
        repo.idle(40);
        let rows = rework(&mut repo, "commits --format jsonl").rows();
        let row = rows.iter().find(|row| row["commit"] == origin).unwrap();
        assert_eq!(row["lost_by_cause"][cause], 3, "{title}");
    }
}
