//! Other people's text stays text.

use regex::Regex;

use crate::histories::hostile;
use crate::{Run, rework};

#[test]
fn nothing_that_a_terminal_obeys_gets_through() {
    let mut repo = hostile();
    for command in [
        "",
        "commits",
        "show HEAD~40",
        "map",
        "reverts",
        "survey --sample 50",
        "commits --format csv",
        "--format markdown",
    ] {
        let text = rework(&mut repo, command).text();
        assert!(
            text.contains("<img") && !text.contains('\x1b'),
            "{command}:\n{text}"
        );
        assert!(
            command.contains("csv") || !text.contains('\u{202e}'),
            "{command}"
        );
    }
}

#[test]
fn markdown_has_it_only_inside_code_and_html_only_escaped() {
    let mut repo = hostile();
    let markdown = rework(&mut repo, "--format markdown").text();
    let outside_code = Regex::new("`[^`\n]*`").unwrap().replace_all(&markdown, "");
    assert!(
        ["<img", "@team", "http://b"]
            .iter()
            .all(|active| markdown.contains(active) && !outside_code.contains(active))
    );
    let page = rework(&mut repo, "--format html").text();
    assert!(
        page.contains("onerror")
            && !page.contains("<img")
            && page.matches("</script>").count() == page.matches("<script ").count()
    );
}

#[test]
fn no_cell_is_a_formula() {
    let mut repo = hostile();
    for command in ["commits --format csv", "reverts --format csv"] {
        let table = rework(&mut repo, command).text();
        assert!(
            table.contains(",'=</td>") && !table.contains(",=") && !table.contains(",\"="),
            "{table}"
        );
    }
}
