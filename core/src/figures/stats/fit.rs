//! An estimate within strata, with the widest of its clustered intervals.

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
    matched: Vec<&'a Observation>,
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
        let matched = observations
            .iter()
            .filter(|observation| rates[observation.stratum as usize].informs(observation.side))
            .collect();
        Self {
            estimand,
            strata,
            rates,
            total,
            matched,
        }
    }

    fn count_people(&self) -> usize {
        let people = self
            .matched
            .iter()
            .map(|observation| observation.clusters.person);
        FxHashSet::from_iter(people).len()
    }

    /// The estimate without each matched cluster. Only the strata that it is in are summed again.
    fn without_each(&self, cluster_of: impl Fn(&Clusters) -> u32) -> Vec<Replicate> {
        let mut members: Vec<_> = self
            .matched
            .iter()
            .map(|&observation| (cluster_of(&observation.clusters), observation))
            .collect();
        members.sort_by_key(|&(cluster, _)| cluster);
        let mut parts = vec![Stratum::default(); self.strata.len()];
        let mut replicates = Vec::new();
        for group in members.chunk_by(|(a, _), (b, _)| a == b) {
            for (_, observation) in group {
                parts[observation.stratum as usize].add(observation);
            }
            let mut rest = self.total;
            for (_, observation) in group {
                let index = observation.stratum as usize;
                if parts[index].commits() != [0, 0] {
                    let part = std::mem::take(&mut parts[index]);
                    rest.subtract(&self.rates[index]);
                    rest.add(&self.strata[index].without(&part).rates(self.estimand));
                }
            }
            let (cluster, _) = group[0];
            replicates.push(Replicate {
                cluster,
                rates: rest.values(),
            });
        }
        replicates
    }
}
