//! The part that an agent's transcript has in a commit.

use serde::{Deserialize, Serialize};

use super::Name;

/// The counted lines of a commit that one transcript wrote.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TranscriptShare {
    /// The agent's own id of the conversation.
    pub id: Name,
    pub added: u32,
    /// Inside the window. `None` unless the row is measured.
    pub lost: Option<u32>,
    /// What falls to these lines of the conversation's cost, if that is known. It is not saved.
    #[serde(skip)]
    pub cost_usd: Option<f64>,
    #[serde(skip)]
    pub by_model: Vec<ModelShare>,
}

/// One model's part of a [`TranscriptShare`].
#[derive(Clone, Debug, Default)]
pub struct ModelShare {
    pub model: Option<Name>,
    pub added: u32,
    /// Inside the window, as far as that has passed.
    pub lost: u32,
    /// At any time, as far as the lines were followed.
    pub gone: u32,
}
