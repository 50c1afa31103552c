//! The changes of a history's commits, taken from the cache where it has them.

use bstr::{BString, ByteSlice};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Change, Content, Request};
use crate::engine::history::{History, NodeIndex};
use crate::model::{ObjectId, Progress};
use crate::repo::cache::{Cache, Key};
use crate::repo::git::{Delta, Reader, Repository, Unreadable};
use crate::repo::paths::skip::SkippedPaths;

/// Commits are diffed in batches of about this many files, which bounds the text held in memory.
const FILES_PER_BATCH: usize = 12_000;
const COMMITS_PER_ROUND: usize = 4096;
/// Neighbouring commits go to one thread, which then has their trees at hand.
const COMMITS_PER_TASK: usize = 32;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CommitChange {
    /// Against the first parent.
    pub net: Change,
    /// For a merge, against each further parent, in only the files of `net`.
    pub others: Vec<Change>,
    /// For a merge off the mainline: paths taken whole from the parent in this position. They are not in `net`.
    pub adopted: Vec<(BString, usize)>,
}

impl CommitChange {
    pub fn all(&self) -> impl Iterator<Item = &Change> {
        std::iter::once(&self.net).chain(&self.others)
    }
}

/// Where changes come from.
pub struct Source<'a> {
    pub repo: &'a Repository,
    pub skipped: SkippedPaths<'a>,
    /// The commits of `.git-blame-ignore-revs`.
    pub ignored: &'a FxHashSet<ObjectId>,
    pub cache: &'a Cache,
    pub progress: &'a Progress,
}

impl Source<'_> {
    /// One entry for each node.
    pub fn changes(&mut self, history: &History) -> Vec<CommitChange> {
        let ignored = self.ignored;
        let is_ignored = |node: NodeIndex| ignored.contains(&history.nodes[node].commit.id);
        let key = |node: NodeIndex| {
            Key::of(&(
                "change",
                history.nodes[node].commit.id,
                history.is_mainline(node),
                is_ignored(node),
            ))
        };
        let cached = |node: NodeIndex| {
            (!history.nodes[node].is_cut)
                .then(|| self.cache.get(key(node)))
                .flatten()
        };
        let mut changes: Vec<Option<CommitChange>> = (0..history.nodes.len())
            .into_par_iter()
            .map(cached)
            .collect();
        let wanted = self.missing_or_stale(&changes);

        for round in wanted.chunks(COMMITS_PER_ROUND) {
            let repo = self.repo;
            let plans = round.par_chunks(COMMITS_PER_TASK).flat_map_iter(|nodes| {
                repo.read(|reader| {
                    nodes
                        .iter()
                        .map(|&node| plan(reader, history, node))
                        .collect::<Vec<_>>()
                })
            });
            let mut plans = plans.collect::<Vec<_>>().into_iter().peekable();
            while plans.peek().is_some() {
                let (mut requests, mut members, mut files) = (Vec::new(), Vec::new(), 0);
                while let Some(plan) = plans.next_if(|_| files < FILES_PER_BATCH) {
                    files += plan.deltas.iter().flatten().map(Vec::len).sum::<usize>();
                    members.push((plan.node, plan.deltas.len(), plan.adopted));
                    let forgive_edits = is_ignored(plan.node);
                    requests.extend(plan.deltas.into_iter().map(|deltas| Request {
                        deltas,
                        forgive_edits,
                    }));
                }
                let mut computed =
                    super::compute(repo, &mut self.skipped, requests, self.progress).into_iter();
                for (node, count, adopted) in members {
                    let net = computed.next().filter(|_| !history.nodes[node].is_cut);
                    let net = net
                        .unwrap_or_else(|| Change::unknown("the shallow clone lacks its parent"));
                    changes[node] = Some(CommitChange {
                        net,
                        others: computed.by_ref().take(count - 1).collect(),
                        adopted,
                    });
                }
            }
        }
        let changes: Vec<_> = changes.into_iter().flatten().collect();
        // What is missing today may be fetched tomorrow.
        let complete = wanted
            .par_iter()
            .filter(|&&node| changes[node].all().all(|change| change.gap().is_none()));
        complete.for_each(|&node| self.cache.put(key(node), &changes[node]));
        changes
    }

    /// A cached change is stale if other paths of it were skipped then than now.
    fn missing_or_stale(&mut self, cached: &[Option<CommitChange>]) -> Vec<NodeIndex> {
        let sides = cached
            .iter()
            .flatten()
            .flat_map(CommitChange::all)
            .flat_map(Change::sides);
        let is_skipped = self.skipped.among(sides.map(|side| &side.path));
        let holds = |change: &CommitChange| {
            change
                .all()
                .flat_map(Change::sides)
                .all(|side| (side.content == Content::SkippedByPath) == is_skipped[&side.path])
        };
        (0..cached.len())
            .into_par_iter()
            .filter(|&node| !cached[node].as_ref().is_some_and(holds))
            .collect()
    }
}

struct Plan {
    node: NodeIndex,
    /// Against each parent, or against nothing for a root.
    deltas: Vec<Result<Vec<Delta>, Unreadable>>,
    adopted: Vec<(BString, usize)>,
}

/// The tree of a commit's parent. A root has none.
pub fn parent_tree(
    reader: &mut Reader,
    history: &History,
    node: NodeIndex,
    position: usize,
) -> Result<Option<ObjectId>, Unreadable> {
    let node = &history.nodes[node];
    match (
        node.parents.get(position),
        node.commit.parents.get(position),
    ) {
        (Some(&Some(parent)), _) => Ok(Some(history.nodes[parent].commit.tree)),
        (_, Some(&parent)) if node.is_cut => Err(Unreadable::Missing(parent)),
        (_, Some(&parent)) => Ok(Some(reader.commit(parent)?.tree)),
        (_, None) => Ok(None),
    }
}

fn plan(reader: &mut Reader, history: &History, node: NodeIndex) -> Plan {
    let commit = &history.nodes[node].commit;
    let net =
        parent_tree(reader, history, node, 0).and_then(|parent| reader.deltas(parent, commit.tree));
    let mut net = match net {
        Ok(net) if commit.parents.len() > 1 => net,
        net => {
            return Plan {
                node,
                deltas: vec![net],
                adopted: Vec::new(),
            };
        }
    };
    let folders: FxHashSet<Vec<u8>> = net
        .iter()
        .flat_map(|delta| {
            delta
                .path
                .find_iter("/")
                .map(|slash| delta.path[..=slash].to_vec())
        })
        .collect();
    let mut others: Vec<_> = (1..commit.parents.len())
        .map(|position| {
            let parent = parent_tree(reader, history, node, position)?;
            let deltas =
                reader.deltas_under(parent, commit.tree, &|folder| folders.contains(folder))?;
            Ok((
                parent,
                deltas
                    .into_iter()
                    .map(|delta| (delta.path.clone(), delta))
                    .collect::<FxHashMap<_, _>>(),
            ))
        })
        .collect();

    // Off the mainline nothing is judged, so a file that equals a parent's needs no diff. This is what keeps
    // merging the mainline into a long branch cheap.
    let mut adopted = Vec::new();
    if !history.is_mainline(node) {
        // A deleted file may have been renamed into one that does need a diff.
        let source = |delta: &Delta| {
            others.iter().position(|other| {
                other
                    .as_ref()
                    .is_ok_and(|(_, differing)| !differing.contains_key(&delta.path))
            })
        };
        let may_hide_rename = net
            .iter()
            .any(|delta| delta.old.is_none() && source(delta).is_none());
        net.retain(|delta| {
            let source = source(delta).filter(|_| delta.new.is_some() || !may_hide_rename);
            adopted.extend(source.map(|position| (delta.path.clone(), position + 1)));
            source.is_none()
        });
    }
    let others = others.drain(..).map(|other: Result<_, Unreadable>| {
        let (parent, mut differing) = other?;
        let present = net.iter().filter(|delta| delta.new.is_some());
        let mut deltas: Vec<_> = present
            .filter_map(|delta| differing.remove(&delta.path))
            .collect();
        if deltas.iter().any(|delta| delta.old.is_none()) {
            // The branch may know the file under another name.
            deltas.extend(
                reader
                    .deltas(parent, commit.tree)?
                    .into_iter()
                    .filter(|delta| delta.new.is_none()),
            );
        }
        Ok(deltas)
    });
    let others: Vec<_> = others.collect();
    Plan {
        node,
        deltas: std::iter::once(Ok(net)).chain(others).collect(),
        adopted,
    }
}
