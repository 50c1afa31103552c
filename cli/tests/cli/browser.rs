use std::process::Command;

use crate::histories::{HOSTILE, hostile};
use crate::{Run, project_file, rework, says};

#[test]
#[ignore = "needs chromium on PATH, and `npm install`"]
fn the_page_works_in_chromium() {
    let mut repo = hostile();
    rework(&mut repo, "-o ../page.html").text();
    let mut node = Command::new("node");
    node.arg(project_file("cli/tests/cli/browser.js"))
        .arg(repo.home().join("page.html"));
    says(
        &node
            .arg(HOSTILE.split('\x1b').next().unwrap().trim_end())
            .text(),
        "the page works",
    );
}
