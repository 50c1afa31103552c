//! How rows become observations: which side they are on, and what their outcome is.

use rustc_hash::FxHashSet;

use super::matching::{MainAuthors, Matching, Measurement, Place, Placer, Within};
use crate::figures::stats::{Estimand, Fit, Observation, Side};
use crate::model::{Cohort, Name, PathClass, Role, Row, Time};

/// A row that has lines, with what every control needs of it at hand.
#[derive(Clone, Copy)]
pub(super) struct Unit<'a> {
    pub row: &'a Row,
    pub cohort: Cohort,
    is_agent_identity: bool,
    place: Place,
    class: Option<PathClass>,
    counts: Option<(u32, u32)>,
}

impl<'a> Unit<'a> {
    pub fn all(rows: &'a [Row]) -> Vec<Self> {
        // Every other author is an agent's identity.
        let people: FxHashSet<_> = rows
            .iter()
            .filter(|row| row.role != Role::AgentAuthored)
            .map(|row| row.author_key)
            .collect();
        let mut placer = Placer::default();
        let mut units = Vec::with_capacity(rows.len());
        for row in rows.iter().filter(|row| !row.files.is_empty()) {
            let is_agent_identity = !people.contains(&row.author_key);
            units.push(Self {
                row,
                cohort: row.cohort(),
                is_agent_identity,
                place: placer.place(
                    &row.repository,
                    row.author_key,
                    is_agent_identity,
                    row.landed_at,
                ),
                class: row.path_class,
                counts: row.counts(),
            });
        }
        units
    }

    /// The measured units of one cohort.
    pub fn measured_in(units: &[Self], cohort: Cohort) -> Vec<Self> {
        units
            .iter()
            .filter(|unit| unit.cohort == cohort && unit.is_measured())
            .copied()
            .collect()
    }

    pub fn is_measured(&self) -> bool {
        self.counts.is_some()
    }

    /// The number of its author, if that is an agent's identity.
    pub fn agent_identity(&self) -> Option<u32> {
        self.is_agent_identity.then_some(self.place.clusters.person)
    }

    /// The number of its repository.
    pub fn repository(&self) -> u32 {
        self.place.clusters.repository
    }
}

/// What is compared with what.
#[derive(Clone, Copy)]
pub(super) enum Sides<'a> {
    /// Agent work with unmarked work.
    Cohorts,
    /// Work from a moment on with work before it.
    Date(Time),
    /// The work of one agent or model with another's. A commit of both is on neither side.
    Rivals {
        names_of: fn(&Row) -> &[Name],
        first: &'a Name,
        second: &'a Name,
    },
}

impl Sides<'_> {
    fn of(self, unit: &Unit<'_>) -> Option<Side> {
        match self {
            Self::Cohorts => Some(Side::first_if(unit.cohort == Cohort::Agent)),
            Self::Date(date) => Some(Side::first_if(unit.row.landed_at >= date)),
            Self::Rivals {
                names_of,
                first,
                second,
            } => {
                let names = names_of(unit.row);
                let is_first = names.contains(first);
                (is_first != names.contains(second)).then_some(Side::first_if(is_first))
            }
        }
    }

    /// A unit's side, with no outcome yet. A bot's commit gets one too.
    fn blank(self, unit: &Unit<'_>) -> Option<Measurement> {
        Some(Measurement::new(self.of(unit)?, unit.class))
    }

    fn line_loss(self, unit: &Unit<'_>) -> Option<Measurement> {
        let (added, lost) = unit.counts.filter(|_| unit.cohort != Cohort::Bot)?;
        self.blank(unit)?.with_lines(added, lost)
    }
}

/// The sides of a comparison, and who its main authors are.
pub(super) struct Design<'a> {
    sides: Sides<'a>,
    main_authors: MainAuthors,
}

impl<'a> Design<'a> {
    pub fn new(sides: Sides<'a>, units: &[Unit<'_>]) -> Self {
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
    pub fn full_matching(&self) -> Matching {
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

    /// A unit's side with other counts than its own. A bot's commit gets one too.
    pub fn with_lines(&self, unit: &Unit<'_>, added: u32, lost: u32) -> Option<Measurement> {
        self.sides.blank(unit)?.with_lines(added, lost)
    }

    /// The headline outcome of a measured commit that is no bot's.
    pub fn line_loss(&self, unit: &Unit<'_>) -> Option<Measurement> {
        self.sides.line_loss(unit)
    }

    /// Line loss over like work.
    pub fn adjusted(&self, units: &[Unit<'_>]) -> Vec<Observation> {
        self.matched(units, |unit| self.line_loss(unit))
    }

    /// Whether commits needed a correction, over like work.
    pub fn corrections(&self, units: &[Unit<'_>]) -> Vec<Observation> {
        self.matched(units, |unit| {
            Some(
                self.line_loss(unit)?
                    .with_flag(unit.row.needed_correction()?),
            )
        })
    }

    /// Any outcome over like work.
    pub fn matched<M: IntoIterator<Item = Measurement>>(
        &self,
        units: &[Unit<'_>],
        measure: impl Fn(&Unit<'_>) -> M,
    ) -> Vec<Observation> {
        self.observe(units, self.full_matching(), measure)
    }

    pub fn observe<M: IntoIterator<Item = Measurement>>(
        &self,
        units: &[Unit<'_>],
        matching: Matching,
        measure: impl Fn(&Unit<'_>) -> M,
    ) -> Vec<Observation> {
        let commits = units.iter().flat_map(|unit| {
            measure(unit)
                .into_iter()
                .map(|measurement| (unit.place, measurement))
        });
        matching.observe(&self.main_authors, commits)
    }

    /// The gap between the sides.
    pub fn fit(&self, observations: &[Observation]) -> Fit {
        Fit::of(
            observations,
            if self.is_by_date() {
                Estimand::Step
            } else {
                Estimand::Gap
            },
        )
    }
}
