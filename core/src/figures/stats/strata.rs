//! Observations, and their sums within strata.
//!
//! Whatever is estimated is the difference of two *rates*, one for each side. A rate is a sum over
//! strata divided by another, so leaving a cluster out only takes its strata being summed again.

/// A stratum's cell with fewer commits is thin.
pub const THIN_CELL: usize = 5;
/// A smaller spread of times is rounding noise.
const LEAST_TIME_SPREAD: f64 = 1e-4;

/// A difference is the first side less the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    First,
    Second,
}

impl Side {
    pub fn first_if(is_first: bool) -> Self {
        if is_first { Self::First } else { Self::Second }
    }
}

/// The numbers of the groups whose commits may share a fate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clusters {
    pub person: u32,
    /// The person, or one week of a main author or of an agent's identity.
    pub author: u32,
    pub week: u32,
    pub month: u32,
    pub repository: u32,
}

/// One commit's part in an estimate.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// Numbered from 0.
    pub stratum: u32,
    pub clusters: Clusters,
    pub side: Side,
    pub weight: u16,
    /// What a slope is taken over.
    pub time: f32,
    pub loss: f64,
}

/// What is estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimand {
    /// The Mantel-Haenszel difference in loss between two sides that worked at the same time.
    Gap,
    /// The same between a later and an earlier side.
    Step,
    /// The slope of the first side's loss over time, within strata.
    Slope,
    /// The first side's slope less the second's.
    SlopeGap,
}

/// The weighted sums of one side of one stratum.
#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    commits: usize,
    weight: f64,
    loss: f64,
    time: f64,
    time_squared: f64,
    time_by_loss: f64,
}

impl Sums {
    fn add(&mut self, observation: &Observation) {
        let weight = f64::from(observation.weight);
        let time = f64::from(observation.time);
        self.commits += 1;
        self.weight += weight;
        self.loss += weight * observation.loss;
        self.time += weight * time;
        self.time_squared += weight * time * time;
        self.time_by_loss += weight * time * observation.loss;
    }

    fn without(&self, part: &Self) -> Self {
        Self {
            commits: self.commits - part.commits,
            weight: self.weight - part.weight,
            loss: self.loss - part.loss,
            time: self.time - part.time,
            time_squared: self.time_squared - part.time_squared,
            time_by_loss: self.time_by_loss - part.time_by_loss,
        }
    }

    /// This side's part in its loss over the mix of work that it shares with `other`.
    fn matched_loss(&self, other: &Self) -> Rate {
        if self.commits == 0 || other.commits == 0 {
            return Rate::default();
        }
        let total = self.weight + other.weight;
        Rate::new(
            self.loss * other.weight / total,
            self.weight * other.weight / total,
        )
    }

    /// This side's part in a weighted least-squares slope.
    fn slope(&self) -> Rate {
        if self.commits < 2 {
            return Rate::default();
        }
        let spread = self.time_squared - self.time * self.time / self.weight;
        if spread < LEAST_TIME_SPREAD {
            return Rate::default();
        }
        Rate::new(
            self.time_by_loss - self.time * self.loss / self.weight,
            spread,
        )
    }
}

/// Like work, by side.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stratum([Sums; 2]);

impl Stratum {
    pub fn all(observations: &[Observation]) -> Vec<Self> {
        let last = observations
            .iter()
            .map(|observation| observation.stratum)
            .max();
        let mut strata = vec![Self::default(); last.map_or(0, |last| last as usize + 1)];
        for observation in observations {
            strata[observation.stratum as usize].add(observation);
        }
        strata
    }

    pub fn add(&mut self, observation: &Observation) {
        self.0[observation.side as usize].add(observation);
    }

    pub fn without(&self, part: &Self) -> Self {
        Self([0, 1].map(|side| self.0[side].without(&part.0[side])))
    }

    pub fn commits(&self) -> [usize; 2] {
        self.0.map(|sums| sums.commits)
    }

    /// What it adds to each side's rate.
    pub fn rates(&self, estimand: Estimand) -> Rates {
        let [first, second] = &self.0;
        Rates(match estimand {
            Estimand::Gap | Estimand::Step => {
                [first.matched_loss(second), second.matched_loss(first)]
            }
            Estimand::Slope => [first.slope(), Rate::new(0.0, 1.0)],
            Estimand::SlopeGap => [first.slope(), second.slope()],
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Rate {
    /// Counted exactly, since sums that are taken apart again do not return to zero.
    strata: i32,
    numerator: f64,
    denominator: f64,
}

impl Rate {
    fn new(numerator: f64, denominator: f64) -> Self {
        Self {
            strata: 1,
            numerator,
            denominator,
        }
    }

    fn value(&self) -> Option<f64> {
        (self.strata > 0).then(|| self.numerator / self.denominator)
    }
}

/// Both sides' rates, as sums over some strata.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rates([Rate; 2]);

impl Rates {
    pub fn add(&mut self, other: &Self) {
        self.add_times(other, 1);
    }

    pub fn subtract(&mut self, other: &Self) {
        self.add_times(other, -1);
    }

    fn add_times(&mut self, other: &Self, times: i32) {
        for (rate, other) in self.0.iter_mut().zip(&other.0) {
            rate.strata += times * other.strata;
            rate.numerator += f64::from(times) * other.numerator;
            rate.denominator += f64::from(times) * other.denominator;
        }
    }

    /// Whether these strata say anything of that side.
    pub fn informs(&self, side: Side) -> bool {
        self.0[side as usize].strata > 0
    }

    pub fn values(&self) -> Option<[f64; 2]> {
        let [first, second] = &self.0;
        Some([first.value()?, second.value()?])
    }
}
