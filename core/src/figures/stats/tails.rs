//! Quantiles and tail probabilities.

use statrs::distribution::{ContinuousCDF, DiscreteCDF, Poisson, StudentsT};

/// The share of false alarms that a 95% interval allows.
const ALARM_RATE: f64 = 0.05;
/// How often a gap must be found to count as one that the data could show.
const POWER: f64 = 0.8;

fn student(freedom: usize) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, freedom as f64).ok()
}

/// The multiple of a standard error that gives a 95% interval.
pub(super) fn t_quantile(freedom: usize) -> f64 {
    student(freedom).map_or(f64::INFINITY, |t| t.inverse_cdf(1.0 - ALARM_RATE / 2.0))
}

/// How many standard errors a true gap must lie beyond the margin to be found four times in five.
pub(super) fn t_power_quantile(freedom: usize) -> f64 {
    student(freedom).map_or(f64::INFINITY, |t| t.inverse_cdf(POWER))
}

/// How often chance alone gives an estimate this far from zero.
pub fn t_two_sided(estimate: f64, error: f64, freedom: usize) -> f64 {
    let Some(t) = student(freedom).filter(|_| estimate != 0.0) else {
        return 1.0;
    };
    if error > 0.0 {
        2.0 * t.sf(estimate.abs() / error)
    } else {
        0.0
    }
}

/// Twice the chance of `count` or more events where `expected` are usual.
pub fn poisson_two_sided(count: u64, expected: f64) -> f64 {
    match (count.checked_sub(1), Poisson::new(expected)) {
        (Some(fewer), Ok(poisson)) => 2.0 * poisson.sf(fewer),
        _ => 1.0,
    }
}

/// Whether a result stays clear as one of so many `looks` (Bonferroni's rule).
pub fn survives_looks(p_value: f64, looks: usize) -> bool {
    p_value * (looks as f64) < ALARM_RATE
}
