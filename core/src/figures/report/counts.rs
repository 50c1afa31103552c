//! The plain counts, maps and lists of a report, and which commits they take.

use std::cmp::Reverse;

use super::cohort::{CohortSummary, CohortTally};
use super::early::Shortened;
use super::hot_spots::{FOLDER_DEPTH, HotSpot, HotSpotSearch};
use super::reading::Reading;
use super::shortlist::Shortlist;
use super::table::{TableRow, TableTally};
use crate::figures::map::{Dimension, MapCell, MapTally};
use crate::figures::period::Period;
use crate::model::time::DAY;
use crate::model::{Cohort, LineCount, Result, Row};
use crate::pipeline::Pool;

const FOLDERS: usize = 12;
const WORST_FOLDERS: usize = 8;

/// The commits that a report counts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Counted {
    All,
    /// Those whose window closed in so many last days.
    Digest(u32),
    /// Young ones, under a window of so many days.
    Early(u32),
}

impl Counted {
    /// Like [`Pool::each_repository`].
    pub fn each_repository(self, pool: &dyn Pool, visit: &mut dyn FnMut(&[&Row])) -> Result<()> {
        match self {
            Self::All => pool.each_repository(visit),
            Self::Early(days) => Shortened { pool, days }.each_repository(visit),
            Self::Digest(days) => pool.each_repository(&mut |rows| {
                let mut rows = rows.to_vec();
                rows.retain(|row| has_just_closed(row, days));
                if !rows.is_empty() {
                    visit(&rows);
                }
            }),
        }
    }
}

/// Whether a commit's window closed in the last `days`.
pub(super) fn has_just_closed(row: &Row, days: u32) -> bool {
    let since_closing = row.run.as_of.since(row.landed_at) - row.window();
    (0..i64::from(days) * DAY).contains(&since_closing)
}

/// The figures for the commits that a report counts.
pub(super) struct PlainCounts {
    pub period: Option<Period>,
    pub overall: LineCount,
    pub cohorts: Vec<CohortSummary>,
    pub months: Vec<MapCell>,
    pub folders: Vec<MapCell>,
    pub classes: Vec<MapCell>,
    pub hot_spots: Vec<HotSpot>,
    pub reading: Reading,
    pub table: Vec<TableRow>,
}

impl PlainCounts {
    pub fn of(pool: &dyn Pool, counted: Counted) -> Result<Self> {
        let mut overall = LineCount::default();
        let mut cohorts = Cohort::ALL.map(CohortTally::new);
        let mut maps = [Dimension::Month, Dimension::Dir, Dimension::Class]
            .map(|by| MapTally::new(pool, by, FOLDER_DEPTH));
        let mut hot_spots = HotSpotSearch::default();
        let mut shortlist = Shortlist::default();
        let mut table = TableTally::default();
        counted.each_repository(pool, &mut |rows| {
            rayon::scope(|scope| {
                for map in &mut maps {
                    scope.spawn(move |_| map.add(rows));
                }
                for cohort in &mut cohorts {
                    scope.spawn(move |_| cohort.add(rows));
                }
                overall.add_rows(rows.iter().copied());
                hot_spots.add(rows);
                shortlist.add(rows);
                table.add(rows);
            });
        })?;
        let [months, folders, classes] = maps.map(MapTally::finish);
        let mut cohorts = Vec::from(cohorts.map(CohortTally::finish));
        cohorts.retain(|summary| summary.lines.commits > 0);
        Ok(Self {
            period: months.period,
            overall,
            cohorts,
            months: months.cells,
            folders: notable_folders(folders.cells),
            classes: classes.cells,
            hot_spots: hot_spots.finish(),
            reading: shortlist.finish(),
            table: table.finish(),
        })
    }
}

/// The top of the map, and then the folders that lost most lines.
fn notable_folders(mut ranked: Vec<MapCell>) -> Vec<MapCell> {
    ranked.retain(|cell| cell.commits() > 0);
    let worst = ranked
        .iter()
        .take(WORST_FOLDERS)
        .take_while(|cell| cell.times_usual > 1.0 && !cell.is_thin())
        .count();
    ranked[worst..].sort_by_key(|cell| (cell.is_thin(), Reverse(cell.lost())));
    ranked.truncate(FOLDERS);
    ranked.shrink_to_fit();
    ranked
}
