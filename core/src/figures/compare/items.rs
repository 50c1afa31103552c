//! The same comparison for things that are no rows, such as change requests.

use super::estimate::Estimate;
use super::matching::{HEAVIEST, MainAuthors, Matching, Measurement, Placer, Within};
use crate::figures::stats::{Estimand, Fit, Side};
use crate::model::{AuthorKey, PathClass, Time};

/// One piece of work in one repository, and its outcome.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    /// The gap is the first side less the other.
    pub is_first: bool,
    pub author: AuthorKey,
    pub is_agent_identity: bool,
    pub at: Time,
    pub class: Option<PathClass>,
    /// Decides its size class.
    pub lines: u32,
    /// Whether it weighs its lines, up to the cap. Else it weighs one.
    pub is_weighted_by_lines: bool,
    /// A share, from 0 to 1.
    pub outcome: f64,
}

/// What like work has in common besides its size.
#[derive(Clone, Copy, Debug)]
pub struct ItemMatching {
    pub month: bool,
    pub class: bool,
}

impl Item {
    /// With the weight of its lines.
    fn measurement(&self) -> Measurement {
        Measurement {
            added: self.lines,
            weight: self.lines.clamp(1, HEAVIEST),
            loss: self.outcome,
            ..Measurement::new(Side::first_if(self.is_first), self.class)
        }
    }
}

impl Estimate {
    /// The gap in outcome over like work. If months are not matched, the sides are taken to be a
    /// later and an earlier one.
    pub fn of_items(items: &[Item], matching: ItemMatching) -> Self {
        let mut placer = Placer::default();
        let mut placed = Vec::new();
        for item in items {
            let mut place = placer.place(0, item.author, item.at);
            place.is_agent_identity = item.is_agent_identity;
            placed.push((place, item.measurement()));
        }
        let main_authors = MainAuthors::among(placed.iter().copied());
        for (item, (_, measurement)) in items.iter().zip(&mut placed) {
            if !item.is_weighted_by_lines {
                measurement.weight = 1;
            }
        }
        let (within, estimand) = if matching.month {
            (Within::Month, Estimand::Gap)
        } else {
            (Within::Repository, Estimand::Step)
        };
        let matching = Matching {
            within,
            class: matching.class,
            size: true,
            main_authors: true,
        };
        let observations = matching.observe(&main_authors, placed.into_iter());
        Self::of(&Fit::of(&Vec::from_iter(observations), estimand))
    }
}
