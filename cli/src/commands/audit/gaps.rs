//! How the audit's cohorts compare over like work.

use git_rework_audit::{CohortComparison, GapVerdict, MeasureGap, Summary};
use git_rework_core::figures::compare::{LEAST_COMMITS, LEAST_WEEKS};
use git_rework_core::model::words::{UNKNOWN, count, number, percent, points};

use crate::render::{Document, Style, Table, Text, cells};

const TITLES: [&str; 7] = [
    "~",
    ">rate",
    ">against",
    ">gap",
    ">95% interval",
    ">?matched",
    "verdict",
];

/// Only gaps that rest on enough data are shown. JSON has them all.
pub(super) fn add_comparisons(document: &mut Document, summary: &Summary) {
    let mut shown = 0;
    for comparison in &summary.comparisons {
        let rows = judged_rows(comparison);
        if !rows.is_empty() {
            shown += 1;
            let cohort = Text::from("For like work, ") + Style::Foreign.of(&comparison.cohort);
            document.heading(cohort + " against " + Style::Foreign.of(&comparison.against));
            document.table(Table::new(&TITLES, rows));
        }
    }
    if shown > 0 {
        document.list(remarks(summary, shown));
    } else if !summary.comparisons.is_empty() {
        document.heading("For like work").paragraph(format!(
            "Too little data to compare. That takes {LEAST_COMMITS} changes on each side that \
             match in kind and size, over {LEAST_WEEKS} weeks."
        ));
    }
}

fn judged_rows(comparison: &CohortComparison) -> Vec<Vec<Text>> {
    let gaps = [
        ("lines rewritten", Some(&comparison.rewriting)),
        ("reverted, at most", Some(&comparison.reverts)),
        ("needed a round", comparison.rounds.as_ref()),
        ("fix reopened", comparison.reopens.as_ref()),
    ];
    gaps.into_iter()
        .filter_map(|(name, gap)| row(name, gap?))
        .collect()
}

fn row(name: &str, gap: &MeasureGap) -> Option<Vec<Text>> {
    let style = match gap.verdict {
        GapVerdict::TooLittleData => return None,
        GapVerdict::NoClearDifference => Style::Plain,
        GapVerdict::Higher | GapVerdict::Lower => Style::Strong,
    };
    let [size, low, high] =
        [gap.gap, gap.low, gap.high].map(|value| value.map_or(UNKNOWN.to_owned(), points));
    Some(cells![
        name,
        percent(gap.rate),
        percent(gap.other_rate),
        size,
        format!("{low} to {high}"),
        format!("{}/{}", number(gap.matched), number(gap.other_matched)),
        style.of(gap.verdict),
    ])
}

fn remarks(summary: &Summary, tables: usize) -> Vec<String> {
    let mut remarks = vec![format!(
        "Gaps are in points, between changes matched on {}. A large change weighs less here.",
        summary.matched_on.join(", ")
    )];
    if summary.marked_later > 0 {
        remarks.push(format!(
            "Compared as undeclared: {} whose marker came only with a later revision.",
            count(summary.marked_later, "change")
        ));
    }
    if summary.split_at.is_some() {
        remarks.push("Whatever else changed at that date is part of the gap.".to_owned());
    }
    if tables > 1 {
        remarks.push("Among many gaps, about one in twenty is clear by chance.".to_owned());
    }
    remarks
}
