//! Is it getting better? Loss over the months, and before and after a date.
//!
//! Time is confounded with everything else that changed. Unmarked work of the same months met the
//! same changes, so the change in the gap says more about agents than the change in their loss.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::design::{Design, Sides};
use super::estimate::{Estimate, LEAST_COMMITS, spans_enough};
use super::matching::Measurement;
use super::unit::Unit;
use crate::figures::stats::{Estimand, Fit, Observation, Side, THIN_CELL, tidy};
use crate::model::time::{DAY, month_name};
use crate::model::{Cohort, Name, ObjectId, Row, Time};

/// Slopes are given for this many days.
const DAYS_IN_MONTH: i64 = 30;
/// A change can be judged once this many days of measured agent commits lie on either side of it.
const DAYS_AROUND_CHANGE: i64 = 45;
/// Months lean one way when one half of them lost this many times as much as the other,
const LEANING_RATIO: f64 = 1.5;
/// and this much more of its lines.
const LEAST_LEANING: f64 = 0.01;

/// Which way loss moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Rising,
    Falling,
    NoClearChange,
    /// Under 30 commits, or under 3 months.
    TooLittleData,
}

/// A change in line loss, for like work.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Drift {
    pub change: Option<f64>,
    /// The 95% interval.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub direction: Direction,
    /// Which way one cohort's months point, if they plainly do, whether or not that is clear.
    #[serde(skip)]
    pub leaning: Option<Direction>,
}

impl Drift {
    fn of(fit: &Fit, has_enough_commits: bool) -> Self {
        let interval = fit.interval().map(|ends| ends.map(tidy));
        Self {
            change: fit.difference().map(tidy),
            low: interval.map(|[low, _]| low),
            high: interval.map(|[_, high]| high),
            direction: match interval.filter(|_| has_enough_commits && spans_enough(fit)) {
                None => Direction::TooLittleData,
                Some([low, _]) if low > 0.0 => Direction::Rising,
                Some([_, high]) if high < 0.0 => Direction::Falling,
                Some(_) => Direction::NoClearChange,
            },
            leaning: None,
        }
    }

    fn of_cohort(design: &Design<'_>, units: &[Unit], cohort: Cohort, middle: Time) -> Self {
        let observations = design.matched(units, |unit| {
            Some(Measurement {
                side: Side::First,
                time: months_between(middle, unit.landed_at),
                ..design.line_loss(unit).filter(|_| unit.cohort() == cohort)?
            })
        });
        let fit = Fit::of(&observations, Estimand::Slope);
        Self::of(&fit, fit.matched[0] >= LEAST_COMMITS)
    }

    fn of_gap(observations: &[Observation], has_enough_commits: bool) -> Self {
        Self::of(
            &Fit::of(observations, Estimand::SlopeGap),
            has_enough_commits,
        )
    }

    /// Says which way it leans, if the earlier and the later of its months differ as its slope does.
    fn leaning_by(self, months: impl Iterator<Item = MonthLoss>) -> Self {
        let losses: Vec<_> = months.filter_map(|month| month.loss).collect();
        let half = losses.len() / 2;
        let earlier: f64 = losses[..half].iter().sum();
        let later: f64 = losses[losses.len() - half..].iter().sum();
        let leaning = match self.change {
            _ if (later - earlier).abs() < LEAST_LEANING * half as f64 => None,
            Some(..0.0) if earlier > LEANING_RATIO * later => Some(Direction::Falling),
            Some(0.0..) if later > LEANING_RATIO * earlier => Some(Direction::Rising),
            _ => None,
        };
        Self { leaning, ..self }
    }

    pub fn is_judged(&self) -> bool {
        self.direction != Direction::TooLittleData
    }
}

/// One cohort in one month.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct MonthLoss {
    pub commits: usize,
    /// As if it had done the usual mix of work. `None` under five commits.
    pub loss: Option<f64>,
}

/// The commits that landed in one month.
#[derive(Clone, Debug, Serialize)]
pub struct TrendMonth {
    /// As `2026-03`.
    pub name: String,
    pub agent: MonthLoss,
    pub human: MonthLoss,
    /// Whether a commit of that month changed agents' instruction files.
    pub instructions_changed: bool,
}

/// A commit that changed agents' instruction files.
#[derive(Clone, Debug, Serialize)]
pub struct InstructionChange {
    pub repository: Name,
    pub commit: ObjectId,
    pub url: Option<String>,
    pub landed_at: Time,
    pub files: Box<[Name]>,
    /// The counted lines that it added to them.
    #[serde(skip)]
    lines: u64,
}

/// Line loss over the months. Each drift is the change in 30 days.
#[derive(Clone, Debug, Serialize)]
pub struct Trend {
    pub agent: Drift,
    pub human: Drift,
    /// Agent less unmarked.
    pub gap: Drift,
    /// Oldest first.
    pub months: Vec<TrendMonth>,
    /// Newest first.
    pub instruction_changes: Vec<InstructionChange>,
    /// The largest of those that has enough agent work on both sides for `--split-at`.
    #[serde(skip)]
    pub worth_testing: Option<InstructionChange>,
}

impl Trend {
    pub(super) fn of(units: &[Unit], mut changes: Vec<InstructionChange>) -> Self {
        changes.sort_by_key(|change| Reverse(change.landed_at));
        // Main authors are those who worked in both halves of the period.
        let middle = median_landing(units);
        let design = Design::new(Sides::Date(middle), units);
        let agent = Drift::of_cohort(&design, units, Cohort::Agent, middle);
        let human = Drift::of_cohort(&design, units, Cohort::Human, middle);
        let observations = over_time(&design, units, |landing| months_between(middle, landing));
        let months = months(&observations, &changes);
        Self {
            agent: agent.leaning_by(months.iter().map(|month| month.agent)),
            human: human.leaning_by(months.iter().map(|month| month.human)),
            gap: Drift::of_gap(&observations, agent.is_judged() && human.is_judged()),
            months,
            worth_testing: worth_testing(&changes, units).cloned(),
            instruction_changes: changes,
        }
    }
}

/// Oldest first.
fn measured_landings<'a>(units: impl Iterator<Item = &'a Unit>) -> Vec<Time> {
    let measured = units.filter(|unit| unit.is_measured());
    let mut landings = Vec::from_iter(measured.map(|unit| unit.landed_at));
    landings.sort_unstable();
    landings
}

fn median_landing(units: &[Unit]) -> Time {
    let landings = measured_landings(units.iter());
    let middle = landings.get(landings.len() / 2);
    middle.copied().unwrap_or_default()
}

fn months_between(earlier: Time, later: Time) -> f32 {
    (later.since(earlier) as f64 / (DAYS_IN_MONTH * DAY) as f64) as f32
}

impl InstructionChange {
    pub(super) fn of(row: &Row) -> Option<Self> {
        let files = row
            .files
            .iter()
            .filter(|file| row.instruction_files.contains(&file.path));
        (!row.instruction_files.is_empty()).then(|| Self {
            repository: row.repository.clone(),
            commit: row.commit,
            url: row.run.link(row.commit),
            landed_at: row.landed_at,
            files: row.instruction_files.clone(),
            lines: files.map(|file| u64::from(file.added)).sum(),
        })
    }
}

/// Each cohort's work from a date on, against its own work before.
#[derive(Clone, Debug, Serialize)]
pub struct Split {
    /// In this and the next, the `agent_` fields are later work and the `human_` fields earlier.
    pub agent: Estimate,
    pub human: Estimate,
    /// The change in agent work less that in unmarked work, which is its control.
    pub gap: Drift,
}

impl Split {
    pub(super) fn of(design: &Design<'_>, units: &[Unit], date: Time) -> Self {
        let [agent, human] = [Cohort::Agent, Cohort::Human].map(|cohort| {
            let observations = design.matched(units, |unit| {
                design.line_loss(unit).filter(|_| unit.cohort() == cohort)
            });
            Estimate::of(&design.fit(&observations))
        });
        // A slope over a time that is 0 before the date and 1 after it is the step at the date.
        let observations = over_time(design, units, |landing| {
            f32::from(u8::from(landing >= date))
        });
        let gap = Drift::of_gap(&observations, agent.is_judged() && human.is_judged());
        Self { agent, human, gap }
    }
}

/// Agent work as the first side and unmarked work as the second, in strata that span all months.
fn over_time(
    design: &Design<'_>,
    units: &[Unit],
    time_of: impl Fn(Time) -> f32,
) -> Vec<Observation> {
    design.matched(units, |unit| {
        Some(Measurement {
            side: Side::first_if(unit.cohort() == Cohort::Agent),
            time: time_of(unit.landed_at),
            ..design.line_loss(unit)?
        })
    })
}

/// Weighted sums of some commits' loss.
#[derive(Clone, Copy, Default)]
struct LossSum {
    commits: usize,
    weight: f64,
    lost: f64,
    /// What like work lost over the whole period.
    usual: f64,
}

impl LossSum {
    fn add(&mut self, observation: &Observation, usual: f64) {
        let weight = f64::from(observation.weight);
        self.commits += 1;
        self.weight += weight;
        self.lost += weight * observation.loss;
        self.usual += weight * usual;
    }

    fn mean(&self) -> f64 {
        self.lost / self.weight
    }

    /// Indirect standardisation: the overall loss, times how much more than usual these lost.
    fn standardised(&self, overall: f64) -> MonthLoss {
        let loss = if self.usual > 0.0 {
            overall * self.lost / self.usual
        } else {
            0.0
        };
        MonthLoss {
            commits: self.commits,
            loss: (self.commits >= THIN_CELL).then(|| tidy(loss.min(1.0))),
        }
    }
}

fn months(observations: &[Observation], changes: &[InstructionChange]) -> Vec<TrendMonth> {
    let mut overall = LossSum::default();
    let mut strata: FxHashMap<u32, LossSum> = FxHashMap::default();
    for observation in observations {
        overall.add(observation, 0.0);
        strata
            .entry(observation.stratum)
            .or_default()
            .add(observation, 0.0);
    }
    let mut sums: BTreeMap<u32, [LossSum; 2]> = BTreeMap::new();
    for observation in observations {
        let sides = sums.entry(observation.clusters.month).or_default();
        sides[observation.side as usize].add(observation, strata[&observation.stratum].mean());
    }
    let changed: FxHashSet<_> = changes
        .iter()
        .map(|change| change.landed_at.month())
        .collect();
    sums.into_iter()
        .map(|(number, [agent, human])| TrendMonth {
            name: month_name(number),
            agent: agent.standardised(overall.mean()),
            human: human.standardised(overall.mean()),
            instructions_changed: changed.contains(&number),
        })
        .collect()
}

/// It is chosen without a look at any loss, so testing it is a single look.
fn worth_testing<'a>(
    changes: &'a [InstructionChange],
    units: &[Unit],
) -> Option<&'a InstructionChange> {
    let landings = measured_landings(units.iter().filter(|unit| unit.cohort() == Cohort::Agent));
    let testable = changes
        .iter()
        .filter(|change| has_enough_around(&landings, change.landed_at));
    testable.max_by_key(|change| change.lines)
}

/// `landings` are in order.
fn has_enough_around(landings: &[Time], date: Time) -> bool {
    let (before, after) = landings.split_at(landings.partition_point(|&landing| landing < date));
    before.len().min(after.len()) >= LEAST_COMMITS
        && before[0].plus_days(DAYS_AROUND_CHANGE) <= date
        && date.plus_days(DAYS_AROUND_CHANGE) <= after[after.len() - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_testable_with_enough_commits_and_days_on_each_side() {
        let day = |number: i64| Time::from_seconds(number * DAY);
        let daily = Vec::from_iter((0..120).map(day));
        let testable = [44, 45, 74, 75].map(|date| has_enough_around(&daily, day(date)));
        assert_eq!(testable, [false, true, true, false]);

        let few_before = Vec::from_iter([0, 1].into_iter().chain(60..120).map(day));
        assert!(!has_enough_around(&few_before, day(60)));
    }
}
