//! A gap with its interval, and what it shows.

use serde::Serialize;
use strum::Display;

use crate::figures::stats::{Clustering, Fit, survives_looks, tidy};
use crate::model::{Name, share};

/// A verdict needs this many matched commits on each side.
pub const LEAST_COMMITS: usize = 30;
/// A verdict needs matched commits in this many weeks.
pub const LEAST_WEEKS: usize = 5;
pub(super) const EMPTY_COHORT: &str = "a cohort has no commit";

/// What a comparison shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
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
    /// The agent rate, over the mix of work that both cohorts share.
    pub agent_loss: Option<f64>,
    /// The unmarked rate, over the same mix.
    pub human_loss: Option<f64>,
    /// The share of agent commits that found a match.
    pub agent_matched: Option<f64>,
    /// The share of unmarked commits that found a match.
    pub human_matched: Option<f64>,
    /// The clustering that gave the widest interval.
    pub clustered_by: Option<Clustering>,
    /// The agent rate over the unmarked one.
    pub ratio: Option<f64>,
    /// The low end of the ratio's 95% interval. It has none if the unmarked rate might be zero.
    pub ratio_low: Option<f64>,
    /// Its high end.
    pub ratio_high: Option<f64>,
    /// The smallest true gap that this data would find four times in five.
    pub detectable_gap: Option<f64>,
    #[serde(skip)]
    p_value: Option<f64>,
}

impl Estimate {
    pub(super) fn of(fit: &Fit) -> Self {
        let interval = fit
            .interval()
            .map(|ends| ends.map(|end| tidy(end.clamp(-1.0, 1.0))));
        let is_enough =
            fit.matched.iter().all(|&commits| commits >= LEAST_COMMITS) && spans_enough(fit);
        let verdict = match interval.filter(|_| is_enough) {
            None => Verdict::TooLittleData,
            Some([low, _]) if low > 0.0 => Verdict::AgentHigher,
            Some([_, high]) if high < 0.0 => Verdict::AgentLower,
            Some(_) => Verdict::NoClearDifference,
        };
        let ratios = fit.ratio_interval();
        Self {
            gap: fit.difference().map(tidy),
            low: interval.map(|[low, _]| low),
            high: interval.map(|[_, high]| high),
            agent_commits: fit.matched[0],
            human_commits: fit.matched[1],
            verdict,
            agent_loss: fit.rates.map(|[agent, _]| tidy(agent)),
            human_loss: fit.rates.map(|[_, human]| tidy(human)),
            agent_matched: share(fit.matched[0], fit.commits[0]),
            human_matched: share(fit.matched[1], fit.commits[1]),
            clustered_by: fit.clustering(),
            ratio: fit.ratio().map(tidy),
            ratio_low: ratios.map(|[low, _]| tidy(low)),
            ratio_high: ratios.map(|[_, high]| tidy(high)),
            // Without any spread, nothing is known of what could be found.
            detectable_gap: fit
                .detectable()
                .map(tidy)
                .filter(|&gap| gap > 0.0 && gap <= 1.0),
            p_value: fit.p_value(),
        }
    }

    /// Whether it rests on enough data for a verdict.
    pub fn is_judged(&self) -> bool {
        self.verdict != Verdict::TooLittleData
    }

    /// Whether it rests on enough data, and its interval is clear of zero.
    pub fn is_clear(&self) -> bool {
        matches!(self.verdict, Verdict::AgentHigher | Verdict::AgentLower)
    }

    /// Whether it stays clear as one of so many estimates.
    pub(super) fn stands_out_among(&self, looks: usize) -> bool {
        self.is_clear()
            && self
                .p_value
                .is_some_and(|p_value| survives_looks(p_value, looks))
    }

    /// Whether its interval is clear of zero on the side opposite to `verdict`.
    pub(super) fn reverses(&self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::AgentHigher => self.high.is_some_and(|high| high < 0.0),
            Verdict::AgentLower => self.low.is_some_and(|low| low > 0.0),
            Verdict::NoClearDifference | Verdict::TooLittleData => false,
        }
    }

    /// The matched commits of the smaller side.
    pub fn fewer_commits(&self) -> usize {
        self.agent_commits.min(self.human_commits)
    }
}

/// Whether a fit covers enough time for a verdict.
pub(super) fn spans_enough(fit: &Fit) -> bool {
    fit.weeks >= LEAST_WEEKS && !fit.lacks_months
}

/// An estimate under a name: a control, a repository or an agent.
#[derive(Clone, Debug, Serialize)]
pub struct NamedEstimate {
    pub name: Name,
    pub description: String,
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Why there is no gap.
    pub not_computed: Option<&'static str>,
    /// Whether the gap stays clear after allowing for how many were looked at. `None` for a control.
    pub stands_out: Option<bool>,
}

impl NamedEstimate {
    /// `if_empty` says why a side has no commit.
    pub(super) fn new(name: &str, description: String, fit: &Fit, if_empty: &'static str) -> Self {
        let why = if fit.commits.contains(&0) {
            if_empty
        } else {
            "no like work in both cohorts"
        };
        Self {
            name: name.into(),
            description,
            estimate: Estimate::of(fit),
            not_computed: fit.rates.is_none().then_some(why),
            stands_out: None,
        }
    }

    pub(super) fn mark_those_that_stand_out(entries: &mut [Self]) {
        let looks = count_judged(entries);
        for entry in entries {
            entry.stands_out = Some(entry.estimate.stands_out_among(looks));
        }
    }
}

/// How many have enough data for a verdict.
pub(super) fn count_judged(entries: &[NamedEstimate]) -> usize {
    entries
        .iter()
        .filter(|entry| entry.estimate.is_judged())
        .count()
}

pub(super) fn count_agreeing(entries: &[NamedEstimate], verdict: Verdict) -> usize {
    let estimates = entries.iter().map(|entry| &entry.estimate);
    estimates
        .filter(|estimate| estimate.is_judged() && estimate.verdict == verdict)
        .count()
}
