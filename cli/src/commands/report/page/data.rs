//! All that the script draws from, but for the quoted lines.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashSet};

use git_rework_core::figures::compare::NamedEstimate;
use git_rework_core::figures::report::{Report, ReportedRepository};
use git_rework_core::model::{Cause, Cohort, ObjectId, Result, Time};
use git_rework_core::pipeline::Pool;
use serde::Serialize;
use strum::VariantArray;

use super::commit::{ListedCommit, Lister, Shared, Stage};
use super::falls::{Falls, ListedCurve};
use super::links::cohort_id;
use super::quotes::{Quotes, Wishes};
use crate::commands::report::{changes, pointers, tables, verdict};
use crate::render::terminal::inert;

/// Of more, the newest are listed, so that the totals of a selection stay true of some period.
const MOST_COMMITS: usize = 30_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PageData {
    window: u32,
    /// The commits that the page is about, and lists at first.
    pub usual_stage: Stage,
    knows_corrections: bool,
    pub commits: Vec<ListedCommit>,
    left_out: usize,
    #[serde(flatten)]
    shared: Shared,
    repositories: Vec<ListedRepository>,
    cohorts: BTreeMap<&'static str, &'static str>,
    causes: Vec<ListedCause>,
    curves: Vec<ListedCurve>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListedRepository {
    name: String,
    commit_url: Option<String>,
    verdict: Option<String>,
}

#[derive(Serialize)]
struct ListedCause {
    id: Cause,
    name: &'static str,
}

impl PageData {
    pub fn of(report: &Report, pool: &dyn Pool) -> Result<(Self, Quotes)> {
        let mut data = Self::without_commits(report);
        let days = data.window;
        let oldest = oldest_listed(pool, days)?;
        let picked = picked(report);
        let due = due(report, pool)?;
        let mut falls = Falls::default();
        let mut wishes = Wishes::default();
        pool.each_repository(&mut |rows| {
            let origins = pool.origins();
            let repository = origins.partition_point(|origin| origin.name < rows[0].repository);
            falls.add(repository, rows);
            let mut lister = Lister {
                shared: &mut data.shared,
                repository,
                days,
            };
            for row in rows {
                let Some(stage) = Stage::of(row, days) else {
                    continue;
                };
                let is_picked = picked.contains(&row.commit);
                if row.landed_at < oldest && !is_picked {
                    data.left_out += 1;
                    continue;
                }
                let mut commit = lister.list(row, stage);
                if due.contains(&row.commit) {
                    commit.stage = Stage::Due;
                }
                let spot = report.hot_spots.iter().find(|spot| spot.holds(row));
                commit.hot_spot = spot.map(|spot| inert(&spot.folder));
                wishes.add(repository, row, &commit, is_picked);
                data.knows_corrections &= row.corrections.is_some();
                data.commits.push(commit);
            }
        })?;
        data.commits.sort_by_key(|commit| Reverse(commit.landed));
        data.curves = falls.along(&report.survival, &mut data.shared);
        let quotes = wishes.grant(pool.origins(), &data.shared);
        Ok((data, quotes))
    }

    fn without_commits(report: &Report) -> Self {
        let repositories = report.repositories.iter();
        let causes = Cause::VARIANTS.iter().map(|&id| ListedCause {
            id,
            name: tables::cause_name(id),
        });
        Self {
            window: listed_window(report),
            usual_stage: usual_stage(report),
            knows_corrections: true,
            commits: Vec::new(),
            left_out: 0,
            shared: Shared::default(),
            repositories: repositories
                .map(|repository| ListedRepository::of(report, repository))
                .collect(),
            cohorts: Cohort::ALL
                .map(|cohort| (cohort_id(cohort), tables::cohort_name(cohort)))
                .into(),
            causes: causes.collect(),
            curves: Vec::new(),
        }
    }
}

impl ListedRepository {
    fn of(report: &Report, ReportedRepository { name, run }: &ReportedRepository) -> Self {
        let estimates = &report.answering().repositories;
        let own = estimates.binary_search_by_key(&name, |entry| &entry.name);
        let tip = run.tip.to_string();
        Self {
            name: inert(name),
            commit_url: run
                .link(run.tip)
                .and_then(|link| Some(link.strip_suffix(&tip)?.to_owned())),
            verdict: own
                .ok()
                .zip(report.answered_window())
                .map(|(position, days)| own_verdict(&estimates[position], days)),
        }
    }
}

fn own_verdict(entry: &NamedEstimate, days: u32) -> String {
    let mut sentences = vec![format!("{}.", changes::repository_verdict(entry))];
    if entry.estimate.is_judged() {
        sentences.push(verdict::rates(&entry.estimate, days));
        // The bound is that of a single look, and would claim what the verdict does not.
        if !entry.estimate.is_clear() || entry.stands_out == Some(true) {
            sentences.extend(verdict::bound(&entry.estimate));
        }
    }
    sentences.join(" ")
}

fn usual_stage(report: &Report) -> Stage {
    if report.digest_days.is_some() {
        Stage::Due
    } else if report.overall.commits > 0 || report.shorter_window.is_some() {
        Stage::Measured
    } else {
        Stage::Young
    }
}

/// That of the answer. A digest is about its own commits, which have had their whole window.
fn listed_window(report: &Report) -> u32 {
    let of_digest = report.digest_days.and(report.window());
    of_digest.or(report.answered_window()).unwrap_or_default()
}

/// When the oldest commit that finds room landed.
fn oldest_listed(pool: &dyn Pool, days: u32) -> Result<Time> {
    let mut newest = BinaryHeap::new();
    pool.each_repository(&mut |rows| {
        for row in rows.iter().filter(|row| Stage::of(row, days).is_some()) {
            newest.push(Reverse(row.landed_at));
            if newest.len() > MOST_COMMITS {
                newest.pop();
            }
        }
    })?;
    Ok(newest.peek().map(|oldest| oldest.0).unwrap_or_default())
}

/// The commits that the page points at.
fn picked(report: &Report) -> HashSet<ObjectId> {
    let entries = pointers::lists(report)
        .into_iter()
        .flat_map(|list| list.entries);
    entries
        .filter_map(|entry| Some(entry.pick?.commit))
        .collect()
}

/// The commits of a digest.
fn due(report: &Report, pool: &dyn Pool) -> Result<HashSet<ObjectId>> {
    let mut due = HashSet::new();
    if report.digest_days.is_some() {
        report.each_counted(pool, &mut |rows| {
            due.extend(rows.iter().map(|row| row.commit));
        })?;
    }
    Ok(due)
}
