//! How rows become observations: their cohort, their stratum and their weight.

use crate::figures::stats::Numbering;
use crate::figures::stats::gap::{Clustering, Observation};
use crate::model::{Cohort, PathClass, Row, Time};

/// A commit weighs at most this many lines, so that one bulk commit cannot decide a gap.
const HEAVIEST: u32 = 200;
const SIZE_EDGES: [u32; 4] = [4, 16, 64, 256];
pub const SIZE_NAMES: [&str; 5] = ["1-3", "4-15", "16-63", "64-255", "256+"];

pub fn size_class(lines: u32) -> usize {
    SIZE_EDGES.partition_point(|&edge| edge <= lines)
}

/// A row that has lines, with what every control needs of it at hand.
#[derive(Clone, Copy)]
pub(super) struct Unit<'a> {
    pub row: &'a Row,
    /// Author, week and repository.
    clusters: [u32; 3],
    /// Its month and its author, each numbered together with its repository.
    month: u32,
    author: u32,
    class: Option<PathClass>,
    cohort: Cohort,
    counts: Option<(u32, u32)>,
}

impl<'a> Unit<'a> {
    pub fn all(rows: &'a [Row]) -> Vec<Self> {
        let (mut authors, mut weeks, mut repositories) =
            (Numbering::new(), Numbering::new(), Numbering::new());
        let (mut months, mut own_authors) = (Numbering::new(), Numbering::new());
        let unit = |row: &'a Row| {
            let (author, repository) =
                (authors.of(row.author_key), repositories.of(&row.repository));
            Self {
                row,
                clusters: [author, weeks.of(row.landed_at.week()), repository],
                month: months.of((repository, row.landed_at.month())),
                author: own_authors.of((repository, author)),
                class: row.path_class,
                cohort: row.cohort(),
                counts: row.counts(),
            }
        };
        let mut units = Vec::with_capacity(rows.len());
        units.extend(rows.iter().filter(|row| !row.files.is_empty()).map(unit));
        units
    }

    pub fn is_agent(&self) -> bool {
        self.cohort == Cohort::Agent
    }
}

/// The commits among which like work is sought.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Within {
    All,
    #[default]
    Repository,
    /// This and the next are inside one repository.
    Month,
    Author,
}

/// What a stratum holds equal.
#[derive(Clone, Copy, Default)]
pub(super) struct Matching {
    pub within: Within,
    pub class: bool,
    pub size: bool,
}

/// One commit's side and outcome under some control.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub is_first: bool,
    /// Decides its size class.
    pub added: u32,
    pub weight: u32,
    pub loss: f64,
    pub class: Option<PathClass>,
}

impl Reading {
    pub fn with_lines(self, added: u32, lost: u32) -> Option<Self> {
        (added > 0).then(|| Self {
            added,
            weight: added.min(HEAVIEST),
            loss: f64::from(lost) / f64::from(added),
            ..self
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Design {
    pub split_at: Option<Time>,
}

impl Design {
    /// Before and after a date share no month.
    pub fn full_matching(self) -> Matching {
        Matching {
            within: if self.split_at.is_none() {
                Within::Month
            } else {
                Within::Repository
            },
            class: true,
            size: true,
        }
    }

    /// A unit's side, with no lines yet. Bots take part only if asked.
    pub fn side(self, unit: &Unit<'_>, takes_bots: bool) -> Option<Reading> {
        let is_first = self
            .split_at
            .map_or(unit.is_agent(), |date| unit.row.landed_at >= date);
        (takes_bots || unit.cohort != Cohort::Bot).then_some(Reading {
            is_first,
            added: 0,
            weight: 0,
            loss: 0.0,
            class: unit.class,
        })
    }

    pub fn reading(self, unit: &Unit<'_>) -> Option<Reading> {
        let (added, lost) = unit.counts?;
        self.side(unit, false)?.with_lines(added, lost)
    }

    pub fn adjusted<'a>(self, units: impl IntoIterator<Item = &'a Unit<'a>>) -> Vec<Observation> {
        observe(units, self.full_matching(), |unit| self.reading(unit))
    }
}

pub(super) fn observe<'a, R: IntoIterator<Item = Reading>>(
    units: impl IntoIterator<Item = &'a Unit<'a>>,
    matching: Matching,
    read: impl Fn(&Unit<'_>) -> R,
) -> Vec<Observation> {
    let units = units.into_iter();
    let (mut strata, mut observations) = (
        Numbering::new(),
        Vec::with_capacity(units.size_hint().1.unwrap_or(0)),
    );
    for unit in units {
        let group = match matching.within {
            Within::All => 0,
            Within::Repository => unit.clusters[Clustering::Repository as usize],
            Within::Month => unit.month,
            Within::Author => unit.author,
        };
        observations.extend(read(unit).into_iter().map(|reading| {
            let class = reading
                .class
                .filter(|_| matching.class)
                .map_or(0, |class| class as u8 + 1);
            let size = if matching.size {
                size_class(reading.added) as u8
            } else {
                0
            };
            let stratum = strata.of((group, u16::from_le_bytes([class, size])));
            let cohort = u8::from(!reading.is_first);
            Observation {
                stratum,
                clusters: unit.clusters,
                cohort,
                weight: reading.weight as u16,
                loss: reading.loss,
            }
        }));
    }
    observations
}
