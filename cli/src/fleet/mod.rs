//! Runs work on many repositories side by side. One repository's failure never spoils the rest.

mod fetch;
pub mod kept;
pub mod places;
pub mod remote;
mod side_by_side;

use std::cell::LazyCell;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use git_rework_core::model::options::{DEFAULT_WINDOW, default_lookback};
use git_rework_core::model::words::{count, percent};
use git_rework_core::model::{Error, Finding, FindingKind, Options, Progress, Result, share};
use git_rework_core::pipeline::labels::Labels;
use git_rework_core::pipeline::{self, Annotated, Dataset, Measured, Origin, Request, Sources};
use git_rework_core::repo::config::Config;
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::project::Project;

use self::places::Place;
use self::remote::{CachedClone, Need};
pub use self::side_by_side::use_threads;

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

impl<T> Default for Visited<T> {
    fn default() -> Self {
        Self {
            results: Vec::new(),
            findings: Vec::new(),
        }
    }
}

impl Fleet {
    /// Takes every repository through the pipeline.
    pub fn measure(&self, request: &Request) -> Result<Dataset> {
        let visited = if self.min_commits == 0 && self.agent_share.is_none() {
            self.visit_projects(Need::Files, |project| {
                let measured = pipeline::measure(project, &self.sources, request, &self.progress)?;
                Ok(Visited {
                    results: vec![measured],
                    findings: Vec::new(),
                })
            })?
        } else {
            self.visit(Need::Files, |annotated| Measured::of(annotated, request))?
        };
        let dataset = Dataset::of_repositories(visited.results, visited.findings)?;
        if let Some(labels) = &self.sources.labels {
            verify_labels(labels, &dataset.origins)?;
        }
        Ok(dataset)
    }

    /// Does `work` on each repository that is selected. It fails only if all of them do.
    pub fn visit<T: Send>(
        &self,
        need: Need,
        work: impl Fn(&Annotated<'_>) -> Result<T> + Sync,
    ) -> Result<Visited<T>> {
        self.visit_projects(need, |project| {
            let annotated = Annotated::of(project, &self.sources, &self.progress)?;
            let mut visited = Visited::default();
            match self.reason_to_pass_over(&annotated) {
                Some(reason) => visited.findings.push(reason),
                None => visited.results.push(work(&annotated)?),
            }
            Ok(visited)
        })
    }

    fn visit_projects<T: Send>(
        &self,
        need: Need,
        work: impl Fn(&Project) -> Result<Visited<T>> + Sync,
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
        let outcomes = side_by_side::map(&places, |place| {
            let (_clone, project) = self.open(place, need, &options)?;
            // Inside the pool, so that `--jobs` bounds the serial parts too.
            let mut visited = rayon::scope(|_| work(&project))?;
            let overruled = self.overruled_config(&project);
            visited.findings.splice(..0, overruled);
            Ok(visited)
        });
        refuse_total_failure(&places, &outcomes)?;

        let mut all = Visited::default();
        for (place, outcome) in places.iter().zip(outcomes) {
            match outcome {
                Ok(visited) => {
                    all.results.extend(visited.results);
                    all.findings.extend(visited.findings);
                }
                Err(error) => all.findings.push(Finding::failure(&place.label(), &error)),
            }
        }
        Ok(all)
    }

    /// Repositories can be pooled only under one window and lookback, so their own configs cannot
    /// set those.
    fn pinned_options(&self) -> Result<Options> {
        let given = &self.options;
        let config = match &given.config {
            Some(path) => Config::read(path)?,
            None => Config::default(),
        };
        let window = given.window.or(config.window).unwrap_or(DEFAULT_WINDOW);
        let lookback = given
            .lookback
            .or(config.lookback)
            .unwrap_or(default_lookback(window));
        Ok(Options {
            window: Some(window),
            lookback: Some(lookback),
            ..given.clone()
        })
    }

    fn overruled_config(&self, project: &Project) -> Option<Finding> {
        let config = &project.config;
        let is_any_overruled = is_overruled(self.options.window, config.window, project.window)
            || is_overruled(self.options.lookback, config.lookback, project.lookback);
        is_any_overruled.then(|| {
            Finding::new(
                &project.name,
                FindingKind::OverruledConfig,
                "its own window or lookback is not used beside other repositories",
                "Set them for all with --window and --lookback.",
            )
        })
    }

    /// A URL's project comes with its clone, which must be held while the project is read.
    fn open(
        &self,
        place: &Place,
        need: Need,
        options: &Options,
    ) -> Result<(Option<CachedClone>, Project)> {
        let project = match place {
            Place::Url(address) => {
                let clones = self.cache_root()?.join(remote::FOLDER);
                let (clone, project) = CachedClone::sync(address, &clones, need, options)?;
                return Ok((Some(clone), project));
            }
            Place::Named(path) if places::is_checkout(path) => {
                Project::open(Repository::open(path)?, options)?
            }
            Place::Named(path) => Project::discover(path, options)?,
            Place::Found(path) => open_at_default_branch(path, options)?,
            Place::Unreadable(_, error) => return Err(error.clone()),
        };
        Ok((None, project))
    }

    fn cache_root(&self) -> Result<&Path> {
        self.cache_root.as_deref().ok_or_else(|| {
            Error::input(
                "there is no folder to clone into",
                "Set GIT_REWORK_CACHE_DIR.",
            )
        })
    }

    fn reason_to_pass_over(&self, annotated: &Annotated<'_>) -> Option<Finding> {
        let history = &annotated.history;
        let commits = history.ordinary().count();
        let by_agents = history
            .ordinary()
            .filter(|&node| annotated.credits[node].role.is_agent());
        let agent_share = share(by_agents.count(), commits);
        if commits >= self.min_commits && self.is_in_band(agent_share) {
            return None;
        }
        Some(Finding::new(
            &annotated.project.name,
            FindingKind::NotSelected,
            format!(
                "not selected, with {} and an agent share of {}",
                count(commits, "commit"),
                percent(agent_share)
            ),
            "See --min-commits and --agent-share.",
        ))
    }

    fn is_in_band(&self, agent_share: Option<f64>) -> bool {
        match &self.agent_share {
            Some(band) => agent_share.is_some_and(|share| band.contains(&share)),
            None => true,
        }
    }
}

/// Whether a repository's own setting is not the one used, although no flag replaces it.
fn is_overruled(flag: Option<u32>, own: Option<u32>, used: u32) -> bool {
    flag.is_none() && own.is_some_and(|own| own != used)
}

fn open_at_default_branch(path: &Path, options: &Options) -> Result<Project> {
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

/// Fails on a label whose commit is in none of the repositories.
fn verify_labels(labels: &Labels, origins: &[Origin]) -> Result<()> {
    let repos = LazyCell::new(|| Vec::from_iter(origins.iter().filter_map(Origin::open)));
    labels.verify(|digits| {
        repos
            .iter()
            .any(|repo| !repo.commits_starting_with(digits).is_empty())
    })
}

fn refuse_total_failure<T>(places: &[Place], outcomes: &[Result<T>]) -> Result<()> {
    let errors: Option<Vec<_>> = outcomes
        .iter()
        .map(|outcome| outcome.as_ref().err())
        .collect();
    match errors.as_deref() {
        None | Some([]) => Ok(()),
        Some(&[only]) => Err(only.clone()),
        Some(errors @ [first, ..]) => {
            let mut cause = "no repository could be read".to_owned();
            for (place, error) in places.iter().zip(errors) {
                cause += &format!(". {}: {}", place.label(), error.cause());
            }
            Err(Error::repository(cause, first.remedy()))
        }
    }
}
