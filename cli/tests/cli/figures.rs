//! The figures of the text, Markdown and HTML reports against the JSON's, worded here without the
//! product's code.

use regex::Regex;
use serde_json::Value;

use crate::histories::even_team;
use crate::{Run, items, rework, says};

fn number(value: &Value) -> String {
    let value = value.as_u64().unwrap();
    if value < 1000 {
        value.to_string()
    } else {
        format!("{},{:03}", value / 1000, value % 1000)
    }
}

fn hundredfold(value: &Value, decimals: usize) -> String {
    format!("{:.decimals$}", value.as_f64().unwrap() * 100.0)
}

/// The figures of a report in their order, without signs and units. Ids and markup are left out.
fn figures(report: &str) -> String {
    let no_figure =
        r"(?s)<(style|script|svg).*?</(style|script|svg)>|<[^>]*>|&#?\w+;|\b[0-9a-f]{8}\b";
    let text = Regex::new(no_figure).unwrap().replace_all(report, " ");
    let figure = Regex::new(r"\d+([,.]\d+)*").unwrap();
    figure
        .find_iter(&text)
        .map(|figure| format!("<{}>", figure.as_str()))
        .collect()
}

#[track_caller]
fn shows(figures: &str, row: &[String]) {
    let row: String = row.iter().map(|figure| format!("<{figure}>")).collect();
    says(figures, &row);
}

#[test]
fn every_format_gives_the_jsons_answer() {
    let mut repo = even_team();
    let json = rework(&mut repo, "--format json").json();
    let comparison = &json["comparison"];
    let lines = &comparison["adjusted"];
    let corrections = &comparison["corrections"];
    let commits: Vec<_> = items(&comparison["measured_commits"])
        .iter()
        .map(number)
        .collect();
    let answer = [
        number(&lines["agent_commits"]),
        number(&lines["human_commits"]),
        hundredfold(&lines["agent_loss"], 1),
        "30".into(),
        hundredfold(&lines["human_loss"], 1),
        format!("{:.2}", lines["ratio"].as_f64().unwrap()),
        format!("{:.2}", lines["ratio_low"].as_f64().unwrap()),
        format!("{:.1}", lines["ratio_high"].as_f64().unwrap()),
        hundredfold(&corrections["agent_loss"], 0),
        "100".into(),
        hundredfold(&corrections["human_loss"], 0),
    ];
    let months = items(&comparison["trend"]["months"]);
    let trend: Vec<_> = months
        .iter()
        .map(|month| hundredfold(&month["agent"]["loss"], 1))
        .collect();
    for format in ["text", "markdown", "html"] {
        let shown = figures(&rework(&mut repo, &format!("--format {format}")).text());
        shows(&shown, &commits);
        shows(&shown, &answer);
        // The page draws its months.
        if format != "html" {
            shows(&shown, &trend);
        }
    }
}

#[test]
fn markdown_gives_the_jsons_plain_counts() {
    let mut repo = even_team();
    let json = rework(&mut repo, "--format json").json();
    let shown = figures(&rework(&mut repo, "--format markdown").text());
    let statuses = ["total", "measured", "too_young", "no_lines", "unmeasurable"];
    shows(
        &shown,
        &statuses.map(|status| number(&json["commits"][status])),
    );

    let cohorts = items(&json["cohorts"]);
    for field in ["commits", "added"] {
        let counts: Vec<_> = cohorts
            .iter()
            .map(|cohort| number(&cohort[field]))
            .collect();
        shows(&shown, &counts);
    }
    let mut parts: Vec<_> = (0..6).map(|cause| format!("/causes/{cause}")).collect();
    parts.extend(
        [
            "/needed_correction",
            "/to_fixes_and_reverts",
            "/lost_within_a_day",
            "/kinds/0",
        ]
        .map(String::from),
    );
    for pointer in parts {
        let mut row = Vec::new();
        for part in cohorts
            .iter()
            .map(|cohort| cohort.pointer(&pointer).unwrap())
        {
            row.extend([hundredfold(&part["share"], 1), number(&part["count"])]);
        }
        shows(&shown, &row);
    }
}
