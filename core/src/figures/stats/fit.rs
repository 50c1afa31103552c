//! An estimate within strata, with the widest of its clustered intervals.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;
use strum::Display;

use super::spread::Spread;
use super::strata::{Clusters, Estimand, Observation, Rates, Side, Stratum, THIN_CELL};

/// With fewer authors or repositories, clustering by them says too little.
pub const LEAST_CLUSTERS: usize = 5;
const LEAST_MONTHS: usize = 3;

/// What is left out in turn to find an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Clustering {
    Author,
    Week,
    /// Only across time. One rewrite takes lines from several weeks in a row, and would pass for a
    /// trend if weeks were taken to be independent.
    Month,
    Repository,
}

/// The two sides' rates, and how sure their difference is.
#[derive(Clone, Debug, Default)]
pub struct Fit {
    pub rates: Option<[f64; 2]>,
    pub commits: [usize; 2],
    /// Commits in strata that add to the estimate.
    pub matched: [usize; 2],
    pub strata: usize,
    pub thin_strata: usize,
    pub weeks: usize,
    pub people: usize,
    /// Whether it is taken across time, and rests on too few months.
    pub lacks_months: bool,
    spreads: Vec<(Clustering, Spread)>,
}

impl Fit {
    pub fn of(observations: &[Observation], estimand: Estimand) -> Self {
        let sample = Stratified::new(observations, estimand);
        let mut fit = Self {
            rates: sample.total.values(),
            ..Self::default()
        };
        for stratum in &sample.strata {
            fit.count(stratum, estimand);
        }
        if fit.rates.is_none() {
            return fit;
        }

        let weeks = sample.without_each(|clusters| clusters.week);
        fit.weeks = weeks.len();
        fit.add_spread(Clustering::Week, &weeks, 2);
        fit.people = sample.count_people();
        if fit.people >= LEAST_CLUSTERS {
            let authors = sample.without_each(|clusters| clusters.author);
            fit.add_spread(Clustering::Author, &authors, LEAST_CLUSTERS);
        }
        let repositories = sample.without_each(|clusters| clusters.repository);
        fit.add_spread(Clustering::Repository, &repositories, LEAST_CLUSTERS);
        if estimand != Estimand::Gap {
            let months = sample.without_each(|clusters| clusters.month);
            fit.add_spread(Clustering::Month, &months, LEAST_MONTHS);
            fit.lacks_months = !fit.is_clustered_by(Clustering::Month);
        }
        fit
    }

    fn count(&mut self, stratum: &Stratum, estimand: Estimand) {
        let rates = stratum.rates(estimand);
        let commits = stratum.commits();
        for side in [Side::First, Side::Second] {
            self.commits[side as usize] += commits[side as usize];
            if rates.informs(side) {
                self.matched[side as usize] += commits[side as usize];
            }
        }
        if rates.values().is_some() {
            self.strata += 1;
            self.thin_strata += usize::from(commits.iter().any(|&commits| commits < THIN_CELL));
        }
    }

    /// Adds nothing if there are too few clusters, or one of them holds a whole side.
    fn add_spread(&mut self, clustering: Clustering, replicates: &[Replicate], least: usize) {
        let rates: Option<Vec<_>> = replicates.iter().map(|replicate| replicate.rates).collect();
        if let Some(rates) = rates.filter(|rates| rates.len() >= least) {
            self.spreads.push((clustering, Spread::of(&rates)));
        }
    }

    /// The first side's rate less the second's.
    pub fn difference(&self) -> Option<f64> {
        self.rates.map(|[first, second]| first - second)
    }

    pub fn ratio(&self) -> Option<f64> {
        self.rates
            .filter(|&[_, second]| second > 0.0)
            .map(|[first, second]| first / second)
    }

    pub fn is_clustered_by(&self, clustering: Clustering) -> bool {
        self.spreads.iter().any(|&(own, _)| own == clustering)
    }

    fn widest(&self) -> Option<&(Clustering, Spread)> {
        // Of equals, the first.
        self.spreads
            .iter()
            .min_by(|(_, a), (_, b)| b.margin().total_cmp(&a.margin()))
    }

    /// The clustering that gives the widest interval.
    pub fn clustering(&self) -> Option<Clustering> {
        self.widest().map(|&(clustering, _)| clustering)
    }

    /// The difference's 95% interval.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let difference = self.difference()?;
        let (_, spread) = self.widest()?;
        Some([difference - spread.margin(), difference + spread.margin()])
    }

    /// The ratio's 95% interval, under the same clustering.
    pub fn ratio_interval(&self) -> Option<[f64; 2]> {
        let (_, spread) = self.widest()?;
        spread.ratio_interval(self.rates?)
    }

    /// The smallest true difference that would be found four times in five.
    pub fn detectable(&self) -> Option<f64> {
        self.widest().map(|(_, spread)| spread.detectable())
    }

    /// How often chance alone gives such a difference, by the most doubtful clustering.
    pub fn p_value(&self) -> Option<f64> {
        let difference = self.difference()?;
        self.spreads
            .iter()
            .map(|(_, spread)| spread.p_value(difference))
            .reduce(f64::max)
    }
}

/// The people with matched commits, starting with the one whose absence moves the gap most.
pub fn people_by_influence(observations: &[Observation]) -> Vec<u32> {
    let sample = Stratified::new(observations, Estimand::Gap);
    let Some([first, second]) = sample.total.values() else {
        return Vec::new();
    };
    let mut people = sample.without_each(|clusters| clusters.person);
    people.sort_by(|a, b| {
        b.distance_from(first - second)
            .total_cmp(&a.distance_from(first - second))
    });
    people.into_iter().map(|person| person.cluster).collect()
}

/// The estimate without one cluster.
struct Replicate {
    cluster: u32,
    /// `None` if the cluster holds a whole side.
    rates: Option<[f64; 2]>,
}

impl Replicate {
    fn distance_from(&self, difference: f64) -> f64 {
        self.rates.map_or(f64::INFINITY, |[first, second]| {
            (first - second - difference).abs()
        })
    }
}

/// Observations with their strata summed.
struct Stratified<'a> {
    estimand: Estimand,
    strata: Vec<Stratum>,
    /// What each stratum adds to the total.
    rates: Vec<Rates>,
    total: Rates,
    observations: &'a [Observation],
}

impl<'a> Stratified<'a> {
    fn new(observations: &'a [Observation], estimand: Estimand) -> Self {
        let strata = Stratum::all(observations);
        let rates: Vec<_> = strata
            .iter()
            .map(|stratum| stratum.rates(estimand))
            .collect();
        let mut total = Rates::default();
        for part in &rates {
            total.add(part);
        }
        Self {
            estimand,
            strata,
            rates,
            total,
            observations,
        }
    }

    fn is_matched(&self, observation: &Observation) -> bool {
        self.rates[observation.stratum as usize].informs(observation.side)
    }

    fn count_people(&self) -> usize {
        let mut distinct = FxHashSet::default();
        for observation in self.observations {
            if self.is_matched(observation) {
                distinct.insert(observation.clusters.person);
            }
        }
        distinct.len()
    }

    /// The estimate without each matched cluster. Only the strata that it is in are summed again.
    fn without_each(&self, cluster_of: impl Fn(&Clusters) -> u32) -> Vec<Replicate> {
        let mut members = Vec::with_capacity(self.observations.len());
        for (position, observation) in (0..).zip(self.observations) {
            if self.is_matched(observation) {
                members.push(Member {
                    cluster: cluster_of(&observation.clusters),
                    stratum: observation.stratum,
                    position,
                });
            }
        }
        members.par_sort_unstable_by_key(Member::order);
        members
            .par_chunk_by(|a, b| a.cluster == b.cluster)
            .map(|members| self.without(members))
            .collect()
    }

    /// The members are all of one cluster, and sorted by stratum.
    fn without(&self, members: &[Member]) -> Replicate {
        let mut rest = self.total;
        for alike in members.chunk_by(|a, b| a.stratum == b.stratum) {
            let mut part = Stratum::default();
            for member in alike {
                part.add(&self.observations[member.position as usize]);
            }
            let index = alike[0].stratum as usize;
            rest.subtract(&self.rates[index]);
            rest.add(&self.strata[index].without(&part).rates(self.estimand));
        }
        Replicate {
            cluster: members[0].cluster,
            rates: rest.values(),
        }
    }
}

/// An observation's place in a cluster.
struct Member {
    cluster: u32,
    stratum: u32,
    position: u32,
}

impl Member {
    /// Its fields as one number, which sorts without a branch.
    fn order(&self) -> u128 {
        u128::from(self.cluster) << 64 | u128::from(self.stratum) << 32 | u128::from(self.position)
    }
}
