//! The worked figures come from `scripts/worked_figures.py`, which builds the same data.

use proptest::prelude::*;

use super::gap::{self, Clustering, Observation};
use super::kaplan_meier::{self, Exit};
use super::proportions::{self, Fraction};
use super::t_quantile;

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() < tolerance,
        "{found} is not {expected}"
    );
}

fn worked_commits() -> Vec<Observation> {
    let commit = |n: u32| Observation {
        stratum: n % 4,
        clusters: [n * n % 11, n / 10, 0],
        cohort: u8::from(n * 7 % 5 >= 2),
        weight: (1 + n * 37 % 200) as u16,
        loss: f64::from(n * 13 % 17) / 20.0 + if n * n % 11 == 3 { 0.1 } else { 0.0 },
    };
    (0..80).map(commit).collect()
}

#[test]
fn the_gap_and_the_wider_jackknife_match_statsmodels() {
    let mut commits = worked_commits();
    let found = gap::estimate(&commits);
    assert_close(found.gap.unwrap(), 0.039_106_255_926_192_27, 1e-12);
    assert_close(found.margin.unwrap().0, 0.323_562_667_418_592_1, 1e-7);
    assert_eq!(found.margin.unwrap().1, Clustering::Author);

    commits
        .iter_mut()
        .for_each(|commit| commit.clusters[0] %= 4);
    let few_authors = gap::estimate(&commits);
    assert_close(few_authors.margin.unwrap().0, 0.174_852_315_910_816_2, 1e-7);
    assert!(!few_authors.is_clustered_by_author);
}

#[test]
fn t_quantiles_match_scipy() {
    for (freedom, expected) in [
        (1, 12.706_204_736_174_694),
        (4, 2.776_445_105_197_793_4),
        (30, 2.042_272_456_301_238),
    ] {
        assert_close(t_quantile(freedom), expected, 1e-7);
    }
}

#[test]
fn survival_and_its_band_match_lifelines() {
    let exit = |n: u32| Exit {
        age: (n * 7 % 23).into(),
        lines: 1 + n % 6,
        is_lost: n.is_multiple_of(3),
        author: 0,
        week: n % 5,
    };
    let points = kaplan_meier::curve((0..60).map(exit).collect(), [0, 7, 20, 23].into_iter());
    let expected = [
        (0.995_238_095_238, 0.013_221_165),
        (0.939_084_739_242, 0.063_734_008),
        (0.536_811_866_216, 0.186_583_696),
    ];
    assert_eq!(points.len(), 3, "no line was followed to 23");
    for (point, (survival, margin)) in points.iter().zip(expected) {
        assert_close(point.survival, survival, 1e-11);
        assert_close(point.margin.unwrap(), margin, 1e-6);
    }
}

#[test]
fn the_studies_intervals_match_statsmodels() {
    let (a, b) = (Fraction::new(56, 100), Fraction::new(75, 120));
    let ends = proportions::two_proportion(a, b)
        .unwrap()
        .into_iter()
        .zip(proportions::bootstrap(a, b).unwrap());
    for ((plain, resampled), expected) in
        ends.zip([-0.195_262_058_149_556_86, 0.065_262_058_149_556_96])
    {
        assert_close(plain, expected, 1e-12);
        assert_close(resampled, expected, 0.015);
    }
}

/// Agents get the work that is rewritten most, and do it exactly as well as anyone.
#[test]
fn matching_undoes_simpsons_paradox() {
    let mut random = fastrand::Rng::with_seed(1);
    let commit = |_| {
        let (is_agent, is_hard) = (random.bool(), random.f64());
        let is_hard = is_hard < if is_agent { 0.8 } else { 0.2 };
        Observation {
            stratum: is_hard.into(),
            clusters: [random.u32(..20), random.u32(..20), 0],
            cohort: u8::from(!is_agent),
            weight: random.u16(1..=200),
            loss: random.f64() * if is_hard { 0.8 } else { 0.2 },
        }
    };
    let matched: Vec<_> = (0..2000).map(commit).collect();
    let pooled: Vec<_> = matched
        .iter()
        .map(|&commit| Observation {
            stratum: 0,
            ..commit
        })
        .collect();
    let [matched, pooled] = [matched, pooled].map(|commits| gap::estimate(&commits));
    assert!(pooled.gap.unwrap() - pooled.margin.unwrap().0 > 0.1);
    assert!(matched.gap.unwrap().abs() < matched.margin.unwrap().0.min(0.02));
}

fn observations() -> impl Strategy<Value = Vec<Observation>> {
    let fields = (
        0..3u32,
        [0..7u32, 0..4u32, 0..1u32],
        0..2u8,
        1..=200u16,
        0..=2u8,
    );
    let observation = |(stratum, clusters, cohort, weight, halves)| Observation {
        stratum,
        clusters,
        cohort,
        weight,
        loss: f64::from(halves) / 2.0,
    };
    prop::collection::vec(fields.prop_map(observation), 0..24)
}

proptest! {
    #![proptest_config(crate::testing::seeded(512))]

    #[test]
    fn swapping_the_cohorts_turns_the_gap_and_nothing_is_nan(commits in observations()) {
        let swapped: Vec<_> = commits.iter().map(|&commit| Observation { cohort: 1 - commit.cohort, ..commit }).collect();
        let [found, turned] = [commits, swapped].map(|commits| gap::estimate(&commits));
        prop_assert_eq!(found.gap.is_some(), found.matched != [0, 0]);
        prop_assert!((found.gap.unwrap_or(0.0) + turned.gap.unwrap_or(0.0)).abs() < 1e-9);
        prop_assert!(found.margin.is_none_or(|(margin, _)| margin.is_finite() && margin >= 0.0));
    }
}
