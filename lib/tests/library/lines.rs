//! Which changes to a line are forgiven.

use serde_json::json;
use testkit::{Repo, lines, overwrite};

use crate::Rows;

#[test]
fn white_space_is_forgiven_and_the_writer_still_pays_later() {
    let (mut repo, code) = (Repo::default(), lines("a", 8));
    let written = repo
        .commit(0, "Add")
        .file("a.py", &[&code[..], &[" ".into()]].concat())
        .done();
    let spaced: Vec<_> = code
        .iter()
        .map(|line| format!("\t{}\r", line.replace(", ", ",")))
        .collect();
    let respaced = repo.commit(1, "Respace").file("a.py", &spaced).done();
    let rewrite = repo
        .commit(3, "Rework")
        .file("a.py", &overwrite(&spaced, 2, &lines("b", 3)))
        .done();
    repo.idle(40);
    let expected =
        json!({"lost_exact": 8, "reworked_by": [rewrite], "hours_to_first_rework": 72.0});
    Rows::of(&mut repo)
        .counts(&written, 8, 3)
        .has(&written, expected)
        .has(&respaced, json!({"status": "no-lines", "lost": null}));
}

#[test]
fn wrapping_nested_blocks_loses_no_brace() {
    let mut repo = Repo::default();
    let written = repo
        .commit(0, "Add")
        .file("a.c", &["a {", "  b {", "    c;", "  }", "}"])
        .done();
    let wrap = repo
        .commit(1, "Wrap")
        .file(
            "a.c",
            &["z {", "  a {", "    b {", "      c;", "    }", "  }", "}"],
        )
        .done();
    repo.idle(40);
    Rows::of(&mut repo)
        .counts(&written, 5, 0)
        .counts(&wrap, 2, 0);
}

#[test]
fn a_move_needs_over_20_letters_in_a_file_and_over_40_across() {
    for (letters, target, lost) in [
        (20, "a.py", 1),
        (21, "a.py", 0),
        (40, "b.py", 1),
        (41, "b.py", 0),
    ] {
        let (mut repo, line) = (Repo::default(), vec![format!("({})", "é".repeat(letters))]);
        let written = repo
            .commit(0, "Add")
            .file("a.py", &[line.clone(), lines("a", 5)].concat())
            .file("b.py", &lines("b", 5))
            .done();
        let moved = [lines(&target[..1], 5), line].concat();
        repo.commit(1, "Move")
            .file("a.py", &lines("a", 5))
            .file(target, &moved)
            .done();
        repo.idle(40);
        Rows::of(&mut repo)
            .counts(&written, 11, lost)
            .has(&written, json!({"lost_exact": 1}));
    }
}

#[test]
fn a_look_alike_that_was_already_there_is_no_move() {
    let (mut repo, code) = (Repo::default(), lines("a", 4));
    repo.commit(0, "Add")
        .file("a.py", &[code.clone(), lines("b", 5)].concat())
        .done();
    let copied = repo
        .commit(1, "Copy")
        .file(
            "a.py",
            &[code.clone(), lines("b", 5), code.clone()].concat(),
        )
        .done();
    repo.commit(2, "Drop")
        .file("a.py", &[code, lines("b", 5)].concat())
        .done();
    repo.idle(40);
    Rows::of(&mut repo).counts(&copied, 4, 4);
}

#[test]
fn a_rename_is_at_least_half_alike() {
    for (replaced, lost_exact) in [(5, 5), (6, 10)] {
        let mut repo = Repo::default();
        let written = repo.commit(0, "Add").file("a.py", &lines("a", 10)).done();
        repo.commit(1, "Rename")
            .delete("a.py")
            .file(
                "z/b.py",
                &overwrite(&lines("a", 10), 0, &lines("b", replaced)),
            )
            .done();
        repo.idle(40);
        Rows::of(&mut repo)
            .counts(&written, 10, replaced as u32)
            .has(&written, json!({"lost_exact": lost_exact}));
    }
}

#[test]
fn many_files_with_a_shared_header_are_all_renamed() {
    let mut repo = Repo::default();
    let content = |file: usize, end: &str| {
        [
            lines("licence", 6),
            lines(&format!("f{file}"), 3),
            lines(&format!("{end}{file}"), 1),
        ]
        .concat()
    };
    let written = (0..200)
        .fold(repo.commit(0, "Add"), |commit, file| {
            commit.file(&format!("a/{file}.js"), &content(file, "x"))
        })
        .done();
    (0..200)
        .fold(repo.commit(1, "Port").delete("a"), |commit, file| {
            commit.file(&format!("b/{}.ts", 999 - file), &content(file, "y"))
        })
        .done();
    repo.idle(40);
    Rows::of(&mut repo)
        .counts(&written, 2000, 200)
        .has(&written, json!({"lost_exact": 200}));
}

#[test]
fn each_lost_line_is_edited_rewritten_or_deleted() {
    let mut repo = Repo::default();
    let written = repo
        .commit(0, "Add")
        .file(
            "a.py",
            &[
                "total = price(item, 1)",
                "a()",
                "send(mail)",
                "b()",
                "gone()",
            ],
        )
        .done();
    repo.commit(1, "Rework")
        .file(
            "a.py",
            &["total = price(item, 2)", "a()", "queue.push(job)", "b()"],
        )
        .done();
    repo.idle(40);
    let rows = Rows::of(&mut repo);
    let kinds: Vec<_> = rows.find(&written).unwrap()["losses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|loss| json!([loss["kind"], loss["lines"]]))
        .collect();
    assert_eq!(
        json!(kinds),
        json!([["edited", 1], ["rewritten", 1], ["deleted", 1]])
    );
}

#[test]
fn an_ignored_formatter_on_a_branch_may_join_and_split_lines() {
    let mut repo = Repo::default();
    let written = repo
        .commit(0, "Add")
        .file(
            "a.py",
            &["call(", "  'one',", ")", "keep()", "other('two', 'three')"],
        )
        .done();
    repo.branch("format", "main");
    let formatted = ["call(\"one\")", "keep()", "other(\"two\",", "  \"three\")"];
    let formatter = repo
        .commit(1, "Format")
        .on("format")
        .file("a.py", &formatted)
        .done();
    let list = [format!("\u{feff}{} # quotes\r", &formatter[..12])];
    repo.commit(2, "Merge")
        .merging("format")
        .file("a.py", &formatted)
        .file(".git-blame-ignore-revs", &list)
        .done();
    let trim = repo.commit(3, "Trim").file("a.py", &formatted[1..]).done();
    repo.idle(40);
    Rows::of(&mut repo)
        .counts(&written, 5, 1)
        .has(&written, json!({"reworked_by": [trim]}))
        .has(&formatter, json!({"status": "no-lines"}));
}

const CALL: [&str; 1] = ["total = add_up(first, second, third)"];
const WRAPPED: [&str; 5] = ["total = add_up(", "  first,", "  second,", "  third,", ")"];

/// `middle` between two lines that never change.
fn framed(middle: &[&'static str]) -> Vec<&'static str> {
    [&["begin()"], middle, &["finish()"]].concat()
}

#[test]
fn a_line_wrapped_into_five_is_lost_once_with_its_first_piece() {
    let mut repo = Repo::default();
    let written = repo.commit(0, "Add").file("a.py", &framed(&CALL)).done();
    let formatter = repo
        .commit(1, "Format")
        .file("a.py", &framed(&WRAPPED))
        .done();
    let mut edited = WRAPPED;
    edited[2] = "  other,";
    let edit = repo.commit(2, "Edit").file("a.py", &framed(&edited)).done();
    repo.commit(3, "Drop").file("a.py", &framed(&[])).done();
    repo.idle(40);
    Rows::of(&mut repo)
        .counts(&written, 3, 1)
        .has(&written, json!({"lost_exact": 1, "reworked_by": [edit]}))
        .has(&formatter, json!({"status": "no-lines"}))
        .counts(&edit, 1, 1);
}

#[test]
fn lines_joined_into_one_keep_their_writers_and_are_lost_together() {
    let mut repo = Repo::default();
    let shorter = [&WRAPPED[..3], &WRAPPED[4..]].concat();
    let written = repo.commit(0, "Add").file("a.py", &framed(&shorter)).done();
    let extended = repo
        .commit(1, "Extend")
        .file("a.py", &framed(&WRAPPED))
        .done();
    repo.commit(2, "Format").file("a.py", &framed(&CALL)).done();
    let dropped = repo.commit(3, "Drop").file("a.py", &framed(&[])).done();
    repo.idle(40);
    Rows::of(&mut repo)
        .counts(&written, 6, 4)
        .counts(&extended, 1, 1)
        .has(&extended, json!({"reworked_by": [dropped]}));
}

#[test]
fn lines_wrapped_on_their_own_branch_land_and_are_followed() {
    for (before, after) in [(&CALL[..], &WRAPPED[..]), (&WRAPPED, &CALL)] {
        let mut repo = Repo::default();
        repo.commit(0, "Start").file("a.py", &framed(&[])).done();
        repo.branch("topic", "main");
        let written = repo
            .commit(1, "Add")
            .on("topic")
            .file("a.py", &framed(before))
            .done();
        repo.commit(2, "Format")
            .on("topic")
            .file("a.py", &framed(after))
            .done();
        repo.commit(3, "Merge")
            .merging("topic")
            .file("a.py", &framed(after))
            .done();
        let trimmed = framed(&after[..after.len() - 1]);
        let trim = repo.commit(4, "Trim").file("a.py", &trimmed).done();
        repo.idle(40);
        let count = before.len() as u32;
        Rows::of(&mut repo).counts(&written, count, count).has(
            &written,
            json!({"lost_before_landing": 0, "reworked_by": [trim]}),
        );
    }
}

/// Blocks of one shape, which only their names tell apart.
fn flags(names: &str, indent: &str) -> Vec<String> {
    let shape = [
        "type: boolean",
        "default: false",
        "scope: user",
        "hidden: no",
        "end",
    ];
    let mut lines = Vec::new();
    for name in names.split(' ') {
        lines.push(format!("flag {name}"));
        lines.extend(shape.map(|line| format!("{indent}{line}")));
    }
    lines
}

#[test]
fn among_blocks_of_one_shape_each_keeps_its_writer() {
    for indent in ["  ", "    "] {
        let mut repo = Repo::default();
        let older = repo
            .commit(0, "Add")
            .file("a.txt", &flags("a b", "  "))
            .done();
        let newer = repo
            .commit(1, "Add more")
            .file("a.txt", &flags("a b c", "  "))
            .done();
        let swap = repo
            .commit(2, "Swap")
            .file("a.txt", &flags("c d e", indent))
            .done();
        let dropped = repo
            .commit(3, "Drop")
            .file("a.txt", &flags("c", indent))
            .done();
        repo.idle(40);
        Rows::of(&mut repo)
            .counts(&newer, 6, 0)
            .counts(&older, 12, 12)
            .has(&older, json!({"reworked_by": [swap, dropped]}));
    }
}
