//! Small projects that several tests use.

use testkit::{lines, overwrite};

use crate::support::{BOB, CAROL, Forge, Project, User, redesign, text};

/// This many merged changes, each of one new file.
pub fn plain(forge: Forge, changes: usize) -> Project {
    let mut project = Project::on(forge);
    (0..changes).for_each(|_| add_change(&mut project));
    project
}

pub fn add_change(project: &mut Project) {
    let tag = format!("part{}", project.now().seconds());
    project
        .open(
            &format!("Add {tag}"),
            &[(&format!("src/{tag}.py"), &lines(&tag, 5))],
        )
        .merge();
}

/// Issue 1 is a defect that change 2 fixed, after a round with a doubtful line. It was reopened,
/// the change was reverted, and change 3 corrected it.
pub fn troubled(forge: Forge) -> Project {
    let mut project = Project::on(forge);
    let bug = project.issue("Totals are a cent off", "bug");
    let first = text(
        "def total(order):\n    cents = sum(item.cents for item in order.items)\n    \
         tax = int(cents * order.rate)\n    log.debug('total', cents, tax)\n    return cents + tax",
    );
    let last = [
        &overwrite(
            &first,
            2,
            &text("    tax = half_even(cents, rates.lookup(order.country))"),
        )[..3],
        &first[4..],
    ];
    project.open(
        "Round the tax",
        &[("src/total.py", &first), ("Cargo.lock", &lines("lock", 2))],
    );
    project.fixes(bug).label("ai-assisted").thread(
        BOB,
        "src/total.py",
        "This truncates.\nRound half to even.",
    );
    project
        .request_changes()
        .force_push(&[("src/total.py", &last.concat())])
        .merge();
    let message = format!(
        "Revert \"Round the tax (#2)\"\n\nThis reverts commit {}.",
        project.main
    );
    project.wait(2).reopen(bug);
    project.land(&message, &[("src/total.py", &[]), ("Cargo.lock", &[])]);
    project
        .open(
            "Keep fractions of a cent",
            &[("src/cents.py", &lines("cents", 4))],
        )
        .fixes(bug);
    project
        .thread(CAROL, "src/cents.py", "nit: a shorter name")
        .push(&[("src/cents.py", &redesign("cents", 1))])
        .merge();
    project
        .wait(40)
        .land("Take notes", &[("notes.md", &text("Released."))]);
    project
}

/// Five labelled changes to `src` that lose half their lines, and ten days later five to `docs`
/// that lose none.
pub fn two_kinds_of_work() -> User {
    let mut project = Project::on(Forge::Gitlab);
    for (folder, extension, kept, label) in [
        ("src", "py", 5, "ai-assisted"),
        ("docs", "md", 10, "manual"),
    ] {
        for number in 0..5 {
            let path = format!("{folder}/{number}.{extension}");
            let tag = format!("{folder}{number}");
            project
                .open("Add it", &[(&path, &lines(&tag, 10))])
                .label(label)
                .push(&[(&path, &lines(&tag, kept))])
                .merge();
        }
        project.wait(10);
    }
    project.synced()
}
