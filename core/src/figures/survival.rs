//! The share of a cohort's counted lines that is still there at each age.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use crate::figures::outlier::{OUTLIER_SHARE, Outlier, OutlierSearch};
use crate::figures::stats::kaplan_meier::{self, Exit, SurvivalEstimate};
use crate::figures::stats::{Numbering, THIN_CELL};
use crate::model::time::DAY;
use crate::model::{AuthorKey, Cohort, Name, Result, Row, SCHEMA, limits};
use crate::pipeline::Pool;
use crate::repo::typed_file::inert_cell;

/// The ages, in days, that tables show.
pub const MILESTONES: [usize; 5] = [1, 7, 14, 30, 90];

/// A curve on one day.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CurvePoint {
    pub day: usize,
    pub survival: f64,
    /// The 95% band. `None` with too few commits, or authors and weeks.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub lines_at_risk: u64,
}

/// The survival of one cohort's or one agent's lines.
#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    pub cohort: Cohort,
    /// Set for the curve of a single agent.
    pub agent: Option<String>,
    /// Young commits too, which count for the days that they have.
    pub commits: usize,
    pub lines: u64,
    /// One for each day from 0, as far as any line was followed.
    pub points: Vec<CurvePoint>,
    /// The commit that makes a cliff: it wrote or removed a quarter of the lost lines or more.
    pub outlier: Option<Outlier>,
}

/// The curves of the cohorts, and then of the agents by their lines.
#[derive(Clone, Debug, Serialize)]
pub struct Survival {
    pub schema: u32,
    pub curves: Vec<Curve>,
}

impl Survival {
    pub fn of(pool: &dyn Pool, by_agent: bool) -> Result<Self> {
        let mut tally = SurvivalTally::new(by_agent);
        pool.each_repository(&mut |rows| tally.add(rows))?;
        Ok(tally.finish())
    }

    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut table = csv::WriterBuilder::new()
            .has_headers(false)
            .from_writer(out);
        table.write_record([
            "cohort",
            "agent",
            "day",
            "survival",
            "low",
            "high",
            "lines_at_risk",
        ])?;
        for curve in &self.curves {
            for point in &curve.points {
                table.serialize((curve.cohort, curve.agent.as_deref().map(inert_cell), point))?;
            }
        }
        table.flush()
    }
}

impl Curve {
    pub fn name(&self) -> String {
        self.agent
            .clone()
            .unwrap_or_else(|| self.cohort.to_string())
    }
}

impl CurvePoint {
    fn new(day: usize, estimate: SurvivalEstimate, has_band: bool) -> Self {
        let margin = estimate.margin.filter(|_| has_band);
        Self {
            day,
            survival: tidy_share(estimate.survival),
            low: margin.map(|margin| tidy_share(estimate.survival - margin)),
            high: margin.map(|margin| tidy_share(estimate.survival + margin)),
            lines_at_risk: estimate.at_risk,
        }
    }
}

fn tidy_share(share: f64) -> f64 {
    (share.clamp(0.0, 1.0) * 1e9).round() / 1e9
}

/// Gathers [`Survival`], a repository at a time.
pub(super) struct SurvivalTally {
    by_agent: bool,
    curves: BTreeMap<Group, CurveTally>,
}

/// Whose lines a curve follows.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Cohort(Cohort),
    Agent(Name),
}

impl SurvivalTally {
    pub fn new(by_agent: bool) -> Self {
        Self {
            by_agent,
            curves: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, rows: &[&Row]) {
        let mut members: BTreeMap<Group, Vec<&Row>> = BTreeMap::new();
        for &row in rows.iter().filter(|row| !row.files.is_empty()) {
            let has_own_curves = self.by_agent && row.cohort() == Cohort::Agent;
            let agents = row.agents.iter().filter(|_| has_own_curves);
            let groups = agents.cloned().map(Group::Agent);
            for group in groups.chain([Group::Cohort(row.cohort())]) {
                members.entry(group).or_default().push(row);
            }
        }
        for (group, rows) in members {
            self.curves.entry(group).or_default().add(&rows);
        }
    }

    pub fn finish(self) -> Survival {
        let tallies = self.curves.into_iter();
        let mut curves: Vec<_> = tallies.map(|(group, tally)| tally.finish(group)).collect();
        curves.sort_by_key(|curve| curve.agent.as_ref().map(|_| Reverse(curve.lines)));
        Survival {
            schema: SCHEMA,
            curves,
        }
    }
}

#[derive(Default)]
struct CurveTally {
    commits: usize,
    lines: u64,
    last_day: u32,
    exits: Vec<Exit>,
    authors: Numbering<AuthorKey>,
    weeks: Numbering<u32>,
    outlier: OutlierSearch,
}

impl CurveTally {
    fn add(&mut self, rows: &[&Row]) {
        for row in rows {
            self.commits += 1;
            self.lines += u64::from(row.lines());
            self.last_day = self.last_day.max(row.run.lookback.min(limits::DAYS));
            self.add_exits(row);
        }
        self.outlier.add(
            rows.iter()
                .flat_map(|&row| row.losses.iter().map(move |loss| (row, loss))),
        );
    }

    fn add_exits(&mut self, row: &Row) {
        let mut survivors = Exit {
            age: age(row.followed_until.since(row.landed_at)),
            lines: row.lines(),
            is_lost: false,
            author: self.authors.of(row.author_key),
            week: u16::try_from(self.weeks.of(row.landed_at.week())).unwrap_or(u16::MAX),
        };
        for losses in row.losses.chunk_by(|a, b| a.seconds == b.seconds) {
            let lines = losses.iter().map(|loss| loss.lines);
            let lines = lines.fold(0, u32::saturating_add).min(survivors.lines);
            self.exits.push(Exit {
                age: age(losses[0].seconds),
                lines,
                is_lost: true,
                ..survivors
            });
            survivors.lines -= lines;
        }
        if survivors.lines > 0 {
            self.exits.push(survivors);
        }
    }

    fn finish(self, group: Group) -> Curve {
        let (cohort, agent) = match group {
            Group::Cohort(cohort) => (cohort, None),
            Group::Agent(agent) => (Cohort::Agent, Some(agent.to_string())),
        };
        let has_band = self.commits >= THIN_CELL;
        let ages = (0..=i64::from(self.last_day)).map(|day| day * DAY);
        let estimates = kaplan_meier::curve(self.exits, ages).into_iter();
        Curve {
            cohort,
            agent,
            commits: self.commits,
            lines: self.lines,
            outlier: self.outlier.finish(OUTLIER_SHARE),
            points: estimates
                .enumerate()
                .map(|(day, estimate)| CurvePoint::new(day, estimate, has_band))
                .collect(),
        }
    }
}

/// The longest lookback fits.
fn age(seconds: i64) -> u32 {
    seconds.clamp(0, u32::MAX.into()) as u32
}
