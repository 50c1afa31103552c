//! What is generated from the command line's definitions, and the docs that must keep up with them.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use testkit::{Repo, lines};

use crate::check::Stale;
use crate::histories::even_team;
use crate::{Run, project_file, rework, says};

const SHARED_GROUPS: [&str; 3] = ["Analysis:", "Commits:", "Many repositories:"];

fn reference() -> String {
    let mut repo = Repo::default();
    let mut help = |command: &str| {
        let text = rework(&mut repo, &format!("{command} -h"))
            .env("COLUMNS", "100")
            .text();
        text.lines()
            .map(str::trim_end)
            .collect::<Vec<_>>()
            .join("\n")
    };
    let overview = help("");
    let listed = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let mut page = "# Commands\n\nThis page is generated from `git rework COMMAND -h`. `git rework` alone means `git rework report`.\n\n\
        Data goes to stdout, and everything else to stderr. Exit 0 is done, also with warnings; 1 is could not do it; 2 is wrong usage.\n"
        .to_owned();
    let shared: Vec<_> = help("report")
        .split("\n\n")
        .filter(|block| SHARED_GROUPS.iter().any(|group| block.starts_with(group)))
        .map(String::from)
        .collect();
    for name in names.filter(|&name| name != "help") {
        let text = help(name);
        let brief = |block: &str| match block
            .split_once('\n')
            .filter(|(title, _)| SHARED_GROUPS.contains(title))
        {
            Some((title, options)) => {
                let flags = options.lines().filter(|line| {
                    line.trim_start().starts_with('-') && !line.starts_with("       ")
                });
                let flags = flags
                    .filter_map(|line| line.split_whitespace().find(|word| !word.ends_with(',')));
                format!("{title}\n  {}", flags.collect::<Vec<_>>().join(" "))
            }
            None => block.to_owned(),
        };
        page += &format!(
            "\n## {name}\n\n```text\n{}\n```\n",
            text.split("\n\n")
                .map(brief)
                .collect::<Vec<_>>()
                .join("\n\n")
        );
    }
    page + &format!(
        "\n## Shared options\n\n```text\n{}\n```\n",
        shared.join("\n\n")
    )
}

#[test]
fn the_command_reference_is_current() {
    let file = project_file("docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, reference()).unwrap();
    }
    assert!(
        fs::read_to_string(file).unwrap() == reference(),
        "run this test with UPDATE_DOCS=1"
    );
}

fn field_paths(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| field_paths(item, path, found)),
        Value::Object(fields) => {
            found.insert(format!(
                "{path}: {}",
                fields
                    .keys()
                    .map(String::as_str)
                    .collect::<Vec<_>>()
                    .join(" ")
            ));
            fields
                .iter()
                .for_each(|(name, value)| field_paths(value, &format!("{path}.{name}"), found));
        }
        _ => {}
    }
}

/// Fields may be added to the snapshot. One that leaves it breaks users' scripts.
#[test]
fn json_fields_stay_and_are_documented() {
    let (mut repo, mut found) = (even_team(), BTreeSet::new());
    // Every list needs an entry, or its fields would not show.
    let replacements = [
        ("cache", "Revert \"Add a cache\"", Vec::new()),
        ("queue", "Try another design", vec!["import broker"; 9]),
    ];
    for (day, (name, subject, replacement)) in (160..).step_by(2).zip(replacements) {
        let path = format!("src/{name}.py");
        repo.commit(day, &format!("Add a {name}"))
            .file(&path, &lines(name, 20))
            .done();
        repo.commit(day + 1, subject)
            .file(&path, &replacement)
            .done();
    }
    repo.commit(166, "Add a parser")
        .file("src/parser.py", &lines("parser", 80))
        .done();
    repo.commit(130, "Date it wrongly").done();
    repo.idle(200);
    for command in [
        "report --excerpts",
        "compare --preset published",
        "map",
        "survival",
        "show :/Fix",
        "show src",
        "survey --sample 1 --claude-sessions",
        "doctor",
        "cache",
    ] {
        field_paths(
            &rework(&mut repo, &format!("{command} --format json")).json(),
            command.split(' ').next().unwrap(),
            &mut found,
        );
    }
    let checked = rework(&mut Stale::branch().repo, "check topic --format json").json();
    field_paths(&checked, "check", &mut found);
    for command in ["commits", "reverts", "fixes"] {
        field_paths(
            &rework(&mut repo, &format!("{command} --format jsonl"))
                .rows()
                .into(),
            command,
            &mut found,
        );
    }
    let manual = fs::read_to_string(project_file("docs/json.md")).unwrap();
    let fields = found.iter().flat_map(|line| line.split(' ').skip(1));
    let undocumented: BTreeSet<_> = fields
        .filter(|field| !manual.contains(&format!("`{field}`")))
        .collect();
    insta::assert_snapshot!(
        found
            .iter()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join("\n")
    );
    assert!(
        undocumented.is_empty(),
        "docs/json.md lacks {undocumented:?}"
    );
}

#[test]
fn completions_and_man_pages_know_every_command() {
    let mut repo = Repo::default();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        says(
            &rework(&mut repo, &format!("completions {shell}")).text(),
            "split-at",
        );
    }
    rework(&mut repo, "man --install ../man").text();
    says(
        &fs::read_to_string(repo.home().join("man/git-rework-compare.1")).unwrap(),
        r"split\-at",
    );
    says(
        &fs::read_to_string(repo.home().join("man/git-rework.1")).unwrap(),
        "compare",
    );
}
