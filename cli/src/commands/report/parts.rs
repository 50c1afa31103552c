//! The pieces that the report's formats share.

use git_rework_core::figures::compare::Verdict;
use git_rework_core::figures::report::Report;
use git_rework_core::figures::report::cohort::CohortSummary;
use git_rework_core::figures::report::reading::{Pick, Remover};
use git_rework_core::figures::stats::proportions::Fraction;
use git_rework_core::model::words::{age, count, number, percent};
use git_rework_core::model::{Cohort, Time};

use crate::render::{Style, Table, Text, cells};

pub fn name(report: &Report) -> String {
    match &report.repositories[..] {
        [only] => only.name.to_string(),
        several => count(several.len(), "repository"),
    }
}

/// What was measured.
pub fn scope(report: &Report) -> Text {
    let mut text = match &report.repositories[..] {
        [only] => {
            Style::Foreign.of(&only.name)
                + " at "
                + Style::Code
                    .of(only.run.tip.short())
                    .linked(only.run.link(only.run.tip))
        }
        _ => name(report).into(),
    };
    let Some(first) = report.repositories.first() else {
        return text;
    };
    let (commits, window) = (report.commits, count(first.run.window, "day"));
    for slice in first
        .run
        .paths
        .iter()
        .chain(&first.run.sample)
        .chain(&first.run.filters)
    {
        text = text + " · " + Style::Foreign.of(slice);
    }
    text = text
        + match report.digest_days {
            Some(days) => {
                format!(
                    " · {} finished {window} in the last {}",
                    count(commits.measured, "commit"),
                    count(days, "day")
                )
            }
            None => format!(
                " · {} followed for {window}",
                count(commits.measured, "commit")
            ),
        };
    if commits.too_young > 0 {
        text + format!(" · {} too young", number(commits.too_young))
    } else {
        text
    }
}

/// For commits that are too young only because nothing has landed since.
pub fn stopped_clock(as_of: Time) -> Text {
    if as_of.date() >= Time::now().date() {
        return Text::default();
    }
    Text::from(format!(" That is as of {}; ", as_of.date()))
        + Style::Code.of("--as-of now")
        + " counts the days since."
}

/// The answer in a few words, and what stands behind it.
pub fn answer(report: &Report) -> (String, Text) {
    let (title, detail) = report.comparison.wording.clone();
    let (overall, window) = (
        report.overall,
        count(report.window().unwrap_or_default(), "day"),
    );
    let loss = format!(
        "{} lost {} of {} within {window}.",
        count(overall.commits, "commit"),
        percent(overall.loss),
        count(overall.added, "line")
    );
    let run = report
        .repositories
        .first()
        .map(|repository| &repository.run);
    let start_marking = || {
        Text::from(" To start the record, commit agents' work with ")
            + Style::Code.of("git commit --trailer \"Agent: NAME\"")
            + "."
    };
    let (title, detail) = if report.digest_days.is_some() {
        let lead = if overall.commits == 0 {
            "No commit's window closed in these days.".to_owned()
        } else {
            loss
        };
        return (
            lead,
            format!("Over the whole lookback: {title} {detail}").into(),
        );
    } else if report.commits.total == 0 {
        let advice = match run {
            Some(run) if !run.paths.is_empty() => {
                "Check --path, which starts at the repository's top, or try"
            }
            Some(run) if !run.filters.is_empty() => "Check the filters, or try",
            _ => "Try",
        };
        let detail = format!("None inside the lookback matches. {advice} a longer --lookback.");
        return ("No commit to measure.".to_owned(), detail.into());
    } else if report.early_window.is_some() {
        (
            "Too early for a verdict.".to_owned(),
            format!("No commit's window is over yet, so these are early figures: {loss}"),
        )
    } else if overall.commits == 0 && report.commits.unmeasurable > 0 {
        return (
            "Nothing could be measured.".to_owned(),
            "The history is incomplete; see below.".into(),
        );
    } else if overall.commits == 0 {
        (
            "Nothing is old enough to measure.".to_owned(),
            "No commit with counted lines has finished its window yet.".to_owned(),
        )
    } else if report.commits.marked == 0 {
        ("No agent markers, so no comparison.".to_owned(), loss)
    } else if report.comparison.conclusion.verdict == Verdict::TooLittleData {
        (title, format!("{detail} In all, {loss}"))
    } else {
        (title, detail)
    };
    let is_waiting = report.commits.measured == 0 && report.commits.too_young > 0;
    let detail = Text::from(detail)
        + run
            .filter(|_| is_waiting)
            .map(|run| stopped_clock(run.as_of))
            .unwrap_or_default();
    (
        title,
        if report.commits.marked == 0 {
            detail + start_marking()
        } else {
            detail
        },
    )
}

pub fn cohorts(report: &Report) -> Table {
    let line = |summary: &CohortSummary| {
        let (lines, half) = (
            summary.lines,
            summary.hours_to_half_of_losses.map(age).unwrap_or_default(),
        );
        let to_fixes = percent(summary.to_fixes_and_reverts.share);
        cells![
            summary.cohort.to_string(),
            number(lines.commits),
            number(lines.added),
            number(lines.lost),
            percent(lines.loss),
            to_fixes,
            half
        ]
    };
    Table::new(
        &[
            "plain counts",
            ">commits",
            ">lines",
            ">?lost",
            ">loss",
            ">to fixes",
            ">?half of losses by",
        ],
        report.cohorts.iter().map(line),
    )
}

/// A table with a column for each cohort.
pub fn by_cohort(
    report: &Report,
    title: &str,
    lines: impl Fn(&CohortSummary) -> Vec<(String, String)>,
) -> Table {
    let columns: Vec<_> = report.cohorts.iter().map(lines).collect();
    let column = |summary: &CohortSummary| {
        format!(
            ">{}{}",
            if summary.cohort == Cohort::Bot {
                "?"
            } else {
                ""
            },
            summary.cohort
        )
    };
    let titles = [format!("~{title}")]
        .into_iter()
        .chain(report.cohorts.iter().map(column));
    let line = |(index, (name, _)): (usize, &(String, String))| {
        [name]
            .into_iter()
            .chain(columns.iter().map(|column| &column[index].1))
            .map(|cell| cell.as_str().into())
            .collect()
    };
    Table::new(
        &titles
            .collect::<Vec<_>>()
            .iter()
            .map(String::as_str)
            .collect::<Vec<_>>(),
        columns.iter().take(1).flatten().enumerate().map(line),
    )
}

fn part(fraction: Fraction) -> String {
    format!("{} ({})", percent(fraction.share), number(fraction.count))
}

pub fn causes(report: &Report) -> Table {
    by_cohort(report, "share of lost lines", |summary| {
        let names = [
            "taken by a revert",
            "by a sweep of 500 lines or more",
            "by a bump of digits or a hash",
            "by a fix",
            "by other work",
        ];
        let causes = names
            .into_iter()
            .zip(summary.causes.iter().map(|cause| cause.fraction));
        let timing = [
            ("lost within a day", summary.lost_within_a_day),
            ("lost to the very next commit", summary.lost_to_next_commit),
        ];
        let light = summary
            .kinds
            .first()
            .map(|edited| ("only lightly edited", edited.fraction));
        causes
            .chain(timing)
            .chain(light)
            .map(|(name, fraction)| (name.to_owned(), part(fraction)))
            .collect()
    })
}

pub fn rules(report: &Report) -> Table {
    by_cohort(report, "share of commits", |summary| {
        let rules = summary.rules.iter().map(|rule| {
            (
                format!("{}: {}", rule.name, rule.name.meaning()),
                part(rule.fraction),
            )
        });
        let reverted = (
            "reverted, at most".to_owned(),
            percent(summary.reverts.upper_bound),
        );
        rules
            .chain([
                reverted,
                (
                    "median time to first rework".to_owned(),
                    age(summary.median_hours_to_first_rework),
                ),
            ])
            .collect()
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum List {
    Fixed,
    Lowest,
    Untouched,
}

impl List {
    /// The lists that have a commit.
    pub fn all(report: &Report) -> impl Iterator<Item = (Self, &[Pick])> {
        let reading = &report.reading;
        let lists = [
            (Self::Fixed, &reading.most_lost_to_fixes),
            (Self::Lowest, &reading.lowest_survival),
            (Self::Untouched, &reading.untouched),
        ];
        lists
            .into_iter()
            .filter(|(_, picks)| !picks.is_empty())
            .map(|(list, picks)| (list, &picks[..]))
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Fixed => "Most lines lost to fixes and reverts",
            Self::Lowest => "Lowest survival",
            Self::Untouched => "Large and untouched since, which may only mean that nobody looked",
        }
    }

    pub fn figure(self, pick: &Pick) -> String {
        match self {
            Self::Fixed => format!(
                "{} of {}",
                number(pick.lost_to_fixes_and_reverts),
                number(pick.added)
            ),
            Self::Lowest => format!("{} of {}", number(pick.lost), number(pick.added)),
            Self::Untouched => count(pick.added, "line"),
        }
    }

    pub fn remover(self, pick: &Pick) -> Option<&Remover> {
        if self == Self::Fixed {
            pick.removers.first()
        } else {
            pick.main_remover()
        }
    }
}

pub fn id(pick: &Pick) -> Text {
    Style::Code.of(pick.commit.short()).linked(pick.url.clone())
}

/// With several repositories, a subject alone would not say where to look.
pub fn subject(report: &Report, pick: &Pick) -> Text {
    let place = if report.repositories.len() > 1 {
        Style::Foreign.of(&pick.repository) + ": "
    } else {
        Text::default()
    };
    place + Style::Foreign.of(&pick.subject)
}

pub fn remover(remover: &Remover) -> Text {
    Style::Code
        .of(remover.commit.short())
        .linked(remover.url.clone())
        + " "
        + Style::Foreign.of(&remover.subject)
}

pub fn repeated_reasons(report: &Report) -> impl Iterator<Item = Text> {
    report.repeated_reasons.iter().map(|repeated| {
        Text::from(format!(
            "{} were redone for one reason: ",
            count(repeated.commits, "commit")
        )) + Style::Foreign.of(&repeated.reason)
            + ". Change how such work is handed over."
    })
}
