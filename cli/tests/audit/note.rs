//! The audit note.

use serde_json::json;

use crate::cohorts::shares;
use crate::samples::two_kinds_of_work;

#[test]
fn a_filled_in_note_compares_its_cohort_before_and_after_its_date() {
    let user = two_kinds_of_work();
    user.ok("classify --exclude 1 --note 'Date: two features'");
    user.ok("audit --write-note note.md");
    user.says("audit --write-note note.md", 1, "exists already");
    let blank = user.read("note.md");
    assert!(
        [
            "Window: 30 days",
            "`ai-assisted`",
            "declared",
            "two features"
        ]
        .iter()
        .all(|words| blank.contains(words))
    );
    user.says("audit --note note.md", 1, "the note has no rule");

    let filled = blank
        .replace("- Rule:", "- Rule: Write the plan first")
        .replace("- Date:", "- Date: 2025-01-10");
    let filled = filled
        .replace("- Also changed:", "- Also changed: A new CI")
        .replace('\n', "\r\n");
    user.write("note.md", filled.replace("- Cohort:", "- Cohort: all"));
    assert_eq!(
        shares(&user, "--note note.md"),
        json!({ "before": 0.5, "after": 0.0 })
    );
    assert!(
        ["Write the plan first", "A new CI"]
            .iter()
            .all(|words| user.ok("audit --note note.md").contains(words))
    );
    user.says("audit --note note.md --window 7", 0, "Give --window 30");
    user.write(
        "note.md",
        filled.replace("- Cohort:", "- Cohort: class=docs"),
    );
    assert_eq!(
        shares(&user, "--note note.md"),
        json!({ "before": null, "after": 0.0 })
    );
    user.write(
        "note.md",
        filled.replace("Note format: 1", "Note format: 2"),
    );
    user.says("audit --note note.md", 1, "from a newer git-rework");
}
