//! Turns figures into positions: bars, intervals and survival curves.

use std::fmt::Write;

use askama::Template;
use git_rework_core::figures::compare::{Estimate, Verdict};
use git_rework_core::figures::survival::{Curve, CurvePoint};
use git_rework_core::model::Cohort;

use super::document::{Style, Text};
use super::terminal::inert;

const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const INTERVAL_CELLS: usize = 13;
/// Where a forest plot has its zero, in thousandths of its width.
pub const MIDDLE: u16 = 500;
const MOST_CURVES: usize = 7;
/// The colours before this one are the cohorts'.
const FIRST_AGENT_COLOUR: usize = 3;

fn thousandths(share: f64) -> u16 {
    (share.clamp(0.0, 1.0) * 1000.0).round() as u16
}

/// A bar of at most `cells` characters for `value`, on a scale that ends at `full`. One that runs
/// off the scale ends in a point.
pub fn bar(value: Option<f64>, full: f64, cells: usize, cohort: Cohort) -> Text {
    let value = value.filter(|_| full > 0.0);
    let length = value.map_or(0, |value| thousandths(value / full));
    let drawn = if value > Some(full) {
        "█".repeat(cells - 1) + "►"
    } else {
        let eighths = (usize::from(length) * 8 * cells).div_ceil(1000);
        "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
    };
    Style::Bar { length, cohort }.of(drawn)
}

/// How far to either side of zero a forest plot reaches, in steps of five points. Estimates from
/// too little data may run off it.
pub fn reach<'a>(estimates: impl Iterator<Item = &'a Estimate> + Clone) -> f64 {
    let judged = estimates
        .clone()
        .filter(|estimate| estimate.verdict != Verdict::TooLittleData);
    let farthest = farthest_end(judged).or_else(|| farthest_end(estimates));
    (farthest.unwrap_or(0.0) * 20.0).ceil().max(1.0) / 20.0
}

fn farthest_end<'a>(estimates: impl Iterator<Item = &'a Estimate>) -> Option<f64> {
    let ends = estimates.flat_map(|estimate| [estimate.low, estimate.high]);
    ends.flatten().map(f64::abs).reduce(f64::max)
}

/// One line of a forest plot, with zero in the middle.
pub fn interval(estimate: &Estimate, reach: f64) -> Text {
    let Some(gap) = estimate.gap else {
        return Text::default();
    };
    let low = place_in_plot(estimate.low.unwrap_or(gap), reach);
    let high = place_in_plot(estimate.high.unwrap_or(gap), reach);
    let gap = place_in_plot(gap, reach);
    let mut cells = [' '; INTERVAL_CELLS];
    cells[cell_at(low)..=cell_at(high)].fill('─');
    cells[cell_at(MIDDLE)] = if (low..=high).contains(&MIDDLE) {
        '┼'
    } else {
        '│'
    };
    cells[cell_at(gap)] = '●';
    let is_clear = matches!(estimate.verdict, Verdict::AgentHigher | Verdict::AgentLower);
    Style::Interval {
        low,
        gap,
        high,
        is_clear,
    }
    .of(String::from_iter(cells))
}

fn place_in_plot(value: f64, reach: f64) -> u16 {
    thousandths(0.5 + value / reach / 2.0)
}

fn cell_at(place: u16) -> usize {
    (usize::from(place) * (INTERVAL_CELLS - 1) + 500) / 1000
}

/// Survival curves as SVG. Labels are placed in percent, so they keep their size on any screen.
#[derive(Template)]
#[template(path = "survival.svg", escape = "html")]
pub struct SurvivalChart {
    /// Whether it is a file of its own, and not part of a page.
    is_standalone: bool,
    days: Vec<Tick>,
    shares: Vec<Tick>,
    lines: Vec<DrawnCurve>,
}

impl SurvivalChart {
    /// As part of a page, which has its own names for the cohorts.
    pub fn for_page(curves: &[Curve], name_of: fn(Cohort) -> &'static str) -> Self {
        let mut chart = Self::of(curves, false);
        for (line, curve) in chart.lines.iter_mut().zip(drawn_curves(curves)) {
            line.name = name_of(curve.cohort).to_owned();
        }
        chart
    }

    pub fn of(curves: &[Curve], is_standalone: bool) -> Self {
        let curves = drawn_curves(curves);
        let axes = Axes::around(&curves);
        let lines = curves
            .iter()
            .enumerate()
            .map(|(position, curve)| axes.draw(curve, position));
        Self {
            is_standalone,
            days: axes.day_ticks(),
            shares: axes.share_ticks(),
            lines: lines.collect(),
        }
    }
}

/// Bots lose most of their lines, which would squeeze the other curves into a corner.
pub fn drawn_curves(curves: &[Curve]) -> Vec<&Curve> {
    let only_bots = curves.iter().all(|curve| curve.cohort == Cohort::Bot);
    curves
        .iter()
        .filter(|curve| only_bots || curve.cohort != Cohort::Bot)
        .take(MOST_CURVES)
        .collect()
}

/// A label on an axis.
struct Tick {
    percent: f64,
    label: String,
}

impl Tick {
    fn new(part: f64, whole: f64, label: String) -> Self {
        Self {
            percent: (1e4 * part / whole).round() / 100.0,
            label,
        }
    }
}

/// A curve and its band, as SVG paths.
struct DrawnCurve {
    name: String,
    colour: usize,
    path: String,
    /// Empty for a single agent.
    band: String,
}

/// The days from 0, and the shares down from 100%, that a chart shows.
struct Axes {
    last_day: usize,
    /// Percentage points between two lines of the grid.
    step: u32,
    steps: u32,
}

impl Axes {
    fn around(curves: &[&Curve]) -> Self {
        let depth = 1.0 - lowest_share(curves);
        let step = [1, 2, 5, 10]
            .into_iter()
            .find(|&step| depth <= 0.05 * f64::from(step));
        let step = step.unwrap_or(20);
        let steps = (depth * 100.0 / f64::from(step)).ceil() as u32;
        let days = curves.iter().map(|curve| curve.points.len()).max();
        Self {
            last_day: days.unwrap_or(0).max(2) - 1,
            step,
            steps: steps.min(100 / step),
        }
    }

    fn day_ticks(&self) -> Vec<Tick> {
        let mut round_steps = [1, 2, 7, 14, 30, 60, 180, 365, 1825].into_iter();
        let step = round_steps.find(|step| self.last_day / step <= 7);
        (0..=self.last_day)
            .step_by(step.unwrap_or(7300))
            .map(|day| Tick::new(day as f64, self.last_day as f64, day.to_string()))
            .collect()
    }

    fn share_ticks(&self) -> Vec<Tick> {
        let mut ticks = Vec::new();
        for index in 0..=self.steps {
            let label = format!("{}%", 100 - index * self.step);
            ticks.push(Tick::new(index.into(), self.steps.into(), label));
        }
        ticks
    }

    fn draw(&self, curve: &Curve, position: usize) -> DrawnCurve {
        let mut path = String::new();
        for point in &curve.points {
            self.extend(&mut path, point, Some(point.survival));
        }
        let (colour, band) = match curve.agent {
            Some(_) => ((position + 1).max(FIRST_AGENT_COLOUR), String::new()),
            None => (curve.cohort as usize, self.band(curve)),
        };
        DrawnCurve {
            name: inert(&curve.name()),
            colour,
            path,
            band,
        }
    }

    /// Out along the upper edge, and back along the lower.
    fn band(&self, curve: &Curve) -> String {
        let mut path = String::new();
        for point in &curve.points {
            self.extend(&mut path, point, point.high);
        }
        for point in curve.points.iter().rev() {
            self.extend(&mut path, point, point.low);
        }
        path
    }

    /// Draws on to `share` on the point's day, if the share is known.
    fn extend(&self, path: &mut String, point: &CurvePoint, share: Option<f64>) {
        let Some(share) = share else {
            return;
        };
        let x = 100.0 * point.day as f64 / self.last_day as f64;
        let y = (1e4 * (1.0 - share) / f64::from(self.step * self.steps)).min(100.0);
        let command = if path.is_empty() { 'M' } else { 'L' };
        let _ = write!(path, "{command}{x:.2} {y:.2}");
    }
}

/// The lowest point of any curve or drawn band. Flat curves still get a few points of room.
fn lowest_share(curves: &[&Curve]) -> f64 {
    let mut lowest: f64 = 0.96;
    for curve in curves {
        for point in &curve.points {
            let band = point.low.filter(|_| curve.agent.is_none());
            lowest = lowest
                .min(point.survival)
                .min(band.unwrap_or(point.survival));
        }
    }
    lowest
}
