//! Everything that the report shows, in any format, as one value.

pub mod cohort;
pub mod reading;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use self::cohort::CohortSummary;
use self::reading::Reading;
use crate::figures::compare::Comparison;
use crate::figures::map::{Cell, CohortCell, Dimension, Map};
use crate::figures::survival::{Curve, Survival};
use crate::model::time::DAY;
use crate::model::{
    Cohort, Finding, LineCount, Name, ObjectId, PathClass, Row, Run, SCHEMA, Status, Time,
};
use crate::pipeline::Dataset;

const EARLY_WINDOWS: [u32; 4] = [14, 7, 3, 1];
const FOLDER_DEPTH: usize = 2;
const FOLDERS: usize = 12;
const WORST_FOLDERS: usize = 8;
/// Keeps the page under 5 MB.
const TABLE_ROWS: usize = 5000;
const EXCERPT_LINES: usize = 24;

#[derive(Clone, Debug, Serialize)]
pub struct Repository {
    pub name: Name,
    #[serde(flatten)]
    pub run: Run,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct StatusCounts {
    pub total: usize,
    pub measured: usize,
    pub too_young: usize,
    pub no_lines: usize,
    pub unmeasurable: usize,
    /// With an agent's marker, whatever their status.
    pub marked: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct TableRow {
    pub repository: Name,
    pub commit: ObjectId,
    pub subject: String,
    pub url: Option<String>,
    pub landed_at: Time,
    pub cohort: Cohort,
    pub agents: Box<[Name]>,
    pub path_class: Option<PathClass>,
    pub added: u64,
    pub lost: u64,
    pub loss: Option<f64>,
    pub hours_to_first_rework: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RepeatedReason {
    pub reason: Name,
    pub commits: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub schema: u32,
    pub repositories: Vec<Repository>,
    /// In a digest, all but `comparison` and `survival` are of the commits whose window closed in these last days.
    pub digest_days: Option<u32>,
    /// Set when no commit's window is over. The counts, maps and lists are then for this shorter one.
    pub early_window: Option<u32>,
    pub commits: StatusCounts,
    pub overall: LineCount,
    /// Those that have a measured commit.
    pub cohorts: Vec<CohortSummary>,
    pub comparison: Comparison,
    pub survival: Vec<Curve>,
    pub months: Vec<Cell>,
    /// Those that stand out for agents, or for unmarked work where agents have no commit.
    pub folders: Vec<Cell>,
    pub classes: Vec<Cell>,
    pub reading: Reading,
    pub repeated_reasons: Vec<RepeatedReason>,
    pub findings: Vec<Finding>,
    /// Measured commits, newest first. Of very many, those that lost most.
    pub table: Vec<TableRow>,
}

impl Report {
    pub fn of(dataset: &Dataset, digest_days: Option<u32>) -> Self {
        let has_just_closed = |row: &Row, days: u32| {
            (0..i64::from(days) * DAY)
                .contains(&(row.run.as_of.since(row.landed_at) - row.window()))
        };
        let rows: Vec<_> = dataset
            .rows
            .iter()
            .filter(|row| digest_days.is_none_or(|days| has_just_closed(row, days)))
            .collect();
        let commits = StatusCounts::of(&rows);
        let early = (commits.measured == 0 && digest_days.is_none())
            .then(|| early_rows(&rows))
            .flatten();
        let rows = early
            .as_ref()
            .map_or(rows, |(_, early)| early.iter().collect());

        let map = |by| Map::of(rows.iter().copied(), by, FOLDER_DEPTH).cells;
        let summaries = || Cohort::ALL.map(|cohort| CohortSummary::of(cohort, &rows));
        let ((comparison, survival), (cohorts, [months, folders, classes])) = rayon::join(
            || {
                rayon::join(
                    || Comparison::of_dataset(dataset, None),
                    || Survival::of(&dataset.rows, false),
                )
            },
            || {
                rayon::join(summaries, || {
                    [Dimension::Month, Dimension::Dir, Dimension::Class].map(map)
                })
            },
        );
        let has_agents = cohorts[Cohort::Agent as usize].lines.commits > 0;
        Self {
            schema: SCHEMA,
            repositories: dataset
                .origins
                .iter()
                .map(|origin| Repository {
                    name: origin.name.clone(),
                    run: (*origin.run).clone(),
                })
                .collect(),
            digest_days,
            early_window: early.as_ref().map(|&(days, _)| days),
            commits,
            overall: LineCount::of(rows.iter().copied()),
            cohorts: cohorts
                .into_iter()
                .filter(|summary| summary.lines.commits > 0)
                .collect(),
            comparison,
            survival: survival.curves,
            months,
            folders: notable_folders(
                folders,
                |cell| if has_agents { cell.agent } else { cell.human },
            ),
            classes,
            reading: Reading::of(rows.iter().copied()),
            repeated_reasons: repeated_reasons(&dataset.rows),
            findings: dataset.findings.clone(),
            table: table(&rows),
        }
    }

    /// Quotes the lost lines of what to read, for the repositories that are at hand.
    pub fn add_excerpts(&mut self, dataset: &Dataset) {
        for pick in self.reading.redone_mut() {
            let repo = dataset
                .origins
                .iter()
                .find(|origin| origin.name == pick.repository)
                .and_then(|origin| origin.open());
            let row = dataset.rows.iter().find(|row| row.commit == pick.commit);
            let Some((repo, row)) = repo.zip(row) else {
                continue;
            };
            let pointers = row.pointers.iter().filter(|pointer| {
                pick.removers
                    .iter()
                    .any(|remover| remover.commit == pointer.by)
            });
            pick.excerpts = Some(repo.read(|reader| {
                pointers
                    .filter_map(|pointer| pointer.quote(reader, EXCERPT_LINES))
                    .collect()
            }));
        }
    }

    /// The days that the counts are for.
    pub fn window(&self) -> Option<u32> {
        self.early_window.or(self
            .repositories
            .first()
            .map(|repository| repository.run.window))
    }
}

impl StatusCounts {
    fn of(rows: &[&Row]) -> Self {
        let with = |status| rows.iter().filter(|row| row.status == status).count();
        Self {
            total: rows.len(),
            measured: with(Status::Measured),
            too_young: with(Status::TooYoung),
            no_lines: with(Status::NoLines),
            unmeasurable: with(Status::Unmeasurable),
            marked: rows.iter().filter(|row| row.role.is_agent()).count(),
        }
    }
}

/// The folders where a cohort lost most beyond like work, and then those where it lost most of all.
fn notable_folders(mut folders: Vec<Cell>, cohort: impl Fn(&Cell) -> CohortCell) -> Vec<Cell> {
    folders.retain(|cell| cohort(cell).lines.commits > 0);
    folders.sort_by(|a, b| cohort(b).excess.total_cmp(&cohort(a).excess));
    let worst = folders
        .iter()
        .take(WORST_FOLDERS)
        .take_while(|cell| cohort(cell).excess > 0.0)
        .count();
    folders[worst..]
        .sort_by_key(|cell| Reverse((cohort(cell).lines.lost, cohort(cell).lines.added)));
    folders.truncate(FOLDERS);
    folders
}

/// The longest short window that a third of the young commits have finished, and their rows under it.
fn early_rows(rows: &[&Row]) -> Option<(u32, Vec<Row>)> {
    let young = || {
        rows.iter()
            .filter(|row| !row.is_window_over() && !row.files.is_empty())
    };
    let finished = |days| {
        young()
            .filter(|row| row.counts_within(days).is_some())
            .count()
    };
    let days = EARLY_WINDOWS
        .into_iter()
        .find(|&days| 3 * finished(days) >= young().count().max(1))?;
    Some((days, young().filter_map(|row| row.within(days)).collect()))
}

fn repeated_reasons(rows: &[Row]) -> Vec<RepeatedReason> {
    let mut counts: BTreeMap<&Name, usize> = BTreeMap::new();
    rows.iter()
        .flat_map(|row| &row.redone_because)
        .for_each(|reason| *counts.entry(reason).or_default() += 1);
    let repeated = counts.into_iter().filter(|&(_, commits)| commits > 1);
    let mut reasons: Vec<_> = repeated
        .map(|(reason, commits)| RepeatedReason {
            reason: reason.clone(),
            commits,
        })
        .collect();
    reasons.sort_by_key(|reason| Reverse(reason.commits));
    reasons
}

fn table(rows: &[&Row]) -> Vec<TableRow> {
    let mut measured: Vec<_> = rows
        .iter()
        .filter(|row| row.is_measured())
        .enumerate()
        .collect();
    if measured.len() > TABLE_ROWS {
        measured.select_nth_unstable_by_key(TABLE_ROWS, |&(position, row)| {
            (Reverse(row.lost), position)
        });
        measured.truncate(TABLE_ROWS);
        measured.sort_unstable_by_key(|&(position, _)| position);
    }
    let entry = |(_, &row): (usize, &&Row)| {
        let LineCount {
            added, lost, loss, ..
        } = LineCount::of([row]);
        TableRow {
            repository: row.repository.clone(),
            commit: row.commit,
            subject: row.subject.to_string(),
            url: row.run.link(row.commit),
            landed_at: row.landed_at,
            cohort: row.cohort(),
            agents: row.agents.clone(),
            path_class: row.path_class,
            added,
            lost,
            loss,
            hours_to_first_rework: row.hours_to_first_rework(),
        }
    };
    measured.into_iter().map(entry).collect()
}
