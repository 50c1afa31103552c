//! The published preset's intervals for a difference of two shares. They take commits to be
//! independent.

use std::ops::AddAssign;

use serde::Serialize;

use crate::model::share;

const NORMAL_95: f64 = 1.959_963_984_540_054;
const RESAMPLES: usize = 1000;
const SEED: u64 = 1;

/// A share with the counts behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Fraction {
    pub count: u64,
    pub of: u64,
    /// `None` of nothing.
    pub share: Option<f64>,
}

impl Fraction {
    pub fn new(count: u64, of: u64) -> Self {
        Self {
            count,
            of,
            share: share(count, of),
        }
    }

    /// How many of the flags are set.
    pub fn of(flags: impl IntoIterator<Item = bool>) -> Self {
        let mut count = 0;
        let mut of = 0;
        for flag in flags {
            count += u64::from(flag);
            of += 1;
        }
        Self::new(count, of)
    }

    fn variance(self) -> Option<f64> {
        self.share
            .map(|share| share * (1.0 - share) / self.of as f64)
    }

    /// The share in a sample of the same size, drawn with replacement.
    fn resampled(self, random: &mut fastrand::Rng) -> f64 {
        let hits = (0..self.of).filter(|_| random.u64(..self.of) < self.count);
        hits.count() as f64 / self.of as f64
    }
}

impl AddAssign for Fraction {
    fn add_assign(&mut self, other: Self) {
        *self = Self::new(self.count + other.count, self.of + other.of);
    }
}

/// The normal interval for `a` less `b`.
pub fn two_proportion(a: Fraction, b: Fraction) -> Option<[f64; 2]> {
    let gap = a.share? - b.share?;
    let margin = NORMAL_95 * (a.variance()? + b.variance()?).sqrt();
    Some([gap - margin, gap + margin])
}

/// The percentile interval of seeded resamples of each class.
pub fn bootstrap(a: Fraction, b: Fraction) -> Option<[f64; 2]> {
    a.share.and(b.share)?;
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut gaps: Vec<_> = (0..RESAMPLES)
        .map(|_| a.resampled(&mut random) - b.resampled(&mut random))
        .collect();
    gaps.sort_unstable_by(f64::total_cmp);
    let tail = RESAMPLES / 40;
    Some([gaps[tail], gaps[RESAMPLES - 1 - tail]])
}
