use serde_json::{Value, json};
use testkit::{AGENT, Repo, lines};

use crate::histories::team;
use crate::{Run, items, rework, says};

#[test]
fn the_map_ranks_by_loss_beyond_like_work() {
    // Docs lose most, but all docs do. Billing loses more than the other source folder.
    let mut repo = team("a", |_, n| [5, 1, 10][n % 3]);
    let map = rework(&mut repo, "map --by dir --format json").json();
    let names: Vec<_> = items(&map["cells"])
        .iter()
        .map(|cell| cell["name"].as_str().unwrap())
        .collect();
    assert_eq!(names[..3], ["src/billing/", "docs/", "src/search/"]);
    for (by, cell) in [
        ("class", "docs"),
        ("language", "Rust"),
        ("file", ".py"),
        ("model", "(no model named)"),
        ("agent", "claude"),
        ("month", "2025-02"),
        ("size", "16-63"),
    ] {
        says(&rework(&mut repo, &format!("map --by {by}")).text(), cell);
    }
}

/// Each cell's name, with the lines that both cohorts added to it.
fn added_by_cell(map: &Value) -> Value {
    let cells = items(&map["cells"]).iter().map(|cell| {
        let added = ["agent", "human"].map(|cohort| cell[cohort]["added"].as_u64().unwrap());
        let name = cell["name"].as_str().unwrap().to_owned();
        (name, json!(added[0] + added[1]))
    });
    Value::Object(cells.collect())
}

#[test]
fn a_renamed_file_is_one_cell_under_its_last_name() {
    let mut repo = Repo::default();
    let code = lines("cart", 30);
    repo.commit(0, "Add").file("old/a.py", &code[..20]).done();
    repo.commit(1, "Rename, and add")
        .delete("old/a.py")
        .file("old/b.py", &code[..25])
        .done();
    repo.commit(2, "Add another under the first name")
        .file("old/a.py", &lines("other", 7))
        .done();
    repo.commit(40, "Move, too late to be measured itself")
        .delete("old/b.py")
        .file("new/c.py", &code)
        .done();
    rework(&mut repo, "commits -o ../rows.parquet").text();
    for source in ["", "--from ../rows.parquet"] {
        let files = rework(&mut repo, &format!("map --by file --format json {source}")).json();
        assert_eq!(
            added_by_cell(&files),
            json!({"new/c.py": 25, "old/a.py": 7})
        );
    }
    let folders = rework(&mut repo, "map --format json").json();
    assert_eq!(added_by_cell(&folders), json!({"new/": 25, "old/": 7}));
}

#[test]
fn a_model_is_set_against_the_work_of_its_own_months() {
    // All of January's work loses half, and none of February's does. Each month has its own model.
    let mut repo = Repo::default();
    for day in 0..58_u32 {
        let model = if day < 31 { "Opus 4.5" } else { "Opus 4.6" };
        let message = match day % 2 {
            0 => format!("Add\n\nCo-authored-by: Claude {model} <noreply@anthropic.com>"),
            _ => "Add".to_owned(),
        };
        let file = format!("{day}.py");
        let code = lines(&format!("f{day}"), 20);
        repo.commit(day, &message).file(&file, &code).done();
        if day < 31 {
            repo.commit(f64::from(day) + 0.25, "Trim")
                .file(&file, &code[10..])
                .done();
        }
    }
    repo.idle(90);
    let map = rework(&mut repo, "map --by model --format json").json();
    assert_eq!(
        added_by_cell(&map),
        json!({"claude-opus-4-5": 320, "claude-opus-4-6": 260, "unmarked": 580})
    );
    for cell in items(&map["cells"]) {
        assert_eq!(cell["times_usual"], 1.0, "{cell}");
    }
}

#[test]
fn version_bumps_make_no_hot_spot() {
    let mut repo = Repo::default();
    for day in 0..100_u32 {
        repo.commit(day, "Release")
            .file("version.toml", &[format!("version = \"1.{day}\"")])
            .done();
        repo.commit(f64::from(day) + 0.5, &format!("Add{AGENT}"))
            .file(
                &format!("settings/{day}.toml"),
                &[format!("key_{day} = true")],
            )
            .done();
    }
    let map = rework(&mut repo, "map --format json").json();
    let cells = items(&map["cells"]);
    assert!(cells.iter().any(|cell| cell["human"]["loss"] == 1.0));
    assert!(cells.iter().all(|cell| cell["times_usual"] == 1.0), "{map}");
}
