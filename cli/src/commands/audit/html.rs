//! The audit as one page, on which each figure leads to its changes or defects.
//!
//! Each change is one row, whose classes name the selections that hold it. A style rule shows the
//! rows of the selection in the address, so the page needs no script and Back works.

use std::collections::HashMap;

use askama::Template;
use git_rework_audit::{ChangeRecord, ChangeSource};
use git_rework_core::model::words::{count, or_unknown, percent};
use git_rework_core::model::{Revert, share};

use super::cards::GapCard;
use super::lists::{Lists, Members, Room, Selection};
use super::page::AuditPage;
use super::parts::defect_table;
use crate::render::{Column, Document, Style, Table, Text, cells};

/// How many changes are listed until a figure is chosen.
const SHOWN_AT_FIRST: usize = 15;
/// Their rows' class.
const AT_FIRST: &str = "at-first";

#[derive(Template)]
#[template(path = "audit.html")]
pub(super) struct AuditHtml {
    title: String,
    scope: Text,
    answer: Document,
    cards: Vec<GapCard>,
    caveats: Vec<Text>,
    figures: Document,
    selections: Vec<Selection>,
    changes: SelectableTable,
    defects: SelectableTable,
    next_steps: Text,
}

struct SelectableTable {
    columns: Vec<Column>,
    rows: Vec<SelectableRow>,
}

struct SelectableRow {
    classes: String,
    cells: Vec<Text>,
}

impl AuditHtml {
    pub fn of(page: &AuditPage<'_>) -> Self {
        let lists = Lists::new(page.audit, Room::Page);
        let scope = page.scope(&lists);
        let cards = GapCard::all_of(page.summary, &lists);
        let figures = page.figures(&lists);
        let selections = lists.take_selections();

        let mut classes = classes_of(&selections, Members::Changes);
        let most_rewritten = page.summary.all.rewriting.changes.iter();
        for id in most_rewritten.take(SHOWN_AT_FIRST) {
            classes.entry(id).or_default().push(AT_FIRST);
        }
        let changes = change_rows(page, &lists, &classes);
        let defects = defect_rows(page, &classes_of(&selections, Members::Defects));
        Self {
            title: page.title().0.into_iter().map(|span| span.text).collect(),
            scope,
            answer: page.answer(),
            cards,
            caveats: page.caveats(),
            figures,
            changes,
            defects,
            selections,
            next_steps: page.next_steps(),
        }
    }

    fn has_rows_at_first(&self) -> bool {
        let mut rows = self.changes.rows.iter();
        rows.any(|row| row.classes.ends_with(AT_FIRST))
    }
}

impl Selection {
    fn noun(&self) -> &'static str {
        match self.members {
            Members::Changes => "change",
            Members::Defects => "defect",
        }
    }

    fn size(&self) -> String {
        count(self.ids.len(), self.noun())
    }
}

/// By id, the selections that hold it.
type Classes<'a> = HashMap<&'a str, Vec<&'a str>>;

fn classes_of(selections: &[Selection], members: Members) -> Classes<'_> {
    let mut classes = Classes::new();
    for selection in selections.iter().filter(|it| it.members == members) {
        for id in &selection.ids {
            classes.entry(id).or_default().push(&selection.anchor);
        }
    }
    classes
}

impl SelectableTable {
    /// `ids` has one for each of the table's rows, and `classes` has each of those.
    fn new<'a>(table: Table, ids: impl Iterator<Item = &'a str>, classes: &Classes<'_>) -> Self {
        let rows = table
            .rows
            .into_iter()
            .zip(ids)
            .map(|(cells, id)| SelectableRow {
                classes: classes[id].join(" "),
                cells,
            });
        Self {
            columns: table.columns,
            rows: rows.collect(),
        }
    }
}

fn defect_rows(page: &AuditPage<'_>, classes: &Classes<'_>) -> SelectableTable {
    let defects = page.audit.defects.iter();
    let defects = defects.filter(|defect| classes.contains_key(&*defect.issue_id));
    let ids = defects.clone().map(|defect| &*defect.issue_id);
    SelectableTable::new(defect_table(defects), ids, classes)
}

fn change_rows(page: &AuditPage<'_>, lists: &Lists<'_>, classes: &Classes<'_>) -> SelectableTable {
    let mut records: Vec<_> = page.audit.records.iter().collect();
    records.retain(|record| classes.contains_key(&*record.change_id));
    records.sort_by_key(|record| std::cmp::Reverse(record.rewritten_lines));
    let has_rounds = page.summary.source == ChangeSource::Store;
    let mut titles = vec![
        "change",
        "~title",
        "?merged",
        ">lines",
        ">rewritten",
        ">?share",
    ];
    titles.push(">?doubtful");
    titles.extend(has_rounds.then_some(">rounds"));
    let rows = records
        .iter()
        .map(|record| change_row(record, lists, has_rounds));
    let ids = records.iter().map(|record| &*record.change_id);
    SelectableTable::new(Table::new(&titles, rows), ids, classes)
}

fn change_row(record: &ChangeRecord, lists: &Lists<'_>, has_rounds: bool) -> Vec<Text> {
    let lines = record.rewritten_lines.zip(record.meaningful_lines);
    let mut cells = cells![
        lists.change(&record.change_id),
        Style::Foreign.of(&record.title) + " " + remarks(record),
        record.merged_at.date(),
        or_unknown(record.meaningful_lines),
        or_unknown(record.rewritten_lines),
        percent(lines.and_then(|(rewritten, all)| share(rewritten, all))),
        or_unknown(record.doubtful_lines),
    ];
    cells.extend(has_rounds.then(|| or_unknown(record.review_rounds).into()));
    cells
}

/// What few changes have, and so has no column.
fn remarks(record: &ChangeRecord) -> Text {
    let mut remarks = Vec::new();
    if record.assistant_exposure.is_some() {
        remarks.push("declared".to_owned());
    }
    if record.amended_or_rebased == Some(true) {
        remarks.push("amended".to_owned());
    }
    let reverts = record.details.reverts.iter();
    remarks.extend(reverts.filter(|revert| revert.counts()).map(reverted));
    if let Some(lines) = record.added_later_and_dropped.filter(|&lines| lines > 0) {
        remarks.push(format!("{} came and went", count(lines, "line")));
    }
    remarks.extend(
        record
            .excluded_because
            .iter()
            .chain(&record.reason)
            .cloned(),
    );
    if remarks.is_empty() {
        return Text::default();
    }
    Style::Faint.of(format!("({})", remarks.join(", ")))
}

fn reverted(revert: &Revert) -> String {
    format!(
        "reverted on {} by {}",
        revert.landed_at.date(),
        revert.commit.short()
    )
}
