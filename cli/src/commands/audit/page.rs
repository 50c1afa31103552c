//! The audit for people: one table for each measure, since they are never blended.

use std::collections::HashMap;

use git_rework_audit::{
    Audit, AuditNote, ChangeSource, Grouping, Measures, ReopenMeasure, RevertMeasure,
    RewriteMeasure, RoundMeasure, Summary, THIN,
};
use git_rework_core::model::words::{UNKNOWN, count, number, percent};

use super::gaps::add_comparisons;
use super::parts::{command, defect_table, issue, with_commas};
use crate::render::{Document, Style, Table, Text, cells};

/// How many entries of a list are shown on a screen, and on a page. JSON has them all.
pub(super) const BRIEFLY: usize = 3;
pub(super) const AT_LENGTH: usize = 25;

pub(super) struct AuditPage<'a> {
    summary: &'a Summary,
    note: Option<&'a AuditNote>,
    urls: HashMap<&'a str, &'a String>,
}

impl<'a> AuditPage<'a> {
    pub fn new(audit: &'a Audit, summary: &'a Summary, note: Option<&'a AuditNote>) -> Self {
        let records = audit.records.iter();
        let urls = records.filter_map(|record| Some((&*record.change_id, record.url.as_ref()?)));
        Self {
            summary,
            note,
            urls: urls.collect(),
        }
    }

    /// Each list is cut after `most` entries.
    pub fn document(&self, most: usize) -> Document {
        let lists = Lists {
            urls: &self.urls,
            most,
        };
        let source = self.summary.source;
        let mut document = Document::default();
        self.opening(&mut document);
        self.measures(&mut document, &lists);
        document.list(self.legend());
        add_comparisons(&mut document, self.summary);
        if source == ChangeSource::Store {
            self.readings(&mut document);
        }
        self.defects(&mut document, most);
        self.exclusions(&mut document, &lists);
        document.paragraph(
            command("packet CHANGE", source)
                + " shows the evidence for one change. "
                + command("classify", source)
                + " settles doubtful lines, reverts and causes.",
        );
        document
    }

    fn opening(&self, document: &mut Document) {
        let summary = self.summary;
        let name = Style::Foreign.of(&summary.repository);
        document.heading(Text::from("Change-request audit of ") + name);
        let mut scope = Text::from(count(summary.all.merged_changes, "merged change"));
        if !summary.only.is_empty() {
            scope = scope + " in " + Style::Foreign.of(summary.only.join(", "));
        }
        scope = scope + format!(" as of {}", summary.as_of.date());
        if summary.source == ChangeSource::Pulls {
            scope = scope + ", from pull refs";
        }
        if let Some(by) = summary.by {
            scope = scope + format!(", by {by}");
        }
        if let Some(at) = summary.split_at {
            scope = scope + format!(", before and after {}", at.date());
        }
        document.paragraph(scope + format!(". The window is {}.", count(summary.window, "day")));
        document.list(summary.caveats.iter().map(|caveat| with_code(caveat)));
        document.list(self.note.map(note_lines).unwrap_or_default());
    }

    fn measures(&self, document: &mut Document, lists: &Lists<'_>) {
        document.heading("Rewritten before merge, of the first reviewable revision's lines");
        document.table(self.table(
            &[
                ">changes",
                ">lines",
                ">rewritten",
                ">share",
                ">?doubtful",
                ">?later",
                "?most in",
            ],
            |measures| Some(rewriting_cells(&measures.rewriting, lists)),
        ));
        document.heading("Reverted inside the window, of the changes whose window is over");
        document.table(self.table(
            &[
                ">changes",
                ">faulty",
                ">share",
                ">unclassified",
                ">at most",
                ">?business",
                "?which",
            ],
            |measures| Some(revert_cells(&measures.reverts, lists)),
        ));
        if self.summary.all.rounds.is_some() {
            document.heading("Review rounds");
            document.table(self.table(
                &[">changes", ">rounds", ">per change", "?most in", "?~causes"],
                |measures| Some(round_cells(measures.rounds.as_ref()?, lists)),
            ));
        }
        if self.summary.all.reopens.is_some() {
            document.heading(
                "Reopened inside the window, of the resolved defects whose window is over",
            );
            document.table(self.table(
                &[">defects", ">reopened", ">share", "?issues"],
                |measures| Some(reopen_cells(measures.reopens.as_ref()?, lists)),
            ));
        }
    }

    /// A row for each cohort, and one for all changes.
    fn table(&self, titles: &[&str], cells_of: impl Fn(&Measures) -> Option<Vec<Text>>) -> Table {
        let cohorts = self.summary.cohorts.iter();
        let rows = cohorts
            .map(|cohort| (Style::Foreign.of(&cohort.name), &cohort.measures))
            .chain([(Style::Strong.of("all"), &self.summary.all)])
            .filter_map(|(name, measures)| Some([vec![name], cells_of(measures)?].concat()));
        Table::new(&[&["~"], titles].concat(), rows)
    }

    /// Explains only what the tables show.
    fn legend(&self) -> Vec<String> {
        let Summary {
            all, cohorts, by, ..
        } = self.summary;
        let mut entries = Vec::new();
        let thin =
            format!("! marks a thin rate, which rests on fewer than {THIN} changes or defects.");
        if has_thin_rate(all) || cohorts.iter().any(|cohort| has_thin_rate(&cohort.measures)) {
            entries.push(&*thin);
        }
        if *by == Some(Grouping::Exposure) {
            entries.push("Declared: a label, marker or account says that an assistant took part.");
        }
        if all.rewriting.doubtful_lines > 0 {
            entries.push("Doubtful lines count as rewritten until a person keeps them.");
        }
        if all.rewriting.added_later_and_dropped > Some(0) {
            entries.push("Later lines came and went between revisions, and are in no share.");
        }
        if all.reverts.counts.reverted > 0 {
            entries.push("Faulty: reverted for a correctness or operational reason.");
        }
        if all.reverts.counts.unclassified > 0 {
            entries.push("At most: the share if every unclassified revert was for a fault.");
        }
        entries.into_iter().map(str::to_owned).collect()
    }

    fn readings(&self, document: &mut Document) {
        let cohorts = &self.summary.cohorts;
        let mut readings = Vec::new();
        for cohort in cohorts {
            if let Some(reading) = cohort.reading {
                readings.push(Style::Foreign.of(&cohort.name) + format!(": {reading}."));
            }
        }
        let comparable = cohorts
            .iter()
            .filter(|cohort| !cohort.measures.rewriting.thin)
            .count();
        document.heading("Read together");
        if !readings.is_empty() {
            document.list(readings);
        } else if comparable < 2 {
            document.paragraph(format!(
                "That takes two cohorts of {THIN} measured changes or more."
            ));
        } else {
            document.paragraph("No cohort differs from the rest in a way that points to a cause.");
        }
    }

    fn defects(&self, document: &mut Document, most: usize) {
        let defects = self.summary.reopened_defects.as_deref().unwrap_or_default();
        if defects.is_empty() {
            return;
        }
        let mut title = format!("{} came back", count(defects.len(), "resolved defect"));
        if defects.len() > most {
            title += &format!(", the newest {most}");
        }
        document
            .heading(title)
            .table(defect_table(defects.iter().take(most)));
    }

    fn exclusions(&self, document: &mut Document, lists: &Lists<'_>) {
        let left_out = &self.summary.exclusions;
        let excluded = left_out.excluded.iter();
        let excluded = lists.some(
            excluded.map(|it| lists.change(&it.change_id) + " " + Style::Foreign.of(&it.reason)),
        );
        let unmeasurable = lists.some(
            left_out
                .unmeasurable
                .iter()
                .map(|it| lists.change(&it.change_id)),
        );
        let paths = lists.some(left_out.paths.iter().map(|path| Style::Foreign.of(path)));
        let items = [
            changes(left_out.excluded.len(), "excluded from every measure: ")
                .map(|it| it + excluded),
            changes(
                left_out.unmeasurable.len(),
                "unmeasurable, so not in rewriting or rounds: ",
            )
            .map(|it| it + unmeasurable),
            changes(
                left_out.no_lines.len(),
                "with no meaningful lines, so not in rewriting or rounds",
            ),
            changes(left_out.window_not_over, "too recent for the revert share"),
            changes(
                left_out.first_review_estimated,
                "counted with an estimated first revision",
            ),
            changes(
                left_out.off_default_branch,
                "not on the default branch, so a revert may be missed",
            ),
            counted(left_out.paths.len(), "file", "not counted: ").map(|it| it + paths),
        ];
        if items.iter().any(Option::is_some) {
            document
                .heading("Left out or estimated")
                .list(items.into_iter().flatten());
        }
    }
}

/// Lists that are cut short, in which each change links to its page.
struct Lists<'a> {
    urls: &'a HashMap<&'a str, &'a String>,
    most: usize,
}

impl Lists<'_> {
    fn change(&self, id: &str) -> Text {
        Style::Code
            .of(format!("#{id}"))
            .linked(self.urls.get(id).map(|&url| url.clone()))
    }

    fn changes(&self, ids: &[String]) -> Text {
        self.some(ids.iter().map(|id| self.change(id)))
    }

    fn some(&self, items: impl ExactSizeIterator<Item = Text>) -> Text {
        let hidden = items.len().saturating_sub(self.most);
        let more = (hidden > 0).then(|| Text::from(format!("+{}", number(hidden))));
        with_commas(items.take(self.most).chain(more))
    }
}

fn note_lines(note: &AuditNote) -> Vec<Text> {
    let since = Text::from(format!("Rule since {}: ", note.date.date()));
    let mut lines = vec![since + Style::Foreign.of(&note.rule)];
    if !note.also_changed.is_empty() {
        let also = Text::from("Also changed, which may explain a difference: ");
        lines.push(also + Style::Foreign.of(&note.also_changed));
    }
    lines
}

/// Our own sentence, in which commands stand between backticks.
fn with_code(sentence: &str) -> Text {
    let styles = [Style::Plain, Style::Code].into_iter().cycle();
    let parts = sentence.split('`').zip(styles);
    parts.fold(Text::default(), |text, (part, style)| text + style.of(part))
}

fn rewriting_cells(measure: &RewriteMeasure, lists: &Lists<'_>) -> Vec<Text> {
    let is_known = measure.measured_changes > 0;
    cells![
        number(measure.measured_changes),
        or_unknown(is_known.then_some(measure.meaningful_lines)),
        or_unknown(is_known.then_some(measure.rewritten_lines)),
        rate(percent(measure.share), measure.thin),
        or_unknown(is_known.then_some(measure.doubtful_lines)),
        or_unknown(measure.added_later_and_dropped),
        lists.changes(&measure.changes),
    ]
}

fn revert_cells(measure: &RevertMeasure, lists: &Lists<'_>) -> Vec<Text> {
    let counts = &measure.counts;
    cells![
        number(measure.window_over),
        number(counts.reverted),
        rate(percent(counts.share), measure.thin),
        number(counts.unclassified),
        percent(counts.upper_bound),
        number(counts.business),
        lists.changes(&measure.changes),
    ]
}

fn round_cells(measure: &RoundMeasure, lists: &Lists<'_>) -> Vec<Text> {
    let mean = measure
        .per_change
        .map_or(UNKNOWN.to_owned(), |mean| format!("{mean:.2}"));
    let causes = measure
        .causes
        .iter()
        .map(|(cause, rounds)| format!("{cause} {rounds}"));
    cells![
        number(measure.measured_changes),
        or_unknown(measure.per_change.and(Some(measure.rounds))),
        rate(mean, measure.thin),
        lists.changes(&measure.changes),
        with_commas(causes.map(Text::from)),
    ]
}

fn reopen_cells(measure: &ReopenMeasure, lists: &Lists<'_>) -> Vec<Text> {
    cells![
        number(measure.window_over),
        number(measure.reopened),
        rate(percent(measure.share), measure.thin),
        lists.some(measure.issues.iter().map(|id| issue(id))),
    ]
}

fn or_unknown(amount: Option<u64>) -> String {
    amount.map_or(UNKNOWN.to_owned(), number)
}

fn rate(figure: String, thin: bool) -> Text {
    if thin && figure != UNKNOWN {
        Style::Caution.of(format!("! {figure}"))
    } else {
        figure.into()
    }
}

fn has_thin_rate(
    Measures {
        rewriting,
        reverts,
        reopens,
        ..
    }: &Measures,
) -> bool {
    (rewriting.thin && rewriting.share.is_some())
        || (reverts.thin && reverts.counts.share.is_some())
        || reopens
            .as_ref()
            .is_some_and(|reopens| reopens.thin && reopens.share.is_some())
}

/// `None` if there are none to speak of.
fn counted(amount: usize, noun: &str, words: &str) -> Option<Text> {
    (amount > 0).then(|| format!("{} {words}", count(amount, noun)).into())
}

fn changes(amount: usize, words: &str) -> Option<Text> {
    counted(amount, "change", words)
}
