//! Reads a store into records and defects, as they stood at one moment.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::defects::{Defect, Issues};
use super::exposure::{Declarations, Exposure};
use super::extract::Extractor;
use super::facts::Issue;
use super::record::{Maker, Record};
use super::reversals::{self, Landings, Reversal};
use super::store::Store;
use super::store::objects::Objects;
use super::stretch::synced_until;
use super::workspace::{Workspace, merged_at, merged_changes};
use git_rework_core::engine::attribution::notes::Notes;
use git_rework_core::model::FindingKind;
use git_rework_core::model::words::count;
use git_rework_core::model::{Error, Finding, Name, ObjectId, Progress, Result, Status, Time};
use git_rework_core::repo::config::Config;

/// All that a store says, at one moment.
pub struct Audit {
    pub repository: Name,
    pub as_of: Time,
    pub window: u32,
    /// Newest first.
    pub records: Vec<Record>,
    pub defects: Vec<Defect>,
    pub findings: Vec<Finding>,
    /// Those of commits that came with no change request too.
    pub(super) reversals: Vec<Reversal>,
    /// Merge commits that are not on the default branch, where alone reverts are sought.
    pub(super) landed_elsewhere: FxHashSet<ObjectId>,
    pub(super) config: Config,
}

impl Audit {
    /// `declared` is a CSV that says which changes had an assistant.
    pub fn load(
        workspace: &Workspace,
        declared: Option<&Path>,
        progress: &Progress,
    ) -> Result<Self> {
        let Workspace {
            project,
            options,
            folder,
        } = workspace;
        let (store, config) = (Store::open(folder)?, &project.config);
        let Some((identity, synced)) = store.project()?.zip(synced_until(&store)?) else {
            let cause = format!("no sync has run to its end in {}", folder.display());
            return Err(Error::store(
                cause,
                "Run `git rework sync`. It resumes where it stopped.",
            ));
        };
        let repository = Name::from(&*identity.name);
        let as_of = options.as_of.unwrap_or(synced);
        let start = options.lookback.map(|days| as_of.minus_days(days));
        let mut merged = merged_changes(&store)?;
        let declarations = Declarations::read(declared, &merged)?;
        // What a later sync brought before it was killed may lack its commits.
        merged.retain(|change| merged_at(&change.value) <= synced);
        let extractions = Extractor {
            store: &store,
            config,
            progress,
            retries: false,
        }
        .all(&merged)?;
        let landings = Landings::new(
            merged
                .iter()
                .zip(&extractions)
                .map(|(a, b)| (&a.value, &b.value))
                .collect(),
        );
        let verdicts = store.verdicts()?;

        let mut reversals = reversals::on_mainline(&store, project, options, &merged, progress)?;
        landings.add_announced(&mut reversals);
        reversals.retain_mut(|reversal| {
            let reason =
                landings.reason(reversal.commit, reversal.reverts, &verdicts, &config.audit);
            reversal.reason = reason.unwrap_or_default();
            reason.is_some() && reversal.landed_at <= as_of
        });
        let issues: Vec<_> = store
            .facts::<Issue>()?
            .into_iter()
            .map(|issue| issue.value)
            .collect();
        let issues = Issues::link(&issues, &landings, &config.audit);
        let mut defects = issues.defects(&landings, &config.audit, &verdicts, as_of);

        let landed: FxHashSet<_> = extractions
            .iter()
            .flat_map(|found| &found.value.landed)
            .collect();
        let notes = Notes::load(&project.repo, &project.cache, |commit| {
            landed.contains(&commit)
        });
        let exposure = Exposure {
            config,
            declarations,
            notes,
        };
        let maker = Maker {
            identity: &identity,
            config,
            verdicts: &verdicts,
            exposure,
        };
        let mut records: Vec<_> = merged
            .par_iter()
            .zip(&extractions)
            .map(|(a, b)| maker.record(&a.value, b))
            .collect();
        attach(&mut records, &landings, &reversals, &issues, &defects);
        records.retain(|record| record.merged_at <= as_of && Some(record.merged_at) >= start);
        records.reverse();
        defects.retain(|defect| Some(defect.resolved_at) >= start);

        let mut findings = doubts(&repository, &records);
        if as_of > synced.plus_days(1) {
            let message = format!(
                "nothing is known after the sync of {}, so later reverts and reopens are missing",
                synced.date()
            );
            findings.push(Finding::new(
                &repository,
                FindingKind::StaleStore,
                message,
                "Run `git rework sync`.",
            ));
        }
        let merges: Vec<_> = records
            .iter()
            .filter_map(|record| record.merge_sha)
            .collect();
        let (landed_elsewhere, config) =
            (Objects::of(&store).off_mainline(&merges)?, config.clone());
        Ok(Self {
            repository,
            as_of,
            window: project.window,
            records,
            defects,
            findings,
            reversals,
            landed_elsewhere,
            config,
        })
    }

    /// The record of a change, given as `418`, `#418`, `!418`, its URL or its merge commit.
    pub fn record(&self, typed: &str) -> Result<&Record> {
        let typed = typed.trim().trim_end_matches('/');
        let by_id = |record: &&Record| {
            record.change_id == typed.trim_start_matches(['#', '!']) || record.url == typed
        };
        let by_commit = |record: &&Record| {
            typed.len() >= ObjectId::LEAST_DIGITS
                && record
                    .merge_sha
                    .is_some_and(|id| id.to_string().starts_with(typed))
        };
        self.records
            .iter()
            .find(by_id)
            .or_else(|| self.records.iter().find(by_commit))
            .ok_or_else(|| {
                let cause = format!(
                    "the store has no merged change {typed:?} up to {}",
                    self.as_of
                );
                Error::store(
                    cause,
                    "Give its number, or run `git rework sync` if it was merged since.",
                )
            })
    }
}

fn attach(
    records: &mut [Record],
    landings: &Landings<'_>,
    reversals: &[Reversal],
    issues: &Issues<'_>,
    defects: &[Defect],
) {
    for reversal in reversals {
        for record in landings.undone_by(reversal) {
            let record = &mut records[record];
            if reversal.counts() && !record.reverted_by.contains(&reversal.commit) {
                record.reverted_by.push(reversal.commit);
            }
            record.details.reversals.push(reversal.clone());
        }
    }
    let mut reopened: FxHashMap<&str, Vec<String>> = FxHashMap::default();
    for defect in defects
        .iter()
        .filter(|defect| defect.came_back_at().is_some())
    {
        defect.fixing_changes.iter().for_each(|id| {
            reopened
                .entry(id)
                .or_default()
                .push(defect.issue_id.clone())
        });
    }
    reopened.values_mut().for_each(|ids| ids.sort());
    for (record, linked) in records.iter_mut().zip(&issues.linked) {
        record.linked_issue_ids = linked.iter().cloned().collect();
        record.reopened_issue_ids = reopened.remove(&*record.change_id).unwrap_or_default();
    }
}

fn doubts(repository: &Name, records: &[Record]) -> Vec<Finding> {
    let unmeasurable = records
        .iter()
        .filter(|record| record.status == Status::Unmeasurable)
        .count();
    let message = format!("{} cannot be measured", count(unmeasurable, "change"));
    let remedy = "`--format jsonl` gives each reason. Sync often, as forges forget revisions that were force-pushed away.";
    Vec::from_iter(
        (unmeasurable > 0)
            .then(|| Finding::new(repository, FindingKind::Unmeasurable, message, remedy)),
    )
}
