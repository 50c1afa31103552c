//! How units become observations: which side they are on, and what their outcome is.

use rayon::prelude::*;

use super::matching::{MainAuthors, Matching, Measurement, Within};
use super::unit::{Lines, Tools, Unit};
use crate::figures::stats::{Estimand, Fit, Observation, Side};
use crate::model::{Cohort, Name, Time};

/// Each estimate under way takes memory for every unit, so with more they are made one by one.
const MOST_UNITS_SIDE_BY_SIDE: usize = 50_000;

/// Makes an estimate over `units` for each item, in their order.
pub(super) fn estimate_each<T: Sync, R: Send>(
    units: &[Unit],
    items: &[T],
    estimate: impl Fn(&T) -> R + Sync + Send,
) -> Vec<R> {
    if units.len() <= MOST_UNITS_SIDE_BY_SIDE {
        items.par_iter().with_max_len(1).map(estimate).collect()
    } else {
        items.iter().map(estimate).collect()
    }
}

/// What is compared with what.
#[derive(Clone, Copy)]
pub(super) enum Sides<'a> {
    /// Agent work with unmarked work.
    Cohorts,
    /// One agent's work with unmarked work.
    Agent(&'a Name),
    /// Work from a moment on with work before it.
    Date(Time),
    /// The work of one agent or model with another's. A commit of both is on neither side.
    Rivals {
        names_of: fn(&Tools) -> &[Name],
        first: &'a Name,
        second: &'a Name,
    },
}

impl Sides<'_> {
    fn of(self, unit: &Unit) -> Option<Side> {
        let is_agent = unit.cohort() == Cohort::Agent;
        match self {
            Self::Cohorts => Some(Side::first_if(is_agent)),
            Self::Agent(agent) => {
                (!is_agent || unit.tools.agents.contains(agent)).then_some(Side::first_if(is_agent))
            }
            Self::Date(date) => Some(Side::first_if(unit.landed_at >= date)),
            Self::Rivals {
                names_of,
                first,
                second,
            } => {
                let names = names_of(&unit.tools);
                let is_first = names.contains(first);
                let has_side = is_agent && is_first != names.contains(second);
                has_side.then_some(Side::first_if(is_first))
            }
        }
    }

    fn with_lines(self, unit: &Unit, lines: Lines) -> Option<Measurement> {
        Measurement::new(self.of(unit)?, unit.class).with_lines(lines.added, lines.lost)
    }

    fn line_loss(self, unit: &Unit) -> Option<Measurement> {
        self.with_lines(unit, unit.counted)
            .filter(|_| unit.cohort() != Cohort::Bot)
    }
}

/// The sides of a comparison, and who its main authors are.
pub(super) struct Design<'a> {
    sides: Sides<'a>,
    main_authors: MainAuthors,
}

impl<'a> Design<'a> {
    pub fn new(sides: Sides<'a>, units: &[Unit]) -> Self {
        let commits = units
            .iter()
            .filter_map(|unit| Some((unit.place, sides.line_loss(unit)?)));
        Self {
            sides,
            main_authors: MainAuthors::among(commits),
        }
    }

    pub fn is_by_date(&self) -> bool {
        matches!(self.sides, Sides::Date(_))
    }

    pub fn has_main_authors(&self) -> bool {
        !self.main_authors.is_empty()
    }

    /// Like work. Before and after a date share no month.
    fn full_matching(&self) -> Matching {
        Matching {
            within: if self.is_by_date() {
                Within::Repository
            } else {
                Within::Month
            },
            class: true,
            size: true,
            main_authors: true,
        }
    }

    /// A unit's side with any counts. A bot's commit gets one too.
    pub fn with_lines(&self, unit: &Unit, lines: Lines) -> Option<Measurement> {
        self.sides.with_lines(unit, lines)
    }

    /// The headline outcome of a measured commit that is no bot's.
    pub fn line_loss(&self, unit: &Unit) -> Option<Measurement> {
        self.sides.line_loss(unit)
    }

    /// Line loss over like work.
    pub fn adjusted(&self, units: &[Unit]) -> Vec<Observation> {
        self.matched(units, |unit| self.line_loss(unit))
    }

    /// Whether commits needed a correction, over like work.
    pub fn corrections(&self, units: &[Unit]) -> Vec<Observation> {
        self.matched(units, |unit| {
            Some(self.line_loss(unit)?.with_flag(unit.needed_correction?))
        })
    }

    /// Any outcome over like work.
    pub fn matched<M: IntoIterator<Item = Measurement>>(
        &self,
        units: &[Unit],
        measure: impl Fn(&Unit) -> M,
    ) -> Vec<Observation> {
        self.observe(units, self.full_matching(), measure)
    }

    pub fn observe<M: IntoIterator<Item = Measurement>>(
        &self,
        units: &[Unit],
        matching: Matching,
        measure: impl Fn(&Unit) -> M,
    ) -> Vec<Observation> {
        let commits = units.iter().flat_map(|unit| {
            measure(unit)
                .into_iter()
                .map(|measurement| (unit.place, measurement))
        });
        // A list that grew step by step would need its memory twice over.
        let mut observations = Vec::with_capacity(units.len());
        observations.extend(matching.observe(&self.main_authors, commits));
        observations
    }

    /// The gap between the sides.
    pub fn fit(&self, observations: &[Observation]) -> Fit {
        let estimand = if self.is_by_date() {
            Estimand::Step
        } else {
            Estimand::Gap
        };
        Fit::of(observations, estimand)
    }
}
