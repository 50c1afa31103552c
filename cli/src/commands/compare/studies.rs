//! The published preset's tables.

use git_rework_core::figures::compare::{Contrast, MatchedCells, RepositoryStudy, Signs, Studies};
use git_rework_core::figures::stats::proportions::Fraction;
use git_rework_core::model::words::{UNKNOWN, age, count, number, percent, points};

use crate::render::forest::range;
use crate::render::{Document, Style, Table, Text, cells};

pub fn document(studies: &Studies) -> Document {
    let mut document = Document::default();
    document
        .heading("The published preset: shares of commits reworked")
        .paragraph(introduction(studies))
        .table(contrasts(&studies.rules))
        .heading("r1 by path class")
        .table(contrasts(&studies.path_classes));
    for repository in &studies.repositories {
        document
            .heading(Text::from("r1 in ") + Style::Foreign.of(&repository.repository))
            .table(contrasts(&repository.samples))
            .list(remarks(repository));
    }
    document
        .heading("Repositories by their gap")
        .table(signs(&studies.signs));
    document
}

fn introduction(studies: &Studies) -> String {
    let [agent, other] = studies
        .measured_of_sampled
        .map(|fraction| format!("{} of {}", number(fraction.count), number(fraction.of)));
    let [agent_hours, other_hours] = studies.median_hours_to_rework.map(age);
    format!(
        "Measured, of those sampled: {agent} agent and {other} other commits. \
         Median time to rework: {agent_hours} and {other_hours}. \
         These intervals take commits to be independent, and so find gaps too often."
    )
}

fn remarks(repository: &RepositoryStudy) -> Vec<String> {
    let mut remarks = Vec::from_iter(repository.calendar_offset_days.map(calendar_offset));
    remarks.push(matched("Month-matched", "month", &repository.month_matched));
    remarks.push(matched(
        "Within author",
        "author",
        &repository.within_author,
    ));
    remarks.push(top_classes(&repository.top_classes));
    remarks
}

fn calendar_offset(days: f64) -> String {
    let way = if days < 0.0 { "older" } else { "newer" };
    let days = days.abs();
    format!("In the per-class sample, the median agent commit is {days:.1} days {way}.")
}

fn top_classes(classes: &[Contrast]) -> String {
    if classes.is_empty() {
        return "Agents' top classes: none has 5 commits.".to_owned();
    }
    let named: Vec<_> = classes
        .iter()
        .map(|class| format!("{} ({})", class.name, share_of(class.agent)))
        .collect();
    format!("Agents' top classes: {}.", named.join(", "))
}

fn matched(title: &str, unit: &str, cells: &MatchedCells) -> String {
    if cells.cells == 0 {
        return format!("{title}: no {unit} has enough of both classes.");
    }
    format!(
        "{title}: {} over {} ({}/{} commits); agents are higher in {} and lower in {}.",
        points(cells.gap),
        count(cells.cells, unit),
        number(cells.agent_commits),
        number(cells.human_commits),
        cells.agent_higher,
        cells.agent_lower,
    )
}

fn signs(signs: &[Signs]) -> Table {
    let lines = signs.iter().map(|signs| {
        cells![
            signs.rule.to_string(),
            number(signs.positive),
            number(signs.negative),
            number(signs.within_5_points)
        ]
    });
    Table::new(&["", ">positive", ">negative", ">within 5 points"], lines)
}

fn share_of(fraction: Fraction) -> String {
    match fraction.share {
        Some(share) => format!("{} of {}", percent(share), number(fraction.of)),
        None => UNKNOWN.to_owned(),
    }
}

fn contrasts(contrasts: &[Contrast]) -> Table {
    let is_resampled = contrasts
        .iter()
        .any(|contrast| contrast.bootstrap.is_some());
    let bootstrap = if is_resampled { ">?bootstrap" } else { "" };
    let titles = [
        "~",
        ">agent",
        ">other",
        ">gap",
        ">two-proportion",
        bootstrap,
    ];
    Table::new(&titles, contrasts.iter().map(contrast_line))
}

fn contrast_line(contrast: &Contrast) -> Vec<Text> {
    cells![
        contrast.name.as_str(),
        share_of(contrast.agent),
        share_of(contrast.human),
        points(contrast.gap),
        contrast.two_proportion.map(range).unwrap_or_default(),
        contrast.bootstrap.map(range).unwrap_or_default(),
    ]
}
