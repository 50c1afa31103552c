//! Exact answers about which commits descend from which, whatever their dates say.
//!
//! Each commit is read once and numbered, parents before children. A walk from high numbers to low
//! ones then meets every commit after all its children, as a walk by date only nearly does. The
//! price is one reading of all history, which pays when there are many questions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{parents_first, visible_parents};
use crate::model::{ObjectId, Time};
use crate::repo::git::{Reader, Repository};

/// A position in [`Ancestry::vertices`].
type Number = usize;

/// The commits of a head that no target has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Divergence {
    /// Newest first: each commit stands before its parents. Reverse it for parents first.
    pub commits: Vec<ObjectId>,
    /// The parents of those commits that a target has, newest first.
    pub boundary: Vec<ObjectId>,
    /// The merge base of the head and the targets. Unrelated histories have none.
    pub base: Option<ObjectId>,
}

/// A repository's commit graph, read as far as questions need it.
///
/// A commit that cannot be read counts as absent, like the parents that a shallow clone lacks.
pub struct Ancestry<'a> {
    repo: &'a Repository,
    vertices: Vec<Vertex>,
    /// `None` for a commit that cannot be read, or that waits for its parents.
    numbers: FxHashMap<ObjectId, Option<Number>>,
}

struct Vertex {
    id: ObjectId,
    date: Time,
    parents: Box<[Number]>,
    /// Every commit with a lower number than this is the commit itself or an ancestor of it.
    covers: Number,
}

/// A commit whose parents are being numbered.
struct Unnumbered {
    id: ObjectId,
    date: Time,
    parents: Vec<ObjectId>,
    visited: usize,
    /// The numbers given out from this one on go to its ancestors.
    first_number: Number,
}

impl<'a> Ancestry<'a> {
    /// An empty graph. Each question reads what it needs.
    pub fn new(repo: &'a Repository) -> Self {
        Self {
            repo,
            vertices: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }

    /// Starts with the history of `tip`. A question whose target lies on its first-parent chain
    /// then costs only the head's own commits, however long ago the head forked.
    pub fn of(repo: &'a Repository, tip: ObjectId) -> Self {
        let mut ancestry = Self::new(repo);
        ancestry.number(tip);
        ancestry
    }

    /// What `head` has and no target has, as `git rev-list --topo-order --boundary` lists it.
    /// `None` if `head` cannot be read.
    pub fn divergence(&mut self, head: ObjectId, targets: &[ObjectId]) -> Option<Divergence> {
        let targets = self.number_all(targets);
        let head = self.number(head)?;
        let own = self.own_commits(head, &targets);
        let parents = own
            .iter()
            .flat_map(|&number| &self.vertices[number].parents);
        let mut boundary: Vec<_> = parents
            .filter(|parent| !own.contains(parent))
            .copied()
            .collect();
        boundary.sort_by_key(|&number| {
            let vertex = &self.vertices[number];
            Reverse((vertex.date, vertex.id))
        });
        boundary.dedup();
        let base = if own.is_empty() {
            Some(head)
        } else {
            self.first_without_descendant(&boundary)
        };
        Some(Divergence {
            commits: self.newest_first(head, own),
            boundary: boundary.iter().map(|&number| self.id(number)).collect(),
            base: base.map(|number| self.id(number)),
        })
    }

    /// Whether `commit` is `target` or an ancestor of it.
    pub fn contains(&mut self, target: ObjectId, commit: ObjectId) -> bool {
        match (self.number(target), self.number(commit)) {
            (Some(target), Some(commit)) => self.reaches(vec![target], commit),
            _ => false,
        }
    }

    fn id(&self, number: Number) -> ObjectId {
        self.vertices[number].id
    }

    fn own_commits(&self, head: Number, targets: &[Number]) -> FxHashSet<Number> {
        let covers = targets.iter().map(|&target| self.vertices[target].covers);
        let covered = covers.max().unwrap_or(0);
        // For each waiting commit, whether a target has it.
        let mut waiting = BTreeMap::from([(head, false)]);
        waiting.extend(targets.iter().map(|&target| (target, true)));
        let mut open = usize::from(!waiting[&head]);
        let mut own = FxHashSet::default();
        while open > 0
            && let Some((number, is_shared)) = waiting.pop_last()
            && number >= covered
        {
            if !is_shared {
                open -= 1;
                own.insert(number);
            }
            for &parent in &self.vertices[number].parents {
                let was_shared = waiting.get(&parent).copied();
                match (was_shared, is_shared) {
                    (None, false) => open += 1,
                    (Some(false), true) => open -= 1,
                    _ => {}
                }
                waiting.insert(parent, is_shared || was_shared == Some(true));
            }
        }
        own
    }

    fn reaches(&self, mut waiting: Vec<Number>, wanted: Number) -> bool {
        let mut seen = FxHashSet::default();
        while let Some(number) = waiting.pop() {
            let vertex = &self.vertices[number];
            if number == wanted || wanted < vertex.covers {
                return true;
            }
            if number > wanted && seen.insert(number) {
                waiting.extend(&vertex.parents);
            }
        }
        false
    }

    fn first_without_descendant(&self, candidates: &[Number]) -> Option<Number> {
        candidates.iter().copied().find(|&candidate| {
            let others = candidates.iter().filter(|&&other| other != candidate);
            !self.reaches(others.copied().collect(), candidate)
        })
    }

    /// The numbers depend on earlier questions, so the order is taken from the graph.
    fn newest_first(&self, head: Number, mut own: FxHashSet<Number>) -> Vec<ObjectId> {
        let Some(head) = own.take(&head) else {
            return Vec::new();
        };
        let ordered = parents_first(
            head,
            |&number, position| self.vertices[number].parents.get(position).copied(),
            |parent| own.take(&parent),
        );
        ordered
            .iter()
            .rev()
            .map(|&number| self.id(number))
            .collect()
    }

    fn number_all(&mut self, ids: &[ObjectId]) -> Vec<Number> {
        ids.iter().filter_map(|&id| self.number(id)).collect()
    }

    fn number(&mut self, id: ObjectId) -> Option<Number> {
        if !self.numbers.contains_key(&id) {
            let repo = self.repo;
            repo.read(|reader| self.read_ancestors(reader, id));
        }
        self.numbers[&id]
    }

    fn read_ancestors(&mut self, reader: &mut Reader, id: ObjectId) {
        let mut stack = Vec::from_iter(self.open(reader, id));
        while let Some(mut commit) = stack.pop() {
            let Some(&parent) = commit.parents.get(commit.visited) else {
                self.close(&commit);
                continue;
            };
            commit.visited += 1;
            stack.push(commit);
            if !self.numbers.contains_key(&parent) {
                stack.extend(self.open(reader, parent));
            }
        }
    }

    fn open(&mut self, reader: &mut Reader, id: ObjectId) -> Option<Unnumbered> {
        self.numbers.insert(id, None);
        let commit = reader.commit(id).ok()?;
        Some(Unnumbered {
            id,
            date: commit.date,
            parents: visible_parents(self.repo, &commit).to_vec(),
            visited: 0,
            first_number: self.vertices.len(),
        })
    }

    fn close(&mut self, commit: &Unnumbered) {
        let number = self.vertices.len();
        let parents: Box<[_]> = commit
            .parents
            .iter()
            .filter_map(|parent| self.numbers[parent])
            .collect();
        let covers = parents.iter().map(|&parent| self.vertices[parent].covers);
        let inherited = covers.max().unwrap_or(0);
        let has_no_gap = inherited >= commit.first_number;
        self.numbers.insert(commit.id, Some(number));
        self.vertices.push(Vertex {
            id: commit.id,
            date: commit.date,
            parents,
            covers: if has_no_gap { number + 1 } else { inherited },
        });
    }
}

#[cfg(test)]
mod tests {
    use testkit::Repo;

    use super::*;

    /// Criss-cross merges of four branches, under dates that mean nothing.
    fn tangle() -> (Repo, Vec<String>) {
        let mut repo = Repo::default();
        let mut ids = vec![repo.idle(0)];
        for step in 1..40usize {
            let ours = ids[step * 7 % 11 % ids.len()..].len().min(4);
            repo.branch("work", &ids[ids.len() - 1 - step * 5 % ours]);
            repo.branch("other", &ids[step * step % 13 * ids.len() / 13]);
            let commit = repo.commit((step * 37 % 23) as f64 * 50.0, &format!("Step {step}"));
            let commit = commit.on("work");
            let is_merge = step % 3 == 0;
            ids.push(
                if is_merge {
                    commit.merging("other")
                } else {
                    commit
                }
                .done(),
            );
        }
        (repo, ids)
    }

    #[test]
    fn answers_follow_the_graph_whatever_the_dates() {
        let (mut fixture, ids) = tangle();
        let mut ancestors: Vec<FxHashSet<ObjectId>> = Vec::new();
        for id in &ids {
            let listed = fixture.git(&["rev-list", id]);
            ancestors.push(listed.lines().map(|id| id.parse().unwrap()).collect());
        }
        let ids: Vec<ObjectId> = ids.iter().map(|id| id.parse().unwrap()).collect();
        let ancestors: FxHashMap<_, _> = ids.iter().copied().zip(ancestors).collect();
        let repo = Repository::open(&fixture.path()).unwrap();
        let mut ancestry = Ancestry::of(&repo, ids[30]);
        for &head in &ids {
            for &target in &ids {
                let found = ancestry.divergence(head, &[target]).unwrap();
                let own = &ancestors[&head] - &ancestors[&target];
                assert_eq!(found.commits.len(), own.len());
                assert_eq!(FxHashSet::from_iter(found.commits.clone()), own);
                assert_eq!(ancestry.contains(target, head), own.is_empty());
                for pair in found.commits.windows(2) {
                    assert!(!ancestors[&pair[1]].contains(&pair[0]));
                }
                let base = found.base.unwrap();
                let common = &ancestors[&head] & &ancestors[&target];
                let mut heirs = common.iter().filter(|id| ancestors[id].contains(&base));
                assert!(common.contains(&base) && heirs.all(|&id| id == base));
            }
        }
    }
}
