//! The options that several commands share, resolved once into the library's settings.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, RangedI64ValueParser, TypedValueParser};
use clap::{Args, ValueEnum, value_parser};
use etcetera::BaseStrategy;
use git_rework_audit::StoreAnnotator;
use git_rework_core::model::{Finding, Options, Preset, Role, Time, limits};
use git_rework_core::pipeline::labels::Labels;
use git_rework_core::pipeline::{Dataset, Pool, Request, Sample, Selection, Sources};
use git_rework_transcripts::{AgentFolders, TranscriptAnnotator};
use regex::{Regex, RegexBuilder};

use crate::failure::{Failure, Outcome};
use crate::fleet::places::read_list;
use crate::fleet::{Fleet, use_threads};
use crate::{output, saved};

/// The arguments that choose or measure commits, which saved rows have settled already.
const NOT_WITH_SAVED_ROWS: &[&str] = &[
    "repos",
    "repos_from",
    "rev",
    "window",
    "lookback",
    "as_of",
    "preset",
    "config",
    "min_commits",
    "agent_share",
    "path",
    "author",
    "me",
    "grep",
    "newest",
    "per_class",
    "store",
    "pulls",
    "transcripts",
    "transcripts_from",
];

/// The options of every analysing command.
#[derive(Args)]
#[command(next_help_heading = "Analysis")]
pub struct Shared {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR")]
    directory: Option<PathBuf>,
    /// The tip whose first-parent chain is the mainline [default: HEAD]
    #[arg(long)]
    rev: Option<String>,
    /// Days that each commit is followed [default: 30]
    #[arg(long, value_name = "DAYS", value_parser = days())]
    window: Option<u32>,
    /// Days of history that are taken [default: the window and 150, at least 180]
    #[arg(long, value_name = "DAYS", value_parser = days())]
    lookback: Option<u32>,
    /// Stand at this moment, such as 2026-03-01 (its start, in UTC) [default: the tip's landing]
    #[arg(long, value_name = "DATE|now")]
    pub as_of: Option<Time>,
    /// The definitions to use; `published` follows lines as `git blame --reverse` does [default: standard]
    #[arg(long, value_parser = preset())]
    preset: Option<Preset>,
    /// Read settings from FILE in place of .git-rework.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read the pull-request refs that the clone has: a squash gets its commits' markers
    #[arg(long)]
    pub pulls: bool,
    /// Match your agents' transcripts to commits, as `git rework transcripts` does
    #[arg(long)]
    transcripts: bool,
    /// Use the matches that others wrote with `git rework transcripts --export`
    #[arg(long, value_name = "FILE", num_args = 1..)]
    transcripts_from: Vec<PathBuf>,
    /// Threads to use [default: one per core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Neither read nor write cached diffs
    #[arg(long)]
    no_cache: bool,
    /// Exit 1 if a repository fails or data is missing. No rate ever fails a run
    #[arg(long)]
    strict: bool,
    /// Tell each stage's time, and each request to a forge, on stderr
    #[arg(short, long)]
    verbose: bool,
}

impl Shared {
    /// Applies `-C` and `--jobs`, so call it once, before any path is used.
    pub fn enter(&self) -> Outcome<Options> {
        enter(self.directory.as_ref())?;
        if self.verbose {
            output::tell_stages();
        }
        if let Some(jobs) = self.jobs {
            use_threads(jobs.get())?;
        }
        Ok(Options {
            rev: self.rev.clone(),
            window: self.window,
            lookback: self.lookback,
            as_of: self.as_of,
            preset: self.preset.unwrap_or_default(),
            config: self.config.clone(),
            paths: Vec::new(),
            cache_dir: cache_dir().ok().filter(|_| !self.no_cache),
            reads_pulls: self.pulls,
        })
    }

    /// The annotators that these options ask for. Call it after [`Self::enter`].
    pub fn sources(&self) -> Outcome<Sources> {
        let mut sources = Sources::default();
        if self.uses_transcripts() {
            sources
                .annotators
                .push(Box::new(self.transcript_annotator(self.transcripts)?));
        }
        Ok(sources)
    }

    pub fn uses_transcripts(&self) -> bool {
        self.transcripts || !self.transcripts_from.is_empty()
    }

    /// Unless it `reads_own`, no folder of an agent is opened.
    pub fn transcript_annotator(&self, reads_own: bool) -> Outcome<TranscriptAnnotator> {
        let mut annotator = TranscriptAnnotator::default();
        annotator.import(&self.transcripts_from)?;
        if reads_own {
            let folders =
                AgentFolders::new(user_folders()?.home_dir(), |name| std::env::var_os(name));
            annotator.read_own(&journal_dir()?, &folders)?;
        }
        Ok(annotator)
    }

    /// The one that is `named`, else that of `-C`, else that of `git --git-dir`, else the current
    /// folder's.
    pub fn repository(&self, named: Option<&Path>) -> PathBuf {
        if let Some(path) = named {
            return path.to_owned();
        }
        let git_dir = path_variable("GIT_DIR").filter(|_| self.directory.is_none());
        git_dir.unwrap_or_else(|| ".".into())
    }

    /// Ends a command whose output has been written.
    pub fn conclude(&self, findings: &[Finding]) -> Outcome {
        if self.strict {
            output::insist(findings)
        } else {
            Ok(())
        }
    }
}

/// A window, a lookback or the like.
pub fn days() -> RangedI64ValueParser<u32> {
    value_parser!(u32).range(1..=i64::from(limits::DAYS))
}

fn preset() -> impl TypedValueParser<Value = Preset> {
    PossibleValuesParser::new(["standard", "published"]).try_map(|name| name.parse::<Preset>())
}

/// Applies `-C`.
pub fn enter(directory: Option<&PathBuf>) -> Outcome {
    let Some(directory) = directory else {
        return Ok(());
    };
    std::env::set_current_dir(directory).map_err(|error| {
        Failure::new(
            format!("cannot enter {}: {error}", directory.display()),
            "Check the path given to -C.",
        )
    })
}

/// Where diffs and clones are kept.
pub fn cache_dir() -> Outcome<PathBuf> {
    if let Some(chosen) = path_variable("GIT_REWORK_CACHE_DIR") {
        return Ok(chosen);
    }
    let folders = etcetera::choose_base_strategy().map_err(|_| {
        Failure::new(
            "there is no home folder for the cache",
            "Set GIT_REWORK_CACHE_DIR.",
        )
    })?;
    Ok(folders.cache_dir().join("git-rework"))
}

/// Where the journal of transcripts is kept.
pub fn journal_dir() -> Outcome<PathBuf> {
    Ok(user_folders()?
        .data_dir()
        .join("git-rework")
        .join("transcripts"))
}

fn user_folders() -> Outcome<impl BaseStrategy> {
    etcetera::choose_base_strategy()
        .map_err(|_| Failure::new("there is no home folder", "Set HOME."))
}

/// An empty variable counts as unset.
fn path_variable(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name)?;
    (!value.is_empty()).then(|| value.into())
}

/// One repository or many, with the shared options.
#[derive(Args)]
pub struct Repositories {
    /// Work trees, bare repositories, folders of checkouts or URLs [default: .]
    #[arg(value_name = "REPO")]
    repos: Vec<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
    /// Take paths and URLs from FILE, one to a line; `-` is standard input
    #[arg(long, value_name = "FILE", help_heading = "Many repositories")]
    repos_from: Option<PathBuf>,
    /// Levels of a folder to search for checkouts
    #[arg(
        long,
        value_name = "N",
        default_value_t = 3,
        help_heading = "Many repositories"
    )]
    search_depth: usize,
    /// Take only repositories with at least N commits in the lookback
    #[arg(long, value_name = "N", help_heading = "Many repositories")]
    min_commits: Option<usize>,
    /// Take only repositories whose agent share, in percent, is in this band, such as 5-95
    #[arg(long, value_name = "LOW-HIGH", value_parser = band, help_heading = "Many repositories")]
    agent_share: Option<RangeInclusive<f64>>,
}

impl Repositories {
    pub fn fleet(&self) -> Outcome<Fleet> {
        let mut fleet = self.fleet_without_sources()?;
        fleet.sources = self.shared.sources()?;
        Ok(fleet)
    }

    pub fn fleet_without_sources(&self) -> Outcome<Fleet> {
        let options = self.shared.enter()?;
        let mut targets = self.repos.clone();
        if let Some(list) = &self.repos_from {
            targets.extend(read_list(list)?);
        }
        if targets.is_empty() {
            targets.push(self.shared.repository(None));
        }
        Ok(Fleet {
            targets,
            depth: self.search_depth,
            options,
            cache_root: cache_dir().ok(),
            min_commits: self.min_commits.unwrap_or(0),
            agent_share: self.agent_share.clone(),
            sources: Default::default(),
            progress: Default::default(),
        })
    }
}

/// Two percentages, as fractions.
fn band(text: &str) -> Result<RangeInclusive<f64>, &'static str> {
    if let Some((low, high)) = text.split_once("..").or(text.split_once('-'))
        && let Some(low) = fraction(low)
        && let Some(high) = fraction(high)
        && low <= high
    {
        return Ok(low..=high);
    }
    Err("give two percentages, the lower first, such as 5-95")
}

fn fraction(percent: &str) -> Option<f64> {
    let percent: f64 = percent.trim().trim_end_matches('%').parse().ok()?;
    (0.0..=100.0).contains(&percent).then_some(percent / 100.0)
}

/// Repositories, and which of their commits to take.
#[derive(Args)]
pub struct Commits {
    #[command(flatten)]
    pub repositories: Repositories,
    /// Count only lines under PATH, from the repository's top; repeatable, and may be a pattern
    #[arg(long, value_name = "PATH", help_heading = "Commits")]
    path: Vec<String>,
    /// Take only commits whose author's name or address holds TEXT; repeatable
    #[arg(long, value_name = "TEXT", help_heading = "Commits")]
    author: Vec<String>,
    /// Take only your own commits, by git's user.email
    #[arg(long, help_heading = "Commits")]
    me: bool,
    /// Take only commits whose message matches this regular expression
    #[arg(long, value_name = "PATTERN", value_parser = message_pattern, help_heading = "Commits")]
    grep: Option<Regex>,
    /// Take only commits of these roles; repeatable
    #[arg(long, value_delimiter = ',', help_heading = "Commits")]
    role: Vec<RoleFilter>,
    /// Override roles from a CSV with the columns commit,role
    #[arg(long, value_name = "FILE", help_heading = "Commits")]
    labels: Option<PathBuf>,
    /// Add what `sync` and `classify` stored in DIR: pull request authors, squashed markers and
    /// judgments
    #[arg(long, value_name = "DIR", help_heading = "Commits")]
    store: Option<PathBuf>,
    /// Take only the newest N commits whose window is over
    #[arg(long, value_name = "N", help_heading = "Commits")]
    newest: Option<usize>,
    /// Take only the newest N agent and N other commits whose window is over
    #[arg(
        long,
        value_name = "N",
        conflicts_with = "newest",
        help_heading = "Commits"
    )]
    per_class: Option<usize>,
}

fn message_pattern(text: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(text).multi_line(true).crlf(true).build()
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RoleFilter {
    Agent,
    AgentAuthored,
    AgentAssisted,
    #[value(alias = "unmarked")]
    Human,
    Bot,
}

impl RoleFilter {
    pub fn roles(self) -> &'static [Role] {
        match self {
            Self::Agent => &[Role::AgentAuthored, Role::AgentAssisted],
            Self::AgentAuthored => &[Role::AgentAuthored],
            Self::AgentAssisted => &[Role::AgentAssisted],
            Self::Human => &[Role::Human],
            Self::Bot => &[Role::Bot],
        }
    }
}

impl Commits {
    pub fn measure(&self, point_to_lines: bool) -> Outcome<Dataset> {
        let mut fleet = self.repositories.fleet()?;
        fleet.options.paths.clone_from(&self.path);
        fleet.sources.labels = self.labels.as_deref().map(Labels::read).transpose()?;
        if let Some(folder) = self.store.clone() {
            let progress = fleet.progress.clone();
            let annotator = Box::new(StoreAnnotator { folder, progress });
            fleet.sources.annotators.push(annotator);
        }
        let request = Request {
            selection: self.selection(),
            sample: self.sample(),
            point_to_lines,
        };
        let dataset =
            output::with_progress("Diffing files", &fleet.progress, || fleet.measure(&request))?;
        output::warn(&dataset.findings);
        Ok(dataset)
    }

    fn selection(&self) -> Selection {
        let roles = self.role.iter().flat_map(|filter| filter.roles());
        Selection {
            authors: self.author.clone(),
            me: self.me,
            grep: self.grep.clone(),
            roles: roles.copied().collect(),
        }
    }

    fn sample(&self) -> Option<Sample> {
        let per_class = self.per_class.map(Sample::PerClass);
        self.newest.map(Sample::Newest).or(per_class)
    }

    /// Ends a command whose output has been written.
    pub fn conclude(&self, dataset: Dataset) -> Outcome {
        let outcome = self.repositories.shared.conclude(&dataset.findings);
        // The process is about to end, and freeing many rows one by one takes a while.
        std::mem::forget(dataset);
        outcome
    }
}

/// Commits, or rows saved from them.
#[derive(Args)]
pub struct Rows {
    #[command(flatten)]
    pub commits: Commits,
    /// Read rows saved by `commits` (jsonl or parquet files, or folders of them) in place of
    /// repositories
    #[arg(long, value_name = "PATH", num_args = 1.., help_heading = "Many repositories")]
    #[arg(conflicts_with_all = NOT_WITH_SAVED_ROWS)]
    pub from: Vec<PathBuf>,
}

impl Rows {
    pub fn load(&self, point_to_lines: bool) -> Outcome<Box<dyn Pool>> {
        if self.from.is_empty() {
            return Ok(Box::new(self.commits.measure(point_to_lines)?));
        }
        self.commits.repositories.shared.enter()?;
        let labels = self.commits.labels.as_deref().map(Labels::read);
        let selection = self.commits.selection();
        let shelf = saved::pool(&self.from, labels.transpose()?.as_ref(), &selection)?;
        output::warn(shelf.findings());
        Ok(Box::new(shelf))
    }

    /// Ends a command whose output has been written.
    pub fn conclude(&self, pool: Box<dyn Pool>) -> Outcome {
        let outcome = self.commits.repositories.shared.conclude(pool.findings());
        // The process is about to end, and freeing many rows one by one takes a while.
        std::mem::forget(pool);
        outcome
    }
}
