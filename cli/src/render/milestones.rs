//! Survival curves as a table of a few ages.

use git_rework_core::figures::survival::{Curve, CurvePoint, MILESTONES};
use git_rework_core::model::words::{number, percent};

use super::document::{Style, Table, Text, cells};

pub const EXPLANATION: &str = "The share of counted lines still there at each age, by \
    Kaplan-Meier: young commits count for the days that they have. The 95% bands are clustered by \
    author and by week, and the wider wins.";

pub fn table(curves: &[Curve]) -> Table {
    // Each agent stands under the cohort of all agents.
    let mut curves: Vec<_> = curves.iter().collect();
    curves.sort_by_key(|curve| curve.cohort);
    let mut lines = Vec::new();
    for curve in curves {
        lines.push(shares(curve));
        lines.extend(bands(curve));
    }
    let days = MILESTONES.map(day_title);
    let mut titles = vec!["~", ">?lines"];
    titles.extend(days.iter().map(String::as_str));
    Table::new(&titles, lines)
}

fn day_title(day: usize) -> String {
    let optional = if day == 1 || day == 14 { "?" } else { "" };
    format!(">{optional}day {day}")
}

fn shares(curve: &Curve) -> Vec<Text> {
    let name = match &curve.agent {
        Some(agent) => Text::from("  ") + Style::Foreign.of(agent),
        None => curve.name().into(),
    };
    let mut line = cells![name, number(curve.lines)];
    for day in MILESTONES {
        let survival = curve.points.get(day).map(|point| point.survival);
        line.push(percent(survival).into());
    }
    line
}

/// The line under a curve's shares, unless it has no band at all.
fn bands(curve: &Curve) -> Option<Vec<Text>> {
    let mut line = cells!["", ""];
    line.extend(MILESTONES.map(|day| curve.points.get(day).and_then(band).unwrap_or_default()));
    line.iter().any(|cell| !cell.is_empty()).then_some(line)
}

fn band(point: &CurvePoint) -> Option<Text> {
    let ends = format!("{:.1}-{:.1}", point.low? * 100.0, point.high? * 100.0);
    Some(Style::Faint.of(ends))
}
