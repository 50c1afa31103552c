//! A repository at one tip, with the settings that apply to it.

use std::path::Path;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::attribution::notes::Notes;
use crate::cache::Cache;
use crate::changes::commits::{CommitChange, Source};
use crate::config::Config;
use crate::fleet::address::Address;
use crate::git::{Commit, Mailmap, Repository};
use crate::history::{History, Span};
use crate::options::{DEFAULT_LOOKBACK, DEFAULT_WINDOW};
use crate::paths::skip::SkippedPaths;
use crate::rows::AuthorKey;
use crate::{Error, Name, ObjectId, Options, Progress, Result, Time, limits, typed_file};

pub(crate) const IGNORE_REVS: &str = ".git-blame-ignore-revs";
pub(crate) const MAILMAP: &str = ".mailmap";

pub(crate) struct Project {
    pub repo: Repository,
    pub name: Name,
    /// Its page on its forge.
    pub url: Option<Name>,
    pub tip: Commit,
    pub config: Config,
    pub window: u32,
    pub lookback: u32,
    pub as_of: Option<Time>,
    pub mailmap: Mailmap,
    pub ignored: FxHashSet<ObjectId>,
    pub cache: Cache,
    /// Files at the tip that would change the result but cannot be read.
    pub unreadable_settings: usize,
}

impl Project {
    pub fn discover(path: &Path, options: &Options) -> Result<Self> {
        Self::open(Repository::discover(path)?, options)
    }

    pub fn open(repo: Repository, options: &Options) -> Result<Self> {
        let tip = repo.resolve(options.rev.as_deref().unwrap_or("HEAD"))?;
        let tip = repo.read(|reader| reader.commit(tip)).map_err(|why| {
            Error::new(format!("cannot read {}: {why}", repo.root().display()), "Run `git fsck`, or clone it again.")
        })?;
        let config = Config::load(options.config.as_deref(), &repo, tip.tree)?;
        let (lacks_config, config) = (config.is_none(), config.unwrap_or_default());
        let window = options.window.or(config.window).unwrap_or(DEFAULT_WINDOW);
        let lookback = options.lookback.or(config.lookback).unwrap_or(DEFAULT_LOOKBACK);
        if ![window, lookback].iter().all(|days| (1..=limits::DAYS).contains(days)) {
            return Err(Error::new(
                "the window or the lookback is out of range",
                format!("Give 1 to {} days.", limits::DAYS),
            ));
        }
        let [mailmap, ignore_revs] = [MAILMAP, IGNORE_REVS].map(|path| repo.file(tip.tree, path));
        let unreadable_settings = [lacks_config, mailmap.is_err(), ignore_revs.is_err()].map(usize::from).iter().sum();
        let [mailmap, ignore_revs] =
            [mailmap, ignore_revs].map(|file| typed_file::decode(&file.ok().flatten().unwrap_or_default()));
        let origin = repo.origin().and_then(Address::parse).filter(Address::is_on_a_host);
        Ok(Self {
            name: origin.as_ref().map_or_else(|| folder_name(&repo), Address::name),
            url: origin.as_ref().and_then(Address::web_page),
            mailmap: Mailmap::parse(mailmap.as_bytes()),
            ignored: ignored_commits(&repo, &ignore_revs),
            cache: Cache::open(options.cache_dir.as_deref(), repo.common_dir()),
            as_of: options.as_of,
            repo,
            tip,
            config,
            window,
            lookback,
            unreadable_settings,
        })
    }

    pub fn history(&self) -> History {
        History::load(&self.repo, &self.tip, Span { as_of: self.as_of, lookback_days: self.lookback })
    }

    pub fn notes(&self, history: &History) -> Notes {
        Notes::load(&self.repo, &self.cache, |commit| history.find(commit).is_some())
    }

    pub fn skipped_paths(&self) -> SkippedPaths<'_> {
        SkippedPaths::new(&self.repo, self.tip.tree, &self.config.paths)
    }

    /// One change for each node, and how many `.gitattributes` files could not be read.
    pub fn changes(&self, history: &History, progress: &Progress) -> (Vec<CommitChange>, usize) {
        let mut source = Source {
            repo: &self.repo,
            skipped: self.skipped_paths(),
            ignored: &self.ignored,
            cache: &self.cache,
            progress,
        };
        (source.changes(history), source.skipped.unreadable_attributes())
    }

    pub fn author_key(&self, commit: &Commit) -> AuthorKey {
        let (name, address) = self.mailmap.resolve(&commit.author_name, &commit.author_address);
        AuthorKey::of(&name, &address)
    }
}

fn folder_name(repo: &Repository) -> Name {
    let mut names = repo.root().iter().rev().map(|name| name.as_encoded_bytes().to_str_lossy());
    let name = names.find(|name| name != ".git").unwrap_or_default();
    name.strip_suffix(".git").unwrap_or(&name).into()
}

/// Git wants whole ids here, but people also list short ones.
fn ignored_commits(repo: &Repository, list: &str) -> FxHashSet<ObjectId> {
    let words = list.lines().filter_map(|line| line.split('#').next()?.split_whitespace().next());
    let resolve = |word: &str| match word.parse() {
        Ok(id) => Some(id),
        Err(_) => <[ObjectId; 1]>::try_from(repo.commits_starting_with(word)).ok().map(|[id]| id),
    };
    words.filter_map(resolve).collect()
}
