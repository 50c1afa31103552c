//! What is folded away: the plain counts, the controls, the curves, trust and the method.

use git_rework_core::figures::report::Report;
use git_rework_core::model::Cohort;
use git_rework_core::model::words::{count, spoken_date};

use super::links::Links;
use crate::commands::report::{pointers, tables, trust};
use crate::render::chart::SurvivalChart;
use crate::render::{Document, Style, Table, forest, milestones};

const CONTROLS: &str = "The gap is agents' loss less that of the rest, in points: lines in every \
    100. A dot right of the line means that agents lost more, and an interval that crosses the line \
    is no clear difference. Like work is commits of the same size, kind of file and month, and \
    unmarked work is the rest.";

/// An empty document is not shown.
pub struct Folds {
    pub counts: Document,
    pub controls: Document,
    pub curves: Option<SurvivalChart>,
    pub survival: Document,
    pub trust: Document,
    pub method: Document,
}

impl Folds {
    pub fn of(report: &Report, links: &Links<'_>) -> Self {
        let has_curves = report.survival.iter().any(|curve| curve.points.len() > 1);
        let mut folds = Self {
            counts: counts(report),
            controls: controls(report),
            curves: has_curves
                .then(|| SurvivalChart::for_page(&report.survival, tables::cohort_name)),
            survival: Document::default(),
            trust: Document::default(),
            method: method(report),
        };
        folds
            .survival
            .list(report.survival.iter().filter_map(pointers::cliff))
            .table(ages(report))
            .paragraph(Style::Faint.of(milestones::EXPLANATION));
        folds.trust.list(trust::in_full(report));
        for document in [&mut folds.controls, &mut folds.survival, &mut folds.trust] {
            links.add_throughout(document);
        }
        folds
    }
}

/// The table of the `survival` command, with the cohorts under the names that they have here.
fn ages(report: &Report) -> Table {
    let mut table = milestones::table(&report.survival);
    for span in table.rows.iter_mut().flat_map(|row| &mut row[0].0) {
        let mut cohorts = Cohort::ALL.into_iter();
        if let Some(cohort) = cohorts.find(|cohort| cohort.to_string() == span.text) {
            span.text = tables::cohort_name(cohort).to_owned();
        }
    }
    table
}

fn counts(report: &Report) -> Document {
    let mut document = Document::default();
    if let Some((period, days)) = report.period.zip(report.window()) {
        let days = count(days, "day");
        let scope = format!("The commits that landed {period}, each followed for {days}.");
        document.paragraph(scope).table(tables::cohorts(report));
    }
    if report.overall.lost > 0 {
        document.table(tables::causes(report));
    }
    document
}

fn controls(report: &Report) -> Document {
    let comparison = report.answering();
    let mut document = Document::default();
    if comparison.conclusion.adjusted.is_judged() {
        document
            .paragraph(CONTROLS)
            .append(forest::controls(comparison))
            .append(forest::matching(comparison))
            .append(forest::repositories(comparison))
            .append(forest::agents(comparison));
    }
    document
}

fn method(report: &Report) -> Document {
    let mut document = Document::default();
    if let Some(run) = report.run() {
        let followed = format!(
            "Commits that landed in the {} up to {} are each followed for {}, under the {} preset.",
            count(run.lookback, "day"),
            spoken_date(run.as_of),
            count(run.window, "day"),
            run.preset
        );
        document.list([
            followed.as_str(),
            "A line is lost when it is no longer on the mainline at the end of that time. White \
             space, renames and moves are forgiven. Lockfiles and vendored and generated files do \
             not count.",
            "A commit is an agent's only if a marker says so. No figure is about a person.",
            "Agents and the rest are compared within groups of like commits. The 95% interval \
             allows for commits of one author, and of one week, being alike.",
        ]);
    }
    document
        .paragraph("This command makes the page again:")
        .lines(vec![Style::Code.of(command(report))]);
    document
}

fn command(report: &Report) -> String {
    let mut command = "git rework report".to_owned();
    match &report.repositories[..] {
        [only] => command += &format!(" --rev {:.12} --as-of {}", only.run.tip, only.run.as_of),
        _ => command += " REPO...",
    }
    if let Some(run) = report.run() {
        command += &format!(" {}", run.settings());
        command.extend(run.filters.iter().map(|filter| format!(" {filter}")));
    }
    command.extend(report.digest_days.map(|days| format!(" --digest {days}")));
    command + " -o rework.html"
}
