use std::fs;

use serde_json::{Value, json};
use testkit::{Repo, lines};

use crate::histories::{even_team, fixed_once, team};
use crate::{Run, items, rework, says};

fn names(report: &Value) -> Vec<&str> {
    items(&report["repositories"])
        .iter()
        .map(|repository| repository["name"].as_str().unwrap())
        .collect()
}

/// Copies `other` to `place` in the home folder of `repo`.
fn adopt(repo: &mut Repo, other: &mut Repo, place: &str) {
    other.git(&[
        "clone",
        "--quiet",
        "--no-checkout",
        ".",
        repo.home().join(place).to_str().unwrap(),
    ]);
}

#[test]
fn a_folder_is_searched_and_a_broken_checkout_spoils_nothing() {
    let (mut repo, ..) = fixed_once();
    let mut other = even_team();
    adopt(&mut repo, &mut other, "all/a/b/team");
    for place in ["all/pay", "all/a/b/c/deep", "all/node_modules/skipped"] {
        repo.clone_as(place, &[]);
    }
    fs::create_dir_all(repo.home().join("all/broken/.git")).unwrap();
    let (report, warnings) = rework(&mut repo, "../all --format json").exits(0);
    assert_eq!(
        names(&serde_json::from_str(&report).unwrap()),
        ["pay", "team"]
    );
    assert!(
        warnings.contains("broken") && !warnings.contains("deep") && !warnings.contains("skipped"),
        "{warnings}"
    );
    says(
        &rework(&mut repo, "../all").text(),
        "Partial: 1 repository could not be read",
    );
    rework(&mut repo, "../all --strict").fails(1, "broken");
    assert_eq!(
        names(&rework(&mut repo, "../all --format json --min-commits 10").json()),
        ["team"]
    );
    assert_eq!(
        names(&rework(&mut repo, "../all --format json --agent-share 30-100").json()),
        ["pay"]
    );
}

#[test]
fn a_fork_counts_once_and_a_reversed_sign_is_counted() {
    let mut repo = team("a", |is_agent, n| n % 3 + if is_agent { 9 } else { 0 });
    adopt(
        &mut repo,
        &mut team("b", |is_agent, n| n % 3 + usize::from(!is_agent)),
        "other",
    );
    repo.clone_as("fork", &[]);
    fs::write(
        repo.home().join("list.txt"),
        "\u{feff}# Ours\r\n.\r\n\r\n\"../fork\"\r\n../other\r\n",
    )
    .unwrap();
    let pooled = rework(&mut repo, "compare --format json --repos-from ../list.txt").json();
    assert_eq!(
        json!([
            names(&pooled).len(),
            pooled["adjusted"]["agent_commits"],
            pooled["sign_reversals"]
        ]),
        json!([2, 120, 1])
    );
}

#[test]
fn a_url_is_cloned_as_deep_as_needed_and_then_updated() {
    let mut repo = Repo::default();
    (0..80).for_each(|day| drop(repo.idle(day * 10)));
    let written = repo.commit(791, "Add").file("a.py", &lines("a", 9)).done();
    let note = [
        "a.py",
        "  abcdef0 1-9",
        "---",
        r#"{"schema_version": "authorship/3.0.0"}"#,
    ];
    repo.commit(791, "Note")
        .on("refs/notes/ai")
        .file(&written, &note)
        .done();
    let url = repo.url();
    let counts = |repo: &mut Repo, place: &str| {
        let rows = rework(repo, &format!("commits --format jsonl {place}")).rows();
        rows.iter()
            .map(|row| json!([row["commit"], row["role"], row["added"], row["lost"]]))
            .collect::<Vec<_>>()
    };
    assert_eq!(counts(&mut repo, &url), counts(&mut repo, "."));
    repo.commit(795, "Trim").file("a.py", &lines("a", 4)).done();
    repo.idle(830);
    assert_eq!(
        counts(&mut repo, &url)[2],
        json!([written, "agent-assisted", 9, 5])
    );
    says(
        &rework(&mut repo, &format!("survey {url}")).text(),
        "1 agent-assisted",
    );

    let kept = rework(&mut repo, "cache --format json").json();
    let clone = repo
        .home()
        .join("cache/clones")
        .join(kept["clones"][1]["name"].as_str().unwrap());
    assert!(
        repo.git(&[
            "-C",
            clone.to_str().unwrap(),
            "rev-list",
            "--count",
            "--all"
        ])
        .parse::<u32>()
        .unwrap()
            < 60
    );
    rework(&mut repo, "cache clear").text();
    assert_eq!(
        rework(&mut repo, "cache --format json").json()["clones"],
        json!([])
    );
}

#[test]
fn a_url_whose_tip_is_older_than_the_lookback_has_nothing_to_measure() {
    let mut repo = Repo::default();
    for day in 0..30 {
        repo.idle(day);
    }
    let command = format!("{} --as-of 2025-06-01 --lookback 60", repo.url());
    says(&rework(&mut repo, &command).text(), "No commit to measure.");
}

#[test]
fn a_url_is_deepened_past_a_merge_that_the_first_fetch_cut() {
    let mut repo = Repo::default();
    (0..60).for_each(|day| drop(repo.idle(day * 10)));
    repo.branch("topic", "main");
    let written = repo
        .commit(640, "Add")
        .on("topic")
        .file("a.py", &lines("a", 9))
        .done();
    repo.commit(650, "Merge")
        .merging("topic")
        .file("a.py", &lines("a", 9))
        .done();
    repo.idle(800);
    let url = repo.url();
    let rows = rework(&mut repo, &format!("commits --format jsonl {url}")).rows();
    assert_eq!(
        json!([rows[1]["commit"], rows[1]["added"]]),
        json!([written, 9])
    );
}

#[test]
fn a_listed_option_or_command_is_never_run() {
    let (mut repo, ..) = fixed_once();
    fs::write(
        repo.home().join("list.txt"),
        "--upload-pack=touch ran:x\next::sh -c touch% ran\n",
    )
    .unwrap();
    rework(&mut repo, "-C .. --repos-from list.txt")
        .env("GIT_ALLOW_PROTOCOL", "file:ext")
        .fails(1, "no repository could be read");
    assert!(!repo.home().join("ran").exists() && !repo.home().join("cache/clones").exists());
}

#[test]
fn a_folder_of_checkouts_inside_a_repository_is_searched() {
    let (mut dotfiles, mut inner) = (Repo::default(), even_team());
    dotfiles.commit(0, "Add").file("bin/tool", &["run"]).done();
    let (home, source) = (dotfiles.path(), inner.path());
    std::fs::create_dir_all(home.join("bin")).unwrap();
    for place in ["src/shop", "bin/plugin"] {
        inner.git(&[
            "clone",
            "--quiet",
            source.to_str().unwrap(),
            home.join(place).to_str().unwrap(),
        ]);
    }
    assert_eq!(
        names(&rework(&mut dotfiles, "src --format json").json()),
        ["shop"]
    );
    assert_eq!(
        rework(&mut dotfiles, "bin --format json").json()["commits"]["total"],
        1
    );
}
