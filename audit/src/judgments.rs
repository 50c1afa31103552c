//! What people answer, about what, and how far two of them agree.
//!
//! An *item* names the thing that is judged. It starts with a word, so no spreadsheet makes a number or a date of it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;
use strum::{Display, EnumString, VariantArray};

use git_rework_core::model::{Error, ObjectId, Result, Time, share};
use git_rework_core::repo::config::audit::{REVERT_REASONS, ROUND_CAUSES};
use git_rework_core::repo::typed_file::keyword;

pub(super) const KEPT: &str = "kept";
pub(super) const EXCLUDE: &str = "exclude";
pub(super) const NOT_A_REVERT: &str = "not-a-revert";
pub(super) const DIFFERENT_BEHAVIOUR: &str = "different-behaviour";

#[derive(Clone, Debug, Serialize)]
pub struct Judgment {
    pub at: Time,
    pub judge: String,
    pub item: String,
    pub answer: String,
    pub note: String,
}

/// The judgment in force for each item.
pub(super) type Verdicts = FxHashMap<String, Judgment>;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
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

impl Kind {
    pub fn answers(self) -> Vec<&'static str> {
        match self {
            Self::Rewrite => vec!["rewritten", KEPT],
            Self::Revert => REVERT_REASONS.into_iter().chain([NOT_A_REVERT]).collect(),
            Self::Round => ROUND_CAUSES.into(),
            Self::Defect => vec!["same-behaviour", DIFFERENT_BEHAVIOUR],
            Self::Commit => vec![
                "misread-specification",
                "test-gap",
                "missed-in-review",
                "changed-requirement",
            ],
            Self::Change => vec![EXCLUDE, "include"],
        }
    }

    /// The answer that was meant, from any spelling of it or from its start.
    pub fn answer(self, typed: &str) -> Result<&'static str> {
        let start = keyword(typed).replace("behavior", "behaviour");
        let answers = self.answers();
        match answers
            .iter()
            .filter(|answer| !start.is_empty() && answer.starts_with(&start))
            .collect::<Vec<_>>()[..]
        {
            [answer] => Ok(answer),
            _ => Err(Error::input(
                format!("{typed:?} is no answer for a {self}"),
                format!("Write one of: {}.", answers.join(", ")),
            )),
        }
    }

    pub(super) fn item(self, subject: impl std::fmt::Display) -> String {
        format!("{self}-{subject}")
    }
}

pub(super) fn revert_item(commit: ObjectId, reverts: ObjectId) -> String {
    Kind::Revert.item(format_args!("{commit:.10}-{reverts:.10}"))
}

pub(super) fn round_item(change: &str, revision: ObjectId) -> String {
    Kind::Round.item(format_args!("{change}-{revision:.10}"))
}

/// Named by the time of the resolution, which no later sync or setting changes.
pub(super) fn defect_item(issue: &str, resolved_at: Time) -> String {
    Kind::Defect.item(format_args!(
        "{}-{}",
        issue.to_lowercase(),
        resolved_at.seconds()
    ))
}

pub(super) fn commit_item(commit: ObjectId) -> String {
    Kind::Commit.item(format_args!("{commit:.12}"))
}

/// How two people answered the items that both of them judged.
#[derive(Debug, Serialize)]
pub struct Agreement {
    pub kinds: Vec<KindAgreement>,
    pub disagreements: Vec<Disagreement>,
}

#[derive(Debug, Serialize)]
pub struct KindAgreement {
    pub kind: Kind,
    pub items: usize,
    pub agreed: usize,
    pub share: Option<f64>,
    /// Cohen's kappa: the agreement beyond chance. Unknown if both always gave one and the same answer.
    pub kappa: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Disagreement {
    pub item: String,
    pub answers: [String; 2],
}

impl Agreement {
    pub(super) fn of(judgments: &[Judgment], judges: [&str; 2]) -> Result<Self> {
        let answers_of = |name: &str| {
            let own = judgments
                .iter()
                .filter(|judgment| is_same_judge(&judgment.judge, name));
            let answers: BTreeMap<_, _> = own
                .map(|judgment| (&*judgment.item, &*judgment.answer))
                .collect();
            let known = Vec::from_iter(
                judgments
                    .iter()
                    .map(|judgment| &*judgment.judge)
                    .collect::<BTreeSet<_>>(),
            );
            let remedy = format!(
                "Give the names that were used with --by. The store has: {}.",
                known.join(", ")
            );
            if answers.is_empty() {
                Err(Error::input(format!("{name:?} has judged nothing"), remedy))
            } else {
                Ok(answers)
            }
        };
        let (ours, theirs) = (answers_of(judges[0])?, answers_of(judges[1])?);
        let both: Vec<_> = ours
            .iter()
            .filter_map(|(&item, &answer)| Some((item, [answer, *theirs.get(item)?])))
            .collect();
        let of_kind = |&kind: &Kind| {
            let start = kind.item("");
            let pairs: Vec<_> = both
                .iter()
                .filter(|(item, _)| item.starts_with(&start))
                .map(|&(_, pair)| pair)
                .collect();
            let (items, agreed) = (pairs.len(), pairs.iter().filter(|[a, b]| a == b).count());
            let times =
                |side: usize, answer| pairs.iter().filter(|pair| pair[side] == answer).count();
            let by_chance: usize = kind
                .answers()
                .into_iter()
                .map(|answer| times(0, answer) * times(1, answer))
                .sum();
            let (observed, expected) = (share(agreed, items)?, share(by_chance, items * items)?);
            let kappa = (expected < 1.0).then(|| (observed - expected) / (1.0 - expected));
            Some(KindAgreement {
                kind,
                items,
                agreed,
                share: Some(observed),
                kappa,
            })
        };
        let disagreement = |(item, answers): &(&str, [&str; 2])| Disagreement {
            item: (*item).to_owned(),
            answers: answers.map(str::to_owned),
        };
        Ok(Self {
            kinds: Kind::VARIANTS.iter().filter_map(of_kind).collect(),
            disagreements: both
                .iter()
                .filter(|(_, [a, b])| a != b)
                .map(disagreement)
                .collect(),
        })
    }
}

pub(super) fn is_same_judge(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kappa_takes_out_what_chance_explains() {
        let judge = |judge: &str, kept: &[u32]| -> Vec<_> {
            let judgment = |change| Judgment {
                at: Time::default(),
                judge: judge.to_owned(),
                item: Kind::Rewrite.item(change),
                answer: if kept.contains(&change) {
                    KEPT
                } else {
                    "rewritten"
                }
                .to_owned(),
                note: String::new(),
            };
            (1..=4).map(judgment).collect()
        };
        let agreement = Agreement::of(
            &[judge("Ann", &[1, 2]), judge("Bob", &[1])].concat(),
            ["ann", "bob"],
        )
        .unwrap();
        let rewrites = &agreement.kinds[0];
        assert_eq!(
            (
                rewrites.agreed,
                rewrites.kappa,
                &*agreement.disagreements[0].item
            ),
            (3, Some(0.5), "rewrite-2")
        );
    }

    #[test]
    fn an_answer_may_be_spelled_loosely_but_not_ambiguously() {
        assert_eq!(
            Kind::Defect.answer(" Same Behavior").unwrap(),
            "same-behaviour"
        );
        assert_eq!(Kind::Round.answer("test").unwrap(), "test-gap");
        assert!(Kind::Commit.answer("mis").is_err() && Kind::Round.answer("?").is_err());
    }
}
