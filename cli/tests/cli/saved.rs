//! Rows as files.

use std::fs;

use serde_json::{Value, json};

use crate::histories::{even_team, fixed_once, team};
use crate::{Run, project_file, rework, says};

#[test]
fn saved_rows_give_what_the_repository_gives() {
    let mut repo = even_team();
    for file in ["rows.jsonl", "rows.parquet"] {
        rework(&mut repo, &format!("commits -o ../{file}")).text();
        for command in ["report", "compare", "map", "survival"]
            .map(|command| format!("{command} --format json"))
        {
            assert_eq!(
                rework(&mut repo, &format!("{command} --from ../{file}")).text(),
                rework(&mut repo, &command).text()
            );
        }
    }
}

#[test]
fn rows_of_several_repositories_pool_alike_in_any_order_and_twice_over() {
    let mut repo = even_team();
    let mut other = team("b", |_, n| n % 4);
    let copy = other.clone_as("other", &[]);
    let text = rework(&mut repo, "commits --format jsonl .")
        .arg(&copy)
        .text();
    let mut rows: Vec<_> = text.lines().collect();
    // By the digits of their ids, which mixes the repositories and the dates.
    rows.sort_by_key(|row| row.split_once("\"commit\"").unwrap().1);
    fs::write(repo.home().join("mixed.jsonl"), rows.join("\n")).unwrap();
    fs::write(repo.home().join("again.jsonl"), rows[..50].join("\n")).unwrap();
    for command in ["report", "compare", "map --by file", "survival"] {
        let saved = format!("{command} --format json --from ../mixed.jsonl ../again.jsonl");
        assert_eq!(
            rework(&mut repo, &saved).text(),
            rework(&mut repo, &format!("{command} --format json ."))
                .arg(&copy)
                .text(),
        );
    }
}

#[test]
fn a_role_is_chosen_among_saved_rows_after_labels() {
    let (mut repo, _, fix) = fixed_once();
    rework(&mut repo, "commits -o ../rows.jsonl").text();
    let labels = format!("commit,role\n{fix},agent\n");
    fs::write(repo.home().join("labels.csv"), labels).unwrap();
    let command = "--format json --role agent --labels ../labels.csv";
    let direct = rework(&mut repo, command).json();
    let saved = rework(&mut repo, &format!("{command} --from ../rows.jsonl")).json();
    assert_eq!(saved["commits"]["total"], 2);
    assert_eq!(saved["cohorts"], direct["cohorts"]);
    says(&saved["repositories"].to_string(), "--role agent-authored");
}

#[test]
fn rows_of_other_settings_or_a_newer_format_are_refused() {
    let (mut repo, ..) = fixed_once();
    for flags in [
        "-o ../a.jsonl",
        "--as-of 2025-02-05 -o ../b.parquet",
        "--window 7 -o ../c.jsonl",
    ] {
        rework(&mut repo, &format!("commits {flags}")).text();
    }
    assert_eq!(
        rework(&mut repo, "--format json --from ../a.jsonl ../b.parquet").json()["commits"]["total"],
        3
    );
    rework(&mut repo, "--from ../a.jsonl ../c.jsonl").fails(1, "different settings");
    let rows = fs::read_to_string(repo.home().join("a.jsonl")).unwrap();
    for (text, complaint) in [
        (
            rows.replace("\"format\":2", "\"format\":3"),
            "newer git-rework",
        ),
        (rows[..200].to_owned(), "line 1: not a saved row"),
    ] {
        fs::write(repo.home().join("a.jsonl"), text).unwrap();
        rework(&mut repo, "--from ../a.jsonl").fails(1, complaint);
    }
}

/// These files are what each release wrote for [`fixed_once`]. They must never be made again.
#[test]
fn every_format_still_opens() {
    let (mut repo, written, fix) = fixed_once();
    for file in [
        "rows-v1.jsonl",
        "rows-v1.parquet",
        "rows-v2.jsonl",
        "rows-v2.parquet",
    ] {
        let report = rework(&mut repo, "--format json --from")
            .arg(project_file("cli/tests/fixtures").join(file))
            .json();
        assert_eq!(
            report["overall"],
            json!({"commits": 2, "added": 13, "lost": 3, "loss": 3.0 / 13.0})
        );
        let pick = &report["reading"]["most_lost_to_fixes"][0];
        assert_eq!(
            json!([
                pick["commit"],
                pick["cohort"],
                pick["removers"][0]["commit"]
            ]),
            json!([written, "agent", fix])
        );
        assert_eq!(report["survival"][0]["points"][4]["survival"], 0.7);
    }
}

#[test]
fn rows_measured_by_different_rules_are_refused() {
    let (mut repo, ..) = fixed_once();
    rework(&mut repo, "commits -o ../rows.jsonl").text();
    rework(&mut repo, "--from ../rows.jsonl")
        .arg(project_file("cli/tests/fixtures/rows-v1.jsonl"))
        .fails(
            1,
            "measured by different rules: shop by version 2, and shop by version 1",
        );
}

#[test]
fn an_empty_file_is_a_doubt() {
    let (mut repo, ..) = fixed_once();
    fs::create_dir(repo.home().join("rows")).unwrap();
    rework(&mut repo, "commits -o ../rows/a.jsonl").text();
    rework(&mut repo, "--from ../rows --strict").text();
    rework(&mut repo, "commits --author nobody -o ../rows/b.parquet").text();
    fs::write(repo.home().join("rows/c.jsonl"), "").unwrap();
    fs::write(repo.home().join("rows/d.jsonl"), "\u{feff}\r\n").unwrap();

    let report = rework(&mut repo, "--from ../rows --format json").json();
    assert_eq!(report["commits"]["total"], 3);
    assert_eq!(report["findings"][0]["kind"], "empty-file");
    let (_, warnings) = rework(&mut repo, "compare --from ../rows --strict").exits(1);
    for file in ["b.parquet", "c.jsonl", "d.jsonl"] {
        says(&warnings, &format!("{file}: holds no rows"));
    }
}

#[test]
fn csv_has_a_column_for_every_field_but_the_lists_of_objects() {
    let (mut repo, ..) = fixed_once();
    let rows = rework(&mut repo, "commits --format jsonl").rows();
    let csv = rework(&mut repo, "commits --format csv").text();
    let titles: Vec<_> = csv.lines().next().unwrap().split(',').collect();
    for (name, value) in rows[2].as_object().unwrap() {
        let has_column = titles.iter().any(|title| title.starts_with(name));
        // A null or an empty list does not show what it would hold.
        let items = value.as_array();
        let may_list_objects = items.is_some_and(|items| items.iter().all(Value::is_object));
        assert!(has_column || may_list_objects || value.is_null(), "{name}");
    }
    assert!(titles.contains(&"run_tip"));
}
