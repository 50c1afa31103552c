//! A comparison in plain sentences.

use super::{Comparison, LEAST_COMMITS, LEAST_WEEKS, Named, Verdict};
use crate::figures::stats::gap::{Clustering, Gap, LEAST_CLUSTERS, Observation, THIN_CELL};
use crate::model::words::{count, number, percent, points};
use crate::model::{Time, share};

const CEILING: f64 = 0.9;

pub(super) fn fragility(reversing: Option<&Named>, hinges_on_author: bool) -> Option<String> {
    let reversed = reversing.map(|control| {
        format!(
            "This is fragile: one control ({}) reverses it.",
            control.description
        )
    });
    reversed
        .or(hinges_on_author
            .then(|| "This is fragile: leaving out one author changes it.".to_owned()))
}

/// The verdict in a few words, and what stands behind it.
pub(super) fn summary(
    comparison: &Comparison,
    gap: &Gap,
    fragility: Option<String>,
) -> (String, String) {
    let adjusted = &comparison.conclusion.adjusted;
    let (first, second) = match comparison.split_at {
        Some(date) => (format!("commits from {} on", date.date()), "earlier ones"),
        None => ("agent commits".to_owned(), "unmarked ones"),
    };
    let subject = if comparison.split_at.is_some() {
        "Later work"
    } else {
        "Agent work"
    };
    let (title, figures) = match (
        adjusted.verdict,
        adjusted.gap.zip(adjusted.low.zip(adjusted.high)),
    ) {
        (Verdict::AgentHigher, Some(figures)) => (format!("{subject} loses more lines."), figures),
        (Verdict::AgentLower, Some(figures)) => (format!("{subject} loses fewer lines."), figures),
        (Verdict::NoClearDifference, Some(figures)) => ("No clear difference.".to_owned(), figures),
        _ => {
            return (
                "Too little data to compare.".to_owned(),
                shortage(comparison, gap),
            );
        }
    };
    let detail = match [adjusted.agent_loss, adjusted.human_loss] {
        [Some(0.0), Some(0.0)] => "For like work, neither cohort lost a line.".to_owned(),
        [Some(1.0), Some(1.0)] => "For like work, both cohorts lost every line.".to_owned(),
        _ => {
            let (gap, (low, high)) = figures;
            let size = |value: f64| points(value.abs()).trim_start_matches('+').to_owned();
            let way = |value: f64| if value < 0.0 { "fewer" } else { "more" };
            let ruled_out = comparison
                .ruled_out
                .map(|limit| format!(" A gap of over {} points is ruled out.", size(limit)));
            format!(
                "For like work, {first} lost {} points {} of their lines than {second} (95%: {} {} to {} {}).{} {} of {} agree.",
                size(gap),
                way(gap),
                size(low),
                way(low),
                size(high),
                way(high),
                ruled_out.unwrap_or_default(),
                comparison.controls_agreeing,
                count(comparison.controls_judged, "control"),
            )
        }
    };
    (
        title,
        [detail]
            .into_iter()
            .chain(fragility)
            .collect::<Vec<_>>()
            .join(" "),
    )
}

fn shortage(comparison: &Comparison, gap: &Gap) -> String {
    let [first, second] = if comparison.split_at.is_some() {
        ["later", "earlier"]
    } else {
        comparison.cohorts
    };
    match (gap.commits, comparison.split_at) {
        ([0, 0], _) => {
            "No commit by an agent or a person has counted lines and a finished window.".to_owned()
        }
        ([0, _], None) => "No measured commit has an agent's marker.".to_owned(),
        ([_, 0], None) => "No measured commit is unmarked.".to_owned(),
        ([0, _], Some(date)) => format!("No measured commit landed from {} on.", date.date()),
        ([_, 0], Some(date)) => format!("No measured commit landed before {}.", date.date()),
        _ if gap.matched.iter().all(|&commits| commits >= LEAST_COMMITS)
            && gap.weeks >= LEAST_WEEKS =>
        {
            "All of one cohort's like work landed in a single week.".to_owned()
        }
        _ => format!(
            "{} {first} and {} {second} commits are like work, over {}. A verdict needs {LEAST_COMMITS} of each, over {LEAST_WEEKS} weeks.",
            number(gap.matched[0]),
            number(gap.matched[1]),
            count(gap.weeks, "week"),
        ),
    }
}

fn key_authors_share(gap: &Gap, observations: &[Observation]) -> Option<f64> {
    let author = *gap.authors.first()?;
    let weight = |observation: &Observation| u64::from(observation.weight);
    let own = observations
        .iter()
        .filter(|observation| observation.clusters[Clustering::Author as usize] == author);
    share(
        own.map(weight).sum::<u64>(),
        observations.iter().map(weight).sum::<u64>(),
    )
}

pub(super) fn warnings(
    gap: &Gap,
    observations: &[Observation],
    controls: &[Named],
    split_at: Option<Time>,
) -> Vec<String> {
    let mut warnings = Vec::new();
    if split_at.is_some() {
        warnings.push(
            "Months cannot be matched across a date, so whatever else changed then is part of the gap.".to_owned(),
        );
    }
    if gap.margin.is_some() && !gap.is_clustered_by_author {
        let why = if gap.authors.len() < LEAST_CLUSTERS {
            format!("there are under {LEAST_CLUSTERS} authors")
        } else {
            "one author holds a whole cohort".to_owned()
        };
        warnings.push(format!(
            "The interval is by weeks alone, as {why}. It says nothing of other people's work."
        ));
    }
    if let Some((_, Clustering::Author)) = gap.margin
        && let Some(held) = key_authors_share(gap, observations).filter(|&held| held > 0.5)
    {
        warnings.push(format!(
            "One author holds {} of the weight, so the interval is wide and can hide a real gap. Pool more repositories.",
            percent(Some(held))
        ));
    }
    let is_at_ceiling = |control: &&Named| {
        control.estimate.agent_loss > Some(CEILING) && control.estimate.human_loss > Some(CEILING)
    };
    let at_ceiling: Vec<_> = controls
        .iter()
        .filter(is_at_ceiling)
        .map(|control| &*control.name)
        .collect();
    if gap
        .losses
        .is_some_and(|losses| losses.iter().all(|&loss| loss > CEILING))
    {
        warnings
            .push("Ceiling: both cohorts lost over 90% of their lines, which leaves little room for a gap.".to_owned());
    } else if !at_ceiling.is_empty() {
        warnings.push(format!(
            "Ceiling: both cohorts are over 90% under {}, which leaves little room for a gap.",
            at_ceiling.join(", ")
        ));
    }
    if gap.thin_strata > 0 {
        let (thin, all) = (number(gap.thin_strata), count(gap.strata, "matched cell"));
        warnings.push(format!(
            "Small cells: in {thin} of {all}, a cohort has under {THIN_CELL} commits."
        ));
    }
    warnings
}
