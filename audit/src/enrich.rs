//! What a store adds to the rows and reverts of the other commands.

use std::path::PathBuf;
use std::sync::Arc;

use git_rework_core::model::{Progress, Result};
use git_rework_core::pipeline::{Annotated, Annotations, Annotator};

use crate::changes::MergedChanges;
use crate::changes::reverts::ruling_on;
use crate::changes::stored::{StoredExtractions, merged_requests};
use crate::facts::judgment::{commit_item, in_force};
use crate::records::is_opened_by_agent;
use crate::store::Store;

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
        let changes = self.changes_of(subject, &store)?;
        let rulings = in_force(store.judgments()?);

        for (position, revert) in subject.replayed().reverts.iter().enumerate() {
            let ruling = ruling_on(revert, &changes, &rulings, &config.audit);
            annotations.reverts.insert(position, ruling);
        }
        for node in subject.history.ordinary() {
            let id = subject.history.nodes[node].commit.id;
            let annotation = annotations.commits.entry(node).or_default();
            let judged = rulings.get(&commit_item(id));
            annotation.redone_because = judged.map(|judgment| judgment.answer.as_str().into());
            if let Some(change) = changes.that_landed(id) {
                annotation.pull_request_by_agent = is_opened_by_agent(&change.request, config);
                annotation
                    .agents
                    .extend_from_slice(&change.extraction.squashed_agents);
            }
        }
        Ok(())
    }
}

impl StoreAnnotator {
    /// The store's merged changes, or none if it is another project's.
    fn changes_of(&self, subject: &Annotated<'_>, store: &Store) -> Result<MergedChanges> {
        let Some(synced) = store.synced_until()? else {
            return Ok(MergedChanges::default());
        };
        let requests = merged_requests(store, Some(synced))?;
        // Beside other repositories, the store is not extracted again under each one's config.
        let is_related = requests
            .iter()
            .flat_map(|request| request.value.commits())
            .any(|id| subject.history.find(id).is_some());
        if !is_related {
            return Ok(MergedChanges::default());
        }
        let config = &subject.project.config;
        StoredExtractions {
            store,
            config,
            progress: &self.progress,
            retries: false,
        }
        .join(requests)
    }
}
