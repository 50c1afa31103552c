//! The share of a cohort's counted lines that is still there at each age.

use std::collections::BTreeSet;
use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;

use crate::figures::stats::Numbering;
use crate::figures::stats::gap::THIN_CELL;
use crate::figures::stats::kaplan_meier::{self, Exit, Point};
use crate::model::time::DAY;
use crate::model::{Cohort, Row, SCHEMA};
use crate::repo::typed_file::inert_cell;

/// The ages, in days, that tables show.
pub const MILESTONES: [usize; 5] = [1, 7, 14, 30, 90];

#[derive(Clone, Copy, Debug, Serialize)]
pub struct CurvePoint {
    pub day: usize,
    pub survival: f64,
    /// The 95% band. `None` with too few commits, or authors and weeks.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub lines_at_risk: u64,
}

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
}

#[derive(Clone, Debug, Serialize)]
pub struct Survival {
    pub schema: u32,
    pub curves: Vec<Curve>,
}

impl Survival {
    pub fn of(rows: &[Row], by_agent: bool) -> Self {
        let agents: BTreeSet<_> = rows
            .iter()
            .filter(|_| by_agent)
            .flat_map(Row::agents)
            .collect();
        let mut groups: Vec<_> = Cohort::ALL.map(|cohort| (cohort, None)).into();
        groups.extend(agents.into_iter().map(|agent| (Cohort::Agent, Some(agent))));
        let mut curves: Vec<_> = groups
            .into_par_iter()
            .filter_map(|(cohort, agent)| Curve::of(rows, cohort, agent))
            .collect();
        curves.sort_by_key(|curve| curve.agent.as_ref().map(|_| std::cmp::Reverse(curve.lines)));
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
        let is_member = |row: &&Row| {
            row.cohort() == cohort && agent.is_none_or(|agent| row.agents().any(|own| own == agent))
        };
        let (mut authors, mut weeks) = (Numbering::new(), Numbering::new());
        let (mut exits, mut commits, mut lines, mut longest) = (Vec::new(), 0, 0, 0);
        for row in rows
            .iter()
            .filter(is_member)
            .filter(|row| !row.files.is_empty())
        {
            let clusters = [authors.of(row.author_key), weeks.of(row.landed_at.week())];
            let mut left = row.lines();
            (commits, lines, longest) = (
                commits + 1,
                lines + u64::from(left),
                longest.max(row.run.lookback.min(crate::model::limits::DAYS)),
            );
            for loss in &row.losses {
                exits.push(Exit {
                    age: loss.seconds,
                    lines: loss.lines.min(left),
                    is_lost: true,
                    clusters,
                });
                left = left.saturating_sub(loss.lines);
            }
            exits.extend((left > 0).then(|| Exit {
                age: row.followed_until.since(row.landed_at),
                lines: left,
                is_lost: false,
                clusters,
            }));
        }
        let tidy = |share: f64| (share.clamp(0.0, 1.0) * 1e9).round() / 1e9;
        let margin = |point: Point| point.margin.filter(|_| commits >= THIN_CELL);
        let points = kaplan_meier::curve(exits, (0..=i64::from(longest)).map(|day| day * DAY))
            .into_iter()
            .enumerate()
            .map(|(day, point)| CurvePoint {
                day,
                survival: tidy(point.survival),
                low: margin(point).map(|margin| tidy(point.survival - margin)),
                high: margin(point).map(|margin| tidy(point.survival + margin)),
                lines_at_risk: point.at_risk,
            });
        (commits > 0).then(|| Self {
            cohort,
            agent: agent.map(str::to_owned),
            commits,
            lines,
            points: points.collect(),
        })
    }

    pub fn name(&self) -> String {
        self.agent
            .clone()
            .unwrap_or_else(|| self.cohort.to_string())
    }
}
