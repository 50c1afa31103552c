//! Gaps for each repository, agent and model. Those are many looks, so each needs more evidence.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::design::{Design, Sides, estimate_each};
use super::estimate::{EMPTY_COHORT, Estimate, LEAST_COMMITS, NamedEstimate};
use super::unit::{Tools, Unit};
use crate::model::agents::UNNAMED;
use crate::model::{Cohort, Name};

/// Only this many agents or models are set against each other, since pairs grow with the square.
const MOST_RIVALS: usize = 6;

/// Agent against agent, or model against model.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Rivals {
    /// The most used first.
    pub used: Vec<Rival>,
    /// Those that stand out first, then by their matched commits.
    pub pairs: Vec<Matchup>,
}

/// An agent or a model, and the measured commits that name it.
#[derive(Clone, Debug, Serialize)]
pub struct Rival {
    pub name: Name,
    pub commits: usize,
}

/// Two rivals' line loss, for like work in the months that they share.
#[derive(Clone, Debug, Serialize)]
pub struct Matchup {
    pub first: Name,
    pub second: Name,
    /// Its `agent_` fields are the first's, and its `human_` fields the second's.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Whether the gap stays clear after allowing for the number of pairs.
    pub stands_out: bool,
}

impl Rivals {
    pub(super) fn among_agents(units: &[Unit]) -> Self {
        Self::of(units, |tools| &tools.agents)
    }

    pub(super) fn among_models(units: &[Unit]) -> Self {
        Self::of(units, |tools| &tools.models)
    }

    fn of(units: &[Unit], names_of: fn(&Tools) -> &[Name]) -> Self {
        let used = Rival::all(units, names_of);
        let entrants: Vec<_> = used
            .iter()
            .filter(|rival| rival.commits >= LEAST_COMMITS && &*rival.name != UNNAMED)
            .map(|rival| &rival.name)
            .take(MOST_RIVALS)
            .collect();
        let mut pairings = Vec::new();
        for (position, &first) in entrants.iter().enumerate() {
            let seconds = entrants[position + 1..].iter();
            pairings.extend(seconds.map(|&second| [first, second]));
        }
        let mut pairs = estimate_each(units, &pairings, |[first, second]| {
            Matchup::of(units, names_of, first, second)
        });
        let looks = pairs
            .iter()
            .filter(|pair| pair.estimate.is_judged())
            .count();
        for pair in &mut pairs {
            pair.stands_out = pair.estimate.stands_out_among(looks);
        }
        pairs.sort_by_key(|pair| Reverse((pair.stands_out, pair.estimate.fewer_commits())));
        Self { used, pairs }
    }

    /// The pairs that have enough like work for a verdict.
    pub fn judged(&self) -> impl Iterator<Item = &Matchup> {
        self.pairs.iter().filter(|pair| pair.estimate.is_judged())
    }
}

impl Rival {
    fn all(units: &[Unit], names_of: fn(&Tools) -> &[Name]) -> Vec<Self> {
        let mut counts: BTreeMap<&Name, usize> = BTreeMap::new();
        let by_agents = units
            .iter()
            .filter(|unit| unit.cohort() == Cohort::Agent && unit.is_measured());
        for name in by_agents.flat_map(|unit| names_of(&unit.tools)) {
            *counts.entry(name).or_default() += 1;
        }
        let mut rivals: Vec<_> = counts
            .into_iter()
            .map(|(name, commits)| Self {
                name: name.clone(),
                commits,
            })
            .collect();
        rivals.sort_by_key(|rival| Reverse(rival.commits));
        rivals
    }
}

impl Matchup {
    fn of(units: &[Unit], names_of: fn(&Tools) -> &[Name], first: &Name, second: &Name) -> Self {
        let design = Design::new(
            Sides::Rivals {
                names_of,
                first,
                second,
            },
            units,
        );
        Self {
            first: first.clone(),
            second: second.clone(),
            estimate: Estimate::of(&design.fit(&design.adjusted(units))),
            stands_out: false,
        }
    }
}

fn adjusted(name: &Name, design: &Design<'_>, units: &[Unit]) -> NamedEstimate {
    NamedEstimate::new(
        name,
        String::new(),
        &design.fit(&design.adjusted(units)),
        EMPTY_COHORT,
    )
}

/// Empty for a single repository. `names` are by the repositories' numbers, and sorted.
pub(super) fn each_repository(
    design: &Design<'_>,
    units: &[Unit],
    names: &[Name],
) -> Vec<NamedEstimate> {
    let mut entries: Vec<_> = units
        .par_chunk_by(|a, b| a.place.repository == b.place.repository)
        .map(|units| adjusted(&names[units[0].place.repository as usize], design, units))
        .collect();
    if entries.len() == 1 {
        return Vec::new();
    }
    NamedEstimate::mark_those_that_stand_out(&mut entries);
    entries
}

/// Each agent against unmarked work.
pub(super) fn each_agent(agents: &[Rival], units: &[Unit]) -> Vec<NamedEstimate> {
    let mut entries = estimate_each(units, agents, |agent| {
        let design = Design::new(Sides::Agent(&agent.name), units);
        adjusted(&agent.name, &design, units)
    });
    entries.sort_by_key(|entry| (Reverse(entry.estimate.agent_commits), entry.name.clone()));
    NamedEstimate::mark_those_that_stand_out(&mut entries);
    entries
}
