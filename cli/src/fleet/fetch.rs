//! Brings a bare clone up to date, and only as deep as the lookback needs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use git_rework_core::engine::attribution::doubts::CLONE_TIP as TIP;
use git_rework_core::engine::attribution::notes;
use git_rework_core::engine::history::{History, landed_request};
use git_rework_core::model::{Error, Options, Result};
use git_rework_core::repo::address::Address;
use git_rework_core::repo::config::FILE_NAME;
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::git::command::Git;
use git_rework_core::repo::project::Project;
use git_rework_core::repo::pulls;
use git_rework_core::whole_file;

/// Mainline commits wanted before the lookback, by which the clock can tell a wrong date.
const OLDER_COMMITS: usize = 10;
/// The clone reaches back this much further than the lookback, for branches that were merged late.
const SPARE_DAYS: u32 = 14;
/// What a git that was killed leaves behind, and the next one stops at.
const GIT_LOCKS: [&str; 3] = ["shallow.lock", "config.lock", "refs/rework/tip.lock"];
const SHA256_DIGITS: usize = 64;

/// How much of a repository a command reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Commits,
    Files,
}

/// A folder that no other process uses, and the repository to fetch into it.
pub(super) struct Fetcher<'a> {
    pub folder: &'a Path,
    pub address: &'a Address,
    pub need: Need,
}

impl Fetcher<'_> {
    /// The project at what was last fetched.
    pub fn open(&self, options: &Options) -> Result<Project> {
        let options = Options {
            rev: Some(TIP.to_owned()),
            ..options.clone()
        };
        let mut project = Project::open(Repository::open(self.folder)?, &options)?;
        project.name = self.address.name();
        project.url = self.address.web_page();
        Ok(project)
    }

    pub fn update(&self, options: &Options) -> Result<()> {
        let rev = options.rev.as_deref().unwrap_or("HEAD");
        let listing = self.list_refs(rev)?;
        if self.is_sound() {
            self.fetch(rev, None)?;
        } else {
            self.start_over(&listing)?;
            self.fetch(rev, Some("--depth=1"))?;
        }
        if listing.contains_str(notes::REFERENCE) {
            self.fetch_notes()?;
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
        let options = Options {
            cache_dir: None,
            ..options.clone()
        };
        let history = self.deepen(rev, &options)?;
        if options.reads_pulls {
            self.fetch_pulls(&history)?;
        }
        Ok(())
    }

    /// Fetches the refs of those pull requests only that landed inside the lookback.
    fn fetch_pulls(&self, history: &History) -> Result<()> {
        let commits = history.ordinary().map(|node| &history.nodes[node].commit);
        let landed: BTreeSet<_> = commits.filter_map(landed_request).collect();
        let patterns = pulls::NAMESPACES.map(|namespace| format!("{namespace}/*/head"));
        let listing = self
            .git()
            .args(["ls-remote", "origin"])
            .args(patterns)
            .output()?;
        let mut refspecs = String::new();
        for name in listing.to_str_lossy().split_whitespace() {
            if pulls::number_of(name).is_some_and(|number| landed.contains(&number)) {
                refspecs += &format!("+{name}:{name}\n");
            }
        }
        if !refspecs.is_empty() {
            let filter = (self.need == Need::Commits).then_some("--filter=tree:0");
            self.git_fetch()
                .args(filter)
                .args(["--stdin", "origin"])
                .input(refspecs)
                .output()?;
        }
        Ok(())
    }

    fn git(&self) -> Git {
        Git::at(self.folder)
            .config("remote.origin.url", &self.address.typed)
            .config("protocol.ext.allow", "never")
    }

    fn git_fetch(&self) -> Git {
        self.git()
            .args(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head"])
    }

    /// The remote's `HEAD` and notes, as `git ls-remote` prints them, if `rev` can be fetched.
    fn list_refs(&self, rev: &str) -> Result<Vec<u8>> {
        if rev.contains([':', '*', ' ', '~', '^']) {
            return Err(Error::input(
                format!("{rev:?} cannot be fetched"),
                "With a URL, give --rev a branch, a tag or a whole id.",
            ));
        }
        let listing = Git::new()
            .config("remote.git-rework.url", &self.address.typed)
            .args(["ls-remote", "git-rework", "HEAD", notes::REFERENCE])
            .output()?;
        if listing.is_empty() && rev == "HEAD" {
            return Err(Error::repository(
                format!("{} has no commits at HEAD", self.address.public()),
                "Name a branch with --rev.",
            ));
        }
        Ok(listing)
    }

    fn is_sound(&self) -> bool {
        Repository::open(self.folder).is_ok_and(|repo| repo.find_commit(TIP).is_some())
            && !GIT_LOCKS.iter().any(|lock| self.folder.join(lock).exists())
    }

    /// Makes an empty repository whose ids are as long as those in `listing`.
    fn start_over(&self, listing: &[u8]) -> Result<()> {
        let _ = fs::remove_dir_all(self.folder);
        let is_sha256 = listing
            .fields()
            .next()
            .is_some_and(|id| id.len() == SHA256_DIGITS);
        let format = if is_sha256 { "sha256" } else { "sha1" };
        Git::new()
            .env("GIT_DEFAULT_REF_FORMAT", "files")
            .args(["init", "--quiet", "--bare", "--template="])
            .arg(format!("--object-format={format}"))
            .arg(self.folder)
            .output()?;
        Ok(())
    }

    fn fetch_notes(&self) -> Result<()> {
        let refspec = format!("+{0}:{0}", notes::REFERENCE);
        self.git_fetch()
            .args(["--no-filter", "--depth=1", "origin", &refspec])
            .output()?;
        Ok(())
    }

    /// Fetches back to a date, and then in doubling steps until the lookback is covered.
    fn deepen(&self, rev: &str, options: &Options) -> Result<History> {
        let mut step = 0;
        let mut previous_ends = None;
        loop {
            let project = self.open(options)?;
            let history = History::of(&project);
            let ends = self.ends();
            // The remote may itself be shallow.
            let is_stuck = step > 2 * OLDER_COMMITS && previous_ends == ends;
            if is_deep_enough(&history, &project.repo) || is_stuck {
                return Ok(history);
            }
            let since = history.as_of.minus_days(project.lookback + SPARE_DAYS);
            let depth = if step == 0 && history.older.is_empty() && project.tip.date > since {
                format!("--shallow-since={since}")
            } else {
                format!("--deepen={}", step.max(OLDER_COMMITS))
            };
            self.fetch(rev, Some(&depth))?;
            step = (2 * step).max(OLDER_COMMITS);
            previous_ends = ends;
        }
    }

    fn fetch(&self, rev: &str, depth: Option<&str>) -> Result<()> {
        self.forget_unsent_ends()?;
        let filter = (self.need == Need::Commits).then_some("--filter=tree:0");
        self.git_fetch()
            .arg("--update-shallow")
            .args(filter)
            .args(depth)
            .args(["origin", &format!("+{rev}:{TIP}")])
            .output()?;
        Ok(())
    }

    /// The commits whose parents the clone lacks, one to a line. `None` if it is not shallow.
    fn ends(&self) -> Option<String> {
        fs::read_to_string(self.folder.join("shallow")).ok()
    }

    /// `--shallow-since` also lists, as ends of the clone, commits behind a merge that it cut and
    /// so did not send. A fetch that deepens past one of those fails.
    fn forget_unsent_ends(&self) -> Result<()> {
        let Some(ends) = self.ends() else {
            return Ok(());
        };
        let repo = Repository::open(self.folder)?;
        let sent: String = ends
            .split_inclusive('\n')
            .filter(|end| has_commit(&repo, end.trim_end()))
            .collect();
        if sent == ends {
            return Ok(());
        }
        let file = self.folder.join("shallow");
        whole_file::replace(&file, |out| out.write_all(sent.as_bytes()))
            .map_err(|error| Error::writing(&file, error))
    }
}

fn is_deep_enough(history: &History, repo: &Repository) -> bool {
    let is_at_root = history
        .older
        .last()
        .is_none_or(|oldest| oldest.parents.is_empty());
    !history.is_cut_short(repo) && (history.older.len() >= OLDER_COMMITS || is_at_root)
}

fn has_commit(repo: &Repository, id: &str) -> bool {
    id.parse()
        .is_ok_and(|id| repo.read(|reader| reader.commit(id).is_ok()))
}
