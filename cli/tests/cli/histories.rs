//! Histories that several tests use.

use testkit::{AGENT, BOB, Repo, lines, overwrite};

pub const PEOPLE: [&str; 6] = [
    "Quillon",
    "Marisabel",
    "Oduya",
    "Tancredi",
    "Wenzeslaus",
    "Ilsabet",
];
const PLACES: [(&str, &str); 3] = [("src/billing", "py"), ("src/search", "rs"), ("docs", "md")];

/// Six people add 120 files over 17 weeks, half with an agent. Two days later each loses `lost(is_agent, n)` lines.
pub fn team(tag: &str, lost: impl Fn(bool, usize) -> usize) -> Repo {
    let mut repo = Repo::default();
    let file = |n: usize| {
        let (folder, extension) = PLACES[n % 3];
        (
            format!("{folder}/{tag}{n}.{extension}"),
            lines(&format!("{tag}{n}"), if n == 0 { 80 } else { 20 + n % 7 }),
        )
    };
    for n in 0..122 {
        let person = PEOPLE[n / 2 % 6];
        let author = format!("{person} <{}@example.com>", person.to_lowercase());
        if n < 120 {
            let message = format!(
                "Add a part of {}{}",
                PLACES[n % 3].0,
                if n % 2 == 1 { AGENT } else { "" }
            );
            repo.commit(n as f64, &message)
                .by(&author)
                .file(&file(n).0, &file(n).1)
                .done();
        }
        if let Some(old) = n.checked_sub(2).filter(|&old| lost(old % 2 == 1, old) > 0) {
            let (path, code) = file(old);
            let subject = if old % 5 == 0 {
                "Fix the rounding"
            } else {
                "Simplify"
            };
            let kept = &code[lost(old % 2 == 1, old).min(code.len())..];
            // Rewriting what stays would make these commits part of the comparison.
            let commit = repo.commit(n as f64 + 0.5, subject).by(&author);
            if kept.is_empty() {
                commit.delete(&path)
            } else {
                commit.file(&path, kept)
            }
            .done();
        }
    }
    for (day, version) in [(122, "1.1"), (123, "1.2")] {
        repo.commit(day, "Bump")
            .by("dependabot[bot] <bot@example.com>")
            .file("deps.toml", &[format!("a = {version}")])
            .done();
    }
    repo.idle(160);
    repo
}

/// A team whose cohorts lose alike.
pub fn even_team() -> Repo {
    team("a", |_, n| n * n % 11 % 5)
}

/// An agent's commit of ten lines, and Bob's fix that rewrites three.
pub fn fixed_once() -> (Repo, String, String) {
    let (mut repo, code) = (Repo::default(), lines("retry", 10));
    let written = repo
        .commit(0, &format!("Add retry (#7){AGENT}"))
        .file("src/retry.py", &code)
        .done();
    let fix = repo
        .commit(4, "Fix retry")
        .by(BOB)
        .file("src/retry.py", &overwrite(&code, 2, &lines("wait", 3)))
        .done();
    repo.idle(40);
    (repo, written, fix)
}

pub const HOSTILE: &str =
    "=</td></script><img src=x onerror=alert(1)> @team | [a](http://b) \x1b[31m\u{202e}";

/// [`HOSTILE`] as subjects, as a folder and as code.
pub fn hostile() -> Repo {
    let (mut repo, path) = (
        Repo::default(),
        format!("{}/a.py", HOSTILE.replace('/', "")),
    );
    let code = [vec![HOSTILE.to_owned()], lines("a", 11)].concat();
    repo.commit(0, &format!("{HOSTILE}{AGENT}"))
        .file(&path, &code)
        .done();
    repo.commit(1, &format!("{HOSTILE} fix"))
        .file(&path, &overwrite(&code, 0, &[format!("b {HOSTILE}")]))
        .done();
    (2..40).for_each(|day| {
        drop(
            repo.commit(day, &format!("Plain {day}"))
                .file(&format!("{day}.py"), &lines("b", day as usize))
                .done(),
        )
    });
    repo.commit(70, &format!("Revert \"{HOSTILE}\""))
        .delete(&path)
        .done();
    repo
}
