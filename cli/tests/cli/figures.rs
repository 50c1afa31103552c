//! The figures of the text, Markdown and HTML reports against the JSON's, worded here without the product's code.

use regex::Regex;
use serde_json::Value;

use crate::histories::even_team;
use crate::{Run, items, rework, says};

fn number(value: &Value) -> String {
    let value = value.as_f64().unwrap().abs() as u64;
    if value < 1000 {
        value.to_string()
    } else {
        format!("{},{:03}", value / 1000, value % 1000)
    }
}

fn hundredfold(value: &Value) -> String {
    format!("{:.1}", value.as_f64().unwrap().abs() * 100.0)
}

fn days(hours: &Value) -> String {
    let hours = hours.as_f64().unwrap();
    if hours < 48.0 {
        format!("{hours:.0}")
    } else {
        format!("{:.1}", hours / 24.0)
    }
}

/// The figures of a report in their order, without signs and units. Ids, dates, rule names and code are left out.
fn figures(report: &str) -> String {
    let no_figure = r"(?s)<(style|script|svg|pre).*?</(style|script|svg|pre)>|<[^>]*>|&#?\w+;|\b[0-9a-f]{8}\b|\d{4}-\d\d(-\d\d)?|\br\d|git-rework [\d.]+";
    let text = Regex::new(no_figure).unwrap().replace_all(report, " ");
    Regex::new(r"\d+([,.]\d+)*")
        .unwrap()
        .find_iter(&text)
        .map(|figure| format!("<{}>", figure.as_str()))
        .collect()
}

#[track_caller]
fn shows(reports: &[&String], row: &[String]) {
    reports.iter().for_each(|figures| {
        says(
            figures,
            &row.iter()
                .map(|figure| format!("<{figure}>"))
                .collect::<String>(),
        )
    });
}

/// Every way in which a number of the JSON may be worded.
fn wordings(value: &Value) -> Vec<String> {
    match value {
        Value::Number(_) => vec![number(value), hundredfold(value), days(value)],
        Value::Array(items) => items.iter().flat_map(wordings).collect(),
        Value::Object(fields) => fields.values().flat_map(wordings).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn every_format_shows_the_jsons_figures() {
    let mut repo = even_team();
    let json = rework(&mut repo, "--format json").json();
    let [text, markdown, html] = &["text", "markdown", "html"]
        .map(|format| figures(&rework(&mut repo, &format!("--format {format}")).text()));
    let (all, longer) = ([text, markdown, html], [markdown, html]);

    let comparison = &json["comparison"];
    let [gap, low, high] =
        ["gap", "low", "high"].map(|field| hundredfold(&comparison["adjusted"][field]));
    let [agreeing, judged] =
        ["controls_agreeing", "controls_judged"].map(|field| number(&comparison[field]));
    shows(
        &all,
        &[
            gap,
            "95".into(),
            low,
            high,
            hundredfold(&comparison["ruled_out"]),
            agreeing,
            judged,
        ],
    );
    shows(
        &all,
        &[
            number(&json["commits"]["measured"]),
            "30".into(),
            number(&json["commits"]["too_young"]),
        ],
    );
    shows(
        &longer,
        &["total", "measured", "too_young", "no_lines", "unmeasurable"]
            .map(|field| number(&json["commits"][field])),
    );
    let cohorts = items(&json["cohorts"]);
    for cohort in cohorts {
        let [commits, added, lost] =
            ["commits", "added", "lost"].map(|field| number(&cohort[field]));
        let [loss, to_fixes] =
            [&cohort["loss"], &cohort["to_fixes_and_reverts"]["share"]].map(hundredfold);
        shows(
            &all,
            &[
                commits,
                added,
                lost,
                loss,
                to_fixes,
                days(&cohort["hours_to_half_of_losses"]),
            ],
        );
    }
    let parts = (0..5)
        .map(|n| format!("/causes/{n}"))
        .chain((0..6).map(|n| format!("/rules/{n}")));
    for pointer in
        parts.chain(["/lost_within_a_day", "/lost_to_next_commit", "/kinds/0"].map(String::from))
    {
        let parts = cohorts
            .iter()
            .map(|cohort| cohort.pointer(&pointer).unwrap());
        shows(
            &longer,
            &parts
                .flat_map(|part| [hundredfold(&part["share"]), number(&part["count"])])
                .collect::<Vec<_>>(),
        );
    }
    for cell in ["folders", "months", "classes"]
        .iter()
        .flat_map(|list| items(&json[list]))
    {
        for side in [&cell["agent"], &cell["human"]]
            .into_iter()
            .filter(|side| side["commits"] != 0)
        {
            let counts = ["lost", "added", "excess", "commits"].map(|field| number(&side[field]));
            shows(
                &[html],
                &[&[hundredfold(&side["loss"])][..], &counts].concat(),
            );
        }
    }
    let [agent, human] = ["agent", "human"].map(|side| &json["folders"][0][side]);
    shows(
        &[text, markdown],
        &[
            hundredfold(&agent["loss"]),
            number(&agent["lost"]),
            number(&agent["added"]),
            hundredfold(&human["loss"]),
        ],
    );
    for (list, field) in [
        ("most_lost_to_fixes", "lost_to_fixes_and_reverts"),
        ("lowest_survival", "lost"),
    ] {
        items(&json["reading"][list])
            .iter()
            .for_each(|pick| shows(&all, &[number(&pick[field]), number(&pick["added"])]));
    }
    for control in items(&comparison["controls"])
        .iter()
        .filter(|control| !control["low"].is_null())
    {
        let counts = ["agent_commits", "human_commits"].map(|field| number(&control[field]));
        shows(
            &[html],
            &[
                &["gap", "low", "high"].map(|field| hundredfold(&control[field]))[..],
                &counts,
            ]
            .concat(),
        );
    }
    for curve in &items(&json["survival"])[..2] {
        shows(
            &[html],
            &[1, 7, 14, 30, 90].map(|day| hundredfold(&curve["points"][day]["survival"])),
        );
    }
    for row in items(&json["table"]) {
        shows(
            &[html],
            &[
                number(&row["added"]),
                number(&row["lost"]),
                hundredfold(&row["loss"]),
            ],
        );
    }

    // Nothing else is shown, but for the constants of the method.
    let known = [
        wordings(&json),
        ["95", "200", "500"].map(String::from).into(),
    ]
    .concat();
    let warnings = figures(&comparison["warnings"].to_string());
    for figure in all
        .iter()
        .flat_map(|figures| figures.split(['<', '>']))
        .filter(|figure| !figure.is_empty())
    {
        assert!(
            known.iter().any(|known| known == figure) || warnings.contains(&format!("<{figure}>")),
            "{figure} is not in the JSON"
        );
    }
}
