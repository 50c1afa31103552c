//! The report as Markdown, for a job summary or a comment.

use git_rework_core::figures::report::Report;
use git_rework_core::figures::report::reading::Pick;
use git_rework_core::model::words::age;

use super::parts::{self, List};
use super::{screen, trust};
use crate::commands::compare;
use crate::render::{Document, Style, Table, Text, cells};

const FOLDERS: usize = 6;
const REPOSITORIES: usize = 30;

pub fn document(report: &Report) -> Document {
    let mut document = Document::default();
    let (title, detail) = parts::answer(report);
    document.heading(Text::from("Rework in ") + Style::Foreign.of(parts::name(report)));
    document
        .paragraph(Style::Strong.of(title) + " " + detail)
        .list(trust::failures(&report.findings))
        .paragraph(parts::scope(report));
    if !report.cohorts.is_empty() {
        document.table(parts::cohorts(report));
    }
    document
        .append(compare::repositories(&report.comparison, REPOSITORIES))
        .append(screen::folders(report, FOLDERS));
    for (list, picks) in List::all(report) {
        let line = |pick: &Pick| {
            let remover = list
                .remover(pick)
                .map(|remover| parts::remover(remover) + format!(", after {}", age(remover.hours)));
            cells![
                parts::id(pick) + " " + parts::subject(report, pick),
                pick.cohort.to_string(),
                list.figure(pick),
                remover.unwrap_or_default()
            ]
        };
        let titles = if list == List::Untouched {
            ["commit", "by", ">added", ""]
        } else {
            ["commit", "by", ">lines lost", "mostly to"]
        };
        document
            .heading(list.title())
            .table(Table::new(&titles, picks.iter().map(line)));
    }
    document.list(parts::repeated_reasons(report));
    if report.overall.lost > 0 {
        document
            .heading("Why lines went")
            .table(parts::causes(report))
            .table(parts::rules(report));
    }
    document
        .heading("How far to trust it")
        .list(trust::in_full(report));
    document
}
