//! The plain counts, for the formats that have room for them.

use git_rework_core::figures::report::Report;
use git_rework_core::figures::report::cohort::CohortSummary;
use git_rework_core::figures::stats::proportions::Fraction;
use git_rework_core::model::words::{UNKNOWN, age, number, percent};
use git_rework_core::model::{Cause, Cohort};

use crate::render::{Table, Text, cells};

/// A line of a table that has a column for each cohort.
struct Figure {
    name: String,
    value: String,
}

impl Figure {
    fn new(name: impl Into<String>, value: String) -> Self {
        Self {
            name: name.into(),
            value,
        }
    }

    fn part(name: impl Into<String>, fraction: Fraction) -> Self {
        match fraction.share {
            Some(share) => Self::new(
                name,
                format!("{} ({})", percent(share), number(fraction.count)),
            ),
            None => Self::new(name, UNKNOWN.to_owned()),
        }
    }
}

pub fn cohort_name(cohort: Cohort) -> &'static str {
    match cohort {
        Cohort::Agent => "agents",
        Cohort::Human => "the rest",
        Cohort::Bot => "bots",
    }
}

fn by_cohort(report: &Report, title: &str, figures: fn(&CohortSummary) -> Vec<Figure>) -> Table {
    let mut titles = vec![format!("~{title}")];
    let mut lines: Vec<Vec<Text>> = Vec::new();
    for summary in &report.cohorts {
        let optional = if summary.cohort == Cohort::Bot {
            "?"
        } else {
            ""
        };
        titles.push(format!(">{optional}{}", cohort_name(summary.cohort)));
        for (position, figure) in figures(summary).into_iter().enumerate() {
            match lines.get_mut(position) {
                Some(line) => line.push(figure.value.into()),
                None => lines.push(cells![figure.name, figure.value]),
            }
        }
    }
    Table::new(
        &titles.iter().map(String::as_str).collect::<Vec<_>>(),
        lines,
    )
}

pub fn cohorts(report: &Report) -> Table {
    by_cohort(report, "plain counts", |summary| {
        let lines = summary.lines;
        vec![
            Figure::new("commits", number(lines.commits)),
            Figure::part(
                "commits that needed a fix or a revert",
                summary.needed_correction,
            ),
            Figure::new("lines that landed", number(lines.added)),
            Figure::new(
                "lines lost",
                format!("{} ({})", percent(lines.loss), number(lines.lost)),
            ),
            Figure::part(
                "lines lost to fixes and reverts",
                summary.to_fixes_and_reverts,
            ),
            Figure::new(
                "half of the lost lines were gone after",
                age(summary.hours_to_half_of_losses),
            ),
        ]
    })
}

pub fn causes(report: &Report) -> Table {
    by_cohort(report, "share of lost lines", |summary| {
        let mut figures: Vec<_> = summary
            .causes
            .iter()
            .map(|cause| Figure::part(cause_name(cause.name), cause.fraction))
            .collect();
        figures.push(Figure::part(
            "of all these, lost within a day",
            summary.lost_within_a_day,
        ));
        figures.push(Figure::part(
            "lost to the very next commit",
            summary.lost_to_next_commit,
        ));
        figures.extend(
            summary
                .kinds
                .first()
                .map(|edited| Figure::part("only lightly edited", edited.fraction)),
        );
        figures
    })
}

pub fn cause_name(cause: Cause) -> &'static str {
    match cause {
        Cause::Revert => "to a revert",
        Cause::Bump => "to a change of only digits or a hash",
        Cause::Refactor => "to a refactoring",
        Cause::Sweep => "to a removal of 500 lines or more",
        Cause::Fix => "to a fix",
        Cause::Other => "to other work",
    }
}
