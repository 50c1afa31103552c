//! The record of one merged change.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use git_rework_core::model::{AuthorKey, Name, ObjectId, PathClass, Revert, Role, Status, Time};
use git_rework_core::repo::config::Config;
use git_rework_core::repo::config::audit::ROUND_CAUSES;
use serde::Serialize;

use super::exposure::{Exposure, ExposureSource, role_of};
use super::ground::AuditGround;
use super::rounds::{self, Round};
use crate::changes::MergedChange;
use crate::extract::{Doubt, FirstLines, Revision};
use crate::facts::ChangeRequest;
use crate::facts::judgment::{EXCLUDE, ItemKind, KEPT, Rulings, round_item};
use crate::workspace::ChangeSource;

/// A line of `audit --format jsonl`. Counts are `None` unless it is measured, and so is all that
/// pull refs cannot tell.
#[derive(Clone, Debug, Serialize)]
pub struct ChangeRecord {
    pub change_id: String,
    pub repository: Name,
    pub status: Status,
    pub reason: Option<String>,
    pub title: String,
    pub url: Option<String>,
    pub merged_at: Time,
    pub base_sha: Option<ObjectId>,
    pub first_review_sha: Option<ObjectId>,
    pub first_review_estimated: bool,
    /// Only from pull refs, where it may hide earlier drafts.
    pub amended_or_rebased: Option<bool>,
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
    pub linked_issue_ids: Option<Vec<String>>,
    pub reopened_issue_ids: Option<Vec<String>>,
    pub assistant_exposure: Option<&'static str>,
    pub exposure_source: Option<ExposureSource>,
    /// Whether all that declares it is a marker which came after the first reviewable revision.
    pub exposure_came_later: bool,
    pub by_bot: bool,
    pub path_class: Option<PathClass>,
    pub area: Option<Name>,
    pub labels: Vec<String>,
    pub excluded_paths: Vec<String>,
    /// Why it is left out of every cohort.
    pub excluded_because: Option<String>,
    #[serde(skip)]
    pub details: RecordDetails,
}

/// What stands behind a record.
#[derive(Clone, Debug)]
pub struct RecordDetails {
    pub revisions: Vec<Revision>,
    /// `None` where nothing is known of reviews.
    pub rounds: Option<Vec<Round>>,
    pub doubts: Vec<Doubt>,
    /// Candidates too.
    pub reverts: Vec<Revert>,
    /// Then a revert on its own branch would be missed.
    pub is_off_default_branch: bool,
    /// All deleted accounts share one.
    pub(crate) author: AuthorKey,
    pub(crate) is_opened_by_agent: bool,
    pub(crate) handle: String,
    /// The files with meaningful lines.
    pub(crate) paths: Vec<String>,
    pub(crate) extraction_row: Option<i64>,
}

pub(super) struct RecordMaker<'a> {
    pub ground: &'a AuditGround,
    pub source: ChangeSource,
    pub config: &'a Config,
    pub rulings: &'a Rulings,
    pub exposure: Exposure<'a>,
}

impl RecordMaker<'_> {
    /// All but its reverts and issues.
    pub fn record(&self, change: &MergedChange) -> ChangeRecord {
        let MergedChange {
            request,
            extraction,
            ..
        } = change;
        let lines = extraction.lines.as_ref();
        let files = lines.map_or(&[][..], |lines| &lines.files);
        let measured = lines.filter(|_| !files.is_empty());
        let judged = self.rulings.get(&ItemKind::Rewrite.item(&request.id));
        let are_doubts_kept = judged.is_some_and(|judgment| judgment.answer == KEPT);
        let author_role = request
            .author
            .as_ref()
            .map(|author| role_of(author, self.config));
        let details = self.details(change, author_role);
        let rounds = details.rounds.as_deref();
        let declaration = self.exposure.declaration(change);
        ChangeRecord {
            change_id: request.id.clone(),
            repository: self.ground.repository.clone(),
            status: match lines {
                None => Status::Unmeasurable,
                Some(_) if files.is_empty() => Status::NoLines,
                Some(_) => Status::Measured,
            },
            reason: extraction.reason.clone(),
            title: request.title.clone(),
            url: self
                .ground
                .change_pages
                .as_ref()
                .map(|pages| format!("{pages}{}", request.id)),
            merged_at: request.merge_time(),
            base_sha: extraction
                .first
                .and(extraction.revisions.first())
                .and_then(|first| first.base),
            first_review_sha: extraction.first,
            first_review_estimated: extraction.is_estimated,
            amended_or_rebased: change.is_amended,
            revision_shas: extraction
                .revisions
                .iter()
                .map(|revision| revision.head)
                .collect(),
            merge_sha: extraction.merge,
            meaningful_lines: measured.map(FirstLines::total),
            rewritten_lines: measured.map(|lines| rewritten(lines, are_doubts_kept)),
            removed_lines: measured.map(|lines| lines.removed),
            doubtful_lines: measured.map(|lines| if judged.is_some() { 0 } else { lines.doubtful }),
            added_later_and_dropped: measured.and_then(|lines| lines.added_later_and_dropped),
            review_rounds: measured.and(rounds).map(|rounds| rounds.len() as u32),
            round_causes: rounds
                .into_iter()
                .flatten()
                .filter_map(|it| it.cause.clone())
                .collect(),
            reverted_by: Vec::new(),
            linked_issue_ids: None,
            reopened_issue_ids: None,
            assistant_exposure: declaration.map(|_| "declared"),
            exposure_source: declaration.map(|declaration| declaration.source),
            exposure_came_later: declaration.is_some_and(|declaration| declaration.came_later),
            by_bot: author_role == Some(Role::Bot),
            path_class: with_most_lines(files, |path| self.config.paths.class(path)),
            area: with_most_lines(files, |path| self.config.paths.area(path)).flatten(),
            labels: request.labels.clone(),
            excluded_paths: lines
                .map(|lines| lines.excluded_paths.clone())
                .unwrap_or_default(),
            excluded_because: self.exclusion(request),
            details,
        }
    }

    fn details(&self, change: &MergedChange, author_role: Option<Role>) -> RecordDetails {
        let MergedChange {
            request,
            extraction,
            extraction_row,
            ..
        } = change;
        let lines = extraction.lines.as_ref();
        let files = lines.into_iter().flat_map(|lines| &lines.files);
        let login = request.author.as_ref().map_or("", |author| &author.login);
        let elsewhere = &self.ground.landed_elsewhere;
        RecordDetails {
            revisions: extraction.revisions.clone(),
            rounds: (self.source == ChangeSource::Store).then(|| self.rounds(change)),
            doubts: lines.map(|lines| lines.doubts.clone()).unwrap_or_default(),
            reverts: Vec::new(),
            is_off_default_branch: extraction
                .merge
                .is_none_or(|merge| elsewhere.contains(&merge)),
            author: AuthorKey::of(login, login),
            is_opened_by_agent: author_role.is_some_and(Role::is_agent),
            handle: request.handle.clone(),
            paths: files.map(|(path, _)| path.clone()).collect(),
            extraction_row: *extraction_row,
        }
    }

    fn rounds(&self, change: &MergedChange) -> Vec<Round> {
        let request = &change.request;
        let labelled = self.config.audit.cause_in(&request.labels, &ROUND_CAUSES);
        let mut rounds = rounds::of(request, &change.extraction.revisions, self.config);
        for round in &mut rounds {
            let judged = self.rulings.get(&round_item(&request.id, round.revision));
            round.cause = judged
                .map(|judgment| &*judgment.answer)
                .or(labelled)
                .map(str::to_owned);
        }
        rounds
    }

    fn exclusion(&self, request: &ChangeRequest) -> Option<String> {
        if let Some(judgment) = self.rulings.get(&ItemKind::Change.item(&request.id)) {
            return (judgment.answer == EXCLUDE).then(|| judgment.note.clone());
        }
        let is_mechanical = self.config.audit.mechanical_labels.has_any(&request.labels);
        is_mechanical.then(|| "labelled mechanical".to_owned())
    }
}

fn rewritten(lines: &FirstLines, are_doubts_kept: bool) -> u32 {
    let kept = if are_doubts_kept { lines.doubtful } else { 0 };
    lines.removed + lines.replaced - kept
}

/// The group that holds most of the lines.
fn with_most_lines<T: Ord>(files: &[(String, u32)], group_of: impl Fn(&str) -> T) -> Option<T> {
    let mut groups: BTreeMap<T, u32> = BTreeMap::new();
    for (path, lines) in files {
        *groups.entry(group_of(path)).or_default() += lines;
    }
    let (group, _) = groups
        .into_iter()
        .min_by_key(|&(_, lines)| Reverse(lines))?;
    Some(group)
}
