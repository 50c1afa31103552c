//! The store's own git repository. It borrows no object, so it outlives the user's clone and the forge's memory.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::Store;
use crate::forge::GitRemote;
use git_rework_core::model::{Error, ObjectId, Progress, Result};
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::git::command::Git;

pub(crate) const MAINLINE: &str = "refs/rework/mainline";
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
/// How git reports trouble that may pass, and the pauses before further tries.
const PASSING: [&str; 5] = [
    "error: 429",
    "error: 50",
    "RPC failed; curl",
    "early EOF",
    "Connection reset",
];
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(3)];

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
        Repository::open(&self.folder).map_err(|_| {
            let cause = format!(
                "the store's git objects in {} are missing or damaged",
                self.folder.display()
            );
            Error::store(
                cause,
                "Move that folder away if it exists, and run `git rework sync`.",
            )
        })
    }

    /// A call that only reads.
    pub fn git(&self) -> Git {
        Git::reading(&self.folder)
    }

    /// Creates the repository, or clears up after a killed run. The caller holds the store's lock.
    pub fn prepare(&self, like: ObjectId) -> Result<()> {
        if !self.folder.exists() {
            let unfinished = self.folder.with_extension("new");
            let _ = fs::remove_dir_all(&unfinished);
            let format = if like.as_bytes().len() == 32 {
                "--object-format=sha256"
            } else {
                "--object-format=sha1"
            };
            let init = Git::new().env("GIT_DEFAULT_REF_FORMAT", "files");
            init.args(["init", "--quiet", "--bare", "--template=", format, "--"])
                .arg(&unfinished)
                .output()?;
            fs::rename(&unfinished, &self.folder)
                .map_err(|error| Error::writing(&self.folder, error))?;
        }
        let outside_objects = WalkDir::new(&self.folder)
            .into_iter()
            .filter_entry(|at| at.file_name() != "objects");
        for entry in outside_objects.flatten() {
            if entry.path().extension().is_some_and(|end| end == "lock")
                || entry.file_name() == "packed-refs.new"
            {
                fs::remove_file(entry.path())
                    .map_err(|error| Error::writing(entry.path(), error))?;
            }
        }
        Ok(())
    }

    /// Copies what the user's clone has, to spare the network. Whatever this misses is fetched from the forge.
    pub fn seed(&self, clone: &Repository, tip: ObjectId) {
        let is_first_sync = self
            .open()
            .is_ok_and(|repo| repo.find_commit(MAINLINE).is_none());
        if is_first_sync && is_whole(clone) {
            let _ = self.fetch_from_clone(clone, tip);
        }
    }

    pub fn fetch_mainline(&self, remote: &GitRemote) -> Result<()> {
        self.fetch(remote, format!("+HEAD:{MAINLINE}\n"))
    }

    /// The commits that have a ref here, and so have all their objects.
    pub fn kept(&self) -> Result<FxHashSet<ObjectId>> {
        let listing = self
            .git()
            .args(["for-each-ref", "--format=%(objectname)", KEPT])
            .output()?;
        Ok(listing.lines().filter_map(ObjectId::from_hex).collect())
    }

    /// Those of `commits` that the default branch does not hold.
    pub fn off_mainline(&self, commits: &[ObjectId]) -> Result<FxHashSet<ObjectId>> {
        let repo = self.open()?;
        let (here, mut off): (FxHashSet<_>, FxHashSet<_>) =
            repo.read(|reader| commits.iter().partition(|&&id| reader.commit(id).is_ok()));
        let range: String = here
            .iter()
            .map(|id| format!("{id}\n"))
            .chain([format!("^{MAINLINE}\n")])
            .collect();
        off.extend(
            self.git()
                .args(["rev-list", "--stdin"])
                .input(range)
                .output()?
                .lines()
                .filter_map(ObjectId::from_hex),
        );
        Ok(off)
    }

    /// Fetches commits by id, and returns those that neither the forge nor the clone has.
    pub fn keep(
        &self,
        commits: &[ObjectId],
        remote: &GitRemote,
        clone: &Repository,
        progress: &Progress,
    ) -> Result<Vec<ObjectId>> {
        let mut lost = Vec::new();
        let mut batches: Vec<_> = commits
            .chunks(COMMITS_PER_FETCH)
            .map(<[_]>::to_vec)
            .collect();
        progress.expect(commits.len());
        while let Some(mut batch) = batches.pop() {
            let complaint = match self.fetch(remote, batch.iter().map(refspec).collect()) {
                Ok(()) => {
                    progress.advance(batch.len());
                    continue;
                }
                Err(error) if REFUSALS.iter().any(|words| error.cause().contains(words)) => {
                    error.cause().to_owned()
                }
                Err(error) => return Err(error),
            };
            // One missing commit fails the whole fetch. If the server does not say which, halving finds it.
            match batch
                .iter()
                .position(|commit| batch.len() == 1 || complaint.contains(&commit.to_string()))
            {
                Some(missing) => {
                    lost.push(batch.swap_remove(missing));
                    progress.advance(1);
                }
                None => batches.push(batch.split_off(batch.len() / 2)),
            }
            batches.extend((!batch.is_empty()).then_some(batch));
        }
        if is_whole(clone) {
            let is_in_clone = |commit| clone.read(|reader| reader.commit(commit).is_ok());
            lost.retain(|&commit| {
                !is_in_clone(commit) || self.fetch_from_clone(clone, commit).is_err()
            });
        }
        if !commits.is_empty() {
            self.writing().args(["pack-refs", "--all"]).output()?;
        }
        Ok(lost)
    }

    fn fetch(&self, remote: &GitRemote, refspecs: String) -> Result<()> {
        for pause in PAUSES {
            match self.fetch_once(remote, refspecs.clone()) {
                Err(error) if PASSING.iter().any(|words| error.cause().contains(words)) => {
                    std::thread::sleep(pause)
                }
                result => return result,
            }
        }
        self.fetch_once(remote, refspecs)
    }

    fn fetch_once(&self, remote: &GitRemote, refspecs: String) -> Result<()> {
        let mut git = self
            .writing()
            .env("GIT_TERMINAL_PROMPT", "0")
            .config("remote.forge.url", &remote.url);
        // Git would wait forever on a connection that has gone silent.
        git = git
            .config("http.lowSpeedLimit", "1")
            .config("http.lowSpeedTime", "600");
        if let Some(header) = remote.header() {
            // Scoped to the URL and never redirected, so that the token reaches no other host.
            let key = |name| format!("http.{}.{name}", remote.url);
            git = git
                .config(&key("extraHeader"), "")
                .config(&key("extraHeader"), &header);
            git = git
                .config(&key("followRedirects"), "false")
                .env("GIT_TRACE_REDACT", "1");
        }
        if remote.is_loopback() {
            git = git.config("remote.forge.proxy", "");
        }
        run_fetch(git, "forge".as_ref(), refspecs).map_err(|error| {
            let cause = format!(
                "cannot fetch from {}: {}",
                remote.url,
                remote.redact(error.cause())
            );
            Error::store(
                cause,
                "Check the network, and that the token may read the repository's contents.",
            )
        })
    }

    fn fetch_from_clone(&self, clone: &Repository, commit: ObjectId) -> Result<()> {
        run_fetch(
            self.writing().env("GIT_NO_LAZY_FETCH", "1"),
            clone.common_dir(),
            refspec(&commit),
        )
    }

    fn writing(&self) -> Git {
        // Git finds no hook under a file.
        let no_hooks = self.folder.join("HEAD");
        Git::at(&self.folder)
            .config("protocol.version", "2")
            .config("core.hooksPath", &no_hooks.to_string_lossy())
    }
}

fn run_fetch(git: Git, source: &Path, refspecs: String) -> Result<()> {
    let options = [
        "--quiet",
        "--no-tags",
        "--no-prune",
        "--no-write-fetch-head",
        "--no-recurse-submodules",
        "--stdin",
    ];
    git.arg("fetch")
        .args(options)
        .arg("--")
        .arg(source)
        .input(refspecs)
        .output()
        .map(drop)
}

fn refspec(commit: &ObjectId) -> String {
    format!("+{commit}:{KEPT}{commit}\n")
}

/// Whether a clone can serve a commit's whole history. A partial one might fetch, and so be written to.
fn is_whole(clone: &Repository) -> bool {
    let mut packs = fs::read_dir(clone.common_dir().join("objects").join("pack"))
        .into_iter()
        .flatten()
        .flatten();
    !clone.is_shallow()
        && !packs.any(|pack| pack.path().extension().is_some_and(|end| end == "promisor"))
}
