//! Corrections: the fixes and reverts that name an earlier commit as their origin.

use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Name, ObjectId, Role, Time};

/// What a commit is, as far as its message and its patch tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CommitKind {
    /// None of the others.
    Change,
    Fix,
    Revert,
    /// It brings back what was reverted.
    Reland,
    /// It brings in a whole tree that was written elsewhere.
    Import,
}

impl CommitKind {
    /// Whether the commit's lines were written for it, so that their fate says something of it.
    pub fn is_original_work(self) -> bool {
        matches!(self, Self::Change | Self::Fix)
    }
}

/// How a commit is corrected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CorrectionKind {
    Revert,
    Fix,
}

impl CorrectionKind {
    /// What became of the origin, in words. See [`Correction`] for the arguments.
    pub fn verb(self, said: bool, partial: bool) -> &'static str {
        match (self, said, partial) {
            (Self::Fix, ..) => "fixed",
            (Self::Revert, true, false) => "reverted",
            (Self::Revert, true, true) => "partly reverted",
            (Self::Revert, false, false) => "silently undone",
            (Self::Revert, false, true) => "silently undone in part",
        }
    }
}

/// What ties a correction to its origin, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CorrectionEvidence {
    /// A revert's message names the origin, and its patch bears that out.
    Message,
    /// A fix's message names the origin.
    Declared,
    /// A person judged a nearby fix to be a revert.
    Classified,
    /// The patch takes the origin's change back.
    InversePatch,
    /// The origin wrote the lines that the fix changes.
    Lines,
    /// The origin wrote the lines around what the fix only adds.
    Context,
}

impl CorrectionEvidence {
    /// The evidence in words, to follow the name of a correction.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Message | Self::Declared => "its message names this commit or its pull request",
            Self::Classified => "a person judged it a revert",
            Self::InversePatch => "its patch takes this commit's back",
            Self::Lines => "it changes this commit's lines",
            Self::Context => "it adds lines among this commit's",
        }
    }
}

/// A fix or a revert of a row's commit, at any age.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Correction {
    pub by: ObjectId,
    /// The correcting commit's title.
    pub subject: Name,
    /// From this commit's landing to the correction's.
    pub seconds: i64,
    pub kind: CorrectionKind,
    pub evidence: CorrectionEvidence,
    /// Whether its message owns up to it. Only a revert can be unsaid.
    pub said: bool,
    /// Whether a revert leaves some of this commit standing. False for a fix.
    pub partial: bool,
    /// How much of the evidence points to this commit, from 0 to 1.
    pub share: f64,
}

impl Correction {
    /// Commits that land closer than this were pushed together, so nobody ever had only the first.
    pub(crate) const TOGETHER_SECONDS: i64 = 60;

    /// Whether it was pushed with its origin. One that names its origin knew it as landed.
    pub(crate) fn came_with_origin(&self) -> bool {
        self.evidence >= CorrectionEvidence::InversePatch && self.seconds < Self::TOGETHER_SECONDS
    }
}

/// A fix and one of its origins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FixLink {
    pub repository: Name,
    /// The fix.
    pub commit: ObjectId,
    /// The origin.
    pub fixes: ObjectId,
    pub evidence: CorrectionEvidence,
    /// From the origin's landing, or from its date if it is older than the lookback.
    pub hours: f64,
    /// How much of the evidence points to this origin, from 0 to 1.
    pub share: f64,
    /// Whether both landed together, so that the mainline never had the defect.
    pub before_landing: bool,
    pub landed_at: Time,
    pub subject: String,
    pub fixed_subject: String,
    /// `None` unless the origin is a row.
    pub fixed_role: Option<Role>,
}
