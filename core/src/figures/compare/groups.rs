//! Gaps for each repository, agent and model. Those are many looks, so each needs more evidence.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::design::{Design, Sides, Unit};
use super::estimate::{EMPTY_COHORT, Estimate, LEAST_COMMITS, NamedEstimate};
use crate::model::{Cohort, Name, Row};

/// Only this many agents or models are set against each other, since pairs grow with the square.
const MOST_RIVALS: usize = 6;
/// The id of every agent that has none of its own.
const UNNAMED_AGENT: &str = "other";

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
    pub(super) fn among_agents(agent_units: &[Unit<'_>]) -> Self {
        Self::of(agent_units, |row| &row.agents)
    }

    pub(super) fn among_models(agent_units: &[Unit<'_>]) -> Self {
        Self::of(agent_units, |row| &row.models)
    }

    fn of(units: &[Unit<'_>], names_of: fn(&Row) -> &[Name]) -> Self {
        let used = Rival::all(units, names_of);
        let entrants: Vec<_> = used
            .iter()
            .filter(|rival| rival.commits >= LEAST_COMMITS && &*rival.name != UNNAMED_AGENT)
            .map(|rival| &rival.name)
            .take(MOST_RIVALS)
            .collect();
        let mut pairs = Vec::new();
        for (position, first) in entrants.iter().enumerate() {
            let seconds = entrants[position + 1..].par_iter();
            pairs.par_extend(seconds.map(|second| Matchup::of(units, names_of, first, second)));
        }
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
    fn all(units: &[Unit<'_>], names_of: fn(&Row) -> &[Name]) -> Vec<Self> {
        let mut counts: BTreeMap<&Name, usize> = BTreeMap::new();
        for name in units.iter().flat_map(|unit| names_of(unit.row)) {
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
    fn of(units: &[Unit<'_>], names_of: fn(&Row) -> &[Name], first: &Name, second: &Name) -> Self {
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

fn adjusted(name: &Name, design: &Design<'_>, units: &[Unit<'_>]) -> NamedEstimate {
    NamedEstimate::new(
        name,
        String::new(),
        &design.fit(&design.adjusted(units)),
        EMPTY_COHORT,
    )
}

/// Empty for a single repository.
pub(super) fn each_repository(design: &Design<'_>, units: &[Unit<'_>]) -> Vec<NamedEstimate> {
    let first = units.first().map(|unit| unit.repository());
    if units.iter().all(|unit| Some(unit.repository()) == first) {
        return Vec::new();
    }
    let mut units = units.to_vec();
    units.sort_by_key(|unit| unit.repository());
    let mut entries: Vec<_> = units
        .par_chunk_by(|a, b| a.repository() == b.repository())
        .map(|units| adjusted(&units[0].row.repository, design, units))
        .collect();
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    NamedEstimate::mark_those_that_stand_out(&mut entries);
    entries
}

/// Each agent against unmarked work.
pub(super) fn each_agent(agents: &[Rival], units: &[Unit<'_>]) -> Vec<NamedEstimate> {
    let mut entries: Vec<_> = agents
        .par_iter()
        .map(|agent| one_agent(&agent.name, units))
        .collect();
    entries.sort_by_key(|entry| (Reverse(entry.estimate.agent_commits), entry.name.clone()));
    NamedEstimate::mark_those_that_stand_out(&mut entries);
    entries
}

fn one_agent(agent: &Name, units: &[Unit<'_>]) -> NamedEstimate {
    let mut units = units.to_vec();
    units.retain(|unit| unit.cohort != Cohort::Agent || unit.row.agents.contains(agent));
    adjusted(agent, &Design::new(Sides::Cohorts, &units), &units)
}
