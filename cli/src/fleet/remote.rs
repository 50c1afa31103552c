//! Repositories named by URL, cloned into the cache with the user's own git and credentials.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use xxhash_rust::xxh3::xxh3_64;

use git_rework_core::engine::attribution::notes;
use git_rework_core::engine::history::History;
use git_rework_core::model::{Error, Options, Result};
use git_rework_core::repo::address::Address;
use git_rework_core::repo::config::FILE_NAME;
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::git::command::Git;
use git_rework_core::repo::project::Project;

/// The folder, inside the cache folder, that holds clones.
pub(crate) const FOLDER: &str = "clones";
const TIP: &str = "refs/rework/tip";
/// Mainline commits wanted before the lookback, by which the clock can tell a wrong date.
const OLDER_COMMITS: usize = 10;
/// The clone reaches back this much further than the lookback, for branches that were merged late.
const SPARE_DAYS: u32 = 14;

/// How much of a repository a command reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Commits,
    Files,
}

/// Our clone of a URL. Another run cannot change it while this is held.
pub(crate) struct CachedClone {
    _lock: File,
    folder: PathBuf,
    address: Address,
    need: Need,
}

impl CachedClone {
    /// Clones or updates, only as deep as `options` need.
    pub fn sync(
        address: &Address,
        clones: &Path,
        need: Need,
        options: &Options,
    ) -> Result<(Self, Project)> {
        let readable: String = address
            .name()
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
            .take(60)
            .collect();
        let kind = if need == Need::Commits {
            "commits"
        } else {
            "files"
        };
        let folder = clones.join(format!(
            "{readable}-{:016x}-{kind}",
            xxh3_64(address.public().as_bytes())
        ));
        let lock = fs::create_dir_all(clones)
            .and_then(|()| File::create(folder.with_extension("lock")))
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|error| Error::writing(clones, error))?;
        let clone = Self {
            _lock: lock,
            folder,
            address: address.clone(),
            need,
        };
        let project = clone
            .update(options)
            .map_err(|error| address.redact(error))?;
        Ok((clone, project))
    }

    fn git(&self) -> Git {
        Git::at(&self.folder)
            .config("remote.origin.url", &self.address.typed)
            .config("protocol.ext.allow", "never")
    }

    fn update(&self, options: &Options) -> Result<Project> {
        let rev = options.rev.as_deref().unwrap_or("HEAD");
        if rev.contains([':', '*', ' ', '~', '^']) {
            return Err(Error::repository(
                format!("{rev:?} cannot be fetched"),
                "With a URL, give --rev a branch, a tag or a whole id.",
            ));
        }
        let listing = Git::new().config("remote.git-rework.url", &self.address.typed);
        let listing = listing
            .args(["ls-remote", "git-rework", "HEAD", notes::REFERENCE])
            .output()?;
        if listing.is_empty() && rev == "HEAD" {
            return Err(Error::repository(
                format!("{} has no commits at HEAD", self.address.public()),
                "Name a branch with --rev.",
            ));
        }
        // Git's own lock files outlive a killed run, and ours shows that no other run is here.
        let is_sound =
            Repository::open(&self.folder).is_ok_and(|repo| repo.find_commit(TIP).is_some());
        let has_leftovers = ["shallow.lock", "config.lock", "refs/rework/tip.lock"]
            .iter()
            .any(|lock| self.folder.join(lock).exists());
        if !is_sound || has_leftovers {
            let _ = fs::remove_dir_all(&self.folder);
            let is_sha256 = listing.fields().next().is_some_and(|id| id.len() == 64);
            let format = if is_sha256 {
                "--object-format=sha256"
            } else {
                "--object-format=sha1"
            };
            let init = Git::new().env("GIT_DEFAULT_REF_FORMAT", "files").args([
                "init",
                "--quiet",
                "--bare",
                "--template=",
                format,
            ]);
            init.arg(&self.folder).output()?;
            self.fetch(rev, &["--depth=1"])?;
        } else {
            self.fetch(rev, &[])?;
        }
        if listing.contains_str(notes::REFERENCE) {
            let refspec = format!("+{0}:{0}", notes::REFERENCE);
            self.git()
                .args([
                    "fetch",
                    "--quiet",
                    "--no-tags",
                    "--no-write-fetch-head",
                    "--no-filter",
                    "--depth=1",
                    "origin",
                    &refspec,
                ])
                .output()?;
        } else {
            self.git()
                .args(["update-ref", "-d", notes::REFERENCE])
                .output()?;
        }
        if self.need == Need::Commits {
            // Asking for it makes git fetch it. Most repositories have none.
            let _ = self
                .git()
                .args(["cat-file", "-e", &format!("{TIP}:{FILE_NAME}")])
                .output();
        }
        self.deepen(
            rev,
            &Options {
                rev: Some(TIP.to_owned()),
                ..options.clone()
            },
        )
    }

    fn deepen(&self, rev: &str, options: &Options) -> Result<Project> {
        let (mut step, mut previous_boundary) = (0, None);
        loop {
            let mut project = Project::open(Repository::open(&self.folder)?, options)?;
            (project.name, project.url) = (self.address.name(), self.address.web_page());
            let history = History::of(&project);
            let is_at_root = history
                .older
                .last()
                .is_none_or(|oldest| oldest.parents.is_empty());
            let is_enough = !history.is_cut_short(&project.repo)
                && (history.older.len() >= OLDER_COMMITS || is_at_root);
            let boundary = fs::read(self.folder.join("shallow")).ok();
            // The remote may itself be shallow.
            if is_enough
                || (step > 2 * OLDER_COMMITS && previous_boundary == Some(boundary.clone()))
            {
                return Ok(project);
            }
            let since = history.as_of.minus_days(project.lookback + SPARE_DAYS);
            if step == 0 && history.older.is_empty() && project.tip.date > since {
                self.fetch(rev, &[&format!("--shallow-since={since}")])?;
            } else {
                self.fetch(rev, &[&format!("--deepen={}", step.max(OLDER_COMMITS))])?;
            }
            (step, previous_boundary) = ((2 * step).max(OLDER_COMMITS), Some(boundary));
        }
    }

    /// `--shallow-since` also lists, as ends of the clone, commits behind a merge that it cut and so did not send.
    /// A fetch that deepens past one of those fails.
    fn forget_unsent_ends(&self) -> Result<()> {
        let (file, repo) = (self.folder.join("shallow"), Repository::open(&self.folder)?);
        let Ok(ends) = fs::read_to_string(&file) else {
            return Ok(());
        };
        let is_here = |end: &&str| {
            end.trim_end()
                .parse()
                .is_ok_and(|id| repo.read(|reader| reader.commit(id).is_ok()))
        };
        let sent: String = ends.split_inclusive('\n').filter(is_here).collect();
        // Git's own name for the next version, so that a killed run's is seen as a leftover.
        let next = file.with_extension("lock");
        fs::write(&next, sent)
            .and_then(|()| fs::rename(&next, &file))
            .map_err(|error| Error::writing(&file, error))
    }

    fn fetch(&self, rev: &str, depth: &[&str]) -> Result<()> {
        self.forget_unsent_ends()?;
        let filter = (self.need == Need::Commits).then_some("--filter=tree:0");
        let fetch = self
            .git()
            .args([
                "fetch",
                "--quiet",
                "--no-tags",
                "--no-write-fetch-head",
                "--update-shallow",
            ])
            .args(filter)
            .args(depth);
        fetch
            .args(["origin", &format!("+{rev}:{TIP}")])
            .output()
            .map(drop)
    }
}
