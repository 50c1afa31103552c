//! Like work: which stratum and which clusters a commit falls in, and what it weighs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::figures::stats::{Clusters, Numbering, Observation, Side};
use crate::model::{AuthorKey, PathClass, Time};

/// A commit weighs at most this many lines, so that a few bulk commits cannot decide a gap.
pub const HEAVIEST: u32 = 50;
const SIZE_EDGES: [u32; 4] = [4, 16, 64, 256];
pub(crate) const SIZE_NAMES: [&str; 5] = ["1-3", "4-15", "16-63", "64-255", "256+"];
/// A main author holds over one in this many parts of a repository's weight.
const MAIN_AUTHOR_PARTS: u64 = 5;
/// A main author has at least this many commits on each side.
const MAIN_AUTHOR_COMMITS: usize = 10;

pub(crate) fn size_class(lines: u32) -> usize {
    SIZE_EDGES.partition_point(|&edge| edge <= lines)
}

/// Where a commit stands: by whom, when and in which repository it landed.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub clusters: Clusters,
    /// The cluster of its author's week.
    author_week: u32,
    /// Its month and its author, each numbered together with its repository.
    local_month: u32,
    local_author: u32,
}

/// Numbers the authors, months and repositories of one comparison.
#[derive(Default)]
pub(super) struct Placer<'a> {
    repositories: Numbering<&'a str>,
    /// Each author, and each of their weeks.
    authors: Numbering<(AuthorKey, Option<u32>)>,
    local_months: Numbering<(u32, u32)>,
    local_authors: Numbering<(u32, u32)>,
}

impl<'a> Placer<'a> {
    /// Many people drive an agent's identity, so each of its weeks is a cluster of its own.
    pub fn place(
        &mut self,
        repository: &'a str,
        author: AuthorKey,
        is_agent_identity: bool,
        at: Time,
    ) -> Place {
        let week = at.week();
        let month = at.month();
        let repository = self.repositories.of(repository);
        let person = self.authors.of((author, None));
        let author_week = self.authors.of((author, Some(week)));
        let author = if is_agent_identity {
            author_week
        } else {
            person
        };
        Place {
            clusters: Clusters {
                person,
                author,
                week,
                month,
                repository,
            },
            author_week,
            local_month: self.local_months.of((repository, month)),
            local_author: self.local_authors.of((repository, person)),
        }
    }
}

/// The commits among which like work is sought.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Within {
    All,
    #[default]
    Repository,
    /// This and the next are inside one repository.
    Month,
    Author,
}

/// What a stratum holds equal.
#[derive(Clone, Copy, Default)]
pub(super) struct Matching {
    pub within: Within,
    pub class: bool,
    pub size: bool,
    /// Whether a main author's commits are matched only with their own.
    pub main_authors: bool,
}

/// One commit's side and outcome under some control.
#[derive(Clone, Copy)]
pub(super) struct Measurement {
    pub side: Side,
    /// Decides its size class.
    pub added: u32,
    pub weight: u32,
    pub loss: f64,
    pub class: Option<PathClass>,
    /// What a slope is taken over.
    pub time: f32,
}

impl Measurement {
    /// A side, with no outcome yet.
    pub fn new(side: Side, class: Option<PathClass>) -> Self {
        Self {
            side,
            added: 0,
            weight: 0,
            loss: 0.0,
            class,
            time: 0.0,
        }
    }

    pub fn with_lines(self, added: u32, lost: u32) -> Option<Self> {
        (added > 0).then(|| Self {
            added,
            weight: added.min(HEAVIEST),
            loss: f64::from(lost) / f64::from(added),
            ..self
        })
    }

    /// An outcome of yes or no, for which every commit weighs the same.
    pub fn with_flag(self, flag: bool) -> Self {
        Self {
            weight: 1,
            loss: f64::from(u8::from(flag)),
            ..self
        }
    }
}

/// Those who hold over a fifth of a repository's weight, with enough commits on each side.
///
/// Leaving such an author out would move a gap so far that no interval could show anything. So
/// they are matched only with themselves, which takes their habits out of the gap.
pub(super) struct MainAuthors(FxHashSet<u32>);

/// What one author of one repository brings to a comparison.
#[derive(Default)]
struct AuthorTally {
    repository: u32,
    weight: u64,
    commits: [usize; 2],
}

impl MainAuthors {
    pub fn among(commits: impl Iterator<Item = (Place, Measurement)>) -> Self {
        let mut authors: FxHashMap<u32, AuthorTally> = FxHashMap::default();
        let mut repository_weights: FxHashMap<u32, u64> = FxHashMap::default();
        for (place, measurement) in commits {
            let weight = u64::from(measurement.weight);
            let author = authors.entry(place.local_author).or_default();
            author.repository = place.clusters.repository;
            author.weight += weight;
            author.commits[measurement.side as usize] += 1;
            *repository_weights.entry(author.repository).or_default() += weight;
        }
        authors.retain(|_, author| {
            MAIN_AUTHOR_PARTS * author.weight > repository_weights[&author.repository]
                && author
                    .commits
                    .iter()
                    .all(|&commits| commits >= MAIN_AUTHOR_COMMITS)
        });
        Self(authors.into_keys().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Matching {
    /// Gives each commit its stratum and its clusters.
    pub fn observe(
        self,
        main_authors: &MainAuthors,
        commits: impl Iterator<Item = (Place, Measurement)>,
    ) -> Vec<Observation> {
        let mut strata = Numbering::default();
        let mut observations = Vec::new();
        for (place, measurement) in commits {
            let is_apart = self.main_authors && main_authors.0.contains(&place.local_author);
            let mut clusters = place.clusters;
            if is_apart {
                clusters.author = place.author_week;
            }
            observations.push(Observation {
                stratum: strata.of(self.stratum(&place, &measurement, is_apart)),
                clusters,
                side: measurement.side,
                weight: measurement.weight as u16,
                time: measurement.time,
                loss: measurement.loss,
            });
        }
        observations
    }

    fn stratum(self, place: &Place, measurement: &Measurement, is_apart: bool) -> StratumKey {
        StratumKey {
            group: match self.within {
                Within::All => 0,
                Within::Repository => place.clusters.repository,
                Within::Month => place.local_month,
                Within::Author => place.local_author,
            },
            main_author: is_apart.then_some(place.local_author),
            class: measurement.class.filter(|_| self.class),
            size: if self.size {
                size_class(measurement.added) as u8
            } else {
                0
            },
        }
    }
}

/// What the commits of a stratum have in common.
#[derive(PartialEq, Eq, Hash)]
struct StratumKey {
    group: u32,
    main_author: Option<u32>,
    class: Option<PathClass>,
    size: u8,
}
