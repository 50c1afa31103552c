//! What the report's sentences say of each kind of history.

use testkit::{AGENT, Repo, lines};

use crate::histories::{even_team, fixed_once, team};
use crate::{Run, rework, says};

#[test]
fn a_clear_gap_comes_with_how_bad_it_could_be() {
    let mut repo = team("a", |is_agent, n| {
        2 + n % 4 / 2 + if is_agent { 6 } else { 0 }
    });
    let screen = rework(&mut repo, "").text();
    says(&screen, "Agent code is rewritten more than the rest.");
    says(&screen, "and at worst");
    for term in ["like work", "points", "excess", "r0", "cohort", "control"] {
        assert!(!screen.contains(term), "{term} is in:\n{screen}");
    }
}

#[test]
fn a_young_repository_is_answered_for_a_shorter_window() {
    let mut repo = even_team();
    let screen = rework(&mut repo, "--as-of 2025-03-20").text();
    says(
        &screen,
        "an early answer: too few comparable commits have had the usual 30 days",
    );
    says(&screen, "within 14 days, and the rest");
    says(&screen, "and at worst");
    says(&screen, "Ask again on 4 Apr 2025");
    says(&screen, "git rework compare --window 14");
    let json = rework(&mut repo, "--as-of 2025-03-20 --format json").json();
    let direct = rework(
        &mut repo,
        "compare --as-of 2025-03-20 --window 14 --format json",
    )
    .json();
    assert_eq!(
        json["shorter_window"]["comparison"]["adjusted"],
        direct["adjusted"]
    );
}

#[test]
fn a_path_without_agent_commits_says_nothing_of_the_repository() {
    let screen = rework(&mut even_team(), "--path src/billing/a0.py").text();
    says(
        &screen,
        "None of the selected commits is marked as an agent's",
    );
    assert!(!screen.contains("--trailer"), "{screen}");
}

/// One person's agents add 150 files, by turns with two models, of which one loses more. On day 75
/// a commit only deletes from AGENTS.md. Returns that commit too.
fn all_agents() -> (Repo, String) {
    let mut repo = Repo::default();
    let rules = lines("rule", 6);
    repo.commit(0, "Add rules").file("AGENTS.md", &rules).done();
    let mut trimmed = String::new();
    for n in 1..=150_u32 {
        let model = if n % 2 == 0 { "Opus 4.5" } else { "Haiku 4.5" };
        let message = format!("Add\n\nCo-authored-by: Claude {model} <noreply@anthropic.com>");
        let file = format!("src/{n}.py");
        let code = lines(&format!("f{n}"), 20);
        repo.commit(n, &message).file(&file, &code).done();
        let lost = 1 + n % 3 + 4 * (n % 2);
        repo.commit(f64::from(n) + 0.5, "Trim")
            .file(&file, &code[lost as usize..])
            .done();
        if n == 75 {
            trimmed = repo
                .commit(75.75, "Drop a rule")
                .file("AGENTS.md", &rules[1..])
                .done();
        }
    }
    repo.idle(181);
    (repo, trimmed)
}

#[test]
fn a_team_of_agents_is_told_of_its_trend_and_models() {
    let (mut repo, trimmed) = all_agents();
    let screen = rework(&mut repo, "").text();
    says(
        &screen,
        "Agent code is getting neither clearly better nor worse. Nearly all work here",
    );
    says(&screen, "so little other work to set it against");
    says(&screen, "claude-haiku-4-5 clearly loses more");
    says(
        &screen,
        &format!("changed on 18 Mar 2025 (AGENTS.md, {}).", &trimmed[..8]),
    );
    says(
        &screen,
        &format!("git rework compare --split-at {}", &trimmed[..8]),
    );
    rework(&mut repo, "commits -o ../rows.jsonl").text();
    assert_eq!(rework(&mut repo, "--from ../rows.jsonl").text(), screen);
}

#[test]
fn a_split_takes_a_commit_by_id_or_tag_and_says_when_it_has_no_control() {
    let (mut repo, trimmed) = all_agents();
    repo.git(&["tag", "1.2.3", &trimmed]);
    rework(&mut repo, "commits -o ../rows.jsonl").text();
    let by_date = rework(&mut repo, "compare --split-at 2025-03-18T06:00:00Z").text();
    says(&by_date, "too little to serve as a control");
    for name in [
        &trimmed[..8],
        "1.2.3",
        &format!("{trimmed} --from ../rows.jsonl"),
    ] {
        assert_eq!(
            rework(&mut repo, &format!("compare --split-at {name}")).text(),
            by_date
        );
    }
    rework(&mut repo, "compare --split-at nowhere").fails(1, "neither a date nor a commit");
    rework(&mut repo, "compare --split-at 01/02/2025").fails(2, "one way only");
}

#[test]
fn a_stale_copy_is_named_in_a_pool_and_in_a_digest() {
    let mut fresh = even_team();
    let (mut stale, ..) = fixed_once();
    let copy = stale.clone_as("dormant", &[]);
    for command in [
        "report",
        "compare",
        "report --digest 7 --as-of 2025-06-10 --format markdown",
    ] {
        let text = rework(&mut fresh, &format!("{command} ."))
            .arg(&copy)
            .text()
            .replace('`', "");
        says(
            &text,
            "nothing has landed lately in dormant (since 10 Feb 2025)",
        );
    }
}

#[test]
fn lines_thrown_away_before_landing_are_told() {
    let mut repo = Repo::default();
    let start = repo.commit(0, "Start").file("a.py", &lines("a", 10)).done();
    repo.branch("draft", &start);
    let code = lines("b", 40);
    repo.commit(1, &format!("Add{AGENT}"))
        .on("draft")
        .file("b.py", &code)
        .done();
    repo.commit(2, "Trim")
        .on("draft")
        .file("b.py", &code[..10])
        .done();
    repo.commit(3, "Merge")
        .merging("draft")
        .file("b.py", &code[..10])
        .done();
    repo.idle(40);
    says(
        &rework(&mut repo, "").text(),
        "not counted above: 75.0% of 40 lines by agents.",
    );
}

#[test]
fn a_commit_of_which_nothing_landed_is_among_those_thrown_away() {
    let mut repo = Repo::default();
    let start = repo.commit(0, "Start").file("a.py", &lines("a", 10)).done();
    repo.branch("draft", &start);
    for (day, code) in [(1, lines("tried", 30)), (2, lines("kept", 10))] {
        repo.commit(day, &format!("Add{AGENT}"))
            .on("draft")
            .file("b.py", &code)
            .done();
    }
    repo.commit(3, "Merge")
        .merging("draft")
        .file("b.py", &lines("kept", 10))
        .done();
    repo.commit(4, &format!("A squash shows no draft{AGENT}"))
        .file("c.py", &lines("c", 500))
        .done();
    repo.idle(40);
    says(
        &rework(&mut repo, "").text(),
        "75.0% of 40 lines by agents.",
    );
}

#[test]
fn the_bound_is_on_the_side_where_agents_are_worse() {
    // Agents lose a little less, so the interval's far end is on their good side.
    let mut repo = team("a", |is_agent, n| {
        n * n % 11 + usize::from(!is_agent && n % 8 == 0)
    });
    let found = rework(&mut repo, "compare --format json").json();
    let [low, high] = ["low", "high"].map(|end| found["adjusted"][end].as_f64().unwrap());
    assert!(0.0 < high && high < -low, "{low} to {high}");
    says(
        found["summary"].as_str().unwrap(),
        &format!("at most {:.1} points worse", high * 100.0),
    );
}

#[test]
fn an_interval_without_an_end_rules_nothing_out() {
    // Of five authors, two do most. One loses all of her agent work, and the other all the rest.
    let mut repo = Repo::default();
    for n in 0..200_u32 {
        let is_agent = n % 2 == 1;
        // Each of two repeats one cohort, so that neither is matched only with herself.
        let author = if n % 25 < 2 { 2 + n / 25 % 3 } else { n % 2 };
        let file = format!("{n}.py");
        let day = f64::from(n) / 2.0;
        repo.commit(day, &format!("Add{}", if is_agent { AGENT } else { "" }))
            .by(&format!("P{author} <{author}@example.com>"))
            .file(&file, &lines(&format!("f{n}"), 10))
            .done();
        if is_agent == (author < 2) {
            repo.commit(day + 0.25, "Drop").delete(&file).done();
        }
    }
    repo.idle(140);
    let comparison = rework(&mut repo, "compare").text();
    says(&comparison, "The interval is too wide to rule out any gap.");
    let screen = rework(&mut repo, "").text();
    says(&screen, "but a large one is possible");
    says(&screen, "cannot tell how much worse agent code could be");
}

#[test]
fn missing_notes_are_told_beside_the_answer() {
    let mut repo = even_team();
    repo.commit(161, "Keep notes")
        .file(".github/workflows/git-ai.yml", &["on: pull_request"])
        .done();
    says(
        &rework(&mut repo, "").text(),
        "Caution: git-ai seems to be in use, but a clone does not fetch its notes",
    );
}

#[test]
fn a_repository_that_stands_out_is_named_and_commands_fit_the_pool() {
    let mut repo = even_team();
    let mut worse = team("b", |is_agent, n| 1 + n % 3 + if is_agent { 9 } else { 0 });
    let copy = worse.clone_as("ledger", &[]);
    let screen = rework(&mut repo, ".").arg(copy).text();
    says(
        &screen,
        "One repository stands out. In ledger agents clearly lose more:",
    );
    assert!(!screen.contains("git rework -o"), "{screen}");
}

#[test]
fn the_commit_behind_the_worst_month_is_named() {
    let mut repo = Repo::default();
    let mut sweep = String::new();
    for day in 0..120_u32 {
        repo.commit(day, &format!("Add{AGENT}"))
            .file(&format!("{day}.py"), &lines(&format!("f{day}"), 10))
            .done();
        if day == 28 {
            let mut commit = repo.commit(28.5, "Start over");
            for early in 0..20 {
                commit = commit.delete(&format!("{early}.py"));
            }
            sweep = commit.done();
        }
    }
    repo.idle(151);
    let screen = rework(&mut repo, "").text();
    says(
        &screen,
        "has lately been rewritten less, but that may be chance",
    );
    says(
        &screen,
        &format!("{}, removed 100.0% of the lost lines of Jan.", &sweep[..8]),
    );
}
