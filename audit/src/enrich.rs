//! What a store adds to the rows and reverts of the other commands.

use std::path::PathBuf;
use std::sync::Arc;

use git_rework_core::model::{Progress, Result};
use git_rework_core::pipeline::{Annotated, Annotations, Annotator, RevertRuling};

use super::exposure::is_opened_by_agent;
use super::extract::Extractor;
use super::facts::ChangeRequest;
use super::judgments;
use super::reversals::Landings;
use super::store::{Store, Stored};
use super::stretch::synced_until;
use super::workspace::{merged_at, merged_changes};

/// Annotates commits from a store. They are matched by id, so it says nothing of another project's.
pub struct StoreAnnotator {
    pub folder: PathBuf,
    pub progress: Arc<Progress>,
}

impl Annotator for StoreAnnotator {
    fn flag(&self) -> &'static str {
        "--store DIR"
    }

    fn annotate(&self, subject: &Annotated<'_>, annotations: &mut Annotations) -> Result<()> {
        let store = Store::open(&self.folder)?;
        let config = &subject.project.config;
        let merged = changes_of(subject, &store)?;
        let mut extractions = Vec::new();
        if !merged.is_empty() {
            extractions = Extractor {
                store: &store,
                config,
                progress: &self.progress,
                retries: false,
            }
            .all(&merged)?;
        }
        let landings = Landings::new(
            merged
                .iter()
                .zip(&extractions)
                .map(|(a, b)| (&a.value, &b.value))
                .collect(),
        );
        let verdicts = store.verdicts()?;

        for (position, revert) in subject.replayed().reverts.iter().enumerate() {
            let reason = landings.reason(revert.commit, revert.reverts, &verdicts, &config.audit);
            annotations.reverts.insert(
                position,
                reason.map_or(RevertRuling::NoRevert, RevertRuling::Reason),
            );
        }
        for node in subject.history.ordinary() {
            let id = subject.history.nodes[node].commit.id;
            let annotation = annotations.commits.entry(node).or_default();
            let judged = verdicts.get(&judgments::commit_item(id));
            annotation.redone_because = judged.map(|judgment| judgment.answer.as_str().into());
            if let Some((change, found)) = landings.of(id).map(|index| landings.changes[index]) {
                annotation.pull_request_by_agent = is_opened_by_agent(change, config);
                annotation.agents.extend_from_slice(&found.squashed_agents);
            }
        }
        Ok(())
    }
}

/// The store's merged changes, or none if it is another project's.
fn changes_of(subject: &Annotated<'_>, store: &Store) -> Result<Vec<Stored<ChangeRequest>>> {
    let Some(synced) = synced_until(store)? else {
        return Ok(Vec::new());
    };
    let mut merged = merged_changes(store)?;
    merged.retain(|change| merged_at(&change.value) <= synced);
    // Beside other repositories, the store is not extracted again under each one's config.
    let mut ends = merged
        .iter()
        .flat_map(|change| [change.value.head, change.value.merge])
        .flatten();
    if !ends.any(|id| subject.history.find(id).is_some()) {
        merged.clear();
    }
    Ok(merged)
}
