//! The audit for people: one table for each measure, since they are never blended.

use std::collections::HashMap;

use git_rework_audit::{Audit, Defect, Grouping, Measures, Note, Summary, THIN};
use git_rework_core::model::words::{UNKNOWN, count, number, percent};

use crate::render::{Document, Style, Table, Text, cells};

/// How many entries of a list are shown on a screen, and on a page. JSON has them all.
const BRIEFLY: usize = 3;
const AT_LENGTH: usize = 25;

pub struct Page<'a> {
    summary: &'a Summary,
    note: Option<&'a Note>,
    urls: HashMap<&'a str, &'a String>,
    most: usize,
}

impl<'a> Page<'a> {
    pub fn new(
        audit: &'a Audit,
        summary: &'a Summary,
        note: Option<&'a Note>,
        is_brief: bool,
    ) -> Self {
        let urls = audit
            .records
            .iter()
            .map(|record| (&*record.change_id, &record.url))
            .collect();
        Self {
            summary,
            note,
            urls,
            most: if is_brief { BRIEFLY } else { AT_LENGTH },
        }
    }

    pub fn document(&self) -> Document {
        let (summary, mut document) = (self.summary, Document::default());
        document.heading(
            Text::from("Change-request audit of ") + Style::Foreign.of(&summary.repository),
        );
        let mut scope = Text::from(count(summary.all.merged_changes, "merged change"));
        if !summary.only.is_empty() {
            scope = scope + " in " + Style::Foreign.of(summary.only.join(", "));
        }
        let by = summary
            .by
            .map(|by| format!(", by {by}"))
            .unwrap_or_default();
        let split = summary
            .split_at
            .map(|at| format!(", before and after {}", at.date()))
            .unwrap_or_default();
        let (as_of, window) = (summary.as_of.date(), count(summary.window, "day"));
        document.paragraph(scope + format!(" as of {as_of}{by}{split}. The window is {window}."));
        if let Some(note) = self.note {
            let rule = Text::from(format!("Rule since {}: ", note.date.date()))
                + Style::Foreign.of(&note.rule);
            let also = Text::from("Also changed, which may explain a difference: ")
                + Style::Foreign.of(&note.also_changed);
            document.list(
                [rule]
                    .into_iter()
                    .chain((!note.also_changed.is_empty()).then_some(also)),
            );
        }
        self.measures(&mut document);
        document.list(self.legend());
        self.readings(&mut document);
        self.defects(&mut document);
        self.exclusions(&mut document);
        document.paragraph(
            Style::Code.of("git rework packet CHANGE")
                + " shows the evidence for one change. "
                + Style::Code.of("git rework classify")
                + " settles doubtful lines, reverts and causes.",
        );
        document
    }

    fn measures(&self, document: &mut Document) {
        let titles = [
            ">changes",
            ">lines",
            ">rewritten",
            ">share",
            ">?doubtful",
            ">?later",
            "?most in",
        ];
        document.heading("Rewritten before merge, of the first reviewable revision's lines");
        document.table(self.table(&titles, |Measures { rewriting: it, .. }| {
            let known = |lines| {
                if it.measured_changes == 0 {
                    UNKNOWN.to_owned()
                } else {
                    number(lines)
                }
            };
            let later = it
                .added_later_and_dropped
                .map_or(UNKNOWN.to_owned(), number);
            let (lines, rewritten, doubtful) = (
                known(it.meaningful_lines),
                known(it.rewritten_lines),
                known(it.doubtful_lines),
            );
            let share = rate(percent(it.share), it.thin);
            cells![
                number(it.measured_changes),
                lines,
                rewritten,
                share,
                doubtful,
                later,
                self.changes(&it.changes)
            ]
        }));
        let titles = [
            ">changes",
            ">faulty",
            ">share",
            ">unclassified",
            ">at most",
            ">?business",
            "?which",
        ];
        document.heading("Reverted inside the window, of the changes whose window is over");
        document.table(self.table(&titles, |Measures { reverts: it, .. }| {
            let [all, faulty, open, business] =
                [it.window_over, it.reverted, it.unclassified, it.business].map(number);
            let share = rate(percent(it.share), it.thin);
            cells![
                all,
                faulty,
                share,
                open,
                percent(it.upper_bound),
                business,
                self.changes(&it.changes)
            ]
        }));
        document.heading("Review rounds");
        document.table(self.table(
            &[">changes", ">rounds", ">per change", "?most in", "?~causes"],
            |Measures { rounds: it, .. }| {
                let each = rate(
                    it.per_change
                        .map_or(UNKNOWN.to_owned(), |mean| format!("{mean:.2}")),
                    it.thin,
                );
                let rounds = it
                    .per_change
                    .map_or(UNKNOWN.to_owned(), |_| number(it.rounds));
                let causes: Vec<_> = it
                    .causes
                    .iter()
                    .map(|(cause, rounds)| format!("{cause} {rounds}"))
                    .collect();
                cells![
                    number(it.measured_changes),
                    rounds,
                    each,
                    self.changes(&it.changes),
                    causes.join(", ")
                ]
            },
        ));
        document
            .heading("Reopened inside the window, of the resolved defects whose window is over");
        document.table(self.table(
            &[">defects", ">reopened", ">share", "?issues"],
            |Measures { reopens: it, .. }| {
                let issues = self.some(it.issues.iter().map(|id| issue(id)));
                cells![
                    number(it.window_over),
                    number(it.reopened),
                    rate(percent(it.share), it.thin),
                    issues
                ]
            },
        ));
    }

    /// Explains only what the tables show.
    fn legend(&self) -> Vec<String> {
        let Summary {
            all, cohorts, by, ..
        } = self.summary;
        let has_thin_rate = cohorts
            .iter()
            .map(|cohort| &cohort.measures)
            .chain([all])
            .any(|it| {
                let bases = [
                    it.rewriting.measured_changes,
                    it.reverts.window_over,
                    it.reopens.window_over,
                ];
                bases.iter().any(|base| (1..THIN).contains(base))
            });
        let thin =
            format!("! marks a thin rate, which rests on fewer than {THIN} changes or defects.");
        let entries = [
            (has_thin_rate, &*thin),
            (
                *by == Some(Grouping::Exposure),
                "Declared: a label, marker or account says that an assistant took part.",
            ),
            (
                all.rewriting.doubtful_lines > 0,
                "Doubtful lines count as rewritten until a person keeps them.",
            ),
            (
                all.rewriting.added_later_and_dropped > Some(0),
                "Later lines came and went between revisions, and are in no share.",
            ),
            (
                all.reverts.reverted > 0,
                "Faulty: reverted for a correctness or operational reason.",
            ),
            (
                all.reverts.unclassified > 0,
                "At most: the share if every unclassified revert was for a fault.",
            ),
        ];
        entries
            .into_iter()
            .filter(|&(applies, _)| applies)
            .map(|(_, text)| text.to_owned())
            .collect()
    }

    fn table(&self, titles: &[&str], row: impl Fn(&Measures) -> Vec<Text>) -> Table {
        let cohorts = self
            .summary
            .cohorts
            .iter()
            .map(|cohort| (Style::Foreign.of(&cohort.name), &cohort.measures));
        let rows = cohorts.chain([(Style::Strong.of("all"), &self.summary.all)]);
        Table::new(
            &[&["~"], titles].concat(),
            rows.map(|(name, measures)| [vec![name], row(measures)].concat()),
        )
    }

    fn readings(&self, document: &mut Document) {
        let cohorts = self.summary.cohorts.iter();
        let readings: Vec<_> = cohorts
            .filter_map(|cohort| {
                Some(Style::Foreign.of(&cohort.name) + format!(": {}.", cohort.reading?))
            })
            .collect();
        document.heading("Read together");
        let comparable = self
            .summary
            .cohorts
            .iter()
            .filter(|cohort| !cohort.measures.rewriting.thin)
            .count();
        if readings.is_empty() && comparable < 2 {
            document.paragraph(format!(
                "That takes two cohorts of {THIN} measured changes or more."
            ));
        } else if readings.is_empty() {
            document.paragraph("No cohort differs from the rest in a way that points to a cause.");
        }
        document.list(readings);
    }

    fn defects(&self, document: &mut Document) {
        let defects = &self.summary.reopened_defects;
        if !defects.is_empty() {
            let shown = if defects.len() > self.most {
                format!(", the newest {}", self.most)
            } else {
                String::new()
            };
            document.heading(format!(
                "{} came back{shown}",
                count(defects.len(), "resolved defect")
            ));
            document.table(defect_table(defects.iter().take(self.most)));
        }
    }

    fn exclusions(&self, document: &mut Document) {
        let left_out = &self.summary.exclusions;
        let (excluded, unmeasurable) = (&left_out.excluded, &left_out.unmeasurable);
        let reasons = self.some(
            excluded
                .iter()
                .map(|it| self.change(&it.change_id) + " " + Style::Foreign.of(&it.reason)),
        );
        let unknown = self.some(unmeasurable.iter().map(|it| self.change(&it.change_id)));
        let paths = self.some(left_out.paths.iter().map(|path| Style::Foreign.of(path)));
        let items = [
            (
                excluded.len(),
                "change",
                Text::from("excluded from every measure: ") + reasons,
            ),
            (
                unmeasurable.len(),
                "change",
                Text::from("unmeasurable, so not in rewriting or rounds: ") + unknown,
            ),
            (
                left_out.no_lines.len(),
                "change",
                Text::from("with no meaningful lines, so not in rewriting or rounds"),
            ),
            (
                left_out.window_not_over,
                "change",
                "too recent for the revert share".into(),
            ),
            (
                left_out.first_review_estimated,
                "change",
                "counted with an estimated first revision".into(),
            ),
            (
                left_out.off_default_branch,
                "change",
                "not on the default branch, so a revert may be missed".into(),
            ),
            (
                left_out.paths.len(),
                "file",
                Text::from("not counted: ") + paths,
            ),
        ];
        let items = items.into_iter().filter(|(amount, ..)| *amount > 0);
        let items: Vec<_> = items
            .map(|(amount, noun, text)| Text::from(count(amount, noun) + " ") + text)
            .collect();
        if !items.is_empty() {
            document.heading("Left out or estimated").list(items);
        }
    }

    fn change(&self, id: &str) -> Text {
        Style::Code
            .of(format!("#{id}"))
            .linked(self.urls.get(id).map(|&url| url.clone()))
    }

    fn changes(&self, ids: &[String]) -> Text {
        self.some(ids.iter().map(|id| self.change(id)))
    }

    fn some(&self, items: impl ExactSizeIterator<Item = Text>) -> Text {
        let more = items
            .len()
            .checked_sub(self.most + 1)
            .map(|more| Text::from(format!("+{}", number(more + 1))));
        items
            .take(self.most)
            .chain(more)
            .reduce(|list, item| list + ", " + item)
            .unwrap_or_default()
    }
}

fn rate(figure: String, thin: bool) -> Text {
    if thin && figure != UNKNOWN {
        Style::Caution.of(format!("! {figure}"))
    } else {
        figure.into()
    }
}

/// `#12`, or a key such as `PAY-12` as it is.
pub fn issue(id: &str) -> Text {
    Style::Code.of(if id.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("#{id}")
    } else {
        id.to_owned()
    })
}

pub fn defect_table<'a>(defects: impl Iterator<Item = &'a Defect>) -> Table {
    let row = |defect: &Defect| {
        let changes = defect.fixing_changes.iter().map(|id| format!("#{id}"));
        let fixing: Vec<_> = changes
            .chain(defect.fixing_commit.map(|id| id.short()))
            .collect();
        let recurrence = defect
            .recurrence
            .as_ref()
            .map(|id| Text::from(" as ") + issue(id));
        cells![
            issue(&defect.issue_id),
            Style::Code.of(fixing.join(" ")),
            defect.resolved_at.date(),
            Text::from(defect.reopened_at.map(|at| at.date()).unwrap_or_default())
                + recurrence.unwrap_or_default(),
            Style::Code.of(defect
                .correcting_change
                .as_ref()
                .map(|id| format!("#{id}"))
                .unwrap_or_default()),
            defect
                .same_behaviour
                .map_or("", |is_same| if is_same { "yes" } else { "no" }),
            Style::Foreign.of(defect.reason.as_ref().unwrap_or(&defect.title)),
        ]
    };
    Table::new(
        &[
            "issue",
            "fixed by",
            "resolved",
            "back",
            "corrected by",
            "?same fault",
            "~reason or title",
        ],
        defects.map(row),
    )
}
