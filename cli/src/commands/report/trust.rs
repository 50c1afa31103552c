//! How far the data can be trusted.

use git_rework_core::figures::report::Report;
use git_rework_core::model::Finding;
use git_rework_core::model::words::{count, number};

use crate::commands::doctor::remedy;
use crate::render::{Style, Text};
use git_rework_core::model::FindingKind;

const FAILURES_NAMED: usize = 5;

/// Says that the result is partial, if it is.
pub fn failures(findings: &[Finding]) -> Option<Text> {
    let failed: Vec<_> = findings
        .iter()
        .filter(|finding| finding.is_failure())
        .map(|finding| &*finding.repository)
        .collect();
    let names = failed
        .iter()
        .take(FAILURES_NAMED)
        .copied()
        .collect::<Vec<_>>()
        .join(", ");
    (!failed.is_empty()).then(|| {
        Style::Caution.of(format!(
            "Partial: {} could not be read: ",
            count(failed.len(), "repository")
        )) + Style::Foreign.of(names)
    })
}

/// A line or two for the screen.
pub fn brief(report: &Report) -> Text {
    let commits = report.commits;
    let mut text = Text::from("Unmarked is not the same as human.");
    let unknown: u32 = report
        .repositories
        .iter()
        .map(|repository| repository.run.unknown_markers)
        .sum();
    if unknown > 0 {
        text =
            text + format!(
                " Found {} that may be an agent's (",
                count(unknown, "unknown marker")
            ) + Style::Code.of("git rework survey")
                + ").";
    }
    let has = |kind| report.findings.iter().any(|finding| finding.kind == kind);
    let repaired: u32 = report
        .repositories
        .iter()
        .map(|repository| repository.run.repaired_dates)
        .sum();
    let has_other_doubt = commits.unmeasurable == 0
        && !has(FindingKind::Shallow)
        && report
            .findings
            .iter()
            .any(|finding| finding.is_doubt && !finding.is_failure());
    let notes = [
        has(FindingKind::Shallow).then(|| "a shallow clone".to_owned()),
        (commits.unmeasurable > 0).then(|| count(commits.unmeasurable, "unmeasurable commit")),
        has_other_doubt.then(|| "some missing data".to_owned()),
        (repaired > 0).then(|| count(repaired, "repaired date")),
    ];
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    if notes.is_empty() {
        text
    } else {
        text + Style::Caution.of(format!(" Mind {}", notes.join(", ")))
            + " ("
            + Style::Code.of("git rework doctor")
            + ")."
    }
}

/// Every finding and warning.
pub fn in_full(report: &Report) -> Vec<Text> {
    let commits = report.commits;
    let mut items = vec![
        Text::from(format!(
            "Of {}, {} measured, {} too young, {} without counted lines and {} unmeasurable.",
            count(commits.total, "commit"),
            number(commits.measured),
            number(commits.too_young),
            number(commits.no_lines),
            number(commits.unmeasurable),
        )),
        "Unmarked is not the same as human: an agent that leaves no marker is not seen, which shrinks any real gap."
            .into(),
    ];
    items.extend(
        report
            .comparison
            .warnings
            .iter()
            .map(|warning| warning.as_str().into()),
    );
    items.extend(report.findings.iter().map(|finding| {
        // The cause of a failure can quote anything.
        let style = if finding.is_failure() || finding.kind == FindingKind::Duplicate {
            Style::Foreign
        } else {
            Style::Plain
        };
        Style::Foreign.of(&finding.repository)
            + ": "
            + style.of(&finding.message)
            + ". "
            + remedy(finding)
    }));
    items
}
