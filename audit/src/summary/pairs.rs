//! Which cohorts are compared with which. Bots take part in no comparison.

use std::collections::BTreeMap;

use git_rework_core::figures::compare::ItemMatching;
use git_rework_core::model::Time;
use rustc_hash::FxHashSet;

use super::comparison::{CohortComparison, Comparer, NamedChanges};
use super::grouping::{DECLARED, Grouping, UNDECLARED};
use super::measures::THIN;
use crate::records::{Audit, ChangeRecord};

/// The comparisons of one audit.
pub(super) struct Pairing<'a> {
    by: Option<Grouping>,
    split_at: Option<Time>,
    records: Vec<&'a ChangeRecord>,
}

impl<'a> Pairing<'a> {
    pub fn new(by: Option<Grouping>, split_at: Option<Time>, all: &[&'a ChangeRecord]) -> Self {
        let mut records = all.to_vec();
        records.retain(|record| !record.by_bot || is_declared_at_first(record));
        Self {
            by,
            split_at,
            records,
        }
    }

    /// What like work has in common. What divides the cohorts cannot be matched.
    pub fn matched_on(&self) -> Vec<&'static str> {
        let ItemMatching { month, class } = self.matching();
        [
            month.then_some("month"),
            class.then_some("class"),
            Some("size"),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// How many declared changes are compared as undeclared ones.
    pub fn marked_later(&self) -> usize {
        if self.by != Some(Grouping::Exposure) || self.split_at.is_some() {
            return 0;
        }
        self.records
            .iter()
            .filter(|record| record.exposure_came_later)
            .count()
    }

    pub fn compare(&self, audit: &Audit) -> Vec<CohortComparison> {
        let comparer = Comparer::new(audit, self.matching());
        let pairs = match (self.split_at, self.by) {
            (Some(date), _) => self.after_and_before(date),
            (None, Some(Grouping::Exposure)) => vec![self.declared_and_undeclared()],
            (None, _) => self.each_and_the_rest(),
        };
        let enough = pairs
            .into_iter()
            .filter(|sides| sides.iter().all(|side| side.records.len() >= THIN));
        enough.map(|sides| comparer.compare(sides)).collect()
    }

    fn matching(&self) -> ItemMatching {
        let is_split = self.split_at.is_some();
        ItemMatching {
            month: !is_split,
            class: is_split || self.by != Some(Grouping::Class),
        }
    }

    /// Without a grouping there is one group, which has no name.
    fn groups(&self) -> BTreeMap<String, Vec<&'a ChangeRecord>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &record in &self.records {
            for name in self.by.map_or(vec![String::new()], |by| by.names(record)) {
                groups.entry(name).or_default().push(record);
            }
        }
        groups
    }

    fn after_and_before(&self, date: Time) -> Vec<[NamedChanges<'a>; 2]> {
        let mut pairs = Vec::new();
        for (group, records) in self.groups() {
            let prefix = if self.by.is_some() {
                format!("{group}, ")
            } else {
                group
            };
            let names = ["after", "before"].map(|period| format!("{prefix}{period}"));
            pairs.push(parted(&records, names, |record| record.merged_at >= date));
        }
        pairs
    }

    fn declared_and_undeclared(&self) -> [NamedChanges<'a>; 2] {
        parted(
            &self.records,
            [DECLARED, UNDECLARED].map(str::to_owned),
            is_declared_at_first,
        )
    }

    fn each_and_the_rest(&self) -> Vec<[NamedChanges<'a>; 2]> {
        let mut pairs = Vec::new();
        for (group, members) in self.groups() {
            let ids: FxHashSet<_> = members.iter().map(|record| &record.change_id).collect();
            let names = [group, "the rest".to_owned()];
            pairs.push(parted(&self.records, names, |record| {
                ids.contains(&record.change_id)
            }));
        }
        pairs
    }
}

/// A marker that only a later revision has, such as that of a review bot's suggestion, is a result
/// of revising. To compare by it would put revised changes on one side.
fn is_declared_at_first(record: &ChangeRecord) -> bool {
    record.assistant_exposure.is_some() && !record.exposure_came_later
}

fn parted<'a>(
    records: &[&'a ChangeRecord],
    [first_name, other_name]: [String; 2],
    is_first: impl Fn(&ChangeRecord) -> bool,
) -> [NamedChanges<'a>; 2] {
    let (first, other) = records.iter().partition(|record| is_first(record));
    [
        NamedChanges {
            name: first_name,
            records: first,
        },
        NamedChanges {
            name: other_name,
            records: other,
        },
    ]
}
