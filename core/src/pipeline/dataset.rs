//! The rows that a command works on, from repositories or from saved files.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::info_span;

use super::census::Census;
use super::measure::Measured;
use super::pool::{Origin, Pool, by_repository};
use crate::model::{Finding, FixLink, Result, Revert, RevertedBy, Row, finding};

/// The pooled rows of one or more repositories, in memory.
#[derive(Debug)]
pub struct Dataset {
    /// Newest first, each commit once.
    pub rows: Vec<Row>,
    /// Newest first. Saved rows have none.
    pub reverts: Vec<Revert>,
    /// Each fix with each of its origins, newest first. Saved rows have none.
    pub fixes: Vec<FixLink>,
    /// By name.
    pub origins: Vec<Origin>,
    pub findings: Vec<Finding>,
}

impl Pool for Dataset {
    fn origins(&self) -> &[Origin] {
        &self.origins
    }

    fn findings(&self) -> &[Finding] {
        &self.findings
    }

    fn most_rows(&self) -> usize {
        self.rows.len()
    }

    fn each_repository(&self, visit: &mut dyn FnMut(&[&Row])) -> Result<()> {
        for rows in by_repository(&self.rows) {
            visit(&rows);
        }
        Ok(())
    }
}

impl Dataset {
    /// `findings` are those of the search for the repositories.
    pub fn of_repositories(
        repositories: Vec<Measured>,
        mut findings: Vec<Finding>,
    ) -> Result<Self> {
        let mut rows = Vec::new();
        let mut reverts = Vec::new();
        let mut fixes = Vec::new();
        let mut origins = Vec::new();
        for mut measured in repositories {
            rows.append(&mut measured.rows);
            findings.append(&mut measured.findings);
            reverts.append(&mut measured.reverts);
            fixes.append(&mut measured.fixes);
            origins.push(Origin {
                name: measured.name,
                run: measured.run,
                git_dir: Some(measured.git_dir),
            });
        }
        let mut dataset = Self::pool(rows, &origins, findings)?;
        dataset.take_reverts(reverts);
        dataset.take_fixes(fixes);
        Ok(dataset)
    }

    /// Pools rows that were measured earlier.
    pub fn of_rows(rows: Vec<Row>, findings: Vec<Finding>) -> Result<Self> {
        Self::pool(rows, &[], findings)
    }

    fn pool(mut rows: Vec<Row>, measured: &[Origin], mut findings: Vec<Finding>) -> Result<Self> {
        let _stage = info_span!("pool").entered();
        let mut origins = without_rows(measured, &rows);
        let mut census = Census::default();
        let batches: Vec<_> = rows.iter().map(|row| census.note(row)).collect();
        let joining = census.join()?;
        for (row, batch) in rows.iter_mut().zip(batches) {
            joining.adopt(row, batch);
        }
        let mut is_kept = joining.is_kept.into_iter();
        rows.retain(|_| is_kept.next().unwrap_or(true));
        // A stable sort that moves each row once and needs no second copy of them.
        rows.par_sort_by_cached_key(|row| (Reverse(row.landed_at), row.repository.clone()));

        let repositories = joining.repositories;
        origins.retain(|origin| {
            let found = repositories.binary_search_by_key(&&origin.name, |joined| &joined.name);
            found.is_err()
        });
        for origin in &origins {
            findings.extend(finding::of_run(&origin.name, &origin.run, []));
        }
        let git_dirs: FxHashMap<_, _> = measured
            .iter()
            .map(|origin| (origin.run.tip, &origin.git_dir))
            .collect();
        for (joined, rows) in repositories.into_iter().zip(by_repository(&rows)) {
            findings.extend(finding::of_run(&joined.name, &joined.run, rows));
            origins.push(Origin {
                git_dir: git_dirs.get(&joined.run.tip).and_then(|&dir| dir.clone()),
                name: joined.name,
                run: joined.run,
            });
        }
        origins.sort_by(|a, b| a.name.cmp(&b.name));
        findings.extend(joining.findings);
        Ok(Self {
            rows,
            reverts: Vec::new(),
            fixes: Vec::new(),
            origins,
            findings,
        })
    }

    /// Keeps each revert once, under the name of the repository that its commit counts for.
    fn take_reverts(&mut self, mut reverts: Vec<Revert>) {
        let mut seen = FxHashSet::default();
        reverts.retain(|revert| seen.insert((revert.commit, revert.reverts)));
        let names: FxHashMap<_, _> = self
            .rows
            .iter()
            .map(|row| (row.commit, &row.repository))
            .collect();
        for revert in &mut reverts {
            if let Some(&name) = names.get(&revert.commit) {
                revert.repository = name.clone();
            }
        }
        reverts.sort_by_key(|revert| Reverse(revert.landed_at));
        link_reverts(&mut self.rows, &mut reverts);
        self.reverts = reverts;
    }

    /// Does the same for fixes, and tells each its origin's role.
    fn take_fixes(&mut self, mut fixes: Vec<FixLink>) {
        let mut seen = FxHashSet::default();
        fixes.retain(|link| seen.insert((link.commit, link.fixes)));
        let rows: FxHashMap<_, _> = self.rows.iter().map(|row| (row.commit, row)).collect();
        for link in &mut fixes {
            if let Some(row) = rows.get(&link.commit) {
                link.repository = row.repository.clone();
            }
            link.fixed_role = rows.get(&link.fixes).map(|row| row.role);
        }
        fixes.sort_by_key(|link| Reverse(link.landed_at));
        self.fixes = fixes;
    }
}

/// The repositories that were measured and gave no row. They are still named.
fn without_rows(measured: &[Origin], rows: &[Row]) -> Vec<Origin> {
    let mut origins = measured.to_vec();
    if !origins.is_empty() {
        let with_rows: FxHashSet<_> = rows.iter().map(|row| Arc::as_ptr(&row.run)).collect();
        origins.retain(|origin| !with_rows.contains(&Arc::as_ptr(&origin.run)));
    }
    origins
}

/// Tells each row which reverts undo it, and each revert its original's role.
fn link_reverts(rows: &mut [Row], reverts: &mut [Revert]) {
    let mut by_original: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (position, revert) in reverts.iter().enumerate().rev() {
        for &original in &revert.undone {
            by_original.entry(original).or_default().push(position);
        }
    }
    for row in rows {
        let Some(positions) = by_original.get(&row.commit) else {
            continue;
        };
        let mut counted = Vec::new();
        for &position in positions {
            let revert = &mut reverts[position];
            // A merge has no row, so it takes the role of the newest commit that it brought in.
            if revert.reverts == row.commit || revert.reverted_role.is_none() {
                revert.reverted_role = Some(row.role);
            }
            if revert.counts() {
                counted.push(RevertedBy {
                    by: revert.commit,
                    seconds: revert.landed_at.since(row.landed_at),
                    reason: revert.reason,
                });
            }
        }
        row.reverts = counted.into();
    }
}
