//! Everything that the report shows, in any format, as one value.

pub mod cohort;
mod early;
mod hot_spots;
pub mod reading;
mod table;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use self::cohort::CohortSummary;
use self::early::EarlyRows;
pub use self::early::ShorterWindow;
pub use self::hot_spots::HotSpot;
use self::reading::Reading;
pub use self::table::TableRow;
use crate::figures::compare::{Comparison, LEAST_COMMITS};
use crate::figures::map::{Dimension, Map, MapCell};
use crate::figures::period::Period;
use crate::figures::stats::proportions::Fraction;
use crate::figures::survival::{Curve, Survival};
use crate::model::time::DAY;
use crate::model::{Cohort, Finding, LineCount, Name, Row, Run, SCHEMA, Status};
use crate::pipeline::Dataset;

const FOLDER_DEPTH: usize = 2;
const FOLDERS: usize = 12;
const WORST_FOLDERS: usize = 8;
const EXCERPT_LINES: usize = 24;
/// From this share of commits on, agents' work is nearly all.
const NEARLY_ALL: f64 = 0.9;
/// The same where the rest is too little for a verdict.
const NEARLY_ALL_WITHOUT_VERDICT: f64 = 0.75;

/// A repository that the report is about.
#[derive(Clone, Debug, Serialize)]
pub struct ReportedRepository {
    pub name: Name,
    #[serde(flatten)]
    pub run: Run,
}

/// Commits by their status.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct StatusCounts {
    pub total: usize,
    pub measured: usize,
    pub too_young: usize,
    pub no_lines: usize,
    pub unmeasurable: usize,
    /// With an agent's marker, whatever their status.
    pub marked: usize,
}

/// A reason that people recorded for more than one commit being redone.
#[derive(Clone, Debug, Serialize)]
pub struct RepeatedReason {
    pub reason: Name,
    pub commits: usize,
}

/// What kind of answer the history allows, which decides what the report leads with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Situation {
    /// No commit is inside the lookback, or none was selected.
    NoCommits,
    /// Commits are there, and missing objects leave none measured.
    NothingMeasurable,
    NothingOldEnough,
    /// There are figures for a short window, and no verdict.
    EarlyFigures,
    NoMarkers,
    /// The trend and the models are the questions left.
    NearlyAllAgents,
    TooLittleData,
    /// There is a verdict, perhaps for a shorter window.
    Answered,
}

/// The report on some repositories.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub schema: u32,
    pub repositories: Vec<ReportedRepository>,
    /// In a digest, all but `comparison` and `survival` are of the commits whose window closed in
    /// these last days.
    pub digest_days: Option<u32>,
    /// Set when no commit's window is over. The counts, maps and lists are then for this shorter one.
    pub early_window: Option<u32>,
    /// When the commits of the counts landed.
    pub period: Option<Period>,
    pub commits: StatusCounts,
    pub overall: LineCount,
    /// Those that have a measured commit.
    pub cohorts: Vec<CohortSummary>,
    pub comparison: Comparison,
    pub shorter_window: Option<ShorterWindow>,
    pub survival: Vec<Curve>,
    pub months: Vec<MapCell>,
    /// Those that lose most beyond like work, and then those that lose most of all.
    pub folders: Vec<MapCell>,
    pub classes: Vec<MapCell>,
    pub hot_spots: Vec<HotSpot>,
    pub reading: Reading,
    pub repeated_reasons: Vec<RepeatedReason>,
    pub findings: Vec<Finding>,
    /// Measured commits, newest first. Of very many, those that lost most.
    pub table: Vec<TableRow>,
}

impl Report {
    pub fn of(dataset: &Dataset, digest_days: Option<u32>) -> Self {
        let mut rows: Vec<_> = dataset.rows.iter().collect();
        if let Some(days) = digest_days {
            rows.retain(|row| has_just_closed(row, days));
        }
        let commits = StatusCounts::of(&rows);
        let is_early = commits.measured == 0 && digest_days.is_none();
        let early = is_early.then(|| EarlyRows::of(&rows)).flatten();
        if let Some(early) = &early {
            rows = early.rows.iter().collect();
        }

        let (whole, counts) = rayon::join(|| WholeLookback::of(dataset), || PlainCounts::of(&rows));
        Self {
            schema: SCHEMA,
            repositories: ReportedRepository::all(dataset),
            digest_days,
            early_window: early.as_ref().map(|early| early.days),
            period: Period::of(rows.iter().copied()),
            commits,
            overall: LineCount::of(rows.iter().copied()),
            cohorts: counts.cohorts,
            shorter_window: ShorterWindow::find(&dataset.rows, &whole.comparison),
            comparison: whole.comparison,
            survival: whole.survival.curves,
            months: counts.months,
            folders: counts.folders,
            classes: counts.classes,
            hot_spots: counts.hot_spots,
            reading: Reading::of(rows.iter().copied()),
            repeated_reasons: repeated_reasons(&dataset.rows),
            findings: dataset.findings.clone(),
            table: TableRow::all(&rows),
        }
    }

    /// Quotes the lost lines of what to read, for the repositories that are at hand.
    pub fn add_excerpts(&mut self, dataset: &Dataset) {
        for pick in self.reading.redone_mut() {
            let origin = dataset
                .origins
                .iter()
                .find(|origin| origin.name == pick.repository);
            let repo = origin.and_then(|origin| origin.open());
            let row = dataset.rows.iter().find(|row| row.commit == pick.commit);
            let Some((repo, row)) = repo.zip(row) else {
                continue;
            };
            let pointers = row.pointers.iter().filter(|pointer| {
                pick.removers
                    .iter()
                    .any(|remover| remover.commit == pointer.by)
            });
            pick.excerpts = Some(repo.read(|reader| {
                pointers
                    .filter_map(|pointer| pointer.quote(reader, EXCERPT_LINES))
                    .collect()
            }));
        }
    }

    /// The settings that all its repositories share.
    pub fn run(&self) -> Option<&Run> {
        self.repositories.first().map(|repository| &repository.run)
    }

    /// The days that the counts are for.
    pub fn window(&self) -> Option<u32> {
        self.early_window.or(self.run().map(|run| run.window))
    }

    pub fn cohort(&self, cohort: Cohort) -> Option<&CohortSummary> {
        self.cohorts.iter().find(|summary| summary.cohort == cohort)
    }

    /// The comparison that the answer rests on.
    pub fn answering(&self) -> &Comparison {
        self.shorter_window
            .as_ref()
            .map_or(&self.comparison, |shorter| &shorter.comparison)
    }

    /// Agent commits, of the agent and unmarked ones that the answer rests on.
    pub fn agent_share(&self) -> Fraction {
        let [agent, human] = self
            .answering()
            .measured_commits
            .map(|commits| commits as u64);
        Fraction::new(agent, agent + human)
    }

    /// Whether measured commits start near the start of the lookback, so that older ones are likely.
    pub fn reaches_back(&self) -> bool {
        self.run()
            .zip(self.comparison.period)
            .is_some_and(|(run, period)| {
                period.from < run.as_of.minus_days(run.lookback).plus_days(run.window)
            })
    }

    /// In a digest, that of the whole lookback.
    pub fn situation(&self) -> Situation {
        let agents = self.agent_share();
        let is_judged = self.answering().conclusion.adjusted.is_judged();
        let nearly_all = if is_judged {
            NEARLY_ALL
        } else {
            NEARLY_ALL_WITHOUT_VERDICT
        };
        if agents.count >= LEAST_COMMITS as u64 && agents.share >= Some(nearly_all) {
            Situation::NearlyAllAgents
        } else if is_judged {
            Situation::Answered
        } else if self.digest_days.is_some() {
            Situation::TooLittleData
        } else if self.commits.total == 0 {
            Situation::NoCommits
        } else if self.early_window.is_some() {
            Situation::EarlyFigures
        } else if self.overall.commits == 0 && self.commits.unmeasurable > 0 {
            Situation::NothingMeasurable
        } else if self.overall.commits == 0 {
            Situation::NothingOldEnough
        } else if self.commits.marked == 0 {
            Situation::NoMarkers
        } else {
            Situation::TooLittleData
        }
    }
}

impl ReportedRepository {
    fn all(dataset: &Dataset) -> Vec<Self> {
        let origins = dataset.origins.iter();
        origins
            .map(|origin| Self {
                name: origin.name.clone(),
                run: (*origin.run).clone(),
            })
            .collect()
    }
}

impl StatusCounts {
    fn of(rows: &[&Row]) -> Self {
        Self {
            total: rows.len(),
            measured: count_with(rows, Status::Measured),
            too_young: count_with(rows, Status::TooYoung),
            no_lines: count_with(rows, Status::NoLines),
            unmeasurable: count_with(rows, Status::Unmeasurable),
            marked: rows.iter().filter(|row| row.role.is_agent()).count(),
        }
    }
}

fn count_with(rows: &[&Row], status: Status) -> usize {
    rows.iter().filter(|row| row.status == status).count()
}

/// Whether a commit's window closed in the last `days`.
fn has_just_closed(row: &Row, days: u32) -> bool {
    let since_closing = row.run.as_of.since(row.landed_at) - row.window();
    (0..i64::from(days) * DAY).contains(&since_closing)
}

/// The figures that take every row, in a digest too.
struct WholeLookback {
    comparison: Comparison,
    survival: Survival,
}

impl WholeLookback {
    fn of(dataset: &Dataset) -> Self {
        let (comparison, survival) = rayon::join(
            || Comparison::of_dataset(dataset, None),
            || Survival::of(&dataset.rows, false),
        );
        Self {
            comparison,
            survival,
        }
    }
}

/// The figures for the commits that the report counts.
struct PlainCounts {
    cohorts: Vec<CohortSummary>,
    months: Vec<MapCell>,
    folders: Vec<MapCell>,
    classes: Vec<MapCell>,
    hot_spots: Vec<HotSpot>,
}

impl PlainCounts {
    fn of(rows: &[&Row]) -> Self {
        let dimensions = [Dimension::Month, Dimension::Dir, Dimension::Class];
        let (cohorts, [months, folders, classes]) = rayon::join(
            || Cohort::ALL.map(|cohort| CohortSummary::of(cohort, rows)),
            || dimensions.map(|by| Map::of(rows.iter().copied(), by, FOLDER_DEPTH).cells),
        );
        Self {
            cohorts: cohorts
                .into_iter()
                .filter(|summary| summary.lines.commits > 0)
                .collect(),
            months,
            folders: notable_folders(folders),
            classes,
            hot_spots: HotSpot::all(rows, FOLDER_DEPTH),
        }
    }
}

/// The top of the map, and then the folders that lost most lines.
fn notable_folders(mut ranked: Vec<MapCell>) -> Vec<MapCell> {
    ranked.retain(|cell| cell.commits() > 0);
    let worst = ranked
        .iter()
        .take(WORST_FOLDERS)
        .take_while(|cell| cell.times_usual > 1.0 && !cell.is_thin())
        .count();
    ranked[worst..].sort_by_key(|cell| (cell.is_thin(), Reverse(cell.lost())));
    ranked.truncate(FOLDERS);
    ranked
}

fn repeated_reasons(rows: &[Row]) -> Vec<RepeatedReason> {
    let mut counts: BTreeMap<&Name, usize> = BTreeMap::new();
    for reason in rows.iter().flat_map(|row| &row.redone_because) {
        *counts.entry(reason).or_default() += 1;
    }
    let mut reasons: Vec<_> = counts
        .into_iter()
        .filter(|&(_, commits)| commits > 1)
        .map(|(reason, commits)| RepeatedReason {
            reason: reason.clone(),
            commits,
        })
        .collect();
    reasons.sort_by_key(|reason| Reverse(reason.commits));
    reasons
}
