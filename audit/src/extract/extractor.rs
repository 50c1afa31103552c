//! Makes extractions, on all cores.

use std::sync::OnceLock;

use git_rework_core::model::{ObjectId, Progress};
use git_rework_core::repo::config::Config;
use git_rework_core::repo::git::Repository;
use rayon::prelude::*;

use super::branch::Branches;
use super::copies::Copies;
use super::extraction::{Extraction, Revision};
use super::graph::CommitGraph;
use super::lines::{self, DiffedRevision};
use super::messages;
use super::patch::{CommitRange, Differ};
use super::revisions::{self, KnownHead};
use crate::facts::ChangeRequest;
use crate::store::digest;

/// Raise this when the same inputs would give another extraction. Older ones stay in the store,
/// and are made again.
const METHOD: &str = "4";
/// Neighbouring changes go to one thread, which then decides on each path once.
const CHANGES_PER_TASK: usize = 8;

pub(crate) struct Extractor<'a> {
    graph: &'a CommitGraph<'a>,
    config: &'a Config,
    progress: &'a Progress,
    /// Few projects need them.
    copies: OnceLock<Copies>,
}

impl<'a> Extractor<'a> {
    pub fn new(graph: &'a CommitGraph<'a>, config: &'a Config, progress: &'a Progress) -> Self {
        Self {
            graph,
            config,
            progress,
            copies: OnceLock::new(),
        }
    }

    /// One extraction for each change. Each advances the progress by one.
    pub fn extract_all(&self, changes: &[ChangeRequest]) -> Vec<Extraction> {
        let tasks = changes.par_chunks(CHANGES_PER_TASK).with_max_len(1);
        tasks
            .flat_map_iter(|changes| self.extract_some(changes))
            .collect()
    }

    fn extract_some(&self, changes: &[ChangeRequest]) -> Vec<Extraction> {
        let mut differ = Differ::new(self.graph.repo, self.graph.tip.tree, self.config);
        let mut extractions = Vec::new();
        for change in changes {
            extractions.push(self.extract(change, &mut differ));
            self.progress.advance(1);
        }
        extractions
    }

    fn extract(&self, change: &ChangeRequest, differ: &mut Differ<'_>) -> Extraction {
        let mut branches = Branches::new(self.graph, change);
        let known = revisions::reconstruct(change, &mut branches);
        let diffed = diff_revisions(&known.heads, &mut branches, differ);
        let measured = match &change.gap {
            Some(gap) => Err(format!("the service withheld a part of it: {gap}")),
            None if known.first.is_none() => {
                Err("the service has forgotten its first reviewable revision".to_owned())
            }
            None if change.head.is_none() => {
                Err("the service does not name its last revision".to_owned())
            }
            None => lines::measure(differ, &diffed),
        };
        let mut extraction = Extraction {
            reason: measured.as_ref().err().cloned(),
            lines: measured.ok(),
            first: known.first,
            is_estimated: known.is_estimated,
            revisions: diffed.into_iter().map(|diffed| diffed.revision).collect(),
            merge: self.landed_copy(change).or(change.merge),
            ..Extraction::default()
        };
        messages::read(change, self.config, &mut branches, &mut extraction);
        extraction
    }

    /// With automatic rebase or a merge train, GitLab names the head though copies landed.
    fn landed_copy(&self, change: &ChangeRequest) -> Option<ObjectId> {
        let head = change.head.filter(|&head| change.merge == Some(head))?;
        if self.graph.has_landed(head) {
            return None;
        }
        let copies = self
            .copies
            .get_or_init(|| Copies::in_whole_history(self.graph));
        let copy = copies.of_branch(self.graph, head)?;
        copy.was_made_by(change.merge_time()).then_some(copy.id)
    }
}

fn diff_revisions(
    heads: &[KnownHead],
    branches: &mut Branches<'_>,
    differ: &mut Differ<'_>,
) -> Vec<DiffedRevision> {
    let mut diffed: Vec<DiffedRevision> = Vec::new();
    for &KnownHead { id: head, at } in heads {
        let base = branches.base_of(head);
        let patch = base
            .clone()
            .and_then(|base| differ.patch(CommitRange { base, head }));
        let earlier = diffed
            .iter()
            .rev()
            .find_map(|earlier| earlier.patch.as_ref().ok());
        let changed = match (&patch, earlier) {
            (Ok(patch), Some(earlier)) => patch.files_changed_since(earlier),
            _ => Vec::new(),
        };
        let revision = Revision {
            head,
            at,
            base: base.ok(),
            changed,
        };
        diffed.push(DiffedRevision { revision, patch });
    }
    diffed
}

/// Stands for the method and for all settings that decide which lines count.
pub(crate) fn settings_digest(config: &Config, repo: &Repository, tip_tree: ObjectId) -> String {
    digest(&[
        METHOD,
        &config.audit.extraction_settings,
        &attribute_files(repo, tip_tree),
    ])
}

/// Names the content of every `.gitattributes` in a tree.
fn attribute_files(repo: &Repository, tree: ObjectId) -> String {
    let Ok(files) = repo.read(|reader| reader.deltas(None, tree)) else {
        // Then any change to the tree may be one to them.
        return tree.to_string();
    };
    let mut listing = String::new();
    for file in files {
        let name = file.path.rsplit(|&byte| byte == b'/').next();
        if let Some(blob) = file.new.filter(|_| name == Some(b".gitattributes")) {
            listing += &format!("{} {}\n", blob.id, file.path);
        }
    }
    listing
}
