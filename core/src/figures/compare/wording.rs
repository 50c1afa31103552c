//! A comparison in sentences, as the API and the JSON carry it.

use super::estimate::{
    Estimate, LEAST_COMMITS, LEAST_WEEKS, NamedEstimate, Verdict, count_agreeing, count_judged,
};
use super::headline::{Fragility, Headline};
use crate::figures::stats::{Clustering, Fit, LEAST_CLUSTERS, THIN_CELL};
use crate::model::Time;
use crate::model::words::{count, number, percent, points, times};

const CEILING: f64 = 0.9;

/// The verdict in a few words, and what stands behind it.
#[derive(Clone, Debug, Default)]
pub struct Wording {
    pub title: String,
    pub detail: String,
}

/// What the two sides are called.
struct SideNames {
    work: &'static str,
    first: String,
    second: &'static str,
}

impl SideNames {
    fn new(split_at: Option<Time>) -> Self {
        match split_at {
            Some(date) => Self {
                work: "Later work",
                first: format!("commits from {} on", date.date()),
                second: "earlier ones",
            },
            None => Self {
                work: "Agent work",
                first: "agent commits".to_owned(),
                second: "unmarked ones",
            },
        }
    }
}

impl Wording {
    pub(super) fn of(
        headline: &Headline<'_>,
        controls: &[NamedEstimate],
        fragility: Option<Fragility>,
        split_at: Option<Time>,
    ) -> Self {
        let estimate = &headline.estimate;
        let names = SideNames::new(split_at);
        let title = match estimate.verdict {
            Verdict::AgentHigher => format!("{} loses more lines.", names.work),
            Verdict::AgentLower => format!("{} loses fewer lines.", names.work),
            Verdict::NoClearDifference => "No clear difference.".to_owned(),
            Verdict::TooLittleData => {
                return Self {
                    title: "Too little data to compare.".to_owned(),
                    detail: shortage(&headline.fit, split_at),
                };
            }
        };
        let mut sentences = match [estimate.agent_loss, estimate.human_loss] {
            [Some(0.0), Some(0.0)] => vec!["For like work, neither cohort lost a line.".to_owned()],
            [Some(1.0), Some(1.0)] => {
                vec!["For like work, both cohorts lost every line.".to_owned()]
            }
            _ => {
                let mut sentences = vec![gap(estimate, &names)];
                sentences.extend(bound(estimate, &names));
                sentences.extend(ratio(estimate));
                sentences.push(format!(
                    "{} of {} agree.",
                    count_agreeing(controls, estimate.verdict),
                    count(count_judged(controls), "control"),
                ));
                sentences
            }
        };
        sentences
            .extend(fragility.map(|fragility| why_fragile(fragility, controls, estimate.verdict)));
        Self {
            title,
            detail: sentences.join(" "),
        }
    }
}

fn gap(estimate: &Estimate, names: &SideNames) -> String {
    format!(
        "For like work, {} lost {} of their lines and {} {}: a gap of {} percentage points \
         (95% interval {} to {}).",
        names.first,
        percent(estimate.agent_loss),
        names.second,
        percent(estimate.human_loss),
        points(estimate.gap),
        points(estimate.low),
        points(estimate.high),
    )
}

/// How much worse the first side could be, where no difference is clear.
fn bound(estimate: &Estimate, names: &SideNames) -> Option<String> {
    let high = estimate
        .high
        .filter(|_| estimate.verdict == Verdict::NoClearDifference)?;
    Some(if high < 1.0 {
        format!(
            "{} is at most {:.1} points worse.",
            names.work,
            high * 100.0
        )
    } else {
        "The interval is too wide to rule out any gap.".to_owned()
    })
}

fn ratio(estimate: &Estimate) -> Option<String> {
    let ends = estimate.ratio_low.zip(estimate.ratio_high);
    let interval = ends.map(|(low, high)| format!(" ({} to {})", times(low), times(high)));
    Some(format!(
        "The ratio is {}{}.",
        times(estimate.ratio?),
        interval.unwrap_or_default()
    ))
}

fn why_fragile(fragility: Fragility, controls: &[NamedEstimate], verdict: Verdict) -> String {
    let why = match fragility {
        Fragility::Reversed => {
            let reversing = controls
                .iter()
                .find(|control| control.estimate.reverses(verdict));
            let description = reversing.map_or("", |control| &control.description);
            format!("one control ({description}) reverses it")
        }
        Fragility::Unsupported => "most controls fail to support it".to_owned(),
        Fragility::OneAuthor => "leaving out one author changes it".to_owned(),
    };
    format!("This is fragile: {why}.")
}

/// Why there is no verdict. The report prints it too, so it holds no term of art.
fn shortage(fit: &Fit, split_at: Option<Time>) -> String {
    match (fit.commits, split_at) {
        ([0, 0], _) => {
            "No commit by an agent or a person has added lines and is old enough.".to_owned()
        }
        ([0, _], None) => "No measured commit has an agent's marker.".to_owned(),
        ([_, 0], None) => "Every measured commit has an agent's marker.".to_owned(),
        ([0, _], Some(date)) => format!("No measured commit landed from {} on.", date.date()),
        ([_, 0], Some(date)) => format!("No measured commit landed before {}.", date.date()),
        _ if fit.weeks < LEAST_WEEKS
            || fit.matched.iter().any(|&commits| commits < LEAST_COMMITS) =>
        {
            few_matches(fit, split_at.is_some())
        }
        _ if fit.lacks_months => {
            "A verdict needs measured commits from two calendar months on each \
            side of the date, since one rewrite can colour a whole month."
                .to_owned()
        }
        _ => "All comparable commits of one side landed in a single week.".to_owned(),
    }
}

fn few_matches(fit: &Fit, is_by_date: bool) -> String {
    let [first, second] = fit.matched.map(number);
    let found = if is_by_date {
        format!("{first} later and {second} earlier commits have a match in size and kind of file")
    } else {
        format!(
            "{first} agent and {second} other commits have a match in size, kind of file and month"
        )
    };
    format!(
        "{found}, over {}. A verdict needs {LEAST_COMMITS} of each, over {LEAST_WEEKS} weeks.",
        count(fit.weeks, "week"),
    )
}

pub(super) fn warnings(headline: &Headline<'_>, controls: &[NamedEstimate]) -> Vec<String> {
    let by_date = headline.design.is_by_date().then(|| {
        "Months cannot be matched across a date, so whatever else changed then is part of the gap.".to_owned()
    });
    let warnings = [
        by_date,
        few_authors(&headline.fit),
        main_authors(headline),
        dominant_author(headline),
        ceiling(&headline.estimate, controls),
        small_cells(&headline.fit),
    ];
    warnings.into_iter().flatten().collect()
}

fn few_authors(fit: &Fit) -> Option<String> {
    fit.clustering()
        .filter(|_| !fit.is_clustered_by(Clustering::Author))?;
    let why = if fit.people < LEAST_CLUSTERS {
        format!("there are under {LEAST_CLUSTERS} authors")
    } else {
        "one author holds a whole cohort".to_owned()
    };
    let months = if fit.is_clustered_by(Clustering::Month) {
        " and months"
    } else {
        ""
    };
    Some(format!(
        "The interval is by weeks{months} alone, as {why}. It says nothing of other people's work."
    ))
}

fn main_authors(headline: &Headline<'_>) -> Option<String> {
    let matters = headline.design.has_main_authors() && headline.fit.people > 1;
    matters.then(|| {
        "An author who holds over a fifth of a repository's work is compared only with themselves, \
         and the gap is in good part theirs."
            .to_owned()
    })
}

/// Someone who holds most of the weight and is no main author, for lack of commits on one side.
fn dominant_author(headline: &Headline<'_>) -> Option<String> {
    let share = headline.key_author_share?;
    let is_why_wide = headline.fit.clustering() == Some(Clustering::Author) && share > 0.5;
    is_why_wide.then(|| {
        format!(
            "One author holds {} of the weight, so the interval is wide and can hide a real gap. \
             Pool more repositories.",
            percent(share),
        )
    })
}

fn is_at_ceiling(estimate: &Estimate) -> bool {
    estimate.agent_loss > Some(CEILING) && estimate.human_loss > Some(CEILING)
}

fn ceiling(adjusted: &Estimate, controls: &[NamedEstimate]) -> Option<String> {
    let names: Vec<_> = controls
        .iter()
        .filter(|control| is_at_ceiling(&control.estimate))
        .map(|control| &*control.name)
        .collect();
    let state = if is_at_ceiling(adjusted) {
        "lost over 90% of their lines".to_owned()
    } else if !names.is_empty() {
        format!("are over 90% under {}", names.join(", "))
    } else {
        return None;
    };
    Some(format!(
        "Ceiling: both cohorts {state}, which leaves little room for a gap."
    ))
}

fn small_cells(fit: &Fit) -> Option<String> {
    (fit.thin_strata > 0).then(|| {
        format!(
            "Small cells: in {} of {} of like work, a cohort has under {THIN_CELL} commits.",
            number(fit.thin_strata),
            count(fit.strata, "group"),
        )
    })
}
