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
    pub repository: u32,
    pub person: u32,
    pub is_agent_identity: bool,
    /// The cluster of its author's week.
    author_week: u32,
    week: u32,
    month: u32,
}

impl Place {
    fn local_author(&self) -> LocalAuthor {
        LocalAuthor {
            repository: self.repository,
            person: self.person,
        }
    }

    /// Many people drive an agent's identity, so each of its weeks is a cluster of its own.
    fn clusters(&self, is_main_author: bool) -> Clusters {
        Clusters {
            person: self.person,
            author: if is_main_author || self.is_agent_identity {
                self.author_week
            } else {
                self.person
            },
            week: self.week,
            month: self.month,
            repository: self.repository,
        }
    }
}

/// One author in one repository.
#[derive(PartialEq, Eq, Hash)]
struct LocalAuthor {
    repository: u32,
    person: u32,
}

/// Numbers the authors of one comparison, and each of their weeks.
#[derive(Default)]
pub(super) struct Placer(Numbering<(AuthorKey, Option<u32>)>);

impl Placer {
    /// The author is taken to be a person.
    pub fn place(&mut self, repository: u32, author: AuthorKey, at: Time) -> Place {
        let week = at.week();
        Place {
            repository,
            person: self.0.of((author, None)),
            is_agent_identity: false,
            author_week: self.0.of((author, Some(week))),
            week,
            month: at.month(),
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
pub(super) struct MainAuthors(FxHashSet<LocalAuthor>);

/// What one author of one repository brings to a comparison.
#[derive(Default)]
struct AuthorTally {
    weight: u64,
    commits: [usize; 2],
}

impl MainAuthors {
    pub fn among(commits: impl Iterator<Item = (Place, Measurement)>) -> Self {
        let mut authors: FxHashMap<LocalAuthor, AuthorTally> = FxHashMap::default();
        let mut repository_weights: FxHashMap<u32, u64> = FxHashMap::default();
        for (place, measurement) in commits {
            let weight = u64::from(measurement.weight);
            let author = authors.entry(place.local_author()).or_default();
            author.weight += weight;
            author.commits[measurement.side as usize] += 1;
            *repository_weights.entry(place.repository).or_default() += weight;
        }
        authors.retain(|key, author| {
            MAIN_AUTHOR_PARTS * author.weight > repository_weights[&key.repository]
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
    ) -> impl Iterator<Item = Observation> {
        let mut strata = Numbering::default();
        commits.map(move |(place, measurement)| {
            let is_apart = self.main_authors && main_authors.0.contains(&place.local_author());
            Observation {
                stratum: strata.of(self.stratum(&place, &measurement, is_apart)),
                clusters: place.clusters(is_apart),
                side: measurement.side,
                weight: measurement.weight as u16,
                time: measurement.time,
                loss: measurement.loss,
            }
        })
    }

    fn stratum(self, place: &Place, measurement: &Measurement, is_apart: bool) -> StratumKey {
        StratumKey {
            repository: (self.within != Within::All).then_some(place.repository),
            month: (self.within == Within::Month).then_some(place.month),
            person: (self.within == Within::Author || is_apart).then_some(place.person),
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
    repository: Option<u32>,
    month: Option<u32>,
    person: Option<u32>,
    class: Option<PathClass>,
    size: u8,
}
