//! What a store adds to the rows and reverts of the other commands.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::exposure::is_opened_by_agent;
use super::extract::Extractor;
use super::judgments;
use super::reversals::Landings;
use super::store::Store;
use super::stretch::synced_until;
use super::workspace::{merged_at, merged_changes};
use crate::analysis::Measured;
use crate::config::Config;
use crate::{Preset, Progress, Result, Role};

/// Commits are matched by id, so a store says nothing of another project's.
pub(crate) fn enrich(folder: &Path, config: &Config, measured: &mut Measured, progress: &Progress) -> Result<()> {
    let store = Store::open(folder)?;
    let (mut merged, mut extractions) = (Vec::new(), Vec::new());
    if let Some(synced) = synced_until(&store)? {
        merged = merged_changes(&store)?;
        merged.retain(|change| merged_at(&change.value) <= synced);
        // Beside other repositories, the store is not extracted again under each one's config.
        let commits: FxHashSet<_> = measured.rows.iter().map(|row| row.commit).collect();
        let mut ends = merged.iter().flat_map(|change| [change.value.head, change.value.merge]).flatten();
        if !ends.any(|id| commits.contains(&id)) {
            merged.clear();
        }
        extractions = Extractor { store: &store, config, progress, retries: false }.all(&merged)?;
    }
    let landings = Landings::new(merged.iter().zip(&extractions).map(|(a, b)| (&a.value, &b.value)).collect());
    let verdicts = store.verdicts()?;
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
    measured.reverts.retain_mut(|revert| {
        let reason = landings.reason(revert.commit, revert.reverts, &verdicts, &config.audit);
        revert.reason = reason.unwrap_or_default();
        reason.is_some()
    });
    // The caller attaches the reverts again, and one that was dropped must not linger.
    measured.rows.iter_mut().for_each(|row| row.reverts = Box::default());
    Ok(())
}
