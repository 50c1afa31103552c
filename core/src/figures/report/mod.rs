//! Everything that the report shows, in any format, as one value.

pub mod cohort;
mod counts;
mod early;
mod hot_spots;
mod lead;
pub mod reading;
mod shortlist;
mod table;
mod thrown_away;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use self::cohort::CohortSummary;
use self::counts::{Counted, PlainCounts, has_just_closed};
pub use self::early::ShorterWindow;
pub use self::hot_spots::HotSpot;
use self::reading::Reading;
pub use self::table::TableRow;
pub use self::thrown_away::ThrownAway;
use crate::figures::compare::{Comparison, LEAST_COMMITS};
use crate::figures::map::MapCell;
use crate::figures::period::Period;
use crate::figures::stats::proportions::Fraction;
use crate::figures::survival::{Curve, SurvivalTally};
use crate::model::{Cohort, Finding, LineCount, Name, Result, Row, Run, SCHEMA, Status};
use crate::pipeline::Pool;

const EXCERPT_LINES: usize = 24;
/// A history with no commit in so many first days of the lookback is taken to start inside it.
const QUIET_DAYS: u32 = 30;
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
#[derive(Clone, Copy, Debug, Default, Serialize)]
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
    /// Of the commits that the answer rests on, or in a digest of its own.
    pub thrown_away: ThrownAway,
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
    /// Goes through the pool a few times, so that each step's memory is free again for the next.
    pub fn of(pool: &dyn Pool, digest_days: Option<u32>) -> Result<Self> {
        let comparison = Comparison::of_pool(pool, None)?;
        let shorter_window = ShorterWindow::find(pool, &comparison)?;
        let early_window = if comparison.period.is_none() && digest_days.is_none() {
            early::early_window(pool)?
        } else {
            None
        };
        let answered_days = shorter_window.as_ref().map(|shorter| shorter.days);
        let short_window = answered_days.or(early_window);
        let whole = WholeLookback::of(pool, digest_days, short_window)?;
        let counts = PlainCounts::of(pool, counted(digest_days, early_window))?;
        Ok(Self {
            schema: SCHEMA,
            repositories: ReportedRepository::all(pool),
            digest_days,
            early_window,
            period: counts.period,
            commits: whole.commits,
            overall: counts.overall,
            cohorts: counts.cohorts,
            comparison,
            shorter_window,
            thrown_away: whole.thrown_away,
            survival: whole.survival,
            months: counts.months,
            folders: counts.folders,
            classes: counts.classes,
            hot_spots: counts.hot_spots,
            reading: counts.reading,
            repeated_reasons: whole.repeated_reasons,
            findings: pool.findings().to_vec(),
            table: counts.table,
        })
    }

    /// Hands over the rows that the counts, maps and lists are of, a repository at a time.
    pub fn each_counted(&self, pool: &dyn Pool, visit: &mut dyn FnMut(&[&Row])) -> Result<()> {
        counted(self.digest_days, self.early_window).each_repository(pool, visit)
    }

    /// Quotes the lost lines of what to read, for the repositories that are at hand.
    pub fn add_excerpts(&mut self, pool: &dyn Pool) -> Result<()> {
        let mut picks: Vec<_> = self.reading.redone_mut().collect();
        pool.each_repository(&mut |rows| {
            let name = &rows[0].repository;
            for pick in picks.iter_mut().filter(|pick| pick.repository == *name) {
                let origin = pool.origins().iter().find(|origin| origin.name == *name);
                let repo = origin.and_then(|origin| origin.open());
                let row = rows.iter().find(|row| row.commit == pick.commit);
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
        })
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

    /// The days that the answer is for.
    pub fn answered_window(&self) -> Option<u32> {
        let shorter = self.shorter_window.as_ref();
        shorter.map(|shorter| shorter.days).or(self.window())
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

    /// Whether agents were at work when the lookback began, so that a longer one likely finds more.
    pub fn reaches_back(&self) -> bool {
        let first_month = self.comparison.trend.months.first();
        let Some((run, period)) = self.run().zip(self.comparison.period) else {
            return false;
        };
        period.from < run.as_of.minus_days(run.lookback).plus_days(QUIET_DAYS)
            && first_month.is_some_and(|month| month.agent.commits > 0)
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

fn counted(digest_days: Option<u32>, early_window: Option<u32>) -> Counted {
    let early = early_window.map_or(Counted::All, Counted::Early);
    digest_days.map_or(early, Counted::Digest)
}

impl ReportedRepository {
    fn all(pool: &dyn Pool) -> Vec<Self> {
        let origins = pool.origins().iter();
        origins
            .map(|origin| Self {
                name: origin.name.clone(),
                run: (*origin.run).clone(),
            })
            .collect()
    }
}

impl StatusCounts {
    fn add(&mut self, row: &Row) {
        self.total += 1;
        self.marked += usize::from(row.role.is_agent());
        match row.status {
            Status::Measured => self.measured += 1,
            Status::TooYoung => self.too_young += 1,
            Status::NoLines => self.no_lines += 1,
            Status::Unmeasurable => self.unmeasurable += 1,
        }
    }
}

/// The figures that need every row, young ones too.
struct WholeLookback {
    /// In a digest, only its own.
    commits: StatusCounts,
    thrown_away: ThrownAway,
    survival: Vec<Curve>,
    repeated_reasons: Vec<RepeatedReason>,
}

impl WholeLookback {
    fn of(pool: &dyn Pool, digest_days: Option<u32>, short_window: Option<u32>) -> Result<Self> {
        let mut commits = StatusCounts::default();
        let mut thrown_away = ThrownAway::default();
        let mut survival = SurvivalTally::new(false);
        let mut reasons: BTreeMap<Name, usize> = BTreeMap::new();
        pool.each_repository(&mut |rows| {
            survival.add(rows);
            for row in rows {
                if digest_days.is_none_or(|days| has_just_closed(row, days)) {
                    commits.add(row);
                    let days = short_window.unwrap_or(row.run.window);
                    if row.landed_at.plus_days(days) <= row.run.as_of {
                        thrown_away.add(row);
                    }
                }
                if let Some(reason) = &row.redone_because {
                    *reasons.entry(reason.clone()).or_default() += 1;
                }
            }
        })?;
        Ok(Self {
            commits,
            thrown_away,
            survival: survival.finish().curves,
            repeated_reasons: repeated(reasons),
        })
    }
}

fn repeated(commits_by_reason: BTreeMap<Name, usize>) -> Vec<RepeatedReason> {
    let mut reasons: Vec<_> = commits_by_reason
        .into_iter()
        .filter(|&(_, commits)| commits > 1)
        .map(|(reason, commits)| RepeatedReason { reason, commits })
        .collect();
    reasons.sort_by_key(|reason| Reverse(reason.commits));
    reasons
}
