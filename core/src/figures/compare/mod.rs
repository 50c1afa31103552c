//! Agent against unmarked work: the adjusted gap, its controls, and the verdict.

mod controls;
mod design;
mod estimate;
mod groups;
mod items;
mod matching;
mod studies;
mod trend;
mod wording;

use serde::Serialize;

pub use self::controls::Fragility;
use self::controls::Headline;
use self::design::{Design, Sides, Unit};
pub use self::estimate::{Estimate, LEAST_COMMITS, LEAST_WEEKS, NamedEstimate, Verdict};
pub use self::groups::{Matchup, Rival, Rivals};
pub use self::items::{Item, ItemMatching};
pub use self::matching::HEAVIEST;
pub(crate) use self::matching::{SIZE_NAMES, size_class};
pub use self::studies::{Contrast, MatchedCells, RepositoryStudy, Signs, Studies};
pub use self::trend::{Direction, Drift, InstructionChange, MonthLoss, Split, Trend, TrendMonth};
pub use self::wording::Wording;
use crate::figures::period::{Period, StaleCopy};
use crate::model::{Cohort, Finding, Preset, Row, SCHEMA, Time};
use crate::pipeline::Dataset;

/// What a comparison comes to.
#[derive(Clone, Debug, Serialize)]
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

/// Compares agent with unmarked commits, over rows of one or more repositories made with the same
/// options.
pub fn compare(rows: &[Row]) -> Conclusion {
    Comparison::of(rows, None).conclusion
}

/// Everything that `compare` shows.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub schema: u32,
    #[serde(flatten)]
    pub conclusion: Conclusion,
    #[serde(skip)]
    pub wording: Wording,
    pub fragility: Option<Fragility>,
    /// When the measured commits landed.
    pub period: Option<Period>,
    /// The commits of each side, matched or not.
    pub measured_commits: [usize; 2],
    /// What the `agent_` and `human_` fields stand for.
    pub cohorts: [&'static str; 2],
    pub split_at: Option<Time>,
    pub split: Option<Split>,
    /// With no clear difference, gaps larger than this in either direction are ruled out.
    pub ruled_out: Option<f64>,
    pub controls_judged: usize,
    pub controls_agreeing: usize,
    pub warnings: Vec<String>,
    pub controls: Vec<NamedEstimate>,
    /// Each against unmarked work.
    pub agents: Vec<NamedEstimate>,
    /// Empty for a single repository.
    pub repositories: Vec<NamedEstimate>,
    /// Repositories whose gap has the other sign than the pooled one.
    pub sign_reversals: usize,
    pub trend: Trend,
    pub by_agent: Rivals,
    pub by_model: Rivals,
    pub published: Option<Studies>,
    /// Doubts about the data, such as a repository that could not be read.
    pub findings: Vec<Finding>,
    pub stale: Vec<StaleCopy>,
}

impl Comparison {
    pub fn of_dataset(dataset: &Dataset, split_at: Option<Time>) -> Self {
        let doubts = dataset.findings.iter().filter(|finding| finding.is_doubt);
        Self {
            findings: doubts.cloned().collect(),
            stale: StaleCopy::all(dataset),
            ..Self::of(&dataset.rows, split_at)
        }
    }

    /// With `split_at`, commits from then on are compared with those before, whoever wrote them.
    pub fn of(rows: &[Row], split_at: Option<Time>) -> Self {
        let units = Unit::all(rows);
        let sides = split_at.map_or(Sides::Cohorts, Sides::Date);
        let headline = Headline::new(Design::new(sides, &units), &units);
        let design = &headline.design;
        let adjusted = &headline.estimate;
        let controls = headline.controls();
        let fragility = headline.fragility(&controls);
        let wording = Wording::of(&headline, &controls, fragility, split_at);
        let repositories = groups::each_repository(design, &units);
        let agent_units = Unit::measured_in(&units, Cohort::Agent);
        let by_agent = Rivals::among_agents(&agent_units);
        let is_published = rows
            .first()
            .is_some_and(|row| row.run.preset == Preset::Published);
        Self {
            schema: SCHEMA,
            conclusion: Conclusion {
                verdict: adjusted.verdict,
                fragile: fragility.is_some(),
                summary: format!("{} {}", wording.title, wording.detail),
                adjusted: adjusted.clone(),
                corrections: Estimate::of(&design.fit(&design.corrections(&units))),
            },
            wording,
            fragility,
            period: Period::of(rows.iter()),
            measured_commits: headline.fit.commits,
            cohorts: if split_at.is_some() {
                ["after", "before"]
            } else {
                ["agent", "unmarked"]
            },
            split_at,
            split: split_at.map(|date| Split::of(design, &units, date)),
            ruled_out: ruled_out(adjusted),
            controls_judged: controls::count_judged(&controls),
            controls_agreeing: controls::count_agreeing(&controls, adjusted.verdict),
            warnings: wording::warnings(&headline, &controls),
            controls,
            agents: if split_at.is_some() {
                Vec::new()
            } else {
                groups::each_agent(&by_agent.used, &units)
            },
            sign_reversals: count_sign_reversals(&repositories, adjusted),
            repositories,
            trend: Trend::of(rows, &units),
            by_agent,
            by_model: Rivals::among_models(&agent_units),
            published: (is_published && split_at.is_none()).then(|| Studies::of(rows)),
            findings: Vec::new(),
            stale: Vec::new(),
        }
    }

    /// Whether the control with a window of so many days has enough data for a verdict.
    pub(crate) fn is_judged_within(&self, days: u32) -> bool {
        let name = controls::window_control(days);
        self.controls
            .iter()
            .any(|control| *control.name == name && control.estimate.is_judged())
    }
}

fn ruled_out(estimate: &Estimate) -> Option<f64> {
    let widest = estimate.high?.max(-estimate.low?);
    (estimate.verdict == Verdict::NoClearDifference).then_some(widest)
}

fn count_sign_reversals(repositories: &[NamedEstimate], pooled: &Estimate) -> usize {
    let gaps = repositories
        .iter()
        .filter_map(|entry| entry.estimate.gap.zip(pooled.gap));
    gaps.filter(|(own, pooled)| own * pooled < 0.0).count()
}
