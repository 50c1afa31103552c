//! The public comparison, over one repository and over several.

use std::path::Path;

use git_rework_lib::{Options, Row, Verdict, analyze, compare};
use serde_json::json;
use testkit::{AGENT, Repo, lines};

/// 120 files over 17 weeks. Those by an agent lose about half their lines, and the others few.
fn with_planted_gap(tag: &str) -> Repo {
    let mut repo = Repo::default();
    for day in 0..120 {
        let is_agent = day % 2 == 1;
        let author = format!("Dev <dev{}@example.com>", day / 2 % 6);
        let message = format!("Add a part{}", if is_agent { AGENT } else { "" });
        let path = format!("src/{tag}{day}.py");
        let code = lines(&format!("{tag}{day}"), 20);
        let lost = 1 + day % 3 + if is_agent { 9 } else { 0 };
        repo.commit(day as f64, &message)
            .by(&author)
            .file(&path, &code)
            .done();
        repo.commit(day as f64 + 0.5, "Simplify")
            .by(&author)
            .file(&path, &code[lost..])
            .done();
    }
    repo.idle(160);
    repo
}

fn rows(path: &Path, window: u32) -> Vec<Row> {
    let mut options = Options::default();
    options.window = Some(window);
    analyze(path, &options).unwrap().rows
}

#[test]
fn a_fork_counts_once_and_another_repository_adds_to_it() {
    let mut repo = with_planted_gap("a");
    let own = rows(&repo.path(), 30);
    let alone = compare(&own);
    assert_eq!(alone.verdict, Verdict::AgentHigher);
    assert!((alone.adjusted.gap.unwrap() - 0.45).abs() < 0.01);
    assert_eq!(alone.adjusted.agent_commits, 60);

    let fork = rows(&repo.clone_as("fork", &[]), 30);
    assert_eq!(json!(compare(&[own.clone(), fork].concat())), json!(alone));

    let other = rows(&with_planted_gap("b").path(), 30);
    assert_eq!(compare(&[own, other].concat()).adjusted.agent_commits, 120);
}

#[test]
fn mixed_windows_give_no_verdict_and_say_why() {
    let mut repo = with_planted_gap("a");
    let conclusion = compare(&[rows(&repo.path(), 30), rows(&repo.path(), 7)].concat());
    assert_eq!(conclusion.verdict, Verdict::TooLittleData);
    assert_eq!(conclusion.adjusted.gap, None);
    for phrase in ["No verdict", "--window 30", "--window 7"] {
        assert!(
            conclusion.summary.contains(phrase),
            "{}",
            conclusion.summary
        );
    }
}
