//! One record for each merged change, from the store's facts, extractions and judgments.

use std::collections::BTreeMap;

use serde::Serialize;

use super::exposure::Exposure;
use super::extract::{Doubt, Extraction, Revision};
use super::facts::ChangeRequest;
use super::forge::Identity;
use super::judgments::{self, EXCLUDE, KEPT, Kind, Verdicts};
use super::reversals::Reversal;
use super::rounds::{self, Round};
use super::store::Stored;
use super::workspace::merged_at;
use git_rework_core::model::{Name, ObjectId, PathClass, Role, Status, Time};
use git_rework_core::repo::config::Config;
use git_rework_core::repo::config::audit::ROUND_CAUSES;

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
    pub(super) handle: String,
    /// The files with meaningful lines.
    pub(super) paths: Vec<String>,
    pub(super) extraction: i64,
}

pub(super) struct Maker<'a> {
    pub identity: &'a Identity,
    pub config: &'a Config,
    pub verdicts: &'a Verdicts,
    pub exposure: Exposure<'a>,
}

impl Maker<'_> {
    /// All but its reverts and issues.
    pub fn record(&self, change: &ChangeRequest, extraction: &Stored<Extraction>) -> Record {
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
            base_sha: found
                .first
                .and(found.revisions.first())
                .and_then(|first| first.base),
            first_review_sha: found.first,
            first_review_estimated: found.is_estimated,
            revision_shas: found
                .revisions
                .iter()
                .map(|revision| revision.head)
                .collect(),
            merge_sha: change.merge,
            meaningful_lines: measured.map(|_| files.iter().map(|(_, lines)| lines).sum()),
            rewritten_lines: measured
                .map(|lines| lines.removed + lines.replaced - u32::from(is_kept) * lines.doubtful),
            removed_lines: measured.map(|lines| lines.removed),
            doubtful_lines: measured.map(|lines| if judged.is_some() { 0 } else { lines.doubtful }),
            added_later_and_dropped: measured.and_then(|lines| lines.added_later_and_dropped),
            review_rounds: measured.map(|_| rounds.len() as u32),
            round_causes: rounds
                .iter()
                .filter_map(|round| round.cause.clone())
                .collect(),
            reverted_by: Vec::new(),
            linked_issue_ids: Vec::new(),
            reopened_issue_ids: Vec::new(),
            assistant_exposure: exposure_source.map(|_| "declared"),
            exposure_source,
            by_bot: change
                .author
                .as_ref()
                .is_some_and(|author| rounds::role_of(author, config) == Role::Bot),
            path_class: most_lines(files, |path| config.paths.class(path)),
            area: most_lines(files, |path| config.paths.area(path)).flatten(),
            labels: change.labels.clone(),
            excluded_paths: found
                .lines
                .as_ref()
                .map(|lines| lines.excluded_paths.clone())
                .unwrap_or_default(),
            excluded_because: self.exclusion(change),
            details: Details {
                revisions: found.revisions.clone(),
                rounds,
                doubts: measured
                    .map(|lines| lines.doubts.clone())
                    .unwrap_or_default(),
                reversals: Vec::new(),
                handle: change.handle.clone(),
                paths: files.iter().map(|(path, _)| path.clone()).collect(),
                extraction: extraction.row,
            },
        }
    }

    fn rounds(&self, change: &ChangeRequest, found: &Extraction) -> Vec<Round> {
        let mut rounds = rounds::of(change, &found.revisions, self.config);
        for round in &mut rounds {
            let judged = self
                .verdicts
                .get(&judgments::round_item(&change.id, round.revision));
            let labelled = || self.config.audit.cause_in(&change.labels, &ROUND_CAUSES);
            round.cause = judged
                .map(|judgment| &*judgment.answer)
                .or_else(labelled)
                .map(str::to_owned);
        }
        rounds
    }

    fn exclusion(&self, change: &ChangeRequest) -> Option<String> {
        match self.verdicts.get(&Kind::Change.item(&change.id)) {
            Some(judgment) => (judgment.answer == EXCLUDE).then(|| judgment.note.clone()),
            None => self
                .config
                .audit
                .mechanical_labels
                .has_any(&change.labels)
                .then(|| "labelled mechanical".to_owned()),
        }
    }
}

/// The group that holds most of the lines.
fn most_lines<T: Ord>(files: &[(String, u32)], group: impl Fn(&str) -> T) -> Option<T> {
    let mut lines: BTreeMap<T, u32> = BTreeMap::new();
    files
        .iter()
        .for_each(|(path, added)| *lines.entry(group(path)).or_default() += added);
    lines
        .into_iter()
        .min_by_key(|&(_, lines)| std::cmp::Reverse(lines))
        .map(|(group, _)| group)
}
