//! How the audit's cohorts compare over like work.

use git_rework_audit::{CohortComparison, GapSide, GapVerdict, Grouping, MeasureGap, Summary};
use git_rework_core::figures::compare::{LEAST_COMMITS, LEAST_WEEKS};
use git_rework_core::model::words::{count, number, percent, points};

use super::lists::{Lead, Lists};
use crate::render::{Document, Style, Table, Text, cells};

const TITLES: [&str; 7] = [
    "~",
    ">rate",
    ">against",
    ">?gap",
    ">95% interval",
    ">?matched",
    "verdict",
];

/// One measure of a comparison.
pub(super) struct NamedGap<'a> {
    pub name: &'static str,
    /// In a sentence, what stands before and after its rate.
    words: [&'static str; 2],
    pub gap: &'a MeasureGap,
}

/// Only gaps that rest on enough data are shown. JSON has them all.
pub(super) fn judged_gaps(comparison: &CohortComparison) -> Vec<NamedGap<'_>> {
    let mut judged = Vec::new();
    for (name, words, gap) in [
        (
            "lines rewritten",
            [
                "On average, ",
                " of a change's lines were rewritten before its merge",
            ],
            Some(&comparison.rewriting),
        ),
        (
            "rewritten, unamended",
            ["Without amended and rebased changes, that is ", ""],
            comparison.rewriting_unamended.as_ref(),
        ),
        (
            "reverted, at most",
            ["", " of the changes were reverted"],
            Some(&comparison.reverts),
        ),
        (
            "needed a round",
            ["", " of the changes were sent back in review"],
            comparison.rounds.as_ref(),
        ),
        (
            "fix reopened",
            ["", " of the fixes were reopened"],
            comparison.reopens.as_ref(),
        ),
    ] {
        if let Some(gap) = gap.filter(|gap| gap.verdict != GapVerdict::TooLittleData) {
            judged.push(NamedGap { name, words, gap });
        }
    }
    judged
}

/// In words, the only comparison, or those of several that show a difference.
pub(super) fn answers(summary: &Summary) -> Vec<Text> {
    let is_only = summary.comparisons.len() == 1;
    let mut answers = Vec::new();
    for comparison in &summary.comparisons {
        let gaps = judged_gaps(comparison);
        let mut verdicts = gaps.iter().map(|named| named.gap.verdict);
        if verdicts.any(|verdict| is_only || verdict != GapVerdict::NoClearDifference) {
            let sentences = gaps.iter().map(sentence);
            answers
                .push(sentences.fold(subject(summary, comparison), |text, next| text + " " + next));
        }
    }
    answers
}

fn subject(summary: &Summary, comparison: &CohortComparison) -> Text {
    if summary.by == Some(Grouping::Exposure) && summary.split_at.is_none() {
        return "Changes with a declared assistant are set against like ones without.".into();
    }
    Text::from("Changes in ")
        + Style::Foreign.of(&comparison.cohort)
        + " are set against like ones in "
        + Style::Foreign.of(&comparison.against)
        + "."
}

fn sentence(NamedGap { words, gap, .. }: &NamedGap<'_>) -> Text {
    let verdict = match gap.verdict {
        GapVerdict::Higher => Style::Strong.of("clearly more"),
        GapVerdict::Lower => Style::Strong.of("clearly fewer"),
        GapVerdict::NoClearDifference | GapVerdict::TooLittleData => "no clear difference".into(),
    };
    let [before, after] = words;
    let [rate, other] = [gap.rate, gap.other_rate].map(percent);
    let rates = format!("{before}{rate}{after}, against {other}");
    Text::from(rates) + " (" + verdict + ")."
}

pub(super) fn add_comparisons(document: &mut Document, summary: &Summary, lists: &Lists<'_>) {
    let mut shown = 0;
    for comparison in &summary.comparisons {
        let gaps = judged_gaps(comparison);
        if !gaps.is_empty() {
            shown += 1;
            let cohort = Text::from("For like work, ") + Style::Foreign.of(&comparison.cohort);
            document.heading(cohort + " against " + Style::Foreign.of(&comparison.against));
            let rows = gaps.iter().map(|gap| row(gap, comparison, lists));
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

fn row(named: &NamedGap<'_>, comparison: &CohortComparison, lists: &Lists<'_>) -> Vec<Text> {
    let gap = named.gap;
    let style = match gap.verdict {
        GapVerdict::Higher | GapVerdict::Lower => Style::Strong,
        GapVerdict::NoClearDifference | GapVerdict::TooLittleData => Style::Plain,
    };
    let [own, other] = SideLeads::both(named, comparison, lists);
    cells![
        named.name,
        own.affected.on(percent(gap.rate)),
        other.affected.on(percent(gap.other_rate)),
        points(gap.gap),
        format!("{} to {}", points(gap.low), points(gap.high)),
        own.compared.on(number(gap.matched)) + "/" + other.compared.on(number(gap.other_matched)),
        style.of(gap.verdict),
    ]
}

/// Where the figures of one side lead.
pub(super) struct SideLeads {
    compared: Lead,
    pub affected: Lead,
}

impl SideLeads {
    pub fn both(
        named: &NamedGap<'_>,
        comparison: &CohortComparison,
        lists: &Lists<'_>,
    ) -> [Self; 2] {
        let [own, other] = &named.gap.sides;
        [
            Self::of(named, &comparison.cohort, own, lists),
            Self::of(named, &comparison.against, other, lists),
        ]
    }

    fn of(named: &NamedGap<'_>, cohort: &str, side: &GapSide, lists: &Lists<'_>) -> Self {
        let cohort = Text::from("Compared as ") + Style::Foreign.of(cohort);
        let title = cohort.clone() + ", with or without a match";
        let affected = cohort + format!(": {}", named.name);
        Self {
            compared: lists.to_changes(title, &side.compared),
            affected: lists.to_changes(affected, &side.affected),
        }
    }
}

fn remarks(summary: &Summary, tables: usize) -> Vec<String> {
    let mut remarks = vec![format!(
        "Gaps are in points, between changes matched on {}. A large change weighs less here, so \
         these rates differ from the plain shares.",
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
