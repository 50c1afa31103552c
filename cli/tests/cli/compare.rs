use testkit::{AGENT, Repo, lines};

use crate::histories::{even_team, fixed_once, team};
use crate::{Run, items, rework, says};

#[test]
fn a_planted_gap_is_found_and_an_absent_one_is_not() {
    let mut planted = team("a", |is_agent, n| n % 4 / 2 + if is_agent { 6 } else { 0 });
    let found = rework(&mut planted, "compare --format json").json();
    assert_eq!(
        (&found["verdict"], &found["fragile"]),
        (&"agent-higher".into(), &false.into())
    );
    assert!(
        (0.24..0.28).contains(&found["adjusted"]["gap"].as_f64().unwrap()),
        "6 of about 23 lines"
    );
    insta::assert_snapshot!(rework(&mut even_team(), "compare").text());
}

#[test]
fn every_control_has_a_gap_or_a_reason() {
    for arguments in [
        "compare --format json",
        "compare --format json --split-at 2025-03-01",
    ] {
        let found = rework(&mut even_team(), arguments).json();
        assert_eq!(items(&found["controls"]).len(), 25);
        assert!(
            items(&found["controls"])
                .iter()
                .all(|control| control["gap"].is_null() != control["not_computed"].is_null())
        );
    }
}

#[test]
fn a_split_by_date_needs_no_marker_and_says_what_it_cannot_match() {
    let text = rework(
        &mut team("a", |_, n| if n < 59 { 1 } else { 8 }),
        "compare --split-at 2025-03-01",
    )
    .text();
    says(&text, "Later work loses more lines.");
    says(&text, "Months cannot be matched");
}

#[test]
fn degenerate_histories_get_a_plain_sentence() {
    let solo = |marker: &dyn Fn(i32) -> bool, commits: i32| {
        let mut repo = Repo::default();
        for day in 0..commits {
            let message = format!("Add{}", if marker(day) { AGENT } else { "" });
            repo.commit(day, &message)
                .file(&format!("{day}.py"), &lines(&format!("f{day}"), 5))
                .done();
        }
        repo.idle(150);
        repo
    };
    for (mut repo, sentence) in [
        (solo(&|_| false, 0), "No commit by an agent or a person"),
        (
            solo(&|_| false, 9),
            "No measured commit has an agent's marker.",
        ),
        (
            solo(&|_| true, 1),
            "Every measured commit has an agent's marker.",
        ),
        (fixed_once().0, "A verdict needs 30 of each"),
        (solo(&|day| day % 2 == 0, 80), "by weeks alone"),
        (team("a", |_, _| 0), "neither cohort lost a line"),
        (team("a", |_, _| 99), "both cohorts lost every line"),
    ] {
        says(&rework(&mut repo, "compare").text(), sentence);
        for command in [
            "compare --preset published",
            "report --format html",
            "report",
            "map",
            "survival",
            "survival --format svg",
        ] {
            let text = rework(&mut repo, command).text();
            assert!(
                !text.contains("NaN") && !text.contains("inf%"),
                "{command}:\n{text}"
            );
        }
    }
}

#[test]
fn survival_steps_down_on_the_day_of_the_loss() {
    let table = rework(&mut fixed_once().0, "survival --format csv").text();
    says(&table, "agent,claude,3,1.0,,,10 agent,claude,4,0.7,,,7");
}

/// Ann writes three quarters of 120 commits and loses nothing. Others lose all of their agent work.
fn founder_and_others(is_agent: fn(u32) -> bool) -> Repo {
    let mut repo = Repo::default();
    for n in 0..120 {
        let is_founder = n % 8 > 1;
        let file = format!("{n}.py");
        let author = if is_founder {
            "Ann <ann@example.com>".to_owned()
        } else {
            format!("P{0} <{0}@example.com>", n / 8)
        };
        let message = format!("Add{}", if is_agent(n) { AGENT } else { "" });
        repo.commit(n, &message)
            .by(&author)
            .file(&file, &lines(&format!("f{n}"), 10))
            .done();
        if is_agent(n) && !is_founder {
            repo.commit(f64::from(n) + 0.5, "Drop").delete(&file).done();
        }
    }
    repo.idle(160);
    repo
}

#[test]
fn a_main_author_is_matched_with_herself_and_does_not_hide_a_gap() {
    let mut repo = founder_and_others(|n| n % 2 == 1);
    let found = rework(&mut repo, "compare --format json").json();
    assert_eq!(found["verdict"], "agent-higher");
    says(
        &found["warnings"].to_string(),
        "compared only with themselves",
    );
}

#[test]
fn an_interval_that_one_author_widens_says_so() {
    // With under ten agent commits, Ann is no main author.
    let mut repo = founder_and_others(|n| n % 8 == 1 || n % 16 == 3);
    says(
        &rework(&mut repo, "compare").text(),
        "One author holds 75.0% of the weight",
    );
}

#[test]
fn an_agents_identity_is_not_one_author() {
    let mut repo = Repo::default();
    for n in 0..120 {
        let author = if n % 2 == 1 {
            "Copilot <198982749+Copilot@users.noreply.github.com>".to_owned()
        } else {
            format!("P{0} <{0}@example.com>", n % 14)
        };
        let file = format!("{n}.py");
        repo.commit(n, "Add")
            .by(&author)
            .file(&file, &lines(&format!("f{n}"), 10))
            .done();
        if n % 2 == 1 && n % 5 > 0 {
            repo.commit(f64::from(n) + 0.5, "Drop").delete(&file).done();
        }
    }
    repo.idle(160);
    let found = rework(&mut repo, "compare --format json").json();
    assert_eq!(found["verdict"], "agent-higher");
    assert!(found["fragility"] != "one-author");
    assert!(!found["warnings"].to_string().contains("by weeks alone"));
}
