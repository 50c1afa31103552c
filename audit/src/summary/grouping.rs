//! What divides changes into cohorts, and how a person names one of them.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use git_rework_core::model::{Error, Result};
use git_rework_core::repo::typed_file::keyword;
use serde::Serialize;
use strum::{Display, EnumString};

use crate::records::ChangeRecord;

pub(super) const DECLARED: &str = "declared";
pub(super) const UNDECLARED: &str = "undeclared";
const BOTS: &str = "bots";
const NONE: &str = "(none)";
const NAMES_OFFERED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Grouping {
    Exposure,
    Class,
    Area,
    Label,
}

impl Grouping {
    /// The cohorts that a change is in. Only labels can give it several.
    pub(super) fn names(self, record: &ChangeRecord) -> Vec<String> {
        let name = match self {
            Self::Exposure if record.assistant_exposure.is_some() => Some(DECLARED.to_owned()),
            Self::Exposure if record.by_bot => Some(BOTS.to_owned()),
            Self::Exposure => Some(UNDECLARED.to_owned()),
            Self::Class => record.path_class.map(|class| class.to_string()),
            Self::Area => record.area.as_ref().map(|area| area.to_string()),
            Self::Label if record.labels.is_empty() => None,
            Self::Label => return record.labels.clone(),
        };
        vec![name.unwrap_or_else(|| NONE.to_owned())]
    }
}

/// One cohort, written as `class=src`.
#[derive(Clone, Debug, PartialEq)]
pub struct CohortFilter {
    pub(super) grouping: Grouping,
    name: String,
}

impl CohortFilter {
    pub(super) fn holds(&self, record: &ChangeRecord) -> bool {
        let wanted = self.name.to_lowercase();
        self.grouping
            .names(record)
            .iter()
            .any(|name| name.to_lowercase() == wanted)
    }

    /// A misspelt cohort would otherwise look like an empty one.
    pub(super) fn check(&self, records: &[ChangeRecord]) -> Result<()> {
        if records.is_empty() || records.iter().any(|record| self.holds(record)) {
            return Ok(());
        }
        let known: BTreeSet<_> = records
            .iter()
            .flat_map(|record| self.grouping.names(record))
            .collect();
        let offered: Vec<_> = known.into_iter().take(NAMES_OFFERED).collect();
        Err(Error::input(
            format!("no change is in the cohort {self}"),
            format!("Choose from: {}.", offered.join(", ")),
        ))
    }
}

impl FromStr for CohortFilter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (grouping, name) = text.split_once(['=', ':']).unwrap_or_default();
        match keyword(grouping).parse() {
            Ok(grouping) if !name.trim().is_empty() => Ok(Self {
                grouping,
                name: name.trim().to_owned(),
            }),
            _ => Err(Error::input(
                format!("{text:?} is no cohort"),
                "Write exposure=declared, class=src, area=NAME or label=NAME.",
            )),
        }
    }
}

impl fmt::Display for CohortFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.grouping, self.name)
    }
}
