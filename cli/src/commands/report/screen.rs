//! The report on one screen.

use git_rework_core::figures::report::Report;

use super::answer::{Amounts, Answer};
use super::next;
use super::pointers::{self, ListKind, PointerEntry, PointerList};
use crate::render::terminal::{self, Screen};
use crate::render::{Document, Style, Table, Text, cells};

const COLUMNS: usize = 80;
const LINES: usize = 45;
const MONTHS: usize = 6;
const MOST_FOLDERS: usize = 2;

/// How much a screen shows.
#[derive(Clone, Copy)]
struct Layout {
    amounts: Amounts,
    entries: usize,
    steps: usize,
    /// Whether it has the trend, the models and the repositories.
    has_breakdowns: bool,
}

impl Layout {
    const fn new(repositories: usize, pairs: usize, entries: usize, steps: usize) -> Self {
        let amounts = Amounts {
            months: MONTHS,
            pairs,
            repositories,
            findings: pairs + 1,
        };
        Self {
            amounts,
            entries,
            steps,
            has_breakdowns: true,
        }
    }
}

/// From the fullest screen to the barest.
const LAYOUTS: [Layout; 10] = [
    Layout::new(10, 2, 5, 4),
    Layout::new(8, 2, 4, 4),
    Layout::new(6, 1, 4, 3),
    Layout::new(5, 1, 3, 3),
    Layout::new(4, 1, 3, 2),
    Layout::new(4, 1, 2, 2),
    Layout::new(3, 1, 2, 1),
    Layout::new(3, 0, 1, 1),
    Layout {
        has_breakdowns: false,
        ..Layout::new(0, 1, 2, 1)
    },
    Layout {
        has_breakdowns: false,
        ..Layout::new(0, 0, 1, 1)
    },
];

/// The fullest report that fits.
pub fn fit(report: &Report, screen: Screen) -> (Screen, Document) {
    let columns = screen
        .columns
        .map_or(COLUMNS, |columns| columns.min(COLUMNS));
    let screen = Screen {
        columns: Some(columns),
        ..screen
    };
    // A narrow terminal gets the same report in more lines.
    let standard = Screen {
        columns: Some(COLUMNS),
        has_colour: false,
    };
    let mut fullest = Document::default();
    for layout in LAYOUTS {
        fullest = document(report, layout);
        if terminal::render(&fullest, &standard).lines().count() <= LINES {
            break;
        }
    }
    (screen, fullest)
}

fn document(report: &Report, layout: Layout) -> Document {
    let mut answer = Answer::of(report, layout.amounts);
    // Months that mix repositories say less than the repositories do.
    if !layout.has_breakdowns || report.repositories.len() > layout.amounts.repositories {
        answer.trend = Document::default();
    }
    if !layout.has_breakdowns {
        answer.rivals = Document::default();
        answer.repositories = Document::default();
    }
    let mut document = answer.opening();
    let entries = choose(&answer.pointers, layout.entries);
    if !entries.is_empty() {
        let lines = entries.into_iter().flat_map(entry_lines);
        document
            .heading("Look at these, the most telling cases")
            .table(Table::new(&["", "~"], lines));
    }
    document.list(
        pointers::repeated_reasons(report)
            .take(1)
            .chain(answer.notes),
    );
    if report.overall.commits > 0 {
        answer.steps.push(next::page(report));
    }
    if !answer.steps.is_empty() {
        let steps = (1..=layout.steps).zip(&answer.steps);
        document
            .heading("Next")
            .list(steps.map(|(number, step)| Text::from(format!("{number}. ")) + step.text()));
    }
    document
}

/// At most `most` entries, in the order of their lists. Every list's best comes before any list's
/// second best, and weak lists only fill up.
fn choose<'a>(lists: &'a [PointerList<'a>], most: usize) -> Vec<&'a PointerEntry<'a>> {
    let mut candidates = Vec::new();
    for (position, list) in lists.iter().enumerate() {
        for (rank, entry) in list.entries.iter().enumerate() {
            let turn = match list.kind {
                ListKind::Folders if rank >= MOST_FOLDERS => continue,
                ListKind::Untouched => rank + 2 * most,
                ListKind::Folders | ListKind::AgentCorrections | ListKind::SilentlyUndone => rank,
                ListKind::OtherCorrections => rank + 1,
                ListKind::LowestSurvival => rank + most,
            };
            candidates.push((turn, position, entry));
        }
    }
    candidates.sort_by_key(|&(turn, ..)| turn);
    candidates.truncate(most);
    candidates.sort_by_key(|&(_, position, _)| position);
    candidates.into_iter().map(|(.., entry)| entry).collect()
}

fn entry_lines(entry: &PointerEntry<'_>) -> [Vec<Text>; 2] {
    let lead = if entry.id.is_empty() {
        Style::Faint.of("folder")
    } else {
        entry.id.clone()
    };
    [
        cells![lead, entry.subject.clone()],
        cells!["", entry.fate.clone()],
    ]
}
