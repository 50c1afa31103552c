//! What people read.

use testkit::lines;

use crate::samples::troubled;
use crate::support::{ALICE, BOB, CAROL, Forge, Project};

#[test]
fn no_format_names_a_person() {
    let user = troubled(Forge::Github).synced();
    let audits = ["text", "json", "jsonl", "markdown", "html"]
        .map(|format| format!("audit --format {format}"));
    let packets =
        ["text", "json", "markdown", "html"].map(|format| format!("packet 2 --format {format}"));
    for line in audits
        .iter()
        .chain(&packets)
        .map(String::as_str)
        .chain(["classify"])
    {
        let printed = user.ok(line);
        assert!(
            [ALICE, BOB, CAROL, "Ann"]
                .iter()
                .all(|name| !printed.contains(name)),
            "{line}: {printed}"
        );
    }
}

#[test]
fn a_range_diff_leaves_out_the_author() {
    let mut project = Project::on(Forge::Gitlab);
    project
        .open("Add it", &[("src/a.py", &lines("a", 30))])
        .reword("Add the queue")
        .merge();
    let packet = project.synced().ok("packet 1");
    assert!(
        packet.contains("+    Add the queue") && !packet.contains("Ann"),
        "{packet}"
    );
}

#[test]
fn text_from_a_forge_stays_text() {
    const HOSTILE: &str =
        "=cmd|<script>alert(1)</script> @all [a](b) \u{1b}[2J'); DROP TABLE facts;--";
    let mut project = Project::on(Forge::Github);
    let path = "src/--output=<b>$(id).py";
    let bug = project.issue(HOSTILE, "bug");
    project
        .open(HOSTILE, &[(path, &[HOSTILE.to_owned()])])
        .label(HOSTILE)
        .fixes(bug)
        .thread(BOB, path, HOSTILE);
    project.push(&[(path, &lines("a", 1))]).merge();
    project.reopen(bug);
    let user = project.synced();
    assert_eq!(user.records()[0]["title"], HOSTILE);
    for line in ["audit --by label", "packet 2"] {
        assert!(!user.ok(line).contains('\u{1b}'));
        let page = user.ok(&format!("{line} --format html"));
        assert!(
            page.contains("alert(1)") && !page.contains("<script>alert") && !page.contains("<b>$")
        );
        let markdown = user.ok(&format!("{line} --format markdown"));
        let outside_code: String = markdown.split('`').step_by(2).collect();
        assert!(
            markdown.contains("@all") && !outside_code.contains("@all"),
            "{markdown}"
        );
    }
    user.ok("classify --export queue.csv");
    assert!(!user.ok("classify").contains('\u{1b}') && !user.read("queue.csv").contains(",=cmd"));
}

#[test]
fn a_packet_is_found_by_number_url_or_merge_commit() {
    let user = troubled(Forge::Gitlab).synced();
    let record = user.records().remove(0);
    for name in [
        "!2",
        record["url"].as_str().unwrap(),
        &record["merge_sha"].as_str().unwrap()[..8],
    ] {
        assert_eq!(user.json(&format!("packet {name}"))["record"], record);
    }
    user.says("packet 1", 1, "no merged change \"1\"");
}

/// The first cell of each row that the page shows once the figure in `row` and `column` of the
/// table under `heading` is chosen.
fn behind(page: &str, heading: &str, row: usize, column: usize) -> Vec<String> {
    let table = page.split(heading).nth(1).unwrap().split("<tbody>").nth(1);
    let row = table.unwrap().split("<tr>").nth(row + 1).unwrap();
    let cell = row.split("<td").nth(column + 1).unwrap();
    let anchor = between(cell, "href=\"#", "\"");
    assert!(page.contains(&format!("id=\"{anchor}\"")));
    assert!(page.contains(&format!("#{anchor}:target ~ .scroll .{anchor} ")));
    let rows = page.split("<tr class=").skip(1);
    rows.filter(|row| {
        between(row, "\"", "\"")
            .split(' ')
            .any(|class| class == anchor)
    })
    .map(|row| between(row, "<code>", "<").to_owned())
    .collect()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap();
    rest.split_once(end).unwrap().0
}

#[test]
fn each_figure_of_the_page_leads_to_its_changes_or_defects() {
    let user = troubled(Forge::Github).synced();
    let page = user.ok("audit --format html");
    let [declared, undeclared, all] = [0, 1, 2];
    assert_eq!(behind(&page, "Rewritten before", declared, 4), ["#2"]);
    assert_eq!(behind(&page, "Rewritten before", undeclared, 1), ["#3"]);
    assert_eq!(behind(&page, "Rewritten before", all, 1), ["#3", "#2"]);
    assert_eq!(behind(&page, "Reverted inside", all, 4), ["#2"]);
    assert_eq!(behind(&page, "Review rounds", all, 2), ["#2"]);
    // It was resolved twice.
    assert_eq!(behind(&page, "Reopened inside", all, 2), ["#1", "#1"]);
    assert!(!user.ok("audit --format markdown").contains("](#"));
}

/// The output of `line`, without what differs from run to run.
fn shown(line: &str) -> String {
    let mut project = troubled(Forge::Github);
    let user = project.synced();
    user.ok(&format!("{line} --as-of 2025-03-01"))
        .replace(&project.server.url, "https://github.example.com")
}

#[test]
fn the_audit_as_text() {
    insta::assert_snapshot!(shown("audit"));
}

#[test]
fn the_packet_as_text() {
    insta::assert_snapshot!(shown("packet 2"));
}

#[test]
fn the_queue_as_text() {
    insta::assert_snapshot!(shown("classify --list"));
}
