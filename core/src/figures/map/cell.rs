//! One cell of a map, and whether it loses more than chance would explain.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::usual::{Contribution, cap, is_ranked};
use crate::figures::compare::{HEAVIEST, LEAST_WEEKS};
use crate::figures::outlier::{Outlier, OutlierSearch};
use crate::figures::stats::{THIN_CELL, t_two_sided, tidy};
use crate::model::{Cohort, LineCount, Loss, Name, ObjectId};

/// A commit is named when it holds this much of a cell's lost lines.
const OUTLIER_SHARE_OF_CELL: f64 = 0.5;
/// Every cell is taken to have lost this many more lines at the usual rate, which pulls small
/// cells towards it.
const PRIOR_LOST_LINES: f64 = 25.0;

/// One cohort's lines in a cell.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct CohortCell {
    #[serde(flatten)]
    pub lines: LineCount,
    /// Lines lost beyond what like work lost. Negative if fewer.
    pub excess: f64,
    /// Whether it has some commits, but under five.
    pub thin: bool,
}

/// One folder, month, agent or the like.
#[derive(Clone, Debug, Serialize)]
pub struct MapCell {
    /// Among several repositories, that of a file or a folder starts with its repository's.
    pub name: String,
    /// The repository of a file or a folder.
    pub repository: Option<Name>,
    pub agent: CohortCell,
    pub human: CohortCell,
    /// Bots have no like work, so no excess.
    pub bot: LineCount,
    /// That of agent and unmarked commits together.
    pub excess: f64,
    /// Its loss over that of like work, with commits capped, bumps and its most telling commit set
    /// aside, and small cells pulled towards 1.
    pub times_usual: f64,
    /// Whether it loses more than like work, after allowing for the number of cells.
    pub stands_out: bool,
    /// The commit that wrote or removed half of its lost lines or more.
    pub outlier: Option<Box<Outlier>>,
    /// How often chance alone gives such an excess. `None` if the cell is too small to be tested.
    #[serde(skip)]
    pub(super) p_value: Option<f64>,
}

impl MapCell {
    /// Agent and unmarked commits.
    pub fn commits(&self) -> usize {
        self.agent.lines.commits + self.human.lines.commits
    }

    /// The lines that those lost.
    pub fn lost(&self) -> u64 {
        self.agent.lines.lost + self.human.lines.lost
    }

    /// What like work would have lost in their place.
    pub fn usually_lost(&self) -> u64 {
        (self.lost() as f64 - self.excess).max(0.0) as u64
    }

    pub fn is_thin(&self) -> bool {
        self.commits() < THIN_CELL
    }

    pub(super) fn by_rank(&self, other: &Self) -> Ordering {
        (other.stands_out.cmp(&self.stands_out))
            .then(self.is_thin().cmp(&other.is_thin()))
            .then(other.times_usual.total_cmp(&self.times_usual))
            .then(other.commits().cmp(&self.commits()))
    }
}

/// The commits of one repository in one cell, and their losses.
#[derive(Default)]
pub(super) struct CellLines<'a> {
    pub contributions: Vec<Contribution<'a>>,
    /// Each with the position of its contribution. Bots' are left out.
    pub losses: Vec<(usize, &'a Loss)>,
}

impl CellLines<'_> {
    /// The most that one commit removed, with its victims' weights capped.
    fn largest_removal(&self) -> f64 {
        let mut removed: FxHashMap<&ObjectId, f64> = FxHashMap::default();
        for &(position, loss) in self.losses.iter().filter(|(_, loss)| is_ranked(loss)) {
            let scale = cap(self.contributions[position].added);
            *removed.entry(&loss.by).or_default() += scale * f64::from(loss.lines);
        }
        removed.into_values().fold(0.0, f64::max)
    }
}

/// Gathers a [`MapCell`], a repository at a time.
#[derive(Default)]
pub(super) struct CellTally {
    cohorts: [CohortCell; Cohort::ALL.len()],
    /// This and the next two are of capped weights.
    expected: f64,
    weeks: BTreeMap<u32, WeekExcess>,
    /// The most that one commit adds to the excess, as a writer or as a remover.
    largest_part: f64,
    outlier: OutlierSearch,
}

#[derive(Default)]
struct WeekExcess {
    weight: f64,
    excess: f64,
}

impl CellTally {
    pub fn add(&mut self, lines: &CellLines<'_>) {
        for part in &lines.contributions {
            let cohort = &mut self.cohorts[part.row.cohort() as usize];
            cohort.lines.add(part.added, part.lost);
            cohort.excess += f64::from(part.lost) - part.expected;
            if part.row.cohort() != Cohort::Bot {
                let week = self.weeks.entry(part.row.landed_at.week()).or_default();
                week.weight += f64::from(part.added.min(HEAVIEST));
                week.excess += part.capped_excess();
                self.expected += part.capped_expected();
                self.largest_part = self.largest_part.max(part.capped_excess());
            }
        }
        self.largest_part = self.largest_part.max(lines.largest_removal());
        let losses = lines.losses.iter();
        self.outlier
            .add(losses.map(|&(position, loss)| (lines.contributions[position].row, loss)));
    }

    pub fn finish(self, name: String, repository: Option<Name>) -> MapCell {
        let [agent, human, bot] = self.cohorts.map(|cell| CohortCell {
            lines: cell.lines,
            excess: cell.excess.round() + 0.0,
            thin: (1..THIN_CELL).contains(&cell.lines.commits),
        });
        // An excess counts only as far as it stays without the one commit that makes most of it.
        let excess: f64 = self.weeks.values().map(|week| week.excess).sum();
        let steady = if excess > 0.0 {
            (excess - self.largest_part).max(0.0)
        } else {
            excess
        };
        MapCell {
            name,
            repository,
            agent,
            human,
            bot: bot.lines,
            excess: agent.excess + human.excess,
            times_usual: tidy(1.0 + steady / (self.expected + PRIOR_LOST_LINES)),
            stands_out: false,
            p_value: self.p_value(excess, tidy(steady.max(0.0))),
            outlier: self.outlier.finish(OUTLIER_SHARE_OF_CELL).map(Box::new),
        }
    }

    /// A t test of the steady excess, with weeks as clusters.
    fn p_value(&self, excess: f64, steady: f64) -> Option<f64> {
        if self.weeks.len() < LEAST_WEEKS {
            return None;
        }
        let weeks = self.weeks.values();
        let per_line = excess / weeks.clone().map(|week| week.weight).sum::<f64>();
        let squares: f64 = weeks
            .map(|week| (week.excess - per_line * week.weight).powi(2))
            .sum();
        let freedom = self.weeks.len() - 1;
        let error = (squares * self.weeks.len() as f64 / freedom as f64).sqrt();
        Some(t_two_sided(steady, error, freedom))
    }
}
