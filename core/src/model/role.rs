//! Who wrote a commit, as far as can be told.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::{Display, EnumString};

use super::Name;
use super::agents::UNNAMED;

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

/// A commit's role and agents once markers, annotations and labels have all had their say.
#[derive(Clone, Debug)]
pub struct Credit {
    pub role: Role,
    /// Sorted, once each. Empty for bots and people.
    pub agents: Vec<Name>,
    /// Likewise, and empty where none is named.
    pub models: Vec<Name>,
    /// Whether the standard rules call it a bot's, which the published preset's role hides.
    pub automated: bool,
}

impl Credit {
    /// What a label makes of a commit whose markers name `agents` and `models`.
    pub fn labelled(role: Role, agents: &[Name], models: &[Name]) -> Self {
        let agents = match agents {
            _ if !role.is_agent() => Vec::new(),
            [] => vec![UNNAMED.into()],
            named => named.to_vec(),
        };
        Self {
            role,
            agents,
            models: if role.is_agent() {
                models.to_vec()
            } else {
                Vec::new()
            },
            automated: role == Role::Bot,
        }
    }
}

/// The groups of commits that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cohort {
    Agent,
    Human,
    Bot,
}

impl Cohort {
    pub const ALL: [Self; 3] = [Self::Agent, Self::Human, Self::Bot];

    pub fn of(role: Role) -> Self {
        match role {
            Role::AgentAuthored | Role::AgentAssisted => Self::Agent,
            Role::Human => Self::Human,
            Role::Bot => Self::Bot,
        }
    }
}

/// The name that people see. No marker does not mean human.
impl fmt::Display for Cohort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Agent => "agent",
            Self::Human => "unmarked",
            Self::Bot => "bots",
        })
    }
}

/// Stands for an author without naming them. It is the same in every repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AuthorKey(u64);

impl AuthorKey {
    pub fn of(name: &str, address: &str) -> Self {
        let identity = if address.is_empty() { name } else { address };
        Self(xxhash_rust::xxh3::xxh3_64(
            identity.to_lowercase().as_bytes(),
        ))
    }
}

impl FromStr for AuthorKey {
    type Err = std::num::ParseIntError;

    fn from_str(digits: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(digits, 16).map(Self)
    }
}

impl Serialize for AuthorKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:016x}", self.0))
    }
}

impl<'de> Deserialize<'de> for AuthorKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::model::name::parse_str(deserializer)
    }
}
