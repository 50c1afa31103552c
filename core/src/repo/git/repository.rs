//! Opening a repository, and sharing it between threads.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashSet;

use super::command::Git;
use super::ids::from_gix;
use super::objects::{Reader, Unreadable};
use super::packs::{self, Unpacker};
use super::unwritten::Unwritten;
use crate::model::{Error, ObjectId, Result, limits};

/// An open repository, shared between threads.
pub struct Repository {
    pub(super) inner: gix::ThreadSafeRepository,
    common_dir: PathBuf,
    shallow: FxHashSet<ObjectId>,
    origin: Option<String>,
    packs: Arc<[gix::odb::pack::Bundle]>,
    pub(super) unwritten: Unwritten,
    /// Idle readers, kept for the objects that they have cached.
    readers: Mutex<Vec<Reader>>,
}

impl Repository {
    /// Opens the repository at or above `path`, whatever the user's and the system's git config.
    pub fn discover(path: &Path) -> Result<Self> {
        let path = canonical(path)?;
        let mut search = gix::discover::upwards::Options::default().apply_environment();
        search.match_ceiling_dir_or_error = false;
        Self::new(&path, gix::discover_opts(&path, search, open_options()))
    }

    /// Opens the repository at `path`, and never one above it.
    pub fn open(path: &Path) -> Result<Self> {
        let path = canonical(path)?;
        Self::new(&path, gix::open_opts(&path, open_options()))
    }

    fn new(path: &Path, opened: gix::Result<gix::Repository>) -> Result<Self> {
        let repo = opened.map_err(|error| {
            let path = path.display();
            Error::repository(
                format!("{path} is not a git repository that can be opened: {error}"),
                "Run this inside a repository, or name a repository, a folder of checkouts \
                 or a URL.",
            )
            .with_source(error)
        })?;
        let shallow = repo
            .shallow_commits()
            .map_err(|error| Error::reading(&path.join("shallow"), error))?;
        let shallow = shallow.iter().flat_map(|commits| commits.iter());
        let origin = repo
            .config_snapshot()
            .string("remote.origin.url")
            .map(|url| url.to_string());
        let common_dir = canonical(repo.common_dir())?;
        Ok(Self {
            shallow: shallow.map(|id| from_gix(id)).collect(),
            packs: packs::open(&common_dir.join("objects"), repo.object_hash()),
            origin,
            common_dir,
            inner: repo.into_sync(),
            unwritten: Unwritten::default(),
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
        let idle = self.idle_readers().pop();
        let mut reader = idle.unwrap_or_else(|| {
            let unpacker = Unpacker::new(self.packs.clone());
            Reader::new(&self.inner, unpacker, self.unwritten.clone())
        });
        let result = work(&mut reader);
        self.idle_readers().push(reader);
        result
    }

    fn idle_readers(&self) -> MutexGuard<'_, Vec<Reader>> {
        self.readers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A call of git that only reads this repository.
    pub fn git(&self) -> Git {
        Git::reading(self.inner.git_dir())
    }

    /// The name and address under which the user commits here. Only this reads their git config.
    pub fn user(&self) -> Option<(String, String)> {
        let name = self.user_setting("user.name").unwrap_or_default();
        Some((name, self.user_setting("user.email")?))
    }

    fn user_setting(&self, key: &str) -> Option<String> {
        let value = self.git().args(["config", "--get", key]).output().ok()?;
        Some(value.trim().to_str_lossy().into_owned())
    }

    /// The content of the file at `path` in a tree.
    pub fn file(&self, tree: ObjectId, path: &str) -> Result<Option<BString>, Unreadable> {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let folders = folders.split_terminator('/').map(str::as_bytes);
        self.read(|reader| {
            let Some(folder) = reader.descend(tree, folders)? else {
                return Ok(None);
            };
            let Some(blob) = reader.find_file(folder, name.as_bytes())? else {
                return Ok(None);
            };
            Ok(Some(reader.blob(blob)?.as_slice().into()))
        })
    }
}

fn canonical(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).map_err(|error| Error::reading(path, error))
}

fn open_options() -> gix::open::Options {
    let overrides = [
        // Replacements are not fetched with a clone, so they would give one commit two histories.
        "core.useReplaceRefs=false".to_owned(),
        // Decoding a delta needs room for its base, its result and itself.
        format!("gitoxide.objects.allocLimit={}", 4 * limits::FILE_BYTES),
    ];
    // Nothing in the repository is run, so its owner does not matter.
    gix::open::Options::isolated()
        .with_enforced_trust(gix::sec::Trust::Full)
        .config_overrides(overrides)
}
