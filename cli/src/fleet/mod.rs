//! Runs work on many repositories side by side. One repository's failure never spoils the rest.

pub mod kept;
pub mod places;
pub(crate) mod remote;

use std::cell::LazyCell;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use self::places::Place;
use self::remote::{CachedClone, Need};
use git_rework_core::model::FindingKind;
use git_rework_core::model::options::{DEFAULT_WINDOW, default_lookback};
use git_rework_core::model::words::{count, percent};
use git_rework_core::model::{Error, Finding, Name, Options, Progress, Result, share};
use git_rework_core::pipeline::Annotated;
use git_rework_core::pipeline::{Dataset, Measured, Origin, Request, Sources};
use git_rework_core::repo::config::Config;
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::project::Project;

/// Repositories, and the settings for all of them.
pub struct Fleet {
    /// Paths, folders of checkouts and URLs.
    pub targets: Vec<PathBuf>,
    /// How many levels of a folder are searched.
    pub depth: usize,
    pub options: Options,
    /// The cache folder, which holds clones even when `options` switch the cache off.
    pub cache_root: Option<PathBuf>,
    pub min_commits: usize,
    /// Takes only repositories in which this share of the commits is by agents.
    pub agent_share: Option<RangeInclusive<f64>>,
    pub sources: Sources,
    pub progress: Arc<Progress>,
}

/// What came of the repositories that could be read, and what there is to say of the others.
pub struct Visited<T> {
    pub results: Vec<T>,
    pub findings: Vec<Finding>,
}

/// Sets how many threads do the work. Without a call, each core has one.
pub fn use_threads(jobs: usize) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs)
        .build_global();
    pool.map_err(|error| {
        Error::input(
            format!("cannot start {jobs} threads: {error}"),
            "Give a smaller --jobs.",
        )
    })
}

impl Fleet {
    /// Takes every repository through the pipeline.
    pub fn measure(&self, request: &Request) -> Result<Dataset> {
        let visited = self.visit(Need::Files, |annotated| Measured::of(annotated, request))?;
        let dataset = Dataset::of_repositories(visited.results, visited.findings)?;
        if let Some(labels) = &self.sources.labels {
            let repos =
                LazyCell::new(|| Vec::from_iter(dataset.origins.iter().filter_map(Origin::open)));
            labels.verify(|digits| {
                repos
                    .iter()
                    .any(|repo| !repo.commits_starting_with(digits).is_empty())
            })?;
        }
        Ok(dataset)
    }

    pub(crate) fn visit<T: Send>(
        &self,
        need: Need,
        work: impl Fn(&Annotated<'_>) -> Result<T> + Sync,
    ) -> Result<Visited<T>> {
        let places: Vec<_> = self
            .targets
            .iter()
            .flat_map(|target| places::expand(target, self.depth))
            .collect();
        let options = if places.len() > 1 {
            self.pinned_options()?
        } else {
            self.options.clone()
        };
        let visit_one = |place: &Place| {
            let (_clone, project) = self.open(place, need, &options)?;
            // Inside the pool, so that `--jobs` bounds the serial parts too.
            rayon::scope(|_| {
                let annotated = Annotated::of(&project, &self.sources, &self.progress)?;
                let mut findings = Vec::from_iter(self.overruled_config(&project));
                let passed_over = self.reason_to_pass_over(&annotated);
                let result = passed_over
                    .is_none()
                    .then(|| work(&annotated))
                    .transpose()?;
                findings.extend(passed_over);
                Ok((result, findings))
            })
        };
        let outcomes: Vec<Result<_>> = side_by_side(&places, visit_one);
        if let [Err(error)] = &outcomes[..] {
            return Err(error.clone());
        }
        if let Some(Err(first)) = outcomes
            .first()
            .filter(|_| outcomes.iter().all(Result::is_err))
        {
            let causes = places.iter().zip(&outcomes).filter_map(|(place, outcome)| {
                Some(format!(
                    "{}: {}",
                    place.label(),
                    outcome.as_ref().err()?.cause()
                ))
            });
            return Err(Error::repository(
                format!(
                    "no repository could be read. {}",
                    causes.collect::<Vec<_>>().join(". ")
                ),
                first.remedy(),
            ));
        }
        let mut visited = Visited {
            results: Vec::new(),
            findings: Vec::new(),
        };
        for (place, outcome) in places.iter().zip(outcomes) {
            let (result, findings) = outcome
                .unwrap_or_else(|error| (None, vec![Finding::failure(&place.label(), &error)]));
            visited.results.extend(result);
            visited.findings.extend(findings);
        }
        Ok(visited)
    }

    /// Repositories can be pooled only under one window and lookback, so their own configs cannot set those.
    fn pinned_options(&self) -> Result<Options> {
        let config = self
            .options
            .config
            .as_deref()
            .map(Config::read)
            .transpose()?
            .unwrap_or_default();
        let window = self
            .options
            .window
            .or(config.window)
            .unwrap_or(DEFAULT_WINDOW);
        let lookback = self
            .options
            .lookback
            .or(config.lookback)
            .unwrap_or(default_lookback(window));
        Ok(Options {
            window: Some(window),
            lookback: Some(lookback),
            ..self.options.clone()
        })
    }

    fn overruled_config(&self, project: &Project) -> Option<Finding> {
        let is_overruled = |flag: Option<u32>, own: Option<u32>, used| {
            flag.is_none() && own.is_some_and(|own| own != used)
        };
        (is_overruled(self.options.window, project.config.window, project.window)
            || is_overruled(
                self.options.lookback,
                project.config.lookback,
                project.lookback,
            ))
        .then(|| {
            let message =
                "its own window or lookback is not used beside other repositories".to_owned();
            Finding::new(
                &project.name,
                FindingKind::OverruledConfig,
                message,
                "Set them for all with --window and --lookback.",
            )
        })
    }

    fn open(
        &self,
        place: &Place,
        need: Need,
        options: &Options,
    ) -> Result<(Option<CachedClone>, Project)> {
        let project = match place {
            Place::Url(address) => {
                let root = self.cache_root.as_ref().ok_or_else(|| {
                    Error::repository(
                        "there is no folder to clone into",
                        "Set GIT_REWORK_CACHE_DIR.",
                    )
                })?;
                let (clone, project) =
                    CachedClone::sync(address, &root.join(remote::FOLDER), need, options)?;
                return Ok((Some(clone), project));
            }
            Place::Named(path) if places::is_checkout(path) => {
                Project::open(Repository::open(path)?, options)
            }
            Place::Named(path) => Project::discover(path, options),
            Place::Found(path) => {
                let repo = Repository::open(path)?;
                let rev = options
                    .rev
                    .clone()
                    .or_else(|| places::default_branch(&repo));
                Project::open(
                    repo,
                    &Options {
                        rev,
                        ..options.clone()
                    },
                )
            }
        };
        Ok((None, project?))
    }

    fn reason_to_pass_over(&self, annotated: &Annotated<'_>) -> Option<Finding> {
        let commits = annotated.history.ordinary().count();
        let by_agents = annotated
            .history
            .ordinary()
            .filter(|&node| annotated.credits[node].role.is_agent())
            .count();
        let agent_share = share(by_agents, commits);
        let is_outside = self
            .agent_share
            .as_ref()
            .is_some_and(|band| !agent_share.is_some_and(|share| band.contains(&share)));
        let name: &Name = &annotated.project.name;
        (commits < self.min_commits || is_outside).then(|| {
            let message = format!(
                "not selected, with {} and an agent share of {}",
                count(commits, "commit"),
                percent(agent_share)
            );
            Finding::new(
                name,
                FindingKind::NotSelected,
                message,
                "See --min-commits and --agent-share.",
            )
        })
    }
}

/// Maps `items` in order, with no more in progress than there are threads, which bounds memory.
fn side_by_side<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        turns
            .map_while(|index| Some((index, work(items.get(index)?))))
            .collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..rayon::current_num_threads().min(items.len()))
            .map(|_| scope.spawn(take_turns))
            .collect();
        let mut results = take_turns();
        for other in others {
            results.extend(
                other
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
