//! The adjusted gap, and whether it can be relied on.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::design::{Design, estimate_each};
use super::estimate::{Estimate, NamedEstimate, Verdict, count_agreeing, count_judged};
use super::unit::Unit;
use crate::figures::stats::{Fit, Observation, people_by_influence};
use crate::model::share;

/// Each author is left out in turn while that takes no more than this many observations.
const LEAVE_OUT_BUDGET: usize = 2_000_000;
/// The most influential authors are left out whatever it costs.
const ALWAYS_LEFT_OUT: usize = 3;

/// Why a verdict should not be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fragility {
    /// A control reverses it, with an interval clear of zero.
    Reversed,
    /// Most controls with enough data give another verdict.
    Unsupported,
    /// Leaving out one author changes it.
    OneAuthor,
}

/// The adjusted gap, with what it was made from.
pub(super) struct Headline<'a> {
    pub design: Design<'a>,
    pub units: &'a [Unit],
    pub fit: Fit,
    pub estimate: Estimate,
    /// The most influential first. An agent's identity stands for many people, so it is none.
    pub people: Vec<u32>,
    /// The share of all weight that the first of them holds in one cluster.
    pub key_author_share: Option<f64>,
}

impl<'a> Headline<'a> {
    pub fn new(design: Design<'a>, units: &'a [Unit]) -> Self {
        let observations = design.adjusted(units);
        let fit = design.fit(&observations);
        let identities: FxHashSet<_> = units
            .iter()
            .filter(|unit| unit.place.is_agent_identity)
            .map(|unit| unit.place.person)
            .collect();
        let mut people = people_by_influence(&observations);
        people.retain(|person| !identities.contains(person));
        Self {
            design,
            units,
            estimate: Estimate::of(&fit),
            fit,
            key_author_share: people
                .first()
                .and_then(|&person| share_of_cluster(&observations, person)),
            people,
        }
    }

    pub fn fragility(&self, controls: &[NamedEstimate]) -> Option<Fragility> {
        let verdict = self.estimate.verdict;
        if !self.estimate.is_judged() {
            None
        } else if controls
            .iter()
            .any(|control| control.estimate.reverses(verdict))
        {
            Some(Fragility::Reversed)
        } else if 2 * count_agreeing(controls, verdict) < count_judged(controls) {
            Some(Fragility::Unsupported)
        } else {
            self.hinges_on_author().then_some(Fragility::OneAuthor)
        }
    }

    fn hinges_on_author(&self) -> bool {
        // Someone who works alone cannot be left out.
        if self.people.len() < 2 {
            return false;
        }
        let affordable = (LEAVE_OUT_BUDGET / self.units.len()).max(ALWAYS_LEFT_OUT);
        let people = &self.people[..affordable.min(self.people.len())];
        estimate_each(self.units, people, |&person| self.changes_without(person)).contains(&true)
    }

    fn changes_without(&self, person: u32) -> bool {
        let verdict = self.estimate.verdict;
        match Estimate::of(&self.design.fit(&self.without(person))).verdict {
            // Less data is no evidence against having found nothing.
            Verdict::TooLittleData => verdict != Verdict::NoClearDifference,
            other => other != verdict,
        }
    }

    pub fn without(&self, person: u32) -> Vec<Observation> {
        self.design.matched(self.units, |unit| {
            self.design
                .line_loss(unit)
                .filter(|_| unit.place.person != person)
        })
    }
}

fn share_of_cluster(observations: &[Observation], author: u32) -> Option<f64> {
    let mut own = 0;
    let mut all = 0;
    for observation in observations {
        all += u64::from(observation.weight);
        if observation.clusters.author == author {
            own += u64::from(observation.weight);
        }
    }
    share(own, all)
}
