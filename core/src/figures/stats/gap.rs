//! The Mantel-Haenszel difference between two cohorts, with a delete-one-cluster jackknife interval.

use serde::Serialize;
use strum::Display;

use super::t_quantile;

/// With fewer authors or repositories, clustering by them says too little.
pub const LEAST_CLUSTERS: usize = 5;
/// A stratum's cell with fewer commits is thin.
pub const THIN_CELL: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Clustering {
    Author,
    Week,
    Repository,
}

/// One commit's part in a comparison. Strata and clusters are numbered from 0.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub stratum: u32,
    /// In the order of [`Clustering`].
    pub clusters: [u32; 3],
    /// The gap is cohort 0 less cohort 1.
    pub cohort: u8,
    pub weight: u16,
    pub loss: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    commits: usize,
    weight: f64,
    lost: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Stratum([Cell; 2]);

impl Stratum {
    fn add(&mut self, observation: &Observation) {
        let cell = &mut self.0[usize::from(observation.cohort)];
        cell.commits += 1;
        cell.weight += f64::from(observation.weight);
        cell.lost += f64::from(observation.weight) * observation.loss;
    }

    fn without(self, part: Self) -> Self {
        let less = |a: Cell, b: Cell| Cell {
            commits: a.commits - b.commits,
            weight: a.weight - b.weight,
            lost: a.lost - b.lost,
        };
        Self([less(self.0[0], part.0[0]), less(self.0[1], part.0[1])])
    }

    fn is_matched(&self) -> bool {
        self.0.iter().all(|cell| cell.commits > 0)
    }

    fn terms(&self) -> Terms {
        let [a, b] = self.0;
        if !self.is_matched() {
            return Terms::default();
        }
        let total = a.weight + b.weight;
        Terms {
            strata: 1,
            weight: a.weight * b.weight / total,
            losses: [a.lost * b.weight / total, b.lost * a.weight / total],
        }
    }
}

/// Sums over matched strata.
#[derive(Clone, Copy, Default)]
struct Terms {
    strata: isize,
    weight: f64,
    losses: [f64; 2],
}

impl Terms {
    fn add(&mut self, other: Self, sign: isize) {
        self.strata += sign * other.strata;
        self.weight += sign as f64 * other.weight;
        self.losses = [0, 1].map(|cohort| self.losses[cohort] + sign as f64 * other.losses[cohort]);
    }

    fn gap(&self) -> Option<f64> {
        (self.strata > 0).then(|| (self.losses[0] - self.losses[1]) / self.weight)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Gap {
    pub gap: Option<f64>,
    /// Each cohort's loss over the same mix of strata.
    pub losses: Option<[f64; 2]>,
    /// Half the width of the widest 95% interval.
    pub margin: Option<(f64, Clustering)>,
    pub commits: [usize; 2],
    /// Commits in strata that have both cohorts.
    pub matched: [usize; 2],
    pub strata: usize,
    pub thin_strata: usize,
    pub weeks: usize,
    pub is_clustered_by_author: bool,
    /// The matched authors, starting with the one whose absence moves the gap most.
    pub authors: Vec<u32>,
}

pub fn estimate(observations: &[Observation]) -> Gap {
    let count = observations
        .iter()
        .map(|observation| observation.stratum as usize + 1)
        .max()
        .unwrap_or(0);
    let mut strata = vec![Stratum::default(); count];
    observations
        .iter()
        .for_each(|observation| strata[observation.stratum as usize].add(observation));
    let (mut all, mut result) = (Terms::default(), Gap::default());
    for stratum in &strata {
        all.add(stratum.terms(), 1);
        for (cohort, cell) in stratum.0.iter().enumerate() {
            result.commits[cohort] += cell.commits;
            result.matched[cohort] += if stratum.is_matched() {
                cell.commits
            } else {
                0
            };
        }
        result.thin_strata += usize::from(
            stratum.is_matched() && stratum.0.iter().any(|cell| cell.commits < THIN_CELL),
        );
    }
    let Some(gap) = all.gap() else { return result };
    (result.gap, result.strata) = (Some(gap), all.strata as usize);
    result.losses = Some(all.losses.map(|lost| lost / all.weight));

    for clustering in [Clustering::Week, Clustering::Author, Clustering::Repository] {
        let mut gaps = gaps_without_each(observations, &strata, all, clustering);
        let least = if clustering == Clustering::Week {
            2
        } else {
            LEAST_CLUSTERS
        };
        let margin = (gaps.len() >= least)
            .then(|| jackknife_margin(&gaps))
            .flatten();
        if let Some(margin) =
            margin.filter(|&margin| result.margin.is_none_or(|(widest, _)| margin > widest))
        {
            result.margin = Some((margin, clustering));
        }
        match clustering {
            Clustering::Week => result.weeks = gaps.len(),
            Clustering::Author => {
                let shift = |without: Option<f64>| {
                    without.map_or(f64::INFINITY, |without| (without - gap).abs())
                };
                gaps.sort_by(|a, b| shift(b.1).total_cmp(&shift(a.1)));
                result.authors = gaps.into_iter().map(|(author, _)| author).collect();
                result.is_clustered_by_author = margin.is_some();
            }
            Clustering::Repository => {}
        }
    }
    result
}

/// For each matched cluster, the gap without it. Only the strata that it is in are computed again.
fn gaps_without_each(
    observations: &[Observation],
    strata: &[Stratum],
    all: Terms,
    by: Clustering,
) -> Vec<(u32, Option<f64>)> {
    let matched = || {
        observations
            .iter()
            .filter(|observation| strata[observation.stratum as usize].is_matched())
    };
    let cluster = |observation: &Observation| observation.clusters[by as usize] as usize;
    // A counting sort, as this runs for every control.
    let mut ends = vec![
        0;
        matched()
            .map(|observation| cluster(observation) + 2)
            .max()
            .unwrap_or(0)
    ];
    matched().for_each(|observation| ends[cluster(observation) + 1] += 1);
    (1..ends.len()).for_each(|index| ends[index] += ends[index - 1]);
    let mut sorted = vec![&observations[0]; ends.last().copied().unwrap_or(0)];
    for observation in matched() {
        sorted[ends[cluster(observation)]] = observation;
        ends[cluster(observation)] += 1;
    }
    let mut parts = vec![Stratum::default(); strata.len()];
    let without = |members: &[&Observation]| {
        members
            .iter()
            .for_each(|member| parts[member.stratum as usize].add(member));
        let mut rest = all;
        for stratum in members.iter().map(|member| member.stratum as usize) {
            let part = std::mem::take(&mut parts[stratum]);
            if part.0.iter().any(|cell| cell.commits > 0) {
                rest.add(strata[stratum].terms(), -1);
                rest.add(strata[stratum].without(part).terms(), 1);
            }
        }
        (cluster(members[0]) as u32, rest.gap())
    };
    sorted
        .chunk_by(|a, b| cluster(a) == cluster(b))
        .map(without)
        .collect()
}

/// `None` if one cluster holds a whole cohort.
fn jackknife_margin(gaps: &[(u32, Option<f64>)]) -> Option<f64> {
    let gaps: Vec<f64> = gaps.iter().map(|&(_, gap)| gap).collect::<Option<_>>()?;
    let clusters = gaps.len() as f64;
    let mean = gaps.iter().sum::<f64>() / clusters;
    let variance =
        (clusters - 1.0) / clusters * gaps.iter().map(|gap| (gap - mean).powi(2)).sum::<f64>();
    Some(t_quantile(gaps.len() - 1) * variance.sqrt())
}
