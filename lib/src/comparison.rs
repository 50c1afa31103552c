//! Agent against unmarked work.

use git_rework_core::figures::compare as figures;
use git_rework_core::model::FindingKind;
use git_rework_core::pipeline::Dataset;
use serde::Serialize;
use strum::Display;

use crate::row::Row;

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
    /// No verdict: a cohort has too few commits or weeks, or the rows cannot be compared.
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
    // These are only serialized.
    agent_loss: Option<f64>,
    human_loss: Option<f64>,
    agent_matched: Option<f64>,
    human_matched: Option<f64>,
    clustered_by: Option<String>,
    /// The agent rate over the unmarked one.
    pub ratio: Option<f64>,
    /// The low end of the ratio's 95% interval. It has none if the unmarked rate might be zero.
    pub ratio_low: Option<f64>,
    /// Its high end.
    pub ratio_high: Option<f64>,
    /// The smallest true gap that this data would find four times in five.
    pub detectable_gap: Option<f64>,
}

/// The result of [`compare`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Conclusion {
    /// What the adjusted gap shows.
    pub verdict: Verdict,
    /// Whether a control reverses the verdict, most controls fail to support it, or leaving out one
    /// author changes it.
    pub fragile: bool,
    /// The verdict and its uncertainty, in a few sentences.
    pub summary: String,
    /// The gap in line loss between commits of the same repository, month, path class and size.
    pub adjusted: Estimate,
    /// The gap in the share of commits that needed a fix or a revert, matched in the same way.
    pub corrections: Estimate,
}

/// Compares agent with unmarked commits, over rows of one or more repositories.
///
/// A commit that is in several repositories, such as a fork and its source, counts once. Rows made
/// with different presets, windows, lookbacks or paths give [`Verdict::TooLittleData`] and no gap,
/// and the summary names the difference.
pub fn compare(rows: &[Row]) -> Conclusion {
    let rows = rows.iter().map(|row| row.0.clone()).collect();
    match Dataset::of_rows(rows, Vec::new()) {
        Ok(dataset) => Conclusion::of(&dataset),
        Err(error) => Conclusion::refused(error.cause()),
    }
}

impl Conclusion {
    fn of(dataset: &Dataset) -> Self {
        let mut conclusion = Self::from_core(figures::compare(&dataset.rows));
        // The caller has had every other doubt from `analyze`.
        for finding in &dataset.findings {
            if finding.kind == FindingKind::MixedFilters {
                conclusion.summary += &format!(" {finding}");
            }
        }
        conclusion
    }

    fn refused(cause: &str) -> Self {
        Self {
            summary: format!("No verdict: {cause}. Analyse them with the same options."),
            ..Self::from_core(figures::compare(&[]))
        }
    }

    fn from_core(conclusion: figures::Conclusion) -> Self {
        Self {
            verdict: Verdict::from_core(conclusion.verdict),
            fragile: conclusion.fragile,
            summary: conclusion.summary,
            adjusted: Estimate::from_core(&conclusion.adjusted),
            corrections: Estimate::from_core(&conclusion.corrections),
        }
    }
}

impl Estimate {
    fn from_core(estimate: &figures::Estimate) -> Self {
        Self {
            gap: estimate.gap,
            low: estimate.low,
            high: estimate.high,
            agent_commits: estimate.agent_commits,
            human_commits: estimate.human_commits,
            verdict: Verdict::from_core(estimate.verdict),
            agent_loss: estimate.agent_loss,
            human_loss: estimate.human_loss,
            agent_matched: estimate.agent_matched,
            human_matched: estimate.human_matched,
            clustered_by: estimate
                .clustered_by
                .map(|clustering| clustering.to_string()),
            ratio: estimate.ratio,
            ratio_low: estimate.ratio_low,
            ratio_high: estimate.ratio_high,
            detectable_gap: estimate.detectable_gap,
        }
    }
}

impl Verdict {
    fn from_core(verdict: figures::Verdict) -> Self {
        match verdict {
            figures::Verdict::AgentHigher => Self::AgentHigher,
            figures::Verdict::AgentLower => Self::AgentLower,
            figures::Verdict::NoClearDifference => Self::NoClearDifference,
            figures::Verdict::TooLittleData => Self::TooLittleData,
        }
    }
}
