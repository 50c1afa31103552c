//! Where rework concentrates.

mod dimension;
mod usual;

use std::cmp::Ordering;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use self::dimension::Dimension;
use self::dimension::Label;
pub(crate) use self::dimension::folder;
use self::usual::{CellLines, Contribution, LikeWork};
use crate::figures::compare::SIZE_NAMES;
use crate::figures::outlier::Outlier;
use crate::figures::stats::{THIN_CELL, survives_looks};
use crate::model::{Cohort, LineCount, Name, Row, SCHEMA};

/// A commit is named when it holds this much of a cell's lost lines.
const OUTLIER_SHARE_OF_CELL: f64 = 0.5;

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
    pub name: String,
    pub agent: CohortCell,
    pub human: CohortCell,
    /// Bots have no like work, so no excess.
    pub bot: LineCount,
    /// That of agent and unmarked commits together.
    pub excess: f64,
    /// Its loss over that of like work, with commits capped, its most telling commit set aside, and
    /// small cells pulled towards 1.
    pub times_usual: f64,
    /// Whether it loses more than like work, after allowing for the number of cells.
    pub stands_out: bool,
    /// The commit that wrote or removed half of its lost lines or more.
    pub outlier: Option<Outlier>,
    #[serde(skip)]
    p_value: Option<f64>,
}

/// Lines grouped by one dimension.
#[derive(Clone, Debug, Serialize)]
pub struct Map {
    pub schema: u32,
    pub by: Dimension,
    /// Those that stand out, then by `times_usual`, and last those of under five commits. Months
    /// and sizes keep their own order.
    pub cells: Vec<MapCell>,
}

impl Map {
    /// `depth` is how many levels of folders [`Dimension::Dir`] tells apart.
    pub fn of<'a>(rows: impl Iterator<Item = &'a Row>, by: Dimension, depth: usize) -> Self {
        let measured: Vec<_> = rows.filter(|row| row.counts().is_some()).collect();
        let like_work = LikeWork::of(&measured, by);
        let mut grouping = Grouping {
            by,
            depth,
            is_split: by.is_path() && like_work.count_repositories() > 1,
            like_work,
            cells: FxHashMap::default(),
        };
        for row in measured {
            grouping.add(row);
        }
        let mut cells: Vec<_> = grouping
            .cells
            .par_iter()
            .map(|(key, lines)| MapCell::new(key.name(), lines))
            .collect();
        if by.is_place() {
            mark_those_that_stand_out(&mut cells);
        }
        cells.sort_by(|a, b| a.name.cmp(&b.name));
        if by.is_ranked() {
            cells.sort_by(MapCell::by_rank);
        } else if by == Dimension::Size {
            cells.sort_by_key(|cell| SIZE_NAMES.iter().position(|size| *size == cell.name));
        }
        Self {
            schema: SCHEMA,
            by,
            cells,
        }
    }

    /// The highest loss among cells that are not thin, for the scale of bars.
    pub fn scale(cells: &[MapCell]) -> f64 {
        let cohorts = cells.iter().flat_map(|cell| [cell.agent, cell.human]);
        let solid = highest_loss(cohorts.clone().filter(|cell| !cell.thin));
        if solid > 0.0 {
            solid
        } else {
            highest_loss(cohorts)
        }
    }
}

fn highest_loss(cells: impl Iterator<Item = CohortCell>) -> f64 {
    cells.filter_map(|cell| cell.lines.loss).fold(0.0, f64::max)
}

fn mark_those_that_stand_out(cells: &mut [MapCell]) {
    let looks = cells.iter().filter(|cell| cell.p_value.is_some()).count();
    for cell in cells {
        // The plain counts that are shown must bear it out too.
        cell.stands_out = cell.excess > 0.0
            && cell
                .p_value
                .is_some_and(|p_value| survives_looks(p_value, looks));
    }
}

impl CohortCell {
    fn of(cohort: Cohort, contributions: &[Contribution<'_>]) -> Self {
        let mut lines = LineCount::default();
        let mut excess = 0.0;
        for part in contributions
            .iter()
            .filter(|part| part.row.cohort() == cohort)
        {
            lines.add(part.added, part.lost);
            excess += f64::from(part.lost) - part.expected;
        }
        Self {
            lines,
            excess: excess.round() + 0.0,
            thin: (1..THIN_CELL).contains(&lines.commits),
        }
    }
}

impl MapCell {
    fn new(name: String, lines: &CellLines<'_>) -> Self {
        let [agent, human, bot] =
            Cohort::ALL.map(|cohort| CohortCell::of(cohort, &lines.contributions));
        let losses = lines
            .losses
            .iter()
            .map(|&(position, loss)| (lines.contributions[position].row, loss));
        let standing = lines.standing();
        Self {
            name,
            agent,
            human,
            bot: bot.lines,
            excess: agent.excess + human.excess,
            times_usual: standing.times_usual,
            stands_out: false,
            outlier: Outlier::among(
                losses.filter(|(row, _)| row.cohort() != Cohort::Bot),
                OUTLIER_SHARE_OF_CELL,
            ),
            p_value: standing.p_value,
        }
    }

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

    fn by_rank(&self, other: &Self) -> Ordering {
        (other.stands_out.cmp(&self.stands_out))
            .then(self.is_thin().cmp(&other.is_thin()))
            .then(other.times_usual.total_cmp(&self.times_usual))
            .then(other.commits().cmp(&self.commits()))
    }
}

#[derive(PartialEq, Eq, Hash)]
struct CellKey<'a> {
    /// Set where repositories are told apart.
    repository: Option<&'a Name>,
    label: Label<'a>,
}

impl CellKey<'_> {
    fn name(&self) -> String {
        match self.repository {
            Some(repository) => format!("{repository}: {}", self.label),
            None => self.label.to_string(),
        }
    }
}

/// Sorts commits' lines into cells.
struct Grouping<'a> {
    by: Dimension,
    depth: usize,
    is_split: bool,
    like_work: LikeWork<'a>,
    cells: FxHashMap<CellKey<'a>, CellLines<'a>>,
}

impl<'a> Grouping<'a> {
    fn add(&mut self, row: &'a Row) {
        let repository = self.is_split.then_some(&row.repository);
        let mut losses: Vec<_> = row.losses_in_window().collect();
        losses.sort_by_key(|loss| &loss.path);
        for file in &row.files {
            let first = losses.partition_point(|loss| loss.path < file.path);
            let own_losses = losses[first..]
                .iter()
                .take_while(|loss| loss.path == file.path);
            for label in self.by.labels(row, file, self.depth) {
                let cell = self.cells.entry(CellKey { repository, label }).or_default();
                if !cell
                    .contributions
                    .last()
                    .is_some_and(|last| std::ptr::eq(last.row, row))
                {
                    cell.contributions.push(Contribution::new(row));
                }
                let position = cell.contributions.len() - 1;
                self.like_work.add(&mut cell.contributions[position], file);
                cell.losses
                    .extend(own_losses.clone().map(|&loss| (position, loss)));
            }
        }
    }
}
