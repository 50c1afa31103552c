//! Kaplan-Meier survival, with bands from a cluster-robust variance (the infinitesimal jackknife).

use rayon::prelude::*;

use super::fit::LEAST_CLUSTERS;
use super::tails::t_quantile;

/// Lines that leave observation together: lost, or still there when their commit's record ends.
#[derive(Clone, Copy)]
pub struct Exit {
    /// In seconds.
    pub age: u32,
    pub lines: u32,
    pub is_lost: bool,
    /// This and the week are numbered from 0.
    pub author: u32,
    pub week: u16,
}

impl Exit {
    /// Whether it has happened at `age`. Lines whose record ends at that very age still count.
    fn is_over_at(&self, age: i64) -> bool {
        let own = i64::from(self.age);
        own < age || (own == age && self.is_lost)
    }
}

/// The curve at one age.
#[derive(Clone, Copy, Debug)]
pub struct SurvivalEstimate {
    pub survival: f64,
    /// Half the width of the wider 95% band.
    pub margin: Option<f64>,
    /// Lines that had been followed to this age and were still there.
    pub at_risk: u64,
}

/// The estimate at each of the rising `ages`, as far as any line was followed.
pub fn curve(mut exits: Vec<Exit>, ages: impl Iterator<Item = i64>) -> Vec<SurvivalEstimate> {
    exits.par_sort_unstable_by_key(|exit| {
        (exit.age, !exit.is_lost, exit.author, exit.week, exit.lines)
    });
    let Some(oldest) = exits.last().map(|exit| i64::from(exit.age)) else {
        return Vec::new();
    };
    let mut estimator = Estimator::new(&exits);
    let mut groups = exits
        .chunk_by(|a, b| a.age == b.age && a.is_lost == b.is_lost)
        .peekable();
    let mut estimates = Vec::new();
    for age in ages {
        while let Some(group) = groups.next_if(|group| group[0].is_over_at(age)) {
            estimator.remove(group);
        }
        if age > oldest && estimator.survival > 0.0 {
            break;
        }
        estimates.push(estimator.estimate());
    }
    estimates
}

/// The state of the curve as ages rise.
struct Estimator {
    at_risk: u64,
    survival: f64,
    /// The sum in Greenwood's formula.
    greenwood: f64,
    bands: [Band; 2],
}

impl Estimator {
    fn new(exits: &[Exit]) -> Self {
        Self {
            at_risk: lines_of(exits),
            survival: 1.0,
            greenwood: 0.0,
            bands: [
                Band::new(exits, |exit| exit.author, LEAST_CLUSTERS),
                Band::new(exits, |exit| exit.week.into(), 2),
            ],
        }
    }

    /// Takes out exits of one age and one kind.
    fn remove(&mut self, group: &[Exit]) {
        let leaving = lines_of(group);
        let mut influence = 0.0;
        if group[0].is_lost && leaving > 0 {
            let before = self.at_risk as f64;
            let after = (self.at_risk - leaving) as f64;
            self.survival *= after / before;
            self.greenwood += leaving as f64 / (before * after.max(1.0));
            influence = 1.0 / after.max(1.0);
        }
        for band in &mut self.bands {
            band.settle(group, influence - self.greenwood);
        }
        self.at_risk -= leaving;
    }

    fn estimate(&self) -> SurvivalEstimate {
        let margins = self
            .bands
            .iter()
            .filter_map(|band| band.margin(self.survival, self.greenwood));
        SurvivalEstimate {
            survival: self.survival,
            margin: margins.reduce(f64::max),
            at_risk: self.at_risk,
        }
    }
}

fn lines_of(exits: &[Exit]) -> u64 {
    exits.iter().map(|exit| u64::from(exit.lines)).sum()
}

/// The band under one way of clustering.
struct Band {
    cluster_of: fn(&Exit) -> u32,
    clusters: Vec<ClusterLines>,
    /// What turns a standard error into a margin. `None` with too few clusters.
    scale: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct ClusterLines {
    remaining: f64,
    /// The influence, on the logarithm of survival, of its lines that have left.
    settled: f64,
}

impl Band {
    fn new(exits: &[Exit], cluster_of: fn(&Exit) -> u32, least_clusters: usize) -> Self {
        let last = exits.iter().map(cluster_of).max().unwrap_or(0);
        let mut clusters = vec![ClusterLines::default(); last as usize + 1];
        for exit in exits {
            clusters[cluster_of(exit) as usize].remaining += f64::from(exit.lines);
        }
        let count = clusters
            .iter()
            .filter(|cluster| cluster.remaining > 0.0)
            .count();
        // As in the jackknife, a few clusters understate their own spread.
        let scale = (count >= least_clusters)
            .then(|| t_quantile(count - 1) * (count as f64 / (count - 1) as f64).sqrt());
        Self {
            cluster_of,
            clusters,
            scale,
        }
    }

    fn settle(&mut self, group: &[Exit], influence_per_line: f64) {
        for exit in group {
            let cluster = &mut self.clusters[(self.cluster_of)(exit) as usize];
            cluster.remaining -= f64::from(exit.lines);
            cluster.settled += f64::from(exit.lines) * influence_per_line;
        }
    }

    fn margin(&self, survival: f64, greenwood: f64) -> Option<f64> {
        let scale = self.scale?;
        let influences = self
            .clusters
            .iter()
            .map(|cluster| cluster.settled - cluster.remaining * greenwood);
        let variance: f64 = influences.map(|influence| influence.powi(2)).sum();
        Some(scale * survival * variance.sqrt())
    }
}
