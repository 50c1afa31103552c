//! Agent against unmarked work: the adjusted gap, its controls, and the verdict.

mod controls;
mod design;
mod estimate;
mod groups;
mod headline;
mod items;
mod matching;
mod studies;
mod trend;
mod unit;
mod wording;

use rustc_hash::FxHashMap;
use serde::Serialize;

use self::design::{Design, Sides};
pub use self::estimate::{Estimate, LEAST_COMMITS, LEAST_WEEKS, NamedEstimate, Verdict};
use self::estimate::{count_agreeing, count_judged};
pub use self::groups::{Matchup, Rival, Rivals};
pub use self::headline::Fragility;
use self::headline::Headline;
pub use self::items::{Item, ItemMatching};
pub use self::matching::HEAVIEST;
pub(crate) use self::matching::{SIZE_NAMES, size_class};
use self::studies::StudiesTally;
pub use self::studies::{Contrast, MatchedCells, RepositoryStudy, Signs, Studies};
pub use self::trend::{Direction, Drift, InstructionChange, MonthLoss, Split, Trend, TrendMonth};
use self::unit::UnitMaker;
pub use self::wording::Wording;
use crate::figures::period::{Period, StaleCopy};
use crate::model::options::DEFAULT_WINDOW;
use crate::model::{Finding, Name, Preset, Result, Row, SCHEMA, Time};
use crate::pipeline::{Pool, by_repository};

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
    /// With `split_at`, commits from then on are compared with those before, whoever wrote them.
    pub fn of_pool(pool: &dyn Pool, split_at: Option<Time>) -> Result<Self> {
        let mut material = Material::new(pool.most_rows(), split_at);
        let mut last_landings = FxHashMap::default();
        pool.each_repository(&mut |rows| {
            material.add(rows);
            last_landings.insert(rows[0].repository.clone(), rows[0].landed_at);
        })?;
        let doubts = pool.findings().iter().filter(|finding| finding.is_doubt);
        Ok(Self {
            findings: doubts.cloned().collect(),
            stale: StaleCopy::all(pool.origins(), &last_landings),
            ..Self::of_material(material)
        })
    }

    /// The same for any rows. It knows of no findings and no stale copies.
    pub fn of(rows: &[Row], split_at: Option<Time>) -> Self {
        let mut material = Material::new(rows.len(), split_at);
        for rows in by_repository(rows) {
            material.add(&rows);
        }
        Self::of_material(material)
    }

    fn of_material(material: Material) -> Self {
        let split_at = material.split_at;
        let units = material.units.finish();
        let sides = split_at.map_or(Sides::Cohorts, Sides::Date);
        let headline = Headline::new(Design::new(sides, &units), &units);
        let design = &headline.design;
        let adjusted = &headline.estimate;
        let controls = controls::all(&headline, material.window);
        let fragility = headline.fragility(&controls);
        let wording = Wording::of(&headline, &controls, fragility, split_at);
        let repositories = groups::each_repository(design, &units, &material.repositories);
        let by_agent = Rivals::among_agents(&units);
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
            period: material.period,
            measured_commits: headline.fit.commits,
            cohorts: if split_at.is_some() {
                ["after", "before"]
            } else {
                ["agent", "unmarked"]
            },
            split_at,
            split: split_at.map(|date| Split::of(design, &units, date)),
            ruled_out: ruled_out(adjusted),
            controls_judged: count_judged(&controls),
            controls_agreeing: count_agreeing(&controls, adjusted.verdict),
            warnings: wording::warnings(&headline, &controls),
            controls,
            agents: if split_at.is_some() {
                Vec::new()
            } else {
                groups::each_agent(&by_agent.used, &units)
            },
            sign_reversals: count_sign_reversals(&repositories, adjusted),
            repositories,
            trend: Trend::of(&units, material.instruction_changes),
            by_agent,
            by_model: Rivals::among_models(&units),
            published: material.studies.map(StudiesTally::finish),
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

/// What a comparison takes from its rows.
struct Material {
    split_at: Option<Time>,
    window: u32,
    units: UnitMaker,
    /// By their numbers.
    repositories: Vec<Name>,
    period: Option<Period>,
    instruction_changes: Vec<InstructionChange>,
    studies: Option<StudiesTally>,
}

impl Material {
    fn new(most_rows: usize, split_at: Option<Time>) -> Self {
        Self {
            split_at,
            window: DEFAULT_WINDOW,
            units: UnitMaker::with_room_for(most_rows),
            repositories: Vec::new(),
            period: None,
            instruction_changes: Vec::new(),
            studies: None,
        }
    }

    /// Takes the rows of one repository, which has some.
    fn add(&mut self, rows: &[&Row]) {
        let Row {
            repository, run, ..
        } = rows[0];
        self.window = run.window;
        self.units.add(self.repositories.len() as u32, rows);
        self.repositories.push(repository.clone());
        self.period = Period::widened(self.period, rows);
        self.instruction_changes
            .extend(rows.iter().copied().filter_map(InstructionChange::of));
        if run.preset == Preset::Published && self.split_at.is_none() {
            self.studies.get_or_insert_default().add(repository, rows);
        }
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
