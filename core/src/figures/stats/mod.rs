//! The arithmetic of comparing cohorts. Nothing here knows about commits.

mod fit;
pub(crate) mod kaplan_meier;
pub mod proportions;
mod spread;
mod strata;
mod tails;
#[cfg(test)]
mod tests;

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub use self::fit::Clustering;
pub(crate) use self::fit::{Fit, LEAST_CLUSTERS, people_by_influence};
pub use self::strata::THIN_CELL;
pub(crate) use self::strata::{Clusters, Estimand, Observation, Side};
pub(crate) use self::tails::{poisson_two_sided, survives_looks, t_two_sided};

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some((upper + values[(values.len() - 1) / 2]) / 2.0)
}

/// Drops rounding noise, which must neither pass for a gap nor differ between platforms.
pub(crate) fn tidy(value: f64) -> f64 {
    (value * 1e12).round() / 1e12 + 0.0
}

/// Numbers keys from 0, in the order in which they come.
pub(crate) struct Numbering<K>(FxHashMap<K, u32>);

impl<K> Default for Numbering<K> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash> Numbering<K> {
    pub fn of(&mut self, key: K) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(key).or_insert(next)
    }
}
