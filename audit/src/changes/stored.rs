//! The merged changes of a store. Each is extracted once, and the result is kept.

use git_rework_core::model::{ObjectId, Progress, Result, Time};
use git_rework_core::repo::config::Config;
use rustc_hash::FxHashMap;

use super::merged::{MergedChange, MergedChanges};
use crate::extract::{CommitGraph, Extraction, Extractor, settings_digest};
use crate::facts::{ChangeRequest, ChangeState};
use crate::store::objects::{Objects, mainline_tip};
use crate::store::{NewExtraction, Store, Stored, digest};

const CHANGES_PER_TRANSACTION: usize = 256;

/// The requests that were merged, oldest first. What was merged after `until` is left out: a sync
/// that was killed may have brought it without its commits.
pub(crate) fn merged_requests(
    store: &Store,
    until: Option<Time>,
) -> Result<Vec<Stored<ChangeRequest>>> {
    let mut requests = store.facts::<ChangeRequest>()?;
    requests.retain(|Stored { value: request, .. }| {
        request.state == ChangeState::Merged && until.is_none_or(|end| request.merge_time() <= end)
    });
    requests.sort_by_cached_key(|Stored { value: request, .. }| {
        (request.merge_time(), request.id.len(), request.id.clone())
    });
    Ok(requests)
}

/// Gives requests their extractions: the stored ones, or else new ones that are then stored.
pub(crate) struct StoredExtractions<'a> {
    pub store: &'a Store,
    pub config: &'a Config,
    pub progress: &'a Progress,
    /// Whether to try again where something was lacking.
    pub retries: bool,
}

impl StoredExtractions<'_> {
    pub fn join(&self, requests: Vec<Stored<ChangeRequest>>) -> Result<MergedChanges> {
        let _stage = tracing::info_span!("extractions").entered();
        let repo = Objects::of(self.store).open()?;
        let tip = mainline_tip(&repo)?;
        let settings = settings_digest(self.config, &repo, tip.tree);
        let inputs: Vec<_> = requests
            .iter()
            .map(|request| digest(&[&settings, &request.row.to_string()]))
            .collect();
        let mut found = self.store.extractions::<Extraction>(&inputs)?;
        let wanted: Vec<_> = (0..found.len())
            .filter(|&at| self.is_wanted(&found[at]))
            .collect();
        if !wanted.is_empty() {
            let graph = CommitGraph::new(&repo, &tip);
            let extractor = Extractor::new(&graph, self.config, self.progress);
            let stacks = Stacks::of(&requests);
            self.progress.expect(wanted.len());
            for batch in wanted.chunks(CHANGES_PER_TRANSACTION) {
                let changes: Vec<_> = batch
                    .iter()
                    .map(|&at| stacks.with_all_targets(&requests[at].value))
                    .collect();
                let mut news = Vec::new();
                for (&at, extraction) in batch.iter().zip(extractor.extract_all(&changes)) {
                    let extraction = Extraction {
                        facts: requests[at].row,
                        ..extraction
                    };
                    if found[at].as_ref().is_none_or(|old| old.value != extraction) {
                        news.push((at, extraction));
                    }
                }
                let rows: Vec<_> = news
                    .iter()
                    .map(|(at, body)| NewExtraction {
                        subject: &requests[*at].value.id,
                        inputs: &inputs[*at],
                        body,
                    })
                    .collect();
                for (row, (at, value)) in self.store.add_extractions(&rows)?.into_iter().zip(news) {
                    found[at] = Some(Stored { row, value });
                }
            }
        }
        let pairs = requests.into_iter().zip(found.into_iter().flatten());
        let changes = pairs.map(|(request, extraction)| MergedChange {
            request: request.value,
            is_amended: None,
            extraction: extraction.value,
            extraction_row: Some(extraction.row),
        });
        Ok(MergedChanges::new(changes.collect()))
    }

    fn is_wanted(&self, stored: &Option<Stored<Extraction>>) -> bool {
        stored
            .as_ref()
            .is_none_or(|old| self.retries && old.value.lacks_something())
    }
}

/// Merged changes by the name of their branch, at which other changes may have been aimed.
struct Stacks<'a>(FxHashMap<&'a str, Vec<&'a ChangeRequest>>);

impl<'a> Stacks<'a> {
    fn of(requests: &'a [Stored<ChangeRequest>]) -> Self {
        let mut by_branch: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for Stored { value: request, .. } in requests {
            by_branch.entry(&*request.branch).or_default().push(request);
        }
        Self(by_branch)
    }

    /// The lines of the changes that one was stacked on are not its own.
    fn with_all_targets(&self, change: &ChangeRequest) -> ChangeRequest {
        let mut change = change.clone();
        let beneath = self.heads_beneath(&change);
        change.target_commits.extend(beneath);
        change
    }

    fn heads_beneath(&self, change: &ChangeRequest) -> Vec<ObjectId> {
        let lifetime = Some(change.created_at)..=change.merged_at;
        let on_former_targets = change
            .former_targets
            .iter()
            .filter_map(|name| self.0.get(&**name));
        on_former_targets
            .flatten()
            .filter(|other| other.id != change.id && lifetime.contains(&other.merged_at))
            .flat_map(|other| other.heads())
            .collect()
    }
}
