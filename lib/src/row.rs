//! One commit, and the words that describe it.

use std::fmt;

use git_rework_core::model;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::id::ObjectId;
use crate::time::Time;

/// One commit, and what became of its lines.
///
/// It serializes as a line of `git rework commits --format jsonl`, which has more than the methods
/// here give.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Row(pub(crate) model::Row);

impl Row {
    /// The name of the repository that the commit is in.
    pub fn repository(&self) -> &str {
        self.0.repository()
    }

    /// The commit's id.
    pub fn commit(&self) -> ObjectId {
        ObjectId(self.0.commit())
    }

    /// The first line of its message. This is other people's text.
    pub fn subject(&self) -> &str {
        self.0.subject()
    }

    /// What its markers say of its writer.
    pub fn role(&self) -> Role {
        match self.0.role() {
            model::Role::AgentAuthored => Role::AgentAuthored,
            model::Role::AgentAssisted => Role::AgentAssisted,
            model::Role::Human => Role::Human,
            model::Role::Bot => Role::Bot,
        }
    }

    /// The ids of the agents that took part, such as `claude`.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.0.agents()
    }

    /// Whether its counts are known.
    pub fn status(&self) -> Status {
        match self.0.status() {
            model::Status::Measured => Status::Measured,
            model::Status::TooYoung => Status::TooYoung,
            model::Status::NoLines => Status::NoLines,
            model::Status::Unmeasurable => Status::Unmeasurable,
        }
    }

    /// Why it is unmeasurable.
    pub fn reason(&self) -> Option<&str> {
        self.0.reason()
    }

    /// When it reached the mainline, which starts its window.
    pub fn landed_at(&self) -> Time {
        Time(self.0.landed_at())
    }

    /// The class that holds most of its counted lines.
    pub fn path_class(&self) -> Option<PathClass> {
        Some(match self.0.path_class()? {
            model::PathClass::Ci => PathClass::Ci,
            model::PathClass::Tests => PathClass::Tests,
            model::PathClass::Docs => PathClass::Docs,
            model::PathClass::Src => PathClass::Src,
            model::PathClass::Config => PathClass::Config,
            model::PathClass::Other => PathClass::Other,
        })
    }

    /// Its counted lines, if it is measured.
    pub fn added(&self) -> Option<u32> {
        self.0.added()
    }

    /// How many of those were gone when its window ended.
    pub fn lost(&self) -> Option<u32> {
        self.0.lost()
    }

    /// The commits that removed its lost lines, first to last, if it is measured.
    pub fn reworked_by(&self) -> Option<Vec<ObjectId>> {
        Some(self.0.reworked_by()?.into_iter().map(ObjectId).collect())
    }

    /// Hours from its landing to its first lost line.
    pub fn hours_to_first_rework(&self) -> Option<f64> {
        self.0.hours_to_first_rework()
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Whether a commit's counts are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// Its window is over, and it has counted lines.
    Measured,
    /// Its window is not over.
    TooYoung,
    /// It wrote no counted line that reached the mainline.
    NoLines,
    /// Something that it depends on is missing. [`Row::reason`] says what.
    Unmeasurable,
}

/// What the markers say of a commit's writer.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// An agent is the author.
    AgentAuthored,
    /// A person is the author, and a marker says that an agent took part.
    AgentAssisted,
    /// No marker was found. Text for people calls this "unmarked".
    Human,
    /// Automation that is no agent.
    Bot,
}

impl Role {
    /// Whether an agent wrote the commit or helped to.
    pub fn is_agent(self) -> bool {
        matches!(self, Self::AgentAuthored | Self::AgentAssisted)
    }
}

/// The kind of work that a file stands for. A file takes the first that fits.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum PathClass {
    /// Workflows and pipelines.
    Ci,
    /// Tests and their data.
    Tests,
    /// Prose.
    Docs,
    /// A programming language.
    Src,
    /// Settings and build descriptions.
    Config,
    /// Anything else.
    Other,
}
