//! Divides an audit's changes into cohorts, and measures each.

use std::collections::BTreeMap;

use git_rework_core::model::{Error, Name, Result, SCHEMA, Time};
use rustc_hash::FxHashSet;
use serde::Serialize;
use strum::Display;

use super::comparison::CohortComparison;
use super::exclusions::Exclusions;
use super::grouping::{CohortFilter, Grouping};
use super::measures::Measures;
use super::pairs::Pairing;
use super::pattern::MeasurePattern;
use crate::records::{Audit, ChangeRecord, Defect};
use crate::workspace::ChangeSource;

/// What a reader of figures from pull refs must know.
const PULLS_CAVEATS: [&str; 3] = [
    "The rewritten share is a lower bound: a force-push hides the drafts before it. A cohort \
     that force-pushes less therefore looks worse.",
    "Each first revision is estimated from commit times. Work that paused before its request was \
     opened can pass for a later revision.",
    "Review rounds and reopened defects are unknown. `git rework sync` adds them.",
];

/// Which changes to take, and how to divide them.
#[derive(Clone, Debug, Default)]
pub struct Division {
    pub only: Vec<CohortFilter>,
    pub by: Option<Grouping>,
    pub split_at: Option<Time>,
}

#[derive(Debug, Serialize)]
pub struct ChangeCohort {
    pub name: String,
    #[serde(flatten)]
    pub measures: Measures,
    pub reading: Option<MeasurePattern>,
}

/// The result of `audit`. [`Audit::record`] gives the record of each change that it names.
#[derive(Debug, Serialize)]
pub struct Summary {
    schema: u32,
    pub repository: Name,
    pub source: ChangeSource,
    /// What must be said beside the figures. Commands stand between backticks.
    pub caveats: &'static [&'static str],
    #[serde(skip)]
    pub first_merged_at: Option<Time>,
    pub as_of: Time,
    pub window: u32,
    /// The filters that chose the changes.
    #[serde(rename = "filters")]
    pub only: Vec<String>,
    pub by: Option<Grouping>,
    pub split_at: Option<Time>,
    pub all: Measures,
    pub cohorts: Vec<ChangeCohort>,
    pub comparisons: Vec<CohortComparison>,
    /// What like work has in common in the comparisons.
    pub matched_on: Vec<&'static str>,
    /// Declared changes that are compared as undeclared, since their marker came later.
    pub marked_later: usize,
    pub exclusions: Exclusions,
    /// Those that came back, whether or not inside the window.
    pub reopened_defects: Option<Vec<Defect>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display)]
#[strum(serialize_all = "lowercase")]
enum Period {
    Before,
    After,
}

/// A cohort has a group, a period or both.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CohortKey {
    group: Option<String>,
    period: Option<Period>,
}

impl CohortKey {
    fn name(&self) -> String {
        let period = self.period.map(|period| period.to_string());
        self.group
            .iter()
            .cloned()
            .chain(period)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// Some changes, and the defects that count with them.
struct Part<'a> {
    records: Vec<&'a ChangeRecord>,
    defects: Vec<&'a Defect>,
}

impl<'a> Part<'a> {
    /// A defect belongs where a change that fixed it does. `takes_loose` places all others.
    fn new(
        records: Vec<&'a ChangeRecord>,
        defects: impl IntoIterator<Item = &'a Defect>,
        takes_loose: impl Fn(&Defect) -> bool,
    ) -> Self {
        let ids: FxHashSet<_> = records.iter().map(|record| &record.change_id).collect();
        let defects = defects
            .into_iter()
            .filter(|defect| match &defect.fixing_changes[..] {
                [] => takes_loose(defect),
                changes => changes.iter().any(|id| ids.contains(id)),
            });
        Self {
            defects: defects.collect(),
            records,
        }
    }

    fn measure(&self, audit: &Audit) -> Measures {
        Measures::of(audit, &self.records, &self.defects)
    }
}

impl Division {
    /// The records that the filters leave.
    pub fn records<'a>(&self, audit: &'a Audit) -> Vec<&'a ChangeRecord> {
        let records = audit.records.iter();
        records
            .filter(|record| self.only.iter().all(|filter| filter.holds(record)))
            .collect()
    }

    pub fn summarise(&self, audit: &Audit) -> Result<Summary> {
        self.check(audit)?;
        let mut records = self.records(audit);
        let exclusions = Exclusions::of(audit, &records);
        records.retain(|record| record.excluded_because.is_none());
        // A defect that no change request fixed belongs to no kind of work, only to a period.
        let whole = Part::new(records, &audit.defects, |_| self.only.is_empty());
        let groups = self.groups(&whole.records).into_iter();
        let cohorts = groups.map(|(key, members)| self.cohort(audit, &whole, &key, members));
        let came_back = whole
            .defects
            .iter()
            .filter(|defect| defect.reopened_at.is_some());
        let pairing = Pairing::new(self.grouping(), self.split_at, &whole.records);
        let is_synced = audit.source == ChangeSource::Store;
        Ok(Summary {
            schema: SCHEMA,
            repository: audit.repository.clone(),
            source: audit.source,
            caveats: if is_synced { &[] } else { &PULLS_CAVEATS },
            first_merged_at: whole.records.last().map(|record| record.merged_at),
            as_of: audit.as_of,
            window: audit.window,
            only: self.only.iter().map(CohortFilter::to_string).collect(),
            by: self.grouping(),
            split_at: self.split_at,
            all: whole.measure(audit),
            cohorts: cohorts.collect(),
            comparisons: pairing.compare(audit),
            matched_on: pairing.matched_on(),
            marked_later: pairing.marked_later(),
            exclusions,
            reopened_defects: is_synced.then(|| came_back.map(|&defect| defect.clone()).collect()),
        })
    }

    fn check(&self, audit: &Audit) -> Result<()> {
        let mut groupings = self
            .only
            .iter()
            .map(|filter| filter.grouping)
            .chain(self.by);
        if audit.source == ChangeSource::Pulls && groupings.any(|by| by == Grouping::Label) {
            return Err(Error::input(
                "pull refs tell nothing of labels",
                "Run `git rework sync` and leave out --pulls, or take another kind of cohort.",
            ));
        }
        self.only
            .iter()
            .try_for_each(|filter| filter.check(&audit.records))
    }

    fn grouping(&self) -> Option<Grouping> {
        self.by
            .or(self.split_at.is_none().then_some(Grouping::Exposure))
    }

    fn period_of(&self, moment: Time) -> Option<Period> {
        Some(if moment < self.split_at? {
            Period::Before
        } else {
            Period::After
        })
    }

    fn groups<'a>(
        &self,
        records: &[&'a ChangeRecord],
    ) -> BTreeMap<CohortKey, Vec<&'a ChangeRecord>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if self.grouping().is_none() {
            for period in [Period::Before, Period::After] {
                groups.insert(
                    CohortKey {
                        group: None,
                        period: Some(period),
                    },
                    Vec::new(),
                );
            }
        }
        for &record in records {
            let period = self.period_of(record.merged_at);
            let names = match self.grouping() {
                Some(by) => by.names(record).into_iter().map(Some).collect(),
                None => vec![None],
            };
            for group in names {
                groups
                    .entry(CohortKey { group, period })
                    .or_default()
                    .push(record);
            }
        }
        groups
    }

    fn cohort(
        &self,
        audit: &Audit,
        whole: &Part<'_>,
        key: &CohortKey,
        members: Vec<&ChangeRecord>,
    ) -> ChangeCohort {
        let defects = whole.defects.iter().copied();
        let own = Part::new(members, defects.clone(), |loose| {
            key.group.is_none() && self.period_of(loose.resolved_at) == key.period
        });
        let measures = own.measure(audit);
        let mut reading = None;
        if !measures.rewriting.thin {
            let ids: FxHashSet<_> = own.records.iter().map(|record| &record.change_id).collect();
            let mut others = whole.records.clone();
            others.retain(|record| !ids.contains(&record.change_id));
            let rest = Part::new(others, defects, |loose| {
                key.group.is_none() && self.period_of(loose.resolved_at) != key.period
            });
            reading = MeasurePattern::of(&measures, &rest.measure(audit));
        }
        ChangeCohort {
            name: key.name(),
            measures,
            reading,
        }
    }
}
