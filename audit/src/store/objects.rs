//! The store's own git repository. It borrows no object, so it outlives the user's clone and the
//! forge's memory.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git_rework_core::model::{Error, ObjectId, Progress, Result};
use git_rework_core::repo::git::command::Git;
use git_rework_core::repo::git::{Commit, Repository};
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::database::Store;
use crate::forge::{GitRemote, run_fetch};

const MAINLINE: &str = "refs/rework/mainline";
const KEPT: &str = "refs/rework/commits/";
const COMMITS_PER_FETCH: usize = 500;
/// How servers say that they lack a commit, or will not serve it by its id.
const REFUSALS: [&str; 5] = [
    "not our ref",
    "unadvertised object",
    "couldn't find remote ref",
    "no such remote ref",
    "bad object",
];

pub(crate) struct Objects {
    folder: PathBuf,
}

impl Objects {
    pub fn of(store: &Store) -> Self {
        Self {
            folder: store.folder().join("objects.git"),
        }
    }

    pub fn open(&self) -> Result<Repository> {
        // Once all refs are packed it is empty, and archives and CI caches drop empty folders.
        let _ = fs::create_dir(self.folder.join("refs"));
        Repository::open(&self.folder).map_err(|error| {
            let folder = self.folder.display();
            Error::store(
                format!("the store's git objects in {folder} are missing or damaged"),
                "Move that folder away if it exists, and run `git rework sync`.",
            )
            .with_source(error)
        })
    }

    /// Creates the repository, or clears up after a killed run. The caller holds the store's lock.
    pub fn prepare(&self, like: ObjectId) -> Result<()> {
        if !self.folder.exists() {
            let unfinished = self.folder.with_extension("new");
            let _ = fs::remove_dir_all(&unfinished);
            create_repository(&unfinished, like)?;
            fs::rename(&unfinished, &self.folder)
                .map_err(|error| Error::writing(&self.folder, error))?;
        }
        let entries = WalkDir::new(&self.folder).into_iter();
        for entry in entries
            .filter_entry(|entry| entry.file_name() != "objects")
            .flatten()
        {
            let path = entry.path();
            if path.extension().is_some_and(|end| end == "lock")
                || path.ends_with("packed-refs.new")
            {
                fs::remove_file(path).map_err(|error| Error::writing(path, error))?;
            }
        }
        Ok(())
    }

    /// Copies what the user's clone has, to spare the network. What this misses is fetched later.
    pub fn seed(&self, clone: &Repository, tip: ObjectId) {
        let is_first_sync = self
            .open()
            .is_ok_and(|repo| repo.find_commit(MAINLINE).is_none());
        if is_first_sync && is_whole(clone) {
            let _ = self.fetch_from_clone(clone, tip);
        }
    }

    pub fn fetch_mainline(&self, remote: &GitRemote<'_>) -> Result<()> {
        remote.fetch(|| self.writing(), &format!("+HEAD:{MAINLINE}\n"))
    }

    /// The commits that have a ref here, and so have all their objects.
    pub fn kept(&self) -> Result<FxHashSet<ObjectId>> {
        let git = Git::reading(&self.folder).args(["for-each-ref", "--format=%(objectname)", KEPT]);
        Ok(git
            .output()?
            .lines()
            .filter_map(ObjectId::from_hex)
            .collect())
    }

    /// Fetches commits by id, and returns those that neither the forge nor the clone has.
    pub fn keep(
        &self,
        commits: &[ObjectId],
        remote: &GitRemote<'_>,
        clone: &Repository,
        progress: &Progress,
    ) -> Result<Vec<ObjectId>> {
        let mut lost = self.fetch_by_id(commits, remote, progress)?;
        if is_whole(clone) {
            lost.retain(|&commit| {
                let is_in_clone = clone.read(|reader| reader.commit(commit).is_ok());
                !is_in_clone || self.fetch_from_clone(clone, commit).is_err()
            });
        }
        if !commits.is_empty() {
            self.writing().args(["pack-refs", "--all"]).output()?;
        }
        Ok(lost)
    }

    /// Returns those that the forge does not have.
    fn fetch_by_id(
        &self,
        commits: &[ObjectId],
        remote: &GitRemote<'_>,
        progress: &Progress,
    ) -> Result<Vec<ObjectId>> {
        let mut lost = Vec::new();
        let mut batches: Vec<_> = commits
            .chunks(COMMITS_PER_FETCH)
            .map(<[_]>::to_vec)
            .collect();
        progress.expect(commits.len());
        while let Some(mut batch) = batches.pop() {
            let refspecs: String = batch.iter().map(refspec).collect();
            let Err(error) = remote.fetch(|| self.writing(), &refspecs) else {
                progress.advance(batch.len());
                continue;
            };
            if !REFUSALS.iter().any(|words| error.cause().contains(words)) {
                return Err(error);
            }
            // One missing commit fails the whole fetch. Unless the server names it, halving finds
            // it.
            let named = batch
                .iter()
                .position(|id| error.cause().contains(&id.to_string()));
            match named.or((batch.len() == 1).then_some(0)) {
                Some(missing) => {
                    lost.push(batch.swap_remove(missing));
                    progress.advance(1);
                }
                None => batches.push(batch.split_off(batch.len() / 2)),
            }
            if !batch.is_empty() {
                batches.push(batch);
            }
        }
        Ok(lost)
    }

    fn fetch_from_clone(&self, clone: &Repository, commit: ObjectId) -> Result<()> {
        let git = self.writing().env("GIT_NO_LAZY_FETCH", "1");
        run_fetch(git, clone.common_dir(), &refspec(&commit))
    }

    fn writing(&self) -> Git {
        // Git finds no hook under a file.
        let no_hooks = self.folder.join("HEAD");
        Git::at(&self.folder)
            .config("protocol.version", "2")
            .config("core.hooksPath", &no_hooks.to_string_lossy())
    }
}

/// The tip of the forge's default branch at the last sync.
pub(crate) fn mainline_tip(objects: &Repository) -> Result<Commit> {
    let id = objects.find_commit(MAINLINE);
    id.and_then(|id| objects.read(|reader| reader.commit(id)).ok())
        .ok_or_else(|| {
            Error::store(
                "the store lacks the project's main branch",
                "Run `git rework sync`.",
            )
        })
}

/// Makes an empty bare repository whose ids are as long as `like`.
pub(crate) fn create_repository(folder: &Path, like: ObjectId) -> Result<()> {
    let format = if like.as_bytes().len() == 32 {
        "sha256"
    } else {
        "sha1"
    };
    Git::new()
        .env("GIT_DEFAULT_REF_FORMAT", "files")
        .args([
            "init",
            "--quiet",
            "--bare",
            "--template=",
            "--object-format",
            format,
            "--",
        ])
        .arg(folder)
        .output()
        .map(drop)
}

fn refspec(commit: &ObjectId) -> String {
    format!("+{commit}:{KEPT}{commit}\n")
}

/// Whether a clone can serve a commit's whole history. A partial one might fetch, and so be
/// written to.
fn is_whole(clone: &Repository) -> bool {
    let packs = fs::read_dir(clone.common_dir().join("objects").join("pack"));
    let mut files = packs.into_iter().flatten().flatten();
    let is_partial = files.any(|file| file.path().extension().is_some_and(|end| end == "promisor"));
    !clone.is_shallow() && !is_partial
}
