//! The page in real browsers. This makes the pages, and `cli/tests/browser` drives them.

use std::fs;
use std::path::Path;
use std::process::Command;

use git_rework_core::model::Time;
use testkit::{AGENT, DAY_ZERO, Repo, lines};

use crate::histories::{HOSTILE, even_team, hostile, team};
use crate::{Run, project_file, rework};

#[test]
#[ignore = "needs chromium on PATH, and `npm install`"]
fn the_page_works_in_chromium() {
    let folder = tempfile::tempdir().unwrap();
    let pages = folder.path();
    let mut shop = shop(pages);
    write_page(
        &mut shop,
        "--as-of 2025-04-01T00:00:00Z --digest 7",
        pages,
        "digest",
    );
    write_page(&mut edited(), "", pages, "edited");
    write_page(&mut hostile(), "", pages, "hostile");
    write_page(&mut brittle(), "", pages, "brittle");
    write_page(&mut young(), "", pages, "young");

    rework(&mut shop, "commits -o ../rows.jsonl").text();
    write_page(&mut shop, "--from ../rows.jsonl", pages, "saved");
    save_too_many_rows(&mut shop);
    write_page(&mut shop, "--from ../crowd.jsonl", pages, "crowded");
    let mut leaky = team("b", |is_agent, n| n % 3 + 9 * usize::from(is_agent));
    let clone = leaky.clone_as("leaky", &[]);
    let both = format!(". {}", clone.display());
    write_page(&mut shop, &both, pages, "many");

    let files = [
        "align",
        "words",
        "selection",
        "exploring",
        "commit",
        "kinds",
    ];
    drive("chromium", &files, pages);
}

#[test]
#[ignore = "needs firefox-esr or firefox on PATH, and `npm install`"]
fn back_and_the_filters_work_in_firefox() {
    let folder = tempfile::tempdir().unwrap();
    shop(folder.path());
    drive("firefox", &["selection"], folder.path());
}

/// The history whose figures `shop.js` works out, with its page and its log.
fn shop(pages: &Path) -> Repo {
    let mut repo = even_team();
    repo.git(&[
        "remote",
        "add",
        "origin",
        "https://example.com/shop/pay.git",
    ]);
    let log = repo.git(&["log", "--format=%at %H"]);
    fs::write(pages.join("shop.log"), log).unwrap();
    fs::write(pages.join("elsewhere.html"), "<!doctype html>Elsewhere").unwrap();
    write_page(&mut repo, "", pages, "shop");
    repo
}

/// A fix changes one word, a rewrite takes 40 lines at once, and twelve commits take one each.
fn edited() -> Repo {
    let mut repo = Repo::default();
    let call = "let total = add_up(prices, Rounding::Down, currency);";
    let mut small = lines("small", 24);
    repo.commit(0, &format!("Add totals{AGENT}"))
        .file("src/total.rs", &[call])
        .file("src/large.rs", &lines("large", 40))
        .file("src/small.rs", &small)
        .done();
    repo.commit(2, "Fix the rounding")
        .file("src/total.rs", &[call.replace("Down", "Nearest")])
        .done();
    repo.commit(3, "Drop the table")
        .delete("src/large.rs")
        .done();
    for day in 4..16 {
        small.remove(day - 4);
        repo.commit(day as f64, &format!("Trim {day}"))
            .file("src/small.rs", &small)
            .done();
    }
    repo.idle(40);
    repo
}

/// Of ten folders only `pay/` needs fixes, and its subfolder does not.
fn brittle() -> Repo {
    let mut repo = Repo::default();
    for day in 0..120 {
        let folder = match day % 10 {
            0 => "pay".to_owned(),
            other => format!("pay/part{other}"),
        };
        let path = format!("{folder}/{day}.py");
        let code = lines(&format!("part{day}"), 20);
        repo.commit(day, &format!("Add part {day}{AGENT}"))
            .file(&path, &code)
            .done();
        if day % 10 == 0 {
            repo.commit(f64::from(day) + 0.5, "Fix the rounding")
                .file(&path, &code[8..])
                .done();
        }
    }
    repo.idle(160);
    repo
}

/// Ten days old. One commit makes nearly all of the agents' loss.
fn young() -> Repo {
    let mut repo = Repo::default();
    repo.commit(0, &format!("Add a draft{AGENT}"))
        .file("draft.py", &lines("draft", 200))
        .done();
    repo.commit(1, "Start over").delete("draft.py").done();
    for day in 2..11 {
        let marker = if day % 2 == 0 { AGENT } else { "" };
        repo.commit(day, &format!("Add part {day}{marker}"))
            .file(&format!("{day}.py"), &lines(&format!("part{day}"), 10))
            .done();
    }
    repo
}

/// Ten more than a page lists, as copies of one row that landed a second apart.
fn save_too_many_rows(repo: &mut Repo) {
    let mut row = rework(repo, "commits --format jsonl").rows().pop().unwrap();
    let mut saved = String::new();
    for copy in 1..=30_010 {
        row["commit"] = format!("{copy:040x}").into();
        row["subject"] = format!("Copy {copy}.").into();
        row["landed_at"] = Time::from_seconds(DAY_ZERO + copy).to_string().into();
        saved += &format!("{row}\n");
    }
    fs::write(repo.home().join("crowd.jsonl"), saved).unwrap();
}

fn write_page(repo: &mut Repo, arguments: &str, pages: &Path, name: &str) {
    rework(repo, &format!("report {arguments} -o"))
        .arg(pages.join(format!("{name}.html")))
        .text();
}

fn drive(browser: &str, files: &[&str], pages: &Path) {
    let files = files
        .iter()
        .map(|name| project_file(&format!("cli/tests/browser/{name}.test.js")));
    Command::new("node")
        .args(["--test", "--test-concurrency=1", "--test-reporter=spec"])
        .args(files)
        .env("REWORK_BROWSER", browser)
        .env("REWORK_PAGES", pages)
        .env("REWORK_HOSTILE", HOSTILE.split('\x1b').next().unwrap())
        .text();
}
