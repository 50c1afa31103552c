//! Commits that undo earlier ones, whether they say so or not.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::model::{Name, ObjectId, Role, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Evidence {
    Message,
    InversePatch,
    /// A nearby fix. It counts as a revert only once a person says so.
    Candidate,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RevertReason {
    Correctness,
    Operational,
    Business,
    #[default]
    Unclassified,
}

impl RevertReason {
    /// The reason under which something that was reverted several times counts.
    pub fn gravest(has: impl Fn(Self) -> bool) -> Option<Self> {
        [
            Self::Correctness,
            Self::Operational,
            Self::Unclassified,
            Self::Business,
        ]
        .into_iter()
        .find(|&reason| has(reason))
    }
}

/// A revert and one of its originals.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revert {
    pub repository: Name,
    pub commit: ObjectId,
    pub reverts: ObjectId,
    pub evidence: Evidence,
    /// `None` when one of the two patches is unknown.
    pub partial: Option<bool>,
    pub reason: RevertReason,
    /// Whether the original is itself a revert, so that this brings work back.
    pub reland: bool,
    /// Whether both landed in one merge, so that the mainline never had the original.
    pub before_landing: bool,
    pub landed_at: Time,
    /// From the original's landing, or from its date if it is older than the lookback.
    pub days_to_revert: f64,
    pub subject: String,
    pub reverted_subject: String,
    /// `None` unless the original is a row.
    pub reverted_role: Option<Role>,
    /// Whether a message owns up to undoing the original.
    pub said: bool,
    /// The original, and the commits that it brought in if it is a merge.
    #[serde(skip)]
    pub undone: Vec<ObjectId>,
}

impl Revert {
    pub fn is_confirmed(&self) -> bool {
        self.evidence != Evidence::Candidate || self.reason != RevertReason::Unclassified
    }

    /// Whether the commit is a revert as a whole, and does not just undo something among other work.
    pub fn is_whole_purpose(&self) -> bool {
        match self.evidence {
            Evidence::Message => true,
            Evidence::InversePatch => self.said && self.partial == Some(false),
            Evidence::Candidate => false,
        }
    }

    /// Whether it counts towards the revert share.
    pub fn counts(&self) -> bool {
        self.is_confirmed() && !self.reland && !self.before_landing
    }
}
