//! Cohorts of like work, and what their measures say when read together.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashSet;
use serde::Serialize;
use strum::{Display, EnumString, VariantArray};

use super::defects::Defect;
use super::load::Audit;
use super::measures::Measures;
use super::reading::Reading;
use super::record::Record;
use git_rework_core::model::{Error, Name, Result, Status, Time};
use git_rework_core::repo::typed_file::keyword;

const SCHEMA: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Grouping {
    Exposure,
    Class,
    Area,
    Label,
}

impl Grouping {
    fn names(self, record: &Record) -> Vec<String> {
        let one = |name: Option<String>| vec![name.unwrap_or_else(|| "(none)".to_owned())];
        match self {
            Self::Exposure if record.assistant_exposure.is_some() => {
                one(Some("declared".to_owned()))
            }
            Self::Exposure => one(Some(
                if record.by_bot { "bots" } else { "undeclared" }.to_owned(),
            )),
            Self::Class => one(record.path_class.map(|class| class.to_string())),
            Self::Area => one(record.area.as_ref().map(Name::to_string)),
            Self::Label if record.labels.is_empty() => one(None),
            Self::Label => record.labels.clone(),
        }
    }
}

/// One cohort, written as `class=src`.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    grouping: Grouping,
    name: String,
}

impl Filter {
    fn holds(&self, record: &Record) -> bool {
        self.grouping
            .names(record)
            .iter()
            .any(|name| name.to_lowercase() == self.name.to_lowercase())
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text
            .split_once(['=', ':'])
            .filter(|(_, name)| !name.trim().is_empty());
        let filter = |(grouping, name): (&str, &str)| {
            Some(Self {
                grouping: keyword(grouping).parse().ok()?,
                name: name.trim().to_owned(),
            })
        };
        parts.and_then(filter).ok_or_else(|| {
            Error::input(
                format!("{text:?} is no cohort"),
                "Write exposure=declared, class=src, area=NAME or label=NAME.",
            )
        })
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.grouping, self.name)
    }
}

/// Which changes to take, and how to divide them.
#[derive(Clone, Debug, Default)]
pub struct Division {
    pub only: Vec<Filter>,
    pub by: Option<Grouping>,
    pub split_at: Option<Time>,
}

#[derive(Debug, Serialize)]
pub struct Cohort {
    pub name: String,
    #[serde(flatten)]
    pub measures: Measures,
    pub reading: Option<Reading>,
}

#[derive(Debug, Serialize)]
pub struct Excluded {
    pub change_id: String,
    pub reason: String,
}

/// What is left out of some or all of the measures.
#[derive(Debug, Serialize)]
pub struct Exclusions {
    /// Out of all four.
    pub excluded: Vec<Excluded>,
    /// Out of rewriting and rounds.
    pub unmeasurable: Vec<Excluded>,
    pub no_lines: Vec<String>,
    /// Out of the revert share.
    pub window_not_over: usize,
    /// Not left out, but flagged.
    pub first_review_estimated: usize,
    /// Not left out, though a revert on their own branch would be missed.
    pub off_default_branch: usize,
    pub paths: BTreeSet<String>,
}

/// The result of `audit`.
#[derive(Debug, Serialize)]
pub struct Summary {
    schema: u32,
    pub repository: Name,
    pub as_of: Time,
    pub window: u32,
    /// The filters that chose the changes.
    #[serde(rename = "filters")]
    pub only: Vec<String>,
    pub by: Option<Grouping>,
    pub split_at: Option<Time>,
    pub all: Measures,
    pub cohorts: Vec<Cohort>,
    pub exclusions: Exclusions,
    /// Those that came back, whether or not inside the window.
    pub reopened_defects: Vec<Defect>,
}

impl Division {
    /// The records that the filters leave.
    pub fn records<'a>(&self, audit: &'a Audit) -> Vec<&'a Record> {
        audit
            .records
            .iter()
            .filter(|record| self.only.iter().all(|filter| filter.holds(record)))
            .collect()
    }

    pub fn summarise(&self, audit: &Audit) -> Result<Summary> {
        self.only
            .iter()
            .try_for_each(|filter| check(filter, audit))?;
        let chosen = self.records(audit);
        let records: Vec<_> = chosen
            .iter()
            .copied()
            .filter(|record| record.excluded_because.is_none())
            .collect();
        // A defect that no change request fixed belongs to no kind of work, only to a period.
        let defects = defects_of(&audit.defects.iter().collect::<Vec<_>>(), &records, |_| {
            self.only.is_empty()
        });
        let by = self
            .by
            .or(self.split_at.is_none().then_some(Grouping::Exposure));
        let is_after = |at: Time| self.split_at.map(|split| at >= split);
        let mut groups: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
        if by.is_none() {
            groups.extend([false, true].map(|period| ((None, Some(period)), Vec::new())));
        }
        for &record in &records {
            let names = by.map_or(vec![None], |by| {
                by.names(record).into_iter().map(Some).collect()
            });
            names.into_iter().for_each(|name| {
                groups
                    .entry((name, is_after(record.merged_at)))
                    .or_default()
                    .push(record)
            });
        }
        let cohort = |((name, period), members): ((Option<String>, Option<bool>), Vec<&Record>)| {
            let ids: FxHashSet<_> = members.iter().map(|record| &record.change_id).collect();
            let others: Vec<_> = records
                .iter()
                .copied()
                .filter(|record| !ids.contains(&record.change_id))
                .collect();
            let measure = |members: &[&Record], is_own: bool| {
                let is_loose_in = |defect: &Defect| {
                    by.is_none() && (is_after(defect.resolved_at) == period) == is_own
                };
                Measures::of(audit, members, &defects_of(&defects, members, is_loose_in))
            };
            let measures = measure(&members, true);
            let period =
                period.map(|is_after| if is_after { "after" } else { "before" }.to_owned());
            let name = name
                .into_iter()
                .chain(period)
                .collect::<Vec<_>>()
                .join(", ");
            let reading = (!measures.rewriting.thin)
                .then(|| Reading::of(&measures, &measure(&others, false)));
            Cohort {
                name,
                reading: reading.flatten(),
                measures,
            }
        };
        Ok(Summary {
            schema: SCHEMA,
            repository: audit.repository.clone(),
            as_of: audit.as_of,
            window: audit.window,
            only: self.only.iter().map(Filter::to_string).collect(),
            by,
            split_at: self.split_at,
            all: Measures::of(audit, &records, &defects),
            cohorts: groups.into_iter().map(cohort).collect(),
            exclusions: Exclusions::of(audit, &chosen, &records),
            reopened_defects: defects
                .iter()
                .filter(|defect| defect.reopened_at.is_some())
                .map(|&defect| defect.clone())
                .collect(),
        })
    }
}

/// A misspelt cohort would otherwise look like an empty one.
fn check(filter: &Filter, audit: &Audit) -> Result<()> {
    if audit.records.is_empty() || audit.records.iter().any(|record| filter.holds(record)) {
        return Ok(());
    }
    let known: BTreeSet<_> = audit
        .records
        .iter()
        .flat_map(|record| filter.grouping.names(record))
        .collect();
    let known: Vec<_> = known.into_iter().take(20).collect();
    Err(Error::input(
        format!("no change is in the cohort {filter}"),
        format!("Choose from: {}.", known.join(", ")),
    ))
}

fn defects_of<'a>(
    defects: &[&'a Defect],
    records: &[&Record],
    takes_loose: impl Fn(&Defect) -> bool,
) -> Vec<&'a Defect> {
    let ids: FxHashSet<_> = records.iter().map(|record| &record.change_id).collect();
    let belongs = |defect: &&Defect| match &defect.fixing_changes[..] {
        [] => takes_loose(defect),
        changes => changes.iter().any(|id| ids.contains(id)),
    };
    defects.iter().copied().filter(belongs).collect()
}

impl Exclusions {
    fn of(audit: &Audit, chosen: &[&Record], included: &[&Record]) -> Self {
        let with_reason = |records: &[&Record], reason: fn(&Record) -> &Option<String>| {
            let excluded = |record: &&Record| {
                Some(Excluded {
                    change_id: record.change_id.clone(),
                    reason: reason(record).clone()?,
                })
            };
            records.iter().filter_map(excluded).collect()
        };
        let count = |holds: &dyn Fn(&Record) -> bool| {
            included.iter().filter(|record| holds(record)).count()
        };
        let without_lines = included
            .iter()
            .filter(|record| record.status == Status::NoLines);
        Self {
            excluded: with_reason(chosen, |record| &record.excluded_because),
            unmeasurable: with_reason(included, |record| &record.reason),
            no_lines: without_lines
                .map(|record| record.change_id.clone())
                .collect(),
            window_not_over: count(&|record| {
                record.merged_at.plus_days(audit.window) > audit.as_of
            }),
            first_review_estimated: count(&|record| {
                record.first_review_estimated && record.status == Status::Measured
            }),
            off_default_branch: count(&|record| {
                record
                    .merge_sha
                    .is_none_or(|id| audit.landed_elsewhere.contains(&id))
            }),
            paths: included
                .iter()
                .flat_map(|record| record.excluded_paths.iter().cloned())
                .collect(),
        }
    }
}
