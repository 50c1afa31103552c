//! What a store adds to the rows and reverts of the other commands.

use std::path::Path;

use super::exposure::is_opened_by_agent;
use super::extract::Extractor;
use super::judgments;
use super::reversals::Landings;
use super::store::Store;
use super::stretch::synced_until;
use super::workspace::{merged_at, merged_changes};
use crate::analysis::{Attributed, Extras, Measured};
use crate::{Options, Preset, Progress, Result, Role};

/// Measures with what the store knows. Reverts are judged first, as they decide the causes of losses.
///
/// Commits are matched by id, so a store says nothing of another project's.
pub(crate) fn measure_with_store(
    folder: &Path,
    attributed: &Attributed<'_>,
    options: &Options,
    extras: &Extras,
    progress: &Progress,
) -> Result<Measured> {
    let (store, config) = (Store::open(folder)?, &attributed.project.config);
    let (mut merged, mut extractions) = (Vec::new(), Vec::new());
    if let Some(synced) = synced_until(&store)? {
        merged = merged_changes(&store)?;
        merged.retain(|change| merged_at(&change.value) <= synced);
        // Beside other repositories, the store is not extracted again under each one's config.
        let mut ends = merged.iter().flat_map(|change| [change.value.head, change.value.merge]).flatten();
        if !ends.any(|id| attributed.history.find(id).is_some()) {
            merged.clear();
        }
        extractions = Extractor { store: &store, config, progress, retries: false }.all(&merged)?;
    }
    let landings = Landings::new(merged.iter().zip(&extractions).map(|(a, b)| (&a.value, &b.value)).collect());
    let verdicts = store.verdicts()?;
    let mut replayed = attributed.replay(progress);
    replayed.reverts.retain_mut(|revert| {
        let reason = landings.reason(revert.commit, revert.reverts, &verdicts, &config.audit);
        revert.reason = reason.unwrap_or_default();
        reason.is_some()
    });
    let mut measured = attributed.measure_replayed(&replayed, options, extras, progress)?;
    for row in &mut measured.rows {
        let judged = verdicts.get(&judgments::commit_item(row.commit));
        row.redone_because = judged.map(|judgment| judgment.answer.as_str().into());
        let Some((change, found)) = landings.of(row.commit).map(|index| landings.changes[index]) else { continue };
        row.pull_request_by_agent = is_opened_by_agent(change, config);
        // The published preset has a narrow rule of its own.
        if row.role == Role::Human && !found.squashed_agents.is_empty() && row.run.preset == Preset::Standard {
            row.agents = found.squashed_agents.clone().into();
            row.relabel(Role::AgentAssisted);
        }
    }
    Ok(measured)
}
