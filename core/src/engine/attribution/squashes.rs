//! The commits that a squash replaced, from the ref of the pull request that it names.

use bstr::BString;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::history::{Ancestry, History, NodeIndex, landed_request};
use crate::model::Result;
use crate::repo::git::{Commit, Repository};
use crate::repo::project::Project;
use crate::repo::pulls;

/// By squash, the commits that it replaced, without merges.
pub(super) type Squashes = FxHashMap<NodeIndex, Vec<Commit>>;

pub(super) fn find(project: &Project, history: &History) -> Result<Squashes> {
    let repo = &project.repo;
    let heads = pulls::heads(repo)?;
    let mut squashes = Squashes::default();
    if heads.is_empty() {
        return Ok(squashes);
    }
    let mut ancestry = Ancestry::of(repo, project.tip.id);
    // Beyond the end of a shallow clone, the mainline's commits would seem to be a request's own.
    let oldest = history
        .older
        .last()
        .or(history.nodes.first().map(|node| &node.commit));
    let horizon = oldest
        .filter(|_| repo.is_shallow())
        .map(|commit| commit.date);
    // A stacked request still holds the commits of the one below it, which landed first.
    let mut landed = FxHashSet::default();
    for (position, node) in history.nodes.iter().enumerate() {
        let request = landed_request(&node.commit).filter(|_| !node.commit.is_merge);
        let Some(&head) = request.and_then(|number| heads.get(&number)) else {
            continue;
        };
        let Some(own) = ancestry.divergence(head, &[node.commit.id]) else {
            continue;
        };
        let mut replaced = Vec::new();
        for id in own.commits {
            if history.find(id).is_none() && landed.insert(id) {
                replaced.extend(repo.read(|reader| reader.commit(id)).ok());
            }
        }
        replaced.retain(|commit| !commit.is_merge && Some(commit.date) >= horizon);
        squashes.insert(position, replaced);
    }
    Ok(squashes)
}

/// Whether `original` changes one of a squash's `paths`. A number in a subject may be that of an
/// issue or of another project's request. Without trees to tell by, it is believed.
pub(super) fn has_part_in(
    repo: &Repository,
    original: &Commit,
    paths: Option<&FxHashSet<BString>>,
) -> bool {
    paths
        .is_none_or(|paths| changed_paths(repo, original).is_none_or(|own| !own.is_disjoint(paths)))
}

pub(super) fn changed_paths(repo: &Repository, commit: &Commit) -> Option<FxHashSet<BString>> {
    let deltas = repo.read(|reader| {
        let parent = commit
            .parents
            .first()
            .map(|&id| reader.commit(id))
            .transpose()?;
        reader.deltas(parent.map(|parent| parent.tree), commit.tree)
    });
    Some(deltas.ok()?.into_iter().map(|delta| delta.path).collect())
}
