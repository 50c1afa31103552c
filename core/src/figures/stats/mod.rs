//! The arithmetic of comparing cohorts. Nothing here knows about commits.

pub mod gap;
pub mod kaplan_meier;
pub mod proportions;
#[cfg(test)]
mod tests;

use std::hash::Hash;

use rustc_hash::FxHashMap;
use statrs::distribution::{ContinuousCDF, StudentsT};

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some((upper + values[(values.len() - 1) / 2]) / 2.0)
}

/// The multiple of a standard error that gives a 95% interval.
fn t_quantile(degrees_of_freedom: usize) -> f64 {
    StudentsT::new(0.0, 1.0, degrees_of_freedom as f64)
        .map_or(f64::INFINITY, |t| t.inverse_cdf(0.975))
}

/// Numbers keys from 0, in the order in which they come.
pub(crate) struct Numbering<K>(FxHashMap<K, u32>);

impl<K: Eq + Hash> Numbering<K> {
    pub fn new() -> Self {
        Self(FxHashMap::default())
    }

    pub fn of(&mut self, key: K) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(key).or_insert(next)
    }
}
