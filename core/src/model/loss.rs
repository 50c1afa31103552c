//! Lost lines: what took their place, why they went, and the rules that sum them up.

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use super::{Name, ObjectId};

/// What took a lost line's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LossKind {
    Edited,
    Rewritten,
    Deleted,
}

/// Why a line was lost.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Cause {
    Revert,
    Sweep,
    Bump,
    Fix,
    Other,
    Refactor,
}

impl Cause {
    pub fn is_corrective(self) -> bool {
        matches!(self, Self::Revert | Self::Fix)
    }
}

/// Lines of one file that one commit removed in one way, at any age.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loss {
    pub by: ObjectId,
    pub subject: Name,
    /// From this commit's landing to the remover's.
    pub seconds: i64,
    /// Where the commit wrote the lines.
    pub path: Name,
    pub lines: u32,
    pub kind: LossKind,
    pub cause: Cause,
    pub other_author: bool,
    pub fix_word: bool,
    pub touches_tests: bool,
    /// Whether the remover came with the very next landing.
    pub next_landing: bool,
}

/// The commit-level rules that call a commit reworked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    R0,
    R1,
    R2,
    R3,
    R4,
    R4Strict,
}

impl Rule {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::R0 => "any line changed",
            Self::R1 => "any line lost",
            Self::R2 => "to another author",
            Self::R3 => "to a fix or with tests",
            Self::R4 => "r2 or r3",
            Self::R4Strict => "r2 or to a fix",
        }
    }
}
