use testkit::{AGENT, Repo, lines};

use crate::histories::{PEOPLE, even_team, fixed_once};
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
        "early figures. Within 14 days, these commits lost 5 of 20 lines (rewritten or deleted).",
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
        "No commit turned 30 days old in the 7 days to",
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
