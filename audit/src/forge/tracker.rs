//! What a sync asks of a service.

use git_rework_core::model::{Result, Time};
use serde_json::Value;

use crate::facts::{ChangeRequest, Issue, RawReply};

/// An entry of a service's index.
pub(crate) struct Listed {
    pub handle: String,
    pub updated_at: Time,
    /// Closed without a merge.
    pub is_abandoned: bool,
    /// The entry itself, where it need not be asked for again.
    pub entry: Value,
}

/// A project as its service knows it.
pub(crate) struct ProjectName {
    /// It survives a rename.
    pub id: String,
    pub name: String,
}

/// A service that holds issues.
pub(crate) trait Tracker {
    /// The replies that have come since the last call.
    fn take_replies(&mut self) -> Vec<RawReply>;

    /// How many items are best read at once.
    fn batch(&self) -> usize {
        1
    }

    fn list_issues(&mut self, since: Option<Time>) -> Result<Vec<Listed>>;

    /// Leaves out what has been deleted.
    fn issues(&mut self, listed: &[Listed]) -> Result<Vec<Issue>>;
}

/// A service that holds change requests too.
pub(crate) trait Forge: Tracker {
    /// The first call, which checks the token.
    fn identify(&mut self) -> Result<ProjectName>;

    fn list_changes(&mut self, since: Option<Time>) -> Result<Vec<Listed>>;

    /// Leaves out what has been deleted.
    fn changes(&mut self, listed: &[Listed]) -> Result<Vec<ChangeRequest>>;
}
