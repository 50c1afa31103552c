//! One table for each measure, since they are never blended.

use git_rework_audit::{
    Grouping, Measures, ReopenMeasure, RevertMeasure, RewriteMeasure, RoundMeasure, Summary, THIN,
};
use git_rework_core::model::words::{UNKNOWN, number, or_unknown, percent};

use super::lists::{Lead, Lists};
use super::parts::{issue, with_commas};
use crate::render::{Document, Style, Table, Text, cells};

/// Among this many changes with rewritten lines, one that holds a large part is named.
const MANY_CHANGES: usize = 20;
const LARGE_PART: f64 = 0.25;
const REVERT_TITLES: [&str; 7] = [
    ">changes",
    ">faulty",
    ">share",
    ">unclassified",
    ">at most",
    ">?business",
    "?which",
];
const ROUND_TITLES: [&str; 5] = [">changes", ">rounds", ">per change", "?most in", "?~causes"];
const REOPEN_TITLES: [&str; 4] = [">defects", ">reopened", ">share", "?issues"];

pub(super) fn add_measures(document: &mut Document, summary: &Summary, lists: &Lists<'_>) {
    let all = &summary.all;
    let rows = CohortRow::all_of(summary, lists);
    let has_later = all.rewriting.added_later_and_dropped.is_some();
    let mut titles = vec![">changes", ">lines", ">rewritten", ">share", ">?doubtful"];
    titles.extend(has_later.then_some(">?later"));
    titles.extend(all.rewriting.amended_or_rebased.map(|_| ">?amended"));
    titles.push("?most in");
    document.heading("Rewritten before merge, of the first reviewable revision's lines");
    document.table(table(&titles, &rows, |row| {
        Some(row.rewriting(&row.measures.rewriting, has_later))
    }));
    document.list(
        rows[..summary.cohorts.len()]
            .iter()
            .filter_map(CohortRow::largest_change)
            .take(lists.most()),
    );
    document.heading("Reverted inside the window, of the changes whose window is over");
    document.table(table(&REVERT_TITLES, &rows, |row| {
        Some(row.reverts(&row.measures.reverts))
    }));
    if all.rounds.is_some() {
        document.heading("Review rounds");
        document.table(table(&ROUND_TITLES, &rows, |row| {
            Some(row.rounds(row.measures.rounds.as_ref()?))
        }));
    }
    if all.reopens.is_some() {
        document
            .heading("Reopened inside the window, of the resolved defects whose window is over");
        document.table(table(&REOPEN_TITLES, &rows, |row| {
            Some(row.reopens(row.measures.reopens.as_ref()?))
        }));
    }
    document.list(legend(summary));
}

fn table(
    titles: &[&str],
    rows: &[CohortRow<'_>],
    cells_of: impl Fn(&CohortRow<'_>) -> Option<Vec<Text>>,
) -> Table {
    let rows = rows
        .iter()
        .filter_map(|row| Some([vec![row.name.clone()], cells_of(row)?].concat()));
    Table::new(&[&["~"], titles].concat(), rows)
}

/// A cohort, or all changes.
struct CohortRow<'a> {
    name: Text,
    measures: &'a Measures,
    lists: &'a Lists<'a>,
}

impl<'a> CohortRow<'a> {
    fn all_of(summary: &'a Summary, lists: &'a Lists<'a>) -> Vec<Self> {
        let cohorts = summary.cohorts.iter();
        cohorts
            .map(|cohort| (Style::Foreign.of(&cohort.name), &cohort.measures))
            .chain([(Style::Strong.of("all"), &summary.all)])
            .map(|(name, measures)| Self {
                name,
                measures,
                lists,
            })
            .collect()
    }

    fn title(&self, words: &str) -> Text {
        Text::from(format!("{words}: ")) + self.name.clone()
    }

    fn lead(&self, words: &str, ids: &[String]) -> Lead {
        self.lists.to_changes(self.title(words), ids)
    }

    fn rewriting(&self, measure: &RewriteMeasure, has_later: bool) -> Vec<Text> {
        let is_known = measure.measured_changes > 0;
        let measured = self.lead("Measured", &measure.among);
        let rewritten = self.lead("With rewritten lines", &measure.changes);
        let doubtful = self.lead("With doubtful lines", &measure.with_doubts);
        let mut cells = cells![
            measured.on(number(measure.measured_changes)),
            measured.on(or_unknown(is_known.then_some(measure.meaningful_lines))),
            rewritten.on(or_unknown(is_known.then_some(measure.rewritten_lines))),
            rewritten.on(rate(percent(measure.share), measure.thin)),
            doubtful.on(or_unknown(is_known.then_some(measure.doubtful_lines))),
        ];
        if has_later {
            let later = self.lead("With lines that came and went", &measure.with_later_lines);
            cells.push(later.on(or_unknown(measure.added_later_and_dropped)));
        }
        if let Some(changes) = measure.amended_or_rebased {
            let amended = self.lead("Amended or rebased", &measure.amended);
            cells.push(amended.on(number(changes)));
        }
        cells.push(self.lists.changes(&measure.changes));
        cells
    }

    /// Names a change that makes much of the share alone.
    fn largest_change(&self) -> Option<Text> {
        let measure = &self.measures.rewriting;
        let part = measure.share_of_largest?;
        (measure.changes.len() >= MANY_CHANGES && part >= LARGE_PART).then(|| {
            let holds = format!(
                " alone holds {:.0}% of the lines rewritten in ",
                part * 100.0
            );
            self.lists.change(&measure.changes[0]) + holds + self.name.clone() + "."
        })
    }

    fn reverts(&self, measure: &RevertMeasure) -> Vec<Text> {
        let counts = &measure.counts;
        let over = self.lead("Whose window is over", &measure.among);
        let faulty = self.lead("Reverted for a fault", measure.faulty());
        let unclassified = self.lead("Reverted, with no reason yet", measure.unclassified());
        let either = self.lead("Reverted, unless for business", &measure.changes);
        let business = self.lead("Reverted for a business reason", &measure.for_business);
        cells![
            over.on(number(measure.window_over)),
            faulty.on(number(counts.reverted)),
            faulty.on(rate(percent(counts.share), measure.thin)),
            unclassified.on(number(counts.unclassified)),
            either.on(percent(counts.upper_bound)),
            business.on(number(counts.business)),
            self.lists.changes(&measure.changes),
        ]
    }

    fn rounds(&self, measure: &RoundMeasure) -> Vec<Text> {
        let mean = measure.per_change.map(|mean| format!("{mean:.2}"));
        let causes = measure.causes.iter();
        let causes = causes.map(|(cause, rounds)| Text::from(format!("{cause} {rounds}")));
        let measured = self.lead("Measured", &measure.among);
        let sent_back = self.lead("Sent back in review", &measure.changes);
        cells![
            measured.on(number(measure.measured_changes)),
            sent_back.on(or_unknown(measure.per_change.and(Some(measure.rounds)))),
            sent_back.on(rate(mean.unwrap_or(UNKNOWN.to_owned()), measure.thin)),
            self.lists.changes(&measure.changes),
            with_commas(causes),
        ]
    }

    fn reopens(&self, measure: &ReopenMeasure) -> Vec<Text> {
        let lists = self.lists;
        let resolved = lists.to_defects(self.title("Whose window is over"), &measure.among);
        let reopened = lists.to_defects(self.title("Back inside the window"), &measure.issues);
        cells![
            resolved.on(number(measure.window_over)),
            reopened.on(number(measure.reopened)),
            reopened.on(rate(percent(measure.share), measure.thin)),
            lists.some(measure.issues.iter().map(|id| issue(id))),
        ]
    }
}

fn rate(figure: String, thin: bool) -> Text {
    if thin && figure != UNKNOWN {
        Style::Caution.of(format!("! {figure}"))
    } else {
        figure.into()
    }
}

/// Explains only what the tables show.
fn legend(summary: &Summary) -> Vec<String> {
    let all = &summary.all;
    let mut entries = Vec::new();
    let thin = format!("! marks a thin rate, which rests on fewer than {THIN} changes or defects.");
    let cohorts = summary.cohorts.iter().map(|cohort| &cohort.measures);
    if cohorts.chain([all]).any(has_thin_rate) {
        entries.push(&*thin);
    }
    if summary.by == Some(Grouping::Exposure) {
        entries.push("Declared: a label, marker or account says that an assistant took part.");
    }
    if all.rewriting.doubtful_lines > 0 {
        entries.push("Doubtful lines count as rewritten until a person keeps them.");
    }
    if all.rewriting.added_later_and_dropped > Some(0) {
        entries.push("Later lines came and went between revisions, and are in no share.");
    }
    if all.rewriting.amended_or_rebased.is_some() {
        entries.push("Amended: changes whose commits were amended or rebased, which hides drafts.");
    }
    if all.reverts.counts.reverted > 0 {
        entries.push("Faulty: reverted for a correctness or operational reason.");
    }
    if all.reverts.counts.unclassified > 0 {
        entries.push("At most: the share if every unclassified revert was for a fault.");
    }
    entries.into_iter().map(str::to_owned).collect()
}

fn has_thin_rate(measures: &Measures) -> bool {
    let reopens = measures.reopens.as_ref();
    (measures.rewriting.thin && measures.rewriting.share.is_some())
        || (measures.reverts.thin && measures.reverts.counts.share.is_some())
        || reopens.is_some_and(|reopens| reopens.thin && reopens.share.is_some())
}
