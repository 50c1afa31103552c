//! Turns figures into positions: bars, intervals and survival curves.

use std::fmt::Write;

use askama::Template;
use git_rework_core::figures::compare::{Estimate, Verdict};
use git_rework_core::figures::survival::{Curve, CurvePoint};
use git_rework_core::model::Cohort;

use super::terminal::inert;
use super::{Style, Text};

const INTERVAL_CELLS: usize = 13;
const CURVE_COLOURS: usize = 8;

fn thousandths(share: f64) -> u16 {
    (share.clamp(0.0, 1.0) * 1000.0).round() as u16
}

/// A bar of at most `cells` characters for `value`, on a scale that ends at `full`. One that runs off
/// the scale ends in a point.
pub fn bar(value: Option<f64>, full: f64, cells: usize, cohort: Cohort) -> Text {
    let length = value
        .filter(|_| full > 0.0)
        .map_or(0, |value| thousandths(value / full));
    if full > 0.0 && value > Some(full) {
        return Style::Bar { length, cohort }.of("█".repeat(cells - 1) + "►");
    }
    let eighths = (usize::from(length) * 8 * cells).div_ceil(1000);
    Style::Bar { length, cohort }
        .of("█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8])
}

/// How far to either side of zero a forest plot reaches. Estimates from too little data may run off it.
pub fn reach<'a>(estimates: impl Iterator<Item = &'a Estimate> + Clone) -> f64 {
    let widest = |takes_all: bool| {
        let taken = estimates
            .clone()
            .filter(|estimate| takes_all || estimate.verdict != Verdict::TooLittleData);
        taken
            .flat_map(|estimate| [estimate.low, estimate.high])
            .flatten()
            .map(f64::abs)
            .reduce(f64::max)
    };
    (widest(false).or_else(|| widest(true)).unwrap_or(0.0) * 20.0)
        .ceil()
        .max(1.0)
        / 20.0
}

/// One line of a forest plot, with zero in the middle.
pub fn interval(estimate: &Estimate, reach: f64) -> Text {
    let Some(gap) = estimate.gap else {
        return Text::default();
    };
    let place = |value: Option<f64>| thousandths(0.5 + value.unwrap_or(gap) / reach / 2.0);
    let (low, gap, high) = (place(estimate.low), place(None), place(estimate.high));
    let cell = |place: u16| (usize::from(place) * (INTERVAL_CELLS - 1) + 500) / 1000;
    let mut cells = [' '; INTERVAL_CELLS];
    cells[cell(low)..=cell(high)].fill('─');
    cells[cell(500)] = if low <= 500 && 500 <= high {
        '┼'
    } else {
        '│'
    };
    cells[cell(gap)] = '●';
    let is_clear = matches!(estimate.verdict, Verdict::AgentHigher | Verdict::AgentLower);
    Style::Interval {
        low,
        gap,
        high,
        is_clear,
    }
    .of(String::from_iter(cells))
}

/// Survival curves as SVG. Labels are placed in percent, so they keep their size on any screen.
#[derive(Template)]
#[template(path = "survival.svg", escape = "html")]
pub struct SurvivalChart {
    /// Whether it is a file of its own, and not part of a page.
    is_standalone: bool,
    days: Vec<Tick>,
    shares: Vec<Tick>,
    lines: Vec<Line>,
}

struct Tick {
    percent: f64,
    label: String,
}

struct Line {
    name: String,
    colour: usize,
    path: String,
    band: String,
}

impl SurvivalChart {
    pub fn of(curves: &[Curve], is_standalone: bool) -> Self {
        // Bots lose most of their lines, which would squeeze the curves that matter into a corner.
        let only_bots = curves.iter().all(|curve| curve.cohort == Cohort::Bot);
        let curves: Vec<_> = curves
            .iter()
            .filter(|curve| only_bots || curve.cohort != Cohort::Bot)
            .take(CURVE_COLOURS - 1)
            .collect();
        let cohorts = curves.iter().filter(|curve| curve.agent.is_none());
        let banded = cohorts
            .flat_map(|curve| &curve.points)
            .map(|point| point.low.unwrap_or(point.survival));
        let lowest = curves
            .iter()
            .flat_map(|curve| &curve.points)
            .map(|point| point.survival)
            .chain(banded)
            .fold(0.96, f64::min);
        let step = [1, 2, 5, 10, 20]
            .into_iter()
            .find(|&step| 1.0 - lowest <= 0.05 * f64::from(step))
            .unwrap_or(20);
        let steps = ((1.0 - lowest) * 100.0 / f64::from(step))
            .ceil()
            .min(100.0 / f64::from(step)) as u32;
        let last_day = curves
            .iter()
            .map(|curve| curve.points.len())
            .max()
            .unwrap_or(0)
            .max(2)
            - 1;
        let day_step = [1, 2, 7, 14, 30, 60, 180, 365, 1825]
            .into_iter()
            .find(|step| last_day / step <= 7)
            .unwrap_or(7300);

        let place = |point: &CurvePoint, share: f64| {
            (
                100.0 * point.day as f64 / last_day as f64,
                (1e4 * (1.0 - share) / f64::from(step * steps)).min(100.0),
            )
        };
        let line = |(position, curve): (usize, &&Curve)| {
            let edge = |end: fn(&CurvePoint) -> Option<f64>| {
                curve
                    .points
                    .iter()
                    .filter_map(move |point| Some(place(point, end(point)?)))
            };
            Line {
                name: inert(&curve.name()),
                colour: if curve.agent.is_some() {
                    (position + 1).max(3)
                } else {
                    curve.cohort as usize
                },
                path: path(edge(|point| Some(point.survival))),
                band: path(
                    edge(|point| point.high)
                        .chain(edge(|point| point.low).rev())
                        .filter(|_| curve.agent.is_none()),
                ),
            }
        };
        let tick = |part: f64, whole: f64, label| Tick {
            percent: (1e4 * part / whole).round() / 100.0,
            label,
        };
        Self {
            is_standalone,
            days: (0..=last_day)
                .step_by(day_step)
                .map(|day| tick(day as f64, last_day as f64, day.to_string()))
                .collect(),
            shares: (0..=steps)
                .map(|index| {
                    tick(
                        index.into(),
                        steps.into(),
                        format!("{}%", 100 - index * step),
                    )
                })
                .collect(),
            lines: curves.iter().enumerate().map(line).collect(),
        }
    }
}

fn path(points: impl Iterator<Item = (f64, f64)>) -> String {
    points.fold(String::new(), |mut path, (x, y)| {
        let command = if path.is_empty() { 'M' } else { 'L' };
        let _ = write!(path, "{command}{x:.2} {y:.2}");
        path
    })
}
