//! What the commands say of files that a tool may have written, and of limits.

use testkit::{Repo, lines};

use crate::{Run, items, rework, says};

fn messages_of(kind: &str, repo: &mut Repo) -> Vec<String> {
    let diagnosis = rework(repo, "doctor --format json").json();
    let findings = items(&diagnosis["findings"]).iter();
    findings
        .filter(|finding| finding["kind"] == kind)
        .map(|finding| finding["message"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn doctor_suspects_bulk_data_and_bots_folders_but_no_test() {
    let mut repo = Repo::default();
    repo.commit(0, "Add")
        .file("tests/pay_test.go", &lines("test", 6000))
        .file("src/config_gen.rs", &lines("generator", 1200))
        .file("api/swagger.json", &lines("api", 1100))
        .done();
    for day in 1..4 {
        repo.commit(day, "Update the reference")
            .by("scribe[bot] <1+scribe[bot]@users.noreply.github.com>")
            .file("docs/sdk/pay.md", &lines(&format!("page{day}"), 400))
            .done();
    }
    assert_eq!(
        messages_of("generated", &mut repo),
        [
            "docs/sdk/ may be generated: bots wrote 100% of its 1,200 lines",
            "api/swagger.json may be generated: its 1,100 lines came a thousand or more at a time",
        ]
    );
}

#[test]
fn a_file_that_outweighs_all_others_is_named_beside_any_output() {
    let mut repo = Repo::default();
    let table: Vec<_> = (0..100_000).map(|row| row.to_string()).collect();
    repo.commit(0, "Refresh")
        .file("data/prices.csv", &table)
        .file("a.py", &["a"])
        .done();
    let (_, warnings) = rework(&mut repo, "commits --format jsonl").exits(0);
    says(
        &warnings,
        "data/prices.csv holds 100,000 of all 100,001 counted lines",
    );
    says(&warnings, "exclude = [\"/data/prices.csv\"]");
}

#[test]
fn a_commit_past_a_limit_is_not_blamed_on_the_repository() {
    let mut repo = Repo::default();
    repo.commit(0, "Nest")
        .file(&("a/".repeat(300) + "b.py"), &["b"])
        .done();
    repo.idle(40);
    let (_, warnings) = rework(&mut repo, "commits --format jsonl").exits(0);
    says(&warnings, "1 commit is too large to measure");
    assert!(!warnings.contains("fsck"), "{warnings}");
}

#[test]
fn excerpts_quote_the_lines_that_were_counted() {
    let mut repo = Repo::default();
    let wide = "\u{feff}keep()\nwide_line()\n".encode_utf16();
    let wide: Vec<u8> = wide.flat_map(u16::to_le_bytes).collect();
    let notebook = br#"{"cells": [{"outputs": [], "source": ["keep()\n", "cell_line()"]}]}"#;
    let written = repo
        .commit(0, "Add")
        .bytes("a.ps1", &wide)
        .bytes("a.ipynb", notebook)
        .done();
    repo.commit(1, "Drop")
        .delete("a.ps1")
        .delete("a.ipynb")
        .done();
    repo.idle(40);
    let shown = rework(&mut repo, &format!("show {written}")).text();
    says(&shown, "wide_line()");
    says(&shown, "cell_line()");
    assert!(!shown.contains("outputs"), "{shown}");
}

/// A limit on the size of files stands in for the full disk.
#[cfg(unix)]
#[test]
fn a_fetch_without_room_is_not_blamed_on_the_network() {
    let mut repo = Repo::default();
    repo.commit(0, "Add").file("a.py", &lines("a", 9000)).done();
    let url = repo.url();
    let mut limited = testkit::isolated("sh", repo.home());
    limited.args(["-c", "ulimit -f 64; trap '' XFSZ; exec \"$@\"", "sh"]);
    limited.args([env!("CARGO_BIN_EXE_git-rework"), "report", &url]);
    limited.fails(1, "ran out of room on the disk");
}
