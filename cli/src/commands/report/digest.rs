//! The report as Markdown, for a job summary or a comment.

use git_rework_core::figures::report::Report;
use git_rework_core::model::words::spoken_date;

use super::answer::{Amounts, Answer};
use super::next::{self, Step};
use super::pointers::{self, PointerList};
use super::{scope, tables, trust};
use crate::render::{Document, Style, Table, Text, cells};

const ENTRIES: usize = 6;

pub fn document(report: &Report) -> Document {
    let mut answer = Answer::of(report, Amounts::FULL);
    let mut document = Document::default();
    let date = format!(", {}", spoken_date(scope::as_of(report)));
    document.heading(Text::from("Rework in ") + Style::Foreign.of(scope::name(report)) + date);
    document.append(answer.opening());
    for list in &answer.pointers {
        document.heading(list.kind.title()).table(entries(list));
    }
    document.list(pointers::repeated_reasons(report));
    answer.steps.push(next::page(report));
    document
        .heading("Next")
        .list(answer.steps.iter().map(Step::text));
    if let Some(period) = report
        .period
        .filter(|_| scope::counted_commits(report) != [0, 0])
    {
        document
            .heading(format!("The commits that landed {period}"))
            .table(tables::cohorts(report));
        if report.overall.lost > 0 {
            document.table(tables::causes(report));
        }
    }
    document
        .heading("How far to trust it")
        .list(answer.notes.into_iter().chain(trust::in_full(report)));
    document
}

fn entries(list: &PointerList<'_>) -> Table {
    let has_evidence = list.entries.iter().any(|entry| entry.evidence.is_some());
    let titles = [
        "",
        "what",
        "what happened",
        if has_evidence { "evidence" } else { "" },
    ];
    let lines = list.entries.iter().take(ENTRIES).map(|entry| {
        cells![
            entry.id.clone(),
            entry.subject.clone(),
            entry.fate.clone(),
            entry.evidence.unwrap_or_default()
        ]
    });
    Table::new(&titles, lines)
}
