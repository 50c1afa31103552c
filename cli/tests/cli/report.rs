use testkit::{AGENT, Repo, lines};

use crate::histories::{PEOPLE, even_team, fixed_once, team};
use crate::{Run, items, rework, says};

#[test]
fn the_answer_fits_one_screen_at_any_width() {
    let mut repo = even_team();
    let screen = rework(&mut repo, "").text();
    insta::assert_snapshot!(screen);
    assert!(screen.lines().count() <= 45);
    for columns in [40, 60, 200] {
        let screen = rework(&mut repo, "")
            .env("COLUMNS", columns.to_string())
            .text();
        assert!(
            screen
                .lines()
                .all(|line| line.chars().count() <= columns.min(80)),
            "{screen}"
        );
    }
}

#[test]
fn no_color_beats_a_forced_colour() {
    let (mut repo, ..) = fixed_once();
    assert!(
        rework(&mut repo, "")
            .env("CLICOLOR_FORCE", "1")
            .text()
            .contains('\x1b')
    );
    assert!(
        !rework(&mut repo, "")
            .env("CLICOLOR_FORCE", "1")
            .env("NO_COLOR", "1")
            .text()
            .contains('\x1b')
    );
}

#[test]
fn no_format_names_a_person() {
    let mut repo = even_team();
    let commands = [
        "--format html",
        "--format json",
        "--format markdown",
        "compare",
        "commits --format jsonl",
        "survey --sample 3",
        "doctor",
    ];
    for command in commands {
        let text = rework(&mut repo, command).text().to_lowercase();
        assert!(
            PEOPLE
                .iter()
                .all(|person| !text.contains(&person.to_lowercase())),
            "{command}"
        );
    }
}

#[test]
fn a_young_repository_without_markers_gets_early_figures_and_a_first_step() {
    let mut repo = Repo::default();
    repo.commit(0, "Add the cart")
        .file("src/cart.py", &lines("a", 20))
        .done();
    repo.commit(2, "Fix the cart")
        .file("src/cart.py", &lines("a", 15))
        .done();
    repo.idle(21);
    let screen = rework(&mut repo, "").text();
    says(
        &screen,
        "early figures. 5 of 20 lines (25.0%) were lost, that is rewritten or deleted, within 14",
    );
    says(&screen, "git commit --trailer \"Agent: NAME\"");
    says(&screen, "Add the cart");
}

#[test]
fn a_digest_takes_the_commits_whose_window_just_closed() {
    let mut repo = Repo::default();
    let commits = [0, 6, 12].map(|day| {
        repo.commit(day, &format!("Add{AGENT}"))
            .file(&format!("{day}.py"), &["a"])
            .done()
    });
    let digest = rework(&mut repo, "--digest 7 --as-of 2025-02-10 --format json").json();
    assert_eq!(
        items(&digest["table"])
            .iter()
            .map(|row| &row["commit"])
            .collect::<Vec<_>>(),
        [&commits[1]]
    );
    says(
        &rework(&mut repo, "--digest 7 --format markdown").text(),
        "No commit finished its 30 days in the 7 days to",
    );
}

#[test]
fn the_page_links_to_the_forge_without_its_password() {
    let (mut repo, written, _) = fixed_once();
    repo.git(&[
        "remote",
        "add",
        "origin",
        "https://me:hunter2@example.com/shop/pay.git",
    ]);
    rework(&mut repo, "-o ../page.html").text();
    let page = std::fs::read_to_string(repo.home().join("page.html")).unwrap();
    assert!(
        page.contains(&format!(
            "href=\"https://example.com/shop/pay/commit/{written}\""
        )) && !page.contains("hunter2")
    );
}

#[test]
fn a_quiet_repository_is_told_why_its_commits_are_young() {
    let mut repo = Repo::default();
    repo.commit(0, "Add").file("a.py", &lines("a", 9)).done();
    for command in ["report", "commits", "show HEAD"] {
        says(
            &rework(&mut repo, command).text(),
            "That is as of 2025-01-01; --as-of now counts the days since.",
        );
    }
    says(&rework(&mut repo, "--path nowhere").text(), "Check --path");
}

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
    says(&screen, "this is an early answer, for their first 14 days");
    says(&screen, "At worst it loses");
    says(&screen, "git rework --window 14");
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
    says(&screen, "too little other work to set this against");
    says(&screen, "the first clearly loses more");
    says(
        &screen,
        &format!("changed on 17 Mar 2025: AGENTS.md in {}", &trimmed[..8]),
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
    let by_date = rework(&mut repo, "compare --split-at 2025-03-17T18:00:00Z").text();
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
        says(&text, "the history ends early in dormant (10 Feb 2025).");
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
        "not counted above: 30 agent lines (75.0% of those written)",
    );
}
