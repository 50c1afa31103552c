//! The published preset's tables.

use git_rework_core::figures::compare::studies::{Cells, Contrast, Studies};
use git_rework_core::figures::stats::proportions::Fraction;
use git_rework_core::model::words::{UNKNOWN, age, count, number, percent, points};

use super::range;
use crate::render::{Document, Style, Table, Text, cells};

pub fn document(studies: &Studies) -> Document {
    let mut document = Document::default();
    let [agent, other] = studies
        .measured_of_sampled
        .map(|fraction| format!("{} of {}", number(fraction.count), number(fraction.of)));
    let [agent_hours, other_hours] = studies.median_hours_to_rework.map(age);
    document.heading("The studies' tables: shares of commits reworked").paragraph(format!(
        "Measured, of those sampled: {agent} agent and {other} other commits. Median time to rework: {agent_hours} and {other_hours}. \
         These intervals take commits to be independent, and so find gaps too often."
    ));
    document.table(contrasts(&studies.rules));
    document
        .heading("r1 by path class")
        .table(contrasts(&studies.path_classes));
    for repository in &studies.repositories {
        document
            .heading(Text::from("r1 in ") + Style::Foreign.of(&repository.repository))
            .table(contrasts(&repository.samples));
        let offset = repository.calendar_offset_days.map(|days| {
            let way = if days < 0.0 { "older" } else { "newer" };
            Text::from(format!(
                "In the per-class sample, the median agent commit is {:.1} days {way}.",
                days.abs()
            ))
        });
        let top = repository.top_classes.iter().map(|class| {
            format!(
                "{} ({} of {})",
                class.name,
                percent(class.agent.share),
                number(class.agent.of)
            )
        });
        let top = Some(top.collect::<Vec<_>>().join(", ")).filter(|top| !top.is_empty());
        document.list(
            offset.into_iter().chain([
                matched("Month-matched", "month", &repository.month_matched),
                matched("Within author", "author", &repository.within_author),
                format!(
                    "Agents' top classes: {}.",
                    top.as_deref().unwrap_or("none has 5 commits")
                )
                .into(),
            ]),
        );
    }
    let signs = studies.signs.iter().map(|signs| {
        cells![
            signs.rule.to_string(),
            number(signs.positive),
            number(signs.negative),
            number(signs.within_5_points)
        ]
    });
    document
        .heading("Repositories by their gap")
        .table(Table::new(
            &["", ">positive", ">negative", ">within 5 points"],
            signs,
        ));
    document
}

fn matched(title: &str, unit: &str, cells: &Cells) -> Text {
    if cells.cells == 0 {
        return format!("{title}: no {unit} has enough of both classes.").into();
    }
    let (agent, other) = (number(cells.agent_commits), number(cells.human_commits));
    let (gap, units, higher, lower) = (
        points(cells.gap),
        count(cells.cells, unit),
        cells.agent_higher,
        cells.agent_lower,
    );
    format!(
        "{title}: {gap} over {units} ({agent}/{other} commits); agents are higher in {higher} and lower in {lower}."
    )
    .into()
}

fn contrasts(contrasts: &[Contrast]) -> Table {
    let share = |fraction: Fraction| {
        fraction.share.map_or(UNKNOWN.to_owned(), |share| {
            format!("{} of {}", percent(share), number(fraction.of))
        })
    };
    let line = |contrast: &Contrast| {
        let [plain, resampled] = [contrast.two_proportion, contrast.bootstrap]
            .map(|interval| interval.map(range).unwrap_or_default());
        cells![
            contrast.name.as_str(),
            share(contrast.agent),
            share(contrast.human),
            points(contrast.gap),
            plain,
            resampled
        ]
    };
    let bootstrap = if contrasts
        .iter()
        .any(|contrast| contrast.bootstrap.is_some())
    {
        ">?bootstrap"
    } else {
        ""
    };
    Table::new(
        &[
            "~",
            ">agent",
            ">other",
            ">gap",
            ">two-proportion",
            bootstrap,
        ],
        contrasts.iter().map(line),
    )
}
