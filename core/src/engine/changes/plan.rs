//! Which files of a commit need a diff, against each of its parents.

use bstr::{BString, ByteSlice};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::history::{History, NodeIndex};
use crate::model::ObjectId;
use crate::repo::git::{Delta, Reader, Unreadable};

/// The differences between a commit and its parents.
pub(super) struct CommitPlan {
    pub node: NodeIndex,
    /// Against each parent, its base first, or against nothing for a root.
    pub deltas: Vec<Result<Vec<Delta>, Unreadable>>,
    /// Paths taken whole from the parent in this position.
    pub adopted: Vec<(BString, usize)>,
    /// For the last commit of a series, against what stood before the series.
    pub series: Option<Result<Vec<Delta>, Unreadable>>,
}

/// A merge's parent after the first.
struct FurtherParent {
    tree: Option<ObjectId>,
    /// How the merge differs from it, in the folders where it differs from the first parent.
    differing: FxHashMap<BString, Delta>,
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

impl CommitPlan {
    pub fn of(reader: &mut Reader, history: &History, node: NodeIndex) -> Self {
        let commit = &history.nodes[node].commit;
        let net = parent_tree(reader, history, node, history.nodes[node].base)
            .and_then(|parent| reader.deltas(parent, commit.tree));
        match net {
            Ok(net) if commit.parents.len() > 1 => Self::of_merge(reader, history, node, net),
            net => Self {
                node,
                deltas: vec![net],
                adopted: Vec::new(),
                series: history.series_ended_by(node).map(|first| {
                    let before = parent_tree(reader, history, first, 0)?;
                    reader.deltas(before, commit.tree)
                }),
            },
        }
    }

    fn of_merge(
        reader: &mut Reader,
        history: &History,
        node: NodeIndex,
        mut net: Vec<Delta>,
    ) -> Self {
        let commit = &history.nodes[node].commit;
        let folders = folders_of(&net);
        let mut parents = Vec::new();
        let base = history.nodes[node].base;
        for position in (0..commit.parents.len()).filter(|&position| position != base) {
            let tree = parent_tree(reader, history, node, position);
            parents.push(
                tree.and_then(|tree| FurtherParent::new(reader, tree, commit.tree, &folders)),
            );
        }
        // Off the mainline nothing is judged, so a file that equals a parent's needs no diff.
        // This is what keeps merging the mainline into a long branch cheap.
        let adopted = if history.is_mainline(node) {
            Vec::new()
        } else {
            take_adopted(&mut net, &parents)
        };
        let mut deltas = Vec::new();
        for parent in parents {
            deltas.push(parent.and_then(|parent| parent.deltas_in(reader, &net, commit.tree)));
        }
        deltas.insert(0, Ok(net));
        Self {
            node,
            deltas,
            adopted,
            series: None,
        }
    }

    pub fn file_count(&self) -> usize {
        let all = self.deltas.iter().chain(&self.series);
        all.flatten().map(Vec::len).sum()
    }
}

impl FurtherParent {
    fn new(
        reader: &mut Reader,
        tree: Option<ObjectId>,
        merge_tree: ObjectId,
        folders: &FxHashSet<&[u8]>,
    ) -> Result<Self, Unreadable> {
        let deltas = reader.deltas_under(tree, merge_tree, &|folder| folders.contains(folder))?;
        let differing = deltas
            .into_iter()
            .map(|delta| (delta.path.clone(), delta))
            .collect();
        Ok(Self { tree, differing })
    }

    /// How the merge differs from this parent in the files of `net`.
    fn deltas_in(
        mut self,
        reader: &mut Reader,
        net: &[Delta],
        merge_tree: ObjectId,
    ) -> Result<Vec<Delta>, Unreadable> {
        let mut deltas: Vec<_> = net
            .iter()
            .filter(|delta| delta.new.is_some())
            .filter_map(|delta| self.differing.remove(&delta.path))
            .collect();
        if deltas.iter().any(|delta| delta.old.is_none()) {
            // The branch may know the file under another name.
            let all = reader.deltas(self.tree, merge_tree)?;
            deltas.extend(all.into_iter().filter(|delta| delta.new.is_none()));
        }
        Ok(deltas)
    }
}

/// The folders that hold these files at any depth, each with a final slash.
fn folders_of(deltas: &[Delta]) -> FxHashSet<&[u8]> {
    let mut folders = FxHashSet::default();
    for Delta { path, .. } in deltas {
        folders.extend(path.find_iter("/").map(|slash| &path[..=slash]));
    }
    folders
}

/// Takes out of `net` the files that equal a further parent's, each with that parent's position.
fn take_adopted(
    net: &mut Vec<Delta>,
    parents: &[Result<FurtherParent, Unreadable>],
) -> Vec<(BString, usize)> {
    // A deleted file may have been renamed into one that does need a diff.
    let may_hide_rename = net
        .iter()
        .any(|delta| delta.old.is_none() && equal_parent(delta, parents).is_none());
    let mut adopted = Vec::new();
    net.retain(|delta| match equal_parent(delta, parents) {
        Some(position) if delta.new.is_some() || !may_hide_rename => {
            adopted.push((delta.path.clone(), position));
            false
        }
        _ => true,
    });
    adopted
}

/// The position, among all parents, of the first further one that has the file as the merge does.
fn equal_parent(delta: &Delta, parents: &[Result<FurtherParent, Unreadable>]) -> Option<usize> {
    let further = parents.iter().position(|parent| {
        parent
            .as_ref()
            .is_ok_and(|parent| !parent.differing.contains_key(&delta.path))
    })?;
    Some(further + 1)
}
