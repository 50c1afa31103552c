//! The report as one self-contained page.

use askama::Template;
use git_rework_core::figures::map::Dimension;
use git_rework_core::figures::report::{Report, TableRow};
use git_rework_core::model::Cohort;
use git_rework_core::model::words::{age, count, number, percent, points};

use super::answer::{Amounts, Answer};
use super::pointers::{self, PointerEntry};
use super::{scope, tables, trust};
use crate::commands::{compare, map, show, survival};
use crate::render::chart::SurvivalChart;
use crate::render::{Document, Style, Table, Text, cells};

const REMOVERS_LISTED: usize = 6;
const SUBJECT_CHARACTERS: usize = 160;

#[derive(Template)]
#[template(path = "report.html")]
pub struct Page {
    title: String,
    scope: Text,
    verdict: String,
    detail: Text,
    tiles: Vec<Tile>,
    cohorts: Document,
    sections: Vec<Section>,
}

struct Tile {
    class: String,
    title: String,
    value: String,
    note: String,
}

struct Section {
    id: &'static str,
    title: &'static str,
    intro: Document,
    extra: Extra,
    body: Document,
}

/// What stands between a section's introduction and its body.
enum Extra {
    None,
    Chart(SurvivalChart),
    Lists(Vec<ReadingList>),
    Search,
}

struct ReadingList {
    title: &'static str,
    picks: Vec<Opening>,
}

/// A commit that opens to its lost lines.
struct Opening {
    subject: Text,
    facts: Text,
    body: Document,
}

impl Section {
    fn new(
        id: &'static str,
        title: &'static str,
        intro: &str,
        extra: Extra,
        fill: impl FnOnce(&mut Document) -> &mut Document,
    ) -> Self {
        let (mut lead, mut body) = (Document::default(), Document::default());
        if !intro.is_empty() {
            lead.paragraph(intro);
        }
        fill(&mut body);
        Self {
            id,
            title,
            intro: lead,
            extra,
            body,
        }
    }
}

impl Page {
    pub fn of(report: &Report) -> Self {
        let mut answer = Answer::of(report, Amounts::FULL);
        let lead = answer.statements.remove(0);
        let scope = std::mem::take(&mut answer.scope);
        let mut cohorts = answer.opening();
        cohorts.list(pointers::repeated_reasons(report).chain(answer.notes));
        if !report.cohorts.is_empty() {
            cohorts.table(tables::cohorts(report));
        }
        Self {
            title: format!("Rework in {}", scope::name(report)),
            scope,
            verdict: lead.title,
            detail: lead.detail,
            tiles: tiles(report),
            cohorts,
            sections: sections(report),
        }
    }
}

fn tiles(report: &Report) -> Vec<Tile> {
    let cohorts = report
        .cohorts
        .iter()
        .filter(|summary| summary.cohort != Cohort::Bot)
        .map(|summary| Tile {
            class: summary.cohort.to_string(),
            title: format!("Lost, of {} lines", summary.cohort),
            value: percent(summary.lines.loss),
            note: format!(
                "{} of {}, unadjusted",
                number(summary.lines.lost),
                number(summary.lines.added)
            ),
        });
    let adjusted = &report.comparison.conclusion.adjusted;
    let gap = adjusted
        .low
        .zip(adjusted.high)
        .filter(|_| report.digest_days.is_none())
        .map(|(low, high)| Tile {
            class: String::new(),
            title: "Gap for like work, in points".to_owned(),
            value: points(adjusted.gap),
            note: format!("95% interval {} to {}", points(low), points(high)),
        });
    cohorts.chain(gap).collect()
}

fn sections(report: &Report) -> Vec<Section> {
    let comparison = &report.comparison;
    let mut sections = Vec::new();
    if comparison
        .controls
        .iter()
        .any(|control| control.estimate.gap.is_some())
    {
        let intro = "The same question, asked in other ways. A dot right of the line means that agent work lost more, and an \
            interval that crosses the line is no clear difference. Commits are agent/unmarked.";
        sections.push(Section::new(
            "controls",
            "Does the answer survive its controls?",
            intro,
            Extra::None,
            |body| {
                body.append(compare::forest::repositories(comparison))
                    .append(compare::forest::controls(comparison));
                body.append(compare::matching(comparison))
                    .append(compare::forest::agents(comparison))
            },
        ));
    }
    if report.survival.iter().any(|curve| curve.points.len() > 1) {
        let chart = Extra::Chart(SurvivalChart::of(&report.survival, false));
        sections.push(Section::new(
            "survival",
            "How long lines last",
            survival::EXPLANATION,
            chart,
            |body| body.table(survival::table(&report.survival)),
        ));
    }
    if !report.folders.is_empty() {
        sections.push(Section::new(
            "months",
            "Loss by month",
            "By the month in which commits landed.",
            Extra::None,
            |body| body.table(map::table(Dimension::Month, &report.months)),
        ));
        sections.push(Section::new(
            "map",
            "Where lines go",
            map::LEGEND,
            Extra::None,
            |body| {
                body.table(map::table(Dimension::Dir, &report.folders))
                    .table(map::table(Dimension::Class, &report.classes))
            },
        ));
    }
    if report.overall.lost > 0 {
        let intro = "Most lost lines are not bugs. Each takes the first cause that fits. Counts are in brackets.";
        sections.push(Section::new(
            "causes",
            "Why lines went",
            intro,
            Extra::None,
            |body| body.table(tables::causes(report)),
        ));
    }
    let lists = pointers::lists(report).into_iter().map(|list| ReadingList {
        title: list.kind.title(),
        picks: list.entries.iter().map(opening).collect(),
    });
    if let Some(lists) = Some(lists.collect::<Vec<_>>()).filter(|lists| !lists.is_empty()) {
        let intro = "A rate only points at commits. Open one to see its lost lines beside what replaced them.";
        sections.push(Section::new(
            "reading",
            "What to read",
            intro,
            Extra::Lists(lists),
            |body| body,
        ));
    }
    if !report.table.is_empty() {
        let intro = if report.table.len() < report.overall.commits {
            "The measured commits that lost most."
        } else {
            "Every measured commit."
        };
        sections.push(Section::new(
            "commits",
            "Commits",
            &format!("{intro} Click a column to sort by it."),
            Extra::Search,
            |body| body.table(commits(report)),
        ));
    }
    sections.push(Section::new(
        "trust",
        "How far to trust it",
        "",
        Extra::None,
        |body| body.list(trust::in_full(report)),
    ));
    sections.push(Section::new("method", "Method", "", Extra::None, |body| {
        body.list(method(report))
            .lines(vec![Style::Code.of(command(report))])
    }));
    sections
}

fn opening(entry: &PointerEntry<'_>) -> Opening {
    let subject = entry.subject.clone();
    let facts = entry.id.clone() + " " + entry.fate.clone();
    let Some(pick) = entry.pick else {
        return Opening {
            subject,
            facts,
            body: Document::default(),
        };
    };
    let mut body = Document::default();
    for remover in pick.removers.iter().take(REMOVERS_LISTED) {
        let lead = format!(
            "{} after {} ({}), to ",
            count(remover.lines, "line"),
            age(remover.hours),
            remover.cause
        );
        body.heading(
            Text::from(lead)
                + pointers::id(remover.commit, &remover.url)
                + " "
                + Style::Foreign.of(&remover.subject),
        );
        for excerpt in pick
            .excerpts
            .iter()
            .flatten()
            .filter(|excerpt| excerpt.by == remover.commit)
        {
            body.lines(show::diff(excerpt));
        }
    }
    body.list(
        pick.redone_because
            .as_ref()
            .map(|reason| Text::from("Redone because: ") + Style::Foreign.of(reason)),
    );
    let (lead, command) = if pick.removers.is_empty() {
        ("No line of it has changed. Read it with ", "git")
    } else {
        ("For every line, run ", "git rework")
    };
    body.paragraph(
        Style::Faint.of(lead) + Style::Code.of(format!("{command} show {}", pick.commit.short())),
    );
    Opening {
        subject,
        facts,
        body,
    }
}

fn commits(report: &Report) -> Table {
    let line = |row: &TableRow| {
        let place = if report.repositories.len() > 1 {
            format!("{}: ", row.repository)
        } else {
            String::new()
        };
        let subject: String = place
            .chars()
            .chain(row.subject.chars())
            .take(SUBJECT_CHARACTERS)
            .collect();
        let agents: Vec<_> = row.agents.iter().map(|agent| &**agent).collect();
        cells![
            Style::Code.of(row.commit.short()).linked(row.url.clone()),
            Style::Foreign.of(subject),
            if agents.is_empty() {
                row.cohort.to_string()
            } else {
                agents.join(", ")
            },
            row.path_class
                .map(|class| class.to_string())
                .unwrap_or_default(),
            row.landed_at.date(),
            number(row.added),
            number(row.lost),
            percent(row.loss),
            row.hours_to_first_rework.map(age).unwrap_or_default(),
        ]
    };
    let titles = [
        "commit",
        "~subject",
        "?by",
        "?class",
        "?landed",
        ">added",
        ">?lost",
        ">loss",
        ">?first loss",
    ];
    Table::new(&titles, report.table.iter().map(line))
}

fn method(report: &Report) -> Vec<String> {
    let Some(run) = report
        .repositories
        .first()
        .map(|repository| &repository.run)
    else {
        return Vec::new();
    };
    vec![
        format!("Commits that landed in the {} up to {} are each followed for {}, under the {} preset.", count(run.lookback, "day"), run.as_of.date(), count(run.window, "day"), run.preset),
        "A line is lost when it is no longer on the mainline at the end of that window. White space, renames and moves are forgiven. \
         Lockfiles and vendored and generated files do not count."
            .to_owned(),
        "A commit is an agent's only if a marker in it says so. Bots are left out of the comparison. No figure is about a person.".to_owned(),
        "The gap is Mantel-Haenszel weighted over like work. Its interval is a jackknife by author and by week, and the wider wins.".to_owned(),
    ]
}

/// The command that makes this page again.
fn command(report: &Report) -> String {
    let mut command = "git rework report".to_owned();
    match &report.repositories[..] {
        [only] => command += &format!(" --rev {:.12} --as-of {}", only.run.tip, only.run.as_of),
        _ => command += " REPO...",
    }
    if let Some(run) = report.repositories.first().map(|first| &first.run) {
        command += &format!(" {}", run.settings());
        command.extend(run.filters.iter().map(|filter| format!(" {filter}")));
    }
    command.extend(report.digest_days.map(|days| format!(" --digest {days}")));
    command + " -o rework.html"
}
