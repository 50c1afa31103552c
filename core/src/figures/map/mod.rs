//! Where rework concentrates.

mod cell;
mod dimension;
mod usual;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use self::cell::{CellLines, CellTally};
pub use self::cell::{CohortCell, MapCell};
use self::dimension::Label;
pub(crate) use self::dimension::folder;
pub use self::dimension::{Dimension, NO_MODEL};
use self::usual::{Contribution, FileLosses, LikeWork};
use crate::figures::compare::SIZE_NAMES;
use crate::figures::period::Period;
use crate::figures::stats::survives_looks;
use crate::model::{Cohort, Result, Row, SCHEMA};
use crate::pipeline::Pool;

/// Lines grouped by one dimension.
#[derive(Clone, Debug, Serialize)]
pub struct Map {
    pub schema: u32,
    pub by: Dimension,
    /// When the measured commits landed.
    pub period: Option<Period>,
    /// Those that stand out, then by `times_usual`, and last those of under five commits. Months
    /// and sizes keep their own order.
    pub cells: Vec<MapCell>,
}

impl Map {
    /// `depth` is how many levels of folders [`Dimension::Dir`] tells apart.
    pub fn of(pool: &dyn Pool, by: Dimension, depth: usize) -> Result<Self> {
        let mut tally = MapTally::new(pool, by, depth);
        pool.each_repository(&mut |rows| tally.add(rows))?;
        Ok(tally.finish())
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

/// Gathers a [`Map`], a repository at a time.
pub(super) struct MapTally {
    by: Dimension,
    depth: usize,
    names_repositories: bool,
    period: Option<Period>,
    /// Files and folders, which end with their repository.
    finished: Vec<MapCell>,
    /// The cells that repositories share, by name.
    shared: BTreeMap<String, CellTally>,
}

impl MapTally {
    pub fn new(pool: &dyn Pool, by: Dimension, depth: usize) -> Self {
        Self {
            by,
            depth,
            names_repositories: pool.origins().len() > 1,
            period: None,
            finished: Vec::new(),
            shared: BTreeMap::new(),
        }
    }

    /// Takes the rows of one repository.
    pub fn add(&mut self, rows: &[&Row]) {
        self.period = Period::widened(self.period, rows);
        let cells = self.group(rows);
        if !self.by.is_path() {
            for (label, lines) in &cells {
                self.shared.entry(label.to_string()).or_default().add(lines);
            }
            return;
        }
        let names_repositories = self.names_repositories;
        self.finished
            .par_extend(cells.par_iter().map(|(label, lines)| {
                let repository = &rows[0].repository;
                let name = if names_repositories {
                    format!("{repository}: {label}")
                } else {
                    label.to_string()
                };
                let mut tally = CellTally::default();
                tally.add(lines);
                tally.finish(name, Some(repository.clone()))
            }));
    }

    /// Sorts the lines of measured commits into cells.
    fn group<'a>(&self, rows: &[&'a Row]) -> FxHashMap<Label<'a>, CellLines<'a>> {
        let mut measured = rows.to_vec();
        measured.retain(|row| row.counts().is_some());
        let like_work = LikeWork::of(&measured, self.by);
        let mut cells: FxHashMap<_, CellLines<'_>> = FxHashMap::default();
        for row in measured {
            let losses = FileLosses::of(row);
            for file in &row.files {
                for label in self.by.labels(row, file, self.depth) {
                    let cell = cells.entry(label).or_default();
                    let last = cell.contributions.last();
                    if last.is_none_or(|last| last.row.commit != row.commit) {
                        cell.contributions.push(Contribution::new(row));
                    }
                    let position = cell.contributions.len() - 1;
                    like_work.add(&mut cell.contributions[position], file, &losses);
                    if row.cohort() != Cohort::Bot {
                        let own = losses.in_file(file).iter();
                        cell.losses.extend(own.map(|&loss| (position, loss)));
                    }
                }
            }
        }
        cells
    }

    pub fn finish(self) -> Map {
        let mut cells = self.finished;
        let shared = self.shared.into_iter();
        cells.extend(shared.map(|(name, tally)| tally.finish(name, None)));
        if self.by.is_place() {
            mark_those_that_stand_out(&mut cells);
        }
        match self.by {
            Dimension::Month => {}
            Dimension::Size => {
                cells.sort_by_key(|cell| SIZE_NAMES.iter().position(|size| *size == cell.name));
            }
            _ => cells.sort_unstable_by(|a, b| a.by_rank(b).then_with(|| a.name.cmp(&b.name))),
        }
        Map {
            schema: SCHEMA,
            by: self.by,
            period: self.period,
            cells,
        }
    }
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
