//! A repository at one tip, with the settings that apply to it.

use std::path::Path;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::model::Preset;
use crate::model::options::{DEFAULT_WINDOW, default_lookback};
use crate::model::{AuthorKey, Error, Name, ObjectId, Options, Result, Time, limits};
use crate::repo::address::Address;
use crate::repo::cache::Cache;
use crate::repo::config::Config;
use crate::repo::git::{Commit, Mailmap, Repository};
use crate::repo::paths::skip::SkippedPaths;
use crate::repo::typed_file;

pub const IGNORE_REVS: &str = ".git-blame-ignore-revs";
pub const MAILMAP: &str = ".mailmap";

pub struct Project {
    pub repo: Repository,
    pub name: Name,
    /// Its page on its forge.
    pub url: Option<Name>,
    pub tip: Commit,
    pub config: Config,
    pub preset: Preset,
    /// Only lines under these paths or patterns count. Empty means all.
    pub paths: Vec<String>,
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
            Error::repository(
                format!("cannot read {}: {why}", repo.root().display()),
                "Run `git fsck`, or clone it again.",
            )
        })?;
        let config = Config::load(options.config.as_deref(), &repo, tip.tree)?;
        let (lacks_config, config) = (config.is_none(), config.unwrap_or_default());
        let window = options.window.or(config.window).unwrap_or(DEFAULT_WINDOW);
        let lookback = options
            .lookback
            .or(config.lookback)
            .unwrap_or(default_lookback(window));
        if ![window, lookback]
            .iter()
            .all(|days| (1..=limits::DAYS).contains(days))
        {
            return Err(Error::input(
                "the window or the lookback is out of range",
                format!("Give 1 to {} days.", limits::DAYS),
            ));
        }
        // Under the usual window, a short lookback still lists commits and gives an early answer.
        if lookback < window && options.window.or(config.window).is_some() {
            return Err(Error::input(
                format!("no window of {window} days can end inside a lookback of {lookback}"),
                format!(
                    "Give a longer one, such as --lookback {}.",
                    default_lookback(window)
                ),
            ));
        }
        let [mailmap, ignore_revs] = [MAILMAP, IGNORE_REVS].map(|path| repo.file(tip.tree, path));
        let unreadable_settings = [lacks_config, mailmap.is_err(), ignore_revs.is_err()]
            .map(usize::from)
            .iter()
            .sum();
        let [mailmap, ignore_revs] = [mailmap, ignore_revs]
            .map(|file| typed_file::decode(&file.ok().flatten().unwrap_or_default()));
        let origin = repo
            .origin()
            .and_then(Address::parse)
            .filter(Address::is_on_a_host);
        Ok(Self {
            name: origin
                .as_ref()
                .map_or_else(|| folder_name(&repo), Address::name),
            url: origin.as_ref().and_then(Address::web_page),
            mailmap: Mailmap::parse(mailmap.as_bytes()),
            ignored: ignored_commits(&repo, &ignore_revs),
            cache: Cache::open(options.cache_dir.as_deref(), repo.common_dir()),
            as_of: options.as_of,
            preset: options.preset,
            paths: options.paths.clone(),
            repo,
            tip,
            config,
            window,
            lookback,
            unreadable_settings,
        })
    }

    pub fn skipped_paths(&self) -> SkippedPaths<'_> {
        SkippedPaths::new(&self.repo, self.tip.tree, &self.config.paths)
    }

    pub fn author_key(&self, commit: &Commit) -> AuthorKey {
        let (name, address) = self
            .mailmap
            .resolve(&commit.author_name, &commit.author_address);
        AuthorKey::of(&name, &address)
    }
}

fn folder_name(repo: &Repository) -> Name {
    let mut names = repo
        .root()
        .iter()
        .rev()
        .map(|name| name.as_encoded_bytes().to_str_lossy());
    let name = names.find(|name| name != ".git").unwrap_or_default();
    name.strip_suffix(".git").unwrap_or(&name).into()
}

/// Git wants whole ids here, but people also list short ones.
fn ignored_commits(repo: &Repository, list: &str) -> FxHashSet<ObjectId> {
    let words = list
        .lines()
        .filter_map(|line| line.split('#').next()?.split_whitespace().next());
    let resolve = |word: &str| match word.parse() {
        Ok(id) => Some(id),
        Err(_) => <[ObjectId; 1]>::try_from(repo.commits_starting_with(word))
            .ok()
            .map(|[id]| id),
    };
    words.filter_map(resolve).collect()
}
