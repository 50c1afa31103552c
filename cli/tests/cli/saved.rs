//! Rows as files.

use std::fs;

use serde_json::json;

use crate::histories::{even_team, fixed_once};
use crate::{Run, project_file, rework};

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
            rows.replace("\"format\":1", "\"format\":2"),
            "newer git-rework",
        ),
        (rows[..200].to_owned(), "line 1: not a saved row"),
    ] {
        fs::write(repo.home().join("a.jsonl"), text).unwrap();
        rework(&mut repo, "--from ../a.jsonl").fails(1, complaint);
    }
}

/// These files are what release 0.1 wrote for [`fixed_once`]. They must never be made again.
#[test]
fn the_first_format_still_opens() {
    let (mut repo, written, fix) = fixed_once();
    for file in ["rows-v1.jsonl", "rows-v1.parquet"] {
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
