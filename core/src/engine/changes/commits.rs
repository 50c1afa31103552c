//! The changes of a history's commits, taken from the cache where it has them.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use bstr::BString;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::assemble::Edits;
use super::change::{Change, FileChange};
use super::compute::{Request, compute};
use super::plan::CommitPlan;
pub use super::plan::parent_tree;
use super::resolution::{self, Resolution};
use crate::engine::history::{History, Node, NodeIndex};
use crate::model::Progress;
use crate::repo::cache::Key;
use crate::repo::paths::skip::{SkippedPaths, Standings};
use crate::repo::project::Project;

/// Commits are diffed in batches of at most about this many files, which bounds the text held in memory.
const FILES_PER_BATCH: usize = 10_000;
const COMMITS_PER_ROUND: usize = 4096;
/// Neighbouring commits go to one thread, which then has their trees at hand.
const COMMITS_PER_TASK: usize = 32;

/// What one commit changed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CommitChange {
    /// Against its [base](crate::engine::history::Node::base), which is mostly the first parent.
    pub net: Change,
    /// For a merge, against each further parent, in only the files of `net`.
    pub others: Vec<Change>,
    /// For a merge off the mainline: paths taken whole from the parent in this position.
    /// They are not in `net`.
    pub adopted: Vec<(BString, usize)>,
    /// For the last commit of a series: the net change of the whole series.
    pub series: Option<Change>,
}

impl CommitChange {
    pub fn all(&self) -> impl Iterator<Item = &Change> {
        std::iter::once(&self.net)
            .chain(&self.others)
            .chain(&self.series)
    }

    fn files(&self) -> impl Iterator<Item = &FileChange> {
        self.all().flat_map(|change| &change.files)
    }

    /// A hash of how its paths stand. A cached change holds for as long as this does.
    fn digest(&self, standings: &Standings) -> u64 {
        let mut hasher = DefaultHasher::new();
        for side in self.all().flat_map(Change::sides) {
            standings[&side.path].hash(&mut hasher);
        }
        hasher.finish()
    }
}

/// An entry of the cache.
#[derive(Serialize, Deserialize)]
struct CachedChange<C> {
    change: C,
    digest: u64,
}

/// Takes changes from the cache, and computes those that it lacks.
pub struct ChangeLoader<'a> {
    project: &'a Project,
    history: &'a History,
    progress: &'a Progress,
    skipped: SkippedPaths<'a>,
    /// How often further paths have been followed. Each pass has cache entries of its own.
    pass: u32,
}

impl<'a> ChangeLoader<'a> {
    pub fn new(project: &'a Project, history: &'a History, progress: &'a Progress) -> Self {
        Self {
            project,
            history,
            progress,
            skipped: project.skipped_paths(),
            pass: 0,
        }
    }

    /// By node. What a merge removes is not judged, as that was mostly its branch's doing.
    pub fn load_all(&mut self) -> Vec<CommitChange> {
        let nodes: Vec<_> = (0..self.history.nodes.len()).collect();
        let mut changes = self.load(&nodes);
        self.follow_lines(&mut changes);
        changes
    }

    /// Judges the lines that merges drop from these files, given as positions in their net changes.
    pub fn judge_merges(
        &mut self,
        files: &BTreeMap<NodeIndex, BTreeSet<usize>>,
        changes: &mut [CommitChange],
    ) {
        let Project { repo, cache, .. } = self.project;
        let mut wanted = Vec::new();
        let mut requests = Vec::new();
        for (&node, files) in files
            .iter()
            .filter(|&(&node, _)| self.is_judged_later(node))
        {
            let resolution = Resolution::of(&changes[node].net, &changes[node].others, files);
            let key = resolution.key();
            if let Some(judged) = cache.get(key) {
                resolution::adopt(&mut changes[node].net, &judged);
            } else {
                requests.push(resolution.request());
                wanted.push((node, key));
            }
        }
        let judged = compute(repo, &mut self.skipped, requests, self.progress);
        for ((node, key), judged) in wanted.into_iter().zip(judged) {
            resolution::adopt(&mut changes[node].net, &judged);
            if judged.gap().is_none() {
                cache.put(key, &judged);
            }
        }
    }

    /// How many `.gitattributes` files could not be read.
    pub fn unreadable_attributes(&self) -> usize {
        self.skipped.unreadable_attributes()
    }

    /// One change for each of `nodes`.
    fn load(&mut self, nodes: &[NodeIndex]) -> Vec<CommitChange> {
        let cached = nodes.par_iter().map(|&node| self.cached(node)).collect();
        let cached = self.without_stale(cached);
        let lacking = nodes
            .iter()
            .zip(&cached)
            .filter(|(_, change)| change.is_none());
        let wanted: Vec<_> = lacking.map(|(&node, _)| node).collect();

        let mut computed = Vec::with_capacity(wanted.len());
        for round in wanted.chunks(COMMITS_PER_ROUND) {
            for batch in batches(self.plans(round)) {
                computed.extend(self.compute(batch));
            }
        }
        if self.project.cache.is_on() {
            let fresh = wanted.par_iter().zip(&computed);
            fresh.for_each(|(&node, change)| self.store(node, change));
        }
        let mut computed = computed.into_iter();
        cached
            .into_iter()
            .filter_map(|change| change.or_else(|| computed.next()))
            .collect()
    }

    /// Diffs the files that hold counted lines but no longer count, under every name they take.
    ///
    /// Few files ever do, so they are found from the changes, and those that touch them made again.
    fn follow_lines(&mut self, changes: &mut [CommitChange]) {
        loop {
            let files = changes.iter().flat_map(CommitChange::files);
            let carrying = files
                .filter(|file| file.carries_lines_out())
                .map(FileChange::path);
            let followed: FxHashSet<_> =
                carrying.filter(|path| self.skipped.follow(path)).collect();
            if followed.is_empty() {
                return;
            }
            let mut nodes: Vec<_> = (0..changes.len()).collect();
            nodes.retain(|&node| {
                let mut undiffed = changes[node]
                    .files()
                    .filter(|file| file.has_no_counted_side());
                undiffed.any(|file| followed.contains(file.old_path()))
            });
            self.pass += 1;
            for (&node, change) in nodes.iter().zip(self.load(&nodes)) {
                changes[node] = change;
            }
        }
    }

    fn is_ignored(&self, node: NodeIndex) -> bool {
        self.project
            .ignored
            .contains(&self.history.nodes[node].commit.id)
    }

    /// All of a trial merge matters to the one who tries it.
    fn is_judged_later(&self, node: NodeIndex) -> bool {
        let commit = &self.history.nodes[node].commit;
        commit.is_merge && !self.project.repo.is_imagined(commit.id) && !self.is_ignored(node)
    }

    /// For a commit's net change, or else for that against a further parent.
    fn edits(&self, node: NodeIndex, is_net: bool) -> Edits {
        if self.is_ignored(node) {
            Edits::Forgiven
        } else if is_net && !self.is_judged_later(node) {
            Edits::Judged
        } else {
            Edits::Unjudged
        }
    }

    fn key(&self, node: NodeIndex) -> Key {
        let history = self.history;
        let Node { commit, base, .. } = &history.nodes[node];
        let series = history.series_ended_by(node);
        Key::of(&(
            "change",
            commit.id,
            commit.parents.get(*base),
            series.map(|first| history.nodes[first].commit.id),
            history.is_mainline(node),
            self.is_ignored(node),
            self.pass,
        ))
    }

    fn cached(&self, node: NodeIndex) -> Option<CachedChange<CommitChange>> {
        if self.history.nodes[node].is_cut {
            return None;
        }
        self.project.cache.get(self.key(node))
    }

    fn store(&self, node: NodeIndex, change: &CommitChange) {
        // A trial merge is not worth writing the whole cache again.
        if self
            .project
            .repo
            .is_imagined(self.history.nodes[node].commit.id)
        {
            return;
        }
        // What is missing today may be fetched tomorrow.
        if change.all().all(|change| change.gap().is_none()) {
            let digest = change.digest(self.skipped.decided());
            self.project
                .cache
                .put(self.key(node), &CachedChange { change, digest });
        }
    }

    /// A cached change is stale if the standing of one of its paths has changed.
    fn without_stale(
        &mut self,
        cached: Vec<Option<CachedChange<CommitChange>>>,
    ) -> Vec<Option<CommitChange>> {
        let changes = cached.iter().flatten().flat_map(|entry| entry.change.all());
        let standings = self
            .skipped
            .among(changes.flat_map(Change::sides).map(|side| &side.path));
        cached
            .into_par_iter()
            .map(|entry| {
                let CachedChange { change, digest } = entry?;
                (change.digest(standings) == digest).then_some(change)
            })
            .collect()
    }

    fn plans(&self, nodes: &[NodeIndex]) -> Vec<CommitPlan> {
        let tasks = nodes.par_chunks(COMMITS_PER_TASK);
        tasks
            .flat_map_iter(|nodes| {
                self.project.repo.read(|reader| {
                    let plans = nodes
                        .iter()
                        .map(|&node| CommitPlan::of(reader, self.history, node));
                    plans.collect::<Vec<_>>()
                })
            })
            .collect()
    }

    fn compute(&mut self, mut plans: Vec<CommitPlan>) -> Vec<CommitChange> {
        let mut requests = Vec::new();
        let mut counts = Vec::new();
        for plan in &mut plans {
            counts.push(plan.deltas.len());
            for (position, deltas) in plan.deltas.drain(..).enumerate() {
                let edits = self.edits(plan.node, position == 0);
                requests.push(Request { deltas, edits });
            }
            // In the same batch, a file that only one commit of the series changes is diffed once.
            requests.extend(plan.series.take().map(|deltas| Request {
                deltas,
                edits: Edits::Unjudged,
            }));
        }
        let repo = &self.project.repo;
        let mut computed = compute(repo, &mut self.skipped, requests, self.progress).into_iter();
        let mut changes = Vec::with_capacity(plans.len());
        for (plan, count) in plans.into_iter().zip(counts) {
            let is_cut = self.history.nodes[plan.node].is_cut;
            let net = computed.next().filter(|_| !is_cut);
            changes.push(CommitChange {
                net: net.unwrap_or_else(|| Change::unknown("the shallow clone lacks its parent")),
                others: computed
                    .by_ref()
                    .take(count - 1)
                    .map(Change::without_written)
                    .collect(),
                adopted: plan.adopted,
                series: self
                    .history
                    .series_ended_by(plan.node)
                    .and_then(|_| computed.next()),
            });
        }
        changes
    }
}

/// They are about equal, as the largest decides how much memory is needed.
fn batches(plans: Vec<CommitPlan>) -> Vec<Vec<CommitPlan>> {
    let total: usize = plans.iter().map(CommitPlan::file_count).sum();
    let files_each = total / total.div_ceil(FILES_PER_BATCH).max(1);
    let mut batches = Vec::new();
    let mut batch = Vec::new();
    let mut files = 0;
    for plan in plans {
        if files > files_each {
            batches.push(std::mem::take(&mut batch));
            files = 0;
        }
        files += plan.file_count();
        batch.push(plan);
    }
    batches.push(batch);
    batches
}
