//! The worked figures come from `scripts/worked_figures.py`, which builds the same data.

use proptest::prelude::*;

use super::kaplan_meier::{self, Exit};
use super::proportions::{self, Fraction};
use super::tails::t_quantile;
use super::{Clustering, Clusters, Estimand, Fit, Observation, Side, poisson_two_sided};

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() < tolerance,
        "{found} is not {expected}"
    );
}

fn clusters(person: u32, week: u32) -> Clusters {
    Clusters {
        person,
        author: person,
        week,
        month: week / 2,
        repository: 0,
    }
}

fn worked_commit(n: u32) -> Observation {
    let author = n * n % 11;
    Observation {
        stratum: n % 4,
        clusters: clusters(author, n / 10),
        side: Side::first_if(n * 7 % 5 < 2),
        weight: (1 + n * 37 % 200) as u16,
        time: n as f32 / 16.0,
        loss: f64::from(n * 13 % 17) / 20.0 + if author == 3 { 0.1 } else { 0.0 },
    }
}

fn worked_commits() -> Vec<Observation> {
    (0..80).map(worked_commit).collect()
}

fn margin(fit: &Fit) -> f64 {
    let [low, high] = fit.interval().unwrap();
    (high - low) / 2.0
}

#[test]
fn the_gap_and_the_wider_jackknife_match_statsmodels() {
    let mut commits = worked_commits();
    let found = Fit::of(&commits, Estimand::Gap);
    assert_close(found.difference().unwrap(), 0.039_106_255_926_192_27, 1e-12);
    assert_close(margin(&found), 0.323_562_667_418_592_1, 1e-7);
    assert_eq!(found.clustering(), Some(Clustering::Author));

    for commit in &mut commits {
        commit.clusters = clusters(commit.clusters.person % 4, commit.clusters.week);
    }
    let few_authors = Fit::of(&commits, Estimand::Gap);
    assert_close(margin(&few_authors), 0.174_852_315_910_816_2, 1e-7);
    assert!(!few_authors.is_clustered_by(Clustering::Author));
}

#[test]
fn the_ratio_and_the_detectable_gap_match_scipy() {
    let found = Fit::of(&worked_commits(), Estimand::Gap);
    let [low, high] = found.ratio_interval().unwrap();
    assert_close(found.ratio().unwrap(), 1.095_378_319_467_566, 1e-9);
    assert_close(low, 0.496_731_749, 1e-6);
    assert_close(high, 2.449_600_483, 1e-6);
    assert_close(found.detectable().unwrap(), 0.439_306_906, 1e-6);
}

#[test]
fn the_gap_in_slopes_matches_statsmodels() {
    let found = Fit::of(&worked_commits(), Estimand::SlopeGap);
    assert_close(found.difference().unwrap(), -0.044_010_764_801, 1e-9);
    assert_close(margin(&found), 0.170_686_296, 1e-6);
}

#[test]
fn the_poisson_tail_matches_scipy() {
    assert_close(poisson_two_sided(9, 3.0), 0.007_605_984_123, 1e-9);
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
        age: n * 7 % 23,
        lines: 1 + n % 6,
        is_lost: n.is_multiple_of(3),
        author: 0,
        week: (n % 5) as u16,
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
    let mut commits = Vec::new();
    for _ in 0..2000 {
        let is_agent = random.bool();
        let is_hard = random.f64() < if is_agent { 0.8 } else { 0.2 };
        commits.push(Observation {
            stratum: is_hard.into(),
            clusters: clusters(random.u32(..20), random.u32(..20)),
            side: Side::first_if(is_agent),
            weight: random.u16(1..=200),
            time: 0.0,
            loss: random.f64() * if is_hard { 0.8 } else { 0.2 },
        });
    }
    let matched = Fit::of(&commits, Estimand::Gap);
    assert!(matched.difference().unwrap().abs() < margin(&matched).min(0.02));

    for commit in &mut commits {
        commit.stratum = 0;
    }
    let [low, _] = Fit::of(&commits, Estimand::Gap).interval().unwrap();
    assert!(low > 0.1);
}

prop_compose! {
    fn observation()(
        stratum in 0..3u32,
        person in 0..7u32,
        week in 0..8u32,
        is_first: bool,
        weight in 1..=50u16,
        halves in 0..=2u8,
    ) -> Observation {
        Observation {
            stratum,
            clusters: clusters(person, week),
            side: Side::first_if(is_first),
            weight,
            time: week as f32 / 4.0,
            loss: f64::from(halves) / 2.0,
        }
    }
}

fn swapped(commits: &[Observation]) -> Vec<Observation> {
    let mut commits = commits.to_vec();
    for commit in &mut commits {
        commit.side = Side::first_if(commit.side == Side::Second);
    }
    commits
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn swapping_the_sides_turns_the_difference_and_nothing_is_nan(
        commits in prop::collection::vec(observation(), 0..24),
    ) {
        for estimand in [Estimand::Gap, Estimand::SlopeGap] {
            let found = Fit::of(&commits, estimand);
            let turned = Fit::of(&swapped(&commits), estimand);
            let sum = found.difference().unwrap_or(0.0) + turned.difference().unwrap_or(0.0);
            prop_assert!(sum.abs() < 1e-9);
            prop_assert!(found.interval().is_none_or(|[low, high]| low <= high));
        }
    }

    #[test]
    fn the_ratio_is_clear_of_one_when_the_gap_is_clear_of_zero(
        commits in prop::collection::vec(observation(), 0..60),
    ) {
        let fit = Fit::of(&commits, Estimand::Gap);
        if let Some(([low, high], [ratio_low, ratio_high])) =
            fit.interval().zip(fit.ratio_interval())
        {
            prop_assert_eq!(low > 1e-6, ratio_low > 1.0 + 1e-6);
            prop_assert_eq!(high < -1e-6, ratio_high < 1.0 - 1e-6);
        }
    }
}
