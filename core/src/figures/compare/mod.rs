//! Agent against unmarked work: the adjusted gap, its controls, and the verdict.

mod controls;
mod design;
pub mod studies;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use strum::Display;

use self::design::{Design, Unit};
pub use self::design::{SIZE_NAMES, size_class};
use self::studies::Studies;
use crate::figures::stats::gap::{self, Clustering, Gap, Observation};
use crate::model::SCHEMA;
use crate::model::{Finding, Name, Preset, Row, Time, share};
use crate::pipeline::Dataset;

pub const LEAST_COMMITS: usize = 30;
const LEAST_WEEKS: usize = 5;
/// Each author is left out in turn while that takes no more than this many observations; else the most influential.
const LEAVE_OUT_BUDGET: usize = 2_000_000;
const ALWAYS_LEFT_OUT: usize = 3;

/// What a comparison shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// Agent commits lost more of their lines, with an interval clear of zero.
    AgentHigher,
    /// Agent commits lost fewer.
    AgentLower,
    /// The interval holds zero.
    NoClearDifference,
    /// Under 30 matched commits in a cohort, or under 5 weeks.
    TooLittleData,
}

/// A gap between two cohorts. Shares are fractions, and `None` is unknown.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Agent less unmarked.
    pub gap: Option<f64>,
    /// The low end of the 95% interval.
    pub low: Option<f64>,
    /// Its high end.
    pub high: Option<f64>,
    /// Agent commits that found a match.
    pub agent_commits: usize,
    /// Unmarked commits that found a match.
    pub human_commits: usize,
    /// What this estimate alone would say.
    pub verdict: Verdict,
    pub agent_loss: Option<f64>,
    pub human_loss: Option<f64>,
    pub agent_matched: Option<f64>,
    pub human_matched: Option<f64>,
    pub clustered_by: Option<Clustering>,
}

/// The result of [`compare`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Conclusion {
    /// What the adjusted gap shows.
    pub verdict: Verdict,
    /// Whether a control reverses the verdict, or leaving out one author changes it.
    pub fragile: bool,
    /// The verdict and its uncertainty, in a few sentences.
    pub summary: String,
    /// The gap in line loss between commits of the same repository, month, path class and size.
    pub adjusted: Estimate,
}

/// Compares agent with unmarked commits, over rows of one or more repositories made with the same options.
pub fn compare(rows: &[Row]) -> Conclusion {
    Comparison::of(rows, None).conclusion
}

/// An estimate under a name: a control, a repository or an agent.
#[derive(Clone, Debug, Serialize)]
pub struct Named {
    pub name: Name,
    pub description: String,
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Why there is no gap.
    pub not_computed: Option<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub schema: u32,
    #[serde(flatten)]
    pub conclusion: Conclusion,
    /// The first sentence of the summary, and the rest.
    #[serde(skip)]
    pub wording: (String, String),
    /// What the `agent_` and `human_` fields stand for.
    pub cohorts: [&'static str; 2],
    pub split_at: Option<Time>,
    /// With no clear difference, gaps larger than this in either direction are ruled out.
    pub ruled_out: Option<f64>,
    pub controls_judged: usize,
    pub controls_agreeing: usize,
    pub warnings: Vec<String>,
    pub controls: Vec<Named>,
    pub agents: Vec<Named>,
    /// Empty for a single repository.
    pub repositories: Vec<Named>,
    /// Repositories whose gap has the other sign than the pooled one.
    pub sign_reversals: usize,
    pub published: Option<Studies>,
    /// Doubts about the data, such as a repository that could not be read.
    pub findings: Vec<Finding>,
}

impl Estimate {
    fn of(gap: &Gap) -> Self {
        // Rounding noise must not pass for an interval clear of zero, nor differ between platforms.
        let tidy = |value: f64| (value * 1e12).round() / 1e12 + 0.0;
        let end = |sign: f64| {
            gap.gap
                .zip(gap.margin)
                .map(|(gap, (margin, _))| tidy((gap + sign * margin).clamp(-1.0, 1.0)))
        };
        let is_enough =
            gap.matched.iter().all(|&commits| commits >= LEAST_COMMITS) && gap.weeks >= LEAST_WEEKS;
        let verdict = match end(-1.0).zip(end(1.0)).filter(|_| is_enough) {
            None => Verdict::TooLittleData,
            Some((low, _)) if low > 0.0 => Verdict::AgentHigher,
            Some((_, high)) if high < 0.0 => Verdict::AgentLower,
            Some(_) => Verdict::NoClearDifference,
        };
        Self {
            gap: gap.gap.map(tidy),
            low: end(-1.0),
            high: end(1.0),
            agent_commits: gap.matched[0],
            human_commits: gap.matched[1],
            verdict,
            agent_loss: gap.losses.map(|[agent, _]| tidy(agent)),
            human_loss: gap.losses.map(|[_, human]| tidy(human)),
            agent_matched: share(gap.matched[0], gap.commits[0]),
            human_matched: share(gap.matched[1], gap.commits[1]),
            clustered_by: gap.margin.map(|(_, clustering)| clustering),
        }
    }

    fn reverses(&self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::AgentHigher => self.high.is_some_and(|high| high < 0.0),
            Verdict::AgentLower => self.low.is_some_and(|low| low > 0.0),
            _ => false,
        }
    }
}

impl Named {
    fn new(
        name: &str,
        description: impl Into<String>,
        observations: &[Observation],
        if_empty: &'static str,
    ) -> Self {
        let gap = gap::estimate(observations);
        let why = if gap.commits.contains(&0) {
            if_empty
        } else {
            "no like work in both cohorts"
        };
        Self {
            name: name.into(),
            description: description.into(),
            estimate: Estimate::of(&gap),
            not_computed: gap.gap.is_none().then_some(why),
        }
    }
}

const EMPTY_COHORT: &str = "a cohort has no commit";

impl Comparison {
    pub fn of_dataset(dataset: &Dataset, split_at: Option<Time>) -> Self {
        let findings = dataset
            .findings
            .iter()
            .filter(|finding| finding.is_doubt)
            .cloned()
            .collect();
        Self {
            findings,
            ..Self::of(&dataset.rows, split_at)
        }
    }

    /// With `split_at`, commits from then on are compared with those before, whoever wrote them.
    pub fn of(rows: &[Row], split_at: Option<Time>) -> Self {
        let units = Unit::all(rows);
        let design = Design { split_at };
        let observations = design.adjusted(&units);
        let gap = gap::estimate(&observations);
        let adjusted = Estimate::of(&gap);
        let verdict = adjusted.verdict;
        let controls = controls::all(design, &units, &gap, &observations);
        let reversing = controls
            .iter()
            .find(|control| control.estimate.reverses(verdict));
        let hinges_on_author = hinges_on_author(&observations, &gap, verdict);
        let judged = controls
            .iter()
            .map(|control| control.estimate.verdict)
            .filter(|&verdict| verdict != Verdict::TooLittleData);
        let repositories = by_repository(design, &units);
        let opposes = |entry: &&Named| {
            entry
                .estimate
                .gap
                .zip(adjusted.gap)
                .is_some_and(|(own, pooled)| own * pooled < 0.0)
        };
        let is_published = split_at.is_none()
            && rows
                .first()
                .is_some_and(|row| row.run.preset == Preset::Published);

        let fragility = wording::fragility(reversing, hinges_on_author);
        let mut comparison = Self {
            schema: SCHEMA,
            wording: Default::default(),
            cohorts: if split_at.is_some() {
                ["after", "before"]
            } else {
                ["agent", "unmarked"]
            },
            split_at,
            ruled_out: adjusted
                .low
                .zip(adjusted.high)
                .filter(|_| verdict == Verdict::NoClearDifference)
                .map(|(low, high)| high.max(-low)),
            controls_judged: judged.clone().count(),
            controls_agreeing: judged.filter(|&other| other == verdict).count(),
            warnings: wording::warnings(&gap, &observations, &controls, split_at),
            agents: if split_at.is_some() {
                Vec::new()
            } else {
                by_agent(design, &units)
            },
            sign_reversals: repositories.iter().filter(opposes).count(),
            repositories,
            published: is_published.then(|| Studies::of(rows)),
            findings: Vec::new(),
            conclusion: Conclusion {
                verdict,
                fragile: fragility.is_some(),
                summary: String::new(),
                adjusted,
            },
            controls,
        };
        comparison.wording = wording::summary(&comparison, &gap, fragility);
        comparison.conclusion.summary =
            format!("{} {}", comparison.wording.0, comparison.wording.1);
        comparison
    }

    /// Each cohort's line loss over the same mix of work.
    pub fn adjusted_losses(&self) -> [Option<f64>; 2] {
        [
            self.conclusion.adjusted.agent_loss,
            self.conclusion.adjusted.human_loss,
        ]
    }

    /// How much of each cohort found a match.
    pub fn matched_shares(&self) -> [Option<f64>; 2] {
        [
            self.conclusion.adjusted.agent_matched,
            self.conclusion.adjusted.human_matched,
        ]
    }

    pub fn clustered_by(&self) -> Option<Clustering> {
        self.conclusion.adjusted.clustered_by
    }
}

fn without_author(observations: &[Observation], author: u32) -> Vec<Observation> {
    let mut rest = observations.to_vec();
    rest.retain(|observation| observation.clusters[Clustering::Author as usize] != author);
    rest
}

fn hinges_on_author(observations: &[Observation], gap: &Gap, verdict: Verdict) -> bool {
    // Someone who works alone cannot be left out.
    if verdict == Verdict::TooLittleData || gap.authors.len() < 2 {
        return false;
    }
    let affordable = (LEAVE_OUT_BUDGET / observations.len()).max(ALWAYS_LEFT_OUT);
    gap.authors.par_iter().take(affordable).any(|&author| {
        match Estimate::of(&gap::estimate(&without_author(observations, author))).verdict {
            // Less data is no evidence against having found nothing.
            Verdict::TooLittleData => verdict != Verdict::NoClearDifference,
            other => other != verdict,
        }
    })
}

fn by_repository(design: Design, units: &[Unit<'_>]) -> Vec<Named> {
    let mut groups: FxHashMap<&Name, Vec<&Unit<'_>>> = FxHashMap::default();
    units
        .iter()
        .for_each(|unit| groups.entry(&unit.row.repository).or_default().push(unit));
    if groups.len() < 2 {
        return Vec::new();
    }
    let groups = BTreeMap::from_iter(groups).into_par_iter();
    groups
        .map(|(name, units)| Named::new(name, "", &design.adjusted(units), EMPTY_COHORT))
        .collect()
}

fn by_agent(design: Design, units: &[Unit<'_>]) -> Vec<Named> {
    let marked = units
        .iter()
        .filter(|unit| unit.is_agent() && unit.row.is_measured());
    let agents = BTreeSet::from_iter(
        marked
            .flat_map(|unit| &unit.row.agents)
            .collect::<FxHashSet<_>>(),
    );
    let estimate = |agent: &Name| {
        let kept = units
            .iter()
            .filter(|unit| !unit.is_agent() || unit.row.agents.contains(agent));
        Named::new(agent, "", &design.adjusted(kept), EMPTY_COHORT)
    };
    let mut estimates: Vec<_> = agents.into_par_iter().map(estimate).collect();
    estimates.sort_by_key(|entry| std::cmp::Reverse(entry.estimate.agent_commits));
    estimates
}
