//! One record for each merged change, from the store's facts, extractions and judgments.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::defects::{Defect, Issues};
use super::exposure::{Declarations, Exposure};
use super::extract::{Doubt, Extraction, Extractor, Revision};
use super::facts::{ChangeRequest, Issue};
use super::forge::Identity;
use super::judgments::{self, EXCLUDE, KEPT, Kind, Verdicts};
use super::reversals::{self, Landings, Reversal};
use super::rounds::{self, Round};
use super::store::{Store, Stored};
use super::sync::FORGE;
use super::workspace::{Workspace, merged_at, merged_changes};
use crate::attribution::notes::Notes;
use crate::config::Config;
use crate::config::audit::ROUND_CAUSES;
use crate::findings::Finding;
use crate::words::count;
use crate::{Error, Name, ObjectId, PathClass, Progress, Result, Role, Status, Time};

/// A line of `audit --format jsonl`. Counts are `None` unless it is measured.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    pub change_id: String,
    pub repository: Name,
    pub status: Status,
    pub reason: Option<String>,
    pub title: String,
    pub url: String,
    pub merged_at: Time,
    pub base_sha: Option<ObjectId>,
    pub first_review_sha: Option<ObjectId>,
    pub first_review_estimated: bool,
    pub revision_shas: Vec<ObjectId>,
    pub merge_sha: Option<ObjectId>,
    pub meaningful_lines: Option<u32>,
    pub rewritten_lines: Option<u32>,
    /// Those of the rewritten lines in whose place nothing came.
    pub removed_lines: Option<u32>,
    /// Those of the rewritten lines that wait for a person's judgment.
    pub doubtful_lines: Option<u32>,
    pub added_later_and_dropped: Option<u32>,
    pub review_rounds: Option<u32>,
    pub round_causes: Vec<String>,
    pub reverted_by: Vec<ObjectId>,
    pub linked_issue_ids: Vec<String>,
    pub reopened_issue_ids: Vec<String>,
    pub assistant_exposure: Option<&'static str>,
    /// What declared it: `label`, `marker`, `author` or `file`.
    pub exposure_source: Option<&'static str>,
    pub by_bot: bool,
    pub path_class: Option<PathClass>,
    pub area: Option<Name>,
    pub labels: Vec<String>,
    pub excluded_paths: Vec<String>,
    /// Why it is left out of every cohort.
    pub excluded_because: Option<String>,
    #[serde(skip)]
    pub details: Details,
}

/// What stands behind a record.
#[derive(Clone, Debug, Default)]
pub struct Details {
    pub revisions: Vec<Revision>,
    pub rounds: Vec<Round>,
    pub doubts: Vec<Doubt>,
    /// Candidates too.
    pub reversals: Vec<Reversal>,
    pub(super) request: ChangeRequest,
    /// The files with meaningful lines.
    pub(super) paths: Vec<String>,
    pub(super) extraction: i64,
}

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
    pub(super) config: Config,
}

impl Audit {
    /// `declared` is a CSV that says which changes had an assistant.
    pub fn load(workspace: &Workspace, declared: Option<&Path>, progress: &Progress) -> Result<Self> {
        let Workspace { project, options, folder } = workspace;
        let (store, config) = (Store::open(folder)?, &project.config);
        let Some((identity, pass)) = store.project()?.zip(store.last_pass(FORGE)?) else {
            let cause = format!("no sync has run to its end in {}", folder.display());
            return Err(Error::new(cause, "Run `git rework sync`. It resumes where it stopped."));
        };
        let repository = Name::from(&*identity.name);
        let as_of = options.as_of.map_or(pass.stands_at, |asked| asked.min(pass.stands_at));
        let start = options.lookback.map(|days| as_of.minus_days(days));
        let mut merged = merged_changes(&store)?;
        let declarations = Declarations::read(declared, &merged)?;
        // What a later sync brought before it was killed may lack its commits.
        merged.retain(|change| merged_at(&change.value) <= pass.stands_at);
        let extractions = Extractor { store: &store, config, progress, retries: false }.all(&merged)?;
        let landings = Landings::new(merged.iter().zip(&extractions).map(|(a, b)| (&a.value, &b.value)).collect());
        let verdicts = store.verdicts()?;

        let mut reversals = reversals::on_mainline(&store, project, options, &merged, progress)?;
        landings.add_announced(&mut reversals);
        reversals.retain_mut(|reversal| {
            let reason = landings.reason(reversal.commit, reversal.reverts, &verdicts, &config.audit);
            reversal.reason = reason.unwrap_or_default();
            reason.is_some() && reversal.landed_at <= as_of
        });
        let issues: Vec<_> = store.facts::<Issue>()?.into_iter().map(|issue| issue.value).collect();
        let issues = Issues::link(&issues, &landings, &config.audit);
        let mut defects = issues.defects(&landings, &config.audit, &verdicts, as_of);

        let landed: FxHashSet<_> = extractions.iter().flat_map(|found| &found.value.landed).collect();
        let notes = Notes::load(&project.repo, &project.cache, |commit| landed.contains(&commit));
        let exposure = Exposure { config, declarations, notes };
        let maker = Maker { identity: &identity, config, verdicts: &verdicts, exposure };
        let mut records: Vec<_> = merged.par_iter().zip(&extractions).map(|(a, b)| maker.record(&a.value, b)).collect();
        attach(&mut records, &landings, &reversals, &issues, &defects);
        records.retain(|record| record.merged_at <= as_of && Some(record.merged_at) >= start);
        records.reverse();
        defects.retain(|defect| Some(defect.resolved_at) >= start);

        let mut findings = doubts(&repository, &records);
        if options.as_of.is_some_and(|asked| asked > as_of) {
            let message = format!("the audit stands at the last sync, {as_of}, as nothing later is known");
            findings.push(Finding::advice(&repository, "stale-store", message, "Run `git rework sync`."));
        }
        let config = config.clone();
        Ok(Self { repository, as_of, window: project.window, records, defects, findings, reversals, config })
    }

    /// The record of a change, given as `418`, `#418`, `!418`, its URL or its merge commit.
    pub fn record(&self, typed: &str) -> Result<&Record> {
        let typed = typed.trim().trim_end_matches('/');
        let by_id = |record: &&Record| record.change_id == typed.trim_start_matches(['#', '!']) || record.url == typed;
        let by_commit =
            |record: &&Record| typed.len() >= 7 && record.merge_sha.is_some_and(|id| id.to_string().starts_with(typed));
        self.records.iter().find(by_id).or_else(|| self.records.iter().find(by_commit)).ok_or_else(|| {
            let cause = format!("the store has no merged change {typed:?} up to {}", self.as_of);
            Error::new(cause, "Give its number, or run `git rework sync` if it was merged since.")
        })
    }
}

fn attach(records: &mut [Record], landings: &Landings<'_>, reversals: &[Reversal], issues: &Issues<'_>, defects: &[Defect]) {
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
    for defect in defects.iter().filter(|defect| defect.came_back_at().is_some()) {
        defect.fixing_changes.iter().for_each(|id| reopened.entry(id).or_default().push(defect.issue_id.clone()));
    }
    for (record, linked) in records.iter_mut().zip(&issues.linked) {
        record.linked_issue_ids = linked.iter().cloned().collect();
        record.reopened_issue_ids = reopened.remove(&*record.change_id).unwrap_or_default();
    }
}

fn doubts(repository: &Name, records: &[Record]) -> Vec<Finding> {
    let unmeasurable = records.iter().filter(|record| record.status == Status::Unmeasurable).count();
    let message = format!("{} cannot be measured", count(unmeasurable, "change"));
    let remedy = "`--format jsonl` gives each reason. Sync often, as forges forget revisions that were force-pushed away.";
    Vec::from_iter((unmeasurable > 0).then(|| Finding::doubt(repository, "unmeasurable", message, remedy)))
}

struct Maker<'a> {
    identity: &'a Identity,
    config: &'a Config,
    verdicts: &'a Verdicts,
    exposure: Exposure<'a>,
}

impl Maker<'_> {
    /// All but its reverts and issues.
    fn record(&self, change: &ChangeRequest, extraction: &Stored<Extraction>) -> Record {
        let (found, config) = (&extraction.value, self.config);
        let files = found.lines.as_ref().map_or(&[][..], |lines| &lines.files);
        let measured = found.lines.as_ref().filter(|_| !files.is_empty());
        let judged = self.verdicts.get(&Kind::Rewrite.item(&change.id));
        let is_kept = judged.is_some_and(|judgment| judgment.answer == KEPT);
        let rounds = self.rounds(change, found);
        let exposure_source = self.exposure.source(change, found);
        Record {
            change_id: change.id.clone(),
            repository: Name::from(&*self.identity.name),
            status: match (&found.lines, measured) {
                (None, _) => Status::Unmeasurable,
                (_, None) => Status::NoLines,
                _ => Status::Measured,
            },
            reason: found.reason.clone(),
            title: change.title.clone(),
            url: self.identity.page_of(&change.id),
            merged_at: merged_at(change),
            base_sha: found.first.and(found.revisions.first()).and_then(|first| first.base),
            first_review_sha: found.first,
            first_review_estimated: found.is_estimated,
            revision_shas: found.revisions.iter().map(|revision| revision.head).collect(),
            merge_sha: change.merge,
            meaningful_lines: measured.map(|_| files.iter().map(|(_, lines)| lines).sum()),
            rewritten_lines: measured.map(|lines| lines.removed + lines.replaced - u32::from(is_kept) * lines.doubtful),
            removed_lines: measured.map(|lines| lines.removed),
            doubtful_lines: measured.map(|lines| if judged.is_some() { 0 } else { lines.doubtful }),
            added_later_and_dropped: measured.and_then(|lines| lines.added_later_and_dropped),
            review_rounds: measured.map(|_| rounds.len() as u32),
            round_causes: rounds.iter().filter_map(|round| round.cause.clone()).collect(),
            reverted_by: Vec::new(),
            linked_issue_ids: Vec::new(),
            reopened_issue_ids: Vec::new(),
            assistant_exposure: exposure_source.map(|_| "declared"),
            exposure_source,
            by_bot: change.author.as_ref().is_some_and(|author| rounds::role_of(author, config) == Role::Bot),
            path_class: most_lines(files, |path| config.paths.class(path)),
            area: most_lines(files, |path| config.paths.area(path)).flatten(),
            labels: change.labels.clone(),
            excluded_paths: found.lines.as_ref().map(|lines| lines.excluded_paths.clone()).unwrap_or_default(),
            excluded_because: self.exclusion(change),
            details: Details {
                revisions: found.revisions.clone(),
                rounds,
                doubts: measured.map(|lines| lines.doubts.clone()).unwrap_or_default(),
                reversals: Vec::new(),
                request: change.clone(),
                paths: files.iter().map(|(path, _)| path.clone()).collect(),
                extraction: extraction.row,
            },
        }
    }

    fn rounds(&self, change: &ChangeRequest, found: &Extraction) -> Vec<Round> {
        let mut rounds = rounds::of(change, &found.revisions, self.config);
        for round in &mut rounds {
            let judged = self.verdicts.get(&judgments::round_item(&change.id, round.revision));
            let labelled = || self.config.audit.cause_in(&change.labels, &ROUND_CAUSES);
            round.cause = judged.map(|judgment| &*judgment.answer).or_else(labelled).map(str::to_owned);
        }
        rounds
    }

    fn exclusion(&self, change: &ChangeRequest) -> Option<String> {
        match self.verdicts.get(&Kind::Change.item(&change.id)) {
            Some(judgment) => (judgment.answer == EXCLUDE).then(|| judgment.note.clone()),
            None => self.config.audit.mechanical_labels.has_any(&change.labels).then(|| "labelled mechanical".to_owned()),
        }
    }
}

/// The group that holds most of the lines.
fn most_lines<T: Ord>(files: &[(String, u32)], group: impl Fn(&str) -> T) -> Option<T> {
    let mut lines: BTreeMap<T, u32> = BTreeMap::new();
    files.iter().for_each(|(path, added)| *lines.entry(group(path)).or_default() += added);
    lines.into_iter().min_by_key(|&(_, lines)| std::cmp::Reverse(lines)).map(|(group, _)| group)
}
