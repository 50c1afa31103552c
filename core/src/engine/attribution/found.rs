//! What the rules find in a commit.

use serde::{Deserialize, Serialize};

use crate::model::{Name, Role};

/// One sign that an agent took part.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Marker {
    /// `author`, `footer`, `session link`, `git-ai note`, `pull request`, or a trailer's key.
    pub kind: String,
    pub agent: Name,
}

/// Something that looks like an agent's marker but matches no rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase", tag = "kind", content = "text")]
pub enum Hint {
    Trailer(String),
    Identity(String),
}

/// An agent, and the model that it ran if that is known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Contributor {
    pub agent: Name,
    pub model: Option<Name>,
}

/// A marker that is kept outside its commit.
#[derive(Clone, Debug)]
pub enum OutsideMarker {
    Note(Contributor),
    /// It counts only along with the trailer that names the checkpoint.
    Checkpoint(Contributor),
    /// It is on one of the commits that a squash replaced.
    Pull(Contributor),
}

/// What a commit's markers say.
#[derive(Clone, Debug)]
pub struct Attribution {
    pub role: Role,
    /// Sorted, once each. Empty for bots and people.
    pub agents: Vec<Name>,
    /// Likewise, and empty where no marker names one.
    pub models: Vec<Name>,
    pub markers: Vec<Marker>,
    pub hints: Vec<Hint>,
    /// Whether its only marker is the trailer by which an editor credits Copilot.
    pub rests_on_editor: bool,
}
