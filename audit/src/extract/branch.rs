//! Each revision's own commits and merge base, as git finds them.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::facts::ChangeRequest;
use crate::store::objects::Objects;
use git_rework_core::model::{ObjectId, Result, Time};
use git_rework_core::repo::git::{Commit, Repository};

pub(super) struct Branch {
    pub base: Option<ObjectId>,
    /// Newest first.
    pub commits: Vec<ObjectId>,
}

/// The revisions of one change.
pub(super) struct Branches<'a> {
    objects: &'a Objects,
    repo: &'a Repository,
    /// What the change was aimed at, from before it landed.
    targets: Vec<ObjectId>,
    known: FxHashMap<ObjectId, Option<Branch>>,
}

impl<'a> Branches<'a> {
    /// `beneath` holds the changes that this one was stacked on, whose lines are not its own.
    pub fn new<'c>(
        objects: &'a Objects,
        repo: &'a Repository,
        change: &ChangeRequest,
        beneath: impl Iterator<Item = &'c ChangeRequest>,
    ) -> Result<Self> {
        let mut branches = Self {
            objects,
            repo,
            targets: Vec::new(),
            known: FxHashMap::default(),
        };
        // After a fast-forward, the merged commit's parent is one of the change's own.
        let merge = change
            .merge
            .filter(|&merge| Some(merge) != change.head)
            .and_then(|merge| branches.commit(merge));
        let before_merge = merge.and_then(|merge| merge.parents.first().copied());
        let beneath = beneath
            .filter(|other| other.id != change.id && other.merged_at >= Some(change.created_at));
        let stacked = beneath
            .filter(|other| other.merged_at <= change.merged_at)
            .flat_map(ChangeRequest::heads);
        let targets = change
            .target_commits
            .iter()
            .copied()
            .chain(before_merge)
            .chain(stacked);
        let mut targets: Vec<_> = targets
            .filter(|&id| branches.commit(id).is_some())
            .collect();
        targets.sort();
        targets.dedup();
        branches.targets = targets;

        let Some(head) = change.head else {
            return Ok(branches);
        };
        if branches
            .of(head)?
            .is_some_and(|branch| branch.commits.is_empty())
        {
            // A target that already holds the whole change is from after its landing.
            branches.known.clear();
            for target in std::mem::take(&mut branches.targets) {
                if !branches.walk(head, &[target])?.0.is_empty() {
                    branches.targets.push(target);
                }
            }
        }
        Ok(branches)
    }

    pub fn commit(&self, id: ObjectId) -> Option<Commit> {
        self.repo.read(|reader| reader.commit(id)).ok()
    }

    /// `None` if the head cannot be had, or nothing that it was aimed at.
    pub fn of(&mut self, head: ObjectId) -> Result<Option<&Branch>> {
        if !self.known.contains_key(&head) {
            let is_here = !self.targets.is_empty() && self.commit(head).is_some();
            let branch = is_here.then(|| self.find(head)).transpose()?;
            self.known.insert(head, branch);
        }
        Ok(self.known[&head].as_ref())
    }

    pub fn why_no_base(&self, head: ObjectId) -> String {
        match self.commit(head) {
            None => format!("the forge no longer has commit {head}"),
            Some(_) => format!("commit {head} has no known merge base"),
        }
    }

    /// Newest first.
    pub fn commits_of(&mut self, head: ObjectId) -> Result<Vec<Commit>> {
        let ids = self
            .of(head)?
            .map(|branch| branch.commits.clone())
            .unwrap_or_default();
        Ok(ids.into_iter().filter_map(|id| self.commit(id)).collect())
    }

    pub fn author_date(&self, commit: ObjectId) -> Result<Option<Time>> {
        let arguments = [
            "rev-list",
            "--max-count=1",
            "--format=%at",
            &commit.to_string(),
            "--",
        ];
        let printed = self.objects.git().args(arguments).output()?;
        Ok(printed
            .lines()
            .nth(1)
            .and_then(|line| line.to_str().ok()?.parse().ok())
            .map(Time::from_seconds))
    }

    /// What the merge put on the target branch: a merge commit and its branch, a squash, or rebased copies of `own`.
    pub fn landed(&self, change: &ChangeRequest, own: &[Commit]) -> Result<Vec<Commit>> {
        let Some(merge) = change.merge.and_then(|id| self.commit(id)) else {
            return Ok(Vec::new());
        };
        if change.merge == change.head && !own.is_empty() {
            return Ok(own.to_vec());
        }
        if let [before, _, ..] = merge.parents[..] {
            return Ok(self
                .walk(merge.id, &[before])?
                .0
                .into_iter()
                .filter_map(|id| self.commit(id))
                .collect());
        }
        let mut subjects = own.iter().map(Commit::subject);
        let line = std::iter::successors(Some(merge.clone()), |commit| {
            self.commit(*commit.parents.first()?)
        });
        let copies: Vec<_> = line
            .take_while(|copy| subjects.any(|subject| subject == copy.subject()))
            .collect();
        Ok(if copies.is_empty() {
            vec![merge]
        } else {
            copies
        })
    }

    fn find(&self, head: ObjectId) -> Result<Branch> {
        let (commits, boundary) = self.walk(head, &self.targets)?;
        let base = match boundary[..] {
            [] => commits.is_empty().then_some(head),
            [only] => Some(only),
            // The target was merged into the branch, so the newest of several is the base.
            _ => {
                let git = self.objects.git().args(["merge-base", &head.to_string()]);
                ObjectId::from_hex(
                    git.args(boundary.iter().map(ObjectId::to_string))
                        .output()?
                        .trim(),
                )
            }
        };
        Ok(Branch { base, commits })
    }

    /// The commits of `head` that no target has, and their parents that a target has.
    fn walk(&self, head: ObjectId, targets: &[ObjectId]) -> Result<(Vec<ObjectId>, Vec<ObjectId>)> {
        let range: String = targets
            .iter()
            .map(|id| format!("^{id}\n"))
            .chain([format!("{head}\n")])
            .collect();
        let git = self
            .objects
            .git()
            .args(["rev-list", "--topo-order", "--boundary", "--stdin"]);
        let printed = git.input(range).output()?;
        let boundary = printed
            .lines()
            .filter_map(|line| ObjectId::from_hex(line.strip_prefix(b"-")?));
        let own = printed
            .lines()
            .filter(|line| !line.starts_with(b"-"))
            .filter_map(ObjectId::from_hex);
        Ok((own.collect(), boundary.collect()))
    }
}
