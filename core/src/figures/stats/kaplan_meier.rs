//! Kaplan-Meier survival, with bands from a cluster-robust variance (the infinitesimal jackknife).

use super::gap::LEAST_CLUSTERS;
use super::t_quantile;

/// Lines that leave observation together: lost, or still there when their commit's record ends.
#[derive(Clone, Copy)]
pub struct Exit {
    pub age: i64,
    pub lines: u32,
    pub is_lost: bool,
    /// Author and week, numbered from 0.
    pub clusters: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub survival: f64,
    /// Half the width of the wider 95% band.
    pub margin: Option<f64>,
    /// Lines that had been followed to this age and were still there.
    pub at_risk: u64,
}

/// One cluster's lines.
#[derive(Clone, Copy, Default)]
struct Cluster {
    remaining: f64,
    /// The influence, on the logarithm of survival, of its lines that have left.
    settled: f64,
}

/// The estimate at each of the rising `ages`, as far as any line was followed.
pub fn curve(mut exits: Vec<Exit>, ages: impl Iterator<Item = i64>) -> Vec<Point> {
    exits.sort_unstable_by_key(|exit| (exit.age, !exit.is_lost, exit.clusters, exit.lines));
    let mut clusterings = [0, 1].map(|by| {
        let mut clusters = vec![
            Cluster::default();
            exits
                .iter()
                .map(|exit| exit.clusters[by] as usize + 1)
                .max()
                .unwrap_or(0)
        ];
        exits.iter().for_each(|exit| {
            clusters[exit.clusters[by] as usize].remaining += f64::from(exit.lines)
        });
        let count = clusters
            .iter()
            .filter(|cluster| cluster.remaining > 0.0)
            .count();
        let least = if by == 0 { LEAST_CLUSTERS } else { 2 };
        // As in the jackknife, a few clusters understate their own spread.
        let scale = (count >= least)
            .then(|| t_quantile(count - 1) * (count as f64 / (count - 1) as f64).sqrt());
        (clusters, scale)
    });
    let mut at_risk: u64 = exits.iter().map(|exit| u64::from(exit.lines)).sum();
    let oldest = exits.last().map_or(-1, |exit| exit.age);
    let (mut survival, mut greenwood) = (1.0, 0.0);
    let mut groups = exits
        .chunk_by(|a, b| (a.age, a.is_lost) == (b.age, b.is_lost))
        .peekable();
    let mut points = Vec::new();
    for age in ages {
        // Lines whose record ends at this very age still count for it.
        while let Some(group) =
            groups.next_if(|group| (group[0].age, !group[0].is_lost) < (age, true))
        {
            let leaving: u64 = group.iter().map(|exit| u64::from(exit.lines)).sum();
            let (before, after) = (at_risk as f64, (at_risk - leaving) as f64);
            let mut own = 0.0;
            if group[0].is_lost && leaving > 0 {
                survival *= after / before;
                (own, greenwood) = (
                    1.0 / after.max(1.0),
                    greenwood + leaving as f64 / (before * after.max(1.0)),
                );
            }
            for (by, (clusters, _)) in clusterings.iter_mut().enumerate() {
                for exit in group {
                    let cluster = &mut clusters[exit.clusters[by] as usize];
                    cluster.remaining -= f64::from(exit.lines);
                    cluster.settled += f64::from(exit.lines) * (own - greenwood);
                }
            }
            at_risk -= leaving;
        }
        if age > oldest && (survival > 0.0 || exits.is_empty()) {
            break;
        }
        let margins = clusterings.iter().filter_map(|(clusters, scale)| {
            let variance: f64 = clusters
                .iter()
                .map(|cluster| (cluster.settled - cluster.remaining * greenwood).powi(2))
                .sum();
            Some((*scale)? * survival * variance.sqrt())
        });
        points.push(Point {
            survival,
            margin: margins.reduce(f64::max),
            at_risk,
        });
    }
    points
}
