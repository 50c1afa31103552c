//! Folders whose commits need a fix or a revert more often than chance would explain.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::figures::compare::size_class;
use crate::figures::map::folder;
use crate::figures::stats::proportions::Fraction;
use crate::figures::stats::{THIN_CELL, poisson_two_sided, survives_looks, tidy};
use crate::model::{Cohort, Name, PathClass, Row};

/// The levels of folders that a report tells apart.
pub(super) const FOLDER_DEPTH: usize = 2;
/// Fewer corrections are an anecdote, however unlikely.
const LEAST_CORRECTIONS: u64 = 3;

/// A folder where one cohort's commits needed many corrections.
#[derive(Clone, Debug, Serialize)]
pub struct HotSpot {
    pub repository: Name,
    /// A commit belongs to the folder that holds most of its lines.
    pub folder: Name,
    pub cohort: Cohort,
    /// The cohort's commits there that needed a correction.
    pub corrected: Fraction,
    /// How many would have, at the rate of like work.
    pub usual: f64,
    #[serde(skip)]
    p_value: f64,
}

/// Looks for hot spots, a repository at a time.
#[derive(Default)]
pub(super) struct HotSpotSearch {
    looks: usize,
    /// Those that would stand out if they were the only look.
    suspects: Vec<HotSpot>,
}

impl HotSpotSearch {
    pub fn add(&mut self, rows: &[&Row]) {
        let mut rows = rows.to_vec();
        rows.retain(|row| row.needed_correction().is_some() && row.cohort() != Cohort::Bot);
        let usual_rates = usual_rates(&rows);
        let mut groups: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
        for row in rows {
            if let Some(folder) = main_folder(row) {
                groups.entry((folder, row.cohort())).or_default().push(row);
            }
        }
        groups.retain(|_, members| members.len() >= THIN_CELL);
        self.looks += groups.len();
        for ((folder, _), members) in groups {
            let spot = HotSpot::of(folder, &members, &usual_rates);
            self.suspects
                .extend(spot.filter(|spot| survives_looks(spot.p_value, 1)));
        }
    }

    /// Agents' first, and then the most certain first.
    pub fn finish(self) -> Vec<HotSpot> {
        let mut spots = self.suspects;
        spots.retain(|spot| survives_looks(spot.p_value, self.looks));
        spots.sort_by(|a, b| {
            a.cohort
                .cmp(&b.cohort)
                .then(a.p_value.total_cmp(&b.p_value))
        });
        spots
    }
}

impl HotSpot {
    /// Whether a commit is one of those that it counts.
    pub fn holds(&self, row: &Row) -> bool {
        row.repository == self.repository
            && row.cohort() == self.cohort
            && main_folder(row) == Some(&self.folder)
    }

    fn of(folder: &str, members: &[&Row], usual_rates: &FxHashMap<WorkKind, f64>) -> Option<Self> {
        let usual: f64 = members
            .iter()
            .map(|row| usual_rates[&WorkKind::of(row)])
            .sum();
        // One fix that corrects several commits is one piece of evidence.
        let first_corrections = members
            .iter()
            .filter_map(|row| row.corrections_in_window().next());
        let correctors: FxHashSet<_> = first_corrections.map(|correction| correction.by).collect();
        let evidence = correctors.len() as u64;
        (evidence >= LEAST_CORRECTIONS).then(|| Self {
            repository: members[0].repository.clone(),
            folder: folder.into(),
            cohort: members[0].cohort(),
            corrected: Fraction::of(members.iter().filter_map(|row| row.needed_correction())),
            usual: tidy(usual),
            p_value: poisson_two_sided(evidence, usual),
        })
    }
}

/// What makes one repository's commits like work here. A folder's commits come from all months.
#[derive(PartialEq, Eq, Hash)]
struct WorkKind {
    class: Option<PathClass>,
    size: usize,
}

impl WorkKind {
    fn of(row: &Row) -> Self {
        Self {
            class: row.path_class,
            size: size_class(row.added.unwrap_or(0)),
        }
    }
}

/// The share of each kind of commit that needed a correction.
fn usual_rates(rows: &[&Row]) -> FxHashMap<WorkKind, f64> {
    let mut flags: FxHashMap<_, Vec<bool>> = FxHashMap::default();
    for row in rows {
        flags
            .entry(WorkKind::of(row))
            .or_default()
            .extend(row.needed_correction());
    }
    flags
        .into_iter()
        .map(|(kind, flags)| (kind, Fraction::of(flags).share.unwrap_or(0.0)))
        .collect()
}

/// The folder with most of a commit's lines of its own path class.
fn main_folder(row: &Row) -> Option<&str> {
    let mut lines: BTreeMap<&str, u64> = BTreeMap::new();
    for file in row
        .files
        .iter()
        .filter(|file| Some(file.class) == row.path_class)
    {
        *lines
            .entry(folder(file.current_path(), FOLDER_DEPTH))
            .or_default() += u64::from(file.added);
    }
    lines
        .into_iter()
        .min_by_key(|&(_, lines)| Reverse(lines))
        .map(|(folder, _)| folder)
}
