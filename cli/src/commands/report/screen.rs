//! The report on one screen.

use git_rework_core::figures::map::Cell;
use git_rework_core::figures::report::Report;
use git_rework_core::figures::report::reading::Pick;
use git_rework_core::model::Cohort;
use git_rework_core::model::words::age;

use super::parts::{self, List};
use super::trust;
use crate::commands::{compare, map};
use crate::render::terminal::{self, Screen};
use crate::render::{Document, Style, Table, Text, cells, chart};

const COLUMNS: usize = 80;
const LINES: usize = 45;
const BAR_CELLS: usize = 10;
/// Lines of the map and commits of each list, from the fullest screen to the barest.
const AMOUNTS: [(usize, usize); 5] = [(5, 3), (4, 3), (3, 3), (3, 2), (2, 1)];

/// The fullest report that fits.
pub fn fit(report: &Report, screen: Screen) -> (Screen, Document) {
    let screen = Screen {
        columns: Some(
            screen
                .columns
                .map_or(COLUMNS, |columns| columns.min(COLUMNS)),
        ),
        ..screen
    };
    let mut documents = AMOUNTS
        .into_iter()
        .map(|(places, picks)| document(report, places, picks));
    let fitting =
        documents.find(|document| terminal::render(document, &screen).lines().count() <= LINES);
    (screen, fitting.unwrap_or_else(|| document(report, 1, 1)))
}

fn document(report: &Report, places: usize, picks: usize) -> Document {
    let mut document = Document::default();
    let (title, detail) = parts::answer(report);
    document
        .paragraph(parts::scope(report))
        .paragraph(Style::Strong.of(title) + " " + detail);
    document.list(trust::failures(&report.findings));
    if !report.cohorts.is_empty() {
        document.table(parts::cohorts(report));
    }
    if report
        .comparison
        .repositories
        .iter()
        .any(|repository| repository.estimate.gap.is_some())
    {
        document.append(compare::repositories(&report.comparison, places));
    } else {
        document.append(folders(report, places));
    }
    for (list, commits) in List::all(report) {
        let lines = commits
            .iter()
            .take(picks)
            .flat_map(|pick| reading(report, list, pick));
        let lead = if list == List::Fixed {
            format!("Read first: {}", list.title().to_lowercase())
        } else {
            list.title().to_owned()
        };
        document
            .heading(lead)
            .table(Table::new(&["", ">", "?", "~"], lines));
    }
    document.list(
        parts::repeated_reasons(report)
            .take(1)
            .chain([trust::brief(report), next(report)]),
    );
    document
}

/// The places where one cohort lost most beyond like work.
pub fn folders(report: &Report, most: usize) -> Document {
    let has_agents = report
        .cohorts
        .iter()
        .any(|summary| summary.cohort == Cohort::Agent);
    let (cohort, title) = if has_agents {
        (Cohort::Agent, "Where agent lines go")
    } else {
        (Cohort::Human, "Where lines go")
    };
    let own = |cell: &Cell| if has_agents { cell.agent } else { cell.human };
    let cells: Vec<_> = report
        .folders
        .iter()
        .filter(|cell| own(cell).lines.lost > 0)
        .take(most)
        .cloned()
        .collect();
    let scale = cells
        .iter()
        .filter_map(|cell| own(cell).lines.loss)
        .fold(0.0, f64::max);
    let line = |cell: &Cell| {
        let other = if has_agents {
            map::loss(&cell.human)
        } else {
            Text::default()
        };
        let bar = chart::bar(own(cell).lines.loss, scale, BAR_CELLS, cohort);
        cells![
            Style::Foreign.of(&cell.name),
            bar,
            map::loss(&own(cell)),
            map::lost_of_added(&own(cell)),
            other
        ]
    };
    let mut document = Document::default();
    if !cells.is_empty() {
        let is_thin = cells.iter().any(|cell| cell.agent.thin || cell.human.thin);
        let titles = [
            "~",
            "?",
            ">loss",
            ">?lost / added",
            if has_agents { ">unmarked" } else { "" },
        ];
        let legend = format!(
            " (most beyond like work first{})",
            if is_thin { "; * under 5 commits" } else { "" }
        );
        document.heading(Text::from(title) + Style::Faint.of(legend));
        document.table(Table::new(&titles, cells.iter().map(line)));
    }
    document
}

fn reading(report: &Report, list: List, pick: &Pick) -> impl Iterator<Item = Vec<Text>> {
    let figure = if list == List::Lowest {
        format!("{} lost", list.figure(pick))
    } else {
        list.figure(pick)
    };
    let commit = cells![
        parts::id(pick),
        figure,
        pick.cohort.to_string(),
        parts::subject(report, pick)
    ];
    let remover = list.remover(pick).filter(|_| list == List::Fixed);
    std::iter::once(commit).chain(remover.map(|remover| {
        cells![
            "",
            Style::Faint.of(age(remover.hours)),
            Style::Faint.of("later to"),
            parts::remover(remover)
        ]
    }))
}

fn next(report: &Report) -> Text {
    let first = List::all(report)
        .next()
        .filter(|_| report.repositories.len() == 1)
        .map(|(_, picks)| picks[0].commit.short());
    let second = match report.early_window {
        Some(days) => format!("git rework commits --window {days}"),
        None if report.commits.measured == 0 => "git rework doctor".to_owned(),
        None if report.commits.marked == 0 => "git rework map".to_owned(),
        None => "git rework compare".to_owned(),
    };
    let commands = first
        .map(|id| format!("git rework show {id}"))
        .into_iter()
        .chain([second, "git rework -o rework.html".to_owned()]);
    commands
        .enumerate()
        .fold(Text::from("Next: "), |text, (position, command)| {
            text + if position > 0 { " · " } else { "" } + Style::Code.of(command)
        })
}
