//! Read-only access to a repository. This is the only module that uses gix or runs `git`.

mod attributes;
pub mod command;
mod commit;
mod objects;
mod packs;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashSet;

pub use self::attributes::Attributes;
pub use self::commit::{Commit, Mailmap};
pub use self::objects::{Bytes, Reader, Unreadable};
pub use self::tree::Delta;
use crate::model::{Error, ObjectId, Result, limits};

/// An open repository, shared between threads.
pub struct Repository {
    inner: gix::ThreadSafeRepository,
    common_dir: PathBuf,
    shallow: FxHashSet<ObjectId>,
    origin: Option<String>,
    packs: Arc<[gix::odb::pack::Bundle]>,
    /// Idle readers, kept for the objects that they have cached.
    readers: Mutex<Vec<Reader>>,
}

impl Repository {
    /// Opens the repository at or above `path`, unaffected by the user's and the system's git config.
    pub fn discover(path: &Path) -> Result<Self> {
        let path = dunce::canonicalize(path).map_err(|error| Error::reading(path, error))?;
        let mut search = gix::discover::upwards::Options::default().apply_environment();
        search.match_ceiling_dir_or_error = false;
        Self::new(&path, gix::discover_opts(&path, search, open_options()))
    }

    /// Opens the repository at `path`, and never one above it.
    pub fn open(path: &Path) -> Result<Self> {
        let path = dunce::canonicalize(path).map_err(|error| Error::reading(path, error))?;
        Self::new(&path, gix::open_opts(&path, open_options()))
    }

    fn new(path: &Path, opened: gix::Result<gix::Repository>) -> Result<Self> {
        let repo = opened.map_err(|error| {
            Error::repository(
                format!("{} is not a git repository that can be opened: {error}", path.display()),
                "Run this inside a repository, or name a repository, a folder of checkouts or a URL.",
            )
        })?;
        let shallow = repo
            .shallow_commits()
            .map_err(|error| Error::reading(&path.join("shallow"), error))?;
        let origin = repo
            .config_snapshot()
            .string("remote.origin.url")
            .map(|url| url.to_string());
        let common_dir =
            dunce::canonicalize(repo.common_dir()).map_err(|error| Error::reading(path, error))?;
        Ok(Self {
            shallow: shallow
                .iter()
                .flat_map(|commits| commits.iter())
                .map(|id| from_gix(id))
                .collect(),
            packs: packs::open(&common_dir.join("objects"), repo.object_hash()),
            origin,
            common_dir,
            inner: repo.into_sync(),
            readers: Mutex::default(),
        })
    }

    /// The folder that holds the objects and that linked work trees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    pub fn work_tree(&self) -> Option<&Path> {
        self.inner.work_dir()
    }

    /// The work tree, or the repository itself if it is bare.
    pub fn root(&self) -> &Path {
        self.work_tree().unwrap_or(&self.common_dir)
    }

    /// The URL of `origin` as configured. It may hold a password.
    pub fn origin(&self) -> Option<&str> {
        self.origin.as_deref()
    }

    /// Whether a shallow clone cut off this commit's parents.
    pub fn is_cut_at(&self, commit: ObjectId) -> bool {
        self.shallow.contains(&commit)
    }

    pub fn is_shallow(&self) -> bool {
        !self.shallow.is_empty()
    }

    /// Lends this thread a reader of objects.
    pub fn read<T>(&self, work: impl FnOnce(&mut Reader) -> T) -> T {
        let idle = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle().pop();
        let mut reader = found
            .unwrap_or_else(|| Reader::new(&self.inner, packs::Unpacker::new(self.packs.clone())));
        let result = work(&mut reader);
        idle().push(reader);
        result
    }

    /// The commit that a revision names, if any.
    pub fn find_commit(&self, revision: &str) -> Option<ObjectId> {
        let repo = self.inner.to_thread_local();
        let by_gix = || {
            let object = repo
                .rev_parse_single(revision)
                .ok()?
                .object()
                .ok()?
                .peel_tags_to_end()
                .ok()?;
            (object.kind == gix::objs::Kind::Commit).then(|| from_gix(&object.id))
        };
        // gix reads neither reftables nor every spelling of a revision.
        let is_plain = revision
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte));
        let has_reftable = self.common_dir.join("reftable").is_dir();
        let by_git = || {
            let id = self.rev_parse(revision)?;
            self.rev_parse(&format!("{id}^{{commit}}"))
        };
        by_gix().or_else(|| (has_reftable || !is_plain).then(by_git)?)
    }

    fn rev_parse(&self, revision: &str) -> Option<ObjectId> {
        let arguments = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            revision,
        ];
        let printed = command::Git::reading(self.inner.git_dir())
            .args(arguments)
            .output()
            .ok()?;
        ObjectId::from_hex(printed.trim())
    }

    /// The commit that a revision names, or an error that says why there is none.
    pub fn resolve(&self, revision: &str) -> Result<ObjectId> {
        self.find_commit(revision).ok_or_else(|| {
            let root = self.root().display();
            if revision != "HEAD" {
                Error::repository(
                    format!("{revision:?} names no single commit in {root}"),
                    "Check the spelling, give more digits of the id, or fetch the commit first.",
                )
            } else if self.inner.to_thread_local().head_id().is_ok() {
                Error::repository(
                    format!("the commit at HEAD is missing from {root}"),
                    "Run `git fsck`, or clone it again.",
                )
            } else {
                Error::repository(
                    format!("{root} has no commits at HEAD"),
                    "Make a commit, or name a branch with --rev.",
                )
            }
        })
    }

    /// The name and address under which the user commits here. Unlike all else, this needs the user's git config.
    pub fn user(&self) -> Option<(String, String)> {
        let read = |key| {
            command::Git::reading(self.inner.git_dir())
                .args(["config", "--get", key])
                .output()
                .ok()
        };
        let text = |value: Vec<u8>| value.trim().to_str_lossy().into_owned();
        Some((
            read("user.name").map(text).unwrap_or_default(),
            read("user.email").map(text)?,
        ))
    }

    /// The commits whose id starts with these hexadecimal digits.
    pub fn commits_starting_with(&self, digits: &str) -> Vec<ObjectId> {
        let mut found = Default::default();
        if let Ok(prefix) = gix::hash::Prefix::from_hex(digits) {
            // An unreadable index leaves the set empty, which callers report as an unknown id.
            let _ = self
                .inner
                .to_thread_local()
                .objects
                .lookup_prefix(prefix, Some(&mut found));
        }
        self.read(|reader| {
            found
                .iter()
                .map(|id| from_gix(id))
                .filter(|&id| reader.commit(id).is_ok())
                .collect()
        })
    }

    /// False if `folder` is in the work tree, and HEAD has nothing in it.
    pub fn may_hold(&self, folder: &Path) -> bool {
        let is_absent = || {
            let (folder, head) = (dunce::canonicalize(folder).ok()?, self.find_commit("HEAD")?);
            let names = folder
                .strip_prefix(self.work_tree()?)
                .ok()
                .filter(|inside| !inside.starts_with(".git"))?;
            self.read(|reader| {
                let mut tree = Some(reader.commit(head).ok()?.tree);
                for name in names {
                    tree = tree
                        .map(|tree| reader.subtree(tree, name.as_encoded_bytes()))
                        .transpose()
                        .ok()?
                        .flatten();
                }
                Some(tree.is_none())
            })
        };
        is_absent() != Some(true)
    }

    /// The content of the file at `path` in a tree.
    pub fn file(&self, mut tree: ObjectId, path: &str) -> Result<Option<BString>, Unreadable> {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.read(|reader| {
            for folder in folders.split_terminator('/') {
                let Some(inner) = reader.subtree(tree, folder.as_bytes())? else {
                    return Ok(None);
                };
                tree = inner;
            }
            reader
                .find_file(tree, name.as_bytes())?
                .map(|id| Ok(reader.blob(id)?.as_slice().into()))
                .transpose()
        })
    }
}

fn open_options() -> gix::open::Options {
    // Replacements are not fetched with a clone, so they would give one commit two histories.
    // Decoding a delta needs room for its base, its result and itself.
    let overrides = [
        "core.useReplaceRefs=false".to_owned(),
        format!("gitoxide.objects.allocLimit={}", 4 * limits::FILE_BYTES),
    ];
    // Nothing in the repository is run, so its owner does not matter.
    gix::open::Options::isolated()
        .with_enforced_trust(gix::sec::Trust::Full)
        .config_overrides(overrides)
}

fn from_gix(id: &gix::oid) -> ObjectId {
    ObjectId::from_bytes(id.as_bytes()).expect("gix ids have 20 or 32 bytes")
}

fn to_gix(id: &ObjectId) -> &gix::oid {
    gix::oid::from_bytes_unchecked(id.as_bytes())
}
