//! The earlier studies' intervals for a difference of two shares. They take commits to be independent.

use serde::Serialize;

use crate::model::share;

const NORMAL_95: f64 = 1.959_963_984_540_054;
const RESAMPLES: usize = 1000;
const SEED: u64 = 1;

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

    pub fn of(flags: impl IntoIterator<Item = bool>) -> Self {
        let (count, of) = flags.into_iter().fold((0, 0), |(count, of), flag| {
            (count + u64::from(flag), of + 1)
        });
        Self::new(count, of)
    }
}

pub fn two_proportion(a: Fraction, b: Fraction) -> Option<[f64; 2]> {
    let variance = |fraction: Fraction| {
        fraction
            .share
            .map(|share| share * (1.0 - share) / fraction.of as f64)
    };
    let (gap, margin) = (
        a.share? - b.share?,
        NORMAL_95 * (variance(a)? + variance(b)?).sqrt(),
    );
    Some([gap - margin, gap + margin])
}

/// The percentile interval of seeded resamples of each class.
pub fn bootstrap(a: Fraction, b: Fraction) -> Option<[f64; 2]> {
    a.share.and(b.share)?;
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut resample = |class: Fraction| {
        (0..class.of)
            .filter(|_| random.u64(..class.of) < class.count)
            .count() as f64
            / class.of as f64
    };
    let mut gaps: Vec<_> = (0..RESAMPLES).map(|_| resample(a) - resample(b)).collect();
    gaps.sort_unstable_by(f64::total_cmp);
    Some([gaps[RESAMPLES / 40], gaps[RESAMPLES - 1 - RESAMPLES / 40]])
}
