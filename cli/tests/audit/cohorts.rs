//! How changes are divided, and what is said of each part.

use serde_json::{Value, json};
use testkit::lines;

use crate::samples::two_kinds_of_work;
use crate::support::{Forge, Project, User, assert_has};

pub fn shares(user: &User, options: &str) -> Value {
    let audit = user.json(&format!("audit {options}"));
    let cohorts = audit["cohorts"].as_array().unwrap().iter();
    cohorts
        .map(|cohort| {
            (
                cohort["name"].as_str().unwrap(),
                cohort["rewriting"]["share"].clone(),
            )
        })
        .collect()
}

#[test]
fn cohorts_are_by_exposure_class_area_label_or_date() {
    let user = two_kinds_of_work();
    user.write(".git-rework.toml", "[areas]\ncore = ['src/']");
    assert_eq!(
        shares(&user, ""),
        json!({ "declared": 0.5, "undeclared": 0.0 })
    );
    assert_eq!(
        shares(&user, "--by class"),
        json!({ "src": 0.5, "docs": 0.0 })
    );
    assert_eq!(
        shares(&user, "--by area"),
        json!({ "core": 0.5, "(none)": 0.0 })
    );
    assert_eq!(
        shares(&user, "--by label"),
        json!({ "ai-assisted": 0.5, "manual": 0.0 })
    );
    assert_eq!(
        shares(&user, "--split-at 2025-01-10"),
        json!({ "before": 0.5, "after": 0.0 })
    );
    assert_eq!(
        shares(&user, "--split-at 2025-01-10 --cohort class=src"),
        json!({ "before": 0.5, "after": null })
    );
    assert_eq!(
        shares(&user, "--as-of 2025-01-20 --lookback 10"),
        json!({ "undeclared": 0.0 })
    );
    user.says("audit --cohort class=source", 1, "Choose from: docs, src.");
}

#[test]
fn a_cell_has_its_counts_its_changes_and_a_mark_if_it_is_thin() {
    let user = two_kinds_of_work();
    let cohort = user.json("audit")["cohorts"][0].clone();
    let expected = json!({
        "measured_changes": 5, "meaningful_lines": 50, "rewritten_lines": 25, "thin": false,
        "changes": ["5", "4", "3", "2", "1"],
    });
    assert_has(&cohort["rewriting"], expected);
    assert_eq!(cohort["reading"], "caught-before-review");
    user.ok("classify --exclude 1 --note 'Two features'");
    let cohort = user.json("audit")["cohorts"][0].clone();
    assert_eq!(
        [&cohort["rewriting"]["thin"], &cohort["reading"]],
        [&json!(true), &json!(null)]
    );
}

#[test]
fn a_change_that_is_labelled_mechanical_is_in_no_cohort() {
    let mut project = Project::on(Forge::Github);
    project
        .open("Move to the new API", &[("src/a.py", &lines("a", 5))])
        .label("codemod")
        .merge();
    let audit = project.synced().json("audit");
    assert_eq!(audit["all"]["merged_changes"], 0);
    assert_eq!(
        audit["exclusions"]["excluded"][0]["reason"],
        "labelled mechanical"
    );
}
