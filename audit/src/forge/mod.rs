//! Clients for the services that hold change requests and issues. Each turns its replies into [`super::facts`].

mod address;
mod credential;
mod gitea;
mod github;
mod gitlab;
mod http;
mod jira;
mod json;
mod source;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::http::{Client, Reply};
pub(crate) use self::jira::Jira;
pub use self::source::{ForgeKind, Named};
pub(crate) use self::source::{GitRemote, Source};
use super::facts::{ChangeRequest, Issue};
use git_rework_core::model::{Result, Time};
use git_rework_core::repo::config::audit::AuditRules;

/// Tells the user something while work goes on.
pub type Notify<'a> = &'a (dyn Fn(&str) + Sync);
/// Reads an environment variable.
pub type Environment<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

/// Which project on which service.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub forge: ForgeKind,
    pub site: String,
    pub name: String,
    /// The service's own id, which survives a rename.
    pub id: String,
}

impl Identity {
    /// It may have been renamed, or its site moved. One that was deleted and made again has another id.
    pub fn is_same_project(&self, other: &Self) -> bool {
        (self.forge, &self.id) == (other.forge, &other.id)
            && (self.site == other.site || self.name == other.name)
    }

    pub fn page_of(&self, change: &str) -> String {
        let route = match self.forge {
            ForgeKind::Github => "pull",
            ForgeKind::Gitlab => "-/merge_requests",
            ForgeKind::Gitea => "pulls",
        };
        format!("{}/{}/{route}/{change}", self.site, self.name)
    }
}

/// An entry of a service's index.
pub(crate) struct Listed {
    pub handle: String,
    pub updated_at: Time,
    /// Closed without a merge.
    pub is_abandoned: bool,
    /// The entry itself, where it need not be asked for again.
    pub entry: Value,
}

pub(crate) trait Tracker {
    /// The replies that have come since the last call.
    fn take_replies(&mut self) -> Vec<Reply>;

    /// How many items are best read at once.
    fn batch(&self) -> usize {
        1
    }

    fn list_issues(&mut self, since: Option<Time>) -> Result<Vec<Listed>>;

    /// Leaves out what has been deleted.
    fn issues(&mut self, listed: &[Listed]) -> Result<Vec<Issue>>;
}

pub(crate) trait Forge: Tracker {
    /// The project's id and present name. It is the first call, and checks the token.
    fn identify(&mut self) -> Result<(String, String)>;

    fn list_changes(&mut self, since: Option<Time>) -> Result<Vec<Listed>>;

    /// Leaves out what has been deleted.
    fn changes(&mut self, listed: &[Listed]) -> Result<Vec<ChangeRequest>>;
}

pub(crate) fn connect<'a>(
    source: &Source,
    rules: &'a AuditRules,
    notify: Notify<'a>,
) -> Result<Box<dyn Forge + 'a>> {
    Ok(match source.forge {
        ForgeKind::Github => Box::new(github::Github::new(source, notify)?),
        ForgeKind::Gitlab => Box::new(gitlab::Gitlab::new(source, notify)),
        ForgeKind::Gitea => Box::new(gitea::Gitea::new(source, &rules.draft_prefixes, notify)),
    })
}
