//! Times `audit` over 10,000 stored changes, which a sync from a GitHub stand-in on loopback puts
//! there first.
//!
//! Run it with `cargo bench -p git-rework --bench audit`. `CHANGES` in the environment sets another
//! size.

#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/audit/support/mod.rs"]
mod support;

use std::time::Instant;

use testkit::{lines, overwrite};

use self::support::{BOB, Forge, Project, redesign};

const RUNS: usize = 5;

fn main() {
    let changes = std::env::var("CHANGES").map_or(10_000, |changes| {
        changes.parse().expect("CHANGES is a number")
    });
    let mut project = Project::on(Forge::Github);
    (project.step_seconds, project.history().page_size) = (300, 100);
    (0..changes).for_each(|number| add_change(&mut project, number));
    let user = project.user();
    let seconds = |line: &str| {
        let start = Instant::now();
        user.ok(line);
        start.elapsed().as_secs_f64()
    };
    println!(
        "{:>7.2} s  the first sync of {changes} changes, with their extraction",
        seconds(&user.sync_line())
    );
    println!(
        "{:>7.2} s  a sync that finds nothing new",
        seconds(&user.sync_line())
    );
    let all = user.json("audit")["all"].clone();
    assert_eq!(all["rewriting"]["measured_changes"], changes);
    for line in [
        "audit",
        "audit --format jsonl",
        "audit --format html --by label",
        "packet 2",
        "classify --list",
    ] {
        let mut runs = [0; RUNS].map(|_| seconds(line));
        runs.sort_by(f64::total_cmp);
        println!(
            "{:>7.2} s  {line} (median of {RUNS}; slowest {:.2} s)",
            runs[RUNS / 2],
            runs[RUNS - 1]
        );
    }
}

/// Every second change is revised in review, every fifth fixes a defect, and a few are reverted or
/// reopened.
fn add_change(project: &mut Project, number: usize) {
    let tag = format!("part{number}");
    let path = format!("src/area{}/{tag}.py", number % 100);
    let first = lines(&tag, 40);
    let bug = number
        .is_multiple_of(5)
        .then(|| project.issue(&format!("Wrong total in {tag}"), "bug"));
    project
        .open(&format!("Add {tag}"), &[(&path, &first)])
        .label(&format!("team-{}", number % 20));
    project.edit(|pull| {
        (pull.body, pull.closes) = ("What it does, and why. ".repeat(40), Vec::from_iter(bug))
    });
    if number.is_multiple_of(3) {
        project.label("ai-assisted");
    }
    if number.is_multiple_of(2) {
        project
            .thread(BOB, &path, "This charges the customer twice.")
            .request_changes();
        project.force_push(&[(&path, &overwrite(&first, 5, &redesign(&tag, 8)))]);
    }
    project.merge();
    bug.filter(|_| number.is_multiple_of(35))
        .inspect(|&bug| project.reopen(bug));
    if number.is_multiple_of(50) {
        project.land(
            &format!("Back out {tag}\n\nThis reverts commit {}.", project.main),
            &[(&path, &[])],
        );
    }
    if number.is_multiple_of(500) {
        // The builder slows down with the number of commits that it has not written out.
        project.repo.path();
    }
}
