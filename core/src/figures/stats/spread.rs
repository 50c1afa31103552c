//! The delete-one-cluster jackknife, and the intervals that follow from it.

use super::tails::{t_power_quantile, t_quantile, t_two_sided};

/// How far a difference of two rates moves when each cluster is left out in turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spread {
    freedom: usize,
    quantile: f64,
    difference_variance: f64,
    /// Of the second rate, which a ratio divides by.
    base_variance: f64,
    covariance: f64,
}

impl Spread {
    /// From both rates without each of two or more clusters.
    pub fn of(replicates: &[[f64; 2]]) -> Self {
        let clusters = replicates.len() as f64;
        let mean_difference = replicates
            .iter()
            .map(|[first, second]| first - second)
            .sum::<f64>()
            / clusters;
        let mean_base = replicates.iter().map(|[_, second]| second).sum::<f64>() / clusters;
        let inflation = (clusters - 1.0) / clusters;
        let freedom = replicates.len() - 1;
        let mut spread = Self {
            freedom,
            quantile: t_quantile(freedom),
            difference_variance: 0.0,
            base_variance: 0.0,
            covariance: 0.0,
        };
        for [first, second] in replicates {
            let difference = first - second - mean_difference;
            let base = second - mean_base;
            spread.difference_variance += inflation * difference * difference;
            spread.base_variance += inflation * base * base;
            spread.covariance += inflation * difference * base;
        }
        spread
    }

    fn error(&self) -> f64 {
        self.difference_variance.sqrt()
    }

    /// Half the width of the difference's 95% interval.
    pub fn margin(&self) -> f64 {
        self.quantile * self.error()
    }

    /// The smallest true difference that would be found four times in five.
    pub fn detectable(&self) -> f64 {
        self.margin() + t_power_quantile(self.freedom) * self.error()
    }

    pub fn p_value(&self, difference: f64) -> f64 {
        t_two_sided(difference, self.error(), self.freedom)
    }

    /// Fieller's 95% interval for the first rate over the second. It holds 1 exactly when the
    /// difference's holds 0, and has no ends when the second rate might be zero.
    pub fn ratio_interval(&self, [first, base]: [f64; 2]) -> Option<[f64; 2]> {
        let difference = first - base;
        let scale = self.quantile.powi(2);
        // The ends, less 1, are the roots of a·x² - 2b·x + c.
        let a = base * base - scale * self.base_variance;
        let b = difference * base - scale * self.covariance;
        let c = difference * difference - scale * self.difference_variance;
        let root = (b * b - a * c).max(0.0).sqrt();
        (a > 0.0).then(|| [(1.0 + (b - root) / a).max(0.0), 1.0 + (b + root) / a])
    }
}
