//! The share of a cohort's counted lines that is still there at each age.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;

use crate::figures::outlier::{OUTLIER_SHARE, Outlier};
use crate::figures::stats::Numbering;
use crate::figures::stats::THIN_CELL;
use crate::figures::stats::kaplan_meier::{self, Exit, SurvivalEstimate};
use crate::model::time::DAY;
use crate::model::{Cohort, Row, SCHEMA, limits};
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
    pub fn of(rows: &[Row], by_agent: bool) -> Self {
        let mut groups: Vec<_> = Cohort::ALL.map(|cohort| (cohort, None)).into();
        if by_agent {
            let agents: BTreeSet<_> = rows.iter().flat_map(Row::agents).collect();
            groups.extend(agents.into_iter().map(|agent| (Cohort::Agent, Some(agent))));
        }
        let mut curves: Vec<_> = groups
            .into_par_iter()
            .filter_map(|(cohort, agent)| Curve::of(rows, cohort, agent))
            .collect();
        curves.sort_by_key(|curve| curve.agent.as_ref().map(|_| Reverse(curve.lines)));
        Self {
            schema: SCHEMA,
            curves,
        }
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
    fn of(rows: &[Row], cohort: Cohort, agent: Option<&str>) -> Option<Self> {
        let members: Vec<_> = rows
            .iter()
            .filter(|row| row.cohort() == cohort && !row.files.is_empty())
            .filter(|row| agent.is_none_or(|agent| row.agents().any(|own| own == agent)))
            .collect();
        let last_day = members
            .iter()
            .map(|row| row.run.lookback)
            .max()?
            .min(limits::DAYS);
        let ages = (0..=i64::from(last_day)).map(|day| day * DAY);
        let losses = members
            .iter()
            .flat_map(|&row| row.losses.iter().map(move |loss| (row, loss)));
        let has_band = members.len() >= THIN_CELL;
        let estimates = kaplan_meier::curve(exits(&members), ages)
            .into_iter()
            .enumerate();
        Some(Self {
            cohort,
            agent: agent.map(str::to_owned),
            commits: members.len(),
            lines: members.iter().map(|row| u64::from(row.lines())).sum(),
            outlier: Outlier::among(losses, OUTLIER_SHARE),
            points: estimates
                .map(|(day, estimate)| CurvePoint::new(day, estimate, has_band))
                .collect(),
        })
    }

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

fn exits(rows: &[&Row]) -> Vec<Exit> {
    let mut authors = Numbering::default();
    let mut weeks = Numbering::default();
    let mut exits = Vec::new();
    for row in rows {
        let mut survivors = Exit {
            age: row.followed_until.since(row.landed_at),
            lines: row.lines(),
            is_lost: false,
            author: authors.of(row.author_key),
            week: weeks.of(row.landed_at.week()),
        };
        for loss in &row.losses {
            let lines = loss.lines.min(survivors.lines);
            exits.push(Exit {
                age: loss.seconds,
                lines,
                is_lost: true,
                ..survivors
            });
            survivors.lines -= lines;
        }
        if survivors.lines > 0 {
            exits.push(survivors);
        }
    }
    exits
}
