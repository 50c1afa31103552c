//! A repository at one tip, with the settings that apply to it.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::model::options::{DEFAULT_WINDOW, default_lookback};
use crate::model::{AuthorKey, Error, Name, ObjectId, Options, Preset, Result, Time, limits};
use crate::repo::address::Address;
use crate::repo::cache::Cache;
use crate::repo::config::Config;
use crate::repo::git::{Commit, Mailmap, Repository};
use crate::repo::paths::skip::SkippedPaths;
use crate::repo::typed_file;

pub const IGNORE_REVS: &str = ".git-blame-ignore-revs";
pub const MAILMAP: &str = ".mailmap";
/// What people call a bare copy inside a folder that has the project's name.
const NAMELESS_FOLDERS: [&str; 6] = ["repo", "repository", "git", "bare", ".bare", "mirror"];

/// A repository at one tip, with its settings resolved: flags, then config, then defaults.
pub struct Project {
    pub repo: Repository,
    pub name: Name,
    /// Its page on its forge.
    pub url: Option<Name>,
    pub tip: Commit,
    /// False if the tip is HEAD for want of a choice.
    pub is_rev_given: bool,
    pub config: Config,
    pub preset: Preset,
    /// Only lines under these paths or patterns count. Empty means all.
    pub paths: Vec<String>,
    pub window: u32,
    pub lookback: u32,
    pub as_of: Option<Time>,
    /// Whether the refs of pull requests are read.
    pub reads_pulls: bool,
    pub mailmap: Mailmap,
    /// The commits of [`IGNORE_REVS`].
    pub ignored: FxHashSet<ObjectId>,
    /// What that file lists, as it stands there.
    pub ignore_entries: Vec<IgnoreEntry>,
    pub cache: Cache,
    /// Files at the tip that would change the result but cannot be read.
    pub unreadable_settings: usize,
}

/// A line of [`IGNORE_REVS`], without its comment.
pub struct IgnoreEntry {
    pub word: String,
    /// The id that it stands for, which may be that of no object.
    pub commit: Option<ObjectId>,
}

impl Project {
    /// Opens the repository at or above `path`.
    pub fn discover(path: &Path, options: &Options) -> Result<Self> {
        Self::open(Repository::discover(path)?, options)
    }

    pub fn open(repo: Repository, options: &Options) -> Result<Self> {
        let tip = repo.resolve(options.rev.as_deref().unwrap_or("HEAD"))?;
        let tip = repo
            .read(|reader| reader.commit(tip))
            .map_err(|why| repo.explain(why))?;
        let config = Config::load(options.config.as_deref(), &repo, tip.tree)?;
        let mailmap = text_at_tip(&repo, &tip, MAILMAP);
        let ignore_revs = text_at_tip(&repo, &tip, IGNORE_REVS);
        let unreadable = [config.is_none(), mailmap.is_none(), ignore_revs.is_none()];
        let config = config.unwrap_or_default();
        let Periods { window, lookback } = Periods::of(options, &config)?;
        let origin = repo
            .origin()
            .and_then(Address::parse)
            .filter(Address::is_on_a_host);
        let ignore_entries = ignore_entries(&repo, &ignore_revs.unwrap_or_default());
        Ok(Self {
            name: origin
                .as_ref()
                .map_or_else(|| folder_name(&repo), Address::name),
            url: origin.as_ref().and_then(Address::web_page),
            mailmap: Mailmap::parse(mailmap.unwrap_or_default().as_bytes()),
            ignored: ignore_entries
                .iter()
                .filter_map(|entry| entry.commit)
                .collect(),
            ignore_entries,
            is_rev_given: options.rev.is_some(),
            cache: Cache::open(options.cache_dir.as_deref(), repo.common_dir()),
            as_of: options.as_of,
            reads_pulls: options.reads_pulls,
            preset: options.preset,
            paths: options.paths.clone(),
            repo,
            tip,
            config,
            window,
            lookback,
            unreadable_settings: unreadable.into_iter().map(usize::from).sum(),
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

/// The window and the lookback, in days.
struct Periods {
    window: u32,
    lookback: u32,
}

impl Periods {
    fn of(options: &Options, config: &Config) -> Result<Self> {
        let given_window = options.window.or(config.window);
        let window = given_window.unwrap_or(DEFAULT_WINDOW);
        let usual_lookback = default_lookback(window);
        let lookback = options
            .lookback
            .or(config.lookback)
            .unwrap_or(usual_lookback);
        let allowed = 1..=limits::DAYS;
        if !allowed.contains(&window) || !allowed.contains(&lookback) {
            return Err(Error::input(
                "the window or the lookback is out of range",
                format!("Give 1 to {} days.", limits::DAYS),
            ));
        }
        // Under the usual window, a short lookback still lists commits and gives an early answer.
        if lookback < window && given_window.is_some() {
            return Err(Error::input(
                format!("no window of {window} days can end inside a lookback of {lookback}"),
                format!("Give a longer one, such as --lookback {usual_lookback}."),
            ));
        }
        Ok(Self { window, lookback })
    }
}

/// Empty if there is no such file, and `None` if it cannot be read.
fn text_at_tip(repo: &Repository, tip: &Commit, path: &str) -> Option<String> {
    let content = repo.file(tip.tree, path).ok()?;
    Some(typed_file::decode(&content.unwrap_or_default()))
}

/// The name of the repository's folder, or of the one above if its own says nothing.
fn folder_name(repo: &Repository) -> Name {
    let names = repo.root().iter().rev().map(|name| name.to_string_lossy());
    let mut names = names.filter(|name| name != ".git" && name != std::path::MAIN_SEPARATOR_STR);
    let own = names.next().unwrap_or_default();
    let own = own.strip_suffix(".git").unwrap_or(&own);
    let is_nameless = repo.work_tree().is_none() && NAMELESS_FOLDERS.contains(&own);
    match names.next() {
        Some(above) if is_nameless && !NAMELESS_FOLDERS.contains(&&*above) => (*above).into(),
        _ => own.into(),
    }
}

fn ignore_entries(repo: &Repository, list: &str) -> Vec<IgnoreEntry> {
    list.lines()
        .filter_map(|line| line.split('#').next()?.split_whitespace().next())
        .map(|word| IgnoreEntry {
            word: word.to_owned(),
            commit: listed_commit(repo, word),
        })
        .collect()
}

/// Git wants whole ids in the list, but people also write short ones.
fn listed_commit(repo: &Repository, word: &str) -> Option<ObjectId> {
    word.parse()
        .ok()
        .or_else(|| match repo.commits_starting_with(word)[..] {
            [only] => Some(only),
            _ => None,
        })
}
