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
    /// What follows its rate in a sentence.
    predicate: &'static str,
    pub gap: &'a MeasureGap,
}

/// Only gaps that rest on enough data are shown. JSON has them all.
pub(super) fn judged_gaps(comparison: &CohortComparison) -> Vec<NamedGap<'_>> {
    let mut judged = Vec::new();
    for (name, predicate, gap) in [
        (
            "lines rewritten",
            "of their lines were rewritten before the merge",
            Some(&comparison.rewriting),
        ),
        (
            "reverted, at most",
            "of them were reverted",
            Some(&comparison.reverts),
        ),
        (
            "needed a round",
            "of them were sent back in review",
            comparison.rounds.as_ref(),
        ),
        (
            "fix reopened",
            "of their fixes were reopened",
            comparison.reopens.as_ref(),
        ),
    ] {
        if let Some(gap) = gap.filter(|gap| gap.verdict != GapVerdict::TooLittleData) {
            judged.push(NamedGap {
                name,
                predicate,
                gap,
            });
        }
    }
    judged
}

/// The only comparison in words. Of several, only what is clear, and the tables show the rest.
pub(super) fn answers(summary: &Summary) -> Vec<Text> {
    let is_only = summary.comparisons.len() == 1;
    let mut answers = Vec::new();
    for comparison in &summary.comparisons {
        let mut gaps = judged_gaps(comparison);
        gaps.retain(|named| is_only || named.gap.verdict != GapVerdict::NoClearDifference);
        if !gaps.is_empty() {
            let opening = subject(summary, comparison);
            answers.push(
                gaps.iter()
                    .fold(opening, |text, gap| text + " " + sentence(gap)),
            );
        }
    }
    answers
}

fn subject(summary: &Summary, comparison: &CohortComparison) -> Text {
    if summary.by == Some(Grouping::Exposure) && summary.split_at.is_none() {
        return "Changes with a declared assistant, against like ones without:".into();
    }
    Text::from("Changes in ")
        + Style::Foreign.of(&comparison.cohort)
        + ", against like ones in "
        + Style::Foreign.of(&comparison.against)
        + ":"
}

fn sentence(NamedGap { predicate, gap, .. }: &NamedGap<'_>) -> Text {
    let verdict = match gap.verdict {
        GapVerdict::Higher => Style::Strong.of("clearly more"),
        GapVerdict::Lower => Style::Strong.of("clearly fewer"),
        GapVerdict::NoClearDifference | GapVerdict::TooLittleData => "no clear difference".into(),
    };
    let rates = format!(
        "{} {predicate}, against {}",
        percent(gap.rate),
        percent(gap.other_rate)
    );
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
