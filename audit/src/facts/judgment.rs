//! What people answer, and about what.
//!
//! An *item* names the thing that is judged. It starts with a word, so no spreadsheet makes a
//! number or a date of it.

use std::fmt;

use git_rework_core::model::{Error, ObjectId, Result, Time};
use git_rework_core::repo::config::audit::{REVERT_REASONS, ROUND_CAUSES};
use git_rework_core::repo::typed_file::keyword;
use rustc_hash::FxHashMap;
use serde::Serialize;
use strum::{Display, EnumString, VariantArray};

pub(crate) const KEPT: &str = "kept";
pub(crate) const EXCLUDE: &str = "exclude";
pub(crate) const NOT_A_REVERT: &str = "not-a-revert";
pub(crate) const DIFFERENT_BEHAVIOUR: &str = "different-behaviour";

/// One person's answer to one item.
#[derive(Clone, Debug, Serialize)]
pub struct Judgment {
    pub at: Time,
    pub judge: String,
    pub item: String,
    pub answer: String,
    pub note: String,
}

impl Judgment {
    pub(crate) fn is_by(&self, name: &str) -> bool {
        self.judge.trim().to_lowercase() == name.trim().to_lowercase()
    }
}

/// The judgment in force for each item.
pub(crate) type Rulings = FxHashMap<String, Judgment>;

/// Of judgments that come oldest first, the newest for each item.
pub(crate) fn in_force(judgments: impl IntoIterator<Item = Judgment>) -> Rulings {
    judgments
        .into_iter()
        .map(|judgment| (judgment.item.clone(), judgment))
        .collect()
}

/// What an item is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
// Its name is the same in JSON, in an item and on the command line.
#[derive(Serialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ItemKind {
    /// A change with doubtful lines.
    Rewrite,
    /// A revert, or a fix that may be one.
    Revert,
    Round,
    Defect,
    /// A commit under "what to read".
    Commit,
    /// Whether a change belongs in the audit at all.
    Change,
}

impl ItemKind {
    pub fn answers(self) -> Vec<&'static str> {
        match self {
            Self::Rewrite => vec!["rewritten", KEPT],
            Self::Revert => REVERT_REASONS.into_iter().chain([NOT_A_REVERT]).collect(),
            Self::Round => ROUND_CAUSES.into(),
            Self::Defect => vec!["same-behaviour", DIFFERENT_BEHAVIOUR],
            Self::Commit => {
                vec![
                    "misread-specification",
                    "test-gap",
                    "missed-in-review",
                    "changed-requirement",
                ]
            }
            Self::Change => vec![EXCLUDE, "include"],
        }
    }

    /// The answer that was meant, from any spelling of it or from its start.
    pub fn answer(self, typed: &str) -> Result<&'static str> {
        let start = keyword(typed).replace("behavior", "behaviour");
        let mut fitting = self.answers();
        fitting.retain(|answer| !start.is_empty() && answer.starts_with(&start));
        match fitting[..] {
            [answer] => Ok(answer),
            _ => Err(Error::input(
                format!("{typed:?} is no answer for a {self}"),
                format!("Write one of: {}.", self.answers().join(", ")),
            )),
        }
    }

    pub(crate) fn item(self, subject: impl fmt::Display) -> String {
        format!("{self}-{subject}")
    }

    pub(crate) fn of_item(item: &str) -> Option<Self> {
        let (kind, _subject) = item.split_once('-')?;
        kind.parse().ok()
    }
}

pub(crate) fn revert_item(commit: ObjectId, reverts: ObjectId) -> String {
    ItemKind::Revert.item(format_args!("{commit:.10}-{reverts:.10}"))
}

pub(crate) fn round_item(change: &str, revision: ObjectId) -> String {
    ItemKind::Round.item(format_args!("{change}-{revision:.10}"))
}

/// Named by the time of the resolution, which no later sync or setting changes.
pub(crate) fn defect_item(issue: &str, resolved_at: Time) -> String {
    ItemKind::Defect.item(format_args!(
        "{}-{}",
        issue.to_lowercase(),
        resolved_at.seconds()
    ))
}

pub(crate) fn commit_item(commit: ObjectId) -> String {
    ItemKind::Commit.item(format_args!("{commit:.12}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_may_be_spelled_loosely_but_not_ambiguously() {
        assert_eq!(
            ItemKind::Defect.answer(" Same Behavior").unwrap(),
            "same-behaviour"
        );
        assert_eq!(ItemKind::Round.answer("test").unwrap(), "test-gap");
        assert!(ItemKind::Commit.answer("mis").is_err());
        assert!(ItemKind::Round.answer("?").is_err());
    }
}
