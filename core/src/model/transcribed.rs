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
    #[serde(skip)]
    pub by_model: Vec<ModelShare>,
}

/// One model's part of a [`TranscriptShare`].
#[derive(Clone, Debug)]
pub struct ModelShare {
    pub model: Option<Name>,
    pub added: u32,
    /// It means nothing unless the row is measured.
    pub lost: u32,
}
