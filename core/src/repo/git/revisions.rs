//! Finding commits by the names that people give them.

use std::ffi::OsStr;
use std::path::Path;

use bstr::ByteSlice;

use super::damage;
use super::ids::from_gix;
use super::objects::Unreadable;
use super::repository::Repository;
use crate::model::{Error, ObjectId, Result};

const USUAL_DEFAULTS: [&str; 6] = [
    "origin/main",
    "origin/master",
    "origin/trunk",
    "main",
    "master",
    "trunk",
];

impl Repository {
    /// The commit that a revision names, if any.
    pub fn find_commit(&self, revision: &str) -> Option<ObjectId> {
        self.find_with_gix(revision)
            .or_else(|| self.find_with_git(revision))
    }

    fn find_with_gix(&self, revision: &str) -> Option<ObjectId> {
        let repo = self.inner.to_thread_local();
        let named = repo.rev_parse_single(revision).ok()?.object().ok()?;
        let object = named.peel_tags_to_end().ok()?;
        (object.kind == gix::objs::Kind::Commit).then(|| from_gix(&object.id))
    }

    /// gix reads neither reftables nor every spelling of a revision.
    fn find_with_git(&self, revision: &str) -> Option<ObjectId> {
        let is_plain = revision
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte));
        if is_plain && !self.has_reftable() {
            return None;
        }
        let id = self.rev_parse(revision)?;
        self.rev_parse(&format!("{id}^{{commit}}"))
    }

    fn rev_parse(&self, revision: &str) -> Option<ObjectId> {
        let git = self
            .git()
            .args(["rev-parse", "--verify", "--quiet", "--end-of-options"]);
        ObjectId::from_hex(git.arg(revision).output().ok()?.trim())
    }

    /// The short name of the branch that a symbolic ref, such as `HEAD`, points to.
    pub fn branch_behind(&self, symbolic: &str) -> Option<String> {
        if self.has_reftable() {
            let git = self
                .git()
                .args(["symbolic-ref", "--quiet", "--short", symbolic]);
            return Some(git.output().ok()?.trim().to_str_lossy().into_owned());
        }
        let repo = self.inner.to_thread_local();
        let reference = repo.find_reference(symbolic).ok()?;
        Some(reference.target().try_name()?.shorten().to_string())
    }

    /// Whether the branch that is checked out has no commit yet.
    pub fn is_unborn(&self) -> bool {
        self.find_commit("HEAD").is_none()
            && self.target_of("HEAD").is_none()
            && self.damage().is_none()
            && !self.is_head_damaged()
    }

    /// Whether the file of `HEAD`, or of its branch, holds no name or id. A crash can empty it.
    fn is_head_damaged(&self) -> bool {
        !self.has_reftable() && self.inner.to_thread_local().head().is_err()
    }

    fn has_reftable(&self) -> bool {
        self.common_dir().join("reftable").is_dir()
    }

    /// The branch that pull requests merge into, as far as this clone tells.
    pub fn default_branch(&self) -> Option<String> {
        let declared = match self.work_tree() {
            Some(_) => self.branch_behind("refs/remotes/origin/HEAD"),
            None => self.branch_behind("HEAD"),
        };
        let mut names = declared.into_iter().chain(USUAL_DEFAULTS.map(String::from));
        names.find(|name| self.find_commit(name).is_some())
    }

    /// The commit that a revision names, or an error that says why there is none.
    pub fn resolve(&self, revision: &str) -> Result<ObjectId> {
        self.find_commit(revision)
            .ok_or_else(|| self.why_unresolved(revision))
    }

    fn why_unresolved(&self, revision: &str) -> Error {
        let root = self.root().display();
        if let Some(commit) = self.target_of(revision)
            && let Err(why) = self.read(|reader| reader.commit(commit))
        {
            return self.explain(why);
        }
        if let Some(damage) = self.damage() {
            damage
        } else if revision == "HEAD" && self.is_head_damaged() {
            Error::repository(
                format!("HEAD, or the branch that it names, is damaged in {root}"),
                "Name a commit or another branch with --rev, or clone again.",
            )
        } else if revision == "HEAD" {
            Error::repository(
                format!("{root} has no commits at HEAD"),
                "Make a commit, or name a branch with --rev.",
            )
        } else {
            Error::repository(
                format!("{revision:?} names no single commit in {root}"),
                "Check the spelling, give more digits of the id, or fetch the commit first.",
            )
        }
    }

    /// The id that HEAD or a branch holds, whether or not there is such an object.
    fn target_of(&self, revision: &str) -> Option<ObjectId> {
        let branch = match revision {
            "HEAD" => revision.to_owned(),
            name => format!("refs/heads/{name}"),
        };
        self.rev_parse(&branch)
    }

    /// A fault of the whole store that would explain missing objects.
    pub fn damage(&self) -> Option<Error> {
        let hash = self.inner.to_thread_local().object_hash();
        damage::find(&self.common_dir().join("objects"), hash)
    }

    /// The error for an object that a run cannot do without.
    pub fn explain(&self, why: Unreadable) -> Error {
        let cause = format!("cannot read {}: {why}", self.root().display());
        if why.is_past_limit() {
            return Error::repository(cause, "Name another commit with --rev.");
        }
        self.damage()
            .unwrap_or_else(|| Error::repository(cause, "Run `git fsck`, or clone it again."))
    }

    /// The commits whose id starts with these hexadecimal digits.
    pub fn commits_starting_with(&self, digits: &str) -> Vec<ObjectId> {
        let Ok(prefix) = gix::hash::Prefix::from_hex(digits) else {
            return Vec::new();
        };
        let mut found = Default::default();
        let objects = self.inner.to_thread_local().objects;
        // An unreadable index leaves the set empty, which callers report as an unknown id.
        let _ = objects.lookup_prefix(prefix, Some(&mut found));
        let ids = found.iter().map(|id| from_gix(id));
        self.read(|reader| ids.filter(|&id| reader.commit(id).is_ok()).collect())
    }

    /// False if `folder` is in the work tree, and HEAD has nothing in it.
    pub fn may_hold(&self, folder: &Path) -> bool {
        self.head_holds(folder).unwrap_or(true)
    }

    /// `None` if it cannot be told.
    fn head_holds(&self, folder: &Path) -> Option<bool> {
        let folder = dunce::canonicalize(folder).ok()?;
        let head = self.find_commit("HEAD")?;
        let inside = folder.strip_prefix(self.work_tree()?).ok()?;
        if inside.starts_with(".git") {
            return None;
        }
        self.read(|reader| {
            let root = reader.commit(head).ok()?.tree;
            let names = inside.iter().map(OsStr::as_encoded_bytes);
            Some(reader.descend(root, names).ok()?.is_some())
        })
    }
}
